"""Keep each result of a results dataset once, whatever its model's path, and only the fullest run of all tasks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from connectives.files import digest
from ..results.result import Result
from .entries import CONTENT_HASH, HubResult
from .privacy import public_provenance


def measurement(result: Result) -> str:
    """Equal for the same numbers from the same weights, rows and settings."""
    settings = public_provenance(result.provenance)
    settings = {name: settings[name] for name in settings.keys() - {"models", "data", "version"}}
    return digest([_weights(result), result.test_set, result.recipe, settings, result.metrics])


def _weights(result: Result) -> list[str]:
    return [at if CONTENT_HASH.fullmatch(at) else f"{name}@{at}" for name, at in result.pinned_models]


def without_repeats(entries: Sequence[HubResult]) -> list[HubResult]:
    """Of equal results, keep those in runs of all tasks, or else the first one with rows, or else the first one."""
    entries = leave_suites(entries, _superseded(entries))
    equal = defaultdict(list)
    for entry in entries:
        equal[measurement(entry.result)].append(entry)
    kept = {}
    for same in equal.values():
        with_rows = next((one for one in same if one.result.rows_file), same[0])
        for entry in [one for one in same if one.result.suite] or [with_rows]:
            rows_file = entry.result.rows_file or with_rows.result.rows_file
            kept[entry.id] = replace(entry, result=replace(entry.result, rows_file=rows_file))
    return [kept[entry.id] for entry in entries if entry.id in kept]


def leave_suites(entries: Sequence[HubResult], runs: set[str]) -> list[HubResult]:
    """Make the results of these runs of all tasks ordinary ones, with no overall score."""
    return [
        replace(one, result=replace(one.result, suite=None))
        if one.result.suite and one.result.suite.run in runs
        else one
        for one in entries
    ]


def _superseded(entries: Sequence[HubResult]) -> set[str]:
    """The runs of all tasks that repeat an earlier one, or that skipped tasks which another run of the model has."""
    runs: dict[str, dict[str, Result]] = defaultdict(dict)
    for result in (entry.result for entry in entries):
        if result.suite:
            runs[result.suite.run][result.task] = result

    def setup(result: Result) -> object:
        return _weights(result), result.provenance.get("method"), result.test_set, result.suite and result.suite.version

    def supersedes(new: str, old: str, is_earlier: bool) -> bool:
        if runs[old].keys() < runs[new].keys():
            return all(setup(result) == setup(runs[new][task]) for task, result in runs[old].items())
        return is_earlier and measurements[new] == measurements[old]

    measurements = {run: set(map(measurement, results.values())) for run, results in runs.items()}
    return {old for i, old in enumerate(runs) for j, new in enumerate(runs) if supersedes(new, old, j < i)}
