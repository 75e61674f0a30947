"""Cut the text around a connective into a context and two clauses, with a gap that does not show what stood in it."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from connectives.dataset_scripts.masking import MASK, so_but_parts
from connectives.dataset_scripts.sentences import CLAUSE_ENDS, SENTENCE_ENDS, is_unspaced, words

MIN_WORDS = 3
MAX_WORDS = 50
MAX_CHARACTERS = 1000

GAP_MARKS = f"{SENTENCE_ENDS}{CLAUSE_ENDS}- "
_PIECE = re.compile(rf"(?<=[{CLAUSE_ENDS}])(?!\d)")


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


def passage_at(text: str, starts: Sequence[int], start: int, end: int) -> Passage | None:
    """The passage whose gap is `text[start:end]`, given the text's `sentence_starts`, if it makes a fair item.

    Arg1 is the sentence up to the gap, or the one before where the gap opens a sentence. Arg2 is the sentence's rest.
    """
    before, after = start, end
    while before and text[before - 1] in GAP_MARKS:
        before -= 1
    while after < len(text) and text[after] in f"{CLAUSE_ENDS}- ":
        after += 1
    # A question cannot end in a comma, and a quotation mark or bracket at the gap would hint at the answer.
    if not before or re.search("[?؟？]", text[before:start]) or after == len(text):
        return None
    if _is_mark(text[before - 1]) or _is_mark(text[after]):
        return None
    sentence = bisect_left(starts, before) - 1
    # One character more than can fit, so that a piece that is cut here is dropped.
    left = text[max(starts[sentence], before - MAX_CHARACTERS - 1) : before]
    right = text[after : min(starts[bisect_right(starts, after)], after + MAX_CHARACTERS + 1)]
    arg1 = "".join(_fitting(_PIECE.split(left)[::-1])[::-1]).strip()
    arg2 = "".join(_fitting(_PIECE.split(right))).rstrip(f"{CLAUSE_ENDS} ")
    context = text[starts[sentence - 1] : starts[sentence]].strip() if sentence and arg1 == left else ""
    passage = Passage("".join(_fitting([context])), arg1, arg2)
    if min(len(words(arg1)), len(words(arg2))) < MIN_WORDS or MASK in "".join(passage):
        return None
    return passage


def _is_han_or_kana(word: str) -> bool:
    return is_unspaced(word) and word >= "\u3040"


def _is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] in "PS"


def _fitting(pieces: list[str]) -> list[str]:
    """A run-on sentence is cut at a comma, keeping the pieces nearest to the gap."""
    length = total = 0
    for count, piece in enumerate(pieces):
        if (length := length + len(piece)) > MAX_CHARACTERS or (total := total + len(words(piece))) > MAX_WORDS:
            return pieces[:count]
    return pieces
