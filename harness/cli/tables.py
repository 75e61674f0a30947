"""The commands that write a table: `score`, `mine` and `rows`. Each imports only its own work."""

import argparse
import logging
import sys

from connectives.files import naming
from connectives.text import MASK
from ..display.text import format_table
from ..models.options import ModelOptions, share_of_cores
from ..options import declared
from ..tables.sheets import FileOptions, ReadOptions
from ..tables.writing import Columns, TableOutput, csv_text, write_table
from .flags import Keywords, add_flags

log = logging.getLogger(__name__)

_RANKING_FORMATS = {"log_probability": ".3f", "probability": ".3g", "renormalised_probability": ".3f"}


def score_command(parser: argparse.ArgumentParser) -> None:
    from ..scores import ScoreOptions, score_table

    def execute(keywords: Keywords) -> None:
        (output := TableOutput.pick(keywords)).check(keywords.get("data"))
        columns = score_table(keywords["model"], keywords["sentence"], {"threads": share_of_cores(), **keywords})
        is_ranking = keywords["sentence"] is not None and not keywords.get("long")
        if output.path or not is_ranking:
            write_output(output, columns)
        if is_ranking:
            cells = ([format(cell, _RANKING_FORMATS.get(name, "")) for cell in one] for name, one in columns.items())
            print(format_table(list(columns), list(zip(*cells, strict=True))))

    add = parser.add_argument
    add("sentence", nargs="?", help=f"A text with one {MASK} or ___, such as 'It rained, {MASK} we left.'")
    add(
        "--model",
        default="FacebookAI/xlm-roberta-base",
        help="A masked, causal or T5-like model. Default: %(default)s.",
    )
    add_flags(parser, ScoreOptions, TableOutput, ReadOptions, ModelOptions)
    parser.epilog = "The default connectives are those of any columns count_WORD or rating_WORD, or so/but's four."
    parser.set_defaults(execute=execute)


def mine_command(parser: argparse.ArgumentParser) -> None:
    from ..mining import MiningOptions, mine

    def execute(keywords: Keywords) -> None:
        (output := TableOutput.pick(keywords)).check(keywords["data"])
        items = mine(**{name: value for name, value in keywords.items() if name not in declared([TableOutput])})
        write_output(output, items.to_dict("list"))

    add = parser.add_argument
    add("--data", required=True, metavar="FILE|FOLDER", help="A text file, a table, a folder of them or a Hub dataset.")
    add("--connectives", required=True, nargs="+", metavar="WORD", help='The options. Group spellings as "A|B".')
    add_flags(parser, MiningOptions, TableOutput, FileOptions)
    parser.set_defaults(execute=execute)


def rows_command(parser: argparse.ArgumentParser) -> None:
    def execute(keywords: Keywords) -> None:
        from ..api import load_results

        (output := TableOutput.pick(keywords)).check(None)
        write_output(output, load_results(keywords["folder"]).columns())

    parser.add_argument("folder", metavar="DIR", help="A finished run.")
    add_flags(parser, TableOutput)
    parser.set_defaults(execute=execute)


def write_output(output: TableOutput, columns: Columns) -> None:
    """Write the table that a command has made, or print it as CSV."""
    if output.path is None:
        with naming("standard output"):
            sys.stdout.write(csv_text(columns, guard=output.formula_guard))
            sys.stdout.flush()
    else:
        write_table(output.path, columns, output.formula_guard, output.overwrite)
        log.info("Wrote %s.", output.path)
