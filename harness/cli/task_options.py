"""The options that `run`, `analyse` and `search` share: which models, which rows, and on which processes."""

import argparse
import logging
import os
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from connectives.harness.cli.data_options import add_data_options
from connectives.harness.cli.model_options import add_model_options, positive, scorer_options
from connectives.harness.tasks.stance.recipes import RECIPES

log = logging.getLogger(__name__)


def seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**31:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to {2**31 - 1}")
    return int(text)


def add_task_options(
    parser: argparse.ArgumentParser, *, tasks: str, recipe: str | None = None, models: str | None = None
) -> None:
    """`tasks` and `models` describe the defaults. Without `models`, --model is required."""
    parser.add_argument(
        "--model",
        nargs="+",
        action="extend",
        required=models is None,
        metavar="M",
        help="a Hub id, ID@REVISION or a folder; several are also joined" + (f" (default: {models})" if models else ""),
    )
    parser.add_argument(
        "--task",
        nargs="+",
        action="extend",
        metavar="T",
        help=f"config names (default: {tasks}), or the kind to read --data as",
    )
    parser.add_argument(
        "--data",
        nargs="+",
        action="extend",
        metavar="FILE",
        help="your own tables or Hub datasets; the columns tell the task",
    )
    parser.add_argument("--source", type=Path, metavar="PATH", help="a local copy of the corpora")
    if recipe:
        parser.add_argument("--recipe", choices=RECIPES, default=recipe, help="default: %(default)s")
    parser.add_argument("--limit", type=positive, metavar="N", help="a seeded sample of at most N rows of each split")
    parser.add_argument("--train-limit", type=positive, metavar="N", help="the same for train alone")
    parser.add_argument("--seed", type=seed, default=0, metavar="N", help="default: %(default)s")
    add_model_options(parser)
    add_data_options(parser)


def add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, metavar="DIR", help="default: the next free results/run-NNN")
    parser.add_argument("--overwrite", action="store_true", help="replace the results that DIR already has")


def on_main_process(args: argparse.Namespace, job: Callable[[argparse.Namespace], None]) -> None:
    """Call `job` on the main process, while any others score for it."""
    args.threads, processes = scorer_options(args)["threads"], int(os.environ.get("WORLD_SIZE", "1"))
    with ExitStack() as stack:
        if processes > 1:  # one process checks the user's files before it imports torch
            from connectives.harness.scoring.hardware import use_threads
            from connectives.harness.scoring.processes import launched_team

            args.device = stack.enter_context(launched_team(args.device))
            if args.device.rank:
                use_threads(args.threads)
                args.device.serve()
                return
        log.info("Processes: %d, each with %d threads.", processes, args.threads)
        job(args)
