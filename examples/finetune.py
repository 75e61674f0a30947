"""Fine-tune a small masked model on the connectives of your own texts, and follow what it learns.

    python examples/finetune.py texts/

It prints the curve: the accuracy on held-out gaps of those texts, and on the so/but items, which it never trains on.
"""

import argparse
import tempfile

import pandas
from datasets import Dataset
from sklearn.model_selection import GroupShuffleSplit
from transformers import (
    AutoModelForMaskedLM,
    AutoTokenizer,
    DataCollatorForTokenClassification,
    Trainer,
    TrainingArguments,
)

import connectives

CURVE = {
    "eval_data_accuracy": "held-out accuracy",
    "eval_en_preference_accuracy": "en item accuracy",
    "eval_en_shift_accuracy": "en shift accuracy",
}


def encode(items: pandas.DataFrame, tokenizer) -> Dataset:
    """Make training examples whose only label is the connective in the gap."""
    examples = []
    for text, answer in zip(items["masked"], items["answer"], strict=True):
        ids = tokenizer(text.replace("[MASK]", tokenizer.mask_token), truncation=True).input_ids
        [word] = tokenizer(f" {answer}", add_special_tokens=False).input_ids
        examples.append({"input_ids": ids, "labels": [word if one == tokenizer.mask_token_id else -100 for one in ids]})
    return Dataset.from_list(examples)


def finetune(texts, model_name: str, epochs: int = 2, limit: int | None = None) -> pandas.DataFrame:
    """Train, and give the curve with a row for each evaluation."""
    items = connectives.mine(texts, ["so", "but"], balance=True)
    split = GroupShuffleSplit(1, test_size=0.2, random_state=0).split(items, groups=items["group"])
    train, held_out = (items.iloc[rows] for rows in next(split))
    print(f"Training on {len(train)} gaps, with {len(held_out)} held out.")

    tokenizer = AutoTokenizer.from_pretrained(model_name)
    with tempfile.TemporaryDirectory() as folder:
        trainer = Trainer(
            AutoModelForMaskedLM.from_pretrained(model_name),
            TrainingArguments(
                folder,
                num_train_epochs=epochs,
                learning_rate=2e-5,
                eval_strategy="steps",
                eval_steps=0.25,
                eval_on_start=True,
                save_strategy="no",
            ),
            data_collator=DataCollatorForTokenClassification(tokenizer),  # it pads the labels too
            train_dataset=encode(train, tokenizer),
            eval_dataset=encode(held_out, tokenizer),
            processing_class=tokenizer,
            callbacks=[connectives.TrainerCallback(task="en", data=held_out, two_way=True, limit=limit)],
        )
        trainer.train()
    history = pandas.DataFrame(trainer.state.log_history).set_index("step")
    return history[list(CURVE)].dropna().rename(columns=CURVE).reset_index()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("texts", help="English texts, as `connectives mine --data` takes them.")
    parser.add_argument("--model", default="distilbert/distilbert-base-uncased")
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--limit", type=int, help="Evaluate on a seeded sample of so many items.")
    asked = parser.parse_args()
    print(finetune(asked.texts, asked.model, asked.epochs, asked.limit).round(3).to_string(index=False))
