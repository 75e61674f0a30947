"""Zero-shot, targets, a third label, the user's own protocol and the baselines."""

import json
import sys

import numpy as np
import pandas as pd
import pytest
import transformers
from scipy.special import expit
from sklearn.metrics import f1_score

import connectives
from connectives import InputError, Scorer, StanceClassifier, load_corpus
from connectives.harness.cli.main import main
from connectives.harness.stance import boosting
from connectives.harness.stance.comments import Comment
from connectives.harness.stance.recipes import RECIPES
from connectives.harness.stance.signals.base import Column, Features
from tests import tiny
from tests.stance.samples import KINDS, frame, predict
from tests.tables.samples import save

ZERO = RECIPES["zero-shot"]


@pytest.mark.parametrize(
    ("column", "about", "texts"),
    [
        ("claim", "THW ban cars", ("We should ban cars.", "I disagree that we should ban cars.")),
        ("target", "cloning", ("I am in favor of cloning.", "I am against cloning.")),
    ],
)
def test_zero_shot_is_the_asserted_contrast_minus_the_denied_one(tiny_model, tmp_path, column, about, texts):
    scores = Scorer.from_pretrained(tiny_model).score(
        [f"{text} [MASK], air is clean." for text in texts], ZERO.connectives
    )
    asserted, denied = scores[:, :10].mean(axis=1) - scores[:, 10:].mean(axis=1)
    model, pairs = (
        StanceClassifier(tiny_model, recipe="zero-shot"),
        pd.DataFrame({column: [about], "text": ["Air is clean"]}),
    )
    assert model.predict_proba(pairs)[0, 1] == pytest.approx(expit(asserted - denied), abs=1e-5)
    assert model.predict(pairs).tolist() == [int(asserted > denied)]
    assert sum(effect for _, effect in model.explain(pairs, top=None)[0]) == pytest.approx(asserted - denied, abs=1e-4)
    for header in (["Comment"], ["Opinion"], ["id", "text"]):
        data = save(tmp_path / "comments.csv", [header, ["7", "Air is clean"][-len(header) :]])
        [row] = predict(tmp_path, f"--{column}", about, "--data", data, "--model", tiny_model, "--explain")
        assert (float(row["p_support"]), bool(row["connective_3"])) == (
            pytest.approx(expit(asserted - denied), abs=1e-4),
            True,
        )


def test_a_first_comment_is_never_taken_for_the_header(tmp_path, capsys):
    data = save(tmp_path / "comments.csv", [["Clean air saves many lives"], ["Shops would close."]])
    assert main(["predict", "--claim", "We should ban cars.", "--data", str(data)]) == 1
    assert "may be a header or a comment" in capsys.readouterr().err


def test_zero_shot_tests_a_whole_file_and_predict_gives_the_same_figure(tiny_model, tmp_path, capsys):
    frame().assign(split="test").to_csv(tmp_path / "own.csv")
    [result] = connectives.run(tiny_model, data=tmp_path / "own.csv", recipe="zero-shot")
    assert (result.rows, result.details["train_rows"]) == (60, 0)
    predict(tmp_path, "--data", tmp_path / "own.csv", "--model", tiny_model)
    assert f"Macro-F1 {result.metrics['macro_f1'].value:.3f}" in capsys.readouterr().out
    [split] = connectives.run(tiny_model, data=tmp_path / "own.csv")
    assert split.rows < 60
    assert any("split by claim" in warning for warning in split.warnings)


def test_bare_noun_phrases_as_claims_are_a_warning_and_paper_takes_no_target(tiny_model):
    bare = frame().assign(claim=lambda rows: "nuclear plan " + rows.claim.str[-2])
    for rows, warned in ((bare, True), (bare.rename(columns={"claim": "target"}), False), (frame(), False)):
        [result] = connectives.run(tiny_model, data=rows, recipe="zero-shot")
        assert any("noun phrases" in warning for warning in result.warnings) == warned
    with pytest.raises(InputError, match="no wording for a target"):
        StanceClassifier(tiny_model, "paper").fit([Comment("cloning", "It helps.", is_target=True)] * 2, [0, 1])


def test_a_name_keeps_its_capital_where_the_pair_has_it_inside_a_sentence():
    fill = ZERO.templates[0].fill
    assert fill(Comment("We should leave Paris.", "Paris is loud."))[1] == ", Paris is loud."
    assert fill(Comment("We should leave.", "Rents are high."))[1] == ", rents are high."
    assert fill(Comment("We should leave.", "Ann says so."), keep_case=True)[1] == ", Ann says so."


@pytest.mark.parametrize("recipe", ["best", "plain"])
def test_three_labels_go_from_run_through_predict_to_the_report(tiny_model, tmp_path, recipe):
    frame(list(KINDS), 420).to_csv(tmp_path / "three.csv")
    results = connectives.run(tiny_model, data=tmp_path / "three.csv", recipe=recipe, output=tmp_path / "run")
    rows = results.rows()
    assert results[0].metrics["macro_f1"].value == pytest.approx(f1_score(rows.label, rows.prediction, average="macro"))
    assert results[0].metrics["macro_f1"].value > 0.8
    assert results[0].baselines["random"] == pytest.approx({"macro_f1": 1 / 3, "accuracy": 1 / 3}, abs=0.01)
    labelled = predict(tmp_path, tmp_path / "run", "--data", tmp_path / "three.csv", "--explain")
    assert {row["prediction"] for row in labelled} == {"attack", "support", "neutral"}
    assert sum(float(labelled[0][f"p_{name}"]) for name in ("attack", "support", "neutral")) == pytest.approx(1)
    if recipe == "best":
        assert main(["report", str(tmp_path / "run")]) == 0
        assert "neutral rows" in (tmp_path / "run/report/report.html").read_text(encoding="utf-8")


def test_zero_shot_says_that_it_has_two_labels_and_rows_can_be_dropped(tiny_model):
    rows = frame(list(KINDS))
    [whole] = connectives.run(tiny_model, data=rows, recipe="zero-shot")
    assert any("two labels" in warning and "20 neutral" in warning for warning in whole.warnings)
    [sided] = connectives.run(tiny_model, data=rows, recipe="zero-shot", label={"none": "drop"})
    assert (sided.rows, sided.details["dropped"]) == (40, 20)
    with pytest.raises(InputError, match="has two labels"):
        StanceClassifier(tiny_model, "zero-shot").fit(rows)
    assert set(StanceClassifier(tiny_model).fit(rows).predict(rows)) == set(KINDS)


def test_train_and_test_are_not_split_again_and_their_overlap_is_reported(tiny_model):
    own = frame()
    [result] = connectives.run(tiny_model, train=["sample", own[:30]], test=own[24:], train_limit=1000)
    assert (result.rows, result.details["train_rows"]) == (30, len(load_corpus("sample")["train"]) + 30)
    assert any("the premises of 30 of 30 test rows" in warning for warning in result.warnings)
    [usual], [foreign] = (
        connectives.run(tiny_model, **how, limit=12) for how in ({"task": "sample"}, {"train": own, "test": "sample"})
    )
    assert usual.test_set == foreign.test_set
    assert usual.signature != foreign.signature


def test_folds_label_each_row_once_by_a_classifier_that_never_saw_its_topic(tiny_model, own_cache, passes):
    results = connectives.run(tiny_model, data=frame(), folds=5, baseline="tfidf")
    assert len(passes) == len(set(passes)) <= 2 * 60
    for result, (_, rows) in zip(results, results.rows().groupby("recipe", sort=False), strict=True):
        assert (sorted(rows.id, key=int), rows.groupby("topic").fold.nunique().max()) == (
            [str(n + 1) for n in range(60)],
            1,
        )
        each = [f1_score(fold.label, fold.prediction, average="macro") for _, fold in rows.groupby("fold")]
        assert [fold["macro_f1"] for fold in result.details["folds"]] == pytest.approx(each)
    # Labels that only the topic tells cannot be learnt from other topics.
    by_topic = frame().assign(premise=lambda rows: "it is " + rows.claim, label=lambda rows: rows.index // 6 % 2)
    assert connectives.run(tiny_model, data=by_topic, folds=5, baseline="tfidf")[1].metrics["accuracy"].value <= 0.5


def test_baselines_are_results_that_compare_takes(tiny_model, tmp_path, capsys):
    names = dict(enumerate(("neutral", "ENTAILMENT", "contradiction")))
    nli = tiny.save(tmp_path / "nli", auto=transformers.AutoModelForSequenceClassification, id2label=names)
    rows = frame(rows=120)
    results = connectives.run(
        tiny_model, data=rows, baseline=["tfidf", "premise-only", f"nli={nli}", "majority"], output=tmp_path / "run"
    )
    assert [one.recipe for one in results] == ["best", "tfidf", "premise-only", "nli", "majority"]
    assert results[1].metrics["macro_f1"].value == results[2].metrics["macro_f1"].value == 1
    assert results[4].metrics["macro_f1"].value == results[0].baselines["majority"]["macro_f1"]
    assert main(["compare", str(tmp_path / "run"), "--first", "best"]) == 0
    assert capsys.readouterr().out.count("macro_f1") == 4

    # With no train rows, the threshold is the median of the model's own log-odds.
    untrained = connectives.run(
        tiny_model, data=rows, recipe="zero-shot", baseline=f"nli={nli}", output=tmp_path / "zero"
    )
    model, words = (
        auto.from_pretrained(nli)
        for auto in (transformers.AutoModelForSequenceClassification, transformers.AutoTokenizer)
    )
    logits = (
        model(**words(list(rows.premise), list(rows.claim), padding=True, return_tensors="pt")).logits.detach().numpy()
    )
    margins = logits[:, 1] - logits[:, 2]
    assert list(untrained[1:].rows().probability) == pytest.approx(expit(margins - np.median(margins)), abs=1e-4)
    assert main(["compare", str(tmp_path / "zero"), "--first", "zero-shot", "--second", "majority"]) == 0
    assert f"{untrained[0].metrics['macro_f1'].value - 1 / 3:+.4f} [" in capsys.readouterr().out


def test_an_untrained_nli_with_two_labels_is_loaded_with_two(tiny_model, tiny_readers, tmp_path):
    nli = f"nli={tiny_readers['entailment']}"
    results = connectives.run(tiny_model, data=frame(), recipe="zero-shot", baseline=nli, output=tmp_path)
    loaded = StanceClassifier.from_pretrained(tmp_path / results[1].classifier)
    assert list(loaded.predict(frame())) == list(results[1:].rows().prediction)
    assert loaded.predict_proba(frame()).shape == (60, 2)


def test_premise_only_never_sees_the_claim(tiny_model):
    one, other = (
        connectives.run(tiny_model, data=rows, recipe="zero-shot", baseline="premise-only")
        .rows()
        .groupby("recipe")
        .probability.apply(list)
        for rows in (frame(), frame().assign(claim="Cities should ban cars."))
    )
    assert (one["premise-only"] == other["premise-only"], one["zero-shot"] == other["zero-shot"]) == (True, False)


def test_compare_refuses_a_figure_that_its_rows_do_not_give(tiny_model, tmp_path, capsys):
    file = connectives.run(tiny_model, data=frame(), recipe="zero-shot").save(tmp_path) / "results.json"
    stored = json.loads(file.read_text())
    stored["results"][0]["metrics"]["macro_f1"]["value"] = 0.99
    file.write_text(json.dumps(stored))
    assert main(["compare", str(tmp_path), "--second", "majority"]) == 1
    assert "do not give its macro_f1" in capsys.readouterr().err


def test_with_few_labels_best_stays_with_the_contrast():
    random, best = np.random.default_rng(0), RECIPES["best"]
    features = [Column(0, one.name, word) for one in best.templates for word in one.connectives]
    table = Features(
        features, 4 * random.normal(size=(400, len(features))), np.zeros((400, 0), np.float32), np.zeros(400, bool)
    )
    labels = boosting.untrained_head(best, features).probabilities(best, table).argmax(axis=1)
    fitted = boosting.fit_head(best, table.rows(slice(12)), labels[:12], list("abcdef" * 2), seed=0)
    assert (fitted.probabilities(best, table).argmax(axis=1) == labels).mean() > 0.9


def test_other_families_get_a_short_list_and_can_be_joined(tiny_model, tmp_path, own_cache):
    models = [tiny_model, tiny.save_causal(tmp_path / "causal"), tiny.save_t5(tmp_path / "t5")]
    _, causal, t5, joined = connectives.run(models, data=frame(), output=tmp_path / "run")
    assert [len(one.details["features"]) for one in (causal, t5)] == [8, 8]
    assert joined.provenance["method"] == ["mask", "sentence", "infill"]
    assert StanceClassifier.from_pretrained(tmp_path / "run" / joined.classifier).score(frame(), [0, 1] * 30) > 0.9
    for arguments, message in (
        ({"recipe": "paper"}, "masked models alone"),
        ({"method": "next"}, "Leave out `method=`"),
    ):
        with pytest.raises(InputError, match=message):
            connectives.run(models[1], data=frame(), **arguments)


def test_a_model_that_has_moved_is_asked_for_by_its_flag(tmp_path, capsys):
    StanceClassifier(tiny.save(tmp_path / "old")).fit(frame()).save_pretrained(tmp_path / "saved")
    (tmp_path / "old").rename(tmp_path / "new")
    frame().to_csv(tmp_path / "own.csv")
    assert main(["predict", str(tmp_path / "saved"), "--data", str(tmp_path / "own.csv")]) == 1
    assert "where it is now with --model" in capsys.readouterr().err
    assert len(predict(tmp_path, tmp_path / "saved", "--data", tmp_path / "own.csv", "--model", tmp_path / "new")) == 60


def test_a_missing_openmp_is_named(tiny_model, tmp_path, monkeypatch):
    (tmp_path / "lightgbm.py").write_text("raise OSError('Library not loaded: libomp.dylib')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "lightgbm", raising=False)
    with pytest.raises(InputError, match="brew install libomp"):
        StanceClassifier(tiny_model).fit(frame())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"train": "sample"}, "goes with `test=`"),
        ({"test": "smaple"}, "Did you mean 'sample'"),
        ({"test": frame()}, "needs rows to train on"),
        ({"train": "sample", "test": "en"}, "is for stance"),
        ({"data": frame(), "folds": 11}, "too few for 11 folds"),
        ({"task": "en", "baseline": "tfidf"}, "`baseline=` is for stance"),
        ({"task": "sample", "baseline": "tf-idf"}, "Did you mean 'tfidf'"),
        ({"task": "sample", "recipe": "zero-shot", "connectives": "so, but"}, "each connective's side"),
        ({"data": frame().replace({"con": "neutral"})}, "Add attack rows"),
    ],
)
def test_a_mistake_is_named_before_anything_is_scored(tiny_model, passes, arguments, message):
    with pytest.raises(InputError, match=message):
        connectives.run(tiny_model, no_cache=True, **arguments)
    assert not passes
