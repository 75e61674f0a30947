"""A recipe is all that turns a (claim, premise) pair into a prediction, as data: its templates, the steps that
rewrite the pair for them, its connectives and its classifier's parameters. The built-in ones are in recipes.yaml.
"""

import random
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from connectives.errors import InputError, unknown_name
from connectives.files import Checked, read_yaml
from connectives.languages import LANGUAGES, StanceWording, has_stance_wording
from connectives.text import MASK, TIDYING, Casing, lower_first, strip_final_punctuation, unescape, upper_first
from .comments import ATTACK, LABELS, SUPPORT, Comment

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

    def scoring(self, connectives: Sequence[str], one_order: bool = False) -> "Template":
        """Give it these connectives or, with `one_order`, the ones that the paper reads in its order."""
        own = [
            word
            for word in connectives
            if not one_order or LEXICON.get(word.lower(), Usage()).premise_first == self.premise_first
        ]
        return replace(self, connectives=_spellings(own, [self]))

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


def _spellings(connectives: Sequence[str], templates: Sequence[Template]) -> list[str]:
    return list(dict.fromkeys(template.spelt(word) for template in templates for word in connectives))


_SIDES = {"supporting": SUPPORT, "opposing": ATTACK}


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
    written: dict[str, Any] = field(default_factory=dict)
    """The keys of a user's own recipe."""

    @property
    def connectives(self) -> list[str]:
        return list(dict.fromkeys(word for template in self.templates for word in template.connectives))

    @property
    def as_written(self) -> "Recipe":
        """The recipe before any option changed it."""
        if self.written:
            return written_recipe(self.name, with_base(self.written), self.language)
        return get_recipe(self.name, language=self.language) if self.name in RECIPES else self

    @property
    def has_own_connectives(self) -> bool:
        """Whether the user has put other connectives in the place of a built-in recipe's."""
        return names_connectives(self.written) or set(self.connectives) != set(self.as_written.connectives)

    def with_connectives(self, connectives: str | Sequence[str]) -> "Recipe":
        """Give the same recipe on one of the paper's sets, by name, or on a list of connectives."""
        if not self.trains:
            raise InputError(
                f"The recipe {self.name} needs to know each connective's side. Use the recipe best, or name the sides "
                "supporting and opposing in a dict or in a recipe's file."
            )
        if isinstance(connectives, str):
            if connectives not in SETS:
                raise unknown_name("connective set", connectives, SETS)
            connectives = SETS[connectives]
        return self._scoring(connectives)

    def with_sides(self, sides: Mapping[str, Sequence[str]]) -> "Recipe":
        """Give the same recipe on the connectives of the sides supporting and opposing, in any usual spelling."""
        by_label = {_SIDES.get(str(side).lower(), LABELS.find(side)): words for side, words in sides.items()}
        if len(sides) != 2 or by_label.keys() != {SUPPORT, ATTACK}:
            raise InputError(f"`connectives=` has the sides {list(sides)}. Give supporting and opposing.")
        if both := {*map(str.lower, by_label[SUPPORT])} & {*map(str.lower, by_label[ATTACK])}:
            raise InputError(f"{min(both)!r} is on both sides of `connectives=`. Keep it on one.")
        supporting, opposing = (_spellings(by_label[label], self.templates) for label in (SUPPORT, ATTACK))
        return replace(self._scoring([*by_label[SUPPORT], *by_label[ATTACK]]), supporting=supporting, opposing=opposing)

    def _scoring(self, connectives: Sequence[str]) -> "Recipe":
        # LightGBM samples columns by their place, so a set gets one order however it was listed.
        places = {word: place for place, word in enumerate(LEXICON)}
        words = sorted({word.strip() for word in connectives}, key=lambda w: (places.get(w.lower(), len(places)), w))
        if len(words) < 1 + self.centred:
            raise InputError(f"The recipe {self.name} needs at least {1 + self.centred} connectives. Name more.")
        templates = [one.scoring(words, self.one_order) for one in self.templates]
        # A connective that was asked for by name is never left out.
        return replace(self, templates=[one for one in templates if one.connectives], single_tokens=False)

    def varied(self, vectors: bool, keep_case: bool) -> "Recipe":
        """Give the same recipe with the options `vectors` and `keep_case`."""
        if vectors and not self.linear:
            raise InputError(f"The recipe {self.name} has no linear part to take the vectors. Use the recipe best.")
        if keep_case and not any(INSIDE in one.premise or INSIDE in one.claim for one in self.templates):
            raise InputError(f"The recipe {self.name} has its own rule for capitals. Leave out `keep_case=`.")
        return replace(self, vectors=vectors, keeps_case=keep_case)


BUILT_IN: dict[str, dict[str, Any]] = read_yaml(Path(__file__).with_name("recipes.yaml"))
"""Each built-in recipe as it is written."""
_WORD_KEYS = ("supporting", "opposing", "connectives", "openers", "short_list")
_SWITCHES = ("one_order", "any_language", "bare_entries", "selects_on_validation")
_OTHER_METHODS = ("sentence", "infill", "ask")
_ENDS_SENTENCE = re.compile(r"(?:^|[.!?؟。]\W*)$")


def names_connectives(content: Mapping[str, Any]) -> bool:
    """Whether a written recipe has connectives of its own, in place of its language's."""
    return any(key in content for key in _WORD_KEYS[:3]) or any(
        "connectives" in t for t in content.get("templates", ())
    )


def with_base(own: Mapping[str, Any]) -> dict[str, Any]:
    """Add to a user's keys the keys of the recipe that they start from. Their connectives replace all of its own."""
    base = BUILT_IN.get(own.get("base", ""), {})
    return {key: value for key, value in base.items() if key not in _WORD_KEYS or not names_connectives(own)} | {**own}


def written_recipe(name: str, content: Mapping[str, Any], language: str) -> Recipe:
    """Make a recipe from its keys in YAML. If it has no templates or no connectives, it takes the language's."""
    wording, is_worded = wording_of(language), "templates" in content and names_connectives(content)
    if not names_connectives(content):
        short_list = wording.short_list or [*wording.supporting, *wording.opposing]
        content = {"supporting": wording.supporting, "opposing": wording.opposing, "short_list": short_list, **content}
    sides = [content.get(side, []) for side in _SIDES]
    further, openers = content.get("connectives", []), content.get("openers") or []
    words = [
        *([*wording.lexicon, *wording.openers] if openers is True else openers),
        *(SETS[further] if isinstance(further, str) else further),
        *sides[0],
        *sides[1],
    ]
    templates = [
        _written_template({"name": f"template{number}", "sign": int(any(sides)), **keys}, words, content)
        for number, keys in enumerate(content.get("templates", wording.templates), 1)
    ]
    return Recipe(
        name,
        [one for one in templates if one.connectives or not content.get("one_order")],
        content.get("classifier", {}),
        dtype=content.get("dtype", "auto"),
        single_tokens=bool(content.get("short_list")),
        centred=content.get("centred", True),
        linear=content.get("linear", ()),
        claim_steps=content.get("claim_steps", {}),
        tidying=0 if content.get("verbatim") else TIDYING,
        supporting=_spellings(sides[0], templates),
        opposing=_spellings(sides[1], templates),
        trains="classifier" in content,
        short_lists=dict.fromkeys(
            () if content.get("masked_only") else _OTHER_METHODS, _spellings(content.get("short_list", []), templates)
        ),
        language=language if is_worded or has_stance_wording(language) else "en",
        **{switch: content.get(switch, False) for switch in _SWITCHES},
    )


def _written_template(keys: dict[str, Any], words: Sequence[str], recipe: Mapping[str, Any]) -> Template:
    """Fill in the keys that a template leaves out, from where its placeholders stand."""
    text, target_text, words = keys["text"], keys.get("target_text"), keys.get("connectives", words)
    left, _, right = text.partition(MASK)
    if left.rstrip().endswith("}"):  # the part before the gap may end a sentence, or run on
        opens = right.startswith(",") or (bool(words) and all(word[:1].isupper() for word in words))
    else:
        opens = bool(_ENDS_SENTENCE.search(left.strip()))
    opens = keys.get("opens_sentence", opens)
    usual: dict[str, Any] = {part: _usual_steps(text, f"{{{part}}}", opens) for part in ("claim", "premise")}
    usual |= {"target": ["detokenise", "open"] if target_text else ()}
    fields: dict[str, Any] = usual | keys | {"opens_sentence": opens, "connectives": ()}
    template = Template(**fields)
    return template.scoring(words, recipe.get("one_order", False) and "connectives" not in keys)


def _usual_steps(text: str, placeholder: str, gap_opens_sentence: bool) -> list[str]:
    """Give the steps that make a part begin and end as its place in the text calls for."""
    before, _, after = map(str.strip, text.partition(placeholder))
    ends = gap_opens_sentence if after.startswith(MASK) else not after or after[0].isupper()
    first = "upper_first" if _ENDS_SENTENCE.search(before) else INSIDE
    return ["plain_motion", "detokenise", first, "closed" if ends else "open"]


RECIPES = {name: written_recipe(name, content, "en") for name, content in BUILT_IN.items()}


def is_own_recipe(recipe: object) -> bool:
    """Whether `recipe=` is a dict or a file, and not a name."""
    return isinstance(recipe, Mapping | Path) or str(recipe).lower().endswith((".yaml", ".yml", ".json"))


def get_recipe(name: str, *, language: str | None = None, vectors: bool = False, keep_case: bool = False) -> Recipe:
    """Give a built-in recipe in a language's own wording where there is one, and otherwise in English."""
    if name not in RECIPES:
        raise unknown_name("recipe", name, RECIPES)
    is_worded = language and name in BUILT_IN and "templates" not in BUILT_IN[name]
    recipe = written_recipe(name, BUILT_IN[name], str(language)) if is_worded else RECIPES[name]
    return recipe.varied(vectors, keep_case)


def for_corpus(recipe: Recipe, corpus: str) -> Recipe:
    first = recipe.claim_steps.get(corpus, ())
    return replace(recipe, templates=[replace(one, claim=[*first, *one.claim]) for one in recipe.templates])
