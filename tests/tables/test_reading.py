import json

import openpyxl
import pytest

from connectives import InputError
from connectives.harness.tables import delimited, sheets
from connectives.harness.tables import formats as text_formats
from connectives.harness.tables import formats as typed_formats
from connectives.harness.tables.reading import read_table
from connectives.harness.tables.sheets import ReadOptions
from connectives.harness.tables.writing import write_table
from tests.tables.samples import PLAIN, save, workbook

LAYOUTS = [("claim", "premise")]
CLAIMS, PREMISES = ["Tea, not coffee; always.", "NA"], ['She said "no".', "None"]
ROWS = [["claim", "premise"], *map(list, zip(CLAIMS, PREMISES, strict=True))]


def read(path, options=PLAIN):
    table = read_table(path, options, LAYOUTS)
    return table["claim"], table["premise"]


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_separator_byte_order_mark_and_line_ends_change_nothing(tmp_path, delimiter, encoding, newline):
    path = save(tmp_path / "a.CSV", ROWS, encoding, delimiter=delimiter, lineterminator=newline)
    assert read(path) == (CLAIMS, PREMISES)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_titles_blank_rows_case_and_spaces_change_nothing_but_row_numbers(tmp_path, suffix):
    rows = [
        ["My claims, 2024"],
        [],
        ["", " CLAIM ", "Premise\u200f"],
        ["", *ROWS[1]],
        ["", " ", ""],
        ["", " NA\xa0", "None "],
    ]
    path = tmp_path / f"a{suffix}"
    save(path, rows) if suffix == ".csv" else workbook(path, data=rows)
    table = read_table(path, PLAIN, LAYOUTS)
    assert table.columns == {"CLAIM": CLAIMS, "Premise": PREMISES}
    assert table.numbers == [4, 6]


def test_spaces_around_quoted_cells_change_nothing(tmp_path):
    (path := tmp_path / "a.csv").write_text('claim , premise\n"a, b" , "c ""d"" , e" \n')
    assert read(path) == (["a, b"], ['c "d" , e'])


def test_a_tsv_without_quoting_keeps_its_rows_and_quotation_marks(tmp_path):
    (path := tmp_path / "a.tsv").write_text('claim\tpremise\na\t"Never\nb\t"Yes," he said\n')
    assert read(path) == (["a", "b"], ['"Never', '"Yes," he said'])


def test_a_single_column_keeps_its_commas(tmp_path):
    (path := tmp_path / "a.csv").write_text('text\nOne, two; three\n"Four, five"\n')
    assert read_table(path, PLAIN, [("text",)])["text"] == ["One, two; three", "Four, five"]


@pytest.mark.parametrize("encoding", ["cp1256", "utf-16-le"])
def test_another_encoding_is_refused_until_it_is_named(tmp_path, encoding):
    path = save(tmp_path / "a.csv", [ROWS[0], ["مطر", "شمس"]], encoding)
    with pytest.raises(InputError, match="`encoding="):
        read(path)
    assert read(path, ReadOptions(encoding=encoding)) == (["مطر"], ["شمس"])


def test_json_lines_and_a_json_array_are_read_with_every_key(tmp_path):
    records = [{"claim": "a", "premise": 2.0}, {"premise": "c\u2028d", "claim": "b", "tags": ["x"]}]
    (lines := tmp_path / "a.jsonl").write_text("\n\n".join(json.dumps(r, ensure_ascii=False) for r in records), "utf-8")
    (array := tmp_path / "a.json").write_text(json.dumps(records, indent=1))
    expected = {"claim": ["a", "b"], "premise": ["2", "c d"], "tags": ["", '["x"]']}
    assert read_table(lines, PLAIN, LAYOUTS).columns == read_table(array, PLAIN, LAYOUTS).columns == expected
    assert read_table(lines, PLAIN, LAYOUTS).numbers == [1, 3]


def test_the_sheet_with_the_columns_is_found_and_two_are_ambiguous(tmp_path):
    assert read(workbook(tmp_path / "a.xlsx", Notes=[["About"]], Data=ROWS)) == (CLAIMS, PREMISES)
    path = workbook(tmp_path / "b.xlsx", Old=ROWS[:2], New=ROWS)
    with pytest.raises(InputError, match=r"'Old', 'New'.*`sheet="):
        read(path)
    assert read(path, ReadOptions(sheet="new")) == (CLAIMS, PREMISES)
    with pytest.raises(InputError, match="Choose from: Old, New"):
        read(path, ReadOptions(sheet="Newest"))


def test_merged_cells_fill_down_but_neither_across_nor_into_empty_rows(tmp_path):
    rows = [
        ["Title"],
        ["premise", "claim", "note"],
        ["a", "Tea", "n"],
        ["b"],
        [],
        ["c"],
        ["d", "Milk"],
        [],
        ["e", "Gin"],
    ]
    book = openpyxl.load_workbook(path := workbook(tmp_path / "a.xlsx", data=rows))
    for cells in ("A1:C1", "B3:B6", "A7:A8", "B7:C8"):
        book.active.merge_cells(cells)
    book.save(path)
    table = read_table(path, PLAIN, LAYOUTS)
    assert table.columns == {
        "premise": list("abcde"),
        "claim": ["Tea", "Tea", "Tea", "Milk", "Gin"],
        "note": ["n", "", "", "", ""],
    }
    assert table.numbers == [3, 4, 6, 7, 9]


def test_rows_keep_their_numbers_when_others_are_dropped(tmp_path):
    table = read_table(save(tmp_path / "a.csv", ROWS), PLAIN, LAYOUTS).without([0])
    assert (table["claim"], table.originals["premise"], table.row_name(0)) == (["NA"], ["None"], "row 3")


def test_columns_can_be_mapped_and_swapped(tmp_path):
    path = save(tmp_path / "a.csv", ROWS)
    assert read(path, ReadOptions(column={"claim": "Premise", "premise": "claim"})) == (PREMISES, CLAIMS)
    with pytest.raises(InputError, match="two roles"):
        read(path, ReadOptions(column={"claim": "premise"}))
    with pytest.raises(InputError, match="topic: 'Theme'"):
        read(path, ReadOptions(column={"topic": "Theme"}))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "claim,premise\n,\n", "no rows"),
        ("a.csv", "Title\nmotion;premise\na;b\n", r"has: 'motion', 'premise'.*`column="),
        ("a.csv", "claim,premise\na,b\nc,d, and e\n", "row 3: there are 3 cells"),
        ("a.csv", 'claim,premise\na,"b\nc,d\n', "row 2: a cell opens with a quotation mark"),
        ("a.csv", "claim,premise,Claim\na,b,c\n", "2 different columns named 'claim'"),
        ("a.jsonl", '{"claim": "a", "premise": "b"}\n{"claim": \n', "row 2: this is not valid JSON"),
        ("a.jsonl", '{"claim": "a", "claim": "b"}\n', "two values"),
        ("a.jsonl", "3\n", "must be an object"),
        ("a.xlsx", "claim,premise\n", "not a readable workbook"),
        ("a.parquet", "claim,premise\n", "not a readable Parquet"),
        ("a.ods", "", "Save it as .csv"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_file_gets_a_message_with_the_cause(tmp_path, name, text, message):
    (path := tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read(path)


def test_a_mistyped_file_name_is_not_taken_for_a_hub_id():
    with pytest.raises(InputError, match="There is no file"):
        read("data/pairs.csv")


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet", ".xlsx"])
def test_rows_are_read_up_to_the_limit_and_refused_beyond_it(tmp_path, monkeypatch, suffix):
    for module in (delimited, sheets, text_formats, typed_formats):
        monkeypatch.setattr(module, "MAX_ROWS", 3)
    write_table(path := tmp_path / f"a{suffix}", {"claim": list("abc"), "premise": list("abc")})
    assert read(path)[0] == list("abc")
    write_table(path, {"claim": list("abcd"), "premise": list("abcd")})
    with pytest.raises(InputError, match="more than 3 rows"):
        read(path)
