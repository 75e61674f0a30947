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


def test_stray_quotation_marks_that_join_the_rows_of_a_tsv_file_are_refused_until_the_quoting_is_named(read):
    rows = changed(changed(STANCE, 5, "premise", '"Long nails last'), 8, "premise", 'The shelf is 12"')
    with pytest.raises(InputError, match=r'row 5: .*`quoting="none"`.*`quoting="standard"`'):
        read(text := typed(rows, "\t"))
    assert read(text, quoting="none")["premise"] == [row[2] for row in rows[1:]]
    assert len(read(text, quoting="standard")) == 17


def test_a_valid_csv_file_with_paragraphs_is_read_by_the_standard(read):
    table = read('id,comment\n1,"Make buses free.\nThanks, Ann"\n2,Fares keep buses clean.\n', [("premise",)])
    assert table.originals["comment"] == ["Make buses free.\nThanks, Ann", "Fares keep buses clean."]


@pytest.mark.parametrize("cell", ["One line\nand another", "Hot, sweet, and strong.\n\nCheap, too, and near.", "a\n"])
def test_a_cell_of_several_lines_is_one_cell(tmp_path, cell):
    rows = changed(STANCE, 3, "premise", cell)
    assert read_table(save(tmp_path / "a.csv", rows), PLAIN, PAIR).originals["premise"] == [r[2] for r in rows[1:]]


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


def test_only_a_column_that_all_rows_lack_needs_no_separators(read):
    rows = with_column(STANCE, "note", [""] * 20)
    assert read(typed([row if row[-1] else row[:-1] for row in rows])).columns == read(typed(rows)).columns
    rows = with_column(STANCE, "note", ["", "Odd"] * 10)
    with pytest.raises(InputError, match=r"(?s)row 2: there are only 4 cells.*Add the missing ','"):
        read(typed([row if row[-1] else row[:-1] for row in rows]))


@pytest.mark.parametrize(("notes", "lost"), [([""] * 5 + ["Mine"] + [""] * 14, 0), (["", "Odd"] * 10, 2)])
def test_a_lost_separator_is_noticed_in_the_only_row_with_a_note_and_before_the_note(read, notes, lost):
    rows = with_column([row[:3] for row in STANCE], "note", notes)
    rows[6][lost : lost + 2] = [" ".join(rows[6][lost : lost + 2])]
    with pytest.raises(InputError, match="row 7: there are only 3 cells"):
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
