import pytest
import transformers

import connectives
from connectives.harness.cli.main import main
from tests import tiny
from tests.models.server import chat, serving

pytestmark = pytest.mark.usefixtures("own_cache")


def test_it_counts_the_passes_that_a_run_then_makes_with_the_models_of_systems_too(tiny_model, tmp_path, passes):
    labels = {"id2label": dict(enumerate(["entailment", "neutral", "contradiction"]))}
    nli = tiny.save(tmp_path / "nli", auto=transformers.AutoModelForSequenceClassification, **labels)
    settings = {"task": ["en", "sample"], "limit": 8, "controls": True, "baseline": [f"nli={nli}", "premise-only"]}
    costs = connectives.run(tiny_model, dry_run=True, output=tmp_path / "run", **settings)
    assert (passes, list(tmp_path.rglob("*.sqlite")), (tmp_path / "run").exists()) == ([], [], False)
    assert costs[["task", "model", "rows"]].to_numpy().tolist() == [
        ["en", tiny_model, 8],
        ["sample", tiny_model, 16],
        ["sample", nli, 16],
    ]

    connectives.run(tiny_model, **settings)
    assert costs[["needed", "cached", "tokens"]].sum().tolist() == [len(passes), 0, sum(len(one.ids) for one in passes)]
    again = connectives.run(tiny_model, dry_run=True, **settings)
    assert (again["cached"].tolist(), again["tokens"].sum()) == (costs["needed"].tolist(), 0)


def test_it_counts_requests_and_sends_none(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with serving(lambda _: chat([("A", -1.0), ("B", -2.0)])) as server:
        command = ["run", "--model", "served", "--base-url", server.url, "--task", "en", "--limit", "8"]
        assert main([*command, "--dry-run"]) == main([*command, "--dry-run", "--method", "next"]) == 0
        assert (server.requests, (tmp_path / "results").exists()) == ([], False)
        counted = next(line for line in capsys.readouterr().out.splitlines() if "served" in line).split()
        assert main(command) == 0
    assert counted[:6] == ["en", "served", "8", "requests", str(len(server.requests)), "0"]


def test_it_does_not_call_a_users_model():
    class Costly:
        name = "costly"

        def score(self, texts, connectives):
            raise AssertionError("It was called.")

    costs = connectives.run(Costly(), task="sample", recipe="zero-shot", limit=6, dry_run=True)
    assert costs[["rows", "unit", "needed"]].to_numpy().tolist() == [[6, "texts", 12]]
