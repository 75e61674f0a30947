"""Files as a release wrote them. They are never regenerated: a new format adds a folder beside `1/`."""

import json
import pickle
import shutil
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
from datasets import load_dataset
from sklearn.base import clone

import connectives
from connectives import StanceClassifier
from connectives.dataset_scripts.build import folder_configs
from connectives.dataset_scripts.corpora import load_corpus
from connectives.dataset_scripts.rows import content_revision
from connectives.harness.cli.main import main
from connectives.harness.results.store import load_rows, read_results
from connectives.harness.stance.recipes import STEPS
from connectives.harness.stance.search import lightgbm_parameters
from tests.formats.__init__ import STORED


def test_results_still_open_and_report(tmp_path):
    results = read_results(STORED / "run")
    assert [len(load_rows(STORED / "run", result)) for result in results] == [4, 4]
    assert main(["report", str(STORED / "run"), "--output", str(tmp_path)]) == 0


@pytest.mark.parametrize("cached", [False, True])
def test_a_classifier_still_gives_its_probabilities_also_from_its_cache(own_cache, passes, cached):
    if cached:
        shutil.copytree(STORED / "cache", own_cache)
    rows = load_rows(STORED / "run", read_results(STORED / "run")[0])
    classifier = StanceClassifier.from_pretrained(STORED / "run", model=STORED / "model", device="cpu")
    probabilities = classifier.support_probability([(row["claim"], row["premise"]) for row in rows])
    assert probabilities.tolist() == pytest.approx([row["probability"] for row in rows], abs=1e-4)
    assert bool(passes) != cached


def test_a_pickled_classifier_still_predicts_saves_and_clones(tmp_path, monkeypatch):
    monkeypatch.chdir(STORED)
    rows = load_rows(STORED / "run", read_results(STORED / "run")[0])
    pairs, expected = [(row["claim"], row["premise"]) for row in rows], [row["probability"] for row in rows]
    classifier = joblib.load("classifier.joblib")
    classifier.save_pretrained(tmp_path)
    for one in (classifier, StanceClassifier.from_pretrained(tmp_path, device="cpu")):
        assert one.support_probability(pairs).tolist() == pytest.approx(expected, abs=1e-4)
    assert clone(classifier).get_params() == classifier.get_params()


@pytest.mark.parametrize("name", ["three-labels", "zero-shot"])
def test_a_classifier_of_format_2_still_gives_its_probabilities(name):
    expected = json.loads((STORED.parent / "2/probabilities.json").read_bytes())
    classifier = StanceClassifier.from_pretrained(STORED.parent / "2" / name, model=STORED / "model", device="cpu")
    np.testing.assert_allclose(classifier.predict_proba(expected["pairs"]), expected[name], atol=1e-4)


def test_a_search_still_opens():
    assert "num_leaves" in lightgbm_parameters(STORED / "search", "paper", [])


@pytest.mark.parametrize(("recipe", "recorded"), [("plain", {}), ("best", {}), ("plain", {"tidying": 2})])
def test_a_search_on_text_tidied_otherwise_resumes_with_its_trials_scored_again(
    tmp_path, monkeypatch, recipe, recorded
):
    def trials_after(folder, trials):
        options = f"--model model --recipe {recipe} --limit 12 --dtype float32 --trials {trials}".split()
        assert main(["search", *options, "--output", str(folder)]) == 0
        return json.loads((folder / "search.json").read_bytes())["trials"]["lightgbm"]

    monkeypatch.chdir(STORED)
    stored = json.loads((STORED / f"search-{recipe}/search.json").read_bytes())
    stored["provenance"] |= recorded
    for trial in stored["trials"]["lightgbm"]:
        trial["macro_f1"] = 1.0  # which would win if it were kept
    (tmp_path / "search.json").write_text(json.dumps(stored))
    fresh = trials_after(tmp_path / "fresh", 3)
    assert [trial["parameters"] for trial in fresh[:2]] == [one["parameters"] for one in stored["trials"]["lightgbm"]]
    assert trials_after(tmp_path, 2) == fresh[:2], "saved though no trial is added"
    assert trials_after(tmp_path, 3) == fresh
    assert "num_leaves" in lightgbm_parameters(STORED / f"search-{recipe}", recipe, [])


@pytest.mark.parametrize(
    ("step", "text", "expected"),
    [
        ("strip", " a b ", "a b"),
        ("plain_motion", "THW ban cars", "We should ban cars"),
        ("detokenise", "it 's -LRB- not -RRB- $ 5 , is it ?", "it's (not) $5, is it?"),
        ("upper_first", "the UN", "The UN"),
        ("lower_first", "Maria left", "maria left"),
        ("lower_first", "I'll go", "I'll go"),
        ("open", 'They said "no." ', 'They said "no"'),
        ("closed", "Ban cars;", "Ban cars."),
        ("paper_first", "Ban cars. ", "Ban cars."),
        ("paper_second", "A cloned child", "acloned child"),
        ("spaced_stop", "Ban cars.", "Ban cars ."),
    ],
)
def test_the_steps_that_saved_classifiers_name_never_change(step, text, expected):
    assert STEPS[step](text) == expected


def test_a_survey_still_imports_to_the_same_results(tmp_path):
    survey = STORED / "survey"
    assert main(["survey", "import", str(survey), str(survey / "answers"), "--output", str(tmp_path)]) == 0
    assert (tmp_path / "participants.csv").read_bytes() == (survey / "results/participants.csv").read_bytes()
    now, then = (pd.read_csv(folder / "variants.csv") for folder in (tmp_path, survey / "results"))
    verdicts = ["passes", "pair_passes"]
    assert now.drop(columns=verdicts).equals(then.drop(columns=verdicts))
    assert set(now.pair_passes) == {"not_judged"}  # each has three votes, and five are needed


def test_built_datasets_still_load_and_take_further_configs(tmp_path):
    shutil.copytree(STORED / "built", tmp_path, dirs_exist_ok=True)
    stored = load_dataset(str(tmp_path / "masked_stance"), "sample")
    assert content_revision(stored) == content_revision(load_corpus("sample"))
    assert main(["build", "en", "sample", "--output", str(tmp_path)]) == 0
    assert folder_configs(tmp_path / "ambiguous_implicit_relations") == ["en", "agreement"]


@pytest.mark.parametrize("name", ["three-labels", "paper", "zero-shot", "scorer"])
def test_a_pickle_of_format_2_still_predicts_and_is_pickled_anew_with_no_internal_name(name, monkeypatch):
    monkeypatch.chdir(STORED)
    expected = json.loads((STORED.parent / "2/pickles/expected.json").read_bytes())[name]
    pairs = json.loads((STORED.parent / "2/probabilities.json").read_bytes())["pairs"]
    released = joblib.load(STORED.parent / f"2/pickles/{name}.joblib")
    content = pickle.dumps(released)
    assert b"connectives." not in content
    for classifier in (released, pickle.loads(content)):
        assert classifier.classes_.tolist() == expected["classes"]
        np.testing.assert_allclose(classifier.predict_proba(pairs), expected["probabilities"], atol=1e-4)


@pytest.mark.parametrize("pickled", ["1/classifier.joblib", "2/pickles/scorer.joblib"])
def test_a_pickle_opens_where_nothing_else_was_imported(pickled):
    subprocess.run(
        [sys.executable, "-c", f"import joblib; joblib.load('../{pickled}').classes_"], cwd=STORED, check=True
    )


def test_a_three_label_run_and_a_choice_run_still_open_report_and_predict(tmp_path):
    stance, choice = (STORED.parent / "2" / name for name in ("three-label-run", "choice-run"))
    assert main(["report", str(stance), str(choice), "--output", str(tmp_path)]) == 0
    assert len(connectives.load_results(choice).rows()) == 12
    results = connectives.load_results(stance)
    assert results[0].has_too_few_groups == (results[0].rows < 10)
    rows = results.rows()
    classifier = StanceClassifier.from_pretrained(stance, model=STORED / "model", device="cpu")
    probabilities = classifier.predict_proba(rows[["claim", "premise"]])
    np.testing.assert_allclose(probabilities[:, 1:], rows[["probability", "neutral_probability"]], atol=1e-4)
