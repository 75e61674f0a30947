"""The options that name a connective for each relation."""

import argparse

from connectives.harness.tasks.options import RELATIONS


def add_relation_options(group: argparse._ArgumentGroup) -> None:
    for relation, name in RELATIONS.items():
        group.add_argument(f"--{name.replace('_', '-')}", metavar="WORD", help=f"another {relation} connective")
