"""The two views of a results dataset: the table that `load_dataset` reads, and the card that ranks it."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from connectives.cards import render
from connectives.files import digest
from ..display.verdict import direction, has_model, is_baseline, method_of
from ..results.result import Metrics, Suite
from ..tasks.registry import TASKS, task_of
from ..tasks.suite import SuiteRun, suite_runs
from .entries import HubResult
from .repeats import measurement
from .repo import CARD, ROWS_PREFIX, dump_yaml, is_hub_id

TABLE = "leaderboard.jsonl"

_ENDS = {"": "value", "_low": "low", "_high": "high"}  # of the columns for one estimate

_COLUMNS = {
    "id": {"dtype": "string"},
    "task": {"dtype": "string"},
    "kind": {"dtype": "string"},
    "user_data": {"dtype": "bool"},
    "models": {"list": "string"},
    "recipe": {"dtype": "string"},
    "baseline": {"dtype": "bool"},
    "method": {"dtype": "string"},
    "variant": {"dtype": "string"},
    "rows": {"dtype": "int64"},
    "headline": {"dtype": "string"},
    "value": {"dtype": "float64"},
    "low": {"dtype": "float64"},
    "high": {"dtype": "float64"},
    "interval_unit": {"dtype": "string"},
    "warnings": {"list": "string"},
    "signature": {"dtype": "string"},
    "rows_config": {"dtype": "string"},
    "suite_version": {"dtype": "int64"},
}


def leaderboard_files(entries: Sequence[HubResult], repo_id: str) -> dict[str, bytes]:
    known = Metrics()
    for task in TASKS.values():
        known.update(task.metrics)
    metrics = known.in_order(name for entry in entries for name in entry.result.shown)
    table = "".join(json.dumps(_row(entry, metrics), ensure_ascii=False) + "\n" for entry in entries)
    numbers = {f"{name}{end}": {"dtype": "float64"} for name in [*metrics, *Suite.SCORES] for end in _ENDS}
    with_rows = [entry for entry in entries if entry.result.rows_file]
    metadata = {
        "pretty_name": "Connectives results",
        "tags": ["connectives", "leaderboard", "evaluation"],
        "configs": [
            # `datasets` keys its cache of a downloaded folder by this metadata, and not by the files.
            _config("default", "train", TABLE) | {"description": f"One row for each result (content {digest(table)})"},
            *(_config(_rows_config(entry), "test", entry.result.rows_file) for entry in with_rows),
        ],
        # Declared, because a column that is null in every row has no type to infer.
        "dataset_info": [
            {"config_name": "default", "features": [{"name": n, **type} for n, type in (_COLUMNS | numbers).items()]}
        ],
    }
    boards: dict[tuple[object, ...], list[HubResult]] = {}
    # Two runs of all tasks can share a result, as when a limit does not cut its task.
    for entry in {measurement(entry.result): entry for entry in entries}.values():
        boards.setdefault(entry.result.test_set, []).append(entry)
    card = render(
        "results.md.jinja",
        metadata=dump_yaml(metadata),
        repo_id=repo_id,
        suites=_suites(entries),
        boards=[_board(board) for board in sorted(boards.values(), key=lambda board: board[0].result.place)],
        rows=[(_rows_config(entry), entry.result, entry.result.config) for entry in with_rows],
        is_hub_id=is_hub_id,
        has_model=has_model,
        is_baseline=is_baseline,
        method_of=method_of,
        task_of=task_of,
    )
    return {TABLE: table.encode(), CARD: card.encode()}


def _rows_config(entry: HubResult) -> str:
    return ROWS_PREFIX + entry.id


def _config(name: str, split: str, path: str | None) -> dict[str, Any]:
    return {"config_name": name, "data_files": [{"split": split, "path": path}]}


def _row(entry: HubResult, metrics: Sequence[str]) -> dict[str, Any]:
    result = entry.result
    fields = vars(result) | asdict(result.metrics[result.headline])
    fields |= {
        "id": entry.id,
        "baseline": is_baseline(result),
        "method": method_of(result) or None,
        "rows_config": _rows_config(entry) if result.rows_file else None,
        "suite_version": result.suite and result.suite.version,
    }
    row = {name: fields[name] for name in _COLUMNS}
    estimates = result.shown | (result.suite.scores if result.suite else {})
    for name in [*metrics, *Suite.SCORES]:
        for end, part in _ENDS.items():
            row[name + end] = getattr(estimates.get(name), part, None)
    return row


def _suites(entries: Sequence[HubResult]) -> dict[str, list[SuiteRun]]:
    """The runs of all tasks by version, limit and seed, so that each table ranks scores on the same rows."""

    def sample(run: SuiteRun) -> str:
        cut = [result.provenance for result in run.results.values() if result.test_set.sample]
        return f", limit={cut[0]['limit']}, seed={cut[0].get('seed')}" if cut else ""

    def rank(run: SuiteRun) -> tuple[object, ...]:
        scores = [run.suite.scores.get(name) for name in Suite.SCORES]
        return -run.suite.version, sample(run), [-one.value if one else float("inf") for one in scores], run.system

    tables: dict[str, list[SuiteRun]] = {}
    for run in sorted(suite_runs([entry.result for entry in entries]), key=rank):
        tables.setdefault(f"{run.suite.version}{sample(run)}", []).append(run)
    return tables


def _board(entries: Sequence[HubResult]) -> dict[str, Any]:
    """Results on the same test rows, best first."""
    results = [entry.result for entry in entries]
    task = task_of(results[0])
    metric = task.metrics.fair_to(results) or results[0].headline

    def rank(entry: HubResult) -> tuple[float, str]:
        estimate = entry.result.shown.get(metric)
        return (-direction(task.metrics, metric) * estimate.value if estimate else float("inf"), entry.id)

    ranked = sorted(entries, key=rank)
    first, present = ranked[0].result, task.metrics.in_order(name for result in results for name in result.shown)
    warnings: dict[str, list[str]] = {}
    for entry in ranked:
        for warning in entry.result.warnings:
            warnings.setdefault(warning, []).append(entry.id)
    return {
        "first": first,
        "corpus": first.config,
        "metric": metric,
        "others": [name for name in present if name != metric and task.metrics[name].on_card],
        "metrics": task.metrics,
        "recipes": any(result.recipe for result in results),
        "entries": ranked,
        "baselines": {
            task.metrics.baseline_name(name): values[metric]
            for name, values in first.baselines.items()
            if metric in values and name not in task.metrics.controls  # those differ from model to model
            if not any(is_baseline(result) and result.recipe == name for result in results)
        },
        "warnings": warnings,
    }
