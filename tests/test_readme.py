"""The README's examples. tests/hub/test_run.py has its uploads, and test_installed.py its `pip install`."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from connectives.harness.cli.main import main
from connectives.harness.results.store import read_results
from connectives.harness.tasks.stance import paper
from tests.conftest import ROOT
from tests.pages import README, blocks, commands

BIN = Path(sys.executable).parent
SECTIONS = {text.split("\n")[0]: text for text in re.split(r"^#+ ", README, flags=re.MULTILINE)}
EXAMPLES = [title for title, text in SECTIONS.items() if "```console" in text or "```pycon" in text]
NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e-\d+)?")


@pytest.fixture
def clone(tmp_path, monkeypatch):
    for name in ("ambiguous_implicit_relations", "examples", "harness", "metrics"):
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)


def words_and_numbers(line):
    return NUMBER.sub("", line).replace("-", "").split(), [float(one) for one in NUMBER.findall(line)]


def assert_printed(shown, printed):
    """Another CPU may move a figure by 0.01, and a share in per cent by a point or two."""
    assert shown
    for line in set(shown) - {"..."}:
        words, numbers = words_and_numbers(line)
        assert (words, pytest.approx(numbers, abs=2 if "% [" in line else 0.011)) in map(words_and_numbers, printed)


def launch_on_a_sample(arguments):
    """All of ibmcs would take minutes, so the next test holds the figure against the committed result."""
    subprocess.run([BIN / "accelerate", *arguments, "--limit", "20", "--train-limit", "60"], check=True)
    [result] = read_results(Path("results/run-001"))
    assert (result.task, result.recipe, result.rows) == ("ibmcs", "paper", 20)


def test_the_papers_figure_and_ours_are_those_of_the_reproduction():
    section = SECTIONS["Run the harness"]
    [result] = [one for one in read_results(ROOT / "docs/results/paper/roberta-base") if one.task == "ibmcs"]
    ours = re.search(r"roberta-base, paper +mask +macro-F1 +([\d.]+)", section)[1]
    assert float(ours) == pytest.approx(result.metrics["macro_f1"].value, abs=0.015)
    assert f"The paper has {paper.MACRO_F1['RoBERTa-base', 'group1'][paper.CORPORA.index('ibmcs')]:.3f} " in section


@pytest.mark.real_model
@pytest.mark.parametrize("title", EXAMPLES)
def test_a_section_prints_what_it_shows(title, clone, request, monkeypatch, capfd):
    section = SECTIONS[title]
    if "en_original" in section:
        monkeypatch.setenv("CONNECTIVES_CORPORA", str(request.getfixturevalue("corpora")))
    for block in blocks(section, "console"):
        command, *shown = block.splitlines()
        _, program, *arguments = shlex.split(command)
        if program == "accelerate":
            launch_on_a_sample(arguments)
            continue
        capfd.readouterr()
        assert main(arguments) == 0
        assert_printed(shown, "".join(capfd.readouterr()).splitlines())
    for block in blocks(section, "pycon"):
        examples = doctest.DocTestParser().get_doctest(block, {}, title, "README.md", 0)
        assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples).failed == 0


def test_the_other_commands_are_those_of_make_and_the_hub():
    others = [text for title, text in SECTIONS.items() if title not in ("Run it", "Push to the Hub")]
    assert not any(blocks(text, language) for text in others for language in ("sh", "python"))
    assert commands(SECTIONS["Run it"]) == [["make", "demo"], ["make", "test"]]


def test_the_citations_are_those_of_the_cards():
    [entries] = blocks(README, "bibtex")
    assert entries.count("@inproceedings") == 2
    assert entries in (ROOT / "cards/references.bib").read_text(encoding="utf-8")


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_demo_evaluates_the_bundled_data_and_writes_a_report(tiny_model, tmp_path):
    settings = [f"BIN={BIN}", "INSTALLED=", f"MODEL={tiny_model}", f"OUTPUT={tmp_path}"]
    done = subprocess.run(["make", "demo", *settings], cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True)
    assert all(figure in done.stdout for figure in ("macro-F1", "shift accuracy"))
    assert (tmp_path / "report" / "report.html").is_file()
