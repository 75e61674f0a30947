import json

import numpy as np
import openpyxl
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from connectives import InputError
from connectives.harness.userdata.reading import read_table
from connectives.harness.userdata.writing import csv_text, write_table
from tests.userdata.tables import PLAIN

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
    assert read_table(path, PLAIN, [("one", "two")]).originals == {"one": texts, "two": texts}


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


def test_a_failed_write_keeps_the_old_file(tmp_path):
    (path := tmp_path / "a.xlsx").write_text("old")
    with pytest.raises(InputError, match="too long"):
        write_table(path, {"text": ["a" * 40_000]})
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
