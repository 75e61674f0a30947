"""Get a corpus's files: from a user's file, folder or zip, or by downloading them from a pinned commit."""

import fnmatch
import logging
import shutil
import zipfile
import zlib
from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from connectives.errors import InputError, offline_error, some_of
from connectives.files import cache_root

log = logging.getLogger(__name__)

MAX_FILE_BYTES = 100_000_000
MAX_DEPTH = 5
MAX_ENTRIES = 100_000
_LISTED = 8  # files in a message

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
    download: Path | None = None
    """Its folder in our cache, if it was downloaded."""
    differences: set[str] = field(default_factory=set)
    """How it differs from the corpus's release, as its builder finds."""

    def discard(self) -> None:
        """Delete a download that turned out not to be the corpus, so that the next try fetches it again."""
        if self.download:
            shutil.rmtree(self.download, ignore_errors=True)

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


def find_copies(
    corpus: str, layouts: Sequence[FileSet], known: Sequence[FileSet], source: Path, required: bool = False
) -> list[Copy]:
    """Find every copy of the corpus in `source`. A folder with only some of its files is an error if there is no other.

    `known` are the layouts of all corpora. With `required`, a source that holds none of them is an error too.
    """
    if not _meant(source, known):
        # A corpus of one file may have been saved under any name.
        copies = [Copy(str(source), {layout[0]: _read(source)}) for layout in layouts if len(layout) == 1]
    else:
        try:
            copies = _whole_copies(corpus, layouts, source)
        except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
            raise InputError(f"Could not read the zip in {source} ({error}). Unpack it, or fetch it again.") from error
    if required and not copies and not any(all(found.values()) for _, found in _search(source, known)):
        expected = " or ".join(some_of(layout, _LISTED) for layout in layouts)
        raise InputError(f"{source} does not hold {corpus}. Name the folder or zip that has {expected}.")
    return copies


def _whole_copies(corpus: str, layouts: Sequence[FileSet], source: Path) -> list[Copy]:
    copies, faults = [], []
    for folder, found in _search(source, layouts):
        if not (missing := [pattern for pattern, files in found.items() if not files]):
            copies.append(Copy(str(folder), {path: _read(file) for files in found.values() for path, file in files}))
        elif len(missing) < len(found):
            faults.append(f"{folder} has only part of {corpus}. Add {some_of(missing, _LISTED)}.")
    if faults and not copies:
        raise InputError(faults[0])
    return copies


def _search(source: Path, layouts: Sequence[FileSet]) -> Iterator[tuple[_Node, dict[str, list[tuple[str, _Node]]]]]:
    """Look for each layout's files in each folder of the source, shallowest first."""
    alone = _is_plain_file(source)
    top = source.parent if alone else source if source.is_dir() else zipfile.Path(source)
    queue: deque[tuple[_Node, int]] = deque([(top, 0)])
    seen = 0
    while queue:
        folder, depth = queue.popleft()
        entries = _entries(folder)
        if not alone and (seen := seen + len(entries)) > MAX_ENTRIES:
            raise InputError(f"{source} has more than {MAX_ENTRIES:,} files. Name the corpus's own folder.")
        for layout in _meant(source, layouts):
            yield folder, {pattern: _matches(entries, pattern) for pattern in layout}
        if not alone and depth < MAX_DEPTH:
            visible = (_as_folder(entry) for name, entry in entries if not name.startswith((".", "__")))
            queue.extend((inner, depth + 1) for inner in visible if inner is not None)


def _entries(folder: _Node) -> list[tuple[str, _Node]]:
    """List a folder on disk or in a zip, with each name in lower case."""
    return sorted(((entry.name.lower(), entry) for entry in folder.iterdir()), key=lambda named: str(named[1]))


def _matches(entries: list[tuple[str, _Node]], pattern: str) -> list[tuple[str, _Node]]:
    """Find the files that a layout's pattern stands for, with their paths from the folder of these entries."""
    first, _, rest = pattern.lower().partition("/")
    if not rest:
        return [(name, entry) for name, entry in entries if fnmatch.fnmatchcase(name, first) and entry.is_file()]
    folders = (inner for name, entry in entries if name == first and (inner := _as_folder(entry)) is not None)
    return [(f"{first}/{path}", file) for folder in folders for path, file in _matches(_entries(folder), rest)]


def _is_plain_file(source: Path) -> bool:
    return source.is_file() and source.suffix.lower() != ".zip"


def _meant(source: Path, layouts: Sequence[FileSet]) -> list[FileSet]:
    """The layouts that a source can stand for: one file of a corpus stands for the others beside it."""
    return [layout for layout in layouts if not _is_plain_file(source) or source.name.lower() in layout]


def _as_folder(entry: _Node) -> _Node | None:
    if isinstance(entry, Path) and entry.suffix.lower() == ".zip" and zipfile.is_zipfile(entry):
        return zipfile.Path(entry)
    return entry if entry.is_dir() else None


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
    files: Collection[str]
    """Their paths. A mapping also pins each one's SHA-256, and otherwise the builder verifies the content."""
    folder: str = ""
    hub: bool = False

    @property
    def page(self) -> str:
        site = "huggingface.co/datasets" if self.hub else "github.com"
        return f"https://{site}/{self.repository}/tree/{self.commit}/{self.folder}".rstrip("/")

    @property
    def cache(self) -> Path:
        return cache_root() / "downloads" / self.commit

    def fetch(self, token: str | None = None) -> Copy:
        """Give the files, from the cache where they are there and intact. Only the Hub gets the token."""
        if missing := sum(not (self.cache / name).exists() for name in self.files):
            if offline_error(self.repository):
                raise DownloadError(f"HF_HUB_OFFLINE forbids downloading {self.page}. Unset it, or give `source=`.")
            log.info("Downloading %d %s from %s", missing, "file" if missing == 1 else "files", self.page)
        with ThreadPoolExecutor(_CONNECTIONS) as pool:
            contents = pool.map(partial(self._file, token=token), self.files)
            return Copy(self.page, dict(zip(self.files, contents, strict=True)), self.cache)

    def _file(self, name: str, token: str | None) -> bytes:
        import pooch
        from huggingface_hub import hf_hub_download
        from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

        pooch.get_logger().setLevel(logging.WARNING)
        path, sha256 = self.cache / name, self.files[name] if isinstance(self.files, Mapping) else None
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not self.hub:
                url = f"{GITHUB}/{self.repository}/{self.commit}/{self.folder}{name}"
                pooch.retrieve(url, sha256, path.name, path.parent, downloader=pooch.HTTPDownloader(timeout=30))
            elif not path.exists():
                place: dict[str, Any] = {"repo_type": "dataset", "revision": self.commit, "local_dir": self.cache}
                hf_hub_download(self.repository, name, token=token, **place)
        except (OSError, ValueError, httpx.HTTPError) as error:
            cause = "it lacks the pinned SHA-256" if sha256 and type(error) is ValueError else error
            raise DownloadError(f"Could not download {name} from {self.page} ({cause}). {_DOWNLOAD_REMEDY}") from error
        return _read(path)
