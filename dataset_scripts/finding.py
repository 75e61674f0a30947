"""Find the places in a paragraph where one of some connectives stands between two clauses."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.function_words import (
    AND,
    FALSE_FRIENDS,
    NOT_BEFORE_SUBORDINATORS,
    PREFIXES,
    SUBORDINATORS,
)
from connectives.dataset_scripts.passages import GAP_MARKS, MIN_WORDS, Passage, passage_at
from connectives.dataset_scripts.sentences import (
    CLAUSE_ENDS,
    SENTENCE_ENDS,
    folded,
    is_unspaced,
    sentence_starts,
    tidy,
    words,
)

MAX_SPELLINGS = 1000

# Not `\b`: to a regular expression, an Indic vowel sign is no part of a word.
_EDGE = rf" {SENTENCE_ENDS}{CLAUSE_ENDS}"
_BREAK = re.compile(rf"[{SENTENCE_ENDS}{CLAUSE_ENDS}]|--| - ")
_LOOK = 200  # the characters on each side that the rules read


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
            spellings = [tidy(spelling) for spelling in given.split("|")]
            if not all(map(words, spellings)):
                raise InputError(f"`connectives=` has {given!r}, in which a spelling has no letter. Write A or A|B.")
            if twice := [spelling for spelling in spellings if folded(spelling) in self._options]:
                raise InputError(f"`connectives=` has {twice[0]!r} twice. Give each spelling to one option.")
            self._options.update((folded(spelling), spellings[0]) for spelling in spellings)
        if len(self._options) > MAX_SPELLINGS:
            raise InputError(f"`connectives=` has more than {MAX_SPELLINGS:,} spellings. Give fewer.")
        self.options = list(dict.fromkeys(self._options.values()))
        longest_first = sorted((tidy(one) for given in connectives for one in given.split("|")), key=len, reverse=True)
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
