"""The built-in languages, and the one detector. All that is particular to a language is in its YAML file here.

A language is an ISO 639 code, which the user states or `identify` finds. Only a language with a file has our wording.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .. import arabic
from ..errors import InputError
from ..files import read_yaml
from ..letters import plain_letters

_CLEARLY = 35  # nats by which another language must be likelier. Short English comments come to 30.
_LIKELY = 20  # the same for all of a file's short texts together. A wrong guess there is an error, and no lost row.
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
    neutral: list[str] = field(default_factory=list)
    """Words that take no side, which a tuned model learns to choose before a neutral comment."""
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


# English comes first, since messages show the first spelling of a label.
_FILES = sorted(Path(__file__).parent.glob("*.yaml"), key=lambda file: (file.stem != "en", file.stem))
LANGUAGES = {file.stem: Language.read(file) for file in _FILES}


def usual_connectives(language: str) -> dict[str, str]:
    """Give a language's connective for each relation. A language without a file has none."""
    return dict(LANGUAGES[language].options) if language in LANGUAGES else {}


def words_for(relation: str) -> list[str]:
    """The relation's connective in every language and spelling."""
    return [word for one in LANGUAGES.values() for word in (one.options[relation], *one.spellings.get(relation, ()))]


def has_stance_wording(language: str | None) -> bool:
    return language in LANGUAGES and LANGUAGES[language].stance is not None


def language_named(code: str) -> str:
    """Give the built-in language that serves an ISO 639 code, or else the code."""
    code = code.lower()
    return next((name for name, one in LANGUAGES.items() if one.stance and code in one.stance.also_for), code)


def _words(text: str) -> str:
    """Give the start of a text in plain letters, without numbers, links and user names."""
    return " ".join(re.findall(r"[^\d\s]*[^\W\d][^\d\s]*", _NO_WORDS.sub(" ", plain_letters(text[:500]))))


def _likeliest(words: str, expected: str) -> tuple[str, float]:
    """Give a text's likeliest language, and by how many nats it is ahead of the expected one."""
    import py3langid

    ranked = [(language_named(code), score) for code, score in py3langid.rank(words) if code != "zxx"]  # no language
    own = next((score for code, score in ranked if code == expected), ranked[-1][1])
    return ranked[0][0], ranked[0][1] - own


def identify(texts: Sequence[str]) -> str:
    """Name the language of most of the texts. Those that are too short to tell are judged together, or are English.

    >>> identify(["lol", "No way!"]), identify(["Nein danke", "Es regnet."]), identify(["أنا ضد القرار"])
    ('en', 'de', 'arz')
    """
    votes, short, unclear = Counter({"en": 0}), list[str](), 0
    for words in filter(None, map(_words, texts[:: len(texts) // _ENOUGH_TEXTS + 1])):
        code, lead = _likeliest(words, "en")
        short += [words] if lead <= _CLEARLY else []
        if code == "en" or lead > _CLEARLY:
            votes[code] += 1
        else:
            unclear += 1
    if unclear:
        code, lead = _likeliest(" ".join(dict.fromkeys(" ".join(short).split())), "en")
        votes[code] += unclear if lead > _LIKELY else 0
    return votes.most_common(1)[0][0]


def no_wording(language: str, lacking: str, remedy: str) -> InputError:
    """Make the error for texts in a language for which we have no wording, and which English must not silently get."""
    return InputError(
        f"The texts are in the language {language!r}, for which there {lacking}. {remedy} "
        'If they are English, or should get the English wording all the same, give `language="en"`.'
    )


def foreign_rows(texts: Sequence[str], language: str) -> dict[int, str]:
    """Find the texts that are clearly in another language, and name it."""
    found = (_likeliest(_words(text), language) for text in texts)
    return {row: code for row, (code, lead) in enumerate(found) if lead > _CLEARLY}
