"""Classifiers of format 3, and tables from `predict`, as the release wrote them."""

import json

import joblib
import numpy as np
import pytest

import connectives
from connectives import StanceClassifier
from tests.formats import STORED

FOLDER = STORED.parent / "3"
EXPECTED = json.loads((FOLDER / "expected.json").read_bytes())


@pytest.fixture(autouse=True)
def beside_their_models(monkeypatch):
    monkeypatch.chdir(FOLDER)


def assert_predicts_as_released(classifier, name):
    for side, pairs in EXPECTED["inputs"].items():
        np.testing.assert_allclose(classifier.predict_proba(pairs), EXPECTED["probabilities"][name][side], atol=1e-4)


@pytest.mark.parametrize("name", EXPECTED["probabilities"])
def test_a_classifier_gives_the_same_probabilities_also_once_it_is_saved_again(name, tmp_path):
    released = StanceClassifier.from_pretrained(name, device="cpu", dtype="float32")
    released.save_pretrained(tmp_path)
    for classifier in (released, StanceClassifier.from_pretrained(tmp_path, device="cpu", dtype="float32")):
        assert_predicts_as_released(classifier, name)


def test_a_pickled_ensemble_gives_the_same_probabilities():
    assert_predicts_as_released(joblib.load("ensemble.joblib"), "ensemble")


@pytest.mark.parametrize("file", ["labelled.csv", "labelled.xlsx"])
def test_a_labelled_table_keeps_its_labels_and_its_sample(file):
    labelled = connectives.predict(file, "ensemble", claim="Cities should ban cars.", device="cpu")
    rows = labelled.rows().astype({"id": int}).set_index("id")
    assert list(rows.index[rows.check == "sample"]) == list(map(int, EXPECTED["sample"]))
    given = rows.label[rows.label.fillna("") != ""]
    assert len(given) == 24
    assert list(given) == [("attack", "support", "support", "neutral")[(id - 1) % 4] for id in given.index]
    assert labelled.shares().low.notna().all()
