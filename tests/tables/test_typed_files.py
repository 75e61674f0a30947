"""Text files as people type them: stray quotation marks, and lost separators."""

import pytest

from connectives import InputError
from connectives.harness.scores import read_masked
from connectives.harness.tables.columns import around_mask
from connectives.harness.tables.reading import read_table
from connectives.harness.tables.sheets import ReadOptions
from tests.tables.samples import PLAIN, STANCE, changed, save, with_column

PAIR = [("claim", "premise")]


@pytest.fixture
def read(tmp_path):
    def run(text, layouts=PAIR, **options):
        (tmp_path / "a.csv").write_bytes(text.encode())
        return read_table(tmp_path / "a.csv", ReadOptions(**options), layouts)

    return run


def typed(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.mark.parametrize("separator", ",;\t|")
def test_stray_quotation_marks_that_swallow_rows_are_refused_until_the_quoting_is_named(read, separator):
    rows = changed(changed(STANCE, 5, "premise", '"Long nails last'), 8, "premise", 'The shelf is 12"')
    rows = changed(changed(rows, 12, "claim", '"Short'), 13, "claim", 'Only 2"')
    text = typed(rows, separator)
    with pytest.raises(InputError, match=r'(?s)rows 5 to 8.*rows 12 to 13.*`quoting="none"`.*`quoting="standard"`'):
        read(text)
    assert read(text, quoting="none")["premise"] == [row[2] for row in rows[1:]]
    assert len(read(text, quoting="standard")) == 16


@pytest.mark.parametrize(
    "lines",
    [
        'Tea,"Hot, sweet,pro\nGin,Only 2",con',  # a typed comma as well
        'Tea,"Hot,pro\n\nA note\nGin,Only 2",con',
        'Tea,"Hot,pro\nGin",Dry,con',  # closed in another column
        '"Tea, green","Hot,pro\nGin,Only 2",con',
    ],
)
def test_swallowed_rows_are_noticed_among_other_slips(read, lines):
    with pytest.raises(InputError, match="row 3: a quotation mark opens here"):
        read(f"claim,premise,label\nMilk,Mild,pro\n{lines}\n")


@pytest.mark.parametrize("cell", ["One line\nand another", "Hot, sweet, and strong.\n\nCheap, too, and near.", "a\n"])
def test_a_cell_of_several_lines_is_one_cell(tmp_path, cell):
    rows = changed(STANCE, 3, "premise", cell)
    assert read_table(save(tmp_path / "a.csv", rows), PLAIN, PAIR).originals["premise"] == [r[2] for r in rows[1:]]


def test_in_a_single_column_every_line_may_be_a_row(read):
    text = 'text\nGood\n"Long nails last\nFine\nThe shelf is 12"\n'
    with pytest.raises(InputError, match="rows 3 to 5"):
        read(text, [("text",)])
    assert len(read(text, [("text",)], quoting="none")) == 4
    for program in ('text\r\nGood\r\n"One.\nTwo."\r\n', 'text\n"Good, very"\n"One.\nTwo."\n', 'text\nA\n"One\ntwo"\n'):
        assert len(read(program, [("text",)])) == 2


def test_a_named_quoting_is_followed(read):
    assert read('claim,premise\n"Yes" ,"No\n', quoting="none").originals == {"claim": ['"Yes" '], "premise": ['"No']}
    with pytest.raises(InputError, match=r'does not end with one.*`quoting="none"`'):
        read('claim\tpremise\nYes\t"No\n', quoting="standard")
    with pytest.raises(InputError, match="Choose from: none, standard"):
        ReadOptions(quoting="all")


@pytest.mark.parametrize("notes", [["mine"] * 20, [f"Note {n}" for n in range(20)], ["", "x"] * 10, [""] * 20])
@pytest.mark.parametrize("lost", range(3))
def test_a_row_that_lost_a_separator_is_refused(read, notes, lost):
    rows = with_column(STANCE, "note", notes)
    rows[6][lost : lost + 2] = [" ".join(rows[6][lost : lost + 2])]
    with pytest.raises(InputError, match="row 7: there are only 4 cells under a header of 5") as caught:
        read(typed(rows))
    assert str(caught.value).count(", row ") == 1


@pytest.mark.parametrize("notes", [[""] * 20, ["", "Odd"] * 10, ["", *(f"Note {n}" for n in range(19))]])
@pytest.mark.parametrize("columns", [slice(None), slice(1, 3)])
def test_empty_cells_at_the_end_of_a_row_need_no_separators(read, notes, columns):
    rows = with_column([row[columns] for row in STANCE], "note", notes)
    text = typed([row if row[-1] else row[:-1] for row in rows])
    if columns.stop and all(notes[1:]):  # The one row without a note may as well have it in its premise.
        with pytest.raises(InputError, match="row 2: there are only 2 cells"):
            read(text)
    else:
        assert read(text).columns == read(typed(rows)).columns


@pytest.mark.parametrize(("notes", "lost"), [([""] * 5 + ["Mine"] + [""] * 14, 0), (["", "Odd"] * 10, 2)])
def test_a_lost_separator_is_noticed_in_the_only_row_with_a_note_and_before_the_note(read, notes, lost):
    rows = with_column([row[:3] for row in STANCE], "note", notes)
    rows[6][lost : lost + 2] = [" ".join(rows[6][lost : lost + 2])]
    with pytest.raises(InputError, match="row 7: there are only 3 cells"):
        read(typed(rows))


def test_swallowed_rows_are_noticed_where_notes_are_left_off(read):
    with pytest.raises(InputError, match="rows 3 to 4"):
        read('id,claim,premise,note\n1,Milk,Mild\n2,Tea,"Hot\n3,Gin 2",Dry,Mine\n')
    with pytest.raises(InputError, match="rows 2 to 5"):
        read('claim,premise,note\nMilk,"Mild,Mine\nTea,Hot\nRum,Dark\nGin,Only 2"\n')


def test_a_row_that_was_broken_off_long_before_its_end_has_not_shifted(read):
    rows = with_column(STANCE, "note", ["Mine"] * 20)
    assert read(typed([*rows, ["Topic F", "Plan F is good."]]), [("claim",)])["claim"][-1] == "Plan F is good."


def with_ragged_ends(ids):
    """Each row stops at its last filled cell, as some programs write them."""
    rows = with_column(with_column(STANCE, "id", ids), "note", [f"Note {n}" for n in range(20)])
    rows = with_column(rows, "source", [f"Page {n}" for n in range(20)])
    return [row[: 7 - number % 3] for number, row in enumerate(rows)]


@pytest.mark.parametrize("ids", [[str(n) for n in range(20)], [f"r{n}" for n in range(20)]])
def test_rows_may_end_anywhere_after_a_label_that_is_in_its_place(read, ids):
    rows = with_ragged_ends(ids)
    assert read(typed(rows)).columns == read(typed([row + [""] * (7 - len(row)) for row in rows])).columns


@pytest.mark.parametrize("lost", range(5))
def test_a_lost_separator_is_noticed_among_such_rows(read, lost):
    rows = with_ragged_ends([str(n) for n in range(20)])
    rows[6][lost : lost + 2] = [" ".join(rows[6][lost : lost + 2])]
    with pytest.raises(InputError, match="row 7: there are only 6 cells"):
        read(typed(rows))


def test_a_typed_comma_is_noticed_though_it_only_pushes_out_an_empty_cell(read):
    text = "claim,premise,note\nTea,Hot,\nGin,Dry,Mine\n"
    with pytest.raises(InputError, match="row 4: there are 4 cells"):
        read(f"{text}Rum,Dark, and sweet,\n")
    assert read(f"{text}Rum,Dark,,\n")["premise"] == ["Hot", "Dry", "Dark"]
    assert read("claim,premise,note\nTea,Hot,,\nGin,Dry,Mine,\n")["note"] == ["", "Mine"]


def test_named_columns_go_before_a_column_of_text(tmp_path):
    path = save(tmp_path / "a.csv", [["text", "A", "B"], ["One [MASK] two", "It rains.", "We stay."]])
    assert read_masked(path, PLAIN, False)[1] == [("One ", " two")]
    named = ReadOptions(column={"arg1": "A", "arg2": "B"})
    assert read_masked(path, named, False)[1] == [("It rains, ", " we stay.")]
    with pytest.raises(InputError, match="A, arg2"):
        read_masked(path, ReadOptions(column={"arg1": "A"}), False)
    with pytest.raises(InputError, match="names arg1 and claim, which are not read together"):
        read_masked(path, ReadOptions(column={"arg1": "A", "claim": "B"}), False)


@pytest.mark.parametrize("header", [["arg1", "arg2"], ["claim", "premise"]])
def test_two_clauses_need_no_context_and_keep_the_capital_of_a_name(tmp_path, header):
    path = save(tmp_path / "a.csv", [header, ["We met Ann.", "It rained."], ["It rained.", "Ann left."]])
    assert [right for _, right in read_masked(path, PLAIN, False)[1]] == [" it rained.", " Ann left."]
    assert read_masked(path, PLAIN, False, keep_case=True)[1][0][1] == " It rained."


def test_a_blank_is_a_gap_unless_there_is_a_mask():
    assert around_mask("It rained, _____ we_left__.") == ("It rained, ", " we_left__.")
    assert around_mask("Sign ___ [MASK] go") == ("Sign ___ ", " go")
    with pytest.raises(InputError, match="2 blanks"):
        around_mask("a ___ b ___ c")
