"""`connectives run`: evaluate models, print the figures and save them."""

import argparse
from pathlib import Path

from connectives.dataset_scripts.languages import LANGUAGES
from connectives.harness.cli.connective_options import add_case_option, add_relation_options
from connectives.harness.cli.hub_options import add_hub_options, check_hub_options, push_finished_run
from connectives.harness.cli.model_options import positive
from connectives.harness.cli.task_options import add_output_options, add_task_options, on_main_process
from connectives.harness.hub.publishing import Upload
from connectives.harness.tasks.stance.lexicon import SET_NAMES
from connectives.harness.tasks.stance.recipes import RECIPES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_task_options(parser, tasks="the bundled en, arz and sample")
    add_output_options(parser)
    parser.add_argument("--verbose", action="store_true", help="also print every metric, and the signatures")
    add_case_option(parser)
    stance = parser.add_argument_group("stance")
    stance.add_argument("--recipe", nargs="+", choices=RECIPES, default="best", help="default: %(default)s")
    stance.add_argument(
        "--baseline",
        nargs="+",
        action="extend",
        metavar="NAME",
        help="also majority, tfidf, premise-only, nli or nli=MODEL",
    )
    for side, use in (("train", "fit on"), ("test", "score")):
        stance.add_argument(
            f"--{side}", nargs="+", action="extend", metavar="FILE|CONFIG", help=f"the rows to {use}, as they are"
        )
    stance.add_argument("--folds", type=positive, metavar="K", help="cross-validate over the topics of all rows")
    words = stance.add_mutually_exclusive_group()
    words.add_argument("--set", choices=SET_NAMES, help="one of the paper's sets, in place of the recipe's connectives")
    words.add_argument("--connectives", nargs="+", metavar="WORD", help="your own set, or the options of a choice")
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


def _run(args: argparse.Namespace) -> None:
    from connectives.harness.api import run
    from connectives.harness.cli.summary import summary
    from connectives.harness.results.outcome import check_output

    check_output(args.output, args.overwrite)
    check_hub_options(args)
    # The summary is printed between saving and the upload, which may fail.
    later = {"command", "execute", "verbose", "output", "overwrite", *vars(Upload())}
    results = run(**{name: value for name, value in vars(args).items() if name not in later})
    folder = results.save(args.output, overwrite=args.overwrite)
    print(summary(results, args.verbose))
    print(f"Saved in {folder}")
    push_finished_run(folder, args)
