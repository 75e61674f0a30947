import shutil

import pytest
from datasets import load_dataset
from huggingface_hub import DatasetCard

from connectives.dataset_scripts.build import build, card_text, config_files, folder_configs
from connectives.dataset_scripts.corpora import CONFIGS, load_corpus
from connectives.dataset_scripts.rows import content_revision
from connectives.errors import InputError
from connectives.harness.cli.main import main
from tests.corpora.conftest import edit


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def folder(tmp_path):
    [folder] = build(["sample"], tmp_path / "out").folders
    return folder


def test_without_names_it_builds_what_it_can_and_names_the_rest(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["build"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[:2] == [
        "Built en, arz, agreement in data/ambiguous_implicit_relations",
        "Built sample in data/masked_stance",
    ]
    skipped = [f"Skipped {name}" for name, config in CONFIGS.items() if not config.bundled]
    assert [line.split(":")[0] for line in lines[2:]] == skipped
    assert all("--source" in line for line in lines[2:])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sample", "argmin"], "your own copy"),
        (["sampel"], "Did you mean 'sample'"),
        (["--source", "absent"], "does not exist"),
        (["sample", "--public"], "--push-to-hub"),
    ],
)
def test_a_build_that_fails_writes_nothing(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["build", *arguments]) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_load_dataset_reads_a_built_folder_also_streaming(folder):
    expected = load_corpus("sample")
    loaded = load_dataset(str(folder), "sample")
    assert content_revision(loaded) == content_revision(expected)
    assert loaded["test"].features == expected["test"].features
    assert list(load_dataset(str(folder), "sample", split="test", streaming=True)) == expected["test"].to_list()


def test_the_original_items_stream_with_their_null_votes(tmp_path, corpora):
    [folder] = build(["en_original"], tmp_path, corpora).folders
    streamed = list(load_dataset(str(folder), "en_original", split="test", streaming=True))
    assert streamed == load_corpus("en_original", corpora)["test"].to_list()
    assert "our inference" in (folder / "README.md").read_text(encoding="utf-8")


def test_a_rebuilt_folder_is_not_served_stale(tmp_path, argmin):
    [folder] = build(["argmin"], tmp_path / "out", argmin).folders
    assert "fine" in load_dataset(str(folder), "argmin")["train"][0]["premise"]
    edit(argmin / "abortion.tsv", "fine", "dire")
    build(["argmin"], tmp_path / "out", argmin)
    assert "dire" in load_dataset(str(folder), "argmin")["train"][0]["premise"]


def test_building_one_config_keeps_the_others_and_the_users_files(folder, argmin):
    (folder / "sample" / "notes.jsonl").write_text("mine")
    build(["argmin"], folder.parent, argmin)
    assert folder_configs(folder) == ["sample", "argmin"]
    assert load_dataset(str(folder), "sample")["test"].num_rows == 100
    assert (folder / "sample" / "notes.jsonl").read_text() == "mine"


def test_a_deleted_config_leaves_the_card_at_the_next_build(folder, argmin):
    shutil.rmtree(folder / "sample")
    build(["argmin"], folder.parent, argmin)
    assert [config["config_name"] for config in DatasetCard.load(folder / "README.md").data["configs"]] == ["argmin"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("README.md", "My notes", "was edited"),
        ("sample/test.jsonl", "{}", "was edited"),
        ("connectives.json", '{"format": 2}', "has format 2"),
        ("connectives.json", "[", "is damaged"),
    ],
)
def test_a_rebuild_loses_nothing(folder, name, content, message):
    (folder / name).write_text(content)
    before = snapshot(folder.parent)
    with pytest.raises(InputError, match=message):
        build(["agreement", "sample"], folder.parent)
    assert snapshot(folder.parent) == before


def test_a_folder_of_the_same_name_that_is_not_ours_is_left_alone(tmp_path):
    (tmp_path / "masked_stance").mkdir()
    (tmp_path / "masked_stance" / "README.md").write_text("Mine")
    with pytest.raises(InputError, match="was not written by"):
        build(["sample"], tmp_path)
    assert list(snapshot(tmp_path).values()) == [b"Mine"]


def test_a_card_for_some_configs_says_how_to_get_the_others(folder, argmin):
    build(["argmin"], folder.parent, argmin)
    assert "Keep it private" in (folder / "README.md").read_text(encoding="utf-8")
    data = {file: (folder / file).read_bytes() for file in config_files("sample")}
    card = DatasetCard(card_text(["sample"], data, "me/masked_stance"))
    assert "| `argmin` | no (restricted) | [On request](https://tudatalib" in card.text
    assert "Keep it private" not in card.text and card.data.size_categories == ["n<1K"]
    assert card.data.license == ["apache-2.0"]
    assert 'load_dataset("me/masked_stance", "sample",' in card.text
