"""`connectives run`: evaluate models, print the figures and save them."""

import argparse
from pathlib import Path
from typing import Any

from connectives.dataset_scripts.errors import InputError
from connectives.harness.cli.connective_options import add_relation_options, by_relation, listed
from connectives.harness.cli.hub_options import add_hub_options, check_hub_options, push_finished_run
from connectives.harness.cli.summary import summary
from connectives.harness.cli.task_options import add_output_options, add_task_options, load_tasks, on_main_process
from connectives.harness.preference.languages import LANGUAGES
from connectives.harness.stance.lexicon import SET_NAMES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_task_options(parser, recipe="best", tasks="the bundled en, arz and sample")
    add_output_options(parser)
    stance = parser.add_argument_group("stance")
    words = stance.add_mutually_exclusive_group()
    words.add_argument("--set", choices=SET_NAMES, help="one of the paper's sets, in place of the recipe's connectives")
    words.add_argument("--connectives", nargs="+", metavar="WORD", help="your own set")
    stance.add_argument("--vectors", action="store_true", help="add a result that also uses the vector at the mask")
    stance.add_argument("--params", type=Path, metavar="DIR", help="take LightGBM's parameters from a `search`")
    preference = parser.add_argument_group("so/but")
    add_relation_options(preference)
    preference.add_argument("--language", choices=(*LANGUAGES, "other"), help="of --data (default: by its script)")
    preference.add_argument("--controls", action="store_true", help="also score the context alone, and without Arg1")
    preference.add_argument("--two-way", action="store_true", help="save the passes that the four-way choice needs")
    add_hub_options(parser)


def execute(args: argparse.Namespace) -> None:
    on_main_process(args, _run)


def _run(args: argparse.Namespace, scorer_options: dict[str, Any]) -> None:
    from dataclasses import replace

    from connectives.harness.evaluation import Plan, evaluate
    from connectives.harness.outcome import check_output, save_run
    from connectives.harness.preference.choices import Choices
    from connectives.harness.stance.evaluation import Setup
    from connectives.harness.stance.recipes import get_recipe
    from connectives.harness.stance.search import lightgbm_parameters
    from connectives.harness.tasks import BUNDLED

    check_output(args.output, args.overwrite)
    check_hub_options(args)
    tasks = load_tasks(args, BUNDLED)
    named = by_relation(args)
    _refuse_idle_options(args, {task.kind for task in tasks}, bool(named))
    parameters = lightgbm_parameters(args.params, args.recipe, tasks) if args.params else {}
    setup = Setup(
        get_recipe(args.recipe), args.seed, listed(args.connectives) if args.connectives else args.set, parameters
    )
    fits = [setup, replace(setup, recipe=get_recipe(args.recipe, vectors=True))] if args.vectors else [setup]
    plan = Plan(
        models=list(dict.fromkeys(args.model)),
        tasks=tasks,
        setup=fits[-1],
        scorer_options=scorer_options,
        fits=fits,
        choices={
            task.name: Choices.of(task, named, args.language, args.two_way)
            for task in tasks
            if task.kind == "preference"
        },
        controls=args.controls,
        skip_unreadable=not (args.task or args.data),
    )
    outcomes = evaluate(plan)
    folder = save_run(outcomes, args.output, args.overwrite)
    print(summary([outcome.result for outcome in outcomes]))
    print(f"Saved in {folder}")
    push_finished_run(folder, args)


def _refuse_idle_options(args: argparse.Namespace, kinds: set[str], named: bool) -> None:
    """An option that changed nothing would let the usual figures pass for the ones that were asked for."""
    if "stance" not in kinds and (args.set or args.connectives or args.vectors or args.params):
        raise InputError("--set, --connectives, --vectors and --params are for stance. For so/but, use --so and --but.")
    if "preference" not in kinds and (named or args.controls):
        raise InputError("--so, --but, --when, --in-fact and --controls are for so/but. For stance, use --connectives.")
