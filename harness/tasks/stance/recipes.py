"""A recipe is all that turns a (claim, premise) pair into a prediction, as data. A new one is a new row of RECIPES."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from connectives.dataset_scripts.casing import Casing
from connectives.dataset_scripts.errors import InputError, unknown_name
from connectives.dataset_scripts.masking import MASK
from connectives.harness.tasks.stance.lexicon import ADVERBS, LEXICON, SETS
from connectives.harness.tasks.stance.wording import INSIDE, STEPS, Target, rewrite, upper_first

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
    sign: int = 0
    """1 where the claim is asserted and -1 where it is denied, for the contrast that needs no labels."""
    target_text: str = ""
    """If any, the text for a target, which the steps of `target` rewrite."""
    target: Sequence[str] = ()

    def __post_init__(self) -> None:
        if unknown := {*self.claim, *self.premise, *self.target} - {*STEPS, INSIDE}:
            raise InputError(f"The recipe rewrites text with {', '.join(unknown)}. Upgrade connectives.")
        if self.text.count(MASK) != 1:
            raise InputError(f"The text of the template {self.name} needs exactly one {MASK}.")

    def spelt(self, connective: str) -> str:
        return upper_first(connective) if self.opens_sentence else connective

    def fill(self, claim: str, premise: str, keep_case: bool = False) -> tuple[str, str]:
        text, steps = (self.target_text, self.target) if isinstance(claim, Target) else (self.text, self.claim)
        # From the pair alone, so that a prediction never depends on the other rows.
        casing = Casing.of([claim, premise], keep_case)
        parts = {"{claim}": rewrite(claim, steps, casing), "{premise}": rewrite(premise, self.premise, casing)}
        left, right = (_PLACEHOLDER.sub(lambda found: parts[found[0]], side) for side in text.split(MASK))
        return left, right

    @property
    def premise_first(self) -> bool:
        return self.text.index("{premise}") < self.text.index("{claim}")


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
    tidy: bool = False
    """Tidy the text at the gap. Without it, a text has the tokens that classifiers of format 1 were fitted on."""
    supporting: Sequence[str] = ()
    """With `opposing`, the words of the contrast from which the linear part starts."""
    opposing: Sequence[str] = ()
    trains: bool = True
    """If not, that contrast is the whole classifier."""
    keeps_case: bool = False
    """Every clause keeps its first letter as it was written."""
    short_lists: dict[str, Sequence[str]] = field(default_factory=dict)
    """The methods besides `mask` that it takes. There each connective costs a pass, so each has a short list."""

    @property
    def connectives(self) -> list[str]:
        return list(dict.fromkeys(word for template in self.templates for word in template.connectives))

    def with_connectives(self, connectives: str | Sequence[str]) -> "Recipe":
        """The same recipe on one of the paper's sets, by name, or on a list of connectives."""
        if not self.trains:
            raise InputError(f"The recipe {self.name} needs to know each connective's side. For your own, use best.")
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

    def keeping_case(self) -> "Recipe":
        """The same recipe, with each clause's first letter as it was written."""
        if not any(INSIDE in template.premise or INSIDE in template.claim for template in self.templates):
            raise InputError(f"The recipe {self.name} has its own rule for capitals. Leave out `keep_case=`.")
        return replace(self, keeps_case=True)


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
_LAST = (*_PLAIN, INSIDE, "closed")
_OPENERS = [word.capitalize() for word in (*LEXICON, *ADVERBS)]
# The ten at each end of the correlation with stance, on the train rows of ibmcs and perspectrum.
_FOR = "Indeed Moreover Furthermore Particularly Especially Specifically Firstly Essentially Basically Ultimately"
_AGAINST = "But However Although Though Yet Nevertheless Nonetheless Still Despite Except"
# The best two of four on each side, for SmolLM2-360M on the validation rows of ibmcs.
_SHORT_LIST = ("Moreover", "Furthermore", "However", "Nevertheless")


def _contrast(name: str, words: Sequence[str], lightgbm: dict[str, Any], **fields: Any) -> Recipe:
    """What a premise invites whatever the claim is the same in both passes, so their difference is its stance."""
    rest, target = "[MASK], {premise}", ("detokenise", "open")
    asserted = Template(
        "asserted", "{claim} " + rest, _SENTENCE, _LAST, words, True, 1, "I am in favor of {claim}. " + rest, target
    )
    denied = Template(
        "denied",
        "I disagree that {claim} " + rest,
        _LAST,
        _LAST,
        words,
        True,
        -1,
        "I am against {claim}. " + rest,
        target,
    )
    return Recipe(
        name,
        [asserted, denied],
        lightgbm,
        dtype="auto",
        one_order=False,
        single_tokens=True,
        centred=True,
        tidy=True,
        supporting=_FOR.split(),
        opposing=_AGAINST.split(),
        short_lists=dict.fromkeys(("sentence", "infill"), _SHORT_LIST),
        **fields,
    )


RECIPES = {
    recipe.name: recipe
    for recipe in (
        _contrast(
            "best",
            _OPENERS,
            {
                "num_iterations": 150,
                "learning_rate": 0.03,
                "num_leaves": 6,
                "feature_fraction": 0.3,
                "extra_trees": True,
                "lambda_l2": 30,
            },
            linear=(0.0003, 0.003, 0.01, 0.03, 0.1, 0.3),
        ),
        _contrast("zero-shot", f"{_FOR} {_AGAINST}".split(), {}, trains=False),
        Recipe(
            "plain", _both_orders(("strip", "open"), ("strip", INSIDE)), _PAPER_LIGHTGBM, any_language=True, tidy=True
        ),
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


def get_recipe(name: str, *, vectors: bool = False, keep_case: bool = False) -> Recipe:
    if name not in RECIPES:
        raise unknown_name("recipe", name, RECIPES)
    if vectors and not RECIPES[name].linear:
        raise InputError(f"The recipe {name} has no linear part to take the vectors. Use the recipe best.")
    return replace(RECIPES[name].keeping_case() if keep_case else RECIPES[name], vectors=vectors)


def for_corpus(recipe: Recipe, corpus: str) -> Recipe:
    first = recipe.claim_steps.get(corpus, ())
    return replace(recipe, templates=[replace(one, claim=(*first, *one.claim)) for one in recipe.templates])
