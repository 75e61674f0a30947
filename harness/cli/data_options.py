"""The options of every command that reads a user's table."""

import argparse

from connectives.harness.userdata.options import QUOTINGS, ReadOptions


def add_data_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading your own data")
    group.add_argument("--encoding", default="utf-8", help="of a text file, such as cp1256 (default: %(default)s)")
    group.add_argument(
        "--quoting",
        choices=QUOTINGS,
        help="whether a text file's quotation marks are text, or enclose cells (default: as the file shows)",
    )
    group.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help="your name for a column, as in claim=Motion; ROLE= ignores an optional column; may be repeated",
    )
    group.add_argument(
        "--label",
        action="append",
        default=[],
        metavar="VALUE=LABEL",
        help="your spelling of a label, as in refutes=attack; may be repeated",
    )
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook (default: the one with the columns)")
    group.add_argument("--data-config", metavar="NAME", help="the config of a Hub dataset or a dataset folder")


def read_options(args: argparse.Namespace) -> ReadOptions:
    return ReadOptions.of(vars(args))
