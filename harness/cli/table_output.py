"""Where the table of `score` or `predict` goes."""

import argparse
import logging
import sys
from pathlib import Path

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.files import naming
from connectives.harness.userdata.writing import Columns, check_output, csv_text, write_table

log = logging.getLogger(__name__)


def add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--output",
        type=lambda text: Path(text).expanduser(),
        metavar="FILE",
        help="a .csv, .tsv, .jsonl, .parquet or .xlsx file to write (default: standard output)",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace the output file if it exists")
    parser.add_argument(
        "--no-formula-guard",
        action="store_true",
        help="in CSV and TSV, put no apostrophe before text that begins with =, +, - or @, which a spreadsheet may run",
    )


def check_output_options(args: argparse.Namespace) -> None:
    if args.output is None:
        return
    # Not even on request: the title and the other sheets would be lost.
    if args.data and args.output.resolve() == Path(args.data).expanduser().resolve():
        raise InputError(f"{args.output} is the input. Name another file for --output.")
    check_output(args.output, args.overwrite)


def write_output(args: argparse.Namespace, columns: Columns) -> None:
    if args.output is None:
        with naming("standard output"):
            sys.stdout.write(csv_text(columns, guard=not args.no_formula_guard))
            sys.stdout.flush()
    else:
        write_table(args.output, columns, guard=not args.no_formula_guard)
        log.info("Wrote %s.", args.output)
