import runpy

import nbformat
from nbclient import NotebookClient

from tests.conftest import ROOT


def test_the_demo_takes_under_a_thousand_passes_and_ends_with_the_report(
    tiny_model, tmp_path, own_cache, passes, capsys
):
    assert runpy.run_path(ROOT / "examples/demo.py")["demo"](tiny_model, tmp_path) == 0
    printed = capsys.readouterr().out
    assert 0 < len(passes) <= 1000
    assert printed.index("macro-F1") < printed.index("So or but") < printed.index("p(support)")
    assert str(tmp_path / "report" / "report.html") in printed.splitlines()[-1]
    [classifier] = tmp_path.glob("stance/classifiers/*/classifier.json")
    assert "Tree=1" in classifier.read_text(encoding="utf-8")


def test_the_notebook_runs_and_shows_results_as_a_table(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setenv("MODEL", tiny_model)
    notebook = NotebookClient(nbformat.read(ROOT / "examples/tour.ipynb", 4), timeout=600).execute(cwd=tmp_path)
    shown = [
        output.get("data", {}).get("text/html", "") for cell in notebook.cells for output in cell.get("outputs", ())
    ]
    assert any("<td>tfidf</td>" in table for table in shown)
    assert not list(tmp_path.iterdir())
