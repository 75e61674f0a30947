"""Get a corpus's files: from a user's file, folder or zip, or by downloading them from a pinned commit."""

import fnmatch
import logging
import shutil
import zipfile
import zlib
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from connectives.errors import InputError
from connectives.files import cache_root

log = logging.getLogger(__name__)

MAX_FILE_BYTES = 100_000_000
MAX_DEPTH = 5
MAX_ENTRIES = 100_000

# The files that make up one copy, as paths from its folder. A file's name may hold `*`.
FileSet = tuple[str, ...]
_Node = Path | zipfile.Path

GITHUB = "https://raw.githubusercontent.com"
_CONNECTIONS = 8
_DOWNLOAD_REMEDY = "Try again, or fetch the files yourself and name them with `source=`."


@dataclass(frozen=True)
class Copy:
    """One copy of a corpus: the bytes of its files by path, and its place, for messages."""

    place: str
    files: Mapping[str, bytes]

    def content(self, name: str) -> bytes:
        """The file whose path ends in `name`, so that one reader serves every layout."""
        ending = f"/{name}".lower()
        for path, content in self.files.items():
            if f"/{path}".lower().endswith(ending):
                return content
        raise InputError(f"{self.place} lacks {name}. Use a complete copy.")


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
    return any(all(map(folder.matches, layout)) for folder in _folders(source) for layout in _meant(source, known))


class _Folder:
    """A folder on disk or in a zip, listed once. Names are compared in lower case."""

    def __init__(self, node: _Node) -> None:
        self.node = node

    @cached_property
    def entries(self) -> list[_Node]:
        entries: list[_Node] = list(self.node.iterdir())
        return sorted(entries, key=str)

    @cached_property
    def files(self) -> dict[str, _Node]:
        return {entry.name.lower(): entry for entry in self.entries if entry.is_file()}

    @cached_property
    def folders(self) -> dict[str, "_Folder"]:
        visible = (entry for entry in self.entries if not entry.name.startswith((".", "__")))
        return {entry.name: _Folder(node) for entry in visible if (node := _as_folder(entry)) is not None}

    def matches(self, pattern: str) -> dict[str, _Node]:
        """The files that a layout's pattern stands for, by their paths from here."""
        first, _, rest = pattern.lower().partition("/")
        if not rest:
            return {name: self.files[name] for name in fnmatch.filter(self.files, first)}
        inner = (folder for name, folder in self.folders.items() if name.lower() == first)
        return {f"{first}/{path}": file for folder in inner for path, file in folder.matches(rest).items()}


def _find_copies(corpus: str, layouts: Sequence[FileSet], known: Sequence[FileSet], source: Path) -> list[Copy]:
    if not _meant(source, known):
        # A corpus of one file may have been saved under any name.
        return [Copy(str(source), {layout[0]: _read(source)}) for layout in layouts if len(layout) == 1]
    copies, faults = [], []
    for folder in _folders(source):
        for layout in _meant(source, layouts):
            found = {pattern: folder.matches(pattern) for pattern in layout}
            missing = [pattern for pattern in layout if not found[pattern]]
            if not missing:
                files = {path: _read(file) for matches in found.values() for path, file in matches.items()}
                copies.append(Copy(str(folder.node), files))
            elif len(missing) < len(layout):
                faults.append(f"{folder.node} has only part of {corpus}. Add {listed(missing)}.")
    if faults and not copies:
        raise InputError(faults[0])
    return copies


def listed(names: Sequence[str]) -> str:
    return ", ".join(names if len(names) <= 8 else [*names[:3], "...", names[-1]])


def _is_plain_file(source: Path) -> bool:
    return source.is_file() and source.suffix.lower() != ".zip"


def _meant(source: Path, layouts: Sequence[FileSet]) -> list[FileSet]:
    """The layouts that a source can stand for: one file of a corpus stands for the others beside it."""
    return [layout for layout in layouts if not _is_plain_file(source) or source.name.lower() in layout]


def _as_folder(entry: _Node) -> _Node | None:
    if isinstance(entry, Path) and entry.suffix.lower() == ".zip" and zipfile.is_zipfile(entry):
        return zipfile.Path(entry)
    return entry if entry.is_dir() else None


def _folders(source: Path) -> Iterator[_Folder]:
    """Each folder in the source, shallowest first."""
    if _is_plain_file(source):
        yield _Folder(source.parent)
        return
    queue = deque([(_Folder(source if source.is_dir() else zipfile.Path(source)), 0)])
    seen = 0
    while queue:
        folder, depth = queue.popleft()
        seen += len(folder.entries)
        if seen > MAX_ENTRIES:
            raise InputError(f"{source} has more than {MAX_ENTRIES:,} files. Name the corpus's own folder.")
        yield folder
        if depth < MAX_DEPTH:
            queue.extend((inner, depth + 1) for inner in folder.folders.values())


def _read(entry: _Node) -> bytes:
    with entry.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{entry} is larger than {MAX_FILE_BYTES:,} bytes, so it is not one of the corpus's files.")
    return content


class DownloadError(InputError):
    """A file did not arrive whole."""


@dataclass(frozen=True)
class Upstream:
    """A folder of a GitHub repository or Hub dataset, at one commit."""

    repository: str
    commit: str
    sha256: dict[str, str | None]
    """By path. `None` where the builder verifies the content instead of the bytes."""
    folder: str = ""
    on_hub: bool = False

    @property
    def url(self) -> str:
        from huggingface_hub import constants

        base = (
            f"{constants.ENDPOINT}/datasets/{self.repository}/resolve" if self.on_hub else f"{GITHUB}/{self.repository}"
        )
        return f"{base}/{self.commit}/{self.folder}"

    @property
    def cache(self) -> Path:
        return cache_root() / "downloads" / self.commit

    def fetch(self) -> Copy:
        """The files, from the cache where they are there and intact."""
        if missing := sum(not (self.cache / name).exists() for name in self.sha256):
            log.info("Downloading %d %s from %s", missing, "file" if missing == 1 else "files", self.url)
        with ThreadPoolExecutor(_CONNECTIONS) as pool:
            return Copy(self.url, dict(zip(self.sha256, pool.map(self._file, self.sha256), strict=True)))

    def forget(self) -> None:
        shutil.rmtree(self.cache, ignore_errors=True)

    def _file(self, name: str) -> bytes:
        import pooch

        pooch.get_logger().setLevel(logging.WARNING)
        url, path = self.url + name, self.cache / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            pooch.retrieve(url, self.sha256[name], path.name, path.parent, downloader=pooch.HTTPDownloader(timeout=30))
        except OSError as error:
            raise DownloadError(f"Could not download {url} ({error}). {_DOWNLOAD_REMEDY}") from error
        except ValueError as error:
            raise DownloadError(
                f"The download of {url} does not have the pinned SHA-256. {_DOWNLOAD_REMEDY}"
            ) from error
        return _read(path)
