"""The connectives that the authors of GUM's texts wrote (Zeldes 2017), as annotated in GDTB (Liu et al. 2024)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from connectives.errors import InputError
from connectives.files import digest
from ..builder import Config, CorpusBuilder, Examples, features_of
from ..finding import fixed_sentence_starts, passage_at
from ..readers import REMEDY, read_text, verify
from ..rows import CHOICE_COLUMNS, Row, choice_row
from ..sources import Copy, Upstream

SUMMARY = "The connectives that authors wrote, in many genres of English"
NOTE = "GUM's texts are public, so a model may have seen them in training."
FEATURES = features_of((*CHOICE_COLUMNS[:-1], "genre", "source"))
OPTIONS = ("and", "because", "but", "if", "or", "so", "when")
SPLITS_FILE = "splits.md"
SPLITS = {"train": "train", "dev": "validation", "test": "test", "test2": "test2"}
DIGESTS = {"train": "4de05bb375f5", "validation": "7757a4b96062", "test": "112af1b600c4", "test2": "f229b56b5d0b"}
GOLD, RAW, UPSTREAM_FOLDER = "pdtb/gold/00/", "pdtb/raw/00/", "rst/gdtb/"

_CLITIC = re.compile(r" (?=(?:n['’]t|['’](?:s|m|d|ll|re|ve))\b)", re.IGNORECASE)
_CONTRACTION = re.compile(
    r"\b(gon|wan|got|out|lem|gim|can) ((?<=n )na|(?<=t )ta|(?<=m )me|(?<=can )not)\b", re.IGNORECASE
)
_SPACE = re.compile(r""" (?=[,.;:!?%)\]}”’…]+["']*(?: |$))|(?<=[(\[{“‘$£€]) """)
_JOINER = re.compile(r"(?<=\w) ([-/]) (?=\w)")


class Connective(NamedTuple):
    """An explicit connective, as a span of its document's detokenised text."""

    start: int
    end: int
    between: bool
    """Whether Arg1 ends before it and Arg2 begins after it, with only punctuation between."""


class Document(NamedTuple):
    name: str
    split: str
    text: str
    connectives: list[Connective]


class Repository(Upstream):
    """GUM's repository is large, so its list of splits is fetched first, and names the files that are needed."""

    def fetch(self, token: str | None = None) -> Copy:
        files = (f"{UPSTREAM_FOLDER}{folder}{name}" for name in _splits(super().fetch()) for folder in (GOLD, RAW))
        return Upstream(self.repository, self.commit, [SPLITS_FILE, *files]).fetch()


class Gum(CorpusBuilder):
    BUILDER_CONFIGS = (Config(name="gum", summary=SUMMARY, features=FEATURES, options=OPTIONS, notes=(NOTE,)),)
    SPLITS = tuple(SPLITS.values())
    LAYOUTS = tuple((SPLITS_FILE, f"{folder}{GOLD}*", f"{folder}{RAW}*") for folder in ("", UPSTREAM_FOLDER))
    UPSTREAM = Repository("amir-zeldes/gum", "72ce5ac14978a324c2fd18d49484e65292cbe316", [SPLITS_FILE])

    @staticmethod
    def _generate_examples(config: Config, copy: Copy, split: str) -> Examples:
        names = [name for name, its_split in _splits(copy).items() if its_split == split]
        lines = [read_text(copy, folder + name).splitlines() for name in names for folder in (GOLD, RAW)]
        verify(copy, "gum", [names, lines], DIGESTS[split])
        rows = [row for document in documents(copy, split) for row in _rows(document)]
        ands = sorted((row["id"] for row in rows if row["answer"] == "and"), key=digest)
        dropped = set(ands[sum(row["answer"] == "but" for row in rows) :])
        yield from ((row["id"], row) for row in rows if row["id"] not in dropped)


def documents(copy: Copy, only_split: str | None = None) -> Iterator[Document]:
    for name, split in _splits(copy).items():
        if only_split not in (None, split):
            continue
        raw = read_text(copy, RAW + name).rstrip()
        text = detokenise(raw)
        # Detokenising only removes spaces, so the other characters are the same, in the same order.
        place = dict(zip(_non_spaces(raw), _non_spaces(text), strict=True))
        between: dict[tuple[int, int], bool] = {}
        for line in read_text(copy, GOLD + name).splitlines():
            for (start, end), adjacent in _explicit(line.split("|"), raw):
                span = place[start], place[end - 1] + 1
                between[span] = between.get(span, False) or adjacent
        yield Document(name, split, text, [Connective(*span, between[span]) for span in sorted(between)])


def _splits(copy: Copy) -> dict[str, str]:
    """Each document's split. The Reddit documents have no text upstream."""
    sections = re.findall(r"^## (\w+)([^#]*)", read_text(copy, SPLITS_FILE), re.MULTILINE)
    splits = {
        name: SPLITS[heading]
        for heading, section in sections
        for name in re.findall(r"\* (G[A-Z]+_\w+)", section)
        if heading in SPLITS and "_reddit_" not in name
    }
    if not splits:
        copy.discard()
        raise InputError(f"{SPLITS_FILE} in {copy.place} lists none of GUM's documents. {REMEDY}")
    return dict(sorted(splits.items()))


def _non_spaces(text: str) -> list[int]:
    return [index for index, character in enumerate(text) if character != " "]


def _explicit(fields: list[str], raw: str) -> Iterator[tuple[tuple[int, int], bool]]:
    """The parts of a gold line's connective, if the author wrote it, and whether each joins adjacent arguments."""
    if fields[0] != "Explicit":
        return
    parts, arg1, arg2 = (
        [(int(start), int(end)) for start, end in re.findall(r"(\d+)\.\.(\d+)", fields[index])] for index in (1, 14, 20)
    )
    for start, end in parts:
        ordered = len(parts) == 1 and bool(arg1 and arg2) and arg1[-1][1] <= start and end <= arg2[0][0]
        yield (start, end), ordered and not re.search(r"\w", raw[arg1[-1][1] : start] + raw[end : arg2[0][0]])


def _rows(document: Document) -> Iterator[Row]:
    name, _, text, connectives = document
    starts, about = fixed_sentence_starts(text), {"group": name, "genre": name.split("_")[1], "source": name}
    for start, end, between in connectives:
        if between and text[start:end].lower() in OPTIONS and (passage := passage_at(text, starts, start, end)):
            yield choice_row(id=f"{name}-{start}", answer=text[start:end].lower(), **passage._asdict(), **about)


def detokenise(text: str) -> str:
    """
    >>> detokenise('She said , " it is n\\'t a one - off ( yet ) . "')
    'She said, "it isn\\'t a one-off (yet)."'
    """
    text = _CONTRACTION.sub(r"\1\2", _CLITIC.sub("", text))
    return _SPACE.sub("", _JOINER.sub(r"\1", _attach_quotes(text)))


def _attach_quotes(text: str) -> str:
    """A straight quotation mark opens and closes in turn, unless its neighbours show which it does."""
    tokens, pieces = ["(", *text.split(" "), "."], []
    is_open = {'"': False, "'": False}
    glued = True
    for previous, token, following in zip(tokens, tokens[1:], tokens[2:], strict=False):
        opens = closes = False
        if token in is_open:
            possessive = token == "'" and previous.endswith("s")
            ending = following in ",.;:)" or (previous in ".!?" and following[:1].islower())
            closes = previous not in "(:" and (is_open[token] or ending or possessive)
            opens = is_open[token] = not closes
        pieces.append(token if glued or closes else f" {token}")
        glued = opens
    return "".join(pieces)
