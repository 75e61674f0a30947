"""The options of every command that reads a user's table."""

import argparse

from connectives.dataset_scripts.errors import InputError
from connectives.harness.userdata.reading import ReadOptions


def add_data_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading your own data")
    group.add_argument("--encoding", default="utf-8", help="of a text file, such as cp1256 (default: %(default)s)")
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
    return ReadOptions(
        encoding=args.encoding,
        columns=_mapping("--column", "ROLE=NAME, as in claim=Motion", [text.split("=", 1) for text in args.column]),
        labels=_mapping("--label", "VALUE=LABEL, as in refutes=attack", [text.rsplit("=", 1) for text in args.label]),
        sheet=args.sheet,
        config=args.data_config,
    )


def _mapping(option: str, form: str, pairs: list[list[str]]) -> dict[str, str]:
    mapping: dict[str, str] = {}
    for pair in pairs:
        if len(pair) != 2 or not pair[0].strip():
            raise InputError(f"{option} takes {form}, not {'='.join(pair)!r}.")
        key, value = pair[0].strip().casefold(), pair[1].strip()
        if mapping.setdefault(key, value) != value:
            raise InputError(f"{option} maps {key!r} to both {mapping[key]!r} and {value!r}. Keep one of them.")
    return mapping
