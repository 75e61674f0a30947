"""Add a run to a results dataset, which is itself a run's folder with a leaderboard beside it."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from connectives.dataset_scripts.errors import InputError
from connectives.harness.hub.access import Account, check_name
from connectives.harness.hub.attempts import persist
from connectives.harness.hub.entries import Entry, public_entries
from connectives.harness.hub.leaderboard import TABLE, leaderboard_files
from connectives.harness.hub.repo import Files, Repo, Snapshot
from connectives.harness.results.result import Result
from connectives.harness.results.store import FORMAT, RESULTS_FILE, Row, load_results, load_rows

log = logging.getLogger(__name__)


def results_repo(name: str, public: bool) -> Repo:
    """The results dataset of this name, once it is known that a run can be added to it. Nothing is created."""
    check_name(name)
    repo = Repo.named(Account.sign_in(), name, "dataset", public, TABLE)
    if (snapshot := repo.check()) is not None:
        persist(repo.id, partial(_stored, snapshot))
    return repo


def read_run(folder: Path) -> list[Result]:
    results = load_results(folder)
    if not results or any(result.headline not in result.metrics for result in results):
        raise InputError(f"{folder} has no complete results. Run the evaluation again.")
    return results


def push_results(repo: Repo, folder: Path, results: Sequence[Result], with_rows: bool) -> list[Entry]:
    """Add the results that the repository does not have yet, and return all of the run's as they were published."""
    entries = public_entries(repo.account.api, results)
    rows: dict[str, bytes] = {}
    for entry, result in zip(entries, results, strict=True):
        if with_rows and (content := _rows(folder, result)) is not None:
            rows[entry.id] = content
    tasks = ", ".join(dict.fromkeys(entry.result.task for entry in entries if entry.result.config)) or "own data"
    repo.update(partial(_plan, entries, rows), f"Add results on {tasks}")
    return entries


def _rows(folder: Path, result: Result) -> bytes | None:
    rows = load_rows(folder, result)
    if _is_restricted(result, rows or []):
        log.warning("Left out the rows of %s: argmin's sentences may not be passed on.", result.name)
        return None
    if rows is None:
        raise InputError(f"{folder} does not have the rows of {result.name}. Restore them, or leave out --push-rows.")
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def _is_restricted(result: Result, rows: Sequence[Row]) -> bool:
    if (corpus := result.config) is not None:
        return not corpus.redistributable
    from connectives.dataset_scripts.argmin import CLAIMS

    # A built copy of argmin can come back through --data, under any name. Its claims give it away.
    return bool(rows) and all(row.get("claim") in CLAIMS.values() for row in rows)


def _stored(snapshot: Snapshot) -> list[tuple[dict[str, Any], Entry]]:
    """Each result on the Hub, also as it was written, since a later release may have added fields."""
    if not (content := snapshot.versioned(RESULTS_FILE, FORMAT)):
        if TABLE in snapshot.files:
            raise snapshot.damaged(RESULTS_FILE)
        return []
    path = snapshot.path(RESULTS_FILE)
    try:
        pairs = zip(content["results"], read_run(path) if content["results"] else [], strict=True)
        return [(written, Entry(written["id"], result)) for written, result in pairs]
    except (InputError, KeyError) as error:
        raise snapshot.damaged(RESULTS_FILE) from error


def _plan(new: Sequence[Entry], rows: dict[str, bytes], snapshot: Snapshot) -> Files:
    stored = {entry.id: (written, entry) for written, entry in _stored(snapshot)}
    for entry in new:
        stored.setdefault(entry.id, ({"id": entry.id, **asdict(entry.result)}, entry))
    files = {_rows_file(id): content for id, content in rows.items()}
    records, entries = [], []
    for id, (written, entry) in stored.items():
        # Rows that the owner deleted on the Hub drop out of the card, which would otherwise not load.
        rows_file = _rows_file(id) if id in rows or _rows_file(id) in snapshot.files else None
        records.append(written | {"rows_file": rows_file})
        entries.append(Entry(id, replace(entry.result, rows_file=rows_file)))
    content = json.dumps({"format": FORMAT, "results": records}, ensure_ascii=False, indent=1)
    return {**files, RESULTS_FILE: f"{content}\n".encode(), **leaderboard_files(entries, snapshot.repo_id)}


def _rows_file(id: str) -> str:
    return f"rows/{id}.jsonl"
