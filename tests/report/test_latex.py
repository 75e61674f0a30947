"""The tables, compiled with the manual's own preambles."""

import re
import shutil
import subprocess

import pytest

from connectives.harness.tasks.registry import TASKS
from tests.conftest import ROOT
from tests.report.runs import around, feature, preference, stance

LONG = "Llama-3.1-8B-Instruct_FINETUNED_on_discourse_connectives_lr2e-5_epoch3_seed42"
SENTENCE = 'Fares rose from $5 to $7_50 & "50%" {more}, see https://example.org/' + "x" * 60 + " and so on" * 20
LATIN, ARABIC = re.findall(r"```latex\n(\\usepackage.*?)```", (ROOT / "docs/report.md").read_text("utf-8"), re.S)
POLYGLOSSIA = r"\usepackage{booktabs,longtable,graphicx,polyglossia}\setmainlanguage{english}\setotherlanguage{arabic}"


def compiled(engine, preamble, folder, layout=""):
    """The log, which lists every letter that is set with its font."""
    if not shutil.which(engine):
        pytest.skip(f"needs {engine} on PATH: sudo apt-get install texlive-xetex texlive-lang-arabic fonts-hosny-amiri")
    tables = "".join(rf"\input{{tables/{file.stem}}}" for file in sorted(folder.glob("tables/*.tex")))
    (folder / "paper.tex").write_text(
        rf"\documentclass[{layout}]{{article}}{preamble}\showoutput\begin{{document}}Text{tables}\end{{document}}",
        "utf-8",
    )
    no_pdf = "-draftmode" if engine == "pdflatex" else "-no-pdf"
    done = subprocess.run([engine, no_pdf, "-interaction=batchmode", "paper"], cwd=folder, capture_output=True)
    log = (folder / "paper.log").read_text("utf-8", errors="replace")
    assert re.findall(r"^(?:! |Overfull|Missing character|.*Float too large).*", log, re.M) == []
    assert done.returncode == 0
    assert min(map(float, re.findall(r"^\.+\\\w+/[\w()]+/\w+/\w+/([\d.]+) ", log, re.M))) >= 7
    return log


@pytest.mark.parametrize(("engine", "layout"), [("pdflatex", ""), ("pdflatex", "twocolumn,11pt"), ("xelatex", "")])
def test_wide_and_long_tables_fit_the_page_at_7_pt_or_more_and_lose_no_number(report, engine, layout):
    every_metric = dict.fromkeys(TASKS["preference"].metrics, around(0.5))
    features = [feature(LONG, "but", 0.1, -0.5, f"template-{n}") for n in range(14)]
    made = report(
        preference(LONG, metrics=every_metric, warnings=[SENTENCE]),
        stance(LONG, text=SENTENCE, details={"features": features}),
        *(stance(f"model-{n}", 0.3 + n / 100, recipe="tfidf", details={"baseline": True}) for n in range(30)),
        *(stance(LONG, 0.81 + n / 100, f"own-{n}", user_data=True, details={}) for n in range(9)),
    )
    for file in made.folder.glob("tables/*model-*"):
        file.unlink()
    compiled(engine, LATIN if engine == "pdflatex" else ARABIC, made.folder, layout)
    for name in ("overview", "ibmcs--leaderboard", "en--further-metrics"):
        numbers = [sorted(re.findall(r"0\.\d{3}(?!\\line)", made.file(f"{name}.{kind}"))) for kind in ("md", "tex")]
        assert numbers[0] == numbers[1]
    assert r"\begin{longtable}" in made.file("ibmcs--leaderboard.tex")
    assert made.file("en--further-metrics.tex").count(r"\caption") > 1


def test_a_name_in_any_script_compiles_with_pdflatex(report):
    made = report(stance("bert-β0.9"), stance("模型-модель-🤗", 0.4))
    compiled("pdflatex", LATIN, made.folder)
    assert r"bert-\ensuremath{\beta}0.9" in made.file("overview.tex")


@pytest.mark.parametrize(
    "preamble",
    [ARABIC + r"\usepackage{graphicx,amsmath}", POLYGLOSSIA + r"\newfontfamily\arabicfont[Script=Arabic]{Amiri}"],
    ids=["the manual's, with packages after it", "polyglossia"],
)
def test_arabic_tables_compile_with_xelatex(report, preamble):
    made = report(preference(task="arz", biased=True, text="الترام بيقف بدري عند Main Street Station. " * 4))
    assert "الترام" in compiled("xelatex", preamble, made.folder)
    assert r"\foreignlanguage{english}{Main Street Station}" in made.file("arz--small--item-errors.tex")
