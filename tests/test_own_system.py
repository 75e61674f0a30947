"""Whatever stance system can be evaluated can also be saved, loaded, applied and pickled."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest

import connectives
from connectives import StanceClassifier
from connectives.harness.cli.main import main
from connectives.harness.stance.registry import SYSTEMS
from connectives.harness.stance.system import System
from tests.pages import example

PAIRS = [("Ban cars.", "They stink."), ("Ban cars.", "My mother cannot walk to the bus stop, and so she needs a car.")]


class Marker(System):
    """Learns the one word that best tells support."""

    name = "marker"

    def fit(self, train):
        words = [set(one.text.split()) for one in train.comments]
        self.word = max(
            sorted(set().union(*words)), key=lambda word: np.mean([word in one for one in words] == train.labels)
        )

    def predict_proba(self, examples):
        return np.eye(2)[[int(self.word in one.text.split()) for one in examples.comments]]

    def save(self):
        return {"word": self.word}

    def load(self, state):
        self.word = state["word"]


def test_a_new_system_is_evaluated_saved_loaded_and_applied(tiny_model, tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(SYSTEMS, "marker", Marker)
    rows = [(f"Claim {n // 4}.", f"It is {'good' if n % 2 else 'bad'} on day {n}", n % 2) for n in range(40)]
    table = pd.DataFrame(rows, columns=["claim", "premise", "label"])
    [result] = connectives.run(tiny_model, data=table, recipe="marker", output=tmp_path / "run")
    assert (result.recipe, result.metrics["macro_f1"].value) == ("marker", 1)

    (tmp_path / "new.csv").write_text("comment\nA good idea\nA poor idea\n")
    assert main(["predict", str(tmp_path / "run"), "--claim", "Ban cars.", "--data", str(tmp_path / "new.csv")]) == 0
    assert list(pd.read_csv(io.StringIO(capsys.readouterr().out))["prediction"]) == ["support", "attack"]
    assert StanceClassifier(recipe="marker").fit(table).score(table) == 1


def test_the_system_in_contributing_runs(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setitem(SYSTEMS, "length", None)
    exec(example("Add a stance system"), {})
    connectives.run(tiny_model, task="sample", recipe="length", output=tmp_path)
    assert StanceClassifier.from_pretrained(tmp_path).predict_proba(PAIRS).sum(axis=1) == pytest.approx([1, 1])


def test_every_baseline_of_a_run_is_saved_and_gives_its_probabilities_again(tiny_model, tmp_path):
    results = connectives.run(
        tiny_model, task="sample", limit=30, baseline=["majority", "tfidf", "premise-only"], output=tmp_path
    )
    for number, result in enumerate(results):
        rows = results[number : number + 1].rows()
        loaded = StanceClassifier.from_pretrained(tmp_path / result.classifier)
        for one in (loaded, pickle.loads(pickle.dumps(loaded))):
            assert one.support_probability(rows[["claim", "premise"]]) == pytest.approx(list(rows["probability"]))
    assert StanceClassifier.from_pretrained(tmp_path).recipe == "best"
