"""A recipe is all that turns a (claim, premise) pair into a prediction, as data. A new one is a new row of RECIPES."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

from connectives.dataset_scripts.errors import InputError, unknown_name
from connectives.dataset_scripts.masking import MASK
from connectives.harness.tasks.stance.lexicon import LEXICON, SETS
from connectives.harness.tasks.stance.wording import STEPS, upper_first

_PLACEHOLDER = re.compile(r"\{claim\}|\{premise\}")


@dataclass(frozen=True)
class Template:
    """One forward pass. `claim` and `premise` name the steps of `wording.STEPS` that rewrite each."""

    name: str
    text: str
    claim: Sequence[str]
    premise: Sequence[str]
    connectives: Sequence[str]
    opens_sentence: bool = False
    """Whether the mask is a sentence's first word."""

    def __post_init__(self) -> None:
        if unknown := {*self.claim, *self.premise} - STEPS.keys():
            raise InputError(f"The recipe rewrites text with {', '.join(unknown)}. Upgrade connectives.")
        if self.text.count(MASK) != 1:
            raise InputError(f"The text of the template {self.name} needs exactly one {MASK}.")

    def spelt(self, connective: str) -> str:
        return upper_first(connective) if self.opens_sentence else connective

    def fill(self, claim: str, premise: str) -> tuple[str, str]:
        parts = {"{claim}": _rewrite(claim, self.claim), "{premise}": _rewrite(premise, self.premise)}
        left, right = (_PLACEHOLDER.sub(lambda found: parts[found[0]], side) for side in self.text.split(MASK))
        return left, right

    @property
    def premise_first(self) -> bool:
        return self.text.index("{premise}") < self.text.index("{claim}")


def _rewrite(text: str, steps: Sequence[str]) -> str:
    return reduce(lambda done, step: STEPS[step](done), steps, text)


@dataclass(frozen=True)
class Recipe:
    name: str
    templates: Sequence[Template]
    lightgbm: dict[str, Any]
    dtype: str = "float32"
    bare_entries: bool = False
    """Look the lexicon's connectives up as the fill-mask pipeline does, and not as the words that they are."""
    one_order: bool = True
    """Read each connective only in the order that the lexicon gives it."""
    single_tokens: bool = False
    """Leave out what a model spells in several tokens, so that a template costs exactly one pass."""
    centred: bool = False
    """Features are log-probabilities minus their template's mean, and not probabilities."""
    linear: Sequence[float] = field(default_factory=tuple)
    """If any, the values of C to choose from for a logistic regression that gives LightGBM its initial score."""
    vectors: bool = False
    """The encoder's vectors at the masks are further features of that regression."""
    any_language: bool = False
    """Its templates hold no English, so that other connectives are all that another language needs."""
    selects_on_validation: bool = False
    """A search scores the validation rows, and does not cross-validate by topic."""
    claim_steps: dict[str, Sequence[str]] = field(default_factory=dict)
    """By built-in corpus, steps that come before the templates' own."""

    @property
    def connectives(self) -> list[str]:
        return list(dict.fromkeys(word for template in self.templates for word in template.connectives))

    def with_connectives(self, connectives: str | Sequence[str]) -> "Recipe":
        """The same recipe on one of the paper's sets, by name, or on a list of connectives."""
        if isinstance(connectives, str):
            if connectives not in SETS:
                raise unknown_name("connective set", connectives, SETS)
            connectives = SETS[connectives]
        # LightGBM samples columns by their place, so a set gets one order however it was listed.
        places = {word: place for place, word in enumerate(LEXICON)}
        words = sorted({word.strip() for word in connectives}, key=lambda w: (places.get(w.lower(), len(places)), w))
        if len(words) < 1 + self.centred:
            raise InputError(f"The recipe {self.name} needs at least {1 + self.centred} connectives. Name more.")
        premise_first = {word for word in words if word.lower() in LEXICON and LEXICON[word.lower()].premise_first}
        templates = []
        for template in self.templates:
            own = [word for word in words if not self.one_order or (word in premise_first) == template.premise_first]
            templates.append(replace(template, connectives=list(dict.fromkeys(map(template.spelt, own)))))
        # A connective that was asked for by name is never left out.
        return replace(self, templates=[one for one in templates if one.connectives], single_tokens=False)


# Appendix A, and `min_child_samples`, which only the authors' code has.
_PAPER_LIGHTGBM = {
    "num_iterations": 100,
    "lambda_l1": 0.0001,
    "lambda_l2": 0.002,
    "num_leaves": 220,
    "feature_fraction": 0.9,
    "bagging_fraction": 0.8,
    "bagging_freq": 2,
    "min_child_samples": 50,
}


def _both_orders(first: Sequence[str], second: Sequence[str]) -> list[Template]:
    words = {order: [w for w in SETS["group1"] if LEXICON[w].premise_first == order] for order in (False, True)}
    return [
        Template("claim-premise", "{claim} [MASK] {premise}", first, second, words[False]),
        Template("premise-claim", "{premise} [MASK] {claim}", second, first, words[True]),
    ]


_PLAIN = ("plain_motion", "detokenise")
_SENTENCE = (*_PLAIN, "upper_first", "closed")
_LAST = (*_PLAIN, "lower_first", "closed")
_ADVERBS = (
    "accordingly actually additionally admittedly again alternatively basically besides certainly clearly consequently "
    "conversely despite especially essentially even finally first firstly furthermore generally granted hence however "
    "importantly indeed ironically likewise meanwhile moreover nevertheless nonetheless now obviously otherwise "
    "overall regardless sadly second similarly simply specifically therefore thus ultimately unfortunately whereas"
)
_OPENERS = [word.capitalize() for word in (*LEXICON, *_ADVERBS.split())]

RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe(
            "best",
            # What a premise invites whatever the claim is the same in both, so the difference is its stance.
            [
                Template("asserted", "{claim} [MASK], {premise}", _SENTENCE, _LAST, _OPENERS, opens_sentence=True),
                Template(
                    "denied", "I disagree that {claim} [MASK], {premise}", _LAST, _LAST, _OPENERS, opens_sentence=True
                ),
            ],
            {
                "num_iterations": 150,
                "learning_rate": 0.03,
                "num_leaves": 6,
                "feature_fraction": 0.3,
                "extra_trees": True,
            },
            dtype="auto",
            one_order=False,
            single_tokens=True,
            centred=True,
            linear=(0.003, 0.01, 0.03, 0.1, 0.3),
        ),
        Recipe("plain", _both_orders(("strip", "open"), ("strip", "lower_first")), _PAPER_LIGHTGBM, any_language=True),
        Recipe(
            "paper",
            _both_orders(("paper_first",), ("paper_second",)),
            _PAPER_LIGHTGBM,
            bare_entries=True,
            selects_on_validation=True,
            # The authors wrote argmin's claims with a space before the full stop.
            claim_steps=dict.fromkeys(("argmin", "argmin_cross_topic"), ("spaced_stop",)),
        ),
    )
}


def get_recipe(name: str, *, vectors: bool = False) -> Recipe:
    if name not in RECIPES:
        raise unknown_name("recipe", name, RECIPES)
    if vectors and not RECIPES[name].linear:
        raise InputError(f"The recipe {name} has no linear part to take the vectors. Use the recipe best.")
    return replace(RECIPES[name], vectors=vectors)


def for_corpus(recipe: Recipe, corpus: str) -> Recipe:
    first = recipe.claim_steps.get(corpus, ())
    return replace(recipe, templates=[replace(one, claim=(*first, *one.claim)) for one in recipe.templates])
