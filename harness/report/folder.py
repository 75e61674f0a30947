"""Write a report's files, replacing only what an earlier report wrote and nobody has edited since."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.files import write_bytes
from connectives.dataset_scripts.stored import Format

PAGE = "report.html"
MANIFEST = ".connectives-report.json"
_SUBFOLDERS = ("figures", "tables")
_REMEDY = "Nothing was written. Move it away, or name another folder with `output=`."

Hashes = dict[str, list[str]]  # by path in the folder


@dataclass(frozen=True)
class _Manifest:
    files: Hashes


FORMAT = Format(_Manifest, 1, "The files beside it cannot be told from yours, so name another folder with `output=`.")


def check(folder: Path, names: Iterable[str] = (PAGE,)) -> Hashes:
    """The files here that a report wrote. Raises if writing `names` would destroy any other."""
    for place in (folder, *(folder / name for name in _SUBFOLDERS)):
        if place.exists() and not place.is_dir():
            raise InputError(f"{place} is a file, and the report needs a folder there. {_REMEDY}")
    listed = _read_manifest(folder)
    # Found on disk, so that no path in the manifest can lead out of the folder.
    present = [folder / PAGE, *(path for name in _SUBFOLDERS for path in (folder / name).glob("*"))]
    ours = {}
    for path in present:
        name = path.relative_to(folder).as_posix()
        is_listed = name in listed and path.is_file() and not path.is_symlink()
        if is_listed and (found := _hash(path.read_bytes())) in listed[name]:
            ours[name] = [found]
    for name in names:
        path = folder / name
        if name not in ours and (path.exists() or path.is_symlink()):
            cause = "was edited after the last report" if name in listed else "is not a report's file"
            raise InputError(f"{path} {cause}, and this report would replace it. {_REMEDY}")
    return ours


def write(folder: Path, files: Mapping[str, bytes]) -> None:
    old = check(folder, files)
    new = {name: [_hash(content)] for name, content in files.items()}
    # Until all is written the manifest owns both versions, so that an interrupted report can simply be repeated.
    _write_manifest(folder, {name: old.get(name, []) + new.get(name, []) for name in old | new})
    for name, content in files.items():
        if old.get(name) != new[name]:
            write_bytes(folder / name, content)
    for name in old.keys() - new.keys():
        (folder / name).unlink()
    _write_manifest(folder, new)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _read_manifest(folder: Path) -> Hashes:
    file = folder / MANIFEST
    return FORMAT.read(file).files if file.exists() else {}


def _write_manifest(folder: Path, hashes: Hashes) -> None:
    write_bytes(folder / MANIFEST, FORMAT.dump({"files": hashes}))
