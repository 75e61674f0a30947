"""A dataset folder gives what its files give alone."""

import gzip
import zipfile

import pytest
from datasets import ClassLabel, Dataset, DatasetDict

from connectives import InputError
from connectives.harness.tables.reading import read_table
from connectives.harness.tables.sheets import ReadOptions
from connectives.harness.tables.writing import write_table
from tests.tables.samples import IDS, PAIR, PLAIN, PREMISES, TSV


def read(folder, files, options=PLAIN):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(folder, options, PAIR)


def card(*settings, features=""):
    lines = "".join(f"  {line}\n" for line in settings)
    return f"---\nconfigs:\n- config_name: default\n{lines}{features}---\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("test.tsv", TSV),
        ("data/test-0.csv", f"Nails\n\n{TSV}"),
        ("test.txt", TSV),
        ("test.tsv.gz", gzip.compress(TSV.encode())),
    ],
    ids=["tsv", "title", "txt", "gzip"],
)
def test_no_row_is_lost_and_no_id_becomes_a_number(tmp_path, name, content):
    table = read(tmp_path, {name: content})
    assert (table["id"], table["premise"]) == (IDS, PREMISES)


def test_an_archive_is_read_anew_once_it_is_edited(tmp_path):
    for word in ("nails", "glue"):
        with zipfile.ZipFile(tmp_path / "test.zip", "w") as archive:
            archive.writestr("inside.tsv", TSV.replace("nails", word))
        assert read(tmp_path, {})["claim"] == [f"Buy {word}"] * 4


def test_json_text_that_looks_like_a_date_stays_text(tmp_path):
    assert read(tmp_path, {"test.jsonl": '{"claim": "2024-01-02", "premise": "b"}\n'})["claim"] == ["2024-01-02"]


def test_splits_may_differ_in_format_and_in_their_columns_order_and_case(tmp_path, caplog):
    write_table(tmp_path / "train.xlsx", {"Premise": ["b"], "CLAIM": ["a"]})
    table = read(
        tmp_path,
        {"test.CSV": "claim;premise;note\nc;d;n\n", "README.md": "# Mine", "extra.csv": "claim,premise\ne,f\n"},
    )
    assert [table[role] for role in ("claim", "premise", "note")] == [["a", "c"], ["b", "d"], ["", "n"]]
    assert (table["split"], table.row_name(1)) == (["train", "test"], "test.CSV row 2")
    assert "are not read: extra.csv" in caplog.text


def test_the_users_encoding_and_quoting_apply_and_faults_name_their_file(tmp_path):
    files = {"test.csv": 'claim,premise\nCafé,"Hot\nGin,2"\n'.encode("cp1252")}
    with pytest.raises(InputError, match=r"test\.csv, line 2: this is not utf-8"):
        read(tmp_path, files)
    assert read(tmp_path, files, ReadOptions(encoding="cp1252", quoting="none"))["claim"] == ["Café", "Gin"]
    with pytest.raises(InputError, match=r"(?s)train\.csv row 2: there are 3 .*test\.csv row 2: there is only 1"):
        read(tmp_path, {"train.csv": "claim,premise\na,b,c\n", "test.csv": "claim,premise\na\n"})


def test_the_card_names_the_classes_and_may_set_the_quoting(tmp_path):
    features = (
        "dataset_info:\n  features:\n  - name: label\n    dtype:\n      class_label:\n        names: [pro, con]\n"
    )
    readme = card("data_files: a.csv", "quoting: 3", features=features)
    table = read(tmp_path, {"README.md": readme, "a.csv": 'claim,premise,label\na,"b",0\nc,d,con\n'})
    assert (table["label"], table["premise"]) == (["pro", "con"], ['"b"', "d"])


def test_a_card_may_name_the_columns_of_a_file_with_no_header(tmp_path):
    readme = card("data_files: a.tsv", "column_names: [id, claim, premise]")
    table = read(tmp_path, {"README.md": readme, "a.tsv": TSV.partition("\n")[2]})
    assert (table["id"], table["premise"], table.numbers) == (IDS, PREMISES, [1, 2, 3, 4])


def test_a_cards_other_settings_are_followed_also_after_an_edit(tmp_path, caplog):
    readme = card("data_files: a.csv", "sep: '~'")
    for premise in ("NA", "None"):
        assert read(tmp_path, {"README.md": readme, "a.csv": f"claim~premise\na~{premise}\n"})["premise"] == [premise]
    assert "only `datasets` follows" in caplog.text


def test_bare_lines_are_still_a_column_of_text(tmp_path):
    (tmp_path / "test.txt").write_text("One [MASK] two\n")
    assert read_table(tmp_path, PLAIN, [("text",)])["text"] == ["One [MASK] two"]


def test_a_dataset_that_was_saved_to_disk_is_read_with_its_splits(tmp_path):
    rows = Dataset.from_dict({"claim": ["a"], "premise": ["b"], "label": [0]})
    rows = rows.cast_column("label", ClassLabel(names=["pro", "con"]))
    DatasetDict(train=rows, test=rows).save_to_disk(tmp_path)
    assert (read(tmp_path, {})["split"], read(tmp_path / "test", {})["label"]) == (["train", "test"], ["pro"])
