"""Find the places in running text where a connective stands between two clauses."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import sentencex

from connectives import arabic
from connectives.errors import InputError
from connectives.files import read_yaml
from connectives.languages import identify
from connectives.text import CLAUSE_ENDS, MASK, SENTENCE_ENDS, UNSPACED, Passage, folded, is_unspaced, unescape, words

_WORDS = read_yaml(Path(__file__).parent / "data/mining.yaml")
_SUBORDINATORS = frozenset(chain(*_WORDS["subordinators"].values()))
_NO_END = re.compile(rf"\b(?:{'|'.join(_WORDS['no_sentence_ends'])})\Z")

MAX_PARAGRAPH = 100_000

_CLOSING_MARKS = "\"'”’“»«)\\]」』）"
_CLOSING = re.compile(rf"[{_CLOSING_MARKS}]* |[”」』）]+")
# sentencex takes all that stands between two of these for one sentence.
_QUOTES = re.compile(r"[\"“”„«»()「」『』（）]|\B['‘’]|['’]\B")
_PLAIN_END = re.compile(
    rf"(?<![{SENTENCE_ENDS}])[{SENTENCE_ENDS}]+[{_CLOSING_MARKS}]*\s+|(?<=[\u0621-\u064a]{{3}})[.؟!]+(?=[\u0621-\u064a])"
)
_ABBREVIATION = re.compile(r"(?<![\w'’])(?:[^\W\dI]|\d\d?|Mrs?|Ms|Dr|Prof|St|Jr|Mme|Sra?|vs|ca|cf|al|bzw|vgl|Nr|Fig)\Z")
_WRAPPED_LINE = range(40, 101)
# A line break that stands for no space: in a script that has none, or after a word's hyphen.
_SPACELESS_BREAK = re.compile(rf"(?:(?<=[{UNSPACED}\u3001-\u303f\uff01-\uff65]|\b-) *\s?\n|\s?\n(?=[{UNSPACED}]))\s*")
_FOOTNOTE = re.compile(rf"(?<=[{SENTENCE_ENDS}{CLAUSE_ENDS}{_CLOSING_MARKS}])\[\d{{1,3}}\]")
# As in Markdown and mail. Reddit's exports escape the sign of a quotation.
_MARKS = re.compile(
    r"(?P<quotation>(?:[ \t]*(?:>|&(?:amp;)?gt;))*)(?P<item>[ \t]*(?:(?:[-*+–]|\d\d?[.)])[ \t]|[•◦▪‣]))?"
)
_PROSE = re.compile(r"[^\W\d]{2}[,.!?] ")
_LANGUAGE_SAMPLE = 20  # paragraphs

MIN_WORDS = 3
MAX_WORDS = 50
MAX_CHARACTERS = 1000

GAP_MARKS = f"{SENTENCE_ENDS}{CLAUSE_ENDS}- "
_PIECE = re.compile(rf"(?<=[{CLAUSE_ENDS}])(?!\d)")

MAX_SPELLINGS = 1000

# Not `\b`: to a regular expression, an Indic vowel sign is no part of a word.
_EDGE = rf" {SENTENCE_ENDS}{CLAUSE_ENDS}"
_CLAUSE_BREAK = re.compile(rf"[{CLAUSE_ENDS}]|--| - ")
_BREAK = re.compile(rf"[{SENTENCE_ENDS}]|{_CLAUSE_BREAK.pattern}")
# Two hiragana, or two letters of Thai or its neighbours: they may be inside a word, as in がんばる.
_NO_DICTIONARY = re.compile("[\u3041-\u309f]{2}|[\u0e00-\u17ff]{2}")
_LOOK = 200  # the characters on each side that the rules read


def tidy_running_text(text: str) -> str:
    """Give a text single spaces and composed letters. Drop HTML entities, footnote marks and Arabic's diacritics."""
    text = _SPACELESS_BREAK.sub("", _FOOTNOTE.sub("", unescape(text)))
    return " ".join((arabic.normalise(text) if arabic.has_arabic(text) else unicodedata.normalize("NFC", text)).split())


def sentence_starts(text: str, language: str = "en") -> list[int]:
    """Find where each sentence of a tidied paragraph begins, and add the paragraph's length.

    >>> sentence_starts("Dr. Lee came at 11. She sat.")
    [0, 20, 28]
    """
    cased, starts = text != text.lower(), [0]
    for sentence in sentencex.get_sentence_boundaries(language, _QUOTES.sub(" ", text))[:-1]:
        end = sentence["start_index"] + len(sentence["text"].rstrip())
        start = end + len(closing[0]) if (closing := _CLOSING.match(text, end)) else end
        if not ((cased and text[start : start + 1].islower()) or _NO_END.search(text, max(end - 20, 0), end)):
            starts.append(start)
    return [*starts, len(text)]


def fixed_sentence_starts(text: str) -> list[int]:
    """Do the same by a plain rule that never changes, so that no library's version decides a built-in corpus's rows."""
    cased, starts = text != text.lower(), [0]
    for end in _PLAIN_END.finditer(text):
        abbreviated = end[0].rstrip() == "." and _ABBREVIATION.search(text, max(end.start() - 5, 0), end.start())
        if end.end() < len(text) and not abbreviated and not (cased and text[end.end()].islower()):
            starts.append(end.end())
    return [*starts, len(text)]


def paragraphs(pieces: Iterable[str], markup: bool = True) -> Iterator[str]:
    """Yield the tidied paragraphs of a text that arrives in pieces of any size. A very long one comes in parts.

    With `markup`, each list item and each quotation is a paragraph of its own, and loses its marks.
    """
    held, lines = "", _without_marks(_lines(pieces)) if markup else _lines(pieces)
    for (line, whole), (following, _) in pairwise(chain(lines, [("", True)])):
        if len(held) > MAX_PARAGRAPH and line.strip():
            cut = fixed_sentence_starts(held)[-2] or len(held)
            yield tidy_running_text(held[:cut])
            held = held[cut:]
        held += line
        if whole and not _runs_on(line.strip(), following.strip(), held[:_LOOK]):
            yield from filter(None, [tidy_running_text(held)])
            held = ""


def _without_marks(lines: Iterable[tuple[str, bool]]) -> Iterator[tuple[str, bool]]:
    """Put an empty line before each list item and wherever the depth of quotation changes, and drop their marks."""
    depth, begins_line = 0, True
    for line, whole in lines:
        if begins_line and (marks := _MARKS.match(line)):
            before, depth = depth, marks["quotation"].count(">") + marks["quotation"].count("gt;")
            yield from [("\n", True)] if marks["item"] or depth != before else ()
            yield line[marks.end() :], whole
        else:
            yield line, whole
        begins_line = whole


def _runs_on(line: str, following: str, opening: str) -> bool:
    """Whether the next line belongs to the paragraph that has this opening. A heading or a verse stands alone."""
    last = line.rstrip(_CLOSING_MARKS)[-1:]
    if not (last and following):
        return False
    if last in SENTENCE_ENDS + CLAUSE_ENDS or len(line) in _WRAPPED_LINE:
        return True
    if opening != opening.lower() and (line[0].islower() or following[0].islower()):
        return True
    if last.islower() and _PROSE.search(line) and _BREAK.search(following):  # The next line may open with a name.
        return True
    # Where no capitals tell, a heading has no punctuation, and is shorter than the line below it.
    caseless = any(map(is_unspaced, line)) or (last.isalpha() and last.lower() == last.upper())
    return (
        caseless and len(line) < _WRAPPED_LINE.stop and (len(line) + 1 >= len(following) or bool(_BREAK.search(line)))
    )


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
    """Finds connectives between two clauses.

    Args:
        connectives: Each option's spellings, separated by `|`. The first is the option's name.
        fixed: For a built-in corpus: use `fixed_sentence_starts`, and end a clause at every full stop.
    """

    def __init__(self, connectives: Sequence[str], fixed: bool = False) -> None:
        self._splitter = fixed_sentence_starts if fixed else self._sentence_starts
        self._break = _BREAK if fixed else _CLAUSE_BREAK
        self._sample: list[str] = []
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
            starts = starts or self._splitter(paragraph)
            start, end = match.span()
            gap = self._gap_start(paragraph, start)
            word, opens_sentence = folded(match[0]), starts[bisect_right(starts, gap) - 1] == gap
            before, after = _around(paragraph, starts, gap, end)
            # A capital inside a sentence is a title's or a name's, and may hide a heading with no full stop.
            if word not in self._options or (paragraph[gap].isupper() and not opens_sentence):
                continue
            joins = self._joins_clauses(word, before, after, after_and=gap < start, opens_sentence=opens_sentence)
            passage = passage_at(paragraph, starts, gap, end) if joins else None
            if passage and not self._touches_an_option(passage):
                yield Find(self._options[word], start, end, passage)

    def _sentence_starts(self, paragraph: str) -> list[int]:
        """The language is that of the first paragraphs that have a connective."""
        if len(self._sample) < _LANGUAGE_SAMPLE:
            self._sample.append(paragraph)
            self._language = identify(self._sample)
        return sentence_starts(paragraph, self._language)

    def _whole_words(self, text: str) -> Iterator[re.Match[str]]:
        at = 0
        while match := self._pattern.search(text, at):
            whole = _is_edge(text, self._gap_start(text, match.start())) and _ends_word(match)
            at = match.end() if whole else match.start() + 1
            if whole:
                yield match

    def _gap_start(self, text: str, start: int) -> int:
        """An "and" before the connective goes into the gap with it, since some options have one more often."""
        if start and text[start - 1] in _WORDS["prefixes"]:
            return start - 1
        previous = re.search(rf"(?<![^{_EDGE}])(\w+) \Z", text[max(start - 6, 0) : start])
        return start - len(previous[0]) if previous and previous[1].casefold() in _WORDS["and"] else start

    def _joins_clauses(self, word: str, before: str, after: str, after_and: bool, opens_sentence: bool) -> bool:
        """Whether the word, between these texts, is likely to be a connective with a clause on each side."""
        marks = before[len(before.rstrip(GAP_MARKS)) :]
        previous = words(self._break.split(before.rstrip(GAP_MARKS))[-1].casefold())
        following = words(self._break.split(after, maxsplit=1)[0].casefold())
        if following and following[0] in _WORDS["false_friends"].get(word, "").split():
            return False
        if word in _SUBORDINATORS:
            long_enough = min(len(previous), len(following)) >= MIN_WORDS
            governed = long_enough and previous[-1] in _WORDS["not_before_subordinators"].split()
            return long_enough and not (opens_sentence or after_and or governed)
        if opens_sentence or ";" in marks or "؛" in marks:
            return True
        # Fewer words are an entry of a list, and none at all an aside: "The dog, however, stayed."
        return (after_and or bool(_BREAK.search(marks))) and len(previous) >= MIN_WORDS and len(following) >= 2

    def _touches_an_option(self, passage: Passage) -> bool:
        """As in "but then", where the word that stays would rule itself out."""
        following = self._pattern.match(passage.arg2)
        return following is not None and _ends_word(following)


def _around(text: str, starts: Sequence[int], start: int, end: int) -> tuple[str, str]:
    """The text near `text[start:end]`, from the sentence of the word before it to the end of its own."""
    first = max(start - _LOOK, 0)
    word_end = first + len(text[first:start].rstrip(GAP_MARKS))
    first = max(first, starts[max(bisect_left(starts, word_end) - 1, 0)])
    return text[first:start], text[end : min(end + _LOOK, starts[bisect_right(starts, start)])]


def _is_edge(text: str, at: int) -> bool:
    return at in (0, len(text)) or any(side in _EDGE or is_unspaced(side) for side in text[at - 1 : at + 1])


def _ends_word(match: re.Match[str]) -> bool:
    """Whether a word ends with the match. Between two Chinese characters, only a dictionary tells 可 from 可以."""
    pair = match.string[match.end() - 1 : match.end() + 1]
    if not re.fullmatch("[\u3400-\u9fff]{2}", pair):
        return _is_edge(match.string, match.end()) and not _NO_DICTIONARY.fullmatch(pair)
    import rjieba

    segments = rjieba.tokenize(match.string[match.start() : match.end() + 8], hmm=False)
    return any(end == len(match[0]) for _, _, end in segments)
