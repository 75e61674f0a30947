"""The metrics of so/but, as statistics over a result's rows."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from connectives.harness.results.bootstrap import Matrix, Statistic
from connectives.harness.results.measures import auc, macro_f1, share
from connectives.harness.results.metrics import Metric, Metrics
from connectives.harness.results.store import Row

METRICS = Metrics(
    macro_f1=Metric(
        "macro-F1", "the mean of the causal and the concessive items' F1", raw=True, further=True, on_card=True
    ),
    preference_accuracy=Metric(
        "item",
        "how often the intended connective is the more probable of so and but, where an item is two clauses after "
        "one context",
        raw=True,
        on_card=True,
    ),
    pair_accuracy=Metric(
        "pair",
        "how often both items of a pair, the same clauses after a causal and after a concessive context, are right",
        raw=True,
        on_card=True,
    ),
    scenario_accuracy=Metric(
        "scenario", "how often all items of a scenario, the pairs that share a first clause, are right", raw=True
    ),
    shift_accuracy=Metric(
        "shift",
        "how often the causal context raises so against but more than the concessive context does, whichever word wins",
        fair=True,
        on_card=True,
    ),
    scenario_shift_accuracy=Metric("scenario shift", "how often all pairs of a scenario shift the right way"),
    calibrated_accuracy=Metric(
        "calibrated",
        "how often an item is right after subtracting its log-odds without the context",
        fair=True,
        on_card=True,
    ),
    mean_calibrated_accuracy=Metric(
        "mean-calibrated", "how often an item is right after subtracting the mean log-odds of all items", fair=True
    ),
    auc=Metric(
        "AUC",
        "how often a causal item favours so more than a concessive item does, of the same pair or another",
        fair=True,
        on_card=True,
    ),
    so_rate=Metric("rate of so", "how often the causal connective wins, where 0.5 is balanced", raw=True, further=True),
    four_way_accuracy=Metric(
        "four-way",
        "how often the intended connective is the most probable of the participants' four options",
        raw=True,
        further=True,
    ),
    calibrated_four_way_accuracy=Metric(
        "calibrated four-way", "the four-way choice after subtracting each score without the context", further=True
    ),
    top3_connective_share=Metric(
        "connectives in top 3", "the share of the three most probable words that are connectives", further=True
    ),
)


def scenarios(rows: Sequence[Row]) -> list[str]:
    return [row["scenario_id"] for row in rows]


def _all_of(rows: Sequence[Row], key: str, right: Any) -> Statistic:
    """The share of groups whose rows are all right. A group counts at its first row."""
    _, first, group = np.unique([row[key] for row in rows], return_index=True, return_inverse=True)
    counted = np.isin(np.arange(len(rows)), first)
    return share(counted & (np.bincount(group, ~right) == 0)[group], counted)


def offset_free_statistics(labels: Any, log_odds: Matrix) -> dict[str, Statistic]:
    """Those that need neither pairs nor a second pass to cancel a constant liking for one connective."""
    signs, offsets = 2 * labels - 1, log_odds - log_odds[0]  # so that equal log-odds equal their mean exactly

    def calibrated(weights: Matrix) -> Matrix:
        shares = weights / weights.sum(axis=1, keepdims=True)
        right = signs * (offsets - (shares @ offsets)[:, None]) > 0
        return np.asarray(np.average(right, axis=1, weights=weights))

    return {
        "mean_calibrated_accuracy": Statistic(len(labels), calibrated),
        "auc": auc(log_odds, labels == 1, labels == 0),
    }


def preference_statistics(rows: Sequence[Row]) -> dict[str, Statistic]:
    labels, log_odds = (np.array([row[key] for row in rows]) for key in ("label", "log_odds"))
    signs = 2 * labels - 1
    right = signs * log_odds > 0
    shifts: dict[str, float] = defaultdict(float)
    for row, signed in zip(rows, signs * log_odds, strict=True):
        shifts[row["pair_id"]] += signed
    shifted = np.array([shifts[row["pair_id"]] > 0 for row in rows])
    statistics = {
        "preference_accuracy": share(right),
        "pair_accuracy": _all_of(rows, "pair_id", right),
        "shift_accuracy": share(shifted),
        "calibrated_accuracy": share(signs * [row["calibrated_log_odds"] for row in rows] > 0),
        **offset_free_statistics(labels, log_odds),
        "macro_f1": macro_f1(labels, right),
        "so_rate": share(log_odds > 0),
    }
    if len({row["scenario_id"] for row in rows}) < len(shifts):
        statistics["scenario_accuracy"] = _all_of(rows, "scenario_id", right)
        statistics["scenario_shift_accuracy"] = _all_of(rows, "scenario_id", shifted)
    for choice in ("four_way", "calibrated_four_way"):
        if choice in rows[0]:
            intended = [row[choice] == ("causal" if row["label"] else "concessive") for row in rows]
            statistics[f"{choice}_accuracy"] = share(intended)
    if rows[0]["top3"][0]["is_connective"] is not None:
        statistics["top3_connective_share"] = share([sum(t["is_connective"] for t in row["top3"]) for row in rows], 3)
    return statistics
