"""Check the texts that a model is given, and tidy them. A stray space or accent changes a score by nats."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from connectives import arabic
from connectives.errors import InputError
from connectives.text import MASK, Gap, tidy_text

log = logging.getLogger(__name__)

TIDYING = 2
"""In signatures. Results without it are from before the right side was tokenised in its place."""

_ENDS_IN_PUNCTUATION = re.compile(r"[,;:.!?…،؛؟][\"')\]”’»]*$")
# Thai to Myanmar, Khmer, and Chinese and Japanese, which put no space between words.
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_NEAR = 8  # characters

Text = str | tuple[str, str]

MAX_CHARACTERS = 1_000_000
ANY_WORD = "a"

_CLOSING_PUNCTUATION = ",.;:!?)،؛؟"


def tidy_sides(left: str, right: str, in_arabic: bool) -> tuple[str, str]:
    left, right = tidy_text(left).lstrip(), tidy_text(right).rstrip()
    near = left[-_NEAR:]
    # Without the space, the connective would be read as the inside of a word.
    if _ENDS_IN_PUNCTUATION.search(near) and not _UNSPACED.search(near):
        left += " "
    return (arabic.fold_persian(left), arabic.fold_persian(right)) if in_arabic else (left, right)


def touches_latin_letter(left: str, right: str) -> bool:
    """Arabic clitics and Chinese need a mask inside a word. In Latin script it is nearly always a slip."""
    return any(letter.isalpha() and "LATIN" in unicodedata.name(letter, "") for letter in left[-1:] + right[:1])


class Anchor(NamedTuple):
    """All of a gap that decides a connective's tokens."""

    before: str
    """A stand-in for the left side."""
    tidy: bool = True
    arabic: bool = False


AFTER_A_WORD = Anchor(f"{ANY_WORD} ")


class TidyGap(NamedTuple):
    """A gap as a model gets it, and how it was tidied."""

    left: str
    right: str
    tidy: bool = True
    arabic: bool = False

    @property
    def anchor(self) -> Anchor:
        if not self.left.strip():
            return Anchor("", self.tidy, self.arabic)
        return Anchor(AFTER_A_WORD.before if self.left[-1].isspace() else self.left[-1], self.tidy, self.arabic)


def as_gaps(texts: Iterable[Text], tidy: bool = True, known_arabic: bool = False) -> Iterator[TidyGap]:
    touching = []
    for index, text in enumerate(texts):
        yield (gap := as_gap(text, index, tidy, known_arabic))
        if touches_latin_letter(gap.left, gap.right):
            touching.append(index + 1)
    if touching:
        log.warning(
            "In text %d%s, %s touches a letter, so a connective is scored as part of that word. "
            "Add a space, unless you meant that.",
            *(touching[0], f" and {len(touching) - 1:,} more" if touching[1:] else "", MASK),
        )


def as_gap(text: Text, index: int, tidy: bool = True, known_arabic: bool = False) -> TidyGap:
    if isinstance(text, str):
        if (masks := text.count(MASK)) != 1:
            raise InputError(
                f"Text {index + 1} has {masks or 'no'} {MASK} placeholders: {text[:80]!r}. Write {MASK} exactly once, "
                "whatever the model's own mask token is, or give a (left, right) tuple."
            )
        left, right = text.split(MASK)
    elif isinstance(text, Gap):
        left, right = text
    elif isinstance(text, tuple | list) and len(text) == 2 and all(isinstance(side, str) for side in text):
        left, right = text[0] + " ", text[1]
        if not right[:1].isspace() and right[:1] not in _CLOSING_PUNCTUATION:
            right = " " + right
    else:
        raise InputError(f"Text {index + 1} is {text!r:.80}. Give a string with {MASK} or a (left, right) tuple.")
    if len(left) + len(right) > MAX_CHARACTERS:
        raise InputError(f"Text {index + 1} has more than {MAX_CHARACTERS:,} characters. Cut it to its two clauses.")
    if arabic.has_arabic(left + right):
        left, right = arabic.normalise(left), arabic.normalise(right)
    if not tidy:
        return TidyGap(left, right, tidy)
    in_arabic = known_arabic or (arabic.has_arabic(left + right) and arabic.is_evidently_arabic(f"{left} {right}"))
    return TidyGap(*tidy_sides(left, right, in_arabic), tidy, in_arabic)
