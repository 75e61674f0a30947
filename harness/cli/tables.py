"""The commands that write a table: `score`, `mine` and `rows`. Each imports only its own work."""

import argparse
import logging
import sys
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any

from connectives.files import naming
from connectives.text import MASK
from ..display.text import format_table
from ..models.costs import Cost
from ..models.options import ModelOptions
from ..options import declared
from ..tables.sheets import FileOptions, ReadOptions
from ..tables.writing import Columns, TableOutput, csv_text, write_table
from .flags import Keywords, add_flags

log = logging.getLogger(__name__)

_USUAL_MODEL = "FacebookAI/xlm-roberta-base"
_RANKING_FORMATS = {"log_probability": ".3f", "probability": ".3g", "renormalised_probability": ".3f"}


def score_command(parser: argparse.ArgumentParser) -> None:
    from ..models.loading import named_or_served
    from ..scores import ScoreOptions, score_table

    def execute(keywords: Keywords) -> None:
        (output := TableOutput.pick(keywords)).check(keywords.get("data"))
        model = named_or_served(keywords["model"], ModelOptions.pick(keywords)) or _USUAL_MODEL
        columns = score_table(str(model), keywords["sentence"], keywords)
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
        help=f"A masked, causal or T5-like model. Default: a server's only model, or {_USUAL_MODEL}.",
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


def print_costs(costs: Sequence[Mapping[str, Any]]) -> None:
    print(format_table([one.name for one in fields(Cost)], [list(cost.values()) for cost in costs]))
    print("\nTokens are those of what is not cached. For requests and texts, they are estimated from the bytes.")
    if any(cost["unit"] == "requests" for cost in costs):
        print("A reply adds one token, or all of its reasoning if the model thinks.")


def write_output(output: TableOutput, columns: Columns) -> None:
    """Write the table that a command has made, or print it as CSV."""
    if output.path is None:
        with naming("standard output"):
            sys.stdout.write(csv_text(columns, guard=output.formula_guard))
            sys.stdout.flush()
    else:
        write_table(output.path, columns, output.formula_guard, output.overwrite)
        log.info("Wrote %s.", output.path)
