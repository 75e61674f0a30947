"""A short training, which tests run in their own process and under torchrun:  training.py MODEL FOLDER"""

import gc
import json
import random
import sys
from pathlib import Path

import numpy as np
import torch
import transformers

import connectives


class Logger(transformers.TrainerCallback):
    """Stands before our callback, as TensorBoard's and the other loggers do."""

    def __init__(self):
        self.logs = []

    def on_log(self, args, state, control, logs, **kwargs):
        self.logs.append(dict(logs))


def train(model, folder, *callbacks, resume=None, **arguments):
    """With dropout, shuffling and random masks, so that any draw from a generator would show."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    texts = [tokenizer(f"It rained {n} days, so we left early.") for n in range(32)]
    settings = {"eval_strategy": "steps", "eval_steps": 2, "max_steps": 4, "save_strategy": "no", "use_cpu": True}
    trainer = transformers.Trainer(
        transformers.AutoModelForMaskedLM.from_pretrained(model),
        transformers.TrainingArguments(folder, learning_rate=0.01, disable_tqdm=True, **settings | arguments),
        data_collator=transformers.DataCollatorForLanguageModeling(tokenizer, mlm_probability=0.5),
        train_dataset=texts,
        eval_dataset={"one": texts[:4], "two": texts[4:8]},
        processing_class=tokenizer,
        callbacks=list(callbacks),
    )
    trainer.train(resume)
    return trainer


def fingerprint(trainer):
    weights = [weight.detach().numpy().tobytes().hex() for weight in trainer.model.parameters()]
    return [weights, random.random(), np.random.random()]


def main(model, folder):
    plain = fingerprint(train(model, folder))
    trainer = train(model, folder, connectives.TrainerCallback(task="en", limit=8))
    found = {
        "same": fingerprint(trainer) == plain,
        "processes": trainer.args.world_size,
        "auc": [line["eval_en_auc"] for line in trainer.state.log_history if "eval_en_auc" in line],
    }
    Path(folder, f"{trainer.args.process_index}.json").write_text(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
    # A gloo thread that is still at work when Python exits aborts the process. The threads end only once nothing
    # holds their group, so the Trainers go first.
    gc.collect()
    torch.distributed.destroy_process_group()
