"""A small stance table, and running `predict`."""

import csv

import pandas as pd

from connectives.harness.cli.main import main

# Even a random model's scores tell these kinds of premise apart.
KINDS = {"con": "nobody was hurt", "pro": "shops lose their customers", "None": "the river rose all day"}


def frame(labels=("con", "pro"), rows=60):
    return pd.DataFrame(
        {"claim": f"We go {n // 6}.", "premise": f"{KINDS[label]} {n % 7}", "label": label}
        for n in range(rows)
        for label in [labels[n % len(labels)]]
    )


def predict(tmp_path, *arguments):
    assert main(["predict", *map(str, arguments), "--output", str(tmp_path / "out.csv"), "--overwrite"]) == 0
    return list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
