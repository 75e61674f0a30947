"""`connectives survey`: write questionnaires for so/but items, and read the answers."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from ..common_options import LanguageOption, TaskOptions
from ..display.text import format_table
from ..tables.reading import refusing_unused_options
from ..tables.sheets import FileOptions, ReadOptions
from ..tasks.so_but.task import RelationOptions
from .flags import Keywords, add_flags

if TYPE_CHECKING:
    from ..survey.results import Tally

_PARTICIPANTS_SHOWN = 10


def survey_command(parser: argparse.ArgumentParser) -> None:
    steps = parser.add_subparsers(required=True, metavar="STEP")
    _add_export(steps.add_parser("export", help="write counterbalanced lists, as pages and for survey platforms"))
    _add_import(steps.add_parser("import", help="turn the answers into votes, agreement and a dataset"))


def _add_export(parser: argparse.ArgumentParser) -> None:
    items, add = parser.add_mutually_exclusive_group(required=True), parser.add_argument
    items.add_argument("--task", metavar="CONFIG", help="A so/but config, such as en, arz or en_original.")
    items.add_argument("--data", metavar="FILE", help="Your own so/but items: a table or a Hub dataset.")
    add("--source", type=Path, metavar="PATH", help="A local copy of en_original.")
    add("--output", type=Path, default=Path("survey"), metavar="DIR", help="A new folder. Default: %(default)s.")
    add("--minutes", type=int, default=10, metavar="N", help="About how long a list may take. Default: %(default)s.")
    add("--instructions", metavar="TEXT", help="Your own opening text, such as consent and contact.")
    add("--distractors", metavar="FILE", help="Your own: a table of context, arg1, arg2 and relation.")
    add_flags(parser, TaskOptions, LanguageOption, RelationOptions, ReadOptions)
    parser.set_defaults(execute=_export)


def _add_import(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("survey", type=Path, metavar="DIR", help="The folder that export wrote.")
    add("answers", type=Path, nargs="+", metavar="ANSWERS", help="Files of answers, or folders of them.")
    add("--output", type=Path, metavar="DIR", help="Where the results go. By default DIR/results.")
    add("--overwrite", action="store_true", help="Replace the results of an earlier import.")
    add("--exclude", nargs="+", action="extend", default=[], metavar="PARTICIPANT", help="Count none of their answers.")
    add_flags(parser, FileOptions, only=("encoding", "quoting", "column", "sheet"))
    parser.epilog = "The roles for --column are participant, question and answer."
    parser.set_defaults(execute=_import)


def _export(keywords: Keywords) -> None:
    from ..survey.design import PAGES, PLATFORM, duration, plan_survey, survey_items, write_survey
    from ..survey.manifest import MANIFEST

    relations = RelationOptions.pick(keywords)
    options, common, output = ReadOptions.pick(keywords), TaskOptions.pick(keywords), keywords["output"]
    with refusing_unused_options(options):
        language = LanguageOption.pick(keywords).language
        corpus = survey_items(keywords["task"], keywords["data"], keywords["source"], options, language)
        survey = plan_survey(
            corpus, relations, keywords["distractors"], options, keywords["minutes"], common.seed, common.keep_case
        )
    name, items, lists = survey.name, survey.items, survey.lists
    write_survey(survey, output, keywords["instructions"])

    longest = max(lists, key=len)
    fillers, minutes = sum(question.is_distractor for question in longest), duration(len(longest))
    print(f"Survey {survey.id}: {len(items):,} items of {name}, in {len(lists)} lists.")
    print(f"A list has up to {len(longest) - fillers} items and {fillers} distractors, about {minutes} min.")
    print(f"Give each participant one list. Ten votes on every item take {10 * len(lists):,} participants.")
    print(f"  {output / PAGES}: a page for each list")
    print(f"  {output / PLATFORM}: the same lists, for a survey platform")
    print(f"  {output / MANIFEST}: the intended answers. The import needs it, and participants must not see it.")


def _import(keywords: Keywords) -> None:
    from ..survey import results
    from ..survey.answers import read_answers
    from ..survey.manifest import read_manifest
    from ..survey.results import screen, tally

    survey = read_manifest(keywords["survey"])
    output = keywords["output"] or keywords["survey"] / "results"
    results.check_results_folder(output, keywords["overwrite"])
    screened = screen(read_answers(survey, keywords["answers"], ReadOptions.pick(keywords)), keywords["exclude"])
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
    print("\nPairs, by the variants for which at least 80% chose the intended connective (judged from five votes each)")
    print(format_table([outcome.replace("_", " ") for outcome in found.table_2], [list(found.table_2.values())]))
    checked = sorted((row for row in found.participants if row["distractors"]), key=lambda r: r["distractor_accuracy"])
    if checked:
        print(f"\nDistractors{f', the {_PARTICIPANTS_SHOWN} lowest' if len(checked) > _PARTICIPANTS_SHOWN else ''}")
        rows = [
            (row["participant"], row["distractors_right"], row["distractors"], f"{row['distractor_accuracy']:.0%}")
            for row in checked[:_PARTICIPANTS_SHOWN]
        ]
        print(format_table(("participant", "right", "answered", "accuracy"), rows))
