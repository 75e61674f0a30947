"""The connectives of Stodden et al. (2023), Table 1, and the sets that the paper compares."""

import random
from typing import NamedTuple


class Usage(NamedTuple):
    """`attack` and `support` are the percentages of its uses in the PDTB that have such a relation."""

    attack: float = 0.0
    support: float = 0.0
    premise_first: bool = False


LEXICON = {
    "unless": Usage(attack=98.95),
    "but": Usage(attack=73.28, support=0.03),
    "while": Usage(attack=52.50),
    "yet": Usage(attack=52.48, premise_first=True),
    "still": Usage(attack=50.53, premise_first=True),
    "although": Usage(attack=47.87),
    "though": Usage(attack=47.50),
    "rather": Usage(attack=23.53, premise_first=True),
    "except": Usage(attack=10.00),
    "nor": Usage(attack=3.23),
    "instead": Usage(attack=2.68),
    "until": Usage(attack=1.85),
    "or": Usage(attack=1.02),
    "for": Usage(support=100.0),
    "so": Usage(support=100.0, premise_first=True),
    "because": Usage(support=99.53),
    "with": Usage(support=60.00),
    "since": Usage(support=52.17),
    "given": Usage(support=33.33),
    "as": Usage(attack=0.13, support=28.53),
    "and": Usage(attack=0.70, support=2.17),
    "when": Usage(attack=0.20, support=2.02),
    "then": Usage(attack=0.29, support=1.47),
    "if": Usage(attack=0.41, support=0.08),
    # The paper's "other" connectives, which mark neither relation.
    **dict.fromkeys(("once", "before", "also", "after", "later", "next"), Usage()),
    **dict.fromkeys(("plus", "else", "whatever", "without", "upon", "particularly"), Usage()),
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


# Not the paper's: further words that can open a sentence.
_ADVERBS = (
    "accordingly actually additionally admittedly again alternatively basically besides certainly clearly consequently "
    "conversely despite especially essentially even finally first firstly furthermore generally granted hence however "
    "importantly indeed ironically likewise meanwhile moreover nevertheless nonetheless now obviously otherwise "
    "overall regardless sadly second similarly simply specifically therefore thus ultimately unfortunately whereas"
)
ADVERBS = tuple(_ADVERBS.split())
