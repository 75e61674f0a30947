"""The package as users get it, run outside the checkout."""

import os
import subprocess
import sys

import pytest

from tests.conftest import ROOT

JOB = """
import sys
from datasets import load_dataset
from connectives.harness.cli import main
from connectives.harness.stance.ensemble import SHIPPED
model, site, comments = sys.argv[1:]
assert main.__file__.startswith(site) and SHIPPED["starts"], main.__file__
run = ["run", "--model", model, "--task", "sample", "en", "--recipe", "paper", "--limit", "8", "--output", "run"]
predict = ["predict", "--model", model, "--claim", "Ban cars.", "--data", comments, "--output", "labelled.csv"]
others = [["report", "run"], ["survey", "export", "--task", "arz"], ["build", "arz", "--output", "."]]
assert not any(map(main.main, [run, predict, *others]))
assert len(load_dataset("ambiguous_implicit_relations", "arz")["test"]) == 480
"""


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_the_wheel_that_pip_builds_from_a_git_url_runs_the_main_job_and_predict(tiny_model, tmp_path):
    pip, site = [sys.executable, "-m", "pip", "--quiet"], tmp_path / "site"
    subprocess.run([*pip, "wheel", "--no-deps", f"git+{ROOT.as_uri()}"], cwd=tmp_path, check=True)
    subprocess.run([*pip, "install", "--no-deps", "--target", site, *tmp_path.glob("*.whl")], check=True)
    job = [sys.executable, "-c", JOB, tiny_model, site, ROOT / "examples/comments.csv"]
    subprocess.run(job, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}, check=True)
    assert (tmp_path / "run/report/report.html").is_file()
    assert "p_support" in (tmp_path / "labelled.csv").read_text()
