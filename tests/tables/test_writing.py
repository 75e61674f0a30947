import json
from datetime import date, datetime

import numpy as np
import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from connectives import InputError
from connectives.harness.tables.reading import read_table
from connectives.harness.tables.sheets import ReadOptions
from connectives.harness.tables.writing import csv_text, with_columns, write_table
from tests.tables.samples import PLAIN

TEXTS = ["=1+1", "- a point", "@you", "'=kept", "007", "#N/A", 'a "b", c\r\nd', "bell\x07", "_x0041_", "لكن"]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".parquet", ".xlsx"])
def test_what_is_written_reads_back_unchanged(tmp_path, suffix):
    write_table(path := tmp_path / "new" / f"a{suffix}", {"text": TEXTS, "score": np.full(len(TEXTS), -0.25)})
    table = read_table(path, PLAIN, [("text", "score")])
    assert table.originals["text"] == TEXTS
    assert set(table["score"]) == {"-0.25"}


@given(st.lists(st.text("ab\"',;\t\r\n=-", min_size=1).map(lambda text: f"{text}x"), min_size=1, max_size=4))
def test_any_text_survives_csv(tmp_path_factory, texts):
    write_table(path := tmp_path_factory.getbasetemp() / "any.csv", {"one": texts, "two": texts})
    assert read_table(path, ReadOptions(quoting="standard"), [("one", "two")]).originals == {"one": texts, "two": texts}


def test_csv_guards_formulas_and_not_numbers():
    assert csv_text({"=a": ["=1+1", "-2+3", "-2"], "b": [-1.5, None, np.nan]}) == "'=a,b\n'=1+1,-1.5\n'-2+3,\n-2,\n"


def test_a_workbook_has_text_and_numbers_but_no_formulas(tmp_path):
    write_table(tmp_path / "a.xlsx", {"=a": ["=1+1"], "b": [np.float32(-1.5)], "id": [12345678901234567]})
    cells = [(cell.value, cell.data_type) for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active for cell in row]
    assert cells[0] == ("=a", "s")
    assert cells[3:] == [("=1+1", "s"), (-1.5, "n"), ("12345678901234567", "s")]


def test_typed_formats_keep_numbers_and_take_mixed_columns(tmp_path):
    columns = {"mixed": [1, "b"], "score": [np.float64(0.5), np.nan]}
    write_table(tmp_path / "a.jsonl", columns)
    write_table(tmp_path / "a.parquet", columns)
    lines = (tmp_path / "a.jsonl").read_text().splitlines()
    assert list(map(json.loads, lines)) == [{"mixed": 1, "score": 0.5}, {"mixed": "b", "score": None}]
    assert pyarrow.parquet.read_table(tmp_path / "a.parquet").to_pylist()[0] == {"mixed": "1", "score": 0.5}


def rewritten(source, name, *flags):
    """The file as `score` and `predict` write it back."""
    columns = with_columns(read_table(source, PLAIN, [("text",)]), {})
    write_table(source.with_name(name), columns, guard="--no-formula-guard" not in flags)
    return source.with_name(name)


def records(path):
    if path.suffix == ".parquet":
        return pyarrow.parquet.read_table(path).to_pylist()
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
def test_a_text_files_numbers_are_written_as_numbers_unless_that_would_change_them(tmp_path, suffix):
    (path := tmp_path / "a.csv").write_text(
        "text,label,share,id,part,long,mixed\na,1,0.50,007,1.1,12345678901234567,1\nb,,-2.5,8,1.10,1,x\n"
    )
    first, second = records(rewritten(path, f"b{suffix}"))
    assert json.dumps(list(first.values())) == '["a", 1, 0.5, "007", "1.1", "12345678901234567", "1"]'
    assert list(second.values()) == ["b", None, -2.5, "8", "1.10", "1", "x"]


@pytest.mark.parametrize("suffix", [".jsonl", ".parquet"])
def test_json_values_keep_their_types(tmp_path, suffix):
    row = {"text": "+causal", "n": 1, "code": "1", "ok": True, "tags": [1, 2], "votes": {"so": 1}, "none": None}
    (path := tmp_path / "a.jsonl").write_text(json.dumps(row))
    assert json.dumps(records(rewritten(path, f"b{suffix}"))) == json.dumps([row])


def test_a_parquet_file_keeps_its_schema_and_class_numbers(tmp_path):
    from datasets import ClassLabel, Dataset, Features, List, Value

    types = {"text": "string", "n": "int8", "p": "float32", "day": "date32", "none": "int64"}
    features = {name: Value(kind) for name, kind in types.items()}
    features |= {"label": ClassLabel(names=["pro", "con"]), "tags": List(Value("int32"))}
    row = {"text": "a", "n": 1, "p": 0.5, "day": date(2024, 1, 2), "none": None, "label": 0, "tags": [1]}
    Dataset.from_list([row], Features(features)).to_parquet(path := tmp_path / "a.parquet")
    written = pyarrow.parquet.read_table(rewritten(path, "b.parquet"))
    assert written.equals(pyarrow.parquet.read_table(path))
    assert Features.from_arrow_schema(written.schema) == features
    assert records(rewritten(path, "b.jsonl")) == [row | {"day": "2024-01-02", "label": "pro"}]


def test_a_workbooks_dates_stay_dates(tmp_path):
    write_table(path := tmp_path / "a.xlsx", {"text": ["1"], "day": [datetime(2024, 1, 2, 3)], "n": [1]})
    assert list(openpyxl.load_workbook(rewritten(path, "b.xlsx")).active.values)[1] == ("1", datetime(2024, 1, 2, 3), 1)


def test_the_formula_guard_is_on_unless_it_is_switched_off(tmp_path):
    (path := tmp_path / "a.csv").write_text("text\n+causal\n'=1\n")
    assert rewritten(path, "b.csv").read_text() == "text\n'+causal\n'=1\n"
    assert rewritten(path, "c.csv", "--no-formula-guard").read_text() == path.read_text()


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (path := tmp_path / "a.xlsx").write_text("old")
    with pytest.raises(InputError, match="too long"):
        write_table(path, {"text": ["a" * 40_000]})
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_file_that_appeared_meanwhile_is_kept(tmp_path, suffix):
    (path := tmp_path / f"a{suffix}").write_text("the other command's")
    with pytest.raises(InputError, match="appeared meanwhile"):
        write_table(path, {"text": ["a"]}, overwrite=False)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("the other command's", [path])
