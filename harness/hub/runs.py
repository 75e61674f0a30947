"""Add results to a results dataset, or remove some. It is itself a run's folder with a leaderboard beside it."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from connectives.errors import InputError
from connectives.files import Format
from ..results.result import Result
from ..results.store import FORMAT, RESULTS_FILE, Row, load_rows
from ..tasks.registry import checked_results
from .entries import HubResult, public_entries
from .leaderboard import TABLE, leaderboard_files
from .privacy import public_result, public_rows, restricted_rows
from .repeats import leave_suites, without_repeats
from .repo import Account, DryRun, Files, Repo, Snapshot, check_name
from .retrying import retry

log = logging.getLogger(__name__)

# By id, each result on the Hub, also as it was written, since a later release may have added fields.
_Records = dict[str, tuple[dict[str, Any], HubResult]]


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
    entries, files = [], {}
    for entry, result in zip(public_entries(repo.account.api, results), results, strict=True):
        rows = _rows(folder, result) if with_rows else []
        public = public_result(entry.result, rows)
        if result.conditions and not public.conditions:
            log.warning("Left out the conditions of %s: their values are cells that do not go up.", result.name)
        if rows:
            public.rows_file = f"rows/{entry.id}.jsonl"
            files[public.rows_file] = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()
        entries.append(HubResult(entry.id, public))
    tasks = ", ".join(dict.fromkeys(entry.result.task for entry in entries if entry.result.config)) or "own data"
    repo.update(partial(_adding, entries, files), f"Add results on {tasks}")
    return entries


def remove_results(name: str, ids: Sequence[str], token: str | None = None) -> str:
    """Take results and their rows out of a results dataset, and give its URL. Its history keeps them."""
    repo = Repo.named(Account.sign_in(token), name, "dataset", None, TABLE)
    if (snapshot := repo.check()) is None:
        raise InputError(f"There is no results dataset {repo.id}. Check the name.")
    stored = retry(repo.id, partial(_stored, snapshot)).values()
    if unknown := [id for id in ids if not any(id in _ids(entry) for _, entry in stored)]:
        raise InputError(f"{repo.id} has no result {unknown[0]!r}, so none was removed. Copy the id from {repo.url}.")
    return repo.update(partial(_removing, set(ids)), f"Remove {', '.join(ids)}")


def _ids(entry: HubResult) -> set[str]:
    """Its own id, and the id of any run of all tasks that it belongs to."""
    return {entry.id, entry.result.suite.run} if entry.result.suite else {entry.id}


def _rows(folder: Path, result: Result) -> list[Row]:
    rows = load_rows(folder, result)
    if count := restricted_rows(result, rows or []):
        log.warning(
            "Left out the rows of %s: %s of %s look like a corpus whose texts may not be passed on.",
            *(result.name, f"{count:,}", f"{result.rows:,}"),
        )
        return []
    if rows is None:
        raise InputError(f"{folder} does not have the rows of {result.name}. Restore them, or leave out `push_rows=`.")
    return public_rows(rows)


def _stored(snapshot: Snapshot) -> _Records:
    if (stored := snapshot.stored(RESULTS_FILE, Format(_Written, FORMAT.version, FORMAT.remedy))) is None:
        if TABLE in snapshot.files:
            raise snapshot.damaged(RESULTS_FILE)
        return {}
    records = {}
    for written, result in zip(stored.results, checked_results(snapshot.path(RESULTS_FILE)), strict=True):
        if "id" not in written:
            raise snapshot.damaged(RESULTS_FILE)
        # Rows that the owner deleted on the Hub drop out of the card, which would otherwise not load.
        result.rows_file = result.rows_file if result.rows_file in snapshot.files else None
        records[written["id"]] = written, HubResult(written["id"], result)
    return records


def _adding(new: Sequence[HubResult], rows: dict[str, bytes], snapshot: Snapshot) -> Files:
    records = _stored(snapshot)
    for entry in new:
        written, stored = records.get(entry.id, (dict[str, Any](id=entry.id), None))
        # Rows that come later bring along what was withheld without them.
        if stored is None or entry.result.rows_file:
            records[entry.id] = written | asdict(entry.result), entry
        elif entry.result.suite and not stored.result.suite:  # its run was incomplete after a removal
            stored.result.suite, written["suite"] = entry.result.suite, asdict(entry.result.suite)
    return _files(records, [entry for _, entry in records.values()], rows, snapshot)


def _removing(ids: set[str], snapshot: Snapshot) -> Files:
    records = _stored(snapshot)
    removed = [entry.result for _, entry in records.values() if _ids(entry) & ids]
    kept = [entry for _, entry in records.values() if not _ids(entry) & ids]
    return _files(records, leave_suites(kept, {one.suite.run for one in removed if one.suite}), {}, snapshot)


def _files(records: _Records, entries: Sequence[HubResult], rows: dict[str, bytes], snapshot: Snapshot) -> Files:
    """Give the changes after which the repository holds just these entries, and no rows of the other records."""
    entries = without_repeats(entries)
    used = {entry.result.rows_file for entry in entries}
    idle = {entry.result.rows_file for _, entry in records.values()} - used
    written = [
        records[entry.id][0] | {"rows_file": entry.result.rows_file} | ({} if entry.result.suite else {"suite": None})
        for entry in entries
    ]
    return {
        **{name: content for name, content in rows.items() if name in used},
        **{name: None for name in sorted(snapshot.files) if name in idle},
        RESULTS_FILE: FORMAT.dump({"results": written}),
        **leaderboard_files(entries, snapshot.repo_id),
    }
