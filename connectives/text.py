"""Text at the gap: join two clauses around the place of a connective, with the right punctuation and case.

The `*_parts` functions return the text left and right of the mask, spaces included. A masked column is exactly
`left + MASK + right`, and a scorer that is given the tuple never mistakes a user's own "[MASK]" for the placeholder.
`inside` gives the second clause its first letter: see `Casing`. The datasets' columns keep the plain rule.

Saved classifiers depend on `lower_first` and `strip_final_punctuation`: a better one needs a new name.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from connectives.arabic import is_arabic
from connectives.errors import InputError
from connectives.languages import LANGUAGES

MASK = "[MASK]"

_SENTENCE_ENDS = ".!?…؟۔"
_CLAUSE_ENDS = ",:;-–—،؛"
_CLOSERS = "\"'”’»)]"
# Editors of right-to-left text leave invisible direction marks around the final punctuation.
_BLANKS = " \t\r\n\u00a0\u200e\u200f\u061c\u202c\u2069"

_OPENING_WORD = re.compile(r"\W*(\w+)([.&/-]?)")
_ABBREVIATION = re.compile(r"(?:[^\W\d]\.)+|etc\.")
# Thai, Lao, Myanmar, Khmer, kana and Han: scripts that put no space between words.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
SENTENCE_ENDS = ".!?…؟۔।։።。！？"
CLAUSE_ENDS = ",;:–—،؛፣，、；："
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|\w[^\s{UNSPACED}]*")

# A word after another word or a comma. After a full stop, a colon or a quotation mark, a capital says nothing.
_INNER_WORD = re.compile(r"(?:(?<=[\w,;] )|(?<=\b[DM][rs]\. )|(?<=\bMrs\. ))[^\W\d_]+")
_FIRST_WORD = re.compile(r"\W*([^\W\d_]+)")

# Soft hyphens, zero-width spaces and direction marks: unseen in an editor, yet tokens to a model.
_INVISIBLE = re.compile("[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")


class Gap(NamedTuple):
    """The text on both sides of a connective's place, with exactly the spaces that stand there."""

    left: str
    right: str


def lower_first(text: str) -> str:
    """Lower-case the first letter, unless the first word is "I", an acronym or otherwise spelt with capitals.

    >>> lower_first("It rained."), lower_first("I'll go."), lower_first("NASA said so.")
    ('it rained.', "I'll go.", 'NASA said so.')
    """
    match = _OPENING_WORD.match(text)
    if not match:
        return text
    word, joiner = match.groups()
    keep = word[1:] != word[1:].lower() if word[1:].isalpha() else word != "A" or bool(joiner)
    start = match.start(1)
    return text if keep else text[:start] + word[0].lower() + text[start + 1 :]


def strip_final_punctuation(text: str) -> str:
    """Drop the punctuation and white space that end a clause. A closing quotation mark or bracket stays."""
    marks = _SENTENCE_ENDS + _CLAUSE_ENDS + _BLANKS
    text = text.rstrip().rstrip(marks)
    inner = text.rstrip(_CLOSERS)
    return inner.rstrip(_SENTENCE_ENDS + ",،") + text[len(inner) :]


def stance_parts(first: str, second: str, inside: Callable[[str], str] = lower_first) -> tuple[str, str]:
    """The two sides of `First [MASK] second`, as in section 3.2 of Stodden et al. (2023)."""
    return f"{strip_final_punctuation(first.strip())} ", f" {inside(second.strip())}"


def so_but_parts(context: str, arg1: str, arg2: str, inside: Callable[[str], str] = lower_first) -> tuple[str, str]:
    """The two sides of `Context. Arg1, [MASK] arg2`. The context may be empty."""
    comma = "،" if is_arabic(arg1) else ","
    left = f"{_as_sentence(context)} {strip_final_punctuation(arg1.strip())}{comma} "
    return left.lstrip(), f" {inside(arg2.strip())}"


def split_target(target: str) -> tuple[str, str]:
    """Split a target of two sentences, the layout of Ruby et al. (2023), into Arg1 and Arg2."""
    words = list(re.finditer(r"\S+", target))
    ends = [word for word, following in pairwise(words) if _may_end_sentence(word[0], following[0])]
    if len(ends) != 1 or _ABBREVIATION.fullmatch(ends[0][0]):
        raise InputError(
            f"The target {target!r} is not clearly two sentences. Write it as 'First sentence. Second sentence.', "
            "or give the two parts in columns named arg1 and arg2."
        )
    return target[: ends[0].end()].strip(), target[ends[0].end() :].strip()


def _is_closed(text: str) -> bool:
    return text.rstrip(_CLOSERS + _BLANKS).endswith(tuple(_SENTENCE_ENDS))


def _as_sentence(context: str) -> str:
    context = context.strip().rstrip(_CLAUSE_ENDS + _BLANKS)
    return context if not context or _is_closed(context) else f"{context}."


def _may_end_sentence(word: str, following: str) -> bool:
    known = any(word in language.abbreviations for language in LANGUAGES.values())
    if known or (_ABBREVIATION.fullmatch(word) and following[0].islower()):
        return False
    return _is_closed(word)


def words(text: str) -> list[str]:
    """In a script with no spaces, two characters count as a word."""
    return _WORD.findall(text)


def is_unspaced(character: str) -> bool:
    return re.match(f"[{UNSPACED}]", character) is not None


def folded(word: str) -> str:
    """Without the case, or the shape of an apostrophe. `casefold` alone leaves Turkish İ a dot of its own."""
    return word.replace("İ", "i").replace("’", "'").casefold()


@dataclass(frozen=True)
class Casing:
    capitals: frozenset[str] = frozenset()
    keep_all: bool = False

    @classmethod
    def of(cls, texts: Iterable[str], keep_all: bool = False) -> "Casing":
        """From an item's or a file's texts: the words that have a capital inside a sentence more often than not.

        >>> casing = Casing.of(["We flew to Paris.", "The Case For The Ban", "I read the case in the paper."])
        >>> casing.inside("Paris was grey."), casing.inside("The sky was grey.")
        ('Paris was grey.', 'the sky was grey.')
        """
        # A headline in title case says nothing either.
        prose = (text for text in texts if not (len(text.split()) > 3 and text.istitle()))
        counts = Counter(word for text in prose for word in _INNER_WORD.findall(text))
        return cls(frozenset(word for word, count in counts.items() if count > counts[word.lower()]), keep_all)

    def inside(self, clause: str) -> str:
        """The clause as it stands after a connective.

        >>> Casing().inside("İçeri girdik.")
        'içeri girdik.'
        """
        first = _FIRST_WORD.match(clause)
        if self.keep_all or (first and first[1] in self.capitals):
            return clause
        # Python lowers the Turkish İ to an i and a second dot, which is another token.
        return lower_first(clause).replace("i\u0307", "i", 1)


class Passage(NamedTuple):
    context: str
    arg1: str
    arg2: str
    """As it stands after a connective: with a capital only where the word has its own."""

    @property
    def is_chinese_or_japanese(self) -> bool:
        """Also where a number or a Latin name stands at the gap."""
        found = words(f"{self.arg1} {self.arg2}")
        return _is_han_or_kana(self.arg1[-1]) or 2 * sum(map(_is_han_or_kana, found)) > len(found)

    @property
    def masked(self) -> str:
        """`Context. Arg1, [MASK] arg2`, with the script's own comma and spaces."""
        if self.is_chinese_or_japanese:
            comma = "、" if re.search("[\u3040-\u30ff]", self.arg1 + self.arg2) else "，"
            return f"{self.context}{self.arg1}{comma}{MASK}{self.arg2}"
        left, right = so_but_parts("", self.arg1, self.arg2, inside=str)
        return f"{self.context} {left}{MASK}{right}".lstrip()


def _is_han_or_kana(word: str) -> bool:
    return is_unspaced(word) and word >= "\u3040"


def tidy_text(text: str) -> str:
    """Composed letters and single plain spaces, with those at the ends kept."""
    return re.sub(r"\s+", " ", unicodedata.normalize("NFC", _INVISIBLE.sub("", text)))
