"""The promises of the estimator and of the sample, by seeded simulation."""

import numpy as np
import pytest

from connectives.harness.labelling.estimating import DROPPED, UNLABELLED, Rows, difference, estimate, holm
from connectives.harness.labelling.sampling import Frame, Sample, draw_folds, draw_sample
from connectives.harness.stance.comments import Comment

ROWS, SAMPLE = 1500, 100


def population(shares, model, rows=ROWS):
    random = np.random.default_rng(0)
    labels = random.choice(3, rows, p=shares)
    signal = {"good": 2 * np.eye(3)[labels], "useless": 0, "backwards": -3 * np.eye(3)[labels], "biased": [0, 4, 0]}
    odds = np.exp(random.normal(size=(rows, 3)) + signal[model])
    return labels, odds / odds.sum(axis=1, keepdims=True)


def sampled(labels, probabilities, random, size=SAMPLE, also_labelled=False):
    drawn, ones = random.permutation(len(labels)) < size, np.ones(len(labels))
    known = np.where(drawn | also_labelled, labels, UNLABELLED)
    return Rows(known, probabilities, drawn, ones * size / len(labels), ones)


def rounds(labels, probabilities, size=SAMPLE, also_labelled=False):
    random = np.random.default_rng(1)
    found = [estimate(sampled(labels, probabilities, random, size, also_labelled))[:3] for _ in range(600)]
    (share, low, high), truth = np.moveaxis(found, 1, 0), np.bincount(labels[labels >= 0]) / (labels >= 0).sum()
    return share - truth, ((low <= truth) & (truth <= high)).mean(axis=0), (high - low).mean(axis=0)


@pytest.mark.parametrize("model", ["good", "useless", "backwards", "biased"])
@pytest.mark.parametrize(("shares", "size"), [((0.5, 0.3, 0.2), 100), ((0.9, 0.08, 0.02), 100), ((0.5, 0.3, 0.2), 15)])
def test_intervals_cover_the_truth_whatever_the_model(model, shares, size):
    errors, coverage, _ = rounds(*population(shares, model), size)
    assert coverage.min() >= 0.93
    assert np.abs(errors.mean(axis=0)).max() < 0.015
    assert errors.sum(axis=1) == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("wrong", [35, 60, 100])
def test_intervals_hold_for_hard_labels_with_a_few_errors_that_all_point_one_way(wrong):
    labels, _ = population((0.5, 0.3, 0.2), "good")
    predictions = np.where(np.isin(np.arange(ROWS), np.flatnonzero(labels == 0)[:wrong]), 1, labels)
    assert rounds(labels, np.eye(3)[predictions])[1].min() >= 0.93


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


def test_intervals_hold_where_the_model_takes_the_dropped_rows_for_one_label():
    labels, probabilities = population((0.5, 0.3, 0.2), "good")
    errors, coverage, _ = rounds(np.where((labels == 0) & (np.arange(ROWS) < 1000), DROPPED, labels), probabilities)
    assert np.abs(errors.mean(axis=0)).max() < 0.01
    assert coverage.min() >= 0.93


def test_equal_groups_differ_in_one_test_of_twenty_and_p_agrees_with_the_interval():
    everyone, random, found = population((0.5, 0.3, 0.2), "good", 20_000), np.random.default_rng(1), []
    for _ in range(500):
        files = ([column[rows] for column in everyone] for rows in random.integers(20_000, size=(2, 150)))
        found.append(difference(*(estimate(sampled(*file, random, 50), population=True) for file in files)))
    _, low, high, p = np.moveaxis(found, 1, 0)
    assert 0.02 < (p < 0.05).mean() < 0.06
    assert ((p < 0.05) == ((low > 0) | (high < 0))).all()


def test_holm_multiplies_by_the_tests_that_are_left():
    assert holm(np.array([0.04, np.nan, 0.01, 0.03, 0.9])) == pytest.approx(
        [0.09, np.nan, 0.04, 0.09, 0.9], nan_ok=True
    )


def drawn(texts, size, seed, claims=None):
    claims, firsts = claims or ["claim"] * len(texts), {}
    copies = np.array([firsts.setdefault(pair, row) for row, pair in enumerate(zip(claims, texts, strict=True))])
    frame = Frame(claims, [()] * len(texts), copies, np.ones(len(texts), bool))
    return draw_sample(Sample.read([""] * len(texts))[0], frame, texts, ~frame.is_comment, size, seed)


def test_the_sample_is_even_over_claims_and_follows_the_seed_and_not_the_order():
    texts, claims = [f"comment {row}" for row in range(300)], ["ab"[row % 5 == 0] for row in range(300)]
    asked = drawn(texts, 40, 0, claims).asked
    assert asked[::5].sum() == 20
    assert (drawn(texts[::-1], 40, 0, claims[::-1]).asked[::-1] == asked).all()
    assert (drawn(texts, 40, 1, claims).asked != asked).any()


def test_copies_share_their_fold():
    folds = draw_folds([Comment("claim", f"comment{' ' * (1 + row // 170)}{row % 170}") for row in range(300)], 0)
    assert (folds[:130] == folds[170:]).all()
    assert len(set(folds)) == 5


def test_every_row_is_as_likely_to_be_drawn_however_often_its_text_is_copied():
    texts = [f"copied {row % 10}" if row < 60 else f"comment {row}" for row in range(120)]
    chances = np.mean([drawn(texts, 12, seed).places != 0 for seed in range(400)], axis=0)
    assert chances[:60].mean() == pytest.approx(chances[60:].mean(), abs=0.01)
