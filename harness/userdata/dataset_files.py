"""A dataset's files on disk. Those of a Hub dataset are noted in the cache, so that it also opens offline."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from connectives.dataset_scripts.digests import digest
from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.files import write_bytes
from connectives.dataset_scripts.paths import cache_root
from connectives.dataset_scripts.stored import Format
from connectives.harness.userdata.cells import Kind
from connectives.harness.userdata.file_sheets import file_sheet
from connectives.harness.userdata.header import HeaderSearch
from connectives.harness.userdata.options import ReadOptions
from connectives.harness.userdata.sheets import Sheet


@dataclass(frozen=True)
class DatasetFile:
    split: str
    place: str
    """Its name within the dataset."""
    path: str
    suffix: str


@dataclass(frozen=True)
class DatasetFiles:
    """With what the dataset's card says about them."""

    files: list[DatasetFile]
    classes: dict[str, tuple[str, ...]]
    header_line: str
    encoding: str | None
    quoting: str | None

    def sheets(self, source: str, options: ReadOptions, search: HeaderSearch) -> Iterator[Sheet]:
        """The card's encoding and quoting count where the user names none."""
        options = replace(options, header_line=self.header_line, quoting=options.quoting or self.quoting)
        if self.encoding and options.encoding == ReadOptions.encoding:
            options = replace(options, encoding=self.encoding)
        for file in self.files:
            sheet = file_sheet(Path(file.path), f"{source}, {file.place}", file.suffix, options, search.anew())
            named = {
                name: replace(sheet.kinds.get(name, Kind()), classes=names) for name, names in self.classes.items()
            }
            yield replace(sheet, kinds={**sheet.kinds, **named}, split=file.split, place=file.place)


_NOTE = Format(DatasetFiles, 1, "Delete it.")


def remember(source: str, config: str | None, files: DatasetFiles | None) -> None:
    """Note the files that were last read, or with None that `datasets` read the dataset itself."""
    with suppress(OSError):  # A cache that cannot be written must not stop the reading.
        if files is None:
            _note(source, config).unlink(missing_ok=True)
        else:
            write_bytes(_note(source, config), _NOTE.dump(asdict(files)))


def recall(source: str, config: str | None) -> DatasetFiles | None:
    """The files that were last read, if all are still there."""
    try:
        noted = _NOTE.read(_note(source, config))
    except (OSError, InputError):
        return None
    return noted if all(Path(file.path).is_file() for file in noted.files) else None


def _note(source: str, config: str | None) -> Path:
    return cache_root() / "hub-datasets" / f"{digest([source, config])}.json"
