"""Text at the gap: join two clauses around the place of a connective, with the right punctuation and case.

The `*_parts` functions return the text left and right of the mask, spaces included. A masked column is exactly
`left + MASK + right`, and a scorer that is given the tuple never mistakes a user's own "[MASK]" for the placeholder.
`inside` gives the second clause its first letter: see `Casing`. The datasets' columns keep the plain rule.

Saved classifiers depend on `lower_first` and `strip_final_punctuation`: a better one needs a new name.
"""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from html.entities import html5
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from .arabic import is_arabic
from .errors import InputError
from .languages import LANGUAGES

MASK = "[MASK]"

TIDYING = 4
"""The version of the rules for text at the gap, in signatures and saved classifiers. 0 leaves a text as it is, and 2
tidies its spaces and accents. 3 also reads HTML entities, writes Chinese and Turkish rightly, and cases the connective.
4 also keeps the capital of a common name.
"""

_SENTENCE_ENDS = ".!?…؟۔"
_CLAUSE_ENDS = ",:;-–—،؛"
_CLOSERS = "\"'”’»)]"
# Editors of right-to-left text leave invisible direction marks around the final punctuation.
_BLANKS = " \t\r\n\u00a0\u200e\u200f\u061c\u202c\u2069"

_OPENING_WORD = re.compile(r"\W*(\w+)([.&/-]?)")
_ABBREVIATION = re.compile(r"(?:[^\W\d]\.)+|etc\.")
_KNOWN = {word for language in LANGUAGES.values() for word in language.abbreviations}
# Thai, Lao, Myanmar, Khmer, kana and Han: scripts that put no space between words.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
SENTENCE_ENDS = ".!?…؟۔।։።。！？"
CLAUSE_ENDS = ",;:–—،؛፣，、；："
_HAN_OR_KANA = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|\w[^\s{UNSPACED}]*")

_TURKISH_LETTER = re.compile("[ıİşğ]")

# A word after another word or a comma. After a full stop, a colon or a quotation mark, a capital says nothing.
_INNER_WORD = re.compile(r"(?:(?<=[\w,;] )|(?<=\b[DM][rs]\. )|(?<=\bMrs\. ))[^\W\d_]+")
_FIRST_WORD = re.compile(r"\W*([^\W\d_]+)( [^\W\d_]+)?")
_NAME_LIST = re.sub("#.*", "", (Path(__file__).parent / "languages/names.txt").read_text("utf-8"))
COMMON_NAMES = frozenset(name.replace("_", " ") for name in _NAME_LIST.split())

# Soft hyphens, zero-width spaces and direction marks: unseen in an editor, yet tokens to a model.
_INVISIBLE = re.compile("[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
# Exports often escape a text twice. `html.unescape` alone would also read the "&not" of "this&nothing".
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][\da-fA-F]{1,6};|\w{2,31};)")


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


def upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def strip_final_punctuation(text: str) -> str:
    """Drop the punctuation and white space that end a clause. A closing quotation mark or bracket stays."""
    marks = _SENTENCE_ENDS + _CLAUSE_ENDS + _BLANKS
    text = text.rstrip().rstrip(marks)
    inner = text.rstrip(_CLOSERS)
    return inner.rstrip(_SENTENCE_ENDS + ",،") + text[len(inner) :]


def stance_parts(first: str, second: str, inside: Callable[[str], str] = lower_first) -> Gap:
    """The two sides of `First [MASK] second`, as in section 3.2 of Stodden et al. (2023)."""
    if is_chinese_or_japanese(first, second):  # there, only a comma parts two clauses
        return so_but_parts("", first, second, inside)
    return Gap(f"{strip_final_punctuation(unescape(first).strip())} ", f" {inside(unescape(second).strip())}")


def so_but_parts(context: str, arg1: str, arg2: str, inside: Callable[[str], str] = lower_first) -> Gap:
    """The two sides of `Context. Arg1, [MASK] arg2`, with the script's own punctuation. The context may be empty."""
    context, arg1, arg2 = (unescape(part).strip() for part in (context, arg1, arg2))
    if is_chinese_or_japanese(arg1, arg2):
        comma = "、" if re.search("[\u3040-\u30ff]", arg1 + arg2) else "，"
        stop = "。" if context[-1:].isalnum() else ""
        return Gap(f"{context}{stop}{strip_final_punctuation(arg1).rstrip('。！？，、；：')}{comma}", inside(arg2))
    if is_unspaced(arg1[-1:]) and is_unspaced(arg2[:1]):  # Thai and its neighbours part clauses by a space alone
        return Gap(f"{context} {arg1} ".lstrip(), arg2)
    comma = "،" if is_arabic(arg1) else ","
    return Gap(f"{_as_sentence(context)} {strip_final_punctuation(arg1)}{comma} ".lstrip(), f" {inside(arg2)}")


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


def ends_sentence(word: str) -> bool:
    """Whether a word with its punctuation clearly does. An abbreviation or an ellipsis may or may not."""
    return _is_closed(word) and not (word.endswith(("..", "…")) or word in _KNOWN or _ABBREVIATION.fullmatch(word))


def _as_sentence(context: str) -> str:
    context = context.strip().rstrip(_CLAUSE_ENDS + _BLANKS)
    return context if not context or _is_closed(context) else f"{context}."


def _may_end_sentence(word: str, following: str) -> bool:
    if word in _KNOWN or (_ABBREVIATION.fullmatch(word) and following[0].islower()):
        return False
    return _is_closed(word)


def words(text: str) -> list[str]:
    """In a script with no spaces, two characters count as a word."""
    return _WORD.findall(text)


def is_unspaced(character: str) -> bool:
    return re.match(f"[{UNSPACED}]", character) is not None


def is_chinese_or_japanese(left: str, right: str) -> bool:
    """Whether the text around a gap is, also where a number or a Latin name stands at the gap."""
    if (left + right).isascii() or not _HAN_OR_KANA.search(left + right):
        return False
    before, after = ([bool(_HAN_OR_KANA.match(word)) for word in words(side)] for side in (left, right))
    return all(before[-1:] + after[:1]) or 2 * sum(before + after) > len(before + after)


def is_turkish(text: str) -> bool:
    """Whether a text is in a language that has a dotless i. One Turkish name does not make it so."""
    return not text.isascii() and _TURKISH_LETTER.search(text) is not None and _reads_as_turkish(text)


def _reads_as_turkish(text: str) -> bool:
    import py3langid

    return py3langid.classify(text)[0] in ("tr", "az")


def folded(word: str) -> str:
    """Without the case, or the shape of an apostrophe. `casefold` alone leaves Turkish İ a dot of its own."""
    return word.replace("İ", "i").replace("’", "'").casefold()


@dataclass(frozen=True)
class Casing:
    """Decides whether a clause keeps its first capital after a connective."""

    capitals: frozenset[str] = frozenset()
    keep_all: bool = False
    may_be_turkish: bool = False
    names: frozenset[str] = frozenset()

    @classmethod
    def of(cls, texts: Iterable[str], keep_all: bool = False, tidying: int = TIDYING) -> "Casing":
        """Learn from an item's or a file's texts which words have a capital inside a sentence more often than not.

        >>> casing = Casing.of(["We flew to Paris.", "The Case For The Ban", "I read the case in the paper."])
        >>> casing.inside("Paris was grey."), casing.inside("The sky was grey.")
        ('Paris was grey.', 'the sky was grey.')
        """
        # A headline in title case says nothing either.
        texts = list(texts)
        prose = (text for text in texts if not (len(text.split()) > 3 and text.istitle()))
        counts = Counter(word for text in prose for word in _INNER_WORD.findall(text))
        capitals = frozenset(word for word, count in counts.items() if count > counts[word.lower()])
        may_be_turkish = tidying > 2 and any(map(_TURKISH_LETTER.search, texts))
        # In Turkish, "ben" means I.
        names = COMMON_NAMES - {"Ben"} if may_be_turkish and is_turkish(" ".join(texts[:50])) else COMMON_NAMES
        return cls(capitals, keep_all, may_be_turkish, names if tidying > 3 else frozenset())

    def inside(self, clause: str) -> str:
        """The clause as it stands after a connective.

        >>> casing = Casing.of(["Işıklar söndü."])
        >>> casing.inside("İçeri girdik."), casing.inside("Işıklar söndü.")
        ('içeri girdik.', 'ışıklar söndü.')
        """
        first = _FIRST_WORD.match(clause)
        if self.keep_all or (
            first and (first[1] in self.capitals or {first[1], "".join(first.groups(""))} & self.names)
        ):
            return clause
        lowered = lower_first(clause)
        if self.may_be_turkish and first and first[1][0] == "I" and lowered != clause and _reads_as_turkish(clause):
            return clause.replace("I", "ı", 1)
        # Python lowers the Turkish İ to an i and a second dot, which is another token.
        return lowered.replace("i\u0307", "i", 1)


class Passage(NamedTuple):
    context: str
    arg1: str
    arg2: str
    """As it stands after a connective: with a capital only where the word has its own."""

    @property
    def is_chinese_or_japanese(self) -> bool:
        return is_chinese_or_japanese(self.arg1, self.arg2)

    @property
    def masked(self) -> str:
        """`Context. Arg1, [MASK] arg2`, with the context as it was written."""
        space = "" if self.is_chinese_or_japanese else " "
        return f"{self.context}{space}{MASK.join(so_but_parts('', self.arg1, self.arg2, inside=str))}".lstrip()


def unescape(text: str) -> str:
    """Read the HTML entities that exports from the web leave in a text.

    >>> unescape("I don&#39;t agree &amp; never will. R&D; this&nothing;")
    "I don't agree & never will. R&D; this&nothing;"
    """
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    if entity[1][0] == "#" or entity[1] in html5:
        return html.unescape(f"&{entity[1]}")
    return f"&{entity[1]}"


def tidy_text(text: str) -> str:
    """Composed letters and single plain spaces, with those at the ends kept."""
    if text.isascii() and text.isprintable() and "  " not in text:
        return text
    return re.sub(r"\s+", " ", unicodedata.normalize("NFC", _INVISIBLE.sub("", text)))
