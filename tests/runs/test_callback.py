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
    best = {"save_strategy": "steps", "save_steps": 2, "load_best_model_at_end": True}
    trainer = train(tiny_model, tmp_path, callback, metric_for_best_model="en_auc", **best)
    highest = max(results[0].metrics["auc"].value for results in callback.results.values())
    assert trainer.state.best_metric == highest == trainer.evaluate()["eval_en_auc"]


def test_a_model_that_diverges_does_not_stop_the_training(tiny_model, tmp_path, caplog):
    class Ruin(transformers.TrainerCallback):
        def on_step_end(self, args, state, control, model, **kwargs):
            if state.global_step == 3:
                torch.nn.init.constant_(model.get_output_embeddings().weight, torch.nan)

    callback = TrainerCallback(task="en", limit=8)
    assert train(tiny_model, tmp_path, Ruin(), callback).state.global_step == 4
    assert list(callback.results) == [2] and "step 4" in caplog.text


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
