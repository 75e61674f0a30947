"""What the readers of all corpora share: finding a copy, parsing its files, and checking it against its release."""

import csv
import io
import json
import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from connectives.errors import InputError
from connectives.files import digest
from .sources import Copy, FileSet, Upstream, existing, find_copies

log = logging.getLogger(__name__)

DATA = Path(__file__).parent / "data"
REMEDY = "Use the file as its owners released it."
_UNCHANGED = "Use a complete copy, unchanged, or evaluate a table of your own with `data=`."

T = TypeVar("T")


class Record(NamedTuple):
    """A row as read from the source, before the masked columns are made."""

    split: str
    fields: dict[str, Any]


@dataclass(frozen=True)
class External:
    """Other people's corpus, which is read from `source`, else from `CONNECTIVES_CORPORA`, else downloaded."""

    name: str
    parse: Callable[[Copy], list[Record]]
    """Gives the rows of one copy, or raises `InputError` if it is not the corpus."""
    layouts: Sequence[FileSet]
    """The sets of files that make up a copy."""
    upstream: Upstream | str
    """Where it is downloaded, or else the address at which its owners hand it out."""

    def read(self, source: str | Path | None, known: Sequence[FileSet]) -> tuple[list[Record], list[str]]:
        """Give the rows, and their copy's `differences`. `known` are the layouts of all corpora."""
        usable, faults = [], []
        for copy in self.copies(source, known):
            try:
                usable.append((copy, self.parse(copy)))
            except InputError as fault:
                faults.append(fault)
                copy.discard()
        if not usable:
            raise faults[0]
        if len({digest(sorted(map(str, records))) for _, records in usable}) > 1:
            places = ", ".join(copy.place for copy, _ in usable)
            raise InputError(f"Found differing copies of {self.name}: {places}. Name one with `source=`.")
        copy, records = usable[0]
        for difference in copy.differences:
            log.warning("%s, so results may differ.", difference)
        return records, copy.differences

    def copies(self, source: str | Path | None = None, known: Sequence[FileSet] = ()) -> list[Copy]:
        """Find the local copies, or else download one. They are not checked yet."""
        known = known or self.layouts
        if source is not None:
            if copies := find_copies(self.name, self.layouts, known, existing(source), required=True):
                return copies
            # One source serves a whole run, whose other corpora come from where they otherwise would.
            log.info("%s does not hold %s, so it is looked for elsewhere.", source, self.name)
        folder = os.environ.get("CONNECTIVES_CORPORA")
        if folder and (copies := find_copies(self.name, self.layouts, known, existing(folder))):
            return copies
        if isinstance(self.upstream, str):
            raise InputError(
                f"{self.name} needs your own copy of the corpus. Request it at {self.upstream}, "
                "and name the folder or zip with `source=`."
            )
        return [self.upstream.fetch()]


def verify(copy: Copy, corpus: str, content: object, expected: str) -> None:
    """Refuse a copy unless this part of its content has the digest of the corpus's release."""
    if digest(content) != expected:
        raise InputError(f"The content of {copy.place} is not that of {corpus}. {_UNCHANGED}")


class Release(NamedTuple):
    """What a stance corpus must hold, whatever its files' layout and row order."""

    corpus: str
    sizes: tuple[int, int, int]
    labels_digest: str
    texts_digest: str

    def verified(self, records: list[Record], copy: Copy) -> list[Record]:
        """Refuse other ids, splits or labels than the release's, and note other wording."""
        if (sizes := split_sizes(records)) != self.sizes:
            counts = f"{sizes} train, validation and test rows, but {self.corpus} has {self.sizes}"
            raise InputError(f"{copy.place} has {counts}. {_UNCHANGED}")
        labels = sorted((f["id"], f["topic"], split, f["label"]) for split, f in records)
        verify(copy, f"{self.corpus} in its ids, splits or labels", labels, self.labels_digest)
        texts = sorted((f["id"], f.get("claim", f.get("target")), f["premise"]) for _, f in records)
        if digest(texts) != self.texts_digest:
            copy.differences.append(f"Some text in {copy.place} differs from the known copy of {self.corpus}")
        return records


def split_sizes(records: list[Record]) -> tuple[int, ...]:
    return tuple(sum(record.split == split for record in records) for split in ("train", "validation", "test"))


def read_json(copy: Copy, name: str) -> Any:
    try:
        return json.loads(read_text(copy, name))
    except json.JSONDecodeError as error:
        raise InputError(f"{name} in {copy.place} is not valid JSON ({error}). {REMEDY}") from error


def read_table(copy: Copy, name: str, columns: Sequence[str], **dialect: Any) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each row that is not blank, after the words that say where it stands. `dialect` goes to `csv.reader`."""
    reader = csv.reader(io.StringIO(read_text(copy, name), newline=""), **dialect)
    try:
        header = next(reader, [])
        if missing := [column for column in columns if column not in header]:
            raise InputError(
                f"{name} in {copy.place} lacks the columns {', '.join(missing)}: its first line must name them, "
                f"separated by {reader.dialect.delimiter!r}. {REMEDY}"
            )
        for cells in reader:
            if not "".join(cells).strip():
                continue
            where = f"Line {reader.line_num} of {name} in {copy.place}"
            if len(cells) != len(header):
                raise InputError(f"{where} has {len(cells)} cells, not {len(header)}. {REMEDY}")
            yield where, dict(zip(header, cells, strict=True))
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} of {name} in {copy.place}: {error}. {REMEDY}") from error


def translate(meanings: Mapping[str, T], value: str, where: str) -> T:
    """The meaning of a label or split name of the corpus."""
    if value not in meanings:
        raise InputError(f"{where} has {value!r} where one of {', '.join(meanings)} belongs. {REMEDY}")
    return meanings[value]


def read_text(copy: Copy, name: str) -> str:
    try:
        return copy.content(name).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{name} in {copy.place} is not UTF-8 text. {REMEDY}") from error
