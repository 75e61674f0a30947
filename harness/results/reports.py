"""Which files of a folder a report wrote. A new report replaces them, and new results remove them."""

import hashlib
import logging
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.files import write_bytes
from connectives.dataset_scripts.stored import Format

log = logging.getLogger(__name__)

PAGE = "report.html"
MANIFEST = ".connectives-report.json"
SUBFOLDERS = ("figures", "tables")

Hashes = dict[str, list[str]]  # by path in the folder


@dataclass(frozen=True)
class _Manifest:
    files: Hashes


FORMAT = Format(_Manifest, 1, "The files beside it cannot be told from yours, so name another folder with `output=`.")


def content_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read_manifest(folder: Path) -> Hashes:
    file = folder / MANIFEST
    return FORMAT.read(file).files if file.exists() else {}


def write_manifest(folder: Path, hashes: Hashes) -> None:
    write_bytes(folder / MANIFEST, FORMAT.dump({"files": hashes}))


def unedited(folder: Path, listed: Hashes) -> Hashes:
    """Those of the listed files that are still as a report wrote them."""
    # Found on disk, so that no path in the manifest can lead out of the folder.
    present = [folder / PAGE, *(path for name in SUBFOLDERS for path in (folder / name).glob("*"))]
    ours = {}
    for path in present:
        name = path.relative_to(folder).as_posix()
        is_listed = name in listed and path.is_file() and not path.is_symlink()
        if is_listed and (found := content_hash(path.read_bytes())) in listed[name]:
            ours[name] = [found]
    return ours


def remove_report(folder: Path) -> None:
    """Remove the report in this folder, if there is one. Whatever the user added or edited stays."""
    try:
        listed = read_manifest(folder)
    except InputError:
        log.warning("The report in %s shows the earlier results, but %s is damaged. Delete it.", folder, MANIFEST)
        return
    if not listed:
        return
    for name in unedited(folder, listed):
        (folder / name).unlink()
    if edited := {name: hashes for name, hashes in listed.items() if (folder / name).exists()}:
        log.warning(
            "Kept in %s, since you edited them, though they show the earlier results: %s.", folder, ", ".join(edited)
        )
        write_manifest(folder, edited)
    else:
        (folder / MANIFEST).unlink()
    log.info("Removed the report of the earlier results from %s.", folder)
    for place in (*(folder / name for name in SUBFOLDERS), folder):
        with suppress(OSError):  # unless it is empty
            place.rmdir()
