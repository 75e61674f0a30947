import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from threadpoolctl import threadpool_limits

from connectives import InputError, StanceClassifier
from connectives.harness.stance.recipes import RECIPES
from tests import tiny

# Even a random model's scores tell these two kinds of premise apart.
PAIRS = [(f"We go {n % 9}", f"{('nobody was hurt', 'shops lose their customers')[n % 2]} {n % 7}") for n in range(120)]
LABELS = [number % 2 for number in range(120)]


@pytest.fixture(scope="module")
def fitted(tiny_model):
    return StanceClassifier(tiny_model, dtype="float32").fit(PAIRS, LABELS)


def test_it_learns_in_cross_val_score(tiny_model):
    assert cross_val_score(StanceClassifier(tiny_model), PAIRS, LABELS, cv=3, scoring="f1_macro").min() > 0.9


@pytest.mark.parametrize("spelling", [("con", "pro"), ("disagree", "agree"), (False, True)])
def test_it_answers_in_the_labels_that_it_was_given(tiny_model, fitted, spelling):
    labels = [spelling[label] for label in LABELS]
    model = StanceClassifier(tiny_model, dtype="float32").fit(pd.DataFrame(PAIRS), labels)
    assert model.score(PAIRS, labels) > 0.9
    assert (model.classes_[model.predict_proba(PAIRS).argmax(axis=1)] == model.predict(PAIRS)).all()
    assert (model.support_probability(PAIRS) == fitted.predict_proba(PAIRS)[:, 1]).all()


def test_a_saved_classifier_gives_the_same_probabilities_in_a_new_process(fitted, tmp_path):
    fitted.save_pretrained(tmp_path)
    script = (
        "import sys, json, connectives; model = connectives.StanceClassifier.from_pretrained(sys.argv[1], cache=False);"
        "print(model.predict_proba(json.load(sys.stdin)).tolist())"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path], input=json.dumps(PAIRS), text=True)
    np.testing.assert_allclose(json.loads(printed), fitted.predict_proba(PAIRS), atol=1e-5)


@pytest.mark.parametrize("options", [{"vectors": True}, {"recipe": "paper"}, {"connectives": ["so", "as a result"]}])
def test_a_later_recipe_does_not_change_a_saved_classifier(tiny_model, tmp_path, monkeypatch, options):
    models = [tiny_model, tiny.save(tmp_path / "other", "roberta", "bpe")]
    model = StanceClassifier(models, **options).fit(PAIRS, LABELS)
    model.save_pretrained(tmp_path / "saved")
    for name in RECIPES:
        monkeypatch.setitem(RECIPES, name, replace(RECIPES["plain"], name=name))
    loaded = StanceClassifier.from_pretrained(tmp_path / "saved")
    assert (loaded.predict_proba(PAIRS) == model.predict_proba(PAIRS)).all()
    assert np.ptp(loaded.support_probability(PAIRS)) > 0.1


def test_a_moved_model_can_be_named_and_a_changed_one_is_refused(tmp_path):
    model = StanceClassifier(tiny.save(tmp_path / "old")).fit(PAIRS, LABELS)
    model.save_pretrained(tmp_path / "saved")
    expected = model.predict_proba(PAIRS)
    shutil.move(tmp_path / "old", tmp_path / "new")
    moved = StanceClassifier.from_pretrained(tmp_path / "saved", model=tmp_path / "new")
    assert (moved.predict_proba(PAIRS) == expected).all()
    tiny.save(tmp_path / "old", seed=1)
    with pytest.raises(InputError, match="files have changed"):
        StanceClassifier.from_pretrained(tmp_path / "saved").predict(PAIRS)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('"format": 4', '"format": 99', "Upgrade"), ("Tree=0", "Tree=", "damaged"), ('"closed"', '"newer"', "Upgrade")],
)
def test_a_damaged_or_newer_file_is_named(fitted, tmp_path, old, new, message):
    fitted.save_pretrained(tmp_path)
    file = tmp_path / "classifier.json"
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        StanceClassifier.from_pretrained(tmp_path)


@pytest.mark.parametrize("options", [{}, {"vectors": True}, {"recipe": "plain"}])
def test_explanations_add_up_to_the_log_odds(tiny_model, options):
    model = StanceClassifier(tiny_model, **options).fit(PAIRS, LABELS)
    totals = [sum(effect for _, effect in pair) for pair in model.explain(PAIRS, top=None)]
    log_odds = logit(model.support_probability(PAIRS))
    assert np.ptp(log_odds - totals) < 1e-6 < np.ptp(log_odds)
    effects = [abs(effect) for _, effect in model.explain(PAIRS[:1])[0]]
    assert effects == sorted(effects, reverse=True)
    assert len(effects) == 3


@pytest.mark.parametrize("recipe", ["best", "paper"])
def test_the_same_seed_gives_the_same_probabilities_on_one_thread_or_two(tiny_model, recipe):
    noisy = np.random.default_rng(0).integers(2, size=3 * len(PAIRS))

    def probabilities(threads, seed):
        with threadpool_limits(threads):
            return StanceClassifier(tiny_model, recipe, seed=seed).fit(PAIRS * 3, noisy).predict_proba(PAIRS)

    assert (probabilities(1, 0) == probabilities(2, 0)).all()
    assert np.ptp(probabilities(1, 0)[:, 1]) > 0.01


@pytest.mark.parametrize(
    ("pairs", "labels", "message"),
    [
        (PAIRS[:2], [1, 1], "both attack and support"),
        (PAIRS[:2], [0, 0.9], "Unknown label"),
        (PAIRS[:3], [0, 1], "3 pairs, 2 labels"),
        (["ab", "cd"], [0, 1], "Pair 1"),
        ([("a", "b"), ("a", " ")], [0, 1], "Pair 2"),
    ],
)
def test_bad_training_data_is_named_before_a_model_loads(pairs, labels, message):
    with pytest.raises(InputError, match=message):
        StanceClassifier("./never/loaded").fit(pairs, labels)


def test_it_must_be_fitted_first(tiny_model):
    with pytest.raises(NotFittedError):
        StanceClassifier(tiny_model).predict_proba(PAIRS)


def test_too_few_rows_for_the_trees_is_a_warning(tiny_model, caplog):
    StanceClassifier(tiny_model, "paper").fit(PAIRS[:20], LABELS[:20])
    assert "predicts one label for everything" in caplog.text


def test_a_classifier_can_be_saved_beside_its_model_and_cloned_with_its_connectives(tmp_path):
    model = StanceClassifier(tiny.save(tmp_path), connectives="group3").fit(PAIRS, LABELS)
    model.save_pretrained(tmp_path)
    loaded = StanceClassifier.from_pretrained(tmp_path)
    assert (loaded.predict_proba(PAIRS) == model.predict_proba(PAIRS)).all()
    assert (clone(loaded).fit(PAIRS, LABELS).predict_proba(PAIRS) == model.predict_proba(PAIRS)).all()


def test_a_data_frame_is_read_by_its_column_names(fitted):
    frame = pd.DataFrame([pair[::-1] for pair in PAIRS], columns=["Premise", "Claim"])
    assert (fitted.predict_proba(frame) == fitted.predict_proba(PAIRS)).all()


@pytest.mark.parametrize(
    ("premise", "remedy"),
    [("الدنيا مطرت ومشينا بدري", 'language="arz"'), ("Die Luft in unserer Stadt wäre endlich sauber.", "on labels")],
)
def test_english_templates_label_no_other_language_without_labels(tiny_model, premise, remedy):
    with pytest.raises(InputError, match=remedy):
        StanceClassifier(tiny_model, "zero-shot").predict([("We should ban cars.", premise)])
