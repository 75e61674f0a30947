"""`connectives search`: tune the stance classifier on train and validation."""

import argparse
from pathlib import Path
from typing import Any

from connectives.dataset_scripts.errors import InputError
from connectives.harness.cli.model_options import positive
from connectives.harness.cli.task_options import add_task_options, load_tasks, on_main_process
from connectives.harness.cli.terminal import format_table
from connectives.harness.stance.spaces import SPACES, check_installed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_task_options(parser, recipe="paper", tasks="sample")
    parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="a search that is there is resumed")
    parser.add_argument("--trials", type=positive, default=50, metavar="N", help="for each classifier (default: 50)")
    parser.add_argument(
        "--classifier", nargs="+", choices=(*SPACES, "all"), default=["lightgbm"], help="default: lightgbm"
    )


def execute(args: argparse.Namespace) -> None:
    on_main_process(args, _search)


def _search(args: argparse.Namespace, scorer_options: dict[str, Any]) -> None:
    from connectives.harness.outcome import check_output
    from connectives.harness.scoring.scorer import Scorer
    from connectives.harness.stance.evaluation import Setup
    from connectives.harness.stance.features import score_joined
    from connectives.harness.stance.recipes import get_recipe
    from connectives.harness.stance.search import Problem, best_trial, search

    classifiers = list(SPACES) if "all" in args.classifier else list(dict.fromkeys(args.classifier))
    for classifier in classifiers:
        check_installed(classifier)
    check_output(args.output, overwrite=True)
    task, *others = load_tasks(args, ["sample"], stance_only=True)
    if others:
        raise InputError("A search is for one task. Run it once for each, with an --output of its own.")
    setup = Setup(get_recipe(args.recipe), args.seed, splits=("train", "validation"))
    scorers = [Scorer.from_pretrained(name, **{"dtype": setup.recipe.dtype, **scorer_options}) for name in args.model]
    recipe, rows = setup.recipe_for(task), setup.rows(task)
    table = score_joined(scorers, recipe, [(row["claim"], row["premise"]) for row in rows])
    problem = Problem(recipe, table, rows, len(task.splits["train"]), args.seed)
    identity = task.provenance(scorers, args.seed, recipe=args.recipe)
    del identity["version"]  # so that an upgrade can resume the search
    state = search(problem, classifiers, args.trials, args.output, identity)
    lines = []
    for classifier, trials in state["trials"].items():
        best = best_trial(trials)
        parameters = ", ".join(f"{name}={value:.3g}" for name, value in best["parameters"].items())
        lines.append([classifier, len(trials), f"{best['macro_f1']:.4f}", parameters])
    print(format_table(["classifier", "trials", f"macro-F1 ({state['selection']})", "best parameters"], lines))
    if "lightgbm" in state["trials"]:
        print(f"\nTo score test with LightGBM's, give `run` --recipe {args.recipe} --params {args.output}.")
