"""The metrics of connective choice, as statistics over a result's rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from connectives.harness.results.bootstrap import Matrix, Statistic
from connectives.harness.results.measures import auc, ratio, share, spearman
from connectives.harness.results.metrics import Metric, Metrics
from connectives.harness.results.store import Row
from connectives.harness.tasks.choice.people import Measure

Indices = NDArray[np.intp]

TIE = -1

METRICS = Metrics(
    accuracy=Metric(
        "accuracy", "how often the model's most probable option is people's favourite", raw=True, on_card=True
    ),
    balanced_accuracy=Metric("balanced", "the mean of the accuracies on each of people's answers", raw=True),
    calibrated_accuracy=Metric(
        "calibrated",
        "how often the model picks people's favourite, once its constant liking for each option (the mean "
        "log-probability over the items) is subtracted",
        fair=True,
        on_card=True,
    ),
    calibrated_balanced_accuracy=Metric(
        "calibrated balanced", "the balanced accuracy after that calibration", fair=True, on_card=True
    ),
    auc=Metric(
        "AUC",
        "how often an option is more probable in an item where people chose it than in one where they did not",
        fair=True,
        on_card=True,
    ),
    spearman=Metric(
        "Spearman",
        "the rank correlation of the model's probabilities with people's shares or ratings, over all items and options",
        raw=True,
        on_card=True,
    ),
    calibrated_spearman=Metric(
        "calibrated Spearman", "the same correlation after calibration", fair=True, further=True
    ),
    jensen_shannon=Metric(
        "Jensen-Shannon",
        "the mean divergence in bits between the model's probabilities and people's shares, where 0 is best",
        raw=True,
        further=True,
        on_card=True,
        lower_is_better=True,
    ),
)


def renormalised(scores: Matrix) -> Matrix:
    """Log-probabilities among the options. The scores of whole sentences are too small to leave the logarithm."""
    shifted = scores - scores.max(axis=1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True)))


def likeliest(scores: Matrix) -> Indices:
    """Along the last axis."""
    best = scores == scores.max(axis=-1, keepdims=True)
    return np.where(best.sum(axis=-1) == 1, best.argmax(axis=-1), TIE)


def divergences(first: Matrix, second: Matrix) -> Matrix:
    """Jensen-Shannon, in bits, of each line."""
    from scipy.special import rel_entr

    middle = (first + second) / 2
    return np.asarray((rel_entr(first, middle) + rel_entr(second, middle)).sum(axis=1) / np.log(4)).clip(0, 1)


@dataclass(frozen=True)
class Grid:
    """A result's rows as arrays, with a line for each item and a column for each option."""

    options: list[str]
    measure: Measure
    log_probs: Matrix
    people: Matrix
    """Shares of the votes, or ratings."""
    answers: Indices

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Grid":
        options = list(rows[0]["scores"])
        measure: Measure = "counts" if "counts" in rows[0] else "ratings" if "ratings" in rows[0] else "answer"
        answers = np.array([TIE if row["answer"] is None else options.index(row["answer"]) for row in rows])
        people = np.eye(len(options))[answers] if measure == "answer" else column(rows, measure, options)
        if measure == "counts":
            people /= people.sum(axis=1, keepdims=True)
        return cls(options, measure, renormalised(column(rows, "scores", options)), people, answers)

    @cached_property
    def offsets(self) -> Matrix:
        """From the first item, so that a model which ignores the text ties exactly once it is calibrated."""
        return np.asarray(self.log_probs - self.log_probs[0])

    @cached_property
    def calibrated(self) -> Matrix:
        return renormalised(self.offsets - self.offsets.mean(axis=0))


def column(rows: Sequence[Row], key: str, options: Sequence[str]) -> Matrix:
    return np.array([[row[key][word] for word in options] for row in rows], dtype=float)


def accuracies(grid: Grid, predict: Callable[[Matrix], Indices]) -> tuple[Statistic, Statistic]:
    """Plain and balanced, of the predictions that a sample's weights give. Items where people tie do not count."""
    by_answer = (grid.answers[:, None] == np.arange(len(grid.options))).astype(float)

    def tallies(weights: Matrix) -> tuple[Matrix, Matrix]:
        return (weights * (predict(weights) == grid.answers)) @ by_answer, weights @ by_answer

    def plain(weights: Matrix) -> Matrix:
        right, total = tallies(weights)
        return ratio(right.sum(axis=1), total.sum(axis=1))

    def balanced(weights: Matrix) -> Matrix:
        right, total = tallies(weights)
        return ratio((right / np.maximum(total, 1)).sum(axis=1), (total > 0).sum(axis=1))

    return Statistic(len(by_answer), plain), Statistic(len(by_answer), balanced)


def choice_statistics(grid: Grid) -> dict[str, Statistic]:
    """Those that are defined on these items."""
    raw = likeliest(grid.log_probs)

    def recalibrated(weights: Matrix) -> Indices:
        """Each sample gets its own calibration, whose uncertainty so enters the interval."""
        means = weights @ grid.offsets / weights.sum(axis=1, keepdims=True)
        return likeliest(grid.offsets - means[:, None, :])

    found: dict[str, Statistic] = {}
    found["accuracy"], found["balanced_accuracy"] = accuracies(grid, lambda _: raw)
    found["calibrated_accuracy"], found["calibrated_balanced_accuracy"] = accuracies(grid, recalibrated)
    if len(grid.options) == 2:
        found["auc"] = auc(grid.log_probs[:, 1] - grid.log_probs[:, 0], grid.answers == 1, grid.answers == 0)
    if grid.measure != "answer":
        found["spearman"] = spearman(grid.log_probs, grid.people)
        # Ranking each sample anew would cost a sort for each, so this one keeps the calibration of the whole.
        found["calibrated_spearman"] = spearman(grid.calibrated, grid.people)
    if grid.measure == "counts":
        found["jensen_shannon"] = share(divergences(np.exp(grid.log_probs), grid.people))
    return {name: statistic for name, statistic in found.items() if not np.isnan(statistic.value)}
