from gzip import compress

import datasets
import pytest

from connectives import InputError
from connectives.harness.tables.reading import read_table
from tests.tables.samples import IDS, PAIR, PLAIN, PREMISES, TSV


def test_a_hub_dataset_of_text_files_gives_what_its_files_give(hub):
    hub.add("dataset", "maker/nails", {"train.tsv": TSV.encode(), "test.tsv": TSV.encode()})
    table = read_table("maker/nails", PLAIN, PAIR)
    assert (table["id"], table["premise"]) == (IDS * 2, PREMISES * 2)
    assert table.where(4) == "maker/nails, test.tsv row 2"


def go_offline(monkeypatch):
    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)


JSONL = b'{"claim": "Tea", "premise": "NA"}\n'


@pytest.mark.parametrize("also_by_datasets", [False, True])
@pytest.mark.parametrize(
    "files", [{"test.tsv": TSV.encode()}, {"train.jsonl": JSONL, "test.jsonl": JSONL}, {"a.jsonl.gz": compress(JSONL)}]
)
def test_one_that_was_read_opens_the_same_offline(hub, own_cache, monkeypatch, tmp_path, files, also_by_datasets):
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "datasets")
    hub.add("dataset", "maker/nails", files)
    online = read_table("maker/nails", PLAIN, PAIR)
    if also_by_datasets:
        datasets.load_dataset("maker/nails")
    go_offline(monkeypatch)
    assert read_table("maker/nails", PLAIN, PAIR).originals == online.originals
    with pytest.raises(InputError, match="HF_HUB_OFFLINE"):
        read_table("maker/screws", PLAIN, PAIR)


def test_one_that_only_datasets_has_read_opens_offline_as_in_the_release(hub, own_cache, monkeypatch):
    hub.add("dataset", "maker/teas", {"test.jsonl": JSONL})
    datasets.load_dataset("maker/teas")
    go_offline(monkeypatch)
    assert read_table("maker/teas", PLAIN, PAIR)["premise"] == ["NA"]
