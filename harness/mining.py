"""`mine`: from a user's running texts to a choice table. The texts are streamed, wherever they come from."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from connectives.dataset_scripts.mining import LIMIT, Text, mine_texts
from connectives.dataset_scripts.rows import choice_row
from connectives.errors import InputError, offline_error
from .options import Options, one_or_more, option, takes
from .tables.delimited import DECOMPRESSORS, text_pieces
from .tables.formats import READABLE, file_sheet
from .tables.header import HeaderSearch, NoHeaderError, Sign
from .tables.reading import (
    Source,
    names_hub_dataset,
    note_read,
    refusing_unused_options,
    stream_table,
)
from .tables.sheets import FileOptions, ReadOptions, Sheet
from .tables.table import UserTable

if TYPE_CHECKING:
    import pandas


log = logging.getLogger(__name__)

_PROGRESS_EVERY = 100_000


# For each role, the names that its column may have, in order of preference.
ROLES = {
    "text": ("text",),
    "group": ("group", "id"),
    "source": ("url", "source"),
}

_PLAIN = ("", ".txt", ".text", ".md")
_HELD_WHOLE = 50_000_000  # bytes
_ABOUT_THE_FOLDER = re.compile(r"(readme|licen[cs]e|copying)(\.\w+)?", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class MiningOptions(Options):
    title = "what to keep"

    balance: bool = option(False, "Keep as many of each option as of the rarest, from the same texts.")
    limit: int = option(LIMIT, "Sample at most so many items of each option.", least=1)
    max_texts: int | None = option(None, "Stop after so many files or rows.", least=1)


@takes(MiningOptions, FileOptions)
def mine(data: Source, connectives: Sequence[str], **keywords: Any) -> "pandas.DataFrame":
    """Find the connectives between two clauses, and return the items as a table that `run` takes as `data`.

    >>> texts = ["The shop was full. So we went home.", "I rang them twice, but nobody came down."]
    >>> list(mine(texts, ["so", "but"])["masked"])
    ['The shop was full, [MASK] we went home.', 'I rang them twice, [MASK] nobody came down.']

    Args:
        data: A file, a folder, a Hub dataset, a DataFrame, a Dataset, or any iterable of texts.
        connectives: The options, each with its spellings separated by `|`.
    """
    import pandas

    asked, options = MiningOptions.pick(keywords), one_or_more(connectives)
    if elided := [word for one in options for word in one.split("|") if word.strip().endswith(("'", "’"))]:
        log.warning("%r is not found where it is joined to the next word, since no other option would fit.", elided[0])
    with refusing_unused_options(reading := ReadOptions.pick(keywords)):
        texts = _counted(islice(read_texts(data, reading), asked.max_texts))
        mined = mine_texts(texts, options, asked.balance, asked.limit)
    kept = Counter(fields["answer"] for fields in mined.fields)
    for word, found in mined.found.items():
        if found:
            log.info("%s: found %s, kept %s.", word, f"{found:,}", f"{kept[word]:,}")
        else:
            log.warning("Found no %r between two clauses, so it is not among the table's answers.", word)
    return pandas.DataFrame([choice_row(**fields) for fields in mined.fields])


def _counted(texts: Iterable[Text]) -> Iterator[Text]:
    count = 0
    for count, text in enumerate(texts, 1):
        yield text
        if count % _PROGRESS_EVERY == 0:
            log.info("Read %s texts so far. To stop sooner, set `max_texts=`.", f"{count:,}")
    if not count:
        raise InputError("`data=` holds no text. Give text files, or a table with a column named text.")
    log.info("Read %s %s.", f"{count:,}", "text" if count == 1 else "texts")


def read_texts(source: Source, options: ReadOptions) -> Iterator[Text]:
    """Each file or row as a text. A text's pieces must be read before the next text is."""
    options.check_roles(ROLES)
    if not isinstance(source, str | Path):
        return _in_memory(source, options)
    path = Path(source).expanduser()
    if path.is_file():
        return _file(path, path.name, options)
    if path.is_dir() and options.data_config is None and not _is_saved_dataset(path):
        return _folder(path, options)
    if path.is_dir() or names_hub_dataset(source):
        return _dataset(path, options)
    raise InputError(f"There is no file or folder {source}. Give a path, or a Hub dataset as OWNER/NAME.")


def _folder(folder: Path, options: ReadOptions) -> Iterator[Text]:
    skipped: Counter[str] = Counter()
    for path in _files(folder):
        if _suffix(path) not in (*_PLAIN, *READABLE):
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
    return (path.with_suffix("") if path.suffix.lower() in DECOMPRESSORS else path).suffix.lower()


def _file(path: Path, name: str, options: ReadOptions) -> Iterator[Text]:
    if (suffix := _suffix(path)) not in (*_PLAIN, *READABLE):
        raise InputError(f"Cannot read {path}. Save it as .txt, .csv, .tsv, .jsonl, .parquet or .xlsx.")
    search = HeaderSearch([("text",)], options.columns)
    first_line = next(text_pieces(path, str(path), options.encoding), "") if suffix in _PLAIN else ""
    # Wikipedia's extracts are JSON Lines with no extension, and Excel saves a table as Unicode text with tabs.
    if not suffix and first_line.startswith('{"'):
        suffix = ".jsonl"
    elif search.start([first_line.split("\t")]) == (Sign.COLUMN, 0):
        suffix = ".tsv"
    if suffix in _PLAIN:
        note_read({"encoding"})
        pieces = (re.sub("\r\n?", "\n", piece) for piece in text_pieces(path, str(path), options.encoding))
        return iter([Text(name, name, pieces)])
    # Whole documents in cells look like swallowed rows, and a large file cannot be held to see how it is quoted.
    if options.quoting is None and (suffix == ".csv" or path.stat().st_size > _HELD_WHOLE):
        options = replace(options, quoting="standard" if suffix == ".csv" else "none")
    return _texts(name, file_sheet(path, name, suffix, options, search), search)


def _is_saved_dataset(folder: Path) -> bool:
    return (folder / "dataset_dict.json").exists() or any(folder.glob("data-*.arrow"))


def _dataset(path: Path, options: ReadOptions) -> Iterator[Text]:
    import datasets

    name, _, revision = (str(path), "", "") if path.is_dir() else path.as_posix().partition("@")
    note_read({"data_config"})
    try:
        if _is_saved_dataset(path):
            splits = datasets.load_from_disk(name)
        else:
            splits = datasets.load_dataset(
                name, options.data_config, revision=revision or None, streaming=True, token=options.token
            )
        yield from _in_memory(splits, options, path.resolve().name if path.is_dir() else name)
    except InputError:
        raise
    except (datasets.exceptions.DatasetsError, OSError, ValueError, RuntimeError) as error:
        if not path.is_dir() and (offline := offline_error(f"The file or dataset {path}")):
            raise offline from None
        raise InputError(
            f"{path} is not a file or a folder of texts, and does not load as a dataset: {error}\n"
            "Check the name, choose a config with `data_config=`, or for a private dataset run `hf auth login`."
        ) from None


def _in_memory(data: Any, options: ReadOptions, name: str = "data") -> Iterator[Text]:
    if isinstance(data, Mapping) and not any(isinstance(split, str) for split in data.values()):
        for split, rows in data.items():
            yield from _in_memory(rows, options, f"{name}/{split}")
        return
    if hasattr(data, "itertuples"):
        header, rows = list(map(str, data.columns)), data.itertuples(index=False, name=None)
    elif isinstance(data, Iterable) and not isinstance(data, Mapping | bytes):
        records = (one if isinstance(one, Mapping) else {"text": one} for one in data)
        header = list(first := next(records, {"text": None}))
        rows = ([record.get(key) for key in header] for record in chain([first], records))
    else:
        raise InputError(f"Cannot read the {type(data).__name__}. Give a path, a table, or a list of texts.")
    yield from _texts(name, Sheet(enumerate(chain([header], rows))), HeaderSearch([("text",)], options.columns))


def _texts(name: str, sheet: Sheet, search: HeaderSearch) -> Iterator[Text]:
    number = 0
    for table in stream_table(name, sheet, search):
        texts = table.originals[table.name_of("text") or "text"]
        table.refuse(
            {
                index: "the text is a list or a record"
                for index, text in enumerate(texts)
                if isinstance(text, list | dict)
            },
            "Name the column that has the texts with `column=`.",
        )
        for text, group, source in zip(texts, _cells(table, "group"), _cells(table, "source"), strict=True):
            place = f"{name}:{(number := number + 1)}"
            if isinstance(text, str):  # JSON can hold half an emoji, and UTF-8 cannot.
                yield Text(group or place, source or place, [text.encode(errors="ignore").decode()])


def _cells(table: UserTable, role: str) -> list[str]:
    """The column that the user named for a role, or else the first of its usual ones."""
    names = [role] if role in table.roles else ROLES[role]
    return next((table[name] for name in names if name in table), [""] * len(table))
