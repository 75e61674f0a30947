"""The paired test of each of a group's results against its best."""

from connectives.dataset_scripts.errors import InputError
from connectives.harness.display.groups import Group, Listing
from connectives.harness.tasks.comparison import Side, compare

LEVEL = 0.05

PValues = dict[str, float]  # by an entry's label, for those that could be tested


def against_best(group: Group) -> PValues:
    best, *others = group.entries
    found = {entry.label: _p_value(best, entry, group.metric) for entry in others if group.metric}
    return {label: p_value for label, p_value in found.items() if p_value is not None}


def _p_value(best: Listing, other: Listing, metric: str | None) -> float | None:
    if not (best.has_rows and other.has_rows):
        return None
    first, second = (Side(entry.folder, entry.result, entry.label) for entry in (best, other))
    try:
        return compare(first, second, metric)[1].p_value
    except InputError:  # too few to resample, or not the same rows
        return None
