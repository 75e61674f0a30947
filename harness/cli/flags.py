"""Flags from declared options, and the library's messages with flags in place of the keywords that they name."""

import argparse
import ast
import logging
import re
import shlex
from collections.abc import Collection, Mapping, Sequence
from dataclasses import Field
from types import UnionType
from typing import Any, Union, cast, get_args, get_origin

from ..options import Options, declared

_ARGUMENT = re.compile(r"`([a-z_]+)=([^`]*)`")


Keywords = dict[str, Any]  # the flags that the user gave, as the Python interface takes them


def add_flags(parser: argparse.ArgumentParser, *groups: type[Options], only: Collection[str] = ()) -> None:
    """Give the parser a flag for each of the groups' options. One that is not given is left out of the keywords."""
    sections: dict[str, Any] = {Options.title: parser}
    for name, one in declared(groups).items():
        if only and name not in only:
            continue
        # An option stands under the title of the class that declares it.
        owners = (kind for group in groups for kind in group.__mro__ if name in vars(kind).get("__annotations__", ()))
        title = cast(type[Options], next(owners)).title
        if title not in sections:
            sections[title] = parser.add_argument_group(title)
        flag = f"--{'no-' if one.default is True else ''}{name.replace('_', '-')}"
        sections[title].add_argument(flag, dest=name, default=argparse.SUPPRESS, **_behaviour(one))


def _behaviour(one: Field[Any]) -> dict[str, Any]:
    """What argparse must know of an option, from its type and its default."""
    about = one.metadata["option"]
    text = with_flags(about.help).replace("%", "%%")
    members = get_args(one.type) if get_origin(one.type) in (Union, UnionType) else [one.type]
    types = {get_origin(member) or member for member in members}
    if bool in types:
        return (
            {"action": "store_false", "help": f"Do not {text[0].lower()}{text[1:]}"}
            if one.default
            else {"action": "store_true", "help": text}
        )
    if isinstance(one.default, str | int):
        text += f" Default: {one.default}."
    # A mapping takes one pair at a time, so that a positional argument may follow it.
    several = (
        {"action": "append"} if Mapping in types else {"action": "extend", "nargs": "+"} if Sequence in types else {}
    )
    metavar = about.metavar or ("N" if int in types else None)
    return {
        "help": text,
        "metavar": metavar,
        "type": int if int in types else float if float in types else str,
        "choices": about.choices or None,
        **several,
    }


def with_flags(message: str) -> str:
    """Replace each keyword in backticks by its flag.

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
    if isinstance(value, dict):  # a mapping's flag takes one pair
        return " ".join(_with_words(flag, [f"{key}={item}"]) for key, item in value.items())
    return _with_words(flag, [] if value is True else list(map(str, value if isinstance(value, list) else [value])))


def _with_words(flag: str, words: list[str]) -> str:
    # argparse would take a value such as -1=attack for a flag.
    joiner = "=" if words and words[0].startswith("-") else " "
    return f"{flag}{joiner}{shlex.join(words)}".rstrip()


class FlagFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return with_flags(super().format(record))
