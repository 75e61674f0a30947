import pytest
from huggingface_hub import ModelCard

from connectives.harness.hub.model_index import add_to_card
from connectives.harness.hub.repo import split_card
from tests.hub.runs import baseline, causal, hub_model, preference, result, save_run
from tests.hub.server import Refusal

BEFORE = "---\n# The maker's comment\nlanguage: no\ntags: [a, b]\n"
INDEX = """model-index:
- name: Bert
  results:
  - task: {type: fill-mask}
    dataset: {type: wiki, name: Wiki}
    metrics: [{type: loss, value: 1.5, verified: true, unusual: 1}]

- name: Second
  results: []
"""
AFTER = "# Another\nlicense: mit\n---\n\n# Bert\n\nIts text.  \n"
ADDITION = {"dataset": {"type": "new"}}


def push(cli, folder, *switches, status=0):
    return cli("push", "results", folder, "ada/results", "--model-card-pr", *switches, status=status)


def proposed(hub, name="maker/bert"):
    return ModelCard(hub.repos["model", name].text(revision="refs/pr/1")).data.eval_results


def test_a_pull_request_adds_the_results_and_leaves_the_main_branch_alone(hub, cli, tmp_path):
    model = hub_model(hub, card=BEFORE + AFTER)
    run = save_run(tmp_path, result(model, variant="limit=2"), preference(model, 0.1, 0.8, biased=True))
    assert f"Proposed {hub.url}/maker/bert/discussions/1" in push(cli, run, "--public")
    repo = hub.repos["model", "maker/bert"]
    assert repo.text() == BEFORE + AFTER
    found = proposed(hub)
    assert [(one.dataset_config, one.metric_type, one.metric_value) for one in found] == [
        ("ibmcs", "macro_f1", 0.7),
        ("ibmcs", "accuracy", 0.5),
        ("arz", "shift_accuracy", 0.8),
    ]
    assert "limit=2" in found[0].dataset_name and found[0].source_url == f"{hub.url}/datasets/ada/results"
    assert "0.700 [0.650, 0.750]" in repo.pull_requests[0]["description"]


def test_a_pull_request_names_nothing_private(hub, cli, tmp_path):
    model = hub_model(hub)
    trained = result(model, variant="train=diary")
    trained.provenance["train"] = ["perspectrum@12", "diary@34"]
    push(cli, save_run(tmp_path, result(model), result(model, task="diary", user_data=True), trained))
    repo = hub.repos["model", "maker/bert"]
    shown = repo.text(revision="refs/pr/1") + repo.pull_requests[0]["description"]
    assert "ibmcs" in shown and "diary" not in shown and "ada/results" not in shown


def test_there_is_no_pull_request_unasked_or_for_joined_or_local_models(hub, cli, tmp_path):
    first, second = hub_model(hub), hub_model(hub, "maker/roberta")
    cli("push", "results", save_run(tmp_path / "a", result(first)), "ada/results")
    assert "No pull request was opened" in push(cli, save_run(tmp_path / "b", result(first, second), result()))
    assert not any(repo.pull_requests for repo in hub.repos.values())


def test_a_baseline_gets_no_pull_request_and_is_not_taken_for_a_model(hub, cli, tmp_path):
    model = hub_model(hub)
    made = baseline("majority", value=0.3), baseline("tfidf"), baseline("nli", model), baseline("premise-only", model)
    assert "No pull request was opened" in push(cli, save_run(tmp_path, *made))
    assert not hub.repos["model", "maker/bert"].pull_requests
    card = hub.repos["dataset", "ada/results"].text()
    assert "| none | tfidf (baseline) |  |" in card and "maker/bert) | nli (baseline) |" in card
    assert "local:tfidf" not in card and "majority 0.333" not in card


def test_a_causal_model_is_not_said_to_fill_masks(hub, cli, tmp_path):
    push(cli, save_run(tmp_path, causal(preference(hub_model(hub), 0.6, 0.8, biased=False))))
    assert {one.task_type for one in proposed(hub)} == {"text-generation"}
    assert "method sentence" in proposed(hub)[0].dataset_name
    card = hub.repos["dataset", "ada/results"].text()
    assert "| sentence |" in card and "masked" not in card.lower()


@pytest.mark.parametrize(
    ("on_hub", "switches", "owner"),
    [({}, [], "ada"), ({}, ["--public"], "lab"), ({"lab": False}, [], "lab"), ({"lab": True, "ada": False}, [], "ada")],
)
def test_the_dataset_is_named_with_its_owner(hub, cli, tmp_path, on_hub, switches, owner):
    for name, private in on_hub.items():
        hub.add("dataset", f"{name}/masked_stance", private=private)
    run = save_run(tmp_path, result(hub_model(hub)))
    printed = cli("push", "results", run, "lab/results", "--model-card-pr", *switches)
    assert {one.dataset_type for one in proposed(hub)} == {f"{owner}/masked_stance"}
    assert ("not public yet" in printed) == (not on_hub)


def test_a_result_that_the_first_release_proposed_is_not_added_again():
    card = add_to_card("", "maker/bert", [ADDITION])
    assert add_to_card(card, "maker/bert", [{"dataset": {"type": "ada/new"}}]) == card


def test_repeats_and_later_runs_share_one_pull_request(hub, cli, tmp_path):
    model = hub_model(hub)
    repo = hub.repos["model", "maker/bert"]
    cli("push", "results", save_run(tmp_path / "a", result(model)), "ada/results")
    hub.fail("commit", "drop the answer")
    for _ in range(2):
        assert "discussions/1" in push(cli, tmp_path / "a")
    assert len(repo.commits) == 2

    push(cli, save_run(tmp_path / "b", result(model, task="perspectrum")))
    assert {one.dataset_config for one in proposed(hub)} == {"ibmcs", "perspectrum"}

    repo.commit(repo.files("refs/pr/1"))
    repo.pull_requests[0]["status"] = "merged"
    assert "has these results already" in push(cli, tmp_path / "b")
    assert len(repo.pull_requests) == 1


def test_a_model_that_refuses_does_not_stop_the_others(hub, cli, tmp_path):
    run = save_run(tmp_path, result(hub_model(hub)), result(hub_model(hub, "maker/roberta")))
    hub.fail("discussions", Refusal(403, "Discussions are disabled"))
    printed = push(cli, run, status=1)
    assert "No pull request for maker/bert" in printed and "maker/roberta/discussions/1" in printed
    assert printed.rstrip().endswith("--model-card-pr")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_rest_of_a_card_stays_as_it_was_written(newline):
    before, index, after = (part.replace("\n", newline) for part in (BEFORE, INDEX, AFTER))
    updated = add_to_card(before + index + after, "maker/bert", [ADDITION])
    assert updated.startswith(before) and updated.endswith(after)
    assert updated.count("\n") == updated.count(newline)
    expected = split_card(before + index + after)[0]
    expected["model-index"][0]["results"].append(ADDITION)
    assert split_card(updated)[0] == expected


@pytest.mark.parametrize("card", ["", "# Bert\n", "---\n{license: mit}\n---\nText", "---\nmodel-index:\n---\nText"])
def test_any_style_of_card_keeps_its_content(card):
    metadata, text = split_card(card)
    index = [{"name": "bert", "results": [ADDITION]}]
    assert split_card(add_to_card(card, "maker/bert", [ADDITION])) == (metadata | {"model-index": index}, text)
