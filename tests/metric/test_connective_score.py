import doctest
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import evaluate
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score

from connectives import load_metric
from connectives.metrics import space_files
from connectives.metrics.connective_score.connective_score import ConnectiveScore
from tests.conftest import ROOT

FOLDER = ROOT / "metrics" / "connective_score"

# Pair a is right; b shifts but says "so" twice; c shifts the wrong way; d is right. Scenario x holds a and b.
ITEMS = {
    "predictions": [1.0, -1.0, 2.0, 0.5, -3.0, -2.0, -0.1, 0.1],
    "references": [1, 0, 1, 0, 1, 0, 0, 1],
    "pair_ids": list("aabbccdd"),
}
SCENARIOS = list("xxxxyyzz")
SCORES = {"preference_accuracy": 0.75, "pair_accuracy": 0.5, "shift_accuracy": 0.75, "macro_f1": 0.75}
WITH_SCENARIOS = {**SCORES, "scenario_accuracy": 1 / 3, "scenario_shift_accuracy": 2 / 3}


def rows(part):
    return {name: column[part] for name, column in {**ITEMS, "scenario_ids": SCENARIOS}.items()}


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1, max_size=30))
def test_stance_scores_equal_scikit_learns(labels):
    predicted, true = zip(*labels, strict=True)
    assert load_metric().compute(predictions=predicted, references=true) == pytest.approx(
        {"macro_f1": f1_score(true, predicted, average="macro"), "accuracy": accuracy_score(true, predicted)}
    )


def test_preference_scores_count_items_pairs_and_scenarios():
    metric = load_metric("preference")
    assert metric.compute(**ITEMS, scenario_ids=SCENARIOS) == WITH_SCENARIOS
    assert metric.compute(**ITEMS) == SCORES


def test_labels_may_be_given_by_name():
    metric = load_metric()
    metric.add(prediction="neutral", reference=2)
    scores = metric.compute(predictions=np.array(["support", "Attack", "attack"]), references=[1, "attack", "neutral"])
    assert scores == load_metric().compute(predictions=[2, 1, 0, 0], references=[2, 1, 0, 2])
    named = [("concessive", "causal")[label] for label in ITEMS["references"]]
    assert load_metric("preference").compute(**ITEMS | {"references": named}) == SCORES


def test_choices_may_be_added_in_any_way_and_by_name():
    metric, options = evaluate.load(str(FOLDER), "choice"), ["so", "but"]
    metric.add(prediction=np.array([-3.0, -2.0]), reference="So", options=options)
    metric.add_batch(predictions=[(-6, -1)], references=[1])
    expected = {"accuracy": 0.5, "balanced_accuracy": 0.5, "calibrated_accuracy": 1, "calibrated_balanced_accuracy": 1}
    assert metric.compute() == expected | {"auc": 1}
    combined = evaluate.combine([load_metric("choice")])
    combined.add_batch([[-3, -2], [-6, -1]], [[-1, -2], [0, 0]])
    assert combined.compute(ratings=True).keys() == {*expected, "spearman", "calibrated_spearman"}


@pytest.mark.parametrize(
    ("predictions", "references", "message"),
    [
        ([-1.0, -2.0], [0, 1], "a list for each item"),
        ([[-1.0], [-2.0]], [0, 0], "at least two options"),
        ([[-1, -2], [-1, -2, -3]], [0, 0], "a list for each item"),
        ([[-1, -np.inf]], [0], "infinite"),
        ([[-1, -2]], [2], r"references\[0\] is 2"),
        ([[-1, -2]], ["so"], "options="),
        ([[-1, -2]], [[1, 2, 3]], "2 options, but references has 3"),
        ([[-1, -2]], [[1, -2]], "ratings=True"),
        ([[-1, -2]], [[0, 0]], "no item has a vote"),
        ([[-1, -2]], [0, 1], "same length"),
        ([], [], "nothing to score"),
    ],
)
def test_bad_choices_are_an_error_and_leave_nothing_behind(predictions, references, message):
    metric = load_metric("choice")
    with pytest.raises(ValueError, match=message):
        metric.compute(predictions=predictions, references=references)
    assert metric.compute(predictions=[[-1, -2], [-1, -2]], references=[0, 1])["accuracy"] == 0.5


def test_a_tie_is_wrong():
    scores = load_metric("preference").compute(predictions=[0, 0], references=[1, 0], pair_ids=[7, 7])
    assert set(scores.values()) == {0.0}


@pytest.mark.parametrize(
    ("so", "but", "more"),
    [
        ("so", "but", {}),
        ("So.", " **but**,", {}),
        ("causal", "concessive", {}),
        ("عشان كده", "لكن", {}),
        ("Donc", "mais", {"options": ["donc", "mais"]}),
    ],
)
def test_a_chat_models_answers_are_scored(so, but, more):
    given = {"predictions": [so, so, so, but], "references": [so, but, so, but], **more}
    expected = {"preference_accuracy": 0.75, "macro_f1": f1_score([1, 0, 1, 0], [1, 1, 1, 0], average="macro")}
    metric = load_metric("preference")
    assert metric.compute(**given) == pytest.approx(expected)
    assert metric.compute(**given, pair_ids=list("aabb")) == pytest.approx(expected | {"pair_accuracy": 0.5})


def test_an_answer_that_is_neither_connective_is_wrong():
    metric = load_metric("preference")
    metric.add(prediction=None, reference="so")
    answers = pd.Series(["so", None, "neither", "In fact"], dtype="string")
    assert metric.compute(predictions=answers, references=[1, 0, 1, 0])["preference_accuracy"] == 0.2


def test_figures_that_need_whole_pairs_are_left_out_without_them():
    metric = load_metric("preference")
    assert metric.compute(**ITEMS | {"pair_ids": None}) == {"preference_accuracy": 0.75, "macro_f1": 0.75}
    assert metric.compute(**rows(slice(7))) == pytest.approx({"preference_accuracy": 5 / 7, "macro_f1": 17 / 24})
    assert metric.compute(**rows(slice(2, 6)))["shift_accuracy"] == 0.5


@pytest.mark.parametrize("fault", [{}, {"scenario_ids": ["x"]}, {"predictions": [0.5], "references": [7]}])
def test_stored_rows_outlive_an_error(fault):
    metric = evaluate.load(str(FOLDER), "preference")
    metric.add_batch(predictions=[0.9, 0.2], references=[1, 0], pair_ids=["a", "a"])
    with pytest.raises(ValueError):
        metric.compute(**fault)
    assert len(metric) == 2 and metric.compute(log_odds=True)["shift_accuracy"] == 1
    assert len(metric) == 0


def test_the_rows_of_several_processes_are_gathered(tmp_path):
    def compute(rank):
        metric = ConnectiveScore("preference", num_process=2, process_id=rank, cache_dir=tmp_path, experiment_id="two")
        return metric.compute(**rows(slice(rank, None, 2)))

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(compute, range(2))) == [WITH_SCENARIOS, None]


def test_the_harness_does_not_import_evaluate():
    code = "import sys, connectives; connectives.run; assert 'evaluate' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=FOLDER.parent)


def test_log_odds_keep_double_precision():
    scores = load_metric("preference").compute(
        predictions=np.array([-20 + 1e-12, -20]), references=np.array([True, False]), pair_ids=np.array([1, 1])
    )
    assert scores["shift_accuracy"] == 1


def test_rows_added_in_any_way_give_the_same_scores():
    metric = evaluate.load(str(FOLDER), "preference")
    metric.add(prediction=1.0, reference=1, pair_ids="a", scenario_ids="x")
    metric.add_batch(**rows(slice(1, 5)))
    assert metric.compute(**rows(slice(5, None))) == WITH_SCENARIOS


def test_the_metric_combines_with_others():
    both = evaluate.combine({"one": load_metric(), "two": evaluate.load(str(FOLDER))})
    both.add(1, 0)
    both.add_batch([1, 0, 0], [1, 0, 1])
    assert both.compute() == {"one_macro_f1": 0.5, "one_accuracy": 0.5, "two_macro_f1": 0.5, "two_accuracy": 0.5}
    combined = evaluate.combine([load_metric("preference")])
    combined.add_batch(**ITEMS)
    assert combined.compute(scenario_ids=SCENARIOS) == WITH_SCENARIOS


def test_two_metrics_in_use_at_once_keep_their_rows_apart():
    first, second = load_metric(), load_metric()
    first.add_batch(predictions=[1, 0], references=[1, 0])
    second.add_batch(predictions=[0, 1], references=[1, 0])
    assert (first.compute()["accuracy"], second.compute()["accuracy"]) == (1, 0)


@pytest.mark.parametrize(
    ("config", "inputs", "message"),
    [
        ("stance", {"predictions": [0.9, 0.1], "references": [1, 0]}, r"predictions\[0\] is 0.9"),
        ("stance", {"predictions": [[0.1, 0.9]], "references": [1]}, "shape"),
        ("stance", {"predictions": [1, 0], "references": [1, -1]}, r"references\[1\] is -1"),
        ("stance", {"predictions": ["pro"], "references": [1]}, r"1 or 'support'.*predictions\[0\] is 'pro'"),
        ("stance", {"predictions": [None], "references": [1]}, "only numbers"),
        ("stance", {"predictions": [3], "references": [1]}, r"predictions\[0\] is 3"),
        ("preference", {**ITEMS, "references": [2] * 8}, "must be labels"),
        ("stance", {"predictions": [1], "references": [1, 0]}, "same length"),
        ("stance", {"predictions": [], "references": []}, "nothing to score"),
        ("stance", {}, "nothing to score"),
        ("stance", {"predictions": [1], "references": [1], "pair_ids": [1]}, "does not take pair_ids"),
        ("preference", {**ITEMS, "predictions": [np.nan] * 8}, "NaN"),
        ("preference", {**ITEMS, "references": [0.7] * 8}, "must be labels"),
        ("preference", {**ITEMS, "pair_ids": "aabbccdd"}, "as a list"),
        ("preference", {"predictions": ["so", "maybe"], "references": [1, 0]}, r"predictions\[1\] is 'maybe'"),
        ("preference", {"predictions": ["so", 0.3], "references": [1, 0]}, r"predictions\[1\] is 0.3"),
        ("preference", {"predictions": [-2, None], "references": [1, 0]}, "none missing"),
        ("preference", {"predictions": ["so"], "references": ["when"]}, r"references\[0\] is 'when'"),
        ("preference", {**ITEMS, "pair_ids": [None] * 8}, "missing"),
        ("preference", {**ITEMS, "pair_ids": list("aaaaccdd")}, "Pair 'a' has 2 causal"),
        ("preference", {**ITEMS, "scenario_ids": list("xyxxyyzz")}, "pair 'a' have different scenario_ids"),
    ],
)
def test_bad_input_is_an_error_and_leaves_nothing_behind(config, inputs, message):
    metric = load_metric(config)
    with pytest.raises(ValueError, match=message):
        metric.compute(**inputs)
    good = (
        ITEMS if config == "preference" else {"predictions": [1, 1, 1, 0, 0, 0, 0, 1], "references": [1] * 4 + [0] * 4}
    )
    assert metric.compute(**good)["macro_f1"] == 0.75


def test_a_probability_is_refused_by_add_too():
    with pytest.raises(ValueError, match="must be labels"):
        load_metric().add(prediction=0.9, reference=1)


def test_scenario_ids_for_only_some_batches_are_an_error():
    metric = load_metric("preference")
    metric.add_batch(**{name: column[:2] for name, column in ITEMS.items()})
    with pytest.raises(ValueError, match="6 scenario_ids for 8 rows"):
        metric.compute(**rows(slice(2, None)))


@pytest.mark.parametrize(
    ("config", "inputs", "accuracy"),
    [
        ("preference", {"predictions": [0.9, 0.2], "pair_ids": [1, 1]}, "preference_accuracy"),
        ("preference", {"predictions": [1, 1], "pair_ids": [1, 1]}, "preference_accuracy"),
        ("choice", {"predictions": [[0.1, 0.9], [0.3, 0.7]]}, "accuracy"),
    ],
)
def test_probabilities_are_refused_unless_they_are_said_to_be_log_odds(config, inputs, accuracy):
    metric = load_metric(config)
    with pytest.raises(ValueError, match="log_odds=True"):
        metric.compute(references=[1, 0], **inputs)
    metric.add_batch(references=[1, 0], **inputs)
    assert metric.compute(log_odds=True)[accuracy] == 0.5


def test_one_batch_may_look_like_probabilities():
    metric = load_metric("preference")
    metric.add(prediction=0.9, reference=1, pair_ids="a")
    assert metric.compute(predictions=[-0.2], references=[0], pair_ids=["a"])["pair_accuracy"] == 1


def test_an_unknown_config_names_the_known_ones():
    with pytest.raises(ValueError, match="stance, preference"):
        load_metric("so_but")


@pytest.mark.parametrize("published", [False, True])
def test_the_cards_examples_run_in_any_folder(published, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    folder = FOLDER
    if published:  # A folder stands in for the Space.
        (folder := tmp_path / "connective_score").mkdir()
        for name, text in space_files(folder.as_posix()).items():
            (folder / name).write_text(text, encoding="utf-8")
        assert "from connectives" not in (folder / "README.md").read_text(encoding="utf-8")
    failed, attempted = doctest.testfile(str(folder / "README.md"), module_relative=False, encoding="utf-8")
    assert attempted and not failed
