"""What the readers of all corpora share: finding a copy, parsing its files, and checking it against its release."""

import csv
import io
import json
import logging
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeVar

from connectives.dataset_scripts.sources import (
    Copy,
    DownloadError,
    FileSet,
    Upstream,
    existing,
    find_copies,
    holds_a_corpus,
    listed,
)
from connectives.errors import InputError
from connectives.files import digest

log = logging.getLogger(__name__)

DATA = Path(__file__).parent / "data"

Source = str | Path | None

T = TypeVar("T")

REMEDY = "Use the file as its owners released it."


class Record(NamedTuple):
    """A row as read from the source, before the masked columns are made."""

    split: str
    fields: dict[str, Any]


class Reader(ABC):
    """Reads the config `name`. `known` are the files of all corpora, by which a source of several is told."""

    LAYOUTS: ClassVar[Sequence[FileSet]] = ()
    """The sets of files that make up a copy. A bundled corpus has none."""

    def __init__(self, name: str, known: Sequence[FileSet]) -> None:
        self.name, self.known, self.altered = name, known, False

    @abstractmethod
    def records(self, source: Source) -> list[Record]:
        """All rows of the config, in the source's order."""

    def _warn_of_altered_copy(self, fault: str) -> None:
        self.altered = True
        log.warning("%s, so results may differ.", fault)


class ExternalReader(Reader):
    """Other people's corpus: read from `source`, else from `CONNECTIVES_CORPORA`, else downloaded."""

    CORPUS: ClassVar[str]
    UPSTREAM: ClassVar[Upstream]

    @abstractmethod
    def _parse(self, copy: Copy) -> list[Record]:
        """The rows of one copy, or `InputError` if it is not the corpus."""

    def records(self, source: Source) -> list[Record]:
        copies = self._local_copies(source)
        if not copies:
            return self._download()
        usable, faults = {}, []
        for copy in copies:
            try:
                usable[copy.place] = self._parse(copy)
            except InputError as fault:
                faults.append(fault)
        if not usable:
            raise faults[0]
        contents = {digest(sorted(map(str, records))) for records in usable.values()}
        if len(contents) > 1:
            raise InputError(f"Found differing copies of {self.CORPUS}: {', '.join(usable)}. Name one with `source=`.")
        return next(iter(usable.values()))

    def copy(self, source: Source = None) -> Copy:
        """The files of the first copy, unchecked, for those who need more of the corpus than its rows."""
        return next(iter(self._local_copies(source)), None) or self._fetch()

    def _local_copies(self, source: Source) -> list[Copy]:
        if source is not None:
            if copies := find_copies(self.CORPUS, self.LAYOUTS, self.known, existing(source)):
                return copies
            # One source serves a whole run, whose other corpora come from where they otherwise would.
            if not holds_a_corpus(existing(source), self.known):
                expected = " or ".join(map(listed, self.LAYOUTS))
                raise InputError(f"{source} does not hold {self.CORPUS}. Name the folder or zip that has {expected}.")
            log.info("%s does not hold %s, so it is looked for elsewhere.", source, self.CORPUS)
        folder = os.environ.get("CONNECTIVES_CORPORA")
        return find_copies(self.CORPUS, self.LAYOUTS, self.known, existing(folder)) if folder else []

    def _download(self) -> list[Record]:
        try:
            return self._parse(self._fetch())
        except DownloadError:
            raise  # The files that did arrive are kept for the next try.
        except InputError:
            self.UPSTREAM.forget()
            raise

    def _fetch(self) -> Copy:
        return self.UPSTREAM.fetch()

    def _verify(self, content: object, expected: str, copy: Copy) -> None:
        if digest(content) != expected:
            raise InputError(
                f"The content of {copy.place} is not that of {self.CORPUS} at commit {self.UPSTREAM.commit[:7]}. "
                "Use a complete and unchanged copy, or evaluate a table of your own with `data=`."
            )


class Release(NamedTuple):
    """What a stance corpus must hold, whatever its files' layout and row order."""

    sizes: tuple[int, int, int]
    labels_digest: str
    texts_digest: str

    def verify(self, records: list[Record], corpus: str, place: str, warn: Callable[[str], None]) -> None:
        """Refuse other ids, splits or labels than the release's, and warn of other wording."""
        sizes = split_sizes(records)
        if sizes != self.sizes:
            raise InputError(
                f"{place} has {sizes} train, validation and test rows, but {corpus} has {self.sizes}. "
                "Use a complete copy, or evaluate a table of your own with `data=`."
            )
        if digest(sorted((f["id"], f["topic"], split, f["label"]) for split, f in records)) != self.labels_digest:
            raise InputError(
                f"The ids, splits or labels in {place} are not those of {corpus}. "
                "Use an unchanged copy, or evaluate a table of your own with `data=`."
            )
        texts = sorted((f["id"], f.get("claim", f.get("target")), f["premise"]) for _, f in records)
        if digest(texts) != self.texts_digest:
            warn(f"Some text in {place} differs from the known copy of {corpus}")


def split_sizes(records: list[Record]) -> tuple[int, ...]:
    return tuple(sum(record.split == split for record in records) for split in ("train", "validation", "test"))


class UnquotedTabs(csv.excel_tab):
    quoting = csv.QUOTE_NONE


def read_json(copy: Copy, name: str) -> Any:
    try:
        return json.loads(read_text(copy, name))
    except json.JSONDecodeError as error:
        raise InputError(f"{name} in {copy.place} is not valid JSON ({error}). {REMEDY}") from error


def read_table(
    copy: Copy, name: str, columns: Sequence[str], dialect: type[csv.Dialect] = csv.excel
) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row that is not blank, after the words that say where it stands."""
    reader = csv.reader(io.StringIO(read_text(copy, name), newline=""), dialect)
    try:
        header = next(reader, [])
        if missing := [column for column in columns if column not in header]:
            raise InputError(
                f"{name} in {copy.place} lacks the columns {', '.join(missing)}: its first line must name them, "
                f"separated by {dialect.delimiter!r}. {REMEDY}"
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
