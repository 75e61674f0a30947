"""A result on its way to disk, and the writing of a whole run."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path
from tempfile import TemporaryFile

from filelock import FileLock

from connectives.dataset_scripts.digests import digest
from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.files import write_bytes, write_text
from connectives.dataset_scripts.stored import Format
from connectives.harness.results.reports import remove_report
from connectives.harness.results.result import Result, labels
from connectives.harness.results.store import FORMAT, RESULTS_FILE, Row, member, results_json, save_rows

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
    """Replace all that an earlier run and its report wrote, and nothing else.

    Wherever this stops, `results.json` is the earlier one or the new one, and the files that it names are its own.
    """
    folder = folder or _next_free_folder()
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        check_output(folder, overwrite)  # another run may have finished in the meantime
        replacing = (folder / RESULTS_FILE).exists()
        displaced = _replace(outcomes, folder)
        if replacing:
            remove_report(folder / "report")
            remove_report(folder)
        if displaced:  # An earlier classifier held a new one's usual name until now.
            _replace(outcomes, folder)
    return folder


def _replace(outcomes: Sequence[Outcome], folder: Path) -> bool:
    """Write beside the earlier results, switch to the new ones, and tidy up. Whether a classifier's name was taken."""
    earlier, displaced = _members(folder), False
    written: set[Path] = set()
    try:
        for outcome, label in zip(outcomes, labels([outcome.result for outcome in outcomes]), strict=True):
            result = outcome.result
            result.rows_file = result.classifier = None
            if outcome.rows is not None:
                written.add(save_rows(folder, result, outcome.rows, label.name).resolve())
            if outcome.classifier is not None:
                result.classifier = f"classifiers/{label.name}"
                usual = (folder / result.classifier / CLASSIFIER_FILE).resolve()
                if usual.exists() and (usual not in earlier or usual.read_bytes() != outcome.classifier):
                    displaced |= usual in earlier
                    result.classifier += f"-{digest(outcome.classifier)}"
                write_bytes(file := folder / result.classifier / CLASSIFIER_FILE, outcome.classifier)
                written.add(file.resolve())
        write_text(folder / RESULTS_FILE, results_json([outcome.result for outcome in outcomes]))
    except BaseException:
        _remove(written - _members(folder), folder)
        raise
    _remove(earlier - written, folder)
    return displaced


def _remove(files: set[Path], folder: Path) -> None:
    """With the folders that this leaves empty."""
    for file in files:
        file.unlink(missing_ok=True)
        with suppress(OSError):
            for place in takewhile(lambda parent: folder.resolve() in parent.parents, file.parents):
                place.rmdir()


@dataclass(frozen=True)
class _Paths:
    rows_file: str | None = None
    classifier: str | None = None


@dataclass(frozen=True)
class _Listed:
    results: list[_Paths]


def _members(folder: Path) -> set[Path]:
    """The files that the results in the folder name, whatever else in those results is damaged."""
    try:
        results = Format(_Listed, FORMAT.version, FORMAT.remedy).read(folder / RESULTS_FILE).results
    except (InputError, FileNotFoundError):
        return set()
    names = [one.rows_file for one in results]
    names += [f"{one.classifier}/{CLASSIFIER_FILE}" for one in results if one.classifier]
    return {path for name in names if (path := member(folder, name)) and path.is_file()}


def _next_free_folder() -> Path:
    folders = (Path("results") / f"run-{number:03}" for number in count(1))
    while True:
        try:
            (folder := next(folders)).mkdir(parents=True)
        except FileExistsError:
            continue
        return folder
