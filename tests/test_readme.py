"""Every command in the README. tests/hub/test_run.py has its upload, and test_installed.py its `pip install`."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from connectives.harness.cli.main import main
from tests.conftest import ROOT
from tests.pages import README, blocks, commands

BIN = Path(sys.executable).parent
PLAIN = commands("".join(f"```sh\n{block}```" for block in blocks(README, "sh")))


def plain_command(name):
    [words] = [words for words in PLAIN if words[1] == name]
    return words[1:]


def words_and_numbers(line):
    figure = r"-?\d+\.\d+(?:e-\d+)?(?:\.\.\.)?"
    return re.sub(figure, "", line).split(), [float(one.rstrip(".")) for one in re.findall(figure, line)]


def test_no_command_is_left_out_here():
    assert [words[1] for words in PLAIN] == ["demo", "test", "run", "report", "build"]


@pytest.mark.real_model
@pytest.mark.parametrize("block", blocks(README, "console"), ids=lambda block: block.splitlines()[0][-24:])
def test_a_command_prints_what_the_readme_shows(block, request, tmp_path, monkeypatch, capfd):
    [[program, *arguments]], shown = commands(f"```console\n{block}```"), block.splitlines()[1:]
    if "explica" in arguments:
        monkeypatch.setenv("CONNECTIVES_CORPORA", str(request.getfixturevalue("corpora")))
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "harness").symlink_to(ROOT / "harness")
    monkeypatch.chdir(tmp_path)
    assert (main(arguments) if program == "connectives" else subprocess.call([BIN / program, *arguments])) == 0
    printed = list(map(words_and_numbers, capfd.readouterr().out.splitlines()))
    assert shown
    for words, numbers in map(words_and_numbers, shown):
        assert (words, pytest.approx(numbers, abs=0.011)) in printed
    if "explica" in arguments:
        assert main(plain_command("report")) == 0


@pytest.mark.real_model
def test_the_python_works_outside_a_clone_after_the_command_before_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(plain_command("build")) == 0
    [example] = blocks(README, "python")
    exec(example, {})
    assert "shift_accuracy" in capsys.readouterr().out


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_demo_evaluates_the_bundled_data_and_writes_a_report(tiny_model, tmp_path):
    settings = [f"BIN={BIN}", "INSTALLED=", f"MODEL={tiny_model}", f"OUTPUT={tmp_path}"]
    done = subprocess.run(["make", "demo", *settings], cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True)
    assert all(figure in done.stdout for figure in ("macro-F1", "shift accuracy"))
    assert (tmp_path / "report" / "report.html").is_file()
