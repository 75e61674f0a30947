import json

import pytest
from datasets import load_dataset
from huggingface_hub import DatasetCard, HfApi

from connectives.harness.results.result import Estimate
from connectives.harness.results.store import load_rows, read_results
from tests.hub.runs import LOCAL_REVISION, PREMISE, hub_model, preference, result, save_run
from tests.pages import blocks
from tests.report.runs import feature


def table(hub, name="ada/results"):
    return [json.loads(line) for line in hub.repos["dataset", name].text("leaderboard.jsonl").splitlines()]


def test_runs_add_up_to_a_private_dataset_and_its_leaderboard(hub, cli, tmp_path):
    bert, roberta = hub_model(hub), hub_model(hub, "maker/roberta")
    first = save_run(tmp_path / "a", preference(bert, 0.2, 0.6, False), result(bert, value=0.61))
    printed = cli("push", "results", first, "ada/results")
    assert f"Published {hub.url}/datasets/ada/results (private)" in printed
    cli("push", "results", save_run(tmp_path / "b", result(roberta, value=0.72)), "results")

    repo = hub.repos["dataset", "ada/results"]
    assert repo.private
    loaded = load_dataset("ada/results", split="train").to_dict()
    assert loaded["models"] == [["maker/bert"], ["maker/bert"], ["maker/roberta"]]
    assert loaded["value"] == [0.2, 0.61, 0.72]
    assert loaded["macro_f1_high"] == [None, pytest.approx(0.66), pytest.approx(0.77)]
    card, namespace = repo.text(), {}
    exec(*blocks(card, "python"), namespace)
    assert list(namespace["results"]["id"]) == loaded["id"]
    assert card.index("| 0.720 [0.670, 0.770] | 0.500 |") < card.index("| 0.610 [0.560, 0.660] | 0.500 |")
    assert "## arz" in card and "majority 0.333" in card


def test_repeating_a_push_changes_nothing(hub, cli, tmp_path):
    for folder in ("a", "a", "copy"):
        cli("push", "results", save_run(tmp_path / folder, result()), "ada/results", "--push-rows")
    cli("push", "results", tmp_path / "a" / "results.json", "ada/results")
    assert len(hub.repos["dataset", "ada/results"].commits) == 2


def test_other_numbers_under_the_same_signature_replace_nothing(hub, cli, tmp_path):
    for value in (0.7, 0.71):
        cli("push", "results", save_run(tmp_path, result(value=value)), "ada/results")
    assert [row["value"] for row in table(hub)] == [0.7, 0.71]


def test_rows_go_up_only_on_request_and_load_back(hub, cli, tmp_path):
    run = save_run(tmp_path / "run", result(task="mine", user_data=True))
    cli("push", "results", run, "ada/results")
    assert not hub.ever_received(PREMISE)

    cli("push", "results", run, "ada/results", "--push-rows")
    [row] = table(hub)
    assert load_dataset("ada/results", row["rows_config"], split="test")["premise"] == [PREMISE] * 2
    copy = HfApi().snapshot_download("ada/results", repo_type="dataset", local_dir=tmp_path / "copy")
    [downloaded] = read_results(copy)
    assert load_rows(copy, downloaded) == load_rows(run, read_results(run)[0])


@pytest.mark.parametrize(
    ("task", "claim"),
    [
        ("argmin", "Any claim."),
        ("argmin_cross_topic", "Any claim."),
        ("semeval", "Any claim."),
        ("test", "Cloning should be permitted."),
        ("test", "the feminist movement"),
    ],
)
def test_the_rows_of_a_restricted_corpus_never_go_up(hub, cli, tmp_path, task, claim):
    run = save_run(tmp_path, result(task=task, user_data=task == "test"), claim=claim)
    assert "Left out the rows" in cli("push", "results", run, "ada/results", "--push-rows")
    assert len(table(hub)) == 1 and not hub.ever_received(PREMISE)


def test_missing_rows_are_reported_before_anything_is_created(hub, cli, tmp_path):
    next((save_run(tmp_path, result()) / "rows").iterdir()).unlink()
    assert "does not have the rows" in cli("push", "results", tmp_path, "ada/results", "--push-rows", status=1)
    assert not hub.repos


def test_a_public_repository_is_written_only_with_public(hub, cli, tmp_path):
    cli("push", "results", save_run(tmp_path / "a", result()), "ada/results", "--public")
    assert not hub.repos["dataset", "ada/results"].private
    secret = save_run(tmp_path / "b", result(task="unpublished", user_data=True))
    assert "exists and is public" in cli("push", "results", secret, "ada/results", status=1)
    assert not hub.ever_received("unpublished")


def test_a_private_repository_is_never_opened(hub, cli, tmp_path):
    cli("push", "results", save_run(tmp_path, result()), "ada/results")
    assert "whole history" in cli("push", "results", tmp_path, "ada/results", "--public", status=1)
    assert hub.repos["dataset", "ada/results"].private


@pytest.mark.parametrize("path", ["/home/ada/secret/tiny", "secret/tiny", "../secret/tiny", r"C:\secret\tiny"])
def test_a_local_model_is_listed_as_local_and_without_its_path(hub, cli, tmp_path, path):
    local = result(
        f"{path}@{LOCAL_REVISION}",
        hub_model(hub),
        data="/home/ada/secret/pairs.csv@0123456789ab",
        warnings=[f"{path} cut 3 rows short."],
        details={"features": [feature(path, "but", 1.0, 0.5)]},
    )
    cli("push", "results", save_run(tmp_path, local), "ada/results")
    [row] = table(hub)
    assert row["models"] == ["local:tiny", "maker/bert"]
    assert row["signature"].startswith("models:local:tiny@ab12ab12ab12+maker/bert@")
    assert "data:pairs.csv@0123456789ab" in row["signature"]
    assert not hub.ever_received("secret")


def test_a_folder_named_like_a_hub_model_is_not_taken_for_it(hub, cli, tmp_path):
    hub_model(hub, "maker/bert")
    cli("push", "results", save_run(tmp_path, result(f"maker/bert@{LOCAL_REVISION}")), "ada/results")
    assert table(hub)[0]["models"] == ["local:bert"]


def test_only_results_on_the_same_rows_are_ranked_together(hub, cli, tmp_path):
    results = [
        result(),
        result(user_data=True, data="ibmcs@eeee"),
        result(rows=1, variant="limit=1"),
        result(data="ibmcs@ffff"),
    ]
    cli("push", "results", save_run(tmp_path, *results), "ada/results")
    card = hub.repos["dataset", "ada/results"].text()
    assert (card.count("\n## ibmcs\n"), card.count("\n## ibmcs (own data)\n")) == (3, 1)


def test_a_distorted_metric_is_left_out_and_does_not_rank(hub, cli, tmp_path):
    whole, split = preference(hub_model(hub, "a/whole"), 0.9, 0.5, False), preference(hub_model(hub), 0.1, 0.8, True)
    cli("push", "results", save_run(tmp_path, whole, split), "ada/results")
    card = hub.repos["dataset", "ada/results"].text()
    assert card.index("| 0.800 [0.000, 1.000] |  |") < card.index("| 0.500 [0.000, 1.000] | 0.900 |")


def test_users_text_stays_text_in_the_card(hub, cli, tmp_path):
    text = "a|b <b>c</b>\n---\n# [d](e)"
    run = save_run(tmp_path, result(task=text, user_data=True), result(variant=text, warnings=[text]))
    cli("push", "results", run, "ada/results", "--push-rows")
    card = hub.repos["dataset", "ada/results"].text()
    assert card.count(r"a\|b \<b\>c\</b\> --- \# \[d\](e)") == 5
    assert "<b>" not in card and table(hub)[0]["task"] == text


def test_what_the_owner_changed_on_the_hub_outlives_a_push(hub, cli, tmp_path):
    repo = hub.add("dataset", "ada/results", {"README.md": b"---\nlicense: mit\ntags: [mine]\n---\nOur notes."}, True)
    cli("push", "results", save_run(tmp_path / "a", result()), "ada/results", "--push-rows")
    stored = json.loads(repo.text("results.json"))
    stored["results"][0]["from_a_later_release"] = 1
    repo.commit({"results.json": json.dumps(stored).encode(), stored["results"][0]["rows_file"]: None})

    cli("push", "results", save_run(tmp_path / "b", result(value=0.8)), "ada/results")
    card = DatasetCard(repo.text())
    assert card.data.license == "mit" and "mine" in card.data.tags
    assert card.text.count("Our notes.") == card.text.count("# Leaderboard") == 1
    assert [config["config_name"] for config in card.data.configs] == ["default"]
    assert json.loads(repo.text("results.json"))["results"][0]["from_a_later_release"] == 1


def test_a_choice_result_is_published_with_its_own_metrics(hub, cli, tmp_path):
    metrics = {"accuracy": Estimate(0.6, 0.5, 0.7), "spearman": Estimate(0.3, 0.2, 0.4)}
    fields = {"kind": "choice", "recipe": None, "metrics": metrics, "headline": "accuracy", "interval_unit": "item"}
    made = result(hub_model(hub), task="explica", baselines={"chance": {"accuracy": 0.25}}, **fields)
    cli("push", "results", save_run(tmp_path, made), "ada/results", "--model-card-pr")
    card = hub.repos["dataset", "ada/results"].text()
    assert "| accuracy | Spearman |" in card and "0.600 [0.500, 0.700] | 0.300 |" in card and "chance 0.250" in card
    assert "type: ada/connective_choice" in hub.repos["model", "maker/bert"].text(revision="refs/pr/1")
