import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import jensenshannon
from scipy.special import softmax
from scipy.stats import spearmanr
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from connectives import load_metric
from connectives.harness.tasks.choice.answers import favourite
from connectives.harness.tasks.choice.metrics import ceiling, split_half
from connectives.harness.tasks.registry import TASKS


def as_rows(scores, people, measure):
    def named(line):
        return {str(option): value for option, value in enumerate(line)}

    return [
        {"scores": named(line), "answer": favourite(named(votes)), **({measure: named(votes)} if measure else {})}
        for line, votes in zip(scores, people, strict=True)
    ]


def values(rows):
    return {name: statistic.value for name, statistic in TASKS["choice"].statistics(rows).items()}


@pytest.mark.parametrize("options", [2, 4])
@pytest.mark.parametrize("measure", [None, "counts", "ratings"])
def test_the_task_and_the_module_agree_with_scipy_and_scikit_learn(options, measure):
    random = np.random.default_rng(options)
    scores = random.normal(size=(60, options)) - 900 + np.arange(options)  # as low as those of whole sentences
    people = random.integers(1, 5, size=scores.shape) if measure else np.eye(options)[random.integers(options, size=60)]
    decided = (people == people.max(axis=1, keepdims=True)).sum(axis=1) == 1
    answers, raw = people.argmax(axis=1)[decided], softmax(scores, axis=1)
    shares = people if measure == "ratings" else people / people.sum(axis=1, keepdims=True)
    expected = {}
    for prefix, model in (("", raw), ("calibrated_", softmax(np.log(raw) - np.log(raw).mean(axis=0), axis=1))):
        picks = model.argmax(axis=1)[decided]
        expected[f"{prefix}accuracy"] = np.mean(picks == answers)
        expected[f"{prefix}balanced_accuracy"] = balanced_accuracy_score(answers, picks)
        if measure:
            expected[f"{prefix}spearman"] = spearmanr(model.ravel(), shares.ravel()).statistic
    expected["auc"] = roc_auc_score(answers, raw[decided, 1] if options == 2 else model[decided], multi_class="ovr")
    if measure == "counts":
        expected["jensen_shannon"] = np.mean(jensenshannon(raw, shares, base=2, axis=1) ** 2)
    assert values(as_rows(scores, people, measure)) == pytest.approx(expected)
    given = {"predictions": scores, "references": people if measure else answers, "ratings": measure == "ratings"}
    assert load_metric("choice").compute(**given) == pytest.approx(expected)


def test_a_bootstrap_sample_is_calibrated_on_its_own_items():
    random = np.random.default_rng(0)
    rows = as_rows(random.normal(size=(30, 3)), random.integers(1, 6, size=(30, 3)), "counts")
    weights = random.integers(4, size=30)
    expected = values([row for row, count in zip(rows, weights, strict=True) for _ in range(count)])
    del expected["calibrated_spearman"], expected["auc"]
    statistics = TASKS["choice"].statistics(rows)
    assert {name: statistics[name].of_weights(weights[None] * 1.0)[0] for name in expected} == pytest.approx(expected)


def test_a_model_that_ignores_the_text_gains_nothing_from_calibration():
    found = values(as_rows([[-0.1, -2.3]] * 7, [[3, 1]] * 3 + [[1, 3]] * 4, "counts"))
    assert (found["accuracy"], found["calibrated_accuracy"], found["auc"]) == (3 / 7, 0, 0.5)
    assert "calibrated_spearman" not in found


@pytest.mark.parametrize("participants", [6, 30])
def test_the_ceiling_is_what_a_model_that_knows_the_true_shares_reaches(participants):
    random = np.random.default_rng(0)
    truth = random.dirichlet([2, 2, 2], size=2000)
    counts = random.multinomial(participants, truth).astype(float)
    reached = spearmanr(truth.ravel(), counts.ravel()).statistic
    assert ceiling(split_half(counts, seed=0)) == pytest.approx(reached, abs=0.02)


def test_the_module_takes_data_frames_and_options_that_differ_in_case():
    module = load_metric("choice")
    scores = pd.DataFrame({"So": [-1.0, -3.0, -4.0], "so": [-2.0, -1.0, -1.0]})
    assert (
        module.compute(predictions=scores, references=pd.Series(["So", "so", "so"]), options=list(scores))["accuracy"]
        == 1
    )
    assert module.compute(predictions=scores, references=pd.DataFrame([[3, 1], [2, 1], [0, 4]]))["accuracy"] == 2 / 3
