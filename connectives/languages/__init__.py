"""The built-in languages. All that is particular to one is in its YAML file in this folder."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .. import arabic
from ..files import read_yaml
from ..letters import plain_letters

_CLEARLY = 35  # nats by which another language must be likelier. Short English comments come to 30.
_NO_WORDS = re.compile(r"[@#]\w+|https?://\S+")
_ENOUGH_TEXTS = 1000  # to tell a file's language


@dataclass(frozen=True)
class EnsembleModels:
    """The two models that read whole texts for the recipe ensemble, and what the first is asked."""

    entailment: str
    similarity: str
    of_claim: list[str]
    """The hypothesis that the author is in favour, and the one that they are against. {} stands for the claim."""
    of_target: list[str]


@dataclass(frozen=True)
class StanceWording:
    """How claims and premises are put to a model in one language."""

    templates: list[dict[str, Any]]
    """The fields of a `Template` that asserts the claim, and of one that denies it."""
    supporting: list[str]
    """The connectives that speak for the claim, as they stand in the gap."""
    opposing: list[str]
    model: str = "FacebookAI/xlm-roberta-large"
    """The one that scores the connectives, unless the user names another."""
    ensemble: EnsembleModels | None = None
    """Without them, the recipe ensemble reads the language as any other."""
    also_for: list[str] = field(default_factory=list)
    """The codes of further languages or dialects that this wording serves."""
    short_list: list[str] = field(default_factory=list)
    """Fewer of both, for methods in which each connective costs a pass."""
    openers: list[str] = field(default_factory=list)
    """Further connectives that a trained classifier may use."""
    lexicon: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Still further ones, each with the fields of its `Usage`."""
    motions: dict[str, str] = field(default_factory=dict)
    """From a regular expression for the opening of a debate motion to its plain wording."""
    sentence_sign: str = ""
    """A regular expression that a sentence matches, and a bare noun phrase does not."""
    empty_claim: str = "…"
    """A claim that says nothing, for the baseline that sees premises alone."""
    empty_target: str = "…"
    target_claim: str = "{target}"
    """A target as a claim, for an entailment model."""


@dataclass(frozen=True)
class Language:
    """The content of a language's file."""

    script: str
    options: dict[str, str]
    """The four answers that the participants of Ruby et al. had, by relation."""
    connectives: str
    """The words that count as connectives among a model's top predictions."""
    negation: str
    """A regular expression for a negating word."""
    dummy: list[str]
    """The empty Arg1 and Arg2 of the control in which a model gets the context alone."""
    spellings: dict[str, list[str]] = field(default_factory=dict)
    """By relation, how else users write its connective."""
    prefixes: str = ""
    """The letters that mean "and" or "so" at the start of the next word."""
    abbreviations: list[str] = field(default_factory=list)
    """Those after which a capital begins no new sentence."""
    question: str = ""
    """The prompt of the method `ask`, with places for the {text} and the lettered {options}."""
    stance: StanceWording | None = None

    @classmethod
    def read(cls, file: Path) -> "Language":
        content = read_yaml(file)
        if (stance := content.get("stance")) and "ensemble" in stance:
            stance["ensemble"] = EnsembleModels(**stance["ensemble"])
        return cls(**content | {"stance": StanceWording(**stance) if stance else None})

    @property
    def in_arabic_script(self) -> bool:
        return self.script == "Arabic"

    def is_connective(self, word: str) -> bool:
        bare = word[1:] if word.startswith(tuple(self.prefixes)) else word
        return not {word.lower(), bare}.isdisjoint(self.connectives.split())

    def negations(self, text: str) -> int:
        return len(re.findall(rf"\b(?:{self.negation})\b", arabic.normalise(text), re.IGNORECASE))


# English comes first, since the first language of a script is the default for texts in it.
_FILES = sorted(Path(__file__).parent.glob("*.yaml"), key=lambda file: (file.stem != "en", file.stem))
LANGUAGES = {file.stem: Language.read(file) for file in _FILES}


def words_for(relation: str) -> list[str]:
    """The relation's connective in every language and spelling."""
    return [word for one in LANGUAGES.values() for word in (one.options[relation], *one.spellings.get(relation, ()))]


def language_by_script(text: str) -> str:
    """The first language that is written in the script of this text."""
    return next(name for name, language in LANGUAGES.items() if language.in_arabic_script == arabic.is_arabic(text))


def has_stance_wording(language: str | None) -> bool:
    return language in LANGUAGES and LANGUAGES[language].stance is not None


def language_named(code: str) -> str:
    """Give the built-in language that serves an ISO 639 code, or else the code."""
    code = code.lower()
    return next((name for name, one in LANGUAGES.items() if one.stance and code in one.stance.also_for), code)


def _likeliest(text: str, expected: str) -> tuple[str, float]:
    """Give a text's likeliest language, and by how many nats it is ahead of the expected one."""
    import py3langid

    ranked = py3langid.rank(
        " ".join(re.findall(r"[^\d\s]*[^\W\d][^\d\s]*", _NO_WORDS.sub(" ", plain_letters(text[:500]))))
    )
    own = next((score for code, score in ranked if language_named(code) == expected), ranked[-1][1])
    return language_named(ranked[0][0]), ranked[0][1] - own


def identify(texts: Sequence[str]) -> str:
    """Name the language of most of the texts. Where none of them is clear, it is English.

    >>> identify(["lol", "No way!"]), identify(["Nein danke", "Das ist eine gute Idee."]), identify(["أنا ضد القرار"])
    ('en', 'de', 'arz')
    """
    found = (_likeliest(text, "en") for text in texts[:: len(texts) // _ENOUGH_TEXTS + 1] if text)
    votes = Counter({"en": 0})
    votes.update(code for code, lead in found if code == "en" or lead > _CLEARLY)
    return votes.most_common(1)[0][0]


def foreign_rows(texts: Sequence[str], language: str) -> dict[int, str]:
    """Find the texts that are clearly in another language, and name it."""
    found = (_likeliest(text, language) for text in texts)
    return {row: code for row, (code, lead) in enumerate(found) if lead > _CLEARLY}
