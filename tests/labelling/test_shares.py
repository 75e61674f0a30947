import numpy as np
import pytest

from connectives.harness.labelling.estimating import UNLABELLED, estimate, shares_by_claim
from connectives.harness.labelling.sampling import draw_folds, draw_sample
from connectives.harness.stance.comments import Comment

ROWS, SAMPLE = 1500, 100


def population(shares, model):
    random = np.random.default_rng(0)
    labels = random.choice(3, ROWS, p=shares)
    signal = {"good": 2 * np.eye(3)[labels], "useless": 0, "backwards": -3 * np.eye(3)[labels], "biased": [0, 4, 0]}
    odds = np.exp(random.normal(size=(ROWS, 3)) + signal[model])
    return labels, odds / odds.sum(axis=1, keepdims=True)


def rounds(labels, probabilities, size=SAMPLE, also_labelled=False):
    random, found = np.random.default_rng(1), []
    for _ in range(1000):
        sample = random.permutation(ROWS) < size
        found.append(estimate(probabilities, np.where(sample | also_labelled, labels, UNLABELLED), sample))
    (share, low, high), truth = np.moveaxis(found, 1, 0), np.bincount(labels) / ROWS
    return share - truth, ((low <= truth) & (truth <= high)).mean(axis=0), (high - low).mean(axis=0)


@pytest.mark.parametrize("model", ["good", "useless", "backwards", "biased"])
@pytest.mark.parametrize(("shares", "size"), [((0.5, 0.3, 0.2), 100), ((0.9, 0.08, 0.02), 100), ((0.5, 0.3, 0.2), 15)])
def test_intervals_cover_the_truth_whatever_the_model(model, shares, size):
    errors, coverage, _ = rounds(*population(shares, model), size)
    assert coverage.min() >= 0.93
    assert np.abs(errors.mean(axis=0)).max() < 0.015
    assert errors.sum(axis=1) == pytest.approx(0, abs=0.01)


def test_a_good_model_narrows_the_interval_and_a_useless_one_does_not_widen_it():
    labels, good = population((0.5, 0.3, 0.2), "good")
    alone = rounds(labels, 0 * good)[2]
    assert (rounds(labels, good)[2] < 0.75 * alone).all()
    assert rounds(*population((0.5, 0.3, 0.2), "useless"))[2] == pytest.approx(alone, rel=0.02)


def test_labels_outside_the_sample_do_not_move_the_estimate():
    labels, probabilities = population((0.5, 0.3, 0.2), "good")
    errors, coverage, _ = rounds(labels, probabilities, also_labelled=(labels == 2) & (np.arange(ROWS) < 600))
    assert np.abs(errors.mean(axis=0)).max() < 0.005
    assert coverage.min() >= 0.93


def test_a_claim_has_an_interval_once_its_whole_sample_is_labelled_and_is_exact_once_all_rows_are():
    claims, sample = [*"aaaabbbbccccdddd"], np.array([1, 1, 0, 0] * 3 + [0] * 4, bool)
    labels = np.array([0, 1, -1, -1, 0, -1, 1, 1, 0, 1, 1, 1, 1, -1, -1, -1])
    shares = shares_by_claim(claims, np.zeros(16, int), None, labels, sample)
    support = {one.claim: one[2:] for one in shares if one.label == "support"}
    assert support["a"] == (0.5, 0.25, 0.75)
    assert support["c"] == (0.75, 0.75, 0.75)
    assert np.isnan([*support["b"][1:], *support["d"][1:]]).all()


def test_the_sample_is_even_over_claims_and_survives_sorting_and_growing():
    pairs = [Comment("ab"[row % 5 == 0], f"comment {row % 170}") for row in range(300)]
    sample = draw_sample(pairs, 40, 0)
    assert [pairs[row].claim for row in np.flatnonzero(sample)].count("b") == 20
    assert (draw_sample(pairs, 60, 0) >= sample).all()
    assert (draw_sample(pairs, 40, 1) != sample).any()
    assert (draw_sample(pairs[::-1], 40, 0, set(np.flatnonzero(sample[::-1])))[::-1] == sample).all()
    folds = draw_folds(pairs, 0)
    assert (folds[:130] == folds[170:]).all()
    assert len(set(folds)) == 5


def test_every_row_is_as_likely_to_be_drawn_however_often_its_text_is_copied():
    pairs = [Comment("claim", "copied" if row < 30 else f"comment {row}") for row in range(60)]
    drawn = np.mean([draw_sample(pairs, 12, seed) for seed in range(400)], axis=0)
    assert drawn[:30].mean() == pytest.approx(0.2, abs=0.01)
