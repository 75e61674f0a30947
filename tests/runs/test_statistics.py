from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, binomtest, spearmanr
from sklearn.metrics import f1_score, roc_auc_score

from connectives import InputError, load_metric
from connectives.harness.results.statistics import interval, paired_test
from connectives.harness.results.store import read_results
from connectives.harness.tasks.so_but.metrics import so_but_statistics
from connectives.harness.tasks.stance.metrics import random_guessing, stance_statistics
from connectives.metrics.connective_score.definitions import Statistic, auc, macro_f1, spearman


def accuracy(right):
    return stance_statistics([{"label": 1, "prediction": int(one), "seen_premise": False} for one in right])["accuracy"]


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 1)), min_size=1))
def test_the_bootstrap_resamples_the_stance_metrics_that_the_module_computes(cases):
    rows = [{"label": label, "prediction": prediction, "seen_premise": False} for label, prediction in cases]
    labels, predictions = zip(*cases, strict=True)
    expected = load_metric().compute(predictions=predictions, references=labels)
    assert {name: one.value for name, one in stance_statistics(rows).items()} == pytest.approx(expected)


@given(st.lists(st.tuples(*[st.sampled_from([-3.0, -2.0, 0.0, 2.0, 3.0])] * 2), min_size=1))
def test_the_bootstrap_resamples_the_so_but_metrics_that_the_module_computes(pairs):
    rows = [
        {"pair_id": f"p{number}", "scenario_id": f"s{number // 2}", "label": label, "log_odds": pair[label]}
        | {"calibrated_log_odds": 0, "top3": [{"is_connective": None}]}
        for label in (1, 0)
        for number, pair in enumerate(pairs)
    ]
    columns = {"predictions": "log_odds", "references": "label", "pair_ids": "pair_id"}
    columns |= {"scenario_ids": "scenario_id"} if len(pairs) > 1 else {}
    expected = load_metric("preference").compute(**{name: [row[key] for row in rows] for name, key in columns.items()})
    statistics = so_but_statistics(rows)
    assert {name: statistics[name].value for name in expected} == pytest.approx(expected)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_macro_f1_takes_any_number_of_labels(cases):
    labels, predictions = np.array(cases).T
    statistic = macro_f1(labels, labels == predictions, predictions=predictions)
    assert statistic.value == pytest.approx(f1_score(labels, predictions, average="macro"))


def test_an_interval_over_rows_is_the_binomial_one_and_one_over_topics_is_wider():
    right = np.arange(1000) < 700
    by_rows = interval(accuracy(right), range(1000), seed=0)
    assert by_rows == pytest.approx(np.array(binom.interval(0.95, 1000, 0.7)) / 1000, abs=0.004)
    by_topics = interval(accuracy(right), np.arange(1000) // 20, seed=0)
    assert by_topics == pytest.approx(np.array(binom.interval(0.95, 50, 0.7)) / 50, abs=0.021)


def test_released_intervals_do_not_move():
    rows = [{"label": i % 2, "prediction": int(i % 3 > 0), "seen_premise": False} for i in range(200)]
    statistic = stance_statistics(rows)["macro_f1"]
    assert interval(statistic, np.arange(200) // 7, seed=0) == pytest.approx((0.4636590229, 0.5203160962), abs=1e-9)


def test_any_function_of_the_rows_is_resampled_by_group_as_counts_are():
    summed, topics = accuracy(np.arange(1000) < 700), np.arange(1000) // 20
    general = Statistic(1000, summed.of_weights)
    assert interval(general, topics, seed=0) == pytest.approx(interval(summed, topics, seed=0), abs=0.021)
    assert paired_test(general, summed, topics, seed=0) == (0, 0, 0, 1)


def test_rank_statistics_of_a_sample_are_those_of_its_repeated_rows():
    random = np.random.default_rng(0)
    first, second = random.integers(5, size=(2, 30, 3)).astype(float)
    labels, weights = random.integers(2, size=30), random.integers(3, size=(4, 30))
    samples = [np.repeat(np.arange(30), counts) for counts in weights]
    assert spearman(first, second).of_weights(weights) == pytest.approx(
        [spearmanr(first[rows].ravel(), second[rows].ravel()).statistic for rows in samples]
    )
    assert auc(first[:, 0], labels == 1, labels == 0).of_weights(weights) == pytest.approx(
        [roc_auc_score(labels[rows], first[rows, 0]) for rows in samples]
    )


def test_the_paired_test_agrees_with_the_sign_test():
    first, second = accuracy([1] * 120 + [0] * 90 + [1] * 790), accuracy([0] * 120 + [1] * 90 + [1] * 790)
    test = paired_test(first, second, range(1000), seed=0)
    assert test.value == pytest.approx(0.03)
    assert test.p_value == pytest.approx(binomtest(120, 210).pvalue, abs=0.012)
    assert paired_test(first, first, range(1000), seed=0) == (0, 0, 0, 1)


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=10, max_size=60))
def test_the_paired_test_does_not_depend_on_which_is_named_first(cases):
    first, second = map(accuracy, zip(*cases, strict=True))
    one, other = (
        paired_test(*sides, np.arange(len(cases)) // 2, seed=0) for sides in ((first, second), (second, first))
    )
    assert one == (-other.value, -other.high, -other.low, other.p_value)


@pytest.mark.parametrize(("content", "message"), [('{"format": 2}', "Upgrade"), ('{"format": 1, "res', "damaged")])
def test_a_newer_or_damaged_results_file_is_named(tmp_path, content, message):
    (tmp_path / "results.json").write_text(content)
    with pytest.raises(InputError, match=message):
        read_results(tmp_path)


def test_the_random_baseline_is_the_expected_score_even_on_six_rows():
    labels = [0, 0, 1, 1, 1, 1]
    every_guess = [f1_score(labels, guess, average="macro") for guess in product((0, 1), repeat=6)]
    assert random_guessing(np.array(labels), seed=0)["macro_f1"] == pytest.approx(np.mean(every_guess), abs=0.006)
