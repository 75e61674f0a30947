"""Files as web services and other programs really give them."""

import csv
import io
import json

import pandas
import pytest

import connectives
from connectives import InputError
from connectives.harness.tables.reading import read_table
from connectives.harness.tables.sheets import ReadOptions
from connectives.harness.tables.writing import TableOutput, csv_text, data_frame, with_columns, write_table
from tests.tables.samples import PLAIN
from tests.test_languages import Model

COMMENTS = [{"id": 1, "text": "Make buses free."}, {"id": 2, "text": "Fares keep buses clean."}]
TEXTS = [one["text"] for one in COMMENTS]
PARAGRAPHS = [
    "Make buses free.\nThanks, Ann",
    'Dear Sir,\r\n\r\n1,000 of us say "no" , twice;\r\nid,comment\r\n7,Yes',
    "Reasons:\n1.\tcheap\n2.\tclean",
    "Yes\tplease",
    'He said "stop" \nand "go" ',
    "\n".join(f"Point {number}, again" for number in range(300)),
    "Fares keep buses clean.",
]


def read(path, options=PLAIN):
    return read_table(path, options, [("premise",)])


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("header", [("id", "comment"), ("comment",)])
def test_a_valid_csv_file_with_paragraphs_is_read_by_the_standard(tmp_path, separator, quoting, header):
    with (path := tmp_path / "a.csv").open("w", newline="") as file:
        rows = [row[-len(header) :] for row in enumerate(PARAGRAPHS)]
        csv.writer(file, delimiter=separator, quoting=quoting).writerows([header, *rows])
    table = read(path)
    assert (table.originals["comment"], table.numbers) == (PARAGRAPHS, [2, 3, 4, 5, 6, 7, 8])


@pytest.mark.parametrize("row", ["2,Yes, please", '2,"Yes" please'])
def test_errors_number_rows_as_a_spreadsheet_does(tmp_path, row):
    (path := tmp_path / "a.csv").write_text(f'"A title\non two lines"\nid,comment\n1,"One.\n\nTwo."\n\n{row}\n3,No.\n')
    with pytest.raises(InputError, match="csv, row 5: "):
        read(path)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize("whole", [COMMENTS, {"comments": COMMENTS}, {"tags": ["a"], "data": {"items": COMMENTS}}])
def test_the_one_list_of_objects_in_a_json_file_is_the_table(tmp_path, whole, name, indent):
    (path := tmp_path / name).write_text(json.dumps(whole, indent=indent))
    assert read(path)["premise"] == TEXTS


def test_several_lists_are_named_and_one_can_be_chosen(tmp_path):
    (path := tmp_path / "a.json").write_text(json.dumps({"users": [{"name": "Ann"}], "comments": COMMENTS}))
    with pytest.raises(InputError, match=r"several lists: 'users', 'comments'. Choose one with `sheet=`"):
        read(path)
    assert read(path, ReadOptions(sheet="comments"))["premise"] == TEXTS


def test_a_single_line_with_a_text_of_its_own_is_a_row(tmp_path):
    (path := tmp_path / "a.jsonl").write_text(json.dumps({"text": "Go on.", "replies": COMMENTS}))
    assert read(path)["premise"] == ["Go on."]


@pytest.mark.parametrize("whole", [{"comments": TEXTS}, {"text": dict(enumerate(TEXTS))}])
def test_many_texts_are_never_taken_for_one(tmp_path, whole):
    (path := tmp_path / "a.json").write_text(json.dumps(whole))
    with pytest.raises(InputError, match="a list or an object"):
        read(path).filled("premise")


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet", ".xlsx"])
def test_half_an_emoji_is_read_and_written(tmp_path, suffix):
    (path := tmp_path / "a.jsonl").write_text(json.dumps({"text": "Go on \ud83d", "tags": ["\ud83d"]}))
    columns = with_columns(read(path), {})
    write_table(written := tmp_path / f"b{suffix}", columns)
    assert read(written)["premise"] == read(path)["premise"] == read(data_frame(columns))["premise"] == ["Go on �"]
    assert suffix != ".jsonl" or json.loads(written.read_text()) == json.loads(path.read_text())


def test_a_long_comment_is_read_whole_and_only_a_workbook_refuses_it(tmp_path):
    write_table(path := tmp_path / "a.csv", {"text": ["Go on.", long := "No. " * 50_000 + "No."]})
    table = read(path)
    assert table.filled("premise")[1] == long
    TableOutput(output="b.csv").check_cells(table)
    with pytest.raises(InputError, match="row 3: the text is longer than the 32,767"):
        TableOutput(output="b.xlsx").check_cells(table)


def test_the_limit_is_for_cells_that_are_used(tmp_path):
    write_table(path := tmp_path / "a.csv", {"text": ["Go on."], "claim": ["a" * 1_000_001]})
    assert read(path).filled("premise") == ["Go on."]
    with pytest.raises(InputError, match=r"row 2: the claim .* longer than 1,000,000"):
        read(path).filled("claim")


@pytest.mark.parametrize("other", [None, 7, 0.5, 2**64])
def test_a_data_frame_keeps_a_long_id(other):
    assert str(data_frame({"id": [1823034723867713701, other]})["id"][0]) == "1823034723867713701"


@pytest.mark.parametrize("text", ["a;=1+1;b", "a\t=1+1", "a\n=1+1", "a;@SUM(1)", "a;+cmd|x"])
def test_no_separator_makes_a_formula_of_a_text(tmp_path, text):
    write_table(path := tmp_path / "a.csv", columns := {"id": [1], "text": [text]})
    for separator in ",;\t":
        rows = csv.reader(io.StringIO(csv_text(columns)), delimiter=separator)
        assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)
    assert read(path).originals["text"] == [text]


def test_lists_and_smileys_inside_a_text_are_only_quoted():
    assert csv_text({"text": ["Yes;-)", "Why:\n- cheap\n@ann"]}) == 'text\n"Yes;-)"\n"Why:\n- cheap\n@ann"\n'


def test_a_text_is_the_same_after_trips_through_pandas_and_a_workbook(tmp_path):
    texts = ["- cheap", "@ann no", "a;=1", "'tis true"]
    write_table(path := tmp_path / "a.csv", {"text": texts})
    for _ in range(2):
        (frame := pandas.read_csv(path)).to_excel(tmp_path / "a.xlsx", index=False)
        write_table(path, with_columns(read(frame), {}))
        assert read(frame)["premise"] == read(tmp_path / "a.xlsx")["premise"] == read(path)["premise"] == texts


def test_the_rows_of_a_run_keep_a_long_id():
    table = {"masked": ["It rained, ___ we left.", "We go, ___ it rains."], "answer": ["so", "but"]}
    table = data_frame(table | {"tweet_id": [1823034723867713701, None]})
    assert connectives.run(Model(), data=table).rows().tweet_id.tolist()[0] == 1823034723867713701
