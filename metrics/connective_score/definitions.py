"""Every figure's one definition, as a statistic over rows.

The `evaluate` module beside this file gives each statistic's value. `connectives run` gives the same value, and
resamples the statistic for its intervals and paired tests.
"""

# `evaluate` copies this file along with its script, so it may import nothing from the project.
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
Indices = NDArray[np.intp]

TIE = -1  # in place of an option's position


class Statistic:
    """A figure as a function of weights. Each line of weights is a sample, and says how often it holds each row."""

    def __init__(self, rows: int, of_weights: Callable[[Matrix], Matrix]) -> None:
        self.rows, self.of_weights = rows, of_weights

    @property
    def value(self) -> float:
        return float(self.of_weights(np.ones((1, self.rows)))[0])


class Summed(Statistic):
    """A statistic of the column sums of `counts`, which has a line for each row. It is far quicker to resample."""

    def __init__(self, counts: Matrix, of_sums: Callable[[Matrix], Matrix]) -> None:
        super().__init__(len(counts), lambda weights: of_sums(weights @ counts))
        self.counts, self.of_sums = counts, of_sums


def combined(statistics: Sequence[Statistic], combine: Callable[[list[Matrix]], Matrix]) -> Statistic:
    """A function of several statistics, all on the same sample."""
    summed = [one for one in statistics if isinstance(one, Summed)]
    if len(summed) < len(statistics):
        return Statistic(statistics[0].rows, lambda weights: combine([one.of_weights(weights) for one in statistics]))
    ends = np.cumsum([one.counts.shape[1] for one in summed])[:-1]
    return Summed(
        np.hstack([one.counts for one in summed]),
        lambda sums: combine([one.of_sums(part) for one, part in zip(summed, np.hsplit(sums, ends), strict=True)]),
    )


def mean_of(statistics: Sequence[Statistic]) -> Statistic:
    """The mean of the statistics that are defined on a sample."""
    return combined(statistics, lambda values: ratio(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0)))


def ratio(part: Matrix, whole: Matrix) -> Matrix:
    """NaN, and no warning, where a sample has nothing to count."""
    return part / np.where(whole, whole, np.nan)


def share(hits: Any, totals: Any = 1) -> Statistic:
    counts = np.column_stack(np.broadcast_arrays(hits, totals)).astype(float)
    return Summed(counts, lambda sums: ratio(sums[:, 0], sums[:, 1]))


def f1_of_sums(sums: Matrix) -> Matrix:
    """Macro-F1 from the counts of each label's right rows, then of the wrong rows that have or predict each label."""
    labels = sums.shape[1] // 2
    doubled = 2 * sums[:, :labels]
    both = doubled + sums[:, labels:]
    present = (both > 0).sum(axis=1)
    return np.asarray((doubled / np.maximum(both, 1)).sum(axis=1) / np.where(present, present, np.nan))


def macro_f1(labels: Any, right: Any, counted: Any = True, predictions: Any = None) -> Statistic:
    """The mean F1 of the labels that occur, as in scikit-learn. With only 0 and 1, `right` tells the predictions."""
    labels, right = np.asarray(labels), np.asarray(right)
    if predictions is None:
        if not np.isin(labels, (0, 1)).all():
            raise ValueError("Macro-F1 needs the predictions where there are labels other than 0 and 1.")
        predictions = np.where(right, labels, 1 - labels)
    names = np.union1d(labels, predictions)
    true, predicted = labels[:, None] == names, np.asarray(predictions)[:, None] == names
    counts = np.hstack([true & predicted, true ^ predicted]) & np.reshape(counted, (-1, 1))
    return Summed(counts.astype(float), f1_of_sums)


def _ranker(values: Matrix) -> Callable[[Matrix], Matrix]:
    """Make a function from samples' weights to each value's rank in each sample. Ties get their mean rank."""
    order = np.argsort(values)
    _, first, level = np.unique(values[order], return_index=True, return_inverse=True)
    level_of_value = level[np.argsort(order)]

    def ranks(weights: Matrix) -> Matrix:
        sizes = np.add.reduceat(weights.take(order, axis=1), first, axis=1)
        return np.asarray((sizes.cumsum(axis=1) - sizes / 2).take(level_of_value, axis=1))

    return ranks


def auc(scores: Any, positive: Any, negative: Any) -> Statistic:
    """How often a positive row has a higher score than a negative one. A tie counts half."""
    ranks = _ranker(np.asarray(scores))

    def of_weights(weights: Matrix) -> Matrix:
        above, below = weights * positive, weights * negative
        return ratio((above * ranks(below)).sum(axis=1), above.sum(axis=1) * below.sum(axis=1))

    return Statistic(len(scores), of_weights)


def spearman(first: Matrix, second: Matrix) -> Statistic:
    """The rank correlation over all the cells of two tables that have a line for each row."""
    rankers = _ranker(first.ravel()), _ranker(second.ravel())

    def of_weights(weights: Matrix) -> Matrix:
        cells = weights.repeat(first.shape[1], axis=1)
        x, y = (ranks(cells) - cells.sum(axis=1, keepdims=True) / 2 for ranks in rankers)
        xy, xx, yy = (np.einsum("ij,ij,ij->i", cells, *pair) for pair in ((x, y), (x, x), (y, y)))
        return ratio(xy, np.sqrt(xx * yy))

    return Statistic(len(first), of_weights)


def stance_statistics(labels: Any, predictions: Any) -> dict[str, Statistic]:
    right = np.asarray(labels) == np.asarray(predictions)
    return {"macro_f1": macro_f1(labels, right, predictions=predictions), "accuracy": share(right)}


def preference_statistics(
    labels: Any,
    answers: Any,
    log_odds: Any = None,
    pair_ids: Sequence[str] | None = None,
    scenario_ids: Sequence[str] | None = None,
) -> dict[str, Statistic]:
    """Give the so/but figures that the inputs allow. The figures of pairs and scenarios need every pair whole.

    Args:
        labels: 1 for a causal item, and 0 for a concessive one.
        answers: Positive where the model chose "so", and negative for "but". Zero is neither, and always wrong.
        log_odds: log p(so) - log p(but), which the shifts need.
        pair_ids: Shared by one causal and one concessive item.
        scenario_ids: Shared by the pairs of one scenario.
    """
    labels, answers = np.asarray(labels), np.asarray(answers)
    right = np.where(labels == 1, answers > 0, answers < 0)
    found = {"preference_accuracy": share(right), "macro_f1": macro_f1(labels, right)}
    if pair_ids is None or (partners := _partners(pair_ids, labels)) is None:
        return found
    found["pair_accuracy"] = _all_of(pair_ids, right)
    if scenario_ids is not None:
        found["scenario_accuracy"] = _all_of(scenario_ids, right)
    if log_odds is not None:
        own, other = np.asarray(log_odds), np.asarray(log_odds)[partners]
        shifted = np.where(labels == 1, own > other, own < other)
        found["shift_accuracy"] = share(shifted)
        if scenario_ids is not None:
            found["scenario_shift_accuracy"] = _all_of(scenario_ids, shifted)
    return found


def _partners(pair_ids: Sequence[str], labels: Indices) -> Indices | None:
    """For each item, the position of its pair's other item. None if any item lacks its partner."""
    keys = list(zip(pair_ids, labels.tolist(), strict=True))
    positions = {key: position for position, key in enumerate(keys)}
    partners = [positions.get((pair, 1 - label)) for pair, label in keys]
    return None if None in partners else np.array(partners)


def _all_of(ids: Sequence[str], right: NDArray[np.bool_]) -> Statistic:
    """The share of groups whose rows are all right. A group counts at its first row."""
    _, first, group = np.unique(ids, return_index=True, return_inverse=True)
    counted = np.isin(np.arange(len(ids)), first)
    return share(counted & (np.bincount(group, ~right) == 0)[group], counted)


def renormalised(scores: Matrix) -> Matrix:
    """Log-probabilities among the options. The scores of whole sentences are too small to leave the logarithm."""
    shifted = scores - scores.max(axis=1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True)))


def likeliest(scores: Matrix) -> Indices:
    """The position of the highest score along the last axis, or `TIE`."""
    best = scores == scores.max(axis=-1, keepdims=True)
    return np.where(best.sum(axis=-1) == 1, best.argmax(axis=-1), TIE)


def divergences(first: Matrix, second: Matrix) -> Matrix:
    """The Jensen-Shannon divergence of each line, in bits."""
    from scipy.special import rel_entr

    middle = (first + second) / 2
    return np.asarray((rel_entr(first, middle) + rel_entr(second, middle)).sum(axis=1) / np.log(4)).clip(0, 1)


@dataclass(frozen=True)
class Grid:
    """Choice items as arrays, with a line for each item and a column for each option."""

    options: list[str]
    measure: str
    """What people gave: an "answer", "counts" or "ratings"."""
    log_probs: Matrix
    people: Matrix
    """Shares of the votes, or ratings."""
    answers: Indices
    fixed_calibration: Matrix | None = None
    """The calibrated scores, where these items are part of a larger set that they were calibrated in."""

    @classmethod
    def of(cls, options: list[str], measure: str, scores: Matrix, people: Matrix, answers: Indices) -> "Grid":
        """Renormalise the options' log-probabilities, and turn counts into shares."""
        shares = people / people.sum(axis=1, keepdims=True) if measure == "counts" else people
        return cls(options, measure, renormalised(scores), shares, answers)

    def part(self, kept: Any) -> "Grid":
        """Select items, with the calibration of all. Their own would cancel the very thing that sets them apart."""
        arrays = (self.log_probs, self.people, self.answers, self.calibrated)
        return Grid(self.options, self.measure, *(array[kept] for array in arrays))

    @cached_property
    def offsets(self) -> Matrix:
        """From the first item, so that a model which ignores the text ties exactly once it is calibrated."""
        return np.asarray(self.log_probs - self.log_probs[0])

    @cached_property
    def calibrated(self) -> Matrix:
        if self.fixed_calibration is not None:
            return self.fixed_calibration
        return renormalised(self.offsets - self.offsets.mean(axis=0))


def accuracies(grid: Grid, predict: Callable[[Matrix], Indices]) -> tuple[Statistic, Statistic]:
    """Plain and balanced accuracy of the predictions that a sample gives. Items where people tie do not count."""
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


def fixed_accuracies(grid: Grid, predictions: Indices) -> tuple[Statistic, Statistic]:
    """The same for predictions that no sample changes, whose plain accuracy is far quicker to resample."""
    untied = grid.answers != TIE
    return share(untied & (predictions == grid.answers), untied), accuracies(grid, lambda _: predictions)[1]


def choice_statistics(grid: Grid) -> dict[str, Statistic]:
    """Give the choice figures that are defined on these items."""

    def recalibrated(weights: Matrix) -> Indices:
        """Each sample gets its own calibration, whose uncertainty so enters the interval."""
        if grid.fixed_calibration is not None:
            return likeliest(grid.calibrated)
        means = weights @ grid.offsets / weights.sum(axis=1, keepdims=True)
        return likeliest(grid.offsets - means[:, None, :])

    found: dict[str, Statistic] = {}
    found["accuracy"], found["balanced_accuracy"] = fixed_accuracies(grid, likeliest(grid.log_probs))
    found["calibrated_accuracy"], found["calibrated_balanced_accuracy"] = accuracies(grid, recalibrated)
    if len(grid.options) == 2:
        found["auc"] = auc(grid.log_probs[:, 1] - grid.log_probs[:, 0], grid.answers == 1, grid.answers == 0)
    elif len(chosen := np.setdiff1d(grid.answers, [TIE])) > 1:
        found["auc"] = _mean_auc(grid, chosen)
    if grid.measure != "answer":
        found["spearman"] = spearman(grid.log_probs, grid.people)
        # Ranking each sample anew would cost a sort for each, so this one keeps the calibration of the whole.
        found["calibrated_spearman"] = spearman(grid.calibrated, grid.people)
    if grid.measure == "counts":
        found["jensen_shannon"] = share(divergences(np.exp(grid.log_probs), grid.people))
    return {name: statistic for name, statistic in found.items() if not np.isnan(statistic.value)}


def _mean_auc(grid: Grid, options: Indices) -> Statistic:
    """Each option against the rest, by calibrated probability. A sample that lacks an option leaves it out."""
    untied = grid.answers != TIE
    each = [auc(grid.calibrated[:, one], grid.answers == one, untied & (grid.answers != one)) for one in options]
    return mean_of(each)
