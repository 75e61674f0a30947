"""The commands for comments: `predict` and `shares`. Each imports only its own work."""

import argparse
import sys

from connectives.errors import InputError
from ..models.options import ModelOptions
from ..tables.sheets import ReadOptions
from ..tables.writing import TableOutput
from .flags import Keywords, add_flags, with_flags
from .tables import print_costs, write_output


def predict_command(parser: argparse.ArgumentParser) -> None:
    from ..labelling.predicting import PredictOptions, predict

    def execute(keywords: Keywords) -> None:
        labelled, output = predict(**keywords), TableOutput.pick(keywords)
        if keywords.get("dry_run"):
            print_costs(labelled.to_dict("records"))
            return
        if output.path is None:
            write_output(output, labelled.columns)
        if labelled.summary:  # Without a file, the table has standard output to itself.
            print(with_flags(labelled.summary), file=sys.stdout if output.path else sys.stderr)

    add = parser.add_argument
    add("classifier", nargs="?", metavar="CLASSIFIER", help="A saved one's folder or Hub id, in place of a recipe.")
    add("--data", required=True, metavar="FILE", help="A table with the column premise, text or comment, or only one.")
    add(
        "--model",
        action="append",
        metavar="M",
        help="The chat model, the model that scores the connectives, or where a classifier's is now.",
    )
    add_flags(parser, PredictOptions, TableOutput, ReadOptions, ModelOptions)
    parser.set_defaults(execute=execute)


def shares_command(parser: argparse.ArgumentParser) -> None:
    from ..labelling.publishing import PaperOptions, shares

    def execute(keywords: Keywords) -> None:
        if len(tables := [*filter(None, [keywords.pop("table"), keywords.pop("data")])]) != 1:
            raise InputError("Name one table, as in: connectives shares labelled.csv")
        print(with_flags(repr(shares(tables[0], **keywords))))

    add = parser.add_argument
    add("table", nargs="?", metavar="TABLE", help="predict's output, or any table with the columns label and check.")
    add("--data", "--table", metavar="FILE", help="The same table, named as in the other commands.")
    add_flags(parser, PaperOptions, ReadOptions)
    parser.set_defaults(execute=execute)
