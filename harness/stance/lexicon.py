"""The connectives of Stodden et al. (2023), Table 1, and the sets that the paper compares."""

import random
from typing import NamedTuple


class Entry(NamedTuple):
    """`attack` and `support` are the percentages of its uses in the PDTB that have such a relation."""

    attack: float = 0.0
    support: float = 0.0
    premise_first: bool = False


LEXICON = {
    "unless": Entry(attack=98.95),
    "but": Entry(attack=73.28, support=0.03),
    "while": Entry(attack=52.50),
    "yet": Entry(attack=52.48, premise_first=True),
    "still": Entry(attack=50.53, premise_first=True),
    "although": Entry(attack=47.87),
    "though": Entry(attack=47.50),
    "rather": Entry(attack=23.53, premise_first=True),
    "except": Entry(attack=10.00),
    "nor": Entry(attack=3.23),
    "instead": Entry(attack=2.68),
    "until": Entry(attack=1.85),
    "or": Entry(attack=1.02),
    "for": Entry(support=100.0),
    "so": Entry(support=100.0, premise_first=True),
    "because": Entry(support=99.53),
    "with": Entry(support=60.00),
    "since": Entry(support=52.17),
    "given": Entry(support=33.33),
    "as": Entry(attack=0.13, support=28.53),
    "and": Entry(attack=0.70, support=2.17),
    "when": Entry(attack=0.20, support=2.02),
    "then": Entry(attack=0.29, support=1.47),
    "if": Entry(attack=0.41, support=0.08),
    # The paper's "other" connectives, which mark neither relation.
    **dict.fromkeys(("once", "before", "also", "after", "later", "next"), Entry()),
    **dict.fromkeys(("plus", "else", "whatever", "without", "upon", "particularly"), Entry()),
}


def _above(percent: float) -> tuple[str, ...]:
    return tuple(word for word, entry in LEXICON.items() if max(entry.attack, entry.support) > percent)


SETS = {
    "group1": _above(0),
    "group2": _above(34),
    "group3": _above(66),
    "attack": tuple(word for word, entry in LEXICON.items() if entry.attack),
    "support": tuple(word for word, entry in LEXICON.items() if entry.support),
    "both": tuple(word for word, entry in LEXICON.items() if entry.attack and entry.support),
    "other": tuple(word for word in LEXICON if word not in _above(0)),
    "all": tuple(LEXICON),
}
RANDOM = "random"
SET_NAMES = (*SETS, RANDOM)


def random_sets(seed: int) -> list[tuple[str, ...]]:
    """The paper's "random 24", five times: the 12 other connectives and 12 drawn from Group 1."""
    draw = random.Random(seed)
    return [(*draw.sample(SETS["group1"], 12), *SETS["other"]) for _ in range(5)]
