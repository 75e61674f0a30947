"""`connectives COMMAND`: find the command's module, parse its arguments and report its errors.

A command is a module here with `add_arguments(parser)` and `execute(args)`. It imports the heavy libraries inside
`execute`, so that `--help` is instant.
"""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

import connectives
from connectives.dataset_scripts.errors import InputError
from connectives.harness.cli.flags import FlagFormatter, with_flags

COMMANDS = {
    "run": "evaluate models on stance, so/but and the choice of a connective",
    "score": "log-probabilities of connectives, for one sentence or a file",
    "predict": "label comments for or against a claim, with or without a saved classifier",
    "report": "write an HTML report, figures and tables from finished runs",
    "compare": "test whether one result is better than another",
    "analyse": "compare the connective sets of the stance paper",
    "search": "search for the classifier's hyperparameters",
    "mine": "find connectives in your own texts, and write a choice table",
    "build": "write the datasets as Hub-ready folders",
    "push": "publish a run, a classifier, datasets or the metric on the Hub",
    "survey": "validate so/but items on people",
}


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="connectives", description=connectives.__doc__)
    parser.add_argument("--version", action="version", version=f"connectives {connectives.__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if argv and argv[0] == name:
            module = import_module(f"connectives.harness.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(execute=module.execute)
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> int:
    # Redirected output would otherwise be in the locale's encoding, which on Windows has no Arabic.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    # Read when `datasets` is imported. Downloads keep their bars, which are those of `huggingface_hub`.
    os.environ.setdefault("HF_DATASETS_DISABLE_PROGRESS_BARS", "1")
    args = parse(sys.argv[1:] if argv is None else argv)
    log = logging.getLogger("connectives")
    handler = logging.StreamHandler()
    handler.setFormatter(FlagFormatter())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        args.execute(args)
    except (InputError, OSError) as error:
        print(f"connectives: error: {with_flags(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("connectives: interrupted. The same command resumes from the cached scores.", file=sys.stderr)
        return 130
    finally:
        log.removeHandler(handler)
    return 0
