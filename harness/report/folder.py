"""Write a report's files, replacing only what an earlier report wrote and nobody has edited since."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.files import write_bytes
from connectives.harness.results.reports import (
    PAGE,
    SUBFOLDERS,
    Hashes,
    content_hash,
    read_manifest,
    unedited,
    write_manifest,
)

_REMEDY = "Nothing was written. Move it away, or name another folder with `output=`."


def check(folder: Path, names: Iterable[str] = (PAGE,)) -> Hashes:
    """The files here that a report wrote. Raises if writing `names` would destroy any other."""
    for place in (folder, *(folder / name for name in SUBFOLDERS)):
        if place.exists() and not place.is_dir():
            raise InputError(f"{place} is a file, and the report needs a folder there. {_REMEDY}")
    listed = read_manifest(folder)
    ours = unedited(folder, listed)
    for name in names:
        path = folder / name
        if name not in ours and (path.exists() or path.is_symlink()):
            cause = "was edited after the last report" if name in listed else "is not a report's file"
            raise InputError(f"{path} {cause}, and this report would replace it. {_REMEDY}")
    return ours


def write(folder: Path, files: Mapping[str, bytes]) -> None:
    old = check(folder, files)
    new = {name: [content_hash(content)] for name, content in files.items()}
    # Until all is written the manifest owns both versions, so that an interrupted report can simply be repeated.
    write_manifest(folder, {name: old.get(name, []) + new.get(name, []) for name in old | new})
    for name, content in files.items():
        if old.get(name) != new[name]:
            write_bytes(folder / name, content)
    for name in old.keys() - new.keys():
        (folder / name).unlink()
    write_manifest(folder, new)
