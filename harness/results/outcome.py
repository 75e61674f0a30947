"""A result on its way to disk, and the writing of a whole run."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile

from filelock import FileLock

from connectives.dataset_scripts.digests import digest
from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.files import write_bytes, write_text
from connectives.harness.results.result import Result
from connectives.harness.results.store import RESULTS_FILE, Row, load_results, member, results_json, save_rows

CLASSIFIER_FILE = "classifier.json"


@dataclass(frozen=True)
class Outcome:
    result: Result
    rows: list[Row] | None = None
    classifier: bytes | None = None
    """The content of its classifier.json."""


def check_output(folder: Path | None, overwrite: bool) -> None:
    """Refuse now what would otherwise fail after hours of scoring."""
    if folder is not None and (folder / RESULTS_FILE).exists() and not overwrite:
        raise InputError(
            f"{folder} already has results. Name another `output=`, or pass `overwrite=True` to replace them."
        )
    if folder is not None and folder.suffix.lower() in (".csv", ".json", ".xlsx") and not folder.is_dir():
        raise InputError(f"`output=` is a folder, not a file. Give {folder.with_suffix('')}.")
    target = (folder or Path("results")).absolute()
    try:
        TemporaryFile(dir=next(path for path in (target, *target.parents) if path.exists())).close()
    except OSError as error:
        raise InputError(f"Cannot write to {target} ({error.strerror}). Name another `output=`.") from error


def save_run(outcomes: Sequence[Outcome], folder: Path | None, overwrite: bool) -> Path:
    """Earlier results stay whole until the new `results.json` takes the place of theirs."""
    folder = folder or _next_free_folder()
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        check_output(folder, overwrite)  # another run may have finished in the meantime
        replaced = _members(folder)
        for outcome in outcomes:
            result = outcome.result
            result.rows_file = result.classifier = None
            if outcome.rows is not None:
                save_rows(folder, result, outcome.rows)
            if outcome.classifier is not None:
                result.classifier = f"classifiers/{result.name}"
                if (folder / result.classifier).exists():
                    result.classifier += f"-{digest(outcome.classifier)}"
                write_bytes(folder / result.classifier / CLASSIFIER_FILE, outcome.classifier)
        write_text(folder / RESULTS_FILE, results_json([outcome.result for outcome in outcomes]))
        for path in replaced - _members(folder):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
    return folder


def _members(folder: Path) -> set[Path]:
    try:
        results = load_results(folder)
    except InputError:
        return set()
    return {path for one in results for name in (one.rows_file, one.classifier) if (path := member(folder, name))}


def _next_free_folder() -> Path:
    folders = (Path("results") / f"run-{number:03}" for number in count(1))
    while True:
        try:
            (folder := next(folders)).mkdir(parents=True)
        except FileExistsError:
            continue
        return folder
