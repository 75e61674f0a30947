"""A run's folder: `results.json`, and a file of rows for each result."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from connectives.dataset_scripts.digests import digest
from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.files import write_text
from connectives.dataset_scripts.stored import Format, check, damaged, parse
from connectives.harness.results.result import Result

RESULTS_FILE = "results.json"
REMEDY = "Restore it, or run the evaluation again."

Row = dict[str, Any]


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


def load_results(path: str | Path) -> list[Result]:
    """The results of a run, given its folder or the file."""
    if not (file := results_file(path)).is_file():
        raise InputError(f"There is no {file}. Name the folder that a run was saved in.")
    results = FORMAT.read(file).results
    for index, result in enumerate(results):
        check(_Provenance, result.provenance, str(file), REMEDY, f"results.{index}.provenance")
        if result.headline not in result.metrics:
            raise damaged(str(file), f"results.{index}.metrics", f"the headline {result.headline} is missing", REMEDY)
        if not result.models:
            raise damaged(str(file), f"results.{index}.models", "there are none", REMEDY)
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


def load_rows(folder: str | Path, result: Result, row_type: type = dict) -> list[Row] | None:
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
