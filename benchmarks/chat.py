"""The recipe chat with a small local model, beside the default labeller, on the same seeded test tweets of semeval.

    python -m benchmarks.chat [ensemble] [chat]

Neither sees a label at first. Then each row is predicted by a fit on the labels of other rows, as `predict` does it.
"""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.stats import bootstrap
from sklearn.metrics import f1_score

import connectives

ROWS, SEED = 150, 0
LABELLERS = {"ensemble": {}, "chat": {"model": "HuggingFaceTB/SmolLM3-3B", "recipe": "chat", "dtype": "bfloat16"}}
RESULTS = Path(__file__).parent.parent / "docs" / "results"


def macro_f1(labels, predictions):
    def measure(first, second):
        return f1_score(first, second, average="macro")

    found = bootstrap((labels, predictions), measure, paired=True, n_resamples=1000, method="percentile", rng=SEED)
    return [round(float(one), 3) for one in (measure(labels, predictions), *found.confidence_interval)]


def main():
    test = connectives.load_corpus("semeval")["test"]
    names = test.features["label"].names
    rows = test.to_pandas().sample(ROWS, random_state=SEED).sort_index()
    table = rows[["target", "premise"]].assign(label=[names[one] for one in rows.label]).reset_index(drop=True)
    for name in sys.argv[1:] or LABELLERS:
        options, measured = LABELLERS[name], {}
        for condition, given in (("no labels", table.drop(columns="label")), ("cross-fitted", table)):
            found = connectives.predict(given, language="en", **options).rows()
            predictions = np.array([names.index(one) for one in found.prediction])
            labels = rows.label.to_numpy()
            accuracy = round(float(np.mean(labels == predictions)), 3)
            measured[condition] = {"macro_f1": macro_f1(labels, predictions), "accuracy": accuracy}
        print(name, measured, flush=True)
        stored = {"rows": ROWS, "seed": SEED, "provenance": found.provenance.dropna().iloc[0], "figures": measured}
        (RESULTS / f"chat-{name}.json").write_text(json.dumps(stored, indent=1) + "\n")


if __name__ == "__main__":
    main()
