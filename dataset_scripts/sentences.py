"""Paragraphs, sentences and words of running text, by rules that need no model of its language."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from connectives.dataset_scripts import arabic

MAX_PARAGRAPH = 100_000
# Thai, Lao, Myanmar, Khmer, kana and Han: scripts that put no space between words.
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
SENTENCE_ENDS = ".!?…؟۔।։።。！？"
CLAUSE_ENDS = ",;:–—،؛፣，、；："

_CLOSERS = "\"'”’“»«)\\]」』）"
_END = re.compile(
    rf"[。！？]+[」』”）]*\s*|(?<![{SENTENCE_ENDS}])[{SENTENCE_ENDS}]+[{_CLOSERS}]*(?:\s+|$)"
    # Arabic is often typed with no space after a full stop.
    r"|(?<=[\u0621-\u064a]{3})[.؟!]+(?=[\u0621-\u064a])"
)
# Initials, ordinals as German writes them, and titles.
_ABBREVIATION = re.compile(r"(?<![\w'’])(?:[^\W\dI]|\d\d?|Mrs?|Ms|Dr|Prof|St|Jr|Mme|Sra?|vs|ca|cf|al|bzw|vgl|Nr|Fig)\Z")
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|\w[^\s{UNSPACED}]*")
_WRAPPED_LINE = range(40, 101)


def words(text: str) -> list[str]:
    """In a script with no spaces, two characters count as a word."""
    return _WORD.findall(text)


def is_unspaced(character: str) -> bool:
    return re.match(f"[{UNSPACED}]", character) is not None


def folded(word: str) -> str:
    """Without the case, or the shape of an apostrophe. `casefold` alone leaves Turkish İ a dot of its own."""
    return word.replace("İ", "i").replace("’", "'").casefold()


def tidy(text: str) -> str:
    """Single spaces, composed letters, and Arabic with no diacritics or tatweel."""
    return " ".join((arabic.normalise(text) if arabic.has_arabic(text) else unicodedata.normalize("NFC", text)).split())


def sentence_starts(text: str) -> list[int]:
    """Where each sentence of a paragraph begins, and then the paragraph's length.

    >>> sentence_starts("Dr. Lee came. She sat.")
    [0, 14, 22]
    """
    cased = text != text.lower()
    starts = [0]
    for end in _END.finditer(text):
        abbreviated = end[0].rstrip() == "." and _ABBREVIATION.search(text, max(end.start() - 5, 0), end.start())
        if end.end() < len(text) and not abbreviated and not (cased and text[end.end()].islower()):
            starts.append(end.end())
    return [*starts, len(text)]


def paragraphs(pieces: Iterable[str]) -> Iterator[str]:
    """The tidied paragraphs of a text that arrives in pieces of any size. A very long one comes in parts.

    A line runs on into the next if it ends a clause or has the length of a wrapped line. So a heading or a verse does
    not become part of a sentence.
    """
    held = ""
    for line, whole in _lines(pieces):
        if len(held) > MAX_PARAGRAPH and line.strip():
            cut = sentence_starts(held)[-2] or len(held)
            yield tidy(held[:cut])
            held = held[cut:]
        held += line
        last = line.rstrip().rstrip(_CLOSERS)[-1:]
        if whole and not (last and (last in SENTENCE_ENDS + CLAUSE_ENDS or len(line.strip()) in _WRAPPED_LINE)):
            yield from filter(None, [tidy(held)])
            held = ""
    yield from filter(None, [tidy(held)])


def _lines(pieces: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is whole: one that is longer than a paragraph may be comes in parts."""
    rest = ""
    for piece in pieces:
        if len(rest) > MAX_PARAGRAPH:
            yield rest, False
            rest = ""
        *lines, rest = (rest + piece).split("\n")
        yield from ((f"{line}\n", True) for line in lines)
    yield rest, True
