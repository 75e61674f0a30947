"""`connectives analyse`: every table of the stance paper, from one pass over each model."""

import argparse
from dataclasses import replace
from typing import Any

from connectives.harness.cli.task_options import add_output_options, add_task_options, load_tasks, on_main_process
from connectives.harness.cli.terminal import format_table
from connectives.harness.results import published
from connectives.harness.stance import paper_tables
from connectives.harness.stance.lexicon import SET_NAMES

_IMPORTANCE_ROWS = 200  # for the sets whose importance is stored but not printed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_task_options(parser, recipe="paper", tasks="ibmcs and perspectrum", models="the paper's seven")
    parser.add_argument("--set", nargs="+", choices=SET_NAMES, default=SET_NAMES, help="default: all of them")
    parser.add_argument(
        "--no-validation", action="store_true", help="do not score the validation rows, which only the correlations use"
    )
    add_output_options(parser)


def execute(args: argparse.Namespace) -> None:
    on_main_process(args, _analyse)


def _analyse(args: argparse.Namespace, scorer_options: dict[str, Any]) -> None:
    from connectives.harness.evaluation import Plan, evaluate
    from connectives.harness.outcome import Outcome, check_output, save_run
    from connectives.harness.stance.evaluation import Setup
    from connectives.harness.stance.recipes import get_recipe

    check_output(args.output, args.overwrite)
    tasks = load_tasks(args, ["ibmcs", "perspectrum"], stance_only=True)
    splits = ("train", "test") if args.no_validation else ("train", "validation", "test")
    setup = Setup(get_recipe(args.recipe), args.seed, "all", splits=splits)
    others = [name for name in dict.fromkeys(args.set) if name != "group1"]
    fits = [replace(setup, connectives="group1")]
    fits += [replace(setup, connectives=name, importance_rows=_IMPORTANCE_ROWS) for name in others]
    models = list(dict.fromkeys(args.model or published.MODELS.values()))
    outcomes = evaluate(Plan(models, tasks, setup, scorer_options, fits))
    folder = save_run([Outcome(outcome.result, outcome.rows) for outcome in outcomes], args.output, args.overwrite)

    def show(title: str, grid: paper_tables.Grid) -> None:
        print(f"\n{title}\n\n{format_table(*grid)}")

    show("Test macro-F1 (Tables 2, 4 and 6)", paper_tables.macro_f1_grid([outcome.result for outcome in outcomes]))
    on_group1 = [outcome for outcome in outcomes if paper_tables.connective_set(outcome.result) == "group1"]
    singles = [outcome for outcome in on_group1 if len(outcome.result.models) == 1]
    names = [paper_tables.system(outcome.result) for outcome in singles]
    # Table 3 is RoBERTa-large's. The other models' correlations are in results.json.
    shown = "RoBERTa-large" if "RoBERTa-large" in names else names[0]
    chosen = [outcome for outcome, name in zip(singles, names, strict=True) if name == shown]
    correlations = paper_tables.correlation_grid([outcome.result for outcome in chosen])
    over = "train and test" if args.no_validation else "all splits"
    show(f"Spearman's rho with stance over {over}, {shown} (Table 3)", correlations)
    for outcome in chosen:
        examples = paper_tables.example_grid(outcome.result, outcome.rows or [])
        show(f"Probabilities for example rows of {outcome.result.task}, {shown} (Table 5)", examples)
    for task, result in {outcome.result.task: outcome.result for outcome in on_group1}.items():
        show(f"Feature importance on {task}, {paper_tables.system(result)}", paper_tables.importance_grid(result))
    print(f"\nSaved in {folder}")
