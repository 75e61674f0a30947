"""Join two clauses around the place of a connective.

The `*_parts` functions return the text left and right of the mask, spaces included. A masked column is exactly
`left + MASK + right`, and a scorer that is given the tuple never mistakes a user's own "[MASK]" for the placeholder.
`inside` gives the second clause its first letter: see `casing.Casing`. The datasets' columns keep the plain rule.

Saved classifiers depend on `lower_first` and `strip_final_punctuation`: a better one needs a new name.
"""

import re
import unicodedata
from collections.abc import Callable
from itertools import pairwise

from connectives.dataset_scripts.errors import InputError

MASK = "[MASK]"

_SENTENCE_ENDS = ".!?…؟۔"
_CLAUSE_ENDS = ",:;-–—،؛"
_CLOSERS = "\"'”’»)]"
# Editors of right-to-left text leave invisible direction marks around the final punctuation.
_BLANKS = " \t\r\n\u00a0\u200e\u200f\u061c\u202c\u2069"

_FIRST_WORD = re.compile(r"\W*(\w+)([.&/-]?)")
_TITLES = frozenset({"Mr.", "Mrs.", "Ms.", "Dr.", "Prof.", "St.", "vs.", "e.g.", "i.e."})
_ABBREVIATION = re.compile(r"(?:[^\W\d]\.)+|etc\.")


def lower_first(text: str) -> str:
    """Lower-case the first letter, unless the first word is "I", an acronym or otherwise spelt with capitals.

    >>> lower_first("It rained."), lower_first("I'll go."), lower_first("NASA said so.")
    ('it rained.', "I'll go.", 'NASA said so.')
    """
    match = _FIRST_WORD.match(text)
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


def is_arabic(text: str) -> bool:
    """Whether the text begins in Arabic script or is mostly in it, so that a Latin brand name changes nothing."""
    letters = [unicodedata.bidirectional(character) == "AL" for character in text if character.isalpha()]
    return bool(letters) and (letters[0] or 2 * sum(letters) >= len(letters))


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
    if word in _TITLES or (_ABBREVIATION.fullmatch(word) and following[0].islower()):
        return False
    return _is_closed(word)
