"""A run's folder: `results.json`, and a file of rows for each result."""

import json
from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from connectives.dataset_scripts.digests import digest
from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.files import write_text
from connectives.harness.results.result import Estimate, Result

FORMAT = 1
RESULTS_FILE = "results.json"

Row = dict[str, Any]


def results_json(results: Sequence[Result]) -> str:
    content = {"format": FORMAT, "results": [asdict(result) for result in results]}
    return json.dumps(content, ensure_ascii=False, indent=1, allow_nan=False) + "\n"


def run_folder(path: str | Path) -> Path:
    """The folder, given either it or its `results.json`."""
    path = Path(path)
    return path.parent if path.is_file() else path


def load_results(path: str | Path) -> list[Result]:
    """The results of a run, given its folder or the file."""
    file = Path(path) if Path(path).is_file() else Path(path) / RESULTS_FILE
    if not file.is_file():
        raise InputError(f"There is no {file}. Name the folder that `connectives run --output` wrote.")
    try:
        content = json.loads(file.read_bytes())
        version = content["format"]
        results = [_result(entry) for entry in content["results"]] if version == FORMAT else None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{file} is damaged or not a results file ({error!r}). Run the evaluation again.") from error
    if results is None:
        raise InputError(f"{file} has format {version}, and this version reads {FORMAT}. Upgrade connectives.")
    return results


def _result(entry: dict[str, Any]) -> Result:
    known = {field.name: entry[field.name] for field in fields(Result) if field.name in entry}
    known["metrics"] = {name: Estimate(**estimate) for name, estimate in entry["metrics"].items()}
    return Result(**known)


def save_rows(folder: Path, result: Result, rows: Sequence[Row]) -> None:
    """The file's name holds a hash, so the rows of the results being replaced stay whole until they are."""
    text = "".join(json.dumps(row, ensure_ascii=False, allow_nan=False) + "\n" for row in rows)
    result.rows_file = f"rows/{result.name}-{digest(text)}.jsonl"
    write_text(folder / result.rows_file, text)


def member(folder: str | Path, relative: str | None) -> Path | None:
    """A path that a result names, if it exists inside the run's folder."""
    folder = run_folder(folder).resolve()
    path = (folder / (relative or "")).resolve()
    return path if folder in path.parents and path.exists() else None


def load_rows(folder: str | Path, result: Result) -> list[Row] | None:
    """A result's test rows, or None where only `results.json` was kept."""
    if (file := member(folder, result.rows_file)) is None:
        return None
    try:
        rows = [json.loads(line) for line in file.read_bytes().splitlines()]
    except ValueError as error:
        raise InputError(f"{file} is damaged ({error}). Run the evaluation again.") from error
    if len(rows) != result.rows:
        raise InputError(f"{file} has {len(rows)} rows, not {result.rows}. Run the evaluation again.")
    return rows
