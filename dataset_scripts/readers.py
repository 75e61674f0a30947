"""What the readers of all corpora share: finding a copy, and checking it against its release."""

import logging
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from connectives.dataset_scripts.digests import digest
from connectives.dataset_scripts.download import DownloadError, Upstream
from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.sources import Copy, FileSet, existing, find_copies, holds_a_corpus, listed

Source = str | Path | None

log = logging.getLogger(__name__)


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
