import re
import shutil
from base64 import b64decode

import matplotlib as mpl
import pytest

from connectives.harness.cli.main import main
from connectives.harness.display import drawing
from connectives.harness.report import files as folder
from connectives.harness.report import page as pages
from tests.report.runs import preference, save, stance


def run(*arguments):
    return main(["report", *map(str, arguments)])


def contents(path):
    return {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}


def test_a_report_is_one_self_contained_page_with_its_figures_and_tables_as_files(tmp_path, capsys):
    # As mathematics, the text between these dollar signs would be a syntax error.
    first = save(tmp_path / "first", stance("a_$^^$", task="sample"))
    second = save(tmp_path / "second", preference(task="arz", biased=True, text="$_^$"))
    with mpl.rc_context({"text.usetex": True}):
        assert run(first, second / "results.json", "--output", tmp_path / "out") == 0
        assert mpl.rcParams["text.usetex"]
    assert str(tmp_path / "out" / "report.html") in capsys.readouterr().out

    pngs = list((tmp_path / "out" / "figures").glob("*.png"))
    kinds = {"leaderboard", "correlations-paper", "importance", "confusion", "reasoning", "top3", "shifts"}
    assert {file.stem.rpartition("--")[2] for file in pngs} == kinds
    for file in pngs:
        assert file.read_bytes().startswith(b"\x89PNG")
        assert file.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
        assert b"/Type3" not in file.with_suffix(".pdf").read_bytes()
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert {b64decode(data) for data in re.findall('base64,([^"]*)"', page)} == {file.read_bytes() for file in pngs}
    links = {link for link in re.findall('(?:src|href)="([^"]*)"', page) if not link.startswith(("data:", "#"))}
    assert {tmp_path / "out" / link for link in links} == set((tmp_path / "out").glob("*/*"))
    assert "boxes" not in page


def test_drawing_in_several_processes_gives_the_same_files(tmp_path, monkeypatch):
    save(tmp_path, stance(details={}), stance("other", details={"confusion": [[1, 2], [3, 4]]}))
    assert run(tmp_path) == 0
    alone = contents(tmp_path / "report")
    shutil.rmtree(tmp_path / "report")
    monkeypatch.setattr(pages, "_JOBS_FOR_A_WORKER", 1)
    monkeypatch.setattr(pages, "cpu_count", lambda: 2)
    assert run(tmp_path) == 0
    assert contents(tmp_path / "report") == alone


def test_a_figure_knows_when_no_font_had_its_characters():
    with drawing.style():
        axes = drawing.add_axes(drawing.new_figure(), 0, 0, 1, 1)
        axes.set_axis_off()
        assert drawing.picture(axes, "name", "title", "所以", "caption").lacks_glyphs


def test_a_run_without_its_rows_is_reported_as_far_as_it_can_be(tmp_path, figures, capsys):
    shutil.rmtree(save(tmp_path, stance(), preference()) / "rows")
    assert run(tmp_path) == 0
    assert "No rows file for 2 results" in capsys.readouterr().err
    assert (tmp_path / "report" / "report.html").read_text().count("The rows file is not in this run") == 2
    assert {"en--reasoning", "ibmcs--small-paper--confusion", "ibmcs--small-paper--importance"} <= figures.keys()


def test_a_folder_of_runs_can_be_named_whole_or_by_a_wildcard(tmp_path, figures, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "results" / "one", stance("a"))
    save(tmp_path / "results" / "two" / "seed" / "0", stance("b"))
    save(tmp_path / "results" / "two" / ".trash", stance("c"))
    assert run("results") == 0
    assert run(*sorted((tmp_path / "results").iterdir())) == 0
    page = (tmp_path / "report" / "report.html").read_text()
    assert "2 results" in page
    assert page == (tmp_path / "results" / "report" / "report.html").read_text()


def test_names_in_other_scripts_get_files_of_their_own_whatever_else_is_reported(report, figures):
    report(stance(task="مقالات", user_data=True))
    alone = set(figures)
    report(*(stance(task=name, user_data=True) for name in ("تعليقات", "مقالات", "Débat")))
    assert len(figures) == 3 * len(alone) and "debat--leaderboard" in figures
    assert all(name.isascii() and "unnamed" not in name for name in figures)


def test_a_second_report_removes_its_stale_files_and_keeps_the_users(tmp_path, figures):
    out = tmp_path / "out"
    run(save(tmp_path / "one", stance()), "--output", out)
    mine = [out / "notes.txt", out / "figures" / "mine.png", out / "tables" / "ibmcs--leaderboard.tex"]
    for file in mine:
        file.write_text("mine")
    assert run(save(tmp_path / "two", stance(task="sample")), "--output", out) == 0
    assert [file.read_text() for file in mine] == ["mine"] * 3
    assert list(out.rglob("ibmcs*")) == mine[2:]


@pytest.mark.parametrize("name", ["report.html", "figures/ibmcs--leaderboard.pdf", "tables"])
def test_a_users_file_in_the_way_stops_the_report_before_anything_is_written(tmp_path, figures, capsys, name):
    file = tmp_path / "paper" / name
    file.parent.mkdir(parents=True)
    file.write_text("mine")
    assert run(save(tmp_path / "run", stance()), "--output", tmp_path / "paper") == 1
    assert contents(tmp_path / "paper") == {file: b"mine"}
    assert str(file) in capsys.readouterr().err


def test_a_table_that_the_user_edited_is_not_replaced(tmp_path, report, capsys):
    made = report(stance())
    (made.folder / "tables" / "overview.tex").write_text("my caption")
    before = contents(made.folder)
    assert run(save(tmp_path / "run", stance(score=0.9))) == 1
    assert "overview.tex was edited" in capsys.readouterr().err
    assert contents(made.folder) == before


def test_a_report_that_ran_out_of_disk_can_be_repeated(tmp_path, monkeypatch):
    folder.write_files(tmp_path, {"tables/a.md": b"old", "tables/b.md": b"old"})
    files, write_bytes = {"tables/a.md": b"new", "tables/c.md": b"new", "tables/b.md": b"new"}, folder.write_bytes

    def full_at_b(path, content):
        if path.name == "b.md":
            raise OSError("No space left on device")
        write_bytes(path, content)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(folder, "write_bytes", full_at_b)
        folder.write_files(tmp_path, files)
    folder.write_files(tmp_path, files)
    assert list(contents(tmp_path / "tables").values()) == [b"new"] * 3


def test_bad_input_names_its_cause_and_writes_nothing(tmp_path, figures, capsys):
    result, rows = preference()
    rows[0]["label"] = 1
    bare_result, bare_rows = stance()
    del bare_rows[2]["probability"]
    cases = {
        "There is no": [tmp_path / "absent"],
        "There are no results": [save(tmp_path / "empty")],
        "pair 'p0' is not one causal and one concessive": [save(tmp_path / "pair", (result, rows))],
        "damaged at probability": [save(tmp_path / "field", (bare_result, bare_rows))],
        "names a folder, not the page": [save(tmp_path / "good", stance()), "--output", tmp_path / "page.html"],
    }
    before = set(tmp_path.rglob("*"))
    for cause, arguments in cases.items():
        assert run(*arguments) == 1
        assert cause in capsys.readouterr().err
    assert set(tmp_path.rglob("*")) == before
