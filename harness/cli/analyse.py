"""`connectives analyse`: every table of the stance paper, from one pass over each model."""

import argparse

from connectives.harness.cli.task_options import add_output_options, add_task_options, on_main_process
from connectives.harness.display.terminal import format_table
from connectives.harness.tasks.stance import paper_tables, published
from connectives.harness.tasks.stance.lexicon import SET_NAMES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_task_options(parser, recipe="paper", tasks="ibmcs and perspectrum", models="the paper's seven")
    parser.add_argument("--set", nargs="+", choices=SET_NAMES, default=SET_NAMES, help="default: all of them")
    parser.add_argument(
        "--no-validation", action="store_true", help="do not score the validation rows, which only the correlations use"
    )
    add_output_options(parser)


def execute(args: argparse.Namespace) -> None:
    on_main_process(args, _analyse)


def _analyse(args: argparse.Namespace) -> None:
    from connectives.harness.inputs import Inputs, picked
    from connectives.harness.results.outcome import check_output, save_run
    from connectives.harness.studies import analyse

    check_output(args.output, args.overwrite)
    inputs = picked(Inputs, vars(args) | {"model": args.model or list(published.MODELS.values())})
    outcomes = analyse(inputs, args.recipe, args.set, validation=not args.no_validation)
    folder = save_run(outcomes, args.output, args.overwrite)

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
