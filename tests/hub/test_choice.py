"""The items and counts are model-written."""

import pandas as pd
from datasets import load_dataset

from connectives.harness.results.store import load_rows, read_results


def test_a_choice_run_publishes_its_figures_and_peoples_counts(hub, cli, tiny_model, tmp_path):
    texts = [f"It rained {number}, [MASK] we left." for number in range(3)]
    pd.DataFrame({"masked": texts, "count_so": [2, 0, 3], "count_in_fact": [2, 4, 1]}).to_csv(tmp_path / "cloze.csv")
    task = ("--data", tmp_path / "cloze.csv", "--output", tmp_path / "run")
    assert "Published" in cli("run", "--model", tiny_model, *task, "--push-to-hub", "ada/results", "--push-rows")
    [result] = read_results(tmp_path / "run")
    [row] = load_dataset("ada/results", split="train")
    assert row["value"] == result.metrics["calibrated_accuracy"].value
    rows, local = load_dataset("ada/results", row["rows_config"], split="test"), load_rows(tmp_path / "run", result)
    for key in ("masked", "answer", "counts", "scores"):
        assert list(rows[key]) == [one[key] for one in local]
