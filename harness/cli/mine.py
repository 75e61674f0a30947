"""`connectives mine`: from running texts to a choice table."""

import argparse

from connectives.dataset_scripts.mining import LIMIT
from connectives.harness.cli.table_output import add_output_options, check_output_options, write_output
from connectives.harness.userdata.mining import mine
from connectives.harness.userdata.reading import QUOTINGS

_KEYWORDS = ("balance", "limit", "max_texts", "column", "encoding", "quoting", "sheet", "data_config")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--data", required=True, metavar="FILE|FOLDER", help="a text file, a table, a folder of them or a Hub dataset")
    add("--connectives", required=True, nargs="+", metavar="WORD", help='the options; group spellings as "A|B"')
    add("--balance", action="store_true", help="keep as many of each option as of the rarest, from the same texts")
    add("--limit", type=int, default=LIMIT, metavar="N", help="sample N items of each option (default: %(default)s)")
    add("--max-texts", type=int, metavar="N", help="stop after N files or rows (default: read all)")
    add_output_options(parser)
    add = parser.add_argument_group("reading your texts").add_argument
    add("--column", action="append", default=[], metavar="ROLE=NAME", help="your name for text, group or source")
    add("--encoding", default="utf-8", help="of the files, such as cp1256 (default: %(default)s)")
    add("--quoting", choices=QUOTINGS, help="of a table's cells (default: standard in .csv, none in .tsv)")
    add("--sheet", metavar="NAME", help="the sheet of a workbook (default: the one with the texts)")
    add("--data-config", metavar="NAME", help="the config of a Hub dataset or a dataset folder")


def execute(args: argparse.Namespace) -> None:
    check_output_options(args)
    items = mine(args.data, args.connectives, **{keyword: getattr(args, keyword) for keyword in _KEYWORDS})
    write_output(args, items.to_dict("list"))
