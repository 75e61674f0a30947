"""Each result stands once, runs of all tasks are ranked only on the same rows, and an owner can remove a result."""

import json
from dataclasses import replace

from datasets import load_dataset

from connectives.harness.results.result import Estimate, Suite
from tests.hub.runs import LOCAL_REVISION, hub_model, result, save_run
from tests.hub.test_results import table

TASKS = ("ibmcs", "argkp", "perspectrum")


def suite_run(run, model=f"/models/tiny@{LOCAL_REVISION}", tasks=TASKS, value=0.7, **provenance):
    overall = Estimate(value, 0, 1) if tasks == TASKS else None
    suite = Suite(1, run, overall, {task: "the download failed" for task in TASKS if task not in tasks})
    results = [replace(result(model, task=task, value=value), suite=suite) for task in tasks]
    for one in results:
        one.provenance.update(provenance)
    return results


def push(cli, tmp_path, *results, flags=()):
    cli("push", "results", save_run(tmp_path / "run", *results), "ada/results", *flags)


def card(hub):
    return hub.repos["dataset", "ada/results"].text()


def test_the_same_weights_under_another_path_or_name_stand_once_and_keep_their_rows(hub, cli, tmp_path):
    for path, flags in [("models/tiny", ()), ("/home/ada/models/tiny", ["--push-rows"]), ("../copy", ())]:
        push(cli, tmp_path, result(f"{path}@{LOCAL_REVISION}"), flags=flags)
    [row] = table(hub)
    assert load_dataset("ada/results", row["rows_config"], split="test").num_rows == 2
    push(cli, tmp_path, result(f"/models/tiny@{'cd34' * 10}"), result("one@1"), result("other@1"))
    assert len(table(hub)) == 4


def test_a_repeat_that_a_release_stored_goes_at_the_next_push(hub, cli, tmp_path):
    push(cli, tmp_path, result())
    repo = hub.repos["dataset", "ada/results"]
    stored = json.loads(repo.text("results.json"))
    stored["results"].append(stored["results"][0] | {"id": "0123456789ab"})
    repo.commit({"results.json": json.dumps(stored).encode()})
    push(cli, tmp_path, result(value=0.6))
    assert [row["value"] for row in table(hub)] == [0.7, 0.6]


def test_a_full_run_of_all_tasks_supersedes_a_partial_one_in_either_order(hub, cli, tmp_path):
    partial, full = suite_run("partial", tasks=TASKS[:2]), suite_run("full", f"../tiny@{LOCAL_REVISION}")
    push(cli, tmp_path, result(), *partial, flags=["--push-rows"])
    assert "the download failed" in card(hub)
    for results in (full, partial, suite_run("again")):
        push(cli, tmp_path, *results)
        assert [(row["task"], row["overall"]) for row in table(hub)] == [(task, 0.7) for task in TASKS]
        assert "the download failed" not in card(hub)
    assert [bool(row["rows_config"]) for row in table(hub)] == [True, True, False]
    push(cli, tmp_path, *suite_run("another model", hub_model(hub), TASKS[:2]))
    assert "the download failed" in card(hub)


def test_samples_of_different_seeds_are_ranked_apart(hub, cli, tmp_path):
    runs = [suite_run(f"seed{seed}", value=0.5 + seed / 10, limit=2, seed=seed) for seed in (0, 1)]
    push(cli, tmp_path, *runs[0], *runs[1], *suite_run("whole"))
    tables = [part for part in card(hub).split("\n## ") if part.startswith("All tasks")]
    assert [part.partition("\n")[0] for part in tables] == [
        f"All tasks, version 1{sample}" for sample in ("", ", limit=2, seed=0", ", limit=2, seed=1")
    ]
    assert [part.count("| local:tiny") for part in tables] == [1, 1, 1]


def test_an_owner_removes_a_result_with_its_rows_by_its_id(hub, cli, tmp_path):
    push(cli, tmp_path, result(), result(value=0.6), flags=["--push-rows", "--public"])
    first, second = (row["id"] for row in table(hub))
    assert "none was removed" in cli("remove", "ada/results", first, "absent", status=1)
    assert "There is no results dataset" in cli("remove", "ada/absent", first, status=1)
    assert "history" in cli("remove", "results", first)
    repo = hub.repos["dataset", "ada/results"]
    assert not any(first in name or first.encode() in content for name, content in repo.files().items())
    assert load_dataset("ada/results", split="train")["id"] == [second] and f"rows/{second}.jsonl" in repo.files()
    cli("remove", "ada/results", second)
    push(cli, tmp_path, result(), flags=["--public"])
    assert [row["id"] for row in table(hub)] == [first]


def test_a_run_of_all_tasks_loses_its_overall_score_with_a_task_and_can_be_removed_whole(hub, cli, tmp_path):
    push(cli, tmp_path, *suite_run("0123456789ab"))
    cli("remove", "ada/results", table(hub)[0]["id"])
    assert [row["overall"] for row in table(hub)] == [None, None] and "All tasks" not in card(hub)
    push(cli, tmp_path, *suite_run("0123456789ab"))
    assert [row["overall"] for row in table(hub)] == [0.7] * 3 and "| 0123456789ab |" in card(hub)
    cli("remove", "ada/results", "0123456789ab")
    assert not table(hub)
