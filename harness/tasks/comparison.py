"""Whether one result is better than another."""

import logging
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from connectives.dataset_scripts.errors import InputError, unknown_name
from connectives.harness.results.bootstrap import Difference, paired_test
from connectives.harness.results.measures import FEWEST_GROUPS
from connectives.harness.results.result import Result
from connectives.harness.results.store import Row, load_rows
from connectives.harness.tasks.registry import checked_results, task_of

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Side:
    folder: Path
    result: Result

    def rows(self) -> list[Row]:
        if (rows := load_rows(self.folder, self.result, task_of(self.result).row_type)) is None:
            raise InputError(
                f"{self.folder} has no rows file for {self.result.name}, and a paired test needs the rows."
            )
        return sorted(rows, key=lambda row: row["id"])


def compare(first: Side, second: Side, metric: str | None = None, seed: int = 0) -> tuple[str, Difference]:
    """The paired bootstrap test, by default of a headline metric that is fair to both."""
    one, other = first.result, second.result
    rows, task = (first.rows(), second.rows()), task_of(one)
    identity = ("id", "label", "claim", "premise", "masked")
    items = [[[row.get(key) for key in identity] for row in side] for side in rows]
    if items[0] != items[1]:
        raise InputError(
            f"{one.name} and {other.name} do not have the same test rows. Use the same data, `limit=` and `seed=`."
        )
    resampled = task.groups(one.interval_unit, rows[0])
    if (count := len(set(resampled))) < FEWEST_GROUPS:
        raise InputError(
            f"A bootstrap over {count} {one.interval_unit}s means nothing, and {FEWEST_GROUPS} is the least. "
            "Add rows, raise `limit=`, or put more rows in test with a split column."
        )
    metric = metric or task.metrics.fair_to([one, other]) or one.headline
    if metric in one.biased + other.biased:
        log.warning("Unequal token counts bias %s, so this test says little about the models.", metric)
    ours, theirs = (task.statistics(side) for side in rows)
    if metric not in ours or metric not in theirs:
        raise unknown_name("metric", metric, [name for name in ours if name in theirs])
    task.check_comparable(metric, *rows)
    return metric, paired_test(ours[metric], theirs[metric], resampled, seed)


def matching(folder: Path, text: str) -> list[Side]:
    """The results with rows whose name has the text."""
    results = [result for result in checked_results(folder) if result.rows_file]
    if not (found := [result for result in results if text.lower() in result.name.lower() or [text] == result.models]):
        raise InputError(f"No result in {folder} has {text!r} in its name: {', '.join(one.name for one in results)}.")
    return [Side(folder, result) for result in found]


def comparable(firsts: list[Side], seconds: list[Side]) -> list[tuple[Side, Side]]:
    """Each two different results on the same test rows, once."""
    pairs: dict[frozenset[tuple[Path, str]], tuple[Side, Side]] = {}
    for one, two in product(firsts, seconds):
        key = frozenset((side.folder, side.result.signature) for side in (one, two))
        if one.result.test_set == two.result.test_set and len(key) == 2:
            pairs.setdefault(key, (one, two))
    if not pairs:
        names = ", ".join(dict.fromkeys(side.result.name for side in firsts + seconds))
        raise InputError(
            f"These results do not have the same test rows: {names}. Use one task, one `limit=` and `seed=`."
        )
    return list(pairs.values())
