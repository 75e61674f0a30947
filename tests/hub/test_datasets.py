import json
import shlex
import shutil

import pandas
import pytest
from datasets import load_dataset
from huggingface_hub import DatasetCard

from connectives import load_corpus
from connectives.dataset_scripts.build import build, config_files, plan_update, write_files
from connectives.dataset_scripts.corpora.ibmcs import Ibmcs
from connectives.dataset_scripts.rows import content_revision, stance_row
from connectives.errors import InputError
from connectives.harness.tables.sheets import ReadOptions
from connectives.harness.tasks.registry import user_corpus
from tests.hub.server import TOKEN, Refusal

SENTENCE = "A made-up sentence that stands in for the corpus."


def add_config(folder, name, premise=SENTENCE):
    line = json.dumps(stance_row(id="1", topic="t", claim="A claim.", premise=premise, label=1, position=0)) + "\n"
    write_files(plan_update(folder, dict.fromkeys(config_files(name), line.encode())))
    return folder


def configs(repo):
    return [config["config_name"] for config in DatasetCard(repo.text()).data.configs]


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return next(iter(build(["sample"], tmp_path_factory.mktemp("data")).folders))


@pytest.fixture
def with_argmin(sample, tmp_path):
    return add_config(shutil.copytree(sample, tmp_path / "my data"), "argmin")


def test_both_datasets_load_back_as_they_were_built(hub, cli, tmp_path):
    printed = cli("build", "arz", "sample", "--output", tmp_path, "--push-to-hub", "lab")
    for name, config in (("lab/ambiguous_implicit_relations", "arz"), ("lab/masked_stance", "sample")):
        repo = hub.repos["dataset", name]
        assert repo.private and f"{hub.url}/datasets/{name}" in printed
        assert f'load_dataset("{name}"' in repo.text()
        loaded, built = load_dataset(name, config, split="test"), load_corpus(config)["test"]
        assert loaded.features == built.features and loaded.to_list() == built.to_list()
    assert hub.blobs, "the larger files go through LFS"

    cli("push", "datasets", tmp_path / "ambiguous_implicit_relations", tmp_path / "masked_stance", "lab")
    assert [len(repo.commits) for repo in hub.repos.values()] == [2, 2]


def test_a_second_push_keeps_the_configs_on_the_hub_and_their_licences(hub, cli, sample, tmp_path):
    cli("push", "datasets", add_config(tmp_path / "other", "ibmcs"), "ada")
    repo = hub.repos["dataset", "ada/masked_stance"]
    card = DatasetCard(repo.text())
    card.data.configs.append({"config_name": "own", "data_files": "own.jsonl"})
    repo.commit({"README.md": str(card).encode(), "own.jsonl": b'{"a": 1}\n'})

    cli("push", "datasets", sample, "ada")
    assert configs(repo) == ["sample", "ibmcs", "own"]
    assert DatasetCard(repo.text()).data.license == ["apache-2.0", "cc-by-sa-3.0"]
    assert load_dataset("ada/masked_stance", "ibmcs", split="test")["premise"] == [SENTENCE]


def test_a_public_push_leaves_argmin_out(hub, cli, with_argmin):
    assert "Left out argmin" in cli("push", "datasets", with_argmin, "ada", "--public")
    [repo] = hub.repos.values()
    assert not repo.private and configs(repo) == ["sample"] and not hub.ever_received(SENTENCE)


def test_a_public_push_of_argmin_alone_is_refused(hub, cli, tmp_path):
    printed = cli("push", "datasets", add_config(tmp_path, "argmin_cross_topic"), "ada", "--public", status=1)
    assert "nothing that may be published" in printed and not hub.repos


def test_a_private_push_keeps_argmin_out_of_the_main_repositorys_history(hub, cli, with_argmin):
    cli("push", "datasets", with_argmin, "ada")
    restricted = hub.repos.pop(("dataset", "ada/masked_stance_restricted"))
    assert restricted.private and configs(restricted) == ["argmin"]
    assert SENTENCE in restricted.text("argmin/test.jsonl")
    hub.requests.clear()
    assert configs(hub.repos["dataset", "ada/masked_stance"]) == ["sample"] and not hub.ever_received(SENTENCE)


@pytest.mark.parametrize(
    ("name", "message"), [("masked_stance", "add --public"), ("masked_stance_restricted", "Make it private")]
)
def test_a_repository_that_is_already_public_stops_the_whole_private_push(hub, cli, with_argmin, name, message):
    repo = hub.add("dataset", f"ada/{name}")
    assert message in cli("push", "datasets", with_argmin, "ada", status=1)
    assert len(hub.repos) == len(repo.commits) == 1 and not hub.ever_received(SENTENCE)


def test_argmin_found_in_a_public_repository_is_reported(hub, cli, sample):
    files = dict.fromkeys(config_files("argmin"), b"{}\n") | {"connectives.json": b'{"format": 1, "sha256": {}}'}
    hub.add("dataset", "ada/masked_stance", files)
    assert "is public and holds argmin" in cli("push", "datasets", sample, "ada", "--public", status=1)


def test_a_failed_push_prints_a_command_that_works(hub, cli, with_argmin):
    hub.fail("commit", Refusal(403))
    printed = cli("push", "datasets", with_argmin, "ada", "--public", status=1)
    cli(*shlex.split(printed.splitlines()[-1])[1:])
    assert configs(hub.repos["dataset", "ada/masked_stance"]) == ["sample"]


def test_a_wrong_folder_or_a_repository_for_a_namespace_is_explained(hub, cli, sample):
    assert "holds no built dataset" in cli("push", "datasets", sample.parent, "ada", status=1)
    assert "goes to ada/masked_stance" in cli("push", "datasets", sample, "ada/corpus", status=1)
    assert not hub.requests


def test_only_the_configs_that_are_named_go_up(hub, cli, with_argmin):
    cli("build", "sample", "--output", with_argmin.parent, "--push-to-hub", "ada")
    [repo] = hub.repos.values()
    assert configs(repo) == ["sample"] and not hub.ever_received(SENTENCE)
    assert "No folder holds ibmcs" in cli("push", "datasets", with_argmin, "ada", "--config", "ibmcs", status=1)


def test_a_pushed_dataset_is_read_as_the_users_own_data(hub, cli, sample):
    cli("push", "datasets", sample, "ada")
    corpus = user_corpus("ada/masked_stance", ReadOptions(data_config="sample"), {})
    assert [row["premise"] for row in corpus.splits["test"]] == load_dataset(str(sample), "sample")["test"]["premise"][
        :
    ]


def test_the_hubs_two_ibmcs_files_give_the_rows_of_ibms_one_with_a_token_and_then_offline(
    hub, corpora, own_cache, monkeypatch
):
    monkeypatch.delenv("HF_TOKEN")
    repo, commit = hub.add("dataset", "ibm-research/claim_stance", private=True), Ibmcs.UPSTREAM.commit
    repo.commits[commit] = dict.fromkeys(["train.csv", "test.csv"], b"<html>Sign in</html>")
    with pytest.raises(InputError, match="Could not download"):
        load_corpus("ibmcs")
    with pytest.raises(InputError, match="lacks the columns"):
        load_corpus("ibmcs", token=TOKEN)

    table = pandas.read_csv(corpora / "ibmcs" / "claim_stance_dataset_v1.csv", dtype=str, keep_default_na=False)
    for split, rows in table.groupby("split"):
        repo.commits[commit][f"{split}.csv"] = rows.drop(columns="split").to_csv(index=False).encode()
    expected = content_revision(load_corpus("ibmcs", corpora))
    assert content_revision(load_corpus("ibmcs", token=TOKEN)) == expected
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert content_revision(load_corpus("ibmcs")) == expected
