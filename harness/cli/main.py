"""`connectives COMMAND`: parse a command's flags, do it, and report its errors.

A command is a function that adds its flags to a parser, and sets the default `execute` to what takes their keywords.
Only that imports the heavy libraries, so that `--help` is quick.
"""

import argparse
import atexit
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

import connectives
from connectives.errors import InputError
from .flags import FlagFormatter
from .launching import is_main_process, on_main_process, print_error

# Each with its module here, which has the function NAME_command.
COMMANDS = {
    "run": ("evaluating", "evaluate models on stance, so/but and the choice of a connective"),
    "score": ("tables", "log-probabilities of connectives, for one sentence or a file"),
    "predict": ("labelling", "label comments for or against a claim, with or without a saved classifier"),
    "shares": ("labelling", "estimate each label's share from a labelled sample, by group and for a paper"),
    "report": ("results", "write an HTML report, figures and tables from finished runs"),
    "rows": ("tables", "write a finished run's rows, with your own columns, as one flat table"),
    "compare": ("results", "test whether one result is better than another"),
    "analyse": ("evaluating", "compare the connective sets of the stance paper"),
    "search": ("evaluating", "search for the classifier's hyperparameters"),
    "mine": ("tables", "find connectives in your own texts, and write a choice table"),
    "build": ("results", "write the datasets as Hub-ready folders"),
    "push": ("results", "publish a run, a classifier, datasets or the metric on the Hub"),
    "remove": ("results", "take results out of a results dataset on the Hub, by their ids"),
    "survey": ("survey", "validate so/but items on people"),
}
# All processes of a launch share the work of these. The main process alone does any other command.
_EVALUATING = ("run", "analyse", "search")
_SCORING = (*_EVALUATING, "score", "predict")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="connectives", description=connectives.__doc__)
    parser.add_argument("--version", action="version", version=f"connectives {connectives.__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (module, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if argv and argv[0] == name:
            getattr(import_module(f"connectives.harness.cli.{module}"), f"{name}_command")(command)
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> int:
    # torch and its kin make a million lasting objects. Searching them for garbage is a quarter of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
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
        keywords = {name: value for name, value in vars(args).items() if name not in ("command", "execute")}
        if args.command in _SCORING:
            on_main_process(args.execute, keywords, announce=args.command in _EVALUATING)
        elif is_main_process():
            args.execute(keywords)
    except (InputError, OSError) as error:
        print_error(error)
        return 1
    except KeyboardInterrupt:
        print("connectives: interrupted. The same command resumes from the cached scores.", file=sys.stderr)
        return 130
    finally:
        log.removeHandler(handler)
    return 0
