"""Whether the labels hold in bfloat16 and int8, on seeded train rows of ibmcs. It needs a CPU that is fast at both.

python -m benchmarks.dtypes   # writes docs/results/dtypes.json
"""

import json
import random
from pathlib import Path

from sklearn.metrics import f1_score

from connectives import StanceClassifier, load_corpus
from connectives.harness.stance.comments import comments_of_rows

RESULTS = Path(__file__).parents[1] / "docs" / "results" / "dtypes.json"
ROWS = 500


def measure(recipe, rows):
    """Give the macro-F1 of support and attack in each dtype, and how many labels differ from those in float32."""
    labels = {
        dtype: StanceClassifier(recipe=recipe, dtype=dtype, device="cpu").predict(comments_of_rows(rows))
        for dtype in ("float32", "bfloat16", "int8")
    }
    return {
        dtype: {
            "macro_f1": f1_score([row["label"] for row in rows], found, labels=[0, 1], average="macro"),
            "changed": int((found != labels["float32"]).sum()),
        }
        for dtype, found in labels.items()
    }


if __name__ == "__main__":
    rows = random.Random(0).sample(load_corpus("ibmcs")["train"].to_list(), ROWS)
    figures = {recipe: measure(recipe, rows) for recipe in ("zero-shot", "ensemble")}
    RESULTS.write_text(json.dumps(figures, indent=1) + "\n")
