"""A recipe is all that turns a (claim, premise) pair into a prediction, as data: its templates, the steps that
rewrite the pair for them, its connectives and its classifier's parameters. A new one is a row of `RECIPES`.
"""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, NamedTuple

from connectives.errors import InputError, unknown_name
from connectives.files import Checked
from connectives.languages import LANGUAGES, StanceWording
from connectives.text import MASK, TIDYING, Casing, lower_first, strip_final_punctuation, unescape, upper_first
from .comments import Comment

_PLACEHOLDER = re.compile(r"\{claim\}|\{premise\}")


def wording_of(language: str | None) -> StanceWording:
    """Give a language's stance wording, or the English one if it has none."""
    wording = LANGUAGES.get(language or "", LANGUAGES["en"]).stance or LANGUAGES["en"].stance
    assert wording is not None
    return wording


_MOTIONS = [
    (re.compile(rf"^(?:{pattern})\s+(?=\S)", re.IGNORECASE), plain)
    for pattern, plain in wording_of("en").motions.items()
]
_SENTENCE_SIGN = re.compile(wording_of("en").sentence_sign, re.IGNORECASE)
TARGETS_WARNING = (
    "The claims look like bare noun phrases, which are then worded as if they were sentences. "
    "If they are, name their column target."
)
CLAIMS_WARNING = (
    'The targets look like sentences, which are then worded as in "I am in favor of we should ban cars". '
    "If they are, name their column claim."
)

_DETOKENISE = [
    (re.compile(pattern), joined)
    for pattern, joined in (
        (r"-LRB-", "("),
        (r"-RRB-", ")"),
        (r"``\s*|\s*''", '"'),
        (r" ([,.;:!?%)\]”])(?!\w)", r"\1"),
        (r"([(\[“]) ", r"\1"),
        (r"\$ (?=\d)", "$"),
        (r" (n['’]t|['’](?:s|re|ve|ll|d|m))\b", r"\1"),
    )
]


def wording_warnings(comments: Sequence[Comment]) -> list[str]:
    """Warn if most of the distinct claims seem to be targets, or most targets claims.

    A sentence has a final mark, or a verb such as "is". A short target may be a name, such as "Theresa May".
    """
    claims = {one.claim for one in comments if not one.is_target}
    targets = {one.claim.strip() for one in comments if one.is_target}
    bare = sum(not _SENTENCE_SIGN.search(claim.strip()) for claim in claims)
    sentences = sum(len(target.split()) > 2 and bool(_SENTENCE_SIGN.search(target.rstrip("."))) for target in targets)
    found = {TARGETS_WARNING: 3 * bare >= 2 * len(claims) > 0, CLAIMS_WARNING: 3 * sentences >= 2 * len(targets) > 0}
    return [warning for warning, applies in found.items() if applies]


def plain_motion(text: str) -> str:
    """A debate motion as a statement: "This house would X" becomes "We should X"."""
    for motion, plain in _MOTIONS:
        if found := motion.match(text.strip()):
            return plain + text.strip()[found.end() :]
    return text


def detokenise(text: str) -> str:
    """Undo Penn Treebank tokenisation: `it is n't , they say .` becomes `it isn't, they say.`"""
    text = " ".join(text.split())
    for pattern, joined in _DETOKENISE:
        text = pattern.sub(joined, text)
    return text


def closed(text: str) -> str:
    """End with a full stop, unless the text already ends a sentence."""
    return text if text.rstrip("\"'”’)").endswith((".", "!", "?", "؟")) else strip_final_punctuation(text) + "."


def paper_first(text: str) -> str:
    """As the authors' code did: where a space follows the final mark, it is the space that goes."""
    return (text[:-1] if text.rstrip().endswith(tuple(".,!?:;-")) else text).strip()


def paper_second(text: str) -> str:
    """As the authors' code did: "A cloned child" becomes "acloned child"."""
    if text == text.capitalize():
        text = text[:1] + text[1:].lstrip()
    return text.lower().strip()


# Saved classifiers name these steps, so a step never changes: a better one gets a new name.
STEPS: dict[str, Callable[[str], str]] = {
    "strip": str.strip,
    "plain_motion": plain_motion,
    "detokenise": detokenise,
    "upper_first": upper_first,
    "lower_first": lower_first,
    "open": strip_final_punctuation,
    "closed": closed,
    "paper_first": paper_first,
    "paper_second": paper_second,
    "spaced_stop": lambda text: text.removesuffix(".") + " .",
}
INSIDE = "inside"  # as "lower_first", except for a word that the pair itself writes with a capital


def rewrite(text: str, steps: Sequence[str], casing: Casing) -> str:
    for step in steps:
        text = casing.inside(text) if step == INSIDE else STEPS[step](text)
    return text


class Usage(NamedTuple):
    """`attack` and `support` are the percentages of its uses in the PDTB that have such a relation."""

    attack: float = 0.0
    support: float = 0.0
    premise_first: bool = False


ENGLISH = wording_of("en")
LEXICON = {word: Usage(**usage) for word, usage in ENGLISH.lexicon.items()}
"""The connectives of Stodden et al. (2023)."""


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


@dataclass(frozen=True)
class Template:
    """One forward pass. `claim` and `premise` name the `STEPS` that rewrite each."""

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

    def fill(self, comment: Comment, keep_case: bool = False, tidying: int = TIDYING) -> tuple[str, str]:
        text, steps = (self.target_text, self.target) if comment.is_target else (self.text, self.claim)
        claim, premise = comment.claim, comment.text
        if tidying > 2:  # before a step takes an entity's semicolon for punctuation
            claim, premise = unescape(claim), unescape(premise)
        # From the pair alone, so that a prediction never depends on the other rows.
        casing = Casing.of([claim, premise], keep_case, tidying)
        parts = {"{claim}": rewrite(claim, steps, casing), "{premise}": rewrite(premise, self.premise, casing)}
        left, right = (_PLACEHOLDER.sub(lambda found: parts[found[0]], side) for side in text.split(MASK))
        return left, right

    @property
    def premise_first(self) -> bool:
        return self.text.index("{premise}") < self.text.index("{claim}")


@dataclass(frozen=True)
class Recipe:
    name: str
    templates: Annotated[Sequence[Template], Checked(bool, "it needs a template")]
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
    """The encoder's vectors at the masks are further features of the regression."""
    any_language: bool = False
    """Its templates hold no English, so that other connectives are all that another language needs."""
    selects_on_validation: bool = False
    """A search scores the validation rows, and does not cross-validate by topic."""
    claim_steps: dict[str, Sequence[str]] = field(default_factory=dict)
    """By built-in corpus, steps that come before the templates' own."""
    tidying: int = 0
    """The version of the rules for text at the gap: see `TIDYING`."""
    supporting: Sequence[str] = ()
    """With `opposing`, the words of the contrast from which the linear part starts."""
    opposing: Sequence[str] = ()
    trains: bool = True
    """If not, the contrast is the whole classifier."""
    keeps_case: bool = False
    """Every clause keeps its first letter as it was written."""
    short_lists: dict[str, Sequence[str]] = field(default_factory=dict)
    """The methods besides `mask` that it takes. There each connective costs a pass, so each has a short list."""
    language: str = "en"

    @property
    def connectives(self) -> list[str]:
        return list(dict.fromkeys(word for template in self.templates for word in template.connectives))

    @property
    def has_own_connectives(self) -> bool:
        """Whether the user has put other connectives in the place of a built-in recipe's."""
        usual = get_recipe(self.name, language=self.language) if self.name in RECIPES else self
        return set(self.connectives) != set(usual.connectives)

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


_BEST_LIGHTGBM = {
    "num_iterations": 150,
    "learning_rate": 0.03,
    "num_leaves": 6,
    "feature_fraction": 0.3,
    "extra_trees": True,
    "lambda_l2": 30,
}


def _contrast_recipes(language: str) -> dict[str, Recipe]:
    """Make `best` and `zero-shot` from a language's wording.

    Some premises make "however" likely after any claim. Both score the premise after the claim and after its denial,
    and subtract, so that this cancels.
    """
    wording = wording_of(language)
    sided = [*wording.supporting, *wording.opposing]
    openers = list(dict.fromkeys([*map(upper_first, [*wording.lexicon, *wording.openers]), *sided]))
    zero_shot = Recipe(
        "zero-shot",
        [Template(**template, connectives=sided) for template in wording.templates],
        {},
        dtype="auto",
        one_order=False,
        single_tokens=True,
        centred=True,
        tidying=TIDYING,
        supporting=wording.supporting,
        opposing=wording.opposing,
        trains=False,
        short_lists=dict.fromkeys(("sentence", "infill", "ask"), wording.short_list or sided),
        language=language,
    )
    best = replace(
        zero_shot,
        name="best",
        templates=[replace(template, connectives=openers) for template in zero_shot.templates],
        lightgbm=_BEST_LIGHTGBM,
        linear=(0.0003, 0.003, 0.01, 0.03, 0.1, 0.3),
        trains=True,
    )
    return {"best": best, "zero-shot": zero_shot}


RECIPES = {
    **_contrast_recipes("en"),
    "plain": Recipe(
        "plain", _both_orders(("strip", "open"), ("strip", INSIDE)), _PAPER_LIGHTGBM, any_language=True, tidying=TIDYING
    ),
    "paper": Recipe(
        "paper",
        _both_orders(("paper_first",), ("paper_second",)),
        _PAPER_LIGHTGBM,
        bare_entries=True,
        selects_on_validation=True,
        # The authors wrote argmin's claims with a space before the full stop.
        claim_steps=dict.fromkeys(("argmin", "argmin_cross_topic"), ("spaced_stop",)),
    ),
}


def get_recipe(name: str, *, language: str | None = None, vectors: bool = False, keep_case: bool = False) -> Recipe:
    """Give a recipe in a language's own wording where there is one, and otherwise in English."""
    if name not in RECIPES:
        raise unknown_name("recipe", name, RECIPES)
    worded = _contrast_recipes(language) if language in LANGUAGES and LANGUAGES[language].stance else {}
    recipe = worded.get(name, RECIPES[name])
    if vectors and not recipe.linear:
        raise InputError(f"The recipe {name} has no linear part to take the vectors. Use the recipe best.")
    return replace(recipe.keeping_case() if keep_case else recipe, vectors=vectors)


def for_corpus(recipe: Recipe, corpus: str) -> Recipe:
    first = recipe.claim_steps.get(corpus, ())
    return replace(recipe, templates=[replace(one, claim=(*first, *one.claim)) for one in recipe.templates])
