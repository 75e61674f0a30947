"""The package as users get it: the whole way from a wheel, outside the checkout, against the loopback Hub."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.hub.server import TOKEN, Hub

JOB = """
import os, socket, sys
site, comments, token = sys.argv[1:]
resolve = socket.getaddrinfo
def loopback_hub_only(host, port, *rest, **more):
    assert os.environ["HF_ENDPOINT"] == f"http://{host}:{port}", f"A client tried to reach {host}:{port}"
    return resolve(host, port, *rest, **more)
socket.getaddrinfo = loopback_hub_only

import datasets, evaluate, pytest
import connectives
from connectives.harness.cli import main
from connectives.harness.stance.ensemble import SHIPPED
assert main.__file__.startswith(site) and SHIPPED["starts"], main.__file__
datasets.config.USE_PARQUET_EXPORT = False

def command(line, *more):
    assert main.main([*line.split(), *more]) == 0, line

# The owner publishes. No token is stored, so every call without one is a stranger's.
command(f"build en arz sample --push-to-hub ada --public --token {token}")
command(f"push metric ada --public --token {token}")
items = {name: datasets.load_dataset("ada/ambiguous_implicit_relations", name, split="test") for name in ("en", "arz")}
items["sample"] = datasets.load_dataset("ada/masked_stance", "sample", split="test")
assert [len(one) for one in items.values()] == [480, 480, 100]
stance, preference = (evaluate.load("ada/connective_score", name) for name in ("stance", "preference"))
assert type(stance).__module__.startswith("evaluate_modules.")

run = "run --model maker/tiny --task sample en arz --recipe paper --limit 24 --output run"
command(f"{run} --push-to-hub ada/results --push-rows --public --token {token}")
board = datasets.load_dataset("ada/results", split="train")
for result, line in zip(connectives.load_results("run"), board, strict=True):
    assert (line["models"], line["value"]) == (["maker/tiny"], result.metrics[result.headline].value)
    rows = datasets.load_dataset("ada/results", line["rows_config"], split="test").to_dict()
    labels = dict(zip(items[result.task]["id"], items[result.task]["label"]))
    references = [labels[id] for id in rows["id"]]
    if result.task == "sample":
        found = stance.compute(predictions=rows["prediction"], references=references)
    else:
        log_odds = rows["calibrated_log_odds" if result.calibrated else "log_odds"]
        ids = {"pair_ids": rows["pair_id"], "scenario_ids": rows["scenario_id"]}
        found = preference.compute(predictions=log_odds, references=references, log_odds=True, **ids)
    assert {"macro_f1", result.headline} <= found.keys()
    assert found == pytest.approx({name: line[name] for name in found}), result.task

command("predict --model maker/tiny --output labelled.csv", "--claim", "Ban cars.", "--data", comments)
command("report run")
command("survey export --task arz")
"""


@pytest.fixture
def hub(tiny_model):
    hub = Hub()
    hub.add("model", "maker/tiny", {file.name: file.read_bytes() for file in Path(tiny_model).iterdir()})
    yield hub
    hub.close()


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_the_wheel_that_pip_builds_from_a_git_url_publishes_runs_and_agrees_with_its_metric(hub, tmp_path):
    pip, site = [sys.executable, "-m", "pip", "--quiet"], tmp_path / "site"
    subprocess.run([*pip, "wheel", "--no-deps", f"git+{ROOT.as_uri()}"], cwd=tmp_path, check=True)
    subprocess.run([*pip, "install", "--no-deps", "--target", site, *tmp_path.glob("*.whl")], check=True)
    env = {name: value for name, value in os.environ.items() if not name.startswith(("HF_", "HUGGING"))}
    env |= {"PYTHONPATH": str(site), "HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "home"), "no_proxy": "127.0.0.1"}
    env |= {"HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "HF_UPDATE_DOWNLOAD_COUNTS": "0"}
    job = [sys.executable, "-c", JOB, site, ROOT / "examples/comments.csv", TOKEN]
    subprocess.run(job, cwd=tmp_path, env=env, check=True)
    assert [repo.private for repo in hub.repos.values()] == [False] * 5 and not hub.ever_received(TOKEN)
    assert (tmp_path / "run/report/report.html").is_file()
    assert "p_support" in (tmp_path / "labelled.csv").read_text()
