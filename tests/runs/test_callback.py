"""`TrainerCallback` under a real Trainer."""

import json
import socket
import subprocess
import sys

import pytest
import torch
import transformers

import connectives
from connectives import InputError, TrainerCallback
from tests import tiny
from tests.runs import training
from tests.runs.training import Logger, fingerprint, train

BEST = {"save_strategy": "steps", "save_steps": 2, "load_best_model_at_end": True, "metric_for_best_model": "en_auc"}


def test_the_training_stays_as_it_was_and_earlier_loggers_get_each_evaluation_once(tiny_model, tmp_path):
    plain = fingerprint(train(tiny_model, tmp_path))
    keywords = {"task": ["en", "sample"], "recipe": "zero-shot", "baseline": "tfidf", "limit": 20}
    logger, callback = Logger(), TrainerCallback(**keywords)
    trainer = train(tiny_model, tmp_path, logger, callback)
    assert fingerprint(trainer) == plain

    first, last = (logs for logs in logger.logs if "eval_en_auc" in logs)
    assert [line["step"] for line in trainer.state.log_history if "eval_en_auc" in line] == list(callback.results)
    so_but, zero_shot, _ = connectives.run(
        connectives.Scorer.from_model(trainer.model, trainer.processing_class), **keywords
    )
    assert first["eval_en_auc"] != last["eval_en_auc"] == so_but.metrics["auc"].value
    assert last["eval_sample_zero-shot_macro_f1"] == zero_shot.metrics["macro_f1"].value
    assert "eval_en_four_way_accuracy" not in last  # "in fact" has two tokens


def test_a_metric_can_choose_the_best_checkpoint(tiny_model, tmp_path):
    callback = TrainerCallback(task="en", limit=20)
    trainer = train(tiny_model, tmp_path, callback, **BEST)
    highest = max(results[0].metrics["auc"].value for results in callback.results.values())
    assert trainer.state.best_metric == highest == trainer.evaluate()["eval_en_auc"]


class Ruin(transformers.TrainerCallback):
    def __init__(self, step):
        self.step = step

    def on_step_end(self, args, state, control, model, **kwargs):
        if state.global_step == self.step:
            torch.nn.init.constant_(model.get_output_embeddings().weight, torch.nan)


@pytest.mark.parametrize(("step", "scored"), [(1, []), (3, [2])])
def test_a_model_that_diverges_does_not_stop_the_training_and_is_never_the_best(
    step, scored, tiny_model, tmp_path, caplog
):
    callback = TrainerCallback(task="en", limit=8)
    state = train(tiny_model, tmp_path, Ruin(step), callback, **BEST).state
    assert state.global_step == 4 and [state.best_global_step] == (scored or [None])
    assert list(callback.results) == scored and "step 4" in caplog.text


@pytest.mark.parametrize("order", [1, -1])
def test_early_stopping_works_wherever_it_is_listed(order, tiny_model, tmp_path):
    callbacks = [transformers.EarlyStoppingCallback(1, 9.0), TrainerCallback(task="en", limit=8)][::order]
    assert train(tiny_model, tmp_path, *callbacks, max_steps=10, **BEST).state.global_step == 4


def test_a_search_keeps_the_loss_as_its_default_objective_and_each_trial_is_saved(tiny_model, tmp_path):
    usual = train(tiny_model, tmp_path, max_steps=1)
    trainer = transformers.Trainer(
        model_init=lambda: transformers.AutoModelForMaskedLM.from_pretrained(tiny_model),
        eval_dataset=usual.eval_dataset["one"],
        callbacks=[TrainerCallback(task="en", limit=8, output=tmp_path / "out")],
        **{name: getattr(usual, name) for name in ("args", "data_collator", "train_dataset", "processing_class")},
    )
    for objective, key in ((None, "eval_loss"), (lambda metrics: metrics["eval_en_auc"], "eval_en_auc")):
        best = trainer.hyperparameter_search(lambda trial: {}, objective, n_trials=1, backend="optuna")
        assert best.objective == [line[key] for line in trainer.state.log_history if key in line][-1]
    saved = connectives.load_results(tmp_path / "out")
    assert [result.system for result in saved] == ["trial-0-checkpoint-1", "trial-1-checkpoint-1"]


def test_each_evaluation_is_saved_and_a_resumed_training_adds_to_them(tiny_model, tmp_path):
    def callback():
        return TrainerCallback(task="en", limit=8, name="tiny", output=tmp_path / "out")

    train(tiny_model, tmp_path, first := callback(), save_strategy="steps", save_steps=2)
    assert connectives.load_results(tmp_path / "out").rows().equals(sum(first.results.values()).rows())
    with pytest.raises(InputError, match="overwrite="):
        train(tiny_model, tmp_path, callback())
    train(tiny_model, tmp_path, callback(), max_steps=6, resume=str(tmp_path / "checkpoint-2"))
    saved = connectives.load_results(tmp_path / "out")
    assert [result.system for result in saved] == [f"tiny-checkpoint-{step}" for step in (2, 4, 6)]


def test_a_trainer_that_never_evaluates_gets_a_warning_and_its_last_step_scored(tiny_model, tmp_path, caplog):
    trainer = train(tiny_model, tmp_path, callback := TrainerCallback(task="en", limit=8), eval_strategy="no")
    assert "eval_strategy" in caplog.text and list(callback.results) == [4]
    assert trainer.state.log_history[-1]["eval_en_auc"] == callback.results[4][0].metrics["auc"].value


def test_mistakes_are_refused_before_the_first_step(tmp_path):
    for keywords in ({"task": "english"}, {"task": "en", "folds": 3}):
        with pytest.raises(InputError):
            TrainerCallback(**keywords)
    with pytest.raises(TypeError, match="limit"):
        TrainerCallback(limt=8)
    logger = Logger()
    with pytest.raises(InputError):
        train(tiny.save(tmp_path, arabic=False), tmp_path, logger, TrainerCallback(task="arz"), logging_steps=1)
    assert not logger.logs


def test_every_process_of_a_distributed_trainer_gets_the_metrics_and_trains_as_before(tiny_model, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        launch = [sys.executable, "-m", "torch.distributed.run", f"--master-port={free.getsockname()[1]}"]
    subprocess.run([*launch, "--nproc-per-node=2", training.__file__, tiny_model, tmp_path], check=True, timeout=600)
    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in range(2))
    assert first == second and (first["same"], first["processes"], len(first["auc"])) == (True, 2, 2)
