"""`connectives search`: tune the stance classifier on train and validation."""

import argparse
from pathlib import Path

from connectives.harness.cli.model_options import positive
from connectives.harness.cli.task_options import add_task_options, on_main_process
from connectives.harness.display.terminal import format_table
from connectives.harness.tasks.stance.spaces import SPACES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_task_options(parser, recipe="paper", tasks="sample")
    parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="a search that is there is resumed")
    parser.add_argument("--trials", type=positive, default=50, metavar="N", help="for each classifier (default: 50)")
    parser.add_argument(
        "--classifier", nargs="+", choices=(*SPACES, "all"), default=["lightgbm"], help="default: lightgbm"
    )


def execute(args: argparse.Namespace) -> None:
    on_main_process(args, _search)


def _search(args: argparse.Namespace) -> None:
    from connectives.harness.inputs import Inputs, picked
    from connectives.harness.results.outcome import check_output
    from connectives.harness.studies import search

    check_output(args.output, overwrite=True)
    state = search(picked(Inputs, vars(args)), args.recipe, args.classifier, args.trials, args.output)
    lines = []
    for classifier, trials in state.trials.items():
        best = state.best(classifier)
        parameters = ", ".join(f"{name}={value:.3g}" for name, value in best.parameters.items())
        lines.append([classifier, len(trials), f"{best.macro_f1:.4f}", parameters])
    print(format_table(["classifier", "trials", f"macro-F1 ({state.selection})", "best parameters"], lines))
    if "lightgbm" in state.trials:
        print(f"\nTo score test with LightGBM's, give `run` --recipe {args.recipe} --params {args.output}.")
