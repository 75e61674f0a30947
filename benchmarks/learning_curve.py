"""Test macro-F1 by the number of train rows: zero-shot with none, and `best` on seeded samples."""

import argparse
import json
from pathlib import Path

import connectives


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="answerdotai/ModernBERT-large")
    parser.add_argument("--task", default="ibmcs")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--output", type=Path, required=True)
    args = parser.parse_args()
    figures: dict[int, list[float]] = {}
    runs = [{"train_limit": rows, "seed": seed} for rows in (16, 64, 256) for seed in range(args.seeds)]
    for arguments in ({"recipe": "zero-shot"}, *runs, {}):
        [result] = connectives.run(args.model, task=args.task, **arguments)
        figures.setdefault(result.details["train_rows"], []).append(result.metrics["macro_f1"].value)
    args.output.write_text(json.dumps({"signature": result.signature, "macro_f1": figures}, indent=1) + "\n")


if __name__ == "__main__":
    main()
