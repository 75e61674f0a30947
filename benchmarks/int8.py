"""How far int8 moves a model's scores and its zero-shot stance from float32, on seeded train rows.

    python benchmarks/int8.py --output docs/results/int8.json

The scores are the features of the recipe `best`: log-probabilities minus the mean of their template.
"""

import argparse
import json
import random
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from connectives import Scorer, StanceClassifier, load_corpus
from connectives.harness.tasks.stance.data import row_pairs
from connectives.harness.tasks.stance.systems.base import score_pairs
from connectives.harness.tasks.stance.systems.recipes import RECIPES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0] if __doc__ else None)
    parser.add_argument("--model", default="answerdotai/ModernBERT-large")
    parser.add_argument("--task", default="ibmcs")
    parser.add_argument("--rows", type=int, default=500)
    parser.add_argument("--skip", type=int, default=0, help="tune on rows after the 500 that are reported")
    parser.add_argument("--dtype", nargs="*", default=["int8"], help="what to hold against float32")
    parser.add_argument("--output", type=Path, help="also write the figures as JSON")
    args = parser.parse_args()
    rows = load_corpus(args.task)["train"].to_list()
    random.Random(0).shuffle(rows)
    rows = rows[args.skip : args.skip + args.rows]
    pairs, recipe = row_pairs(rows), RECIPES["best"]
    scores, stances, figures = {}, {}, {}
    for dtype in ["float32", *args.dtype]:
        scorer = Scorer.from_pretrained(args.model, dtype=dtype, device="cpu")
        scores[dtype] = score_pairs(scorer, recipe, pairs).values(recipe)
        stances[dtype] = StanceClassifier(scorer, recipe="zero-shot").predict(pairs)
        figures[dtype] = {
            "mean_change": float(np.abs(scores[dtype] - scores["float32"]).mean()),
            "macro_f1": float(f1_score([row["label"] for row in rows], stances[dtype], average="macro")),
            "changed_stances": int((stances[dtype] != stances["float32"]).sum()),
        }
        print(dtype, figures[dtype], flush=True)
    if args.output:
        measured = {"model": args.model, "task": args.task, "rows": len(rows), "dtypes": figures}
        args.output.write_text(json.dumps(measured, indent=1) + "\n")


if __name__ == "__main__":
    main()
