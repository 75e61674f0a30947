"""A user's running texts as a stream: files, folders of them, tables, Hub datasets, and texts in memory."""

import bz2
import codecs
import csv
import gzip
import json
import logging
import lzma
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.mining import Text
from connectives.harness.userdata.cells import MAX_BYTES, as_cell, as_text, name_key, quoted
from connectives.harness.userdata.header import NoHeaderError, reads_like_a_row
from connectives.harness.userdata.reading import ReadOptions, Source, read_table

log = logging.getLogger(__name__)

Records = Iterable[Mapping[str, Any]]

# For each role, the names that its column may have, in order of preference.
ROLES = {
    "text": ("text", "content", "body", "comment", "sentence"),
    "group": ("group", "id"),
    "source": ("url", "source"),
}
MAX_ROW = 20_000_000  # characters

_PLAIN = ("", ".txt", ".text", ".md")
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_ABOUT_THE_FOLDER = re.compile(r"(readme|licen[cs]e|copying)(\.\w+)?", re.IGNORECASE)
_PIECE = 2**16


def read_texts(source: Source, options: ReadOptions) -> Iterator[Text]:
    """Each file or row as a text. A text's pieces must be read before the next text is."""
    options.check_roles(ROLES)
    if not isinstance(source, str | Path):
        return _in_memory(source, options)
    path = Path(source).expanduser()
    if path.is_file():
        return _file(path, path.name, options)
    if path.is_dir() and options.config is None and not _is_saved_dataset(path):
        return _folder(path, options)
    is_file_name = path.suffix.lower() in (*_PLAIN[1:], *_TABLES, *_OPENERS)
    if path.is_dir() or (not is_file_name and re.fullmatch(r"\w[\w.-]*/[\w.-]+(@\S+)?", str(source))):
        return _dataset(path, options)
    raise InputError(f"There is no file or folder {source}. Give a path, or a Hub dataset as OWNER/NAME.")


def _folder(folder: Path, options: ReadOptions) -> Iterator[Text]:
    skipped: Counter[str] = Counter()
    for path in _files(folder):
        if _suffix(path) not in (*_PLAIN, *_TABLES):
            skipped[_suffix(path)] += 1
            continue
        try:
            yield from _file(path, path.relative_to(folder).as_posix(), options)
        except NoHeaderError as error:
            log.warning("Skipped: %s", error)
    if skipped:
        kinds = ", ".join(f"{count:,} {suffix}" for suffix, count in skipped.most_common(5))
        log.warning("Skipped the files in %s that are neither text nor tables: %s.", folder, kinds)


def _files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$", "__")) or _ABOUT_THE_FOLDER.fullmatch(path.name):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from _files(path)


def _suffix(path: Path) -> str:
    return (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).suffix.lower()


def _file(path: Path, name: str, options: ReadOptions) -> Iterator[Text]:
    if (suffix := _suffix(path)) not in (*_PLAIN, *_TABLES):
        raise InputError(f"Cannot read {path}. Save it as .txt, .csv, .tsv, .jsonl, .parquet or .xlsx.")
    # Wikipedia's extracts are JSON Lines with no extension.
    if not suffix and next(_pieces(path, options.encoding), "").startswith('{"'):
        suffix = ".jsonl"
    if suffix in _TABLES:
        yield from _rows(_TABLES[suffix](path, options), name, options)
    else:
        yield Text(name, name, _pieces(path, options.encoding))


@contextmanager
def _opened(path: Path, encoding: str) -> Iterator[IO[str]]:
    try:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        opener = _OPENERS.get(path.suffix.lower(), open)
        with opener(path, "rt", encoding=codec) as file:
            yield file
    except LookupError:
        raise InputError(f"Unknown `encoding=` {encoding!r}. Examples: utf-8, utf-16, cp1252, cp1256.") from None
    except UnicodeError:
        raise _not_text(path, encoding) from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"Could not read {path} ({error}). Fetch it again, or move it away.") from None


def _not_text(path: Path, encoding: str) -> InputError:
    return InputError(
        f"{path} is not {encoding} text. "
        'Save it as UTF-8, or name its encoding, as in `encoding="cp1252"`, cp1256 (Arabic) or utf-16.'
    )


def _pieces(path: Path, encoding: str) -> Iterator[str]:
    with _opened(path, encoding) as file:
        while piece := file.read(_PIECE):
            if "\0" in piece:
                raise _not_text(path, encoding)
            yield piece


def _json(path: Path, options: ReadOptions) -> Records:
    with _opened(path, options.encoding) as file:
        is_list = file.read(_PIECE).lstrip().startswith("[")
        file.seek(0)
        limit = MAX_BYTES if is_list else MAX_ROW
        for number, line in enumerate(iter(lambda: (file.read if is_list else file.readline)(limit), ""), 1):
            if len(line) == limit:
                raise InputError(f"{path}, row {number}: it is longer than {limit:,} characters. Split it.")
            try:
                value = json.loads(line) if line.strip() else {}
            except (ValueError, RecursionError) as error:
                # A first line that is no row is a file of another kind, such as a folder's settings.
                raise (NoHeaderError if number == 1 else InputError)(
                    f"{path}, row {number}: this is not valid JSON ({error}). Write one whole object on each line."
                ) from None
            yield from map(_record, value if is_list else [value])


def _delimited(path: Path, options: ReadOptions) -> Records:
    # Corpora seldom quote a TSV file's cells, and one stray quotation mark would then swallow many rows.
    quoted = options.quoting == "standard" if options.quoting else _suffix(path) == ".csv"
    with _opened(path, options.encoding) as file:
        separator = max("\t,;|", key=file.readline(_PIECE).count)
        file.seek(0)
        reader = csv.reader(
            file, delimiter=separator, quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE, strict=True
        )
        try:
            header = _next_row(reader) or []
            while (row := _next_row(reader)) is not None:
                if any(row[len(header) :]):
                    raise csv.Error(f"{len(row)} cells under a header of {len(header)}")
                yield dict(zip(header, row, strict=False))
        except csv.Error as error:
            raise InputError(
                f"{path}, line {reader.line_num}: {error}. Mend the row's quotation marks, or set `quoting=`."
            ) from None


def _next_row(reader: Iterator[list[str]]) -> list[str] | None:
    # A cell may hold a whole book. The limit is the process's, and other readers rely on theirs.
    usual = csv.field_size_limit(MAX_ROW)
    try:
        return next(reader, None)
    finally:
        csv.field_size_limit(usual)


def _parquet(path: Path, options: ReadOptions) -> Records:
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            for batch in file.iter_batches(256):
                yield from batch.to_pylist()
    except pyarrow.ArrowException as error:
        raise InputError(f"{path} is not a readable Parquet file ({error}). Write it again.") from None


def _workbook(path: Path, options: ReadOptions) -> Records:
    layouts = [(name,) for name in ROLES["text"]]
    table = read_table(path, options, [*layouts, ()])
    if not table.layout and reads_like_a_row(name := table.header[0]):
        log.warning("%s: %s is read as the header. If it is a row, put a name above it.", path, quoted(name))
    columns = table.originals
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


_TABLES: dict[str, Callable[[Path, ReadOptions], Records]] = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), _json),
    **dict.fromkeys((".csv", ".tsv", ".tab"), _delimited),
    **dict.fromkeys((".xlsx", ".xlsm"), _workbook),
    ".parquet": _parquet,
}


def _is_saved_dataset(folder: Path) -> bool:
    return (folder / "dataset_dict.json").exists() or any(folder.glob("data-*.arrow"))


def _dataset(path: Path, options: ReadOptions) -> Iterator[Text]:
    import datasets

    name, _, revision = (str(path), "", "") if path.is_dir() else path.as_posix().partition("@")
    try:
        if _is_saved_dataset(path):
            splits = datasets.load_from_disk(name)
        else:
            splits = datasets.load_dataset(name, options.config, revision=revision or None, streaming=True)
        yield from _in_memory(splits, options, path.resolve().name if path.is_dir() else name)
    except InputError:
        raise
    except (datasets.exceptions.DatasetsError, OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"{path} is not a file or a folder of texts, and does not load as a dataset: {error}\n"
            "Check the name, choose a config with `data_config=`, or for a private dataset run `hf auth login`."
        ) from None


def _in_memory(data: Any, options: ReadOptions, name: str = "data") -> Iterator[Text]:
    if isinstance(data, Mapping) and not any(isinstance(split, str) for split in data.values()):
        for split, rows in data.items():
            yield from _in_memory(rows, options, f"{name}/{split}")
    elif hasattr(data, "itertuples"):
        rows = data.itertuples(index=False, name=None)
        yield from _rows((dict(zip(map(str, data.columns), row, strict=True)) for row in rows), name, options)
    elif isinstance(data, Iterable) and not isinstance(data, Mapping | bytes):
        yield from _rows(map(_record, data), name, options)
    else:
        raise InputError(f"Cannot read the {type(data).__name__}. Give a path, a table, or a list of texts.")


def _record(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {"text": value}


def _rows(records: Records, table: str, options: ReadOptions) -> Iterator[Text]:
    columns: dict[str, str | None] = {}
    for number, record in enumerate(records, 1):
        if not record:
            continue
        columns = columns or _columns(list(record), table, options)
        text, group, source = (record.get(column) if column else None for column in columns.values())
        if isinstance(text, list | dict):
            raise InputError(f"{table}, row {number}: {columns['text']} is no text. Name the column with `column=`.")
        if isinstance(text, str):
            place = f"{table}:{number}"
            whole = text.encode(errors="ignore").decode()  # JSON can hold half an emoji, and UTF-8 cannot.
            yield Text(as_text(as_cell(group)) or place, as_text(as_cell(source)) or place, [whole])


def _columns(names: list[str], table: str, options: ReadOptions) -> dict[str, str | None]:
    keys = {name_key(name): name for name in reversed(names)}
    columns = {}
    for role, usual in ROLES.items():
        wanted = [options.columns[role]] if role in options.columns else usual
        columns[role] = next((keys[name_key(name)] for name in wanted if name and name_key(name) in keys), None)
        if role == "text" and role not in options.columns and len(names) == 1:
            columns[role] = names[0]
        if columns[role] is None and (role == "text" or options.columns.get(role)):
            raise NoHeaderError(
                f"{table} has no column {wanted[0]!r}, only {', '.join(map(repr, names[:20]))}. "
                f'Name it with `column={{"{role}": "NAME"}}`.'
            )
    return columns
