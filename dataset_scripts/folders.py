"""A built dataset folder: a card, `CONFIG/SPLIT.jsonl`, and a manifest of the files that we wrote.

The manifest holds the folder's format version and each file's SHA-256, which is how a rebuild tells our files from
the user's.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from connectives.dataset_scripts.configs import CONFIGS
from connectives.dataset_scripts.dataset_card import card_text, data_file
from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.files import naming
from connectives.dataset_scripts.stored import Format

MANIFEST = "connectives.json"
CARD = "README.md"


@dataclass(frozen=True)
class Manifest:
    sha256: dict[str, str]


FORMAT = Format(Manifest, 1, "Restore it, or build into another folder.")


def manifest(known: Mapping[str, str], files: Mapping[str, bytes]) -> bytes:
    """The manifest of the `known` hashes, with those of these files in their place."""
    hashes = {**known, **{name: _sha256(content) for name, content in files.items()}}
    return FORMAT.dump({"sha256": hashes}, indent=2, sort_keys=True)


def folder_configs(folder: Path) -> list[str]:
    """The configs that were built into this folder and whose files are all still there."""
    ours = _read_manifest(folder)
    return [name for name in CONFIGS if all(file in ours and (folder / file).is_file() for file in config_files(name))]


def config_files(name: str) -> list[str]:
    """The config's data files, relative to its dataset's folder."""
    return [data_file(name, split) for split in CONFIGS[name].splits]


def plan_update(folder: Path, data: Mapping[str, bytes]) -> dict[Path, bytes]:
    """Every file to write so that the folder holds `data` beside its other configs. Nothing is written yet."""
    ours = _read_manifest(folder)
    kept = [name for name in folder_configs(folder) if config_files(name)[0] not in data]
    configs = [name for name in CONFIGS if name in kept or config_files(name)[0] in data]
    files = {**data, CARD: card_text(configs, {**_read_data(folder, kept), **data}).encode()}
    for name, content in files.items():
        path = folder / name
        if path.exists() and _sha256(path.read_bytes()) not in (ours.get(name), _sha256(content)):
            cause = "was edited after it was built" if name in ours else "was not written by `connectives build`"
            raise InputError(f"{path} {cause}, and would be overwritten. Move it away, or choose another `output=`.")
    files[MANIFEST] = manifest(ours, files)
    return {folder / name: content for name, content in files.items()}


def write_files(files: Mapping[Path, bytes]) -> None:
    """Write all files beside their places first, so that a full disk leaves the old folder whole."""
    staged = {path: path.with_name(f".{path.name}.connectives-partial") for path in files}
    try:
        for path, content in files.items():
            with naming(path, staged[path]):
                path.parent.mkdir(parents=True, exist_ok=True)
                staged[path].write_bytes(content)
        for path, partial in staged.items():
            partial.replace(path)
    finally:
        for partial in filter(Path.exists, staged.values()):
            partial.unlink()


def _read_data(folder: Path, configs: Sequence[str]) -> dict[str, bytes]:
    return {file: (folder / file).read_bytes() for name in configs for file in config_files(name)}


def _read_manifest(folder: Path) -> dict[str, str]:
    return FORMAT.read(folder / MANIFEST).sha256 if (folder / MANIFEST).exists() else {}


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
