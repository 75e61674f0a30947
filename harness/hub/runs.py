"""Add a run to a results dataset, which is itself a run's folder with a leaderboard beside it."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from connectives.dataset_scripts.corpora import argmin, semeval
from connectives.errors import InputError
from connectives.files import Format
from ..results.result import Result
from ..results.store import FORMAT, OWN_COLUMNS, RESULTS_FILE, Row, load_rows
from ..tasks.registry import checked_results
from .entries import HubResult, public_entries, without_cells
from .leaderboard import TABLE, leaderboard_files
from .repo import Account, DryRun, Files, Repo, Snapshot, check_name
from .retrying import retry

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Written:
    results: list[dict[str, Any]]


def results_repo(name: str, public: bool, token: str | None = None, dry_run: DryRun | None = None) -> Repo:
    """The results dataset of this name, once it is known that a run can be added to it. Nothing is created."""
    check_name(name)
    repo = Repo.named(Account.sign_in(token, dry_run), name, "dataset", public, TABLE)
    if (snapshot := repo.check()) is not None:
        retry(repo.id, partial(_stored, snapshot))
    return repo


def read_run(folder: Path) -> list[Result]:
    if not (results := checked_results(folder)):
        raise InputError(f"{folder} has no results. Run the evaluation again.")
    return results


def push_results(repo: Repo, folder: Path, results: Sequence[Result], with_rows: bool) -> list[HubResult]:
    """Add the results that the repository does not have yet, and return all of the run's as they were published."""
    entries = public_entries(repo.account.api, results)
    rows: dict[str, bytes] = {}
    for entry, result in zip(entries, results, strict=True):
        if with_rows and (content := _rows(folder, result)) is not None:
            rows[entry.id] = content
    entries = [entry if entry.id in rows else replace(entry, result=without_cells(entry.result)) for entry in entries]
    tasks = ", ".join(dict.fromkeys(entry.result.task for entry in entries if entry.result.config)) or "own data"
    repo.update(partial(_plan, entries, rows), f"Add results on {tasks}")
    return entries


def _rows(folder: Path, result: Result) -> bytes | None:
    rows = load_rows(folder, result)
    if _is_restricted(result, rows or []):
        log.warning("Left out the rows of %s: its texts may not be passed on.", result.name)
        return None
    if rows is None:
        raise InputError(f"{folder} does not have the rows of {result.name}. Restore them, or leave out `push_rows=`.")
    # The user's other columns may say who took part.
    public = ({key: row[key] for key in row if key != OWN_COLUMNS} for row in rows)
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in public).encode()


def _is_restricted(result: Result, rows: Sequence[Row]) -> bool:
    if (corpus := result.config) is not None:
        return not corpus.redistributable
    # A built copy can come back through `data=`, under any name. Its claims or targets give it away.
    claims = {row.get("claim") for row in rows}
    return bool(rows) and any(claims <= {*known.values()} for known in (argmin.CLAIMS, semeval.TARGETS))


def _stored(snapshot: Snapshot) -> list[tuple[dict[str, Any], HubResult]]:
    """Each result on the Hub, also as it was written, since a later release may have added fields."""
    if (stored := snapshot.stored(RESULTS_FILE, Format(_Written, FORMAT.version, FORMAT.remedy))) is None:
        if TABLE in snapshot.files:
            raise snapshot.damaged(RESULTS_FILE)
        return []
    try:
        pairs = zip(stored.results, checked_results(snapshot.path(RESULTS_FILE)), strict=True)
        return [(written, HubResult(written["id"], result)) for written, result in pairs]
    except KeyError as error:
        raise snapshot.damaged(RESULTS_FILE) from error


def _plan(new: Sequence[HubResult], rows: dict[str, bytes], snapshot: Snapshot) -> Files:
    stored = {entry.id: (written, entry) for written, entry in _stored(snapshot)}
    for entry in new:
        # Rows that come later bring along what was withheld without them.
        if entry.id not in stored or entry.id in rows:
            written = stored[entry.id][0] if entry.id in stored else {"id": entry.id}
            stored[entry.id] = written | asdict(entry.result), entry
    files = {_rows_file(id): content for id, content in rows.items()}
    records, entries = [], []
    for id, (written, entry) in stored.items():
        # Rows that the owner deleted on the Hub drop out of the card, which would otherwise not load.
        rows_file = _rows_file(id) if id in rows or _rows_file(id) in snapshot.files else None
        records.append(written | {"rows_file": rows_file})
        entries.append(HubResult(id, replace(entry.result, rows_file=rows_file)))
    return {**files, RESULTS_FILE: FORMAT.dump({"results": records}), **leaderboard_files(entries, snapshot.repo_id)}


def _rows_file(id: str) -> str:
    return f"rows/{id}.jsonl"
