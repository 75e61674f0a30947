import gzip
import json

import datasets
import pandas
import pytest

from connectives import run
from connectives.dataset_scripts.rows import CHOICE_COLUMNS
from connectives.errors import InputError
from connectives.harness.cli.main import main
from connectives.harness.mining import mine
from connectives.harness.tables.writing import write_table
from tests.mining.samples import MASKED, TEXTS, WORDS

TABLE = {"id": ["007", "8"], "url": ["first", "second"], "Text": TEXTS}


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".parquet", ".xlsx"])
def test_a_table_gives_each_item_its_group_and_source(tmp_path, suffix):
    write_table(tmp_path / f"texts{suffix}", TABLE)
    items = mine(tmp_path / f"texts{suffix}", WORDS)
    assert list(items.columns) == list(CHOICE_COLUMNS)
    assert items[["id", "masked", "answer", "source"]].values.tolist() == [
        ["007#1", MASKED[0], "so", "first"],
        ["8#1", MASKED[1], "but", "second"],
    ]


def test_texts_in_memory_and_dataset_folders_give_the_same_items(tmp_path):
    dataset = datasets.Dataset.from_dict(TABLE)
    dataset.save_to_disk(tmp_path / "saved")
    for data in (
        TEXTS,
        iter([TEXTS[0].replace("full", "full\ud83d"), TEXTS[1], None]),
        pandas.DataFrame({"story": [*TEXTS, None]}),
        dataset.to_iterable_dataset(),
        datasets.DatasetDict(train=dataset.select([0]), test=dataset.select([1])),
        tmp_path / "saved",
    ):
        assert list(mine(data, WORDS)["masked"]) == MASKED
    write_table(tmp_path / "folder" / "train.jsonl", TABLE)
    assert list(mine(tmp_path / "folder", WORDS, data_config="default")["masked"]) == MASKED


def test_a_folder_is_read_through_and_what_is_skipped_is_named(tmp_path, caplog):
    (tmp_path / "a").mkdir()
    (tmp_path / "a" / "one.txt.gz").write_bytes(gzip.compress(TEXTS[0].encode("utf-8-sig")))
    (tmp_path / "wiki_00").write_text(f"{json.dumps({'text': TEXTS[1]})}\n\n")
    (tmp_path / "LICENSE.txt").write_text("You may copy this, but you must say so.")
    (tmp_path / "scan.pdf").write_bytes(b"\xff")
    (tmp_path / "authors.csv").write_text("name,born\nAnn,1990\n")
    items = mine(tmp_path, WORDS)
    assert list(zip(items["masked"], items["source"], strict=True)) == [
        (MASKED[0], "a/one.txt.gz"),
        (MASKED[1], "wiki_00:1"),
    ]
    assert "1 .pdf" in caplog.text
    assert "authors.csv needs a header row with the columns: text" in caplog.text


def test_a_long_cell_and_a_stray_quotation_mark_lose_no_row(tmp_path):
    (tmp_path / "texts.tsv").write_text(f'n\tpost\n1\t"{"Hm. " * 50_000}{TEXTS[0]}\n2\t{TEXTS[1]}\n', encoding="cp1252")
    assert list(mine(tmp_path / "texts.tsv", WORDS, column={"text": "post"}, encoding="cp1252")["masked"]) == MASKED


def test_an_endless_stream_stops_where_it_is_told():
    def endless():
        while True:
            yield from TEXTS

    assert list(mine(endless(), WORDS, max_texts=10)["masked"]) == MASKED


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "café".encode("cp1252"), "not utf-8 text"),
        ("a.txt", "text".encode("utf-16-le"), "not utf-8 text"),
        ("a.txt.gz", gzip.compress(b"text", mtime=0)[:12], "Could not read"),
        ("a.docx", b"PK", "Save it as .txt"),
        ("a.csv", b"name,born\na,1\n", "nearest row has: 'name', 'born'"),
        ("a.csv", b"id,text\n1,a,b\n", "row 2: there are 3 cells"),
        ("a.csv", b"id,text\n", "holds no text"),
        ("a.jsonl", b'{"text": "a"}\n{"text":\n', "row 2: this is not valid JSON"),
        ("a.jsonl", b'{"text": ["a"]}\n', "row 1: the text is a list"),
        ("a.parquet", b"PAR1", "not a readable Parquet"),
        ("absent/a.txt", None, "There is no file"),
    ],
)
def test_a_file_that_cannot_be_read_is_explained(tmp_path, name, content, message):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        mine(tmp_path / name, WORDS)


def test_the_command_writes_a_table_and_never_overwrites_unasked(tmp_path, capsys):
    (tmp_path / "texts.txt").write_text("\n\n".join(TEXTS), encoding="utf-8")
    output = tmp_path / "items.csv"
    command = ["mine", "--data", str(tmp_path / "texts.txt"), "--connectives", *WORDS, "yet", "--output", str(output)]
    assert main(command) == 0
    assert list(pandas.read_csv(output)["masked"]) == MASKED
    assert "Found no 'yet'" in capsys.readouterr().err
    assert main(command) == 1
    assert "--overwrite" in capsys.readouterr().err


def test_a_mined_table_runs_as_a_choice_task(tmp_path, tiny_model):
    items = mine([*TEXTS, "The bus was late, so we took a cab.", "He knew the way, but he got lost."], WORDS)
    write_table(tmp_path / "items.csv", items.to_dict("list"))
    for data in (items, tmp_path / "items.csv"):
        results = run(str(tiny_model), data=data)
        assert "auc" in results[0].metrics
        assert list(results.rows()["id"]) == list(items["id"])


def test_an_elided_spelling_is_not_missed_unseen(caplog):
    texts = ["Il est très tard, mais nous restons ici.", "Elle vend sa maison parce que le toit fuit."]
    assert len(mine(texts, ["mais", "parce que|parce qu'"])) == 2
    assert "joined to the next word" in caplog.text
