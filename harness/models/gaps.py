"""Check the texts that a model is given, tidy them, and fit connectives to their gaps.

A stray space, accent or capital changes a score by nats.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from connectives import arabic
from connectives.errors import InputError
from connectives.text import (
    MASK,
    TIDYING,
    UNSPACED,
    Casing,
    Gap,
    ends_sentence,
    is_chinese_or_japanese,
    is_turkish,
    is_unspaced,
    tidy_text,
    unescape,
    upper_first,
)

Text = str | tuple[str, str]

MAX_CHARACTERS = 1_000_000

_CLOSING_PUNCTUATION = ",.;:!?)،؛؟"
_ENDS_IN_PUNCTUATION = re.compile(r"[,;:.!?…،؛؟][\"')\]”’»]*$")
_UNSPACED = re.compile(f"[{UNSPACED}\u3000-\u303f\uff00-\uffef]")  # with their punctuation
_NEAR = 8  # characters
_LAST_WORD = 40


class Place(NamedTuple):
    """All of a gap that decides how a connective is written there."""

    tidying: int = TIDYING
    arabic: bool = False
    opens_text: bool = False
    case: Literal["upper", "lower", "as given"] = "as given"
    turkish: bool = False

    @lru_cache(4096)  # noqa: B019 (there are only a few dozen places)
    def write(self, connective: str) -> str:
        """Tidy a connective as the text is tidied, and give it the first letter that its place calls for."""
        word = " ".join((arabic.normalise(connective) if arabic.has_arabic(connective) else connective).split())
        if self.tidying:
            word = tidy_text(word).strip()
            word = arabic.fold_persian(word) if self.arabic else word
        if not word:
            raise InputError("A connective is empty. Name each one, as in ['so', 'but'].")
        if self.case == "upper":
            return upper_first(re.sub("^i", "İ", word) if self.turkish else word)
        if self.case == "lower":
            return Casing().inside(re.sub("^I", "ı", word) if self.turkish else word)
        return word


class TidyGap(NamedTuple):
    """A gap as a model gets it."""

    left: str
    right: str
    place: Place

    @property
    def is_tight(self) -> bool:
        """Whether a connective touches the text, so that its tokens may depend on its neighbours."""
        return self.left[-1:] not in " " or self.right[:1] not in f" {_CLOSING_PUNCTUATION}"

    def fit(self, connective: str) -> str:
        """Write a connective as it stands in this gap. It may touch its neighbours, as in qu'il, but not fuse."""
        word = self.place.write(connective)
        if self.place.tidying > 2 and (_fuse(word[0], self.left[-1:]) or _fuse(word[-1], self.right[:1])):
            raise InputError(
                f"In {self.left[-30:] + MASK + self.right[:30]!r}, {word!r} would fuse with the word beside it. "
                f"Put a space between that word and {MASK}."
            )
        return word


def _fuse(own: str, neighbour: str) -> bool:
    """Scripts with capitals put spaces between words. Arabic clitics, Korean endings and Chinese need none."""
    return (own.islower() or own.isupper()) and (neighbour.islower() or neighbour.isupper() or neighbour.isdigit())


def as_gaps(texts: Iterable[Text], tidying: int = TIDYING, known_arabic: bool = False) -> Iterator[TidyGap]:
    """Check and tidy each text. `tidying` is the version of the rules, which a saved classifier keeps."""
    for index, text in enumerate(texts):
        left, right = _sides(text, index, tidying)
        if len(left) + len(right) > MAX_CHARACTERS:
            raise InputError(
                f"Text {index + 1} has more than {MAX_CHARACTERS:,} characters. Cut it to its two clauses."
            )
        yield _tidied(left, right, tidying, known_arabic)


def _sides(text: Text, index: int, tidying: int) -> tuple[str, str]:
    if isinstance(text, str):
        if (masks := text.count(MASK)) != 1:
            raise InputError(
                f"Text {index + 1} has {masks or 'no'} {MASK} placeholders: {text[:80]!r}. Write {MASK} exactly once, "
                "whatever the model's own mask token is, or give a (left, right) tuple."
            )
        left, right = text.split(MASK)
        return left, right
    if isinstance(text, Gap):
        return text
    if not (isinstance(text, tuple | list) and len(text) == 2 and all(isinstance(side, str) for side in text)):
        raise InputError(f"Text {index + 1} is {text!r:.80}. Give a string with {MASK} or a (left, right) tuple.")
    left, right = text
    # Thai has a space between clauses, and none between a clause's words.
    joins = right[:1] in _CLOSING_PUNCTUATION or right[0].isspace() or (tidying > 2 and is_unspaced(right[0]))
    return f"{left} ", right if joins else f" {right}"


def _tidied(left: str, right: str, tidying: int, known_arabic: bool) -> TidyGap:
    if tidying > 2:
        left, right = unescape(left), unescape(right)
    if has_arabic := arabic.has_arabic(left + right):
        left, right = arabic.normalise(left), arabic.normalise(right)
    if not tidying:
        return TidyGap(left, right, Place(tidying, opens_text=not left.strip()))
    in_arabic = known_arabic or (has_arabic and arabic.is_evidently_arabic(f"{left} {right}"))
    left, right = tidy_text(left).lstrip(), tidy_text(right).rstrip()
    # Without the space, the connective would be read as the inside of a word.
    if _ENDS_IN_PUNCTUATION.search(left[-_NEAR:]) and not _UNSPACED.search(left[-_NEAR:]):
        left += " "
    if in_arabic:
        left, right = arabic.fold_persian(left), arabic.fold_persian(right)
    if tidying < 3:
        return TidyGap(left, right, Place(tidying, in_arabic, not left))
    if is_chinese_or_japanese(left, right):
        left, right = left.rstrip(), right.lstrip()
    return TidyGap(left, right, Place(tidying, in_arabic, not left, _case_after(left), is_turkish(left + right)))


def _case_after(left: str) -> Literal["upper", "lower", "as given"]:
    """After a colon, a dash, a quotation mark, an abbreviation or a text without capitals, either may be right."""
    end = left[-_LAST_WORD:].rstrip()
    if end[-1:].isalnum() or end.endswith((",", ";")):
        return "lower"
    return "upper" if not left or (ends_sentence(end.rpartition(" ")[2]) and not left.islower()) else "as given"
