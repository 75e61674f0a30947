"""A new signal takes one file, and a saved labeller is frozen through its signals' versions."""

import json
from dataclasses import replace

import pandas as pd
import pytest

import connectives
from connectives import InputError, StanceClassifier
from connectives.harness.stance.ensemble import Axis, Weights
from connectives.harness.stance.registry import SIGNALS, SYSTEMS
from connectives.harness.stance.saving import SavedClassifier
from tests.formats import STORED
from tests.pages import example


def test_the_signal_in_contributing_is_fitted_saved_loaded_and_applied(tmp_path, monkeypatch):
    monkeypatch.setitem(SIGNALS, "cheers", None)
    monkeypatch.setitem(SYSTEMS, "cheerful", None)
    exec(example("Add a signal"), {})
    rows = [("Ban cars.", f"It is day {n}{'!' if n % 2 else '.'}", n % 2) for n in range(40)]
    StanceClassifier(recipe="cheerful").fit(pd.DataFrame(rows, columns=["claim", "premise", "label"])).save_pretrained(
        tmp_path
    )
    assert json.loads((tmp_path / "classifier.json").read_bytes())["signals"] == {"cheers": {"version": 1, "mark": "!"}}
    labelled = connectives.predict(pd.DataFrame({"comment": ["At last!", "Oh dear."]}), tmp_path, claim="Ban cars.")
    assert list(labelled.rows().prediction) == ["support", "attack"]

    monkeypatch.delitem(SIGNALS, "cheers")
    with pytest.raises(InputError, match="signal 'cheers', which this release does not know"):
        StanceClassifier.from_pretrained(tmp_path)


@pytest.fixture
def released():
    return SavedClassifier.load(STORED.parent / "3/ensemble")


def test_a_later_version_of_a_signal_is_refused(released, tmp_path):
    later = replace(released.signals["entailment"], version=99)
    replace(released, signals=released.signals | {"entailment": later}).save(tmp_path)
    with pytest.raises(InputError, match=r"version 99 of the signal 'entailment'.*Upgrade"):
        StanceClassifier.from_pretrained(tmp_path)


def test_a_weight_for_an_unknown_input_is_refused(released, tmp_path):
    replace(released, state=Weights(Axis({"irony": 1.0}))).save(tmp_path)
    with pytest.raises(InputError, match="weighs 'irony'"):
        StanceClassifier.from_pretrained(tmp_path)
