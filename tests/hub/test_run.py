from pathlib import Path

from datasets import load_dataset

from connectives.harness.results.store import load_rows, read_results
from tests.pages import README, commands


def test_a_run_publishes_its_own_numbers_and_rows(hub, cli, tiny_model, tmp_path):
    folder = tmp_path / "run"
    task = ("--task", "arz", "--limit", "8", "--output", folder)
    assert "Published" in cli("run", "--model", tiny_model, *task, "--push-to-hub", "ada/results", "--push-rows")
    [result] = read_results(folder)
    [row] = load_dataset("ada/results", split="train")
    assert (row["models"], row["value"]) == (["local:tiny-bert"], result.metrics[result.headline].value)
    rows = load_dataset("ada/results", row["rows_config"], split="test")
    assert list(rows["masked"]) == [local["masked"] for local in load_rows(folder, result)]
    assert not hub.ever_received(str(Path(tiny_model).parent))


def test_a_bad_token_stops_a_run_and_a_build_before_they_start(hub, cli, tiny_model, tmp_path):
    hub.access = {"role": "read"}
    for command in (("run", "--model", tiny_model), ("build", "sample")):
        assert "read-only" in cli(*command, "--output", tmp_path / "out", "--push-to-hub", "ada", status=1)
    assert not (tmp_path / "out").exists()


def test_the_readmes_uploads_work(hub, cli, tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [section] = [text for text in README.split("\n## ") if text.startswith("Push to the Hub")]
    for _, *arguments in commands(section.replace("FacebookAI/roberta-base", tiny_model)):
        assert "Published" in cli(*arguments)
    assert {name: repo.private for (_, name), repo in hub.repos.items()} == dict.fromkeys(
        ["ada/ambiguous_implicit_relations", "ada/connective_score", "ada/results"], True
    )
