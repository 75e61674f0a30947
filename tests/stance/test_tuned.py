import json
import logging
import pickle
import shutil
import subprocess
import sys

import numpy as np
import peft
import pytest
import safetensors.torch
import torch
import transformers

import connectives
from connectives import InputError, Scorer, StanceClassifier
from connectives.harness.models.adapter import FILES, Example, Training
from connectives.harness.models.base import Spelling
from connectives.harness.models.local import tuning
from connectives.harness.models.local.plain import GeneralForward
from connectives.harness.stance.tuned import held_out
from tests import tiny
from tests.conftest import ROOT
from tests.stance.samples import KINDS, frame

GROUPS = [["but"], ["so", "because"]]
EXAMPLES = [Example(("We go.", f" {text} {n}"), group) for n in range(24) for group, text in enumerate(["no", "air"])]


@pytest.fixture(scope="module", autouse=True)
def quick_learning():
    """A random model needs a far higher rate than a pretrained one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(Training.__init__.__kwdefaults__, "learning_rate", 0.007)
        yield


@pytest.fixture(scope="module")
def fitted(tiny_model):
    return StanceClassifier(tiny_model, "tuned", epochs=16).fit(frame(list(KINDS), 210))


def tune(model, validation=EXAMPLES[:8], **training):
    return tuning.tune(
        Scorer.from_pretrained(model), GROUPS, [EXAMPLES] * 4, validation, Training(**training), Spelling()
    )


def test_it_learns_three_labels_and_explains_them(fitted):
    table = frame(list(KINDS), 12)
    assert list(fitted.predict(table)) == list(table.label)
    attack, support, _ = fitted.decide(table)[0].T
    sums = [sum(weight for _, weight in one) for one in fitted.explain(table, top=None)]
    assert sums == pytest.approx(np.log(support / attack), abs=1e-6)


def test_a_saved_or_pickled_classifier_needs_no_cache_to_predict_alike(fitted, tmp_path, own_cache):
    fitted.save_pretrained(tmp_path / "saved")
    assert {file.name for file in (tmp_path / "saved").iterdir()} == {"classifier.json", *FILES}
    loaded, table = StanceClassifier.from_pretrained(tmp_path / "saved"), frame(list(KINDS), 9)
    assert loaded.get_params()["epochs"] == 16
    for other in (loaded, pickle.loads(pickle.dumps(loaded))):
        assert other.predict_proba(table) == pytest.approx(fitted.predict_proba(table), abs=1e-5)
    assert list(connectives.predict(table[["claim", "premise"]], tmp_path / "saved").rows().prediction[:3]) == [
        "attack",
        "support",
        "neutral",
    ]


def test_a_missing_or_foreign_adapter_is_refused(fitted, tmp_path):
    fitted.save_pretrained(tmp_path)
    (tmp_path / FILES[1]).write_bytes((tmp_path / FILES[1]).read_bytes()[:-1] + b"\x01")
    with pytest.raises(InputError, match="not the files that this classifier was saved with"):
        StanceClassifier.from_pretrained(tmp_path)
    (tmp_path / FILES[1]).unlink()
    with pytest.raises(InputError, match="Copy its whole folder"):
        StanceClassifier.from_pretrained(tmp_path)


@pytest.mark.parametrize("name", ["config.json", "adapter_model.safetensors"])
def test_it_is_never_saved_into_a_models_folder(fitted, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="a folder of its own"):
        fitted.save_pretrained(tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_a_run_tunes_each_model_alone_and_keeps_its_adapter(tiny_model, tmp_path):
    other, run = tiny.save(tmp_path / "other", seed=1), tmp_path / "run"
    results = connectives.run([tiny_model, other], data=frame(rows=120), recipe="tuned", epochs=30, output=run)
    assert [(one.models, one.variant) for one in results] == [([tiny_model], "epochs=30"), ([other], "epochs=30")]
    assert all(one.metrics["macro_f1"].value > 0.9 and "none was held out" in str(one.warnings) for one in results)
    connectives.load_results(run).save(tmp_path / "copy")
    assert StanceClassifier.from_pretrained(tmp_path / "copy" / results[1].classifier).score(frame(rows=8)) == 1
    connectives.run(tiny_model, data=frame(), recipe="zero-shot", output=run, overwrite=True)
    assert not list(run.rglob("adapter_*"))


@pytest.mark.parametrize(("model_type", "family"), [("modernbert", "bpe"), ("albert", "sentencepiece")])
def test_the_merged_model_takes_the_fast_path_and_scores_as_pefts_own(tmp_path, model_type, family):
    model = tiny.save(tmp_path / "model", model_type, family)
    adapter, _ = tune(model)
    for name, content in adapter.files().items():
        (tmp_path / name).write_bytes(content)
    theirs = peft.PeftModel.from_pretrained(transformers.AutoModelForMaskedLM.from_pretrained(model), tmp_path)
    plain = Scorer.from_pretrained(model)
    merged, gaps = tuning.with_adapter(plain, adapter), [one.gap for one in EXAMPLES[:4]]
    expected = Scorer.from_model(theirs, transformers.AutoTokenizer.from_pretrained(model)).score(gaps, ["but", "so"])
    assert np.abs(plain.score(gaps, ["but", "so"]) - expected).max() > 0.1
    assert merged.score(gaps, ["but", "so"]) == pytest.approx(expected, abs=1e-3)
    if model_type == "modernbert":
        assert not isinstance(merged._runner.engine.loaded().backend, GeneralForward)
        for dtype in ("bfloat16", "int8"):
            rounded = tuning.with_adapter(Scorer.from_pretrained(model, dtype=dtype), adapter)
            assert rounded.score(gaps, ["but", "so"]) == pytest.approx(expected, abs=0.3)


def test_a_stopped_run_goes_on_to_the_same_adapter(tiny_model, own_cache, monkeypatch):
    whole, steps, step = tune(tiny_model), [], tuning._Trainer._step
    shutil.rmtree(own_cache)

    def counted(trainer, number):
        steps.append(number)
        if len(steps) == 8:
            raise KeyboardInterrupt
        return step(trainer, number)

    monkeypatch.setattr(tuning._Trainer, "_step", counted)
    monkeypatch.setattr(tuning, "SECONDS_BETWEEN_SAVES", 0)
    with pytest.raises(KeyboardInterrupt):
        tune(tiny_model)
    assert tune(tiny_model) == tune(tiny_model) == whole
    assert steps == [*range(8), *range(7, 12)]


def test_training_stops_when_validation_worsens_and_keeps_the_best_step(tiny_model, caplog):
    contrary = [one._replace(group=1 - one.group) for one in EXAMPLES[:8]]
    with caplog.at_level(logging.INFO):
        adapter, checks = tune(tiny_model, contrary, checks=12)
    best = max(score for _, score in checks)
    assert len(checks) < 12 and checks[-3][1] == best and "Step 1 of 12" in caplog.text
    scorer = tuning.with_adapter(Scorer.from_pretrained(tiny_model), adapter)
    but, so, because = scorer.score([one.gap for one in contrary], ["but", "so", "because"]).T
    odds = ((so + because) / 2 - but) * [2 * one.group - 1 for one in contrary]
    assert (1 / (1 + np.exp(-odds))).mean() == pytest.approx(best, abs=2e-4)


def test_two_processes_train_the_adapter_that_one_does(tiny_model, tmp_path, monkeypatch, own_cache):
    monkeypatch.setitem(Training.__init__.__kwdefaults__, "learning_rate", Training.learning_rate)
    frame(rows=42).to_csv(data := tmp_path / "data.csv", index=False)
    connectives.run(tiny_model, data=data, recipe="tuned", epochs=2, cache=False, output=tmp_path / "one")
    launch = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--nproc-per-node=2",
        ROOT / "harness/run.py",
    ]
    options = ["--model", tiny_model, "--data", data, "--recipe", "tuned", "--epochs", "2", "--dtype", "float32"]
    subprocess.run([*launch, *options, "--device", "cpu", "--output", tmp_path / "two"], check=True, timeout=600)
    one, two = (safetensors.torch.load_file(next((tmp_path / run).rglob(FILES[1]))) for run in ("one", "two"))
    learnt = [
        torch.cat([weights[name].flatten().float() for name in one if "lora_B" in name]) for weights in (one, two)
    ]
    assert (learnt[0] - learnt[1]).norm() < 0.02 * learnt[0].norm()


def test_a_model_that_cannot_take_an_adapter_is_refused_before_any_work(tiny_model, tmp_path):
    live = Scorer.from_model(
        transformers.AutoModelForMaskedLM.from_pretrained(tiny_model),
        transformers.AutoTokenizer.from_pretrained(tiny_model),
    )
    causal = tiny.save_causal(tmp_path / "causal")
    for model, message in ((live, "name or its folder"), (causal, "a masked model"), ([tiny_model] * 2, "one model")):
        with pytest.raises(InputError, match=message):
            StanceClassifier(model, "tuned").fit(frame())


def test_a_local_models_path_is_not_in_the_adapter(fitted):
    assert json.loads(fitted.saved_.files[FILES[0]])["base_model_name_or_path"] is None


def test_whole_topics_are_held_out_unless_that_takes_a_label_from_train():
    topics, labels = [f"topic {row // 20}" for row in range(400)], np.arange(400) % 2
    marked = held_out(topics, labels, 0)
    assert marked.sum() == 40 and len(set(np.array(topics)[marked])) == 2
    labels[np.flatnonzero(marked)[0]] = 2
    assert set(labels[~held_out(topics, labels, 0)]) == {0, 1, 2}
    assert not held_out(topics[:199], labels[:199], 0).any()


def test_predict_tunes_without_each_rows_own_label(tiny_model, tmp_path, monkeypatch):
    trained, table = (
        [],
        frame(rows=42).assign(claim="We go.", premise=lambda rows: rows.premise + rows.index.astype(str)),
    )
    monkeypatch.setattr("connectives.harness.stance.tuned._MOST_EPOCHS", 1)
    monkeypatch.setattr(
        tuning, "tune", lambda *given, tune=tuning.tune: trained.append(len(given[2][0])) or tune(*given)
    )
    found = connectives.predict(table, model=tiny_model, recipe="tuned", explain=True, save=tmp_path)
    *folds, whole = trained
    assert whole == 42 and sum(whole - rows for rows in folds) == 42
    assert found.rows().connective_1.notna().all() and (tmp_path / FILES[1]).is_file()
