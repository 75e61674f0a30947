"""Every command finds the same header and the same texts, and asks where a file allows two readings."""

import pandas
import pytest

from connectives import InputError
from connectives.harness.labelling.options import SharesOptions
from connectives.harness.labelling.reading import read_comments
from connectives.harness.mining import mine
from connectives.harness.scores import read_masked
from connectives.harness.tables.sheets import ReadOptions
from connectives.harness.tables.writing import write_table
from connectives.harness.tasks.registry import user_corpus
from tests.mining.samples import MASKED, TEXTS, WORDS
from tests.tables.samples import PLAIN, STANCE, save, with_column, workbook

AIR, CAR = "Air gets cleaner.", "I need my car, really."
GAPS = ["It rained, ___ we left.", "It rained, [mask] we sang."]


@pytest.fixture(params=[",", ";", "\t", "xlsx"])
def file(request, tmp_path):
    if request.param == "xlsx":
        return lambda rows: workbook(tmp_path / "a.xlsx", data=rows)
    return lambda rows: save(tmp_path / "a.csv", rows, delimiter=request.param)


def comments(source, **options):
    return read_comments(source, ReadOptions(**options), SharesOptions(claim="Ban cars."), True).table["premise"]


@pytest.mark.parametrize(
    "rows",
    [
        [["id", "body", "type"], [1, AIR, "post"], [2, CAR, "comment"]],
        [["who", "msg", "type", "day"], ["ann", AIR, "comment", "2024-01-02"], [], ["bo", CAR, "text", "2024-01-03"]],
        *([["id", name], [1, AIR], [2, CAR]] for name in ("comments", "response", "Was meinen Sie?")),
        [["Comments"], [], ["author", "Your view"], ["Ann van Dijk", AIR], ["Bo", CAR]],
        [["Exported", "today"], [], ["id", "text"], [1, AIR], [2, CAR]],
        [["text", "comment", "title"], [AIR, "", "On the air we breathe"], [CAR, "", "On cars and us"]],
        [["", "text"], [0, AIR], [1, CAR]],
        [["Poll of May"], ["comment"], [AIR], [CAR]],
        [["Q1"], [AIR], [CAR]],
        [["comment", ""], [AIR, ""], [CAR, ""]],
        [["text", "opinion"], [AIR, "good"], [CAR, "bad"]],
        [[AIR], [CAR]],
        [[1, AIR], [2, CAR]],
        [["Respondent ID", "Why?"], ["", "Open-Ended Response"], [11, AIR], [12, CAR]],
    ],
)
def test_the_comments_are_found_and_none_is_lost(file, rows):
    assert comments(file(rows)) == [AIR, CAR]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["Great idea"], [CAR]], "may be a header or a comment"),
        ([["ann", "Great idea"], ["bo", CAR]], "may be a header or a comment"),
        ([[1, AIR, "post"], [2, CAR, "comment"]], "may be a header or a comment"),
        ([[AIR], ["Text"], [CAR]], "may be a header or a comment"),
        ([["text", "comment"], [AIR, CAR]], "several columns .* 'text', 'comment'"),
        ([["id", "before", "after"], [1, AIR, CAR]], "several columns .* 'before', 'after'"),
        ([["response", "why"], ["Agree", AIR], ["Disagree", CAR]], "several columns"),
        ([["id", "name"], [1, "Ann Lee"], [2, "Bo Li"]], "The nearest row has: 'id', 'name'"),
    ],
)
def test_a_file_with_two_readings_is_refused(file, rows, message):
    with pytest.raises(InputError, match=message):
        comments(file(rows))


def test_naming_the_column_settles_it(file):
    assert comments(file([["Your view"], [CAR]]), column="premise=Your view") == [CAR]
    for role in ("premise", "text"):
        assert comments(file([["text", "comment"], [AIR, CAR]]), column={role: "comment"}) == [CAR]


def test_typed_commas_stay_in_a_single_column(tmp_path):
    for header in ([], ["comment"]):
        lines = ["It costs 1,000 euros.", "No, comment", "Yes, do"]
        (path := tmp_path / "a.csv").write_text("\n".join(header + lines[::2]))
        assert comments(path) == lines[::2]
    path.write_text("\n".join(["comment", *lines]))
    assert comments(path) == lines


def test_an_error_shows_the_header_as_its_own_separator_splits_it(tmp_path):
    (path := tmp_path / "a.csv").write_text(f"id;view\n1;{CAR}\n")
    assert comments(path) == [CAR]
    with pytest.raises(InputError, match="The nearest row has: 'id', 'view'"):
        user_corpus(path, PLAIN, {})


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
def test_a_comment_without_words_keeps_its_row(tmp_path, suffix):
    write_table(path := tmp_path / f"a{suffix}", {"comment": [AIR, "👍", "", "...", CAR]})
    for source in (path, pandas.DataFrame({0: [AIR, "👍", None, "...", CAR]})):
        found = read_comments(source, PLAIN, SharesOptions(claim="Ban cars."), True)
        assert (len(found.table), found.unusable) == (5, {1: "no words", 2: "empty", 3: "no words"})


def qualtrics(rows, subheadings):
    above = [["Response ID", *(f"What is your {name}, please?" for name in rows[0])]]
    above.append([f'{{"ImportId":"QID{number}"}}' for number in range(len(above[0]))])
    return [["ResponseId", *rows[0]], *above[:subheadings], *([f"R_{n}", *row] for n, row in enumerate(rows[1:]))]


@pytest.mark.parametrize("subheadings", [1, 2])
def test_every_command_skips_the_further_header_rows_of_qualtrics(file, subheadings):
    assert comments(file(qualtrics([["Q1"], [AIR], [CAR]], subheadings))) == [AIR, CAR]
    assert len(read_masked(file(qualtrics([["Q1"], *zip(GAPS)], subheadings)), PLAIN, False)[1]) == 2
    assert list(mine(file(qualtrics([["Q1"], *zip(TEXTS)], subheadings)), WORDS)["masked"]) == MASKED
    assert user_corpus(file(qualtrics(STANCE, subheadings)), PLAIN).splits == user_corpus(file(STANCE), PLAIN).splits


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
def test_a_byte_order_mark_names_the_encoding(tmp_path, encoding):
    (path := tmp_path / "a.txt").write_bytes(
        f"\ufeffid\ttext\r\n1\tمطر\r\n2\t{TEXTS[0]}\r\n3\t{TEXTS[1]}".encode(encoding)
    )
    assert comments(path) == comments(path, encoding="cp1252") == ["مطر", *TEXTS]
    assert list(mine(path, WORDS)["masked"]) == MASKED


def test_text_that_was_saved_as_a_formula_is_read_and_a_formula_without_a_value_is_refused(tmp_path):
    path = tmp_path / "a.xlsx"
    assert comments(workbook(path, data=[["comment"], ["=) great idea"], [CAR]])) == ["=) great idea", CAR]
    assert comments(workbook(path, data=[["comment", "length"], [CAR, "=LEN(A2)"]])) == [CAR]
    with pytest.raises(InputError, match="row 3: the premise is a formula with no saved value"):
        comments(workbook(path, data=[["comment"], [CAR], ["=LOWER(A2)"]]))


@pytest.mark.parametrize("name", ["masked", "sentence", "text", "stimulus"])
def test_run_and_score_read_the_same_gaps(file, name):
    path = file([[name, "comment", "answer"], [GAPS[0], AIR, "so"], [GAPS[1], CAR, "but"]])
    masked = ["It rained, [MASK] we left.", "It rained, [MASK] we sang."]
    assert [row["masked"] for row in user_corpus(path, PLAIN).splits["test"]] == masked
    assert list(map("[MASK]".join, read_masked(path, PLAIN, False)[1])) == masked


def test_score_needs_no_header_and_loses_no_row(file):
    for rows in ([["Mine"], *zip(GAPS)], list(zip(GAPS)), list(enumerate(GAPS))):
        assert len(read_masked(file(rows), PLAIN, False)[1]) == 2


def test_run_finds_the_premise_as_predict_does(file):
    rows = [["topic", "claim", "argument", "label"], *STANCE[1:]]
    assert user_corpus(file(rows), PLAIN).splits == user_corpus(file(STANCE), PLAIN).splits
    assert user_corpus(file(with_column(STANCE, "comment", [CAR] * 20)), PLAIN).splits["test"][0]["premise"] != CAR
    with pytest.raises(InputError, match="several columns"):
        user_corpus(file(with_column([["topic", "claim", "text", "label"], *STANCE[1:]], "comment", [CAR] * 20)), PLAIN)


@pytest.mark.parametrize(
    "above",
    [[], [["My texts"]], [["My texts, 2024"], [], ["id", "story"]], [["Comments"], ["id", "text"]], [["n", "story"]]],
)
def test_mine_reads_a_table_with_a_title_or_without_a_header(file, above):
    assert list(mine(file([*above, *enumerate(TEXTS, 1)]), WORDS)["masked"]) == MASKED


def test_mine_reads_a_single_column_without_a_header(file):
    assert list(mine(file([[text.rstrip(".")] for text in TEXTS]), WORDS)["answer"]) == ["so", "but"]
