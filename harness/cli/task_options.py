"""The options that `run`, `analyse` and `search` share: which models, which rows, and on which processes."""

import argparse
import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from connectives.dataset_scripts.errors import InputError
from connectives.harness.cli.data_options import add_data_options, read_options
from connectives.harness.cli.model_options import add_model_options, positive, scorer_options
from connectives.harness.stance.recipes import RECIPES

if TYPE_CHECKING:
    from connectives.harness.tasks import Task

log = logging.getLogger(__name__)


def seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**31:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to {2**31 - 1}")
    return int(text)


def add_task_options(parser: argparse.ArgumentParser, *, recipe: str, tasks: str, models: str | None = None) -> None:
    """`tasks` and `models` describe the defaults. Without `models`, --model is required."""
    parser.add_argument(
        "--model",
        nargs="+",
        action="extend",
        required=models is None,
        metavar="M",
        help="a Hub id, ID@REVISION or a folder; several are also joined" + (f" (default: {models})" if models else ""),
    )
    parser.add_argument("--task", nargs="+", action="extend", metavar="T", help=f"config names (default: {tasks})")
    parser.add_argument(
        "--data",
        nargs="+",
        action="extend",
        metavar="FILE",
        help="your own tables or Hub datasets; the columns tell the task",
    )
    parser.add_argument("--source", type=Path, metavar="PATH", help="a local copy of the corpora")
    parser.add_argument("--recipe", choices=RECIPES, default=recipe, help="for stance (default: %(default)s)")
    parser.add_argument("--limit", type=positive, metavar="N", help="a seeded sample of at most N rows of each split")
    parser.add_argument("--train-limit", type=positive, metavar="N", help="the same for train alone")
    parser.add_argument("--seed", type=seed, default=0, metavar="N", help="default: %(default)s")
    add_model_options(parser)
    add_data_options(parser)


def add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", type=Path, metavar="DIR", help="default: the next free results/run-NNN")
    parser.add_argument("--overwrite", action="store_true", help="replace the results that DIR already has")


def load_tasks(args: argparse.Namespace, default: Sequence[str], *, stance_only: bool = False) -> list["Task"]:
    from connectives.harness.tasks import builtin_task, user_task

    tasks = [user_task(source, read_options(args), args.seed) for source in dict.fromkeys(args.data or ())]
    if len({task.name for task in tasks}) < len(tasks):
        raise InputError("Two of the --data files have the same name, and so would their results. Rename one.")
    names = args.task or ([] if args.data else default)
    tasks += [builtin_task(name, args.source) for name in dict.fromkeys(names)]
    if stance_only and (others := [task.name for task in tasks if task.kind != "stance"]):
        raise InputError(f"`{args.command}` is for stance, and {others[0]} is a so/but task. Use `run` for it.")
    return [task.limited(args.limit, args.train_limit, args.seed) for task in tasks]


def on_main_process(args: argparse.Namespace, job: Callable[[argparse.Namespace, dict[str, Any]], None]) -> None:
    """Call `job` with the scorer's options on the main process, while any others score for it."""
    from connectives.harness.scoring.processes import launched_team

    with launched_team(args.device) as team:
        options = scorer_options(args) | {"device": team}
        if team.rank:
            team.serve()
        else:
            log.info("Processes: %d, each with %d threads, on %s.", team.size, options["threads"], team.device)
            job(args, options)
