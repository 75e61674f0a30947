"""Find a corpus's files in a user's file, folder or zip."""

import zipfile
import zlib
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from connectives.dataset_scripts.errors import InputError

MAX_FILE_BYTES = 100_000_000
MAX_DEPTH = 5
MAX_ENTRIES = 100_000

FileSet = tuple[str, ...]  # the names of the files that make up one copy
_Node = Path | zipfile.Path


@dataclass(frozen=True)
class Copy:
    """One copy of a corpus: the bytes of its files by name, and its place, for messages."""

    place: str
    files: Mapping[str, bytes]


def existing(source: str | Path) -> Path:
    path = Path(source).expanduser()
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path in `source=` or CONNECTIVES_CORPORA.")
    return path


def find_copies(corpus: str, layouts: Sequence[FileSet], known: Sequence[FileSet], source: Path) -> list[Copy]:
    """Every copy of the corpus in `source`. A folder with only some of its files is an error if there is no other."""
    try:
        return _find_copies(corpus, layouts, known, source)
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(f"Could not read the zip file in {source} ({error}). Unpack it, or fetch it again.") from error


def holds_a_corpus(source: Path, known: Sequence[FileSet]) -> bool:
    return any(set(layout) <= set(files) for _, files in _folders(source, known) for layout in known)


def _find_copies(corpus: str, layouts: Sequence[FileSet], known: Sequence[FileSet], source: Path) -> list[Copy]:
    if _is_plain_file(source) and not any(source.name.lower() in layout for layout in known):
        # A corpus of one file may have been saved under any name.
        return [Copy(str(source), {layout[0]: _read(source)}) for layout in layouts if len(layout) == 1]
    copies, faults = [], []
    for folder, files in _folders(source, known):
        for layout in layouts:
            missing = [name for name in layout if name not in files]
            if not missing:
                copies.append(Copy(str(folder), {name: _read(files[name]) for name in layout}))
            elif len(missing) < len(layout):
                faults.append(f"{folder} has only part of {corpus}. Add {', '.join(missing)}.")
    if faults and not copies:
        raise InputError(faults[0])
    return copies


def _is_plain_file(source: Path) -> bool:
    return source.is_file() and source.suffix.lower() != ".zip"


def _folders(source: Path, known: Sequence[FileSet]) -> Iterator[tuple[_Node, dict[str, _Node]]]:
    """Each folder in the source, shallowest first, with its files by lower-case name."""
    if _is_plain_file(source):
        # One file of a corpus stands for the others beside it.
        wanted = {name for layout in known if source.name.lower() in layout for name in layout}
        yield source.parent, {p.name.lower(): p for p in source.parent.iterdir() if p.name.lower() in wanted}
        return
    queue: deque[tuple[_Node, int]] = deque([(source if source.is_dir() else zipfile.Path(source), 0)])
    seen = 0
    while queue:
        folder, depth = queue.popleft()
        entries: list[_Node] = sorted(folder.iterdir(), key=str)
        seen += len(entries)
        if seen > MAX_ENTRIES:
            raise InputError(f"{source} has more than {MAX_ENTRIES:,} files. Name the corpus's own folder.")
        yield folder, {entry.name.lower(): entry for entry in entries if entry.is_file()}
        for entry in entries:
            if depth == MAX_DEPTH or entry.name.startswith((".", "__")):
                continue
            if entry.is_dir():
                queue.append((entry, depth + 1))
            elif isinstance(entry, Path) and entry.suffix.lower() == ".zip" and zipfile.is_zipfile(entry):
                queue.append((zipfile.Path(entry), depth + 1))


def _read(entry: _Node) -> bytes:
    with entry.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{entry} is larger than {MAX_FILE_BYTES:,} bytes, so it is not one of the corpus's files.")
    return content
