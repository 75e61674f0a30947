"""Whether one result is better than another."""

import logging
from dataclasses import dataclass
from pathlib import Path

from connectives.dataset_scripts.errors import InputError, unknown_name
from connectives.harness.results.bootstrap import Difference, paired_test
from connectives.harness.results.measures import FEWEST_GROUPS, STATISTICS, groups
from connectives.harness.results.ranking import fair_metric
from connectives.harness.results.result import Result
from connectives.harness.results.store import Row, load_rows

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Side:
    folder: Path
    result: Result

    def rows(self) -> list[Row]:
        if (rows := load_rows(self.folder, self.result)) is None:
            raise InputError(
                f"{self.folder} has no rows file for {self.result.name}, and a paired test needs the rows."
            )
        return sorted(rows, key=lambda row: row["id"])


def compare(first: Side, second: Side, metric: str | None = None, seed: int = 0) -> tuple[str, Difference]:
    """The paired bootstrap test, by default of a headline metric that is fair to both."""
    one, other = first.result, second.result
    rows = first.rows(), second.rows()
    identity = ("id", "label", "claim", "premise", "masked")
    items = [[[row.get(key) for key in identity] for row in side] for side in rows]
    if items[0] != items[1]:
        raise InputError(
            f"{one.name} and {other.name} do not have the same test rows. Use the same data, --limit and --seed."
        )
    resampled = groups(one.interval_unit, rows[0])
    if (count := len(set(resampled))) < FEWEST_GROUPS:
        raise InputError(
            f"A bootstrap over {count} {one.interval_unit}s means nothing, and {FEWEST_GROUPS} is the least. "
            "Add rows, raise --limit, or put more rows in test with a split column."
        )
    metric = metric or fair_metric([one, other]) or one.headline
    if metric in one.biased + other.biased:
        log.warning("Unequal token counts bias %s, so this test says little about the models.", metric)
    ours, theirs = (STATISTICS[one.kind](side) for side in rows)
    if metric not in ours or metric not in theirs:
        raise unknown_name("metric", metric, [name for name in ours if name in theirs])
    if metric == "unseen_premise_macro_f1" and any(
        a["seen_premise"] != b["seen_premise"] for a, b in zip(*rows, strict=True)
    ):
        raise InputError(f"{one.name} and {other.name} were trained on different premises. Compare macro_f1.")
    return metric, paired_test(ours[metric], theirs[metric], resampled, seed)
