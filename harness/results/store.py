"""A run's folder: `results.json`, each result's rows and classifier, and the files that its report wrote."""

import hashlib
import json
import logging
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from itertools import count, takewhile
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from filelock import FileLock

from connectives.errors import InputError
from connectives.files import Format, check, damaged, digest, parse, write_bytes, write_text
from ..migrations import add_resampled
from ..models.adapter import FILES as ADAPTER_FILES
from ..options import Options, option
from .result import Result, labels

log = logging.getLogger(__name__)

RESULTS_FILE = "results.json"
UNFINISHED = ".unfinished"  # marks a run that has not ended well, and holds a hash of what was asked of it
REMEDY = "Restore it, or run the evaluation again."

Row = Mapping[str, Any]  # each task has a TypedDict of its own
OWN_COLUMNS = "columns"  # a row's field with the other cells of the user's table

CLASSIFIER_FILE = "classifier.json"

PAGE = "report.html"
MANIFEST = ".connectives-report.json"
SUBFOLDERS = ("figures", "tables")

Hashes = dict[str, list[str]]  # by path in the folder


@dataclass(frozen=True)
class _Provenance:
    """The parts that are read, and not only shown."""

    models: Sequence[str] = ()
    data: str = ""
    seed: int = 0
    limit: int = 0
    train_limit: int = 0


@dataclass(frozen=True)
class Stored:
    results: list[Result]


FORMAT = Format(Stored, 1, REMEDY)


def results_json(results: Sequence[Result]) -> str:
    return FORMAT.dump({"results": [asdict(result) for result in results]}).decode()


def results_file(path: str | Path) -> Path:
    return Path(path) if Path(path).is_file() else Path(path) / RESULTS_FILE


def run_folder(path: str | Path) -> Path:
    """The folder, given either it or its `results.json`."""
    path = Path(path)
    return path.parent if path.is_file() else path


def read_results(path: str | Path) -> list[Result]:
    """The results of a run, given its folder or the file."""
    if not (file := results_file(path)).is_file():
        raise InputError(f"{path} is not a run. There is no {file}. Name the folder that a run was saved in.")
    results = FORMAT.read(file).results
    for index, result in enumerate(results):
        check(_Provenance, result.provenance, str(file), REMEDY, f"results.{index}.provenance")
        if result.headline not in result.metrics:
            raise damaged(str(file), f"results.{index}.metrics", f"the headline {result.headline} is missing", REMEDY)
        if not result.models:
            raise damaged(str(file), f"results.{index}.models", "there are none", REMEDY)
        add_resampled(result.details, result.warnings)
    return results


def save_rows(folder: Path, result: Result, rows: Sequence[Row], name: str | None = None) -> Path:
    """The file's name holds a hash: earlier rows stay whole until they are replaced, and an edit is noticed."""
    text = _rows_text(rows)
    result.rows_file = f"rows/{name or result.name}-{digest(text)}.jsonl"
    write_text(folder / result.rows_file, text)
    return folder / result.rows_file


def _rows_text(rows: Sequence[Row], allow_nan: bool = False) -> str:
    return "".join(json.dumps(row, ensure_ascii=False, allow_nan=allow_nan) + "\n" for row in rows)


def member(folder: str | Path, relative: str | None) -> Path | None:
    """A path that a result names, if it exists inside the run's folder."""
    folder = run_folder(folder).resolve()
    path = (folder / (relative or "")).resolve()
    return path if folder in path.parents and path.exists() else None


def load_classifier(folder: str | Path, result: Result) -> tuple[bytes | None, dict[str, bytes]]:
    """Give a result's `classifier` and `adapter`, as an `Outcome` has them."""
    names = (CLASSIFIER_FILE, *ADAPTER_FILES) if result.classifier else ()
    files = {name: file.read_bytes() for name in names if (file := member(folder, f"{result.classifier}/{name}"))}
    return files.pop(CLASSIFIER_FILE, None), files


def load_rows(folder: str | Path, result: Result, row_type: Any = dict) -> list[Any] | None:
    """A result's test rows, checked against a task's `row_type`, or None where only `results.json` was kept."""
    if (file := member(folder, result.rows_file)) is None:
        return None
    rows: list[Row] = []
    for number, line in enumerate(file.read_bytes().splitlines(), 1):
        parse(row_type, line, f"Row {number} of {file}", REMEDY)
        rows.append(json.loads(line))
    if len(rows) != result.rows:
        raise InputError(f"{file} has {len(rows)} rows, not {result.rows}. Run the evaluation again.")
    # Of the values, so that other line endings do no harm. A results dataset on the Hub has no hash in its names.
    named = re.search(r"-([0-9a-f]{12})\.jsonl$", str(result.rows_file))
    if named and named[1] != digest(_rows_text(rows, allow_nan=True)):
        raise InputError(f"{file} was changed after the run, and no longer matches its result. {REMEDY}")
    return rows


@dataclass(frozen=True)
class Outcome:
    result: Result
    rows: Sequence[Row] | None = None
    classifier: bytes | None = None
    """The content of its classifier.json."""
    adapter: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """The files beside it, for a classifier that trained an adapter."""


@dataclass(frozen=True, kw_only=True)
class OutputOptions(Options):
    title = "saving the results"

    output: str | Path | None = option(
        None,
        "The run's folder. Without it, a command takes the next free results/run-NNN, and Python writes nothing.",
        metavar="DIR",
    )
    overwrite: bool = option(False, "Replace the results that the folder already has.")

    @property
    def folder(self) -> Path | None:
        return None if self.output is None else Path(self.output).expanduser()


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


class RunFolder:
    """Saves a run's results as they come. Until the run has ended well, the same command may replace them."""

    def __init__(self, path: Path | None, overwrite: bool, command: str) -> None:
        """`path` is None for the next free folder. `command` is equal for runs that ask for the same."""
        self._path, self._command, self._saved = path, digest(command), 0
        marker = path / UNFINISHED if path else None
        resumes = bool(marker and marker.is_file() and marker.read_text(encoding="utf-8") == self._command)
        self._overwrite = overwrite or resumes
        check_output(path, self._overwrite)
        self._holds_other_run = bool(path and (path / RESULTS_FILE).exists() and not resumes)

    @property
    def path(self) -> Path:
        """The folder. One that the user did not name is made on first use."""
        self._path = self._path or _next_free_folder()
        return self._path

    def update(self, outcomes: Sequence[Outcome]) -> None:
        """Save the results so far. Another run's results stay until the end, so that a kill leaves either run whole."""
        if len(outcomes) > self._saved and not self._holds_other_run:
            save_run(outcomes, self.path, self._overwrite, self._command, adding=self._saved > 0)
            self._overwrite, self._saved = True, len(outcomes)

    def close(self, outcomes: Sequence[Outcome], complete: bool = True) -> Path:
        return save_run(outcomes, self.path, self._overwrite, None if complete else self._command)


def save_run(
    outcomes: Sequence[Outcome],
    folder: Path | None,
    overwrite: bool,
    unfinished: str | None = None,
    adding: bool = False,
) -> Path:
    """Replace all that an earlier run and its report wrote, and nothing else.

    Wherever this stops, `results.json` is the earlier one or the new one, and the files that it names are its own.
    `unfinished` is the text of that marker. With `adding`, results that are in the folder already keep their files.
    """
    folder = folder or _next_free_folder()
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        check_output(folder, overwrite)  # another run may have finished in the meantime
        replacing = (folder / RESULTS_FILE).exists()
        if unfinished:
            write_text(folder / UNFINISHED, unfinished)
        displaced = _replace(outcomes, folder, adding)
        if not unfinished:
            (folder / UNFINISHED).unlink(missing_ok=True)
        if replacing:
            remove_report(folder / "report")
            remove_report(folder)
        if displaced and not adding:  # An earlier classifier held a new one's usual name until now.
            _replace(outcomes, folder)
    return folder


def _replace(outcomes: Sequence[Outcome], folder: Path, adding: bool = False) -> bool:
    """Write beside the earlier results, switch to the new ones, and tidy up. Whether a classifier's name was taken."""
    earlier, displaced = _members(folder), False
    written: set[Path] = set()
    try:
        for outcome, label in zip(outcomes, labels([outcome.result for outcome in outcomes]), strict=True):
            result = outcome.result
            if adding and (files := _files_of([result], folder)):
                written |= files
                continue
            result.rows_file = result.classifier = None
            if outcome.rows is not None:
                written.add(save_rows(folder, result, outcome.rows, label.name).resolve())
            if outcome.classifier is not None:
                result.classifier = f"classifiers/{label.name}"
                usual = (folder / result.classifier / CLASSIFIER_FILE).resolve()
                if usual.exists() and (usual not in earlier or usual.read_bytes() != outcome.classifier):
                    displaced |= usual in earlier
                    result.classifier += f"-{digest(outcome.classifier)}"
                for name, content in {**outcome.adapter, CLASSIFIER_FILE: outcome.classifier}.items():
                    write_bytes(file := folder / result.classifier / name, content)
                    written.add(file.resolve())
        write_text(folder / RESULTS_FILE, results_json([outcome.result for outcome in outcomes]))
    except BaseException:
        _remove(written - _members(folder), folder)
        raise
    _remove(earlier - written, folder)
    return displaced


def _remove(files: set[Path], folder: Path) -> None:
    """Remove the files, and the folders that this leaves empty."""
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
    return _files_of(results, folder)


def _files_of(results: Sequence[Result | _Paths], folder: Path) -> set[Path]:
    names = [one.rows_file for one in results]
    names += [
        f"{one.classifier}/{name}" for one in results if one.classifier for name in (CLASSIFIER_FILE, *ADAPTER_FILES)
    ]
    return {path for name in names if (path := member(folder, name)) and path.is_file()}


def _next_free_folder() -> Path:
    folders = (Path("results") / f"run-{number:03}" for number in count(1))
    while True:
        try:
            (folder := next(folders)).mkdir(parents=True)
        except FileExistsError:
            continue
        return folder


@dataclass(frozen=True)
class _Manifest:
    files: Hashes


_MANIFEST_FORMAT = Format(
    _Manifest, 1, "The files beside it cannot be told from yours, so name another folder with `output=`."
)


def content_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read_manifest(folder: Path) -> Hashes:
    file = folder / MANIFEST
    return _MANIFEST_FORMAT.read(file).files if file.exists() else {}


def write_manifest(folder: Path, hashes: Hashes) -> None:
    write_bytes(folder / MANIFEST, _MANIFEST_FORMAT.dump({"files": hashes}))


def unedited(folder: Path, listed: Hashes) -> Hashes:
    """Find the listed files that are still as a report wrote them."""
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
