"""Whether the labels hold in bfloat16 and int8, on seeded train rows of ibmcs. It needs a CPU that is fast at both.

python -m benchmarks.dtypes [RECIPE...]   # updates docs/results/dtypes.json
"""

import json
import multiprocessing
import os
import random
import sys
from pathlib import Path
from unittest.mock import patch

from sklearn.metrics import f1_score

from connectives import StanceClassifier, load_corpus
from connectives.harness.stance.comments import comments_of_rows

RESULTS = Path(__file__).parents[1] / "docs" / "results" / "dtypes.json"
ROWS = 500
AVX2 = {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2"}  # as on a CPU without VNNI


def predict(recipe, rows, dtype, cache=True):
    return StanceClassifier(recipe=recipe, dtype=dtype, device="cpu", cache=cache).predict(comments_of_rows(rows))


def measure(recipe, rows):
    """Give the macro-F1 of support and attack in each dtype, and how many labels differ from float32's."""
    labels = {dtype: predict(recipe, rows, dtype) for dtype in ("float32", "bfloat16", "int8")}
    # torch reads the settings when it starts, and the cache does not tell the two kinds of int8 apart.
    with patch.dict(os.environ, AVX2), multiprocessing.get_context("spawn").Pool(1) as pool:
        labels["int8 without VNNI"] = pool.apply(predict, (recipe, rows, "int8", False))
    return {
        dtype: {
            "macro_f1": f1_score([row["label"] for row in rows], found, labels=[0, 1], average="macro"),
            "changed": int((found != labels["float32"]).sum()),
        }
        for dtype, found in labels.items()
    }


if __name__ == "__main__":
    rows = random.Random(0).sample(load_corpus("ibmcs")["train"].to_list(), ROWS)
    figures = {recipe: measure(recipe, rows) for recipe in sys.argv[1:] or ("zero-shot", "fast")}
    RESULTS.write_text(json.dumps(json.loads(RESULTS.read_text()) | figures, indent=1) + "\n")
