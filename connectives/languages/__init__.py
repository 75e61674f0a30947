"""The built-in languages. All that is particular to one is in its YAML file in this folder."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from connectives import arabic


@dataclass(frozen=True)
class StanceWording:
    """How claims and premises are put to a model in one language."""

    templates: list[dict[str, Any]]
    """The fields of a `Template` that asserts the claim, and of one that denies it."""
    supporting: list[str]
    """The connectives that speak for the claim, as they stand in the gap."""
    opposing: list[str]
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
        content = yaml.safe_load(file.read_bytes())
        return cls(**content | {"stance": StanceWording(**content["stance"]) if "stance" in content else None})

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
