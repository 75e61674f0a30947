import os
import signal
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table

from connectives import InputError
from connectives.harness.tables.reading import read_table
from connectives.harness.tables.updating import Update
from connectives.harness.tables.writing import with_columns, write_table
from tests.tables.samples import PLAIN

ROWS = [["comment", "label", "prediction"], ["Make buses free.", "support", "old"], ["Keep the fares.", None, "old"]]
SHEET = "xl/worksheets/sheet1.xml"


def checked(path):
    update, table = Update.begin(path), read_table(path, PLAIN, [("premise",)])
    update.check(table)
    return update, table


def update(path):
    begun, table = checked(path)
    begun.write(table, with_columns(table, {"skipped": ["=no", None]}) | {"prediction": ["support", "attack"]})


def workbook(path, change=lambda sheet: None, rows=ROWS):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(path)
    return path


def repack(path, name, change):
    with zipfile.ZipFile(path) as archive:
        parts = {one: archive.read(one).decode() for one in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for one, text in (parts | {name: change(parts.get(name))}).items():
            archive.writestr(one, text)


def test_a_plain_workbook_keeps_all_else_and_the_right_sheet_is_written(tmp_path):
    def decorate(sheet):
        sheet["A2"] = CellRichText(TextBlock(InlineFont(b=True), "com"), "ment")
        sheet["A3"] = CellRichText(TextBlock(InlineFont(b=True), "Make "), "buses free.")
        sheet["C2"], sheet["A4"].font, sheet.auto_filter.ref = "prediction ", Font(italic=True), "A2:C4"
        sheet["Z1"].font = Font(bold=True)
        sheet.merge_cells("A1:C1")
        sheet.add_data_validation(DataValidation(type="list", formula1='"support,attack"', sqref="B3:B4"))
        for row in (["n", "label", "prediction"], [1, "mine", "mine"]):
            (sheet.parent["old"] if "old" in sheet.parent else sheet.parent.create_sheet("old", 0)).append(row)

    path = workbook(tmp_path / "a.xlsx", decorate, [["Our study"], *ROWS])
    repack(path, "xl/persons/person.xml", lambda _: "<personList/>")  # as from Google Sheets
    update(path)
    other, sheet = openpyxl.load_workbook(path, rich_text=True)
    assert list(other.values)[1] == (1, "mine", "mine")
    assert [row[1:4] for row in sheet.values][1:] == [
        ("label", "prediction ", "skipped"),
        ("support", "support", "=no"),
        (None, "attack", None),
    ]
    assert (sheet["A1"].value, sheet["A4"].font.i, sheet["A2"].value[0].font.b) == ("Our study", True, True)
    assert (sheet["D3"].data_type, sheet.auto_filter.ref, len(sheet.data_validations)) == ("s", "A2:D4", 1)
    with zipfile.ZipFile(path) as archive:
        assert 'xml:space="preserve">Make <' in archive.read("xl/worksheets/sheet2.xml").decode()


def test_new_columns_join_the_users_table_so_that_they_are_sorted_with_it(tmp_path):
    update(path := workbook(tmp_path / "a.xlsx", lambda sheet: sheet.add_table(Table(displayName="T", ref="A1:C3"))))
    table = openpyxl.load_workbook(path).active.tables["T"]
    assert (table.ref, table.autoFilter.ref, table.column_names) == ("A1:D3", "A1:D3", [*ROWS[0], "skipped"])


@pytest.mark.parametrize(
    ("change", "lost"),
    [
        (lambda sheet: sheet.parent.create_sheet().append(["=1+A2"]), "formulas"),
        (lambda sheet: sheet.__setitem__("B3", ArrayFormula("B3", "=B2")), "formulas"),
        (lambda sheet: setattr(sheet["A2"], "comment", Comment("Irony?", "Ann")), "notes"),
        (lambda sheet: sheet.merge_cells("C2:C3"), "merged cells C2:C3"),
    ],
)
def test_a_workbook_with_what_openpyxl_loses_is_refused(tmp_path, change, lost):
    with pytest.raises(InputError, match=f"{lost}, which an update would lose.*a-2.xlsx"):
        checked(workbook(tmp_path / "a.xlsx", change))


@pytest.mark.parametrize(
    ("part", "old", "new", "lost"),
    [
        ("xl/drawings/drawing1.xml", "", "<wsDr><sp/></wsDr>", "text boxes"),
        ("xl/threadedComments/threadedComment1.xml", "", "<all><one/></all>", "threaded comments"),
        ("xl/media/image1.png", "", "PNG", "pictures"),
        ("xl/unheardOf.xml", "", "<a><b/></a>", "xl/unheardOf.xml"),
        (SHEET, "</worksheet>", '<extLst><ext uri="x"/></extLst></worksheet>', "drop-downs"),
        (SHEET, "</worksheet>", "<protectedRanges/></worksheet>", "protectedRanges"),
        (SHEET, "</row>", '<c r="D1"><v>1823034723867713701</v></c></row>', "more than 16 digits"),
        (SHEET, "</sheetData>", '</sheetData><mergeCells><mergeCell ref="B2:C2"/></mergeCells>', "values under"),
    ],
)
def test_anything_that_is_not_known_to_be_kept_is_refused(tmp_path, part, old, new, lost):
    repack(path := workbook(tmp_path / "a.xlsx"), part, lambda text: (text or "").replace(old, new, 1))
    with pytest.raises(InputError, match=lost):
        checked(path)


@pytest.mark.parametrize("separator", ",;\t|")
def test_a_text_file_keeps_its_separator_mode_and_links(tmp_path, separator):
    (real := tmp_path / "real.csv").write_text("comment,prediction\nGo on.,old\nStop.,old\n".replace(",", separator))
    real.chmod(0o600)
    (path := tmp_path / "a.csv").symlink_to(real)
    update(path)
    assert real.read_text() == "comment,prediction,skipped\nGo on.,support,'=no\nStop.,attack,\n".replace(
        ",", separator
    )
    assert (real.stat().st_mode & 0o777, path.is_symlink()) == (0o600, True)


def test_an_array_formula_with_no_saved_value_is_no_empty_cell(tmp_path):
    path = workbook(tmp_path / "a.xlsx", lambda sheet: sheet.__setitem__("B3", ArrayFormula("B3", "=B2")))
    with pytest.raises(InputError, match="row 3: the label is a formula with no saved value"):
        read_table(path, PLAIN, [("premise",)]).filled("label", or_empty=True)


def test_a_title_above_a_text_files_header_is_not_lost(tmp_path):
    (path := tmp_path / "a.csv").write_text("Our study\nid,comment\n1,Go on.\n")
    with pytest.raises(InputError, match="lines above its header"):
        checked(path)


@pytest.mark.parametrize(
    ("protect", "message"),
    [
        (lambda path: path.chmod(0o444), "read-only"),
        (lambda path: path.with_name("~$a.xlsx").touch(), "open in Excel"),
        (lambda path: path.with_name(".~lock.a.xlsx#").touch(), "open in LibreOffice"),
    ],
)
def test_a_protected_or_open_file_is_kept_even_if_it_became_so_meanwhile(tmp_path, protect, message):
    begun, table = checked(path := workbook(tmp_path / "a.xlsx"))
    before = path.read_bytes()
    protect(path)
    for attempt in (lambda: checked(path), lambda: begun.write(table, {"prediction": ["a", "b"]})):
        with pytest.raises(InputError, match=message):
            attempt()
    assert path.read_bytes() == before


def test_a_file_that_was_saved_meanwhile_is_kept(tmp_path):
    begun, table = checked(path := workbook(tmp_path / "a.xlsx"))
    os.utime(path, (1, 1))
    with pytest.raises(InputError, match="saved meanwhile"):
        begun.write(table, {"prediction": ["a", "b"]})


def test_a_kill_leaves_no_hidden_or_readable_copy_and_the_next_write_tidies_up(tmp_path):
    (path := tmp_path / "a [1].csv").write_text("old")
    program = (
        "import os, sys; from connectives.files import write_text; "
        "os.fsync = lambda _: os.kill(os.getpid(), 9); write_text(sys.argv[1], 'new')"
    )
    assert subprocess.run([sys.executable, "-c", program, path], check=False).returncode == -signal.SIGKILL
    [left] = set(tmp_path.iterdir()) - {path}
    assert (path.read_text(), left.name[:20], left.stat().st_mode & 0o777) == ("old", "a [1].csv.unfinished", 0o700)
    write_table(path, {"text": ["new"]})
    assert list(tmp_path.iterdir()) == [path]
