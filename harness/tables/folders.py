"""Dataset folders and Hub datasets. `datasets` says which files make up each split, and we read those files."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

from connectives.errors import InputError, offline_error
from connectives.files import Format, cache_root, digest, write_bytes
from .delimited import SEPARATORS
from .formats import READABLE, check_size, class_names, file_sheet, split_sheets
from .header import HeaderSearch, NoHeaderError
from .sheets import ReadOptions, Sheet, too_large, too_many_rows
from .table import MAX_BYTES, MAX_ROWS, Kind

log = logging.getLogger(__name__)

# The builders whose files we read, and the format of a file whose name does not tell.
_BUILDERS = {"csv": ".csv", "json": ".jsonl", "parquet": ".parquet", "text": ".txt"}
# What a card may set for our reader. If it sets more, such as `skiprows`, only `datasets` knows what is meant.
_UNDERSTOOD = {"name", "version", "description", "data_dir", "data_files", "features"}
_UNDERSTOOD |= {"sep", "delimiter", "encoding", "quoting", "names", "column_names", "keep_default_na", "na_filter"}
_QUOTE_NONE = 3
_SAVED_TO_DISK = (("dataset_dict.json",), ("state.json", "dataset_info.json"))

Files = Mapping[str, Sequence[str]]  # by split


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
        options = replace(options, quoting=options.quoting or self.quoting)
        if self.encoding and options.encoding == ReadOptions.encoding:
            options = replace(options, encoding=self.encoding)
        for file in self.files:
            path, name = Path(file.path), f"{source}, {file.place}"
            check_size(path, name, file.suffix)
            sheet = file_sheet(path, name, file.suffix, options, search, self.header_line)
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


def dataset_sheets(source: str, options: ReadOptions, search: HeaderSearch) -> Iterator[Sheet]:
    import datasets
    import yaml

    try:
        yield from _sheets(source, options, search)
    except InputError:
        raise
    except (datasets.exceptions.DatasetsError, yaml.YAMLError, OSError, ValueError, RuntimeError) as error:
        if not Path(source).is_dir() and (offline := offline_error(f"The file or dataset {source}")):
            raise offline from None
        remedy = (
            "Name one of its files, or choose a config with `data_config=`."
            if Path(source).is_dir()
            else "Check the name, choose a config with `data_config=`, or for a private dataset run `hf auth login`."
        )
        raise InputError(f"{source} is not a file, and does not load as a dataset: {error}\n{remedy}") from None


def _sheets(source: str, options: ReadOptions, search: HeaderSearch) -> Iterator[Sheet]:
    import datasets
    from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

    folder = Path(source).resolve() if Path(source).is_dir() else None
    if folder and any(all((folder / name).is_file() for name in names) for names in _SAVED_TO_DISK):
        yield from split_sheets(datasets.load_from_disk(str(folder)), source)
        return
    name, _, revision = (str(folder), "", "") if folder else source.partition("@")
    # `datasets` opens offline only what it has parsed itself.
    earlier = None if folder else recall(source, options.data_config)
    try:
        builder = datasets.load_dataset_builder(
            name, options.data_config, revision=revision or None, token=options.token
        )
    except (OSError, ValueError, httpx.HTTPError) as error:
        if earlier:
            log.warning("Reading the copy of %s that was downloaded earlier, because: %s", source, error)
            yield from earlier.sheets(source, options, search)
            return
        # It takes no workbooks, no capitals in an extension, and no splits in different formats.
        unknown = isinstance(error, datasets.exceptions.DataFilesNotFoundError | ValueError)
        if not (unknown and folder) or options.data_config or _has_card(folder) or not (files := _plain_files(folder)):
            raise
        _warn_of_unread(folder, files)
        yield from _fetch(source, options.token, files, ".csv", {}).sheets(source, options, search)
        return
    if earlier and builder.name == "cache":  # The Hub is out of reach, and this is its own reading of the files.
        yield from earlier.sheets(source, options, search)
        return
    if options.data_config is None and len(builder.builder_configs) > 1:
        log.info("Reading the config %r of %s. Choose another with `data_config=`.", builder.config.name, source)
    if sum(split.num_examples or 0 for split in (builder.info.splits or {}).values()) > MAX_ROWS:
        raise too_many_rows(source)
    if (builder.info.dataset_size or 0) > MAX_BYTES:
        raise too_large(source)
    config = builder.config
    if folder and len(builder.builder_configs) == 1:
        _warn_of_unread(folder, config.data_files)
    # Parquet cannot be misread, and through `datasets` a Hub dataset also opens offline.
    if builder.name in _BUILDERS and (folder or builder.name != "parquet") and _is_understood(config):
        classes = class_names(builder.info.features.to_dict() if builder.info.features else {})
        fetched = _fetch(source, options.token, config.data_files, _BUILDERS[builder.name], classes, config)
        if not folder:
            remember(source, options.data_config, fetched)
        try:
            yield from fetched.sheets(source, options, search)
            return
        except NoHeaderError:
            if builder.name != "text":  # To `datasets`, bare lines are a column named text.
                raise
    if not folder:
        remember(source, options.data_config, None)
    if builder.name == "csv":  # Else a premise that reads "NA" or "None" would be lost.
        log.warning(
            "The card of %s has settings that only `datasets` follows, so stray quotation marks go unnoticed.", source
        )
        builder = datasets.load_dataset_builder(
            name,
            options.data_config,
            revision=revision or None,
            token=options.token,
            keep_default_na=False,
            na_values=[""],
        )
    # Its cache does not notice that a folder's files were edited.
    builder.download_and_prepare(download_mode="reuse_cache_if_exists" if folder else None)
    yield from split_sheets(builder.as_dataset(), source)


def _is_understood(config: Any) -> bool:
    usual, names = type(config)(), {one.name for one in fields(config)} - _UNDERSTOOD
    return getattr(config, "sep", ",") in set(SEPARATORS) and all(
        getattr(config, name) == getattr(usual, name) for name in names
    )


def _has_card(folder: Path) -> bool:
    return (folder / "README.md").is_file() and b"\nconfigs:" in (folder / "README.md").read_bytes()


def _plain_files(folder: Path) -> Files:
    from datasets.data_files import DataFilesDict, get_data_patterns

    patterns = get_data_patterns(folder.as_posix())
    files: Files = DataFilesDict.from_patterns(
        patterns, folder.as_posix(), allowed_extensions=[*READABLE, *map(str.upper, READABLE)]
    )
    return files


def _warn_of_unread(folder: Path, files: Files) -> None:
    read = {Path(file).resolve() for split in files.values() for file in split}
    beside = {path for parent in {folder, *(file.parent for file in read)} for path in parent.iterdir()}
    tables = (path for path in beside if path.suffix.lower() in set(READABLE) - {".json", ".txt"})
    if unread := sorted(path.name for path in tables if path.resolve() not in read and path.name[0] not in ".~"):
        log.warning("In %s, these belong to no split and are not read: %s.", folder, ", ".join(unread[:10]))


def _fetch(
    source: str, token: str | None, files: Files, usual: str, classes: Mapping[str, tuple[str, ...]], config: Any = None
) -> DatasetFiles:
    found, size = [], 0
    for split, addresses in files.items():
        for place, path in (one for address in addresses for one in _local(source, address, token)):
            if (size := size + path.stat().st_size) > MAX_BYTES:
                raise too_large(source)
            suffix = next((suffix for suffix in reversed(Path(place.lower()).suffixes) if suffix in READABLE), usual)
            found.append(DatasetFile(str(split), place, str(path), suffix))
    names = getattr(config, "names", None)
    return DatasetFiles(
        found,
        dict(classes),
        header_line=config.sep.join(names) + "\n" if names else "",
        encoding=getattr(config, "encoding", None),
        quoting="none" if getattr(config, "quoting", None) == _QUOTE_NONE else None,
    )


def _local(source: str, address: str, token: str | None) -> Iterator[tuple[str, Path]]:
    """The file's name within the dataset and its unpacked copy on disk, or those of each file in an archive."""
    import datasets

    root = f"{Path(source).resolve().as_posix()}/"
    if address.startswith(root):
        place = address.removeprefix(root)
    else:  # hf://datasets/OWNER/NAME@COMMIT/PATH
        place = address.partition("@")[2].partition("/")[2] or address.rpartition("/")[2]
    # An unpacked copy is known only by its archive's path, so it may be stale.
    settings = datasets.DownloadConfig(force_extract=True, disable_tqdm=True, token=token)
    manager = datasets.DownloadManager(download_config=settings)
    path = Path(manager.download(address))
    if Path(place).suffix.lower() not in READABLE:
        path = Path(manager.extract(str(path)))
    if not path.is_dir():
        yield place, path
        return
    for member in sorted(path.rglob("*")):
        inner = member.relative_to(path)
        if member.suffix.lower() in READABLE and not any(part.startswith((".", "__")) for part in inner.parts):
            yield f"{place}/{inner.as_posix()}", member
