"""Which figure leads, and what its verdict rests on."""

import json

import numpy as np
import pandas as pd
import pytest

import connectives
from connectives.harness.cli.main import main


class Scripted:
    """Gives each numbered item the scores of its row in a table."""

    name = "scripted"

    def __init__(self, scores):
        self.scores = np.array(scores, float)

    def score(self, texts, connectives):
        order = [("so", "but", "in fact").index(word) for word in connectives]
        return self.scores[[int(left.split()[1].rstrip(",")) for left, _ in texts]][:, order]


class FavoursShort(Scripted):
    def token_counts(self, texts, connectives):
        return np.array([[len(word.split()) for word in connectives]] * len(texts))


def run(model, answers):
    texts = [f"Item {number}, [MASK] we left." for number in range(len(answers))]
    return connectives.run(model, data=pd.DataFrame({"masked": texts, "answer": answers}))


def skewed(favours_short, liking=0):
    """Nine in ten answers are "so", and the model tells all items apart."""
    answers = np.repeat([0, 1, 2], [90, 5, 5])
    scores = 3 * np.eye(3)[answers] + np.random.default_rng(0).uniform(0, 1, (100, 3)) - [9, 9, 9 + liking]
    return run((FavoursShort if favours_short else Scripted)(scores), np.array(["so", "but", "in fact"])[answers])


@pytest.mark.parametrize(("favours_short", "liking", "headline"), [(False, 0, "accuracy"), (True, 8, "auc")])
def test_a_skewed_set_leads_with_a_figure_that_needs_no_balance(favours_short, liking, headline, tmp_path):
    [result] = results = skewed(favours_short, liking)
    assert (result.headline, result.metrics[headline].value) == (headline, 1)
    assert result.metrics["calibrated_accuracy"].value < 0.8
    assert "calibrated_accuracy" not in results.to_pandas()["metric"].tolist()

    file = results.save(tmp_path) / "results.json"
    stored = json.loads(file.read_text())
    stored["results"][0]["headline"] = "calibrated_accuracy"
    file.write_text(json.dumps(stored))
    assert connectives.load_results(tmp_path)[0].headline == headline


def test_an_unsound_metric_is_not_compared(tmp_path, capsys):
    folders = [str(skewed(short).save(tmp_path / str(short))) for short in (False, True)]
    assert main(["compare", *folders]) == 0
    assert " auc " in capsys.readouterr().out
    for metric in ("accuracy", "calibrated_accuracy"):
        assert main(["compare", *folders, "--metric", metric]) == 1
        assert "auc" in capsys.readouterr().err


def test_three_more_right_than_a_baseline_do_not_beat_it(tmp_path, capsys):
    answers = np.repeat([0, 1], [38, 4])
    picks = np.repeat([1, 0, 1], [1, 37, 4])
    [result] = results = run(Scripted(np.eye(2)[picks] - 2), np.array(["so", "but"])[answers])
    assert result.metrics["accuracy"].low > result.baselines["majority"]["accuracy"]
    assert "is not clearly different from commonest answer" in repr(results)
    assert main(["compare", str(results.save(tmp_path)), "--second", "majority"]) == 0
    assert f"{result.details['p_values']['majority']['accuracy']:.4f}" in capsys.readouterr().out
    assert "and commonest answer" in repr(skewed(False))
