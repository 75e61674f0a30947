"""The options with which users name connectives."""

import argparse
from collections.abc import Sequence

from connectives.dataset_scripts.errors import InputError
from connectives.harness.userdata.cells import as_text

FLAGS = {"causal": "--so", "concessive": "--but", "temporal": "--when", "expansion": "--in-fact"}


def add_relation_options(group: argparse._ArgumentGroup) -> None:
    for relation, flag in FLAGS.items():
        group.add_argument(flag, dest=relation, metavar="WORD", help=f"another {relation} connective")


def by_relation(args: argparse.Namespace) -> dict[str, str]:
    return {relation: word for relation in FLAGS if (word := getattr(args, relation)) is not None}


def listed(words: Sequence[str]) -> list[str]:
    # "so,but" is a list too, and would otherwise be scored as one odd connective.
    named = (as_text(part) for word in words for part in word.replace("،", ",").split(","))
    if not (connectives := list(dict.fromkeys(filter(None, named)))):
        raise InputError("--connectives names no connective. Give some, as in --connectives so but.")
    return connectives
