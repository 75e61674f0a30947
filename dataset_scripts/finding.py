"""Find the places in running text where a connective stands between two clauses."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from connectives import arabic
from connectives.errors import InputError
from connectives.text import CLAUSE_ENDS, MASK, SENTENCE_ENDS, Passage, folded, is_unspaced, words

AND = frozenset(["and", "und", "et", "y", "e", "och", "og", "и", "و", "ف"])
"""Before a connective, they show that a clause begins, and are dropped. Arabic's are written as a prefix."""
PREFIXES = "وف"

SUBORDINATORS = frozenset(
    word.replace("_", " ")
    for words in (
        "after although as because before even_though if once since so_that though unless until when whenever "
        "whereas while",
        "als bevor da damit falls nachdem obgleich obwohl sobald solange während weil wenn",
        "alors_que bien_que lorsque parce_que puisque quand si tandis_que",
        "aunque cuando mientras porque ya_que perché sebbene quando embora omdat hoewel terwijl",
        "لأن لان لما لو عندما بينما إذا اذا",
    )
    for word in words.split()
)
"""They need no punctuation before them. Where one opens a sentence, it joins its clause to the next, not the last."""

FALSE_FRIENDS = {
    "so": "as be did do does far forth long many much on that to",
    "because": "of",
    "but": "about also rather",
    "if": "any not only",
    "as": "a an far if long much of such the though to well",
    "however": "long many much",
    "yet": "again another",
    "or": "a an even not so the",
    "عشان": "كده كدا كدة",
    "علشان": "كده كدا كدة",
}
"""The next words with which a word is not the connective, or is part of another."""

NOT_BEFORE_SUBORDINATORS = frozenset(
    word
    for words in (
        "as even only just especially except not auch selbst même حتى",
        "is was are were be that's it's of from in to about than out",
        "ask asked check consider know knew knowing remember see sure tell wonder wondered wondering",
    )
    for word in words.split()
)
"""After these, a subordinator is part of another connective ("even if"), or its clause is the other's object."""

MAX_PARAGRAPH = 100_000

_CLOSING_MARKS = "\"'”’“»«)\\]」』）"
_END = re.compile(
    rf"[。！？]+[」』”）]*\s*|(?<![{SENTENCE_ENDS}])[{SENTENCE_ENDS}]+[{_CLOSING_MARKS}]*(?:\s+|$)"
    # Arabic is often typed with no space after a full stop.
    r"|(?<=[\u0621-\u064a]{3})[.؟!]+(?=[\u0621-\u064a])"
)
# Initials, ordinals as German writes them, and titles.
_ABBREVIATION = re.compile(r"(?<![\w'’])(?:[^\W\dI]|\d\d?|Mrs?|Ms|Dr|Prof|St|Jr|Mme|Sra?|vs|ca|cf|al|bzw|vgl|Nr|Fig)\Z")
_WRAPPED_LINE = range(40, 101)

MIN_WORDS = 3
MAX_WORDS = 50
MAX_CHARACTERS = 1000

GAP_MARKS = f"{SENTENCE_ENDS}{CLAUSE_ENDS}- "
_PIECE = re.compile(rf"(?<=[{CLAUSE_ENDS}])(?!\d)")

MAX_SPELLINGS = 1000

# Not `\b`: to a regular expression, an Indic vowel sign is no part of a word.
_EDGE = rf" {SENTENCE_ENDS}{CLAUSE_ENDS}"
_BREAK = re.compile(rf"[{SENTENCE_ENDS}{CLAUSE_ENDS}]|--| - ")
_LOOK = 200  # the characters on each side that the rules read


def tidy_running_text(text: str) -> str:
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
            yield tidy_running_text(held[:cut])
            held = held[cut:]
        held += line
        last = line.rstrip().rstrip(_CLOSING_MARKS)[-1:]
        if whole and not (last and (last in SENTENCE_ENDS + CLAUSE_ENDS or len(line.strip()) in _WRAPPED_LINE)):
            yield from filter(None, [tidy_running_text(held)])
            held = ""
    yield from filter(None, [tidy_running_text(held)])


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


def _is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] in "PS"


def _fitting(pieces: list[str]) -> list[str]:
    """A run-on sentence is cut at a comma, keeping the pieces nearest to the gap."""
    length = total = 0
    for count, piece in enumerate(pieces):
        if (length := length + len(piece)) > MAX_CHARACTERS or (total := total + len(words(piece))) > MAX_WORDS:
            return pieces[:count]
    return pieces


class Find(NamedTuple):
    option: str
    start: int
    end: int
    passage: Passage


class Finder:
    """Each of `connectives` is an option's spellings, separated by `|`. The first is the option's name."""

    def __init__(self, connectives: Sequence[str]) -> None:
        self._options: dict[str, str] = {}
        for given in connectives:
            spellings = [tidy_running_text(spelling) for spelling in given.split("|")]
            if not all(map(words, spellings)):
                raise InputError(f"`connectives=` has {given!r}, in which a spelling has no letter. Write A or A|B.")
            if twice := [spelling for spelling in spellings if folded(spelling) in self._options]:
                raise InputError(f"`connectives=` has {twice[0]!r} twice. Give each spelling to one option.")
            self._options.update((folded(spelling), spellings[0]) for spelling in spellings)
        if len(self._options) > MAX_SPELLINGS:
            raise InputError(f"`connectives=` has more than {MAX_SPELLINGS:,} spellings. Give fewer.")
        self.options = list(dict.fromkeys(self._options.values()))
        longest_first = sorted(
            (tidy_running_text(one) for given in connectives for one in given.split("|")), key=len, reverse=True
        )
        either_apostrophe = re.sub("['’]", "['’]", "|".join(map(re.escape, longest_first)))
        self._pattern = re.compile(either_apostrophe, re.IGNORECASE)

    def find(self, paragraph: str) -> Iterator[Find]:
        starts: list[int] = []
        for match in self._whole_words(paragraph):
            starts = starts or sentence_starts(paragraph)
            start, end = match.span()
            gap = self._gap_start(paragraph, start)
            word, opens_sentence = folded(match[0]), starts[bisect_right(starts, gap) - 1] == gap
            before, after = paragraph[max(gap - _LOOK, 0) : gap], paragraph[end : end + _LOOK]
            # A capital inside a sentence is a title's or a name's, and may hide a heading with no full stop.
            if word not in self._options or (paragraph[gap].isupper() and not opens_sentence):
                continue
            joins = _joins_clauses(word, before, after, after_and=gap < start, opens_sentence=opens_sentence)
            passage = passage_at(paragraph, starts, gap, end) if joins else None
            if passage and not self._touches_an_option(passage):
                yield Find(self._options[word], start, end, passage)

    def _whole_words(self, text: str) -> Iterator[re.Match[str]]:
        at = 0
        while match := self._pattern.search(text, at):
            whole = _is_edge(text, self._gap_start(text, match.start())) and _is_edge(text, match.end())
            at = match.end() if whole else match.start() + 1
            if whole:
                yield match

    def _gap_start(self, text: str, start: int) -> int:
        """An "and" before the connective goes into the gap with it, since some options have one more often."""
        if start and text[start - 1] in PREFIXES:
            return start - 1
        previous = re.search(rf"(?<![^{_EDGE}])(\w+) \Z", text[max(start - 6, 0) : start])
        return start - len(previous[0]) if previous and previous[1].casefold() in AND else start

    def _touches_an_option(self, passage: Passage) -> bool:
        """As in "but then", where the word that stays would rule itself out."""
        following = self._pattern.match(passage.arg2)
        return following is not None and _is_edge(passage.arg2, following.end())


def _is_edge(text: str, at: int) -> bool:
    return at in (0, len(text)) or any(side in _EDGE or is_unspaced(side) for side in text[at - 1 : at + 1])


def _joins_clauses(word: str, before: str, after: str, after_and: bool, opens_sentence: bool) -> bool:
    """Whether the word, between these texts, is likely to be a connective with a clause on each side."""
    marks = before[len(before.rstrip(GAP_MARKS)) :]
    previous = words(_BREAK.split(before.rstrip(GAP_MARKS))[-1].casefold())
    following = words(_BREAK.split(after, maxsplit=1)[0].casefold())
    if following and following[0] in FALSE_FRIENDS.get(word, "").split():
        return False
    if word in SUBORDINATORS:
        long_enough = min(len(previous), len(following)) >= MIN_WORDS
        return long_enough and not (opens_sentence or after_and or previous[-1] in NOT_BEFORE_SUBORDINATORS)
    if opens_sentence or ";" in marks or "؛" in marks:
        return True
    # Fewer words are an entry of a list, and none at all an aside: "The dog, however, stayed."
    return (after_and or bool(_BREAK.search(marks))) and len(previous) >= MIN_WORDS and len(following) >= 2
