"""The options on what stands at the gap."""

import argparse

from connectives.harness.tasks.options import RELATIONS


def add_relation_options(group: argparse._ArgumentGroup) -> None:
    for relation, name in RELATIONS.items():
        group.add_argument(f"--{name.replace('_', '-')}", metavar="WORD", help=f"another {relation} connective")


def add_case_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--keep-case", action="store_true", help="never lower-case the first word of a second clause")
