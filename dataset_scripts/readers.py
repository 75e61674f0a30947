"""What all builders share: parsing a copy's files, and checking them against the corpus's release."""

import csv
import io
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from connectives.errors import InputError
from connectives.files import digest
from .rows import Row
from .sources import Copy

DATA = Path(__file__).parent / "data"
REMEDY = "Use the file as its owners released it."
_UNCHANGED = "Use a complete copy, unchanged, or evaluate a table of your own with `data=`."

T = TypeVar("T")


def verify(copy: Copy, corpus: str, content: object, expected: str) -> None:
    """Refuse a copy unless this part of its content has the digest of the corpus's release."""
    if digest(content) != expected:
        raise InputError(f"The content of {copy.place} does not match {corpus}. {_UNCHANGED}")


class Release(NamedTuple):
    """What a stance config must hold, whatever its files' layout and row order."""

    config: str
    sizes: tuple[int, int, int]
    labels_digest: str
    texts_digest: str

    def verify(self, splits: Mapping[str, Sequence[Row]], copy: Copy) -> None:
        """Refuse other ids, splits or labels than the release's, and note other wording."""
        corpus = self.config
        if (sizes := tuple(map(len, splits.values()))) != self.sizes:
            counts = f"{sizes} train, validation and test rows, but {corpus} has {self.sizes}"
            raise InputError(f"{copy.place} has {counts}. {_UNCHANGED}")
        rows = [(split, row) for split in splits for row in splits[split]]
        labels = sorted((row["id"], row["topic"], split, row["label"]) for split, row in rows)
        verify(copy, f"{corpus} in its ids, splits or labels", labels, self.labels_digest)
        texts = sorted((row["id"], row.get("claim", row.get("target")), row["premise"]) for _, row in rows)
        if digest(texts) != self.texts_digest:
            copy.differences.add(f"Some text in {copy.place} differs from the known copy of {corpus}")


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
