"""The package as users get it, run outside the checkout."""

import os
import subprocess
import sys

import pytest

from tests.conftest import ROOT

JOB = """
import sys
from connectives.harness.cli import main
assert main.__file__.startswith(sys.argv[2]), main.__file__
run = ["run", "--model", sys.argv[1], "--task", "sample", "en", "--limit", "8", "--output", "run"]
sys.exit(any(map(main.main, [run, ["report", "run"], ["survey", "export", "--task", "arz"], ["build", "sample"]])))
"""


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_the_wheel_that_pip_builds_from_a_git_url_runs_the_main_job(tiny_model, tmp_path):
    pip, site = [sys.executable, "-m", "pip", "--quiet"], tmp_path / "site"
    subprocess.run([*pip, "wheel", "--no-deps", f"git+{ROOT.as_uri()}"], cwd=tmp_path, check=True)
    subprocess.run([*pip, "install", "--no-deps", "--target", site, *tmp_path.glob("*.whl")], check=True)
    environment = os.environ | {"PYTHONPATH": str(site)}
    subprocess.run([sys.executable, "-c", JOB, tiny_model, site], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "run/report/report.html").is_file()
