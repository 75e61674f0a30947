"""`connectives survey`: write questionnaires for so/but items, and read the answers."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from connectives.dataset_scripts.config import SO_BUT
from connectives.dataset_scripts.configs import CONFIGS
from connectives.harness.cli.connective_options import add_case_option, add_relation_options
from connectives.harness.cli.data_options import add_data_options, read_options
from connectives.harness.display.terminal import format_table
from connectives.harness.tasks.options import Options
from connectives.harness.userdata.options import QUOTINGS

if TYPE_CHECKING:
    from connectives.harness.survey.tally import Tally

_PARTICIPANTS_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    steps = parser.add_subparsers(dest="step", required=True, metavar="STEP")
    _add_export(steps.add_parser("export", help="write counterbalanced lists, as pages and for survey platforms"))
    _add_import(steps.add_parser("import", help="turn the answers into votes, agreement and a dataset"))


def _add_export(parser: argparse.ArgumentParser) -> None:
    items = parser.add_mutually_exclusive_group(required=True)
    items.add_argument(
        "--task",
        metavar="CONFIG",
        help=f"one of {', '.join(name for name, config in CONFIGS.items() if config.schema is SO_BUT)}",
    )
    items.add_argument("--data", metavar="FILE", help="your own so/but items: a table or a Hub dataset")
    parser.add_argument("--source", type=Path, metavar="PATH", help="a local copy of en_original")
    parser.add_argument(
        "--output", type=Path, default=Path("survey"), metavar="DIR", help="a new folder (default: %(default)s)"
    )
    parser.add_argument(
        "--minutes", type=int, default=10, metavar="N", help="about how long a list may take (default: %(default)s)"
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of all shuffling (default: %(default)s)")
    parser.add_argument("--instructions", metavar="TEXT", help="your own opening text, such as consent and contact")
    parser.add_argument("--distractors", metavar="FILE", help="your own: a table of context, arg1, arg2, relation")
    add_case_option(parser)
    options = parser.add_argument_group("answer options (default: those of Ruby et al. in the items' language)")
    add_relation_options(options)
    add_data_options(parser)


def _add_import(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("survey", type=Path, metavar="DIR", help="the folder that export wrote")
    parser.add_argument("answers", type=Path, nargs="+", metavar="ANSWERS", help="files of answers, or folders of them")
    parser.add_argument("--output", type=Path, metavar="DIR", help="where the results go (default: DIR/results)")
    parser.add_argument("--overwrite", action="store_true", help="replace the results of an earlier import")
    parser.add_argument(
        "--exclude", nargs="+", action="extend", default=[], metavar="PARTICIPANT", help="count none of their answers"
    )
    parser.add_argument("--encoding", default="utf-8", help="of text files, such as cp1256 (default: %(default)s)")
    parser.add_argument(
        "--quoting",
        choices=QUOTINGS,
        help="whether a text file's quotation marks are text, or enclose cells (default: as the file shows)",
    )
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help="your name for the column participant, question or answer, as in participant=Timestamp; may be repeated",
    )
    parser.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook (default: the one with the columns)")


def execute(args: argparse.Namespace) -> None:
    (_export if args.step == "export" else _import)(args)


def _export(args: argparse.Namespace) -> None:
    from connectives.harness.survey.design import duration
    from connectives.harness.survey.export import PAGES, PLATFORM, write_survey
    from connectives.harness.survey.manifest import MANIFEST
    from connectives.harness.survey.planning import plan_survey, survey_items

    named = Options(so=args.so, but=args.but, when=args.when, in_fact=args.in_fact).by_relation
    options = read_options(args)
    corpus = survey_items(args.task, args.data, args.source, options)
    survey = plan_survey(corpus, named, args.distractors, options, args.minutes, args.seed, args.keep_case)
    name, items, lists = survey.name, survey.items, survey.lists
    write_survey(survey, args.output, args.instructions)

    longest = max(lists, key=len)
    fillers, minutes = sum(question.is_distractor for question in longest), duration(len(longest))
    print(f"Survey {survey.id}: {len(items):,} items of {name}, in {len(lists)} lists.")
    print(f"A list has up to {len(longest) - fillers} items and {fillers} distractors, about {minutes} min.")
    print(f"Give each participant one list. Ten votes on every item take {10 * len(lists):,} participants.")
    print(f"  {args.output / PAGES}: a page for each list")
    print(f"  {args.output / PLATFORM}: the same lists, for a survey platform")
    print(f"  {args.output / MANIFEST}: the intended answers. The import needs it, and participants must not see it.")


def _import(args: argparse.Namespace) -> None:
    from connectives.harness.survey import results
    from connectives.harness.survey.answers import read_answers
    from connectives.harness.survey.manifest import read_manifest
    from connectives.harness.survey.screening import screen
    from connectives.harness.survey.tally import tally

    survey = read_manifest(args.survey)
    output = args.output or args.survey / "results"
    results.check_results_folder(output, args.overwrite)
    screened = screen(read_answers(survey, args.answers, read_options(args)), args.exclude)
    found = tally(survey, screened)
    results.write_results(survey, screened, found, output)

    _print_tally(found)
    print(f"\n  {output / results.VARIANTS}: votes, alpha and the share of intended answers")
    print(f"  {output / results.PARTICIPANTS}: accuracy on the distractors")
    print(f"  {output / results.RESPONSES}: every answer, and whether it counts")
    print(f"  {output / results.DATASET}: for load_dataset and `connectives run --data`")


def _print_tally(found: "Tally") -> None:
    answered = sum(bool(row["participants"]) for row in found.items)
    print(f"Participants: {found.participant_count:,}. Variants answered: {answered:,} of {len(found.items):,}.")
    print(f"Participants in lists 1 to {len(found.lists)}:", ", ".join(map(str, found.lists.values())))
    print("\nPairs, by the variants for which at least 80% chose the intended connective")
    print(format_table([outcome.replace("_", " ") for outcome in found.table_2], [list(found.table_2.values())]))
    checked = sorted((row for row in found.participants if row["distractors"]), key=lambda r: r["distractor_accuracy"])
    if checked:
        print(f"\nDistractors{f', the {_PARTICIPANTS_SHOWN} lowest' if len(checked) > _PARTICIPANTS_SHOWN else ''}")
        rows = [
            (row["participant"], row["distractors_right"], row["distractors"], f"{row['distractor_accuracy']:.0%}")
            for row in checked[:_PARTICIPANTS_SHOWN]
        ]
        print(format_table(("participant", "right", "answered", "accuracy"), rows))
