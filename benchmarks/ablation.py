"""What each ingredient of the recipe `best` gives: macro-F1 on held-out topics of train. Test is never read.

python benchmarks/ablation.py --task ibmcs --output ablation.json
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

from connectives import Scorer
from connectives.harness.stance.comments import comments_of_rows
from connectives.harness.stance.recipes import RECIPES, Recipe
from connectives.harness.stance.search import Problem
from connectives.harness.stance.signals.connectives import Connectives
from connectives.harness.tasks.registry import TASKS, builtin_corpus


def variants(more_passes: bool) -> dict[str, Recipe]:
    best = RECIPES["best"]
    asserted = best.templates[0]
    recipes = {
        "best": best,
        "without the contrast as its start": replace(best, supporting=()),
        "zero-shot: the contrast alone": replace(best, trains=False),
        "the asserted claim alone (one pass)": replace(best, templates=[asserted]),
        "the denied claim alone (one pass)": replace(best, templates=best.templates[1:]),
        "without the adverbs": best.with_connectives("all"),
        "the paper's 24 connectives alone": best.with_connectives("group1"),
        "probabilities, not centred log-probabilities": replace(best, centred=False),
        "without the trees": replace(best, lightgbm={"num_iterations": 1, "learning_rate": 1e-9}),
        "the paper's LightGBM, without the linear start": replace(best, linear=(), lightgbm=RECIPES["paper"].lightgbm),
    }
    if more_passes:
        recipes["with the vectors"] = replace(best, vectors=True)
        as_written = replace(asserted, claim=[step for step in asserted.claim if step != "plain_motion"])
        recipes["the asserted claim alone, motions not reworded"] = replace(best, templates=[as_written])
        recipes["the recipe paper"] = RECIPES["paper"]
    return recipes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="answerdotai/ModernBERT-large")
    parser.add_argument("--task", required=True)
    parser.add_argument("--dtype", default="auto")
    parser.add_argument("--train-limit", type=int)
    parser.add_argument("--more-passes", action="store_true", help="also the variants that `run` has not cached")
    parser.add_argument("--output", type=Path, required=True)
    args = parser.parse_args()
    rows = builtin_corpus(args.task).limited(TASKS["stance"].sample, None, args.train_limit, seed=0).splits["train"]
    scorer, figures = Scorer.from_pretrained(args.model, dtype=args.dtype), {}
    for name, recipe in variants(args.more_passes).items():
        table = Connectives(recipe=recipe).read(scorer, comments_of_rows(rows))
        figures[name] = Problem(recipe, table, rows, len(rows), seed=0).macro_f1("lightgbm", {})
        print(f"{figures[name]:.3f}  {name}", flush=True)
    stored = {"model": f"{scorer.name}@{scorer.revision}", "task": args.task, "rows": len(rows), "macro_f1": figures}
    args.output.write_text(json.dumps(stored, indent=1) + "\n")


if __name__ == "__main__":
    main()
