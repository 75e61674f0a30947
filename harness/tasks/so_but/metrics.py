"""The metrics of so/but as statistics over a result's rows, and what guessing and a rule of thumb score."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Literal, NotRequired

import numpy as np
from typing_extensions import TypedDict

from connectives.dataset_scripts.rows import SO_BUT_LABELS
from connectives.files import Checked
from connectives.languages import Language
from connectives.metrics.connective_score.definitions import Matrix, Statistic, auc, preference_statistics, share
from ...results.result import Metric, Metrics
from ...results.statistics import values_of
from ...results.store import Row
from ..base import Details, Part


class TopWord(TypedDict):
    word: str
    probability: float
    is_connective: bool | None


class SoButRow(TypedDict):
    """A row of a so/but result. docs/results.md describes the fields."""

    id: str
    pair_id: str
    scenario_id: str
    reasoning: NotRequired[str | None]
    context: str
    arg1: str
    arg2: str
    label: Literal[0, 1]
    participants: NotRequired[int | None]
    agreement: NotRequired[float | None]
    masked: NotRequired[str]
    prediction: NotRequired[int | None]
    scores: NotRequired[dict[str, float]]
    log_odds: float
    calibrated_log_odds: float
    top3: NotRequired[Annotated[list[TopWord], Checked(lambda words: len(words) == 3, "it needs three words")]]
    four_way: NotRequired[str | None]
    calibrated_four_way: NotRequired[str | None]


class SoButDetails(Details, total=False):
    language: str
    connectives: dict[str, str]
    tokens: dict[str, list[str]]
    by_reasoning: dict[str, Part]
    participants_alpha: float | None


METRICS = Metrics(
    controls={"context_only": "context only", "without_arg1": "without Arg1"},
    macro_f1=Metric(
        "macro-F1", "the mean of the causal and the concessive items' F1", raw=True, further=True, on_card=True
    ),
    preference_accuracy=Metric(
        "item",
        "how often the intended connective is the more probable of so and but, where an item is two clauses after "
        "one context. A calibrated result first subtracts their log-odds without the context",
        raw=True,
        leads=True,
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
        leads=True,
        in_summary=True,
        on_card=True,
    ),
    scenario_shift_accuracy=Metric(
        "scenario shift", "how often the causal context raises so against but in all pairs that share a first clause"
    ),
    calibrated_accuracy=Metric(
        "calibrated",
        "how often an item is right after subtracting its log-odds without the context",
        on_card=True,
    ),
    mean_calibrated_accuracy=Metric(
        "mean-calibrated", "how often an item is right after subtracting the mean log-odds of all items"
    ),
    auc=Metric(
        "AUC",
        "how often a causal item favours so more than a concessive item does, of the same pair or another",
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
        "calibrated four-way",
        "how often the intended connective is the best of the participants' four options, after subtracting each "
        "option's score without the context",
        further=True,
    ),
    top3_connective_share=Metric(
        "connectives in top 3", "the share of the three most probable words that are connectives", further=True
    ),
)

_OF_WHOLES: dict[Literal["pair_id", "scenario_id"], tuple[str, str]] = {
    "pair_id": ("pair_accuracy", "shift_accuracy"),
    "scenario_id": ("scenario_accuracy", "scenario_shift_accuracy"),
}


def scenarios(rows: Sequence[Row]) -> list[str]:
    return [row["scenario_id"] for row in rows]


def log_odds_statistics(items: Sequence[Row], log_odds: Matrix, answers: Matrix | None = None) -> dict[str, Statistic]:
    """Compute the metrics that need only each item's log-odds of so against but.

    The sign of `answers` decides each item, and by default the sign of its log-odds does.
    """
    answers = log_odds if answers is None else answers
    labels = np.array([item["label"] for item in items])
    signs, offsets = 2 * labels - 1, log_odds - log_odds[0]  # so that equal log-odds equal their mean exactly
    pair_ids, scenario_ids = [item["pair_id"] for item in items], scenarios(items)
    has_scenarios = len(set(scenario_ids)) < len(set(pair_ids))  # or their figures would repeat the pairs'

    def mean_calibrated(weights: Matrix) -> Matrix:
        shares = weights / weights.sum(axis=1, keepdims=True)
        return np.asarray(np.average(signs * (offsets - (shares @ offsets)[:, None]) > 0, axis=1, weights=weights))

    return preference_statistics(labels, answers, log_odds, pair_ids, scenario_ids if has_scenarios else None) | {
        "mean_calibrated_accuracy": Statistic(len(labels), mean_calibrated),
        "auc": auc(log_odds, labels == 1, labels == 0),
        "so_rate": share(answers > 0),
    }


def so_but_statistics(rows: Sequence[SoButRow]) -> dict[str, Statistic]:
    """Compute all metrics that a result's rows allow."""
    signs = {1: 1.0, 0: -1.0, None: 0.0}
    answers = np.array([signs[row["prediction"]] if "prediction" in row else row["log_odds"] for row in rows])
    statistics = log_odds_statistics(rows, np.array([row["log_odds"] for row in rows]), answers)
    statistics["calibrated_accuracy"] = share([(2 * row["label"] - 1) * row["calibrated_log_odds"] > 0 for row in rows])
    for choice in ("four_way", "calibrated_four_way"):
        if choice in rows[0]:
            statistics[f"{choice}_accuracy"] = share([row.get(choice) == SO_BUT_LABELS[row["label"]] for row in rows])
    if "top3" in rows[0] and rows[0]["top3"][0]["is_connective"] is not None:
        counts = [sum(bool(word["is_connective"]) for word in row["top3"]) for row in rows]
        statistics["top3_connective_share"] = share(counts, 3)
    return statistics


def part_statistics(rows: Sequence[SoButRow], parts: Iterable[list[int]]) -> Iterator[dict[str, Statistic]]:
    """Compute each part's metrics, but those of pairs or scenarios only if it has them whole."""
    sizes = {key: Counter(row[key] for row in rows) for key in _OF_WHOLES}
    for part in parts:
        some = [rows[index] for index in part]
        torn = [key for key in sizes if sum(sizes[key][one] for one in {row[key] for row in some}) > len(some)]
        # A part's own mean would cancel the very thing that sets it apart.
        unsound = ["mean_calibrated_accuracy", *(name for key in torn for name in _OF_WHOLES[key])]
        yield {name: one for name, one in so_but_statistics(some).items() if name not in unsound}


def by_reasoning(rows: Sequence[SoButRow]) -> dict[str, Part]:
    """Give the metrics for each kind of reasoning. A scenario has its first row's, so that no pair is torn apart."""
    kinds: dict[str, str | None] = {}
    by_kind = defaultdict(list)
    for row in rows:
        if kind := kinds.setdefault(row["scenario_id"], row["reasoning"]):
            by_kind[kind].append(row)
    return {kind: {"rows": len(some), **values_of(so_but_statistics(some))} for kind, some in sorted(by_kind.items())}


def chance(items: Sequence[Row]) -> dict[str, float]:
    """The expected score of a random guess for each item."""
    sizes = np.array(list(Counter(item["scenario_id"] for item in items).values()))
    return {
        **dict.fromkeys(("preference_accuracy", "shift_accuracy", "calibrated_accuracy", "macro_f1", "so_rate"), 0.5),
        **dict.fromkeys(("mean_calibrated_accuracy", "auc"), 0.5),
        **dict.fromkeys(("pair_accuracy", "four_way_accuracy", "calibrated_four_way_accuracy"), 0.25),
        "scenario_accuracy": float(np.mean(0.5**sizes)),
        "scenario_shift_accuracy": float(np.mean(0.5 ** (sizes / 2))),
    }


def negation_rule(items: Sequence[Row], language: Language) -> dict[str, Statistic]:
    """Answer "but" where an item has an odd number of negations."""
    counts = [language.negations(" ".join(item[part] for part in ("context", "arg1", "arg2"))) for item in items]
    return log_odds_statistics(items, np.array([-1.0 if count % 2 else 1.0 for count in counts]))
