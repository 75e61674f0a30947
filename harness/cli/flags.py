"""The library's messages name arguments. The shell shows the flags in their place."""

import ast
import logging
import re
import shlex

_ARGUMENT = re.compile(r"`([a-z_]+)=([^`]*)`")


def with_flags(message: str) -> str:
    """
    >>> with_flags('Lower `train_limit=`, or pass `overwrite=True` and `column={"claim": "My motion"}`.')
    "Lower --train-limit, or pass --overwrite and --column 'claim=My motion'."
    """
    return _ARGUMENT.sub(_flag, message)


def _flag(found: re.Match[str]) -> str:
    flag = "--" + found[1].replace("_", "-")
    try:
        value = ast.literal_eval(found[2] or "True")
    except (ValueError, SyntaxError):
        return found[0]
    if isinstance(value, dict):
        value = [f"{key}={item}" for key, item in value.items()]
    words = [] if value is True else [str(word) for word in (value if isinstance(value, list) else [value])]
    # argparse would take a value such as -1=attack for a flag.
    joiner = "=" if words and words[0].startswith("-") else " "
    return f"{flag}{joiner}{shlex.join(words)}".rstrip()


class FlagFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return with_flags(super().format(record))
