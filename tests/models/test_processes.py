import json
import os
import shutil
import signal
import socket
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import psutil
import pytest
import transformers

from connectives import Scorer
from connectives.harness.cli.main import main as command
from connectives.harness.models.options import share_of_cores
from connectives.harness.results.store import load_rows, read_results
from tests import tiny
from tests.conftest import ROOT
from tests.models import launched, machines

ACCELERATE = [sys.executable, "-m", "accelerate.commands.launch"]

pytestmark = pytest.mark.usefixtures("own_cache")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])


def start(*command):
    environment = {**os.environ, "CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"}
    return subprocess.run([str(part) for part in command], capture_output=True, text=True, timeout=600, env=environment)


def test_a_killed_run_resumes_on_two_processes_with_the_scores_of_one(tiny_model, tmp_path):
    tiny.save(tmp_path / "headless", auto=transformers.AutoModel)
    killed = start(sys.executable, launched.__file__, tiny_model, tmp_path, 12)
    assert killed.returncode == -signal.SIGKILL, killed.stderr

    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", 2, "--master-port", free_port()]
    resumed = start(*torchrun, launched.__file__, tiny_model, tmp_path, -1)
    assert resumed.returncode == 0, resumed.stderr
    main, other = (json.loads((tmp_path / f"rank-{rank}.json").read_text()) for rank in (0, 1))
    alone = Scorer.from_pretrained(tiny_model, dtype="float32", cache=False)
    for count in (1, 7, 100):
        np.testing.assert_allclose(main[str(count)], alone.score(launched.texts(count), launched.WORDS), atol=1e-4)
    assert "no trained masked-LM head" in main["error"]
    assert main["group_ended"] and other["group_ended"], "a group that outlives the launch can abort Python's exit"

    # The last batch of each is the headless model's.
    ours, theirs = ([tuple(ids) for batch in one["batches"][:-1] for ids in batch] for one in (main, other))
    assert abs(sum(map(len, ours)) - sum(map(len, theirs))) < 100
    assert 1 + 7 + 40 < len(ours + theirs) < 1 + 7 + 70, "about half of the 100 rows were scored before the kill"
    assert len(ours + theirs) - len({*ours, *theirs}) <= 1 + 7, "only the uncached rows may be scored again"


def test_accelerate_uses_every_core_and_two_processes_give_one_result_of_the_same_scores(tiny_model, tmp_path):
    run = [ROOT / "harness/run.py", "--model", tiny_model, "--task", "en", "--limit", 8, "--no-cache", "--output"]
    one = start(*ACCELERATE, *run, tmp_path / "one")
    assert f"Processes: 1, each with {joblib.cpu_count()} threads" in one.stderr
    # On a CPU, this is the launch in which both processes would take themselves for rank 0.
    two = start(
        *ACCELERATE, "--multi_gpu", "--num_processes", 2, "--main_process_port", free_port(), *run, tmp_path / "two"
    )
    assert two.returncode == 0, two.stderr
    assert "Processes: 2," in two.stderr
    assert two.stdout.count("Saved in") == 1
    odds = [
        [row["log_odds"] for row in load_rows(tmp_path / name, *read_results(tmp_path / name))]
        for name in ("one", "two")
    ]
    np.testing.assert_allclose(*odds, atol=1e-4)


def test_two_processes_share_predict_and_write_one_table(tiny_model, tmp_path):
    data = tmp_path / "comments.csv"
    data.write_text("text\n" + "".join(f"Clean air saves {number} lives in the cities.\n" for number in range(12)))
    predict = ["predict", "--data", data, "--claim", "Cities should ban cars.", "--model", tiny_model, "--no-cache"]
    predict += ["--dtype", "float32", "--language", "en", "--output"]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", 2, "--master-port", free_port()]
    two = start(*torchrun, machines.__file__, "count", *predict, tmp_path / "two.csv")
    assert two.returncode == 0, two.stderr
    assert two.stderr.count("Wrote ") == two.stderr.count("Processes: 2,") == 1
    passes = [int(line.split()[1]) for line in two.stdout.splitlines() if line.startswith("passes ")]
    assert sum(passes) == 24 and max(passes) <= 14
    assert command([*map(str, predict), str(tmp_path / "one.csv")]) == 0
    np.testing.assert_allclose(*(pd.read_csv(tmp_path / f"{name}.csv").p_support for name in ("one", "two")), atol=2e-3)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("SIGKILL", "error: Lost process 1 on machine 1"),
        ("SIGSTOP", "error: No sign of life from process 1 on machine 1"),
    ],
)
def test_a_machine_that_differs_ends_or_freezes_is_named(tiny_model, tmp_path, fault, message):
    shutil.copytree(tiny_model, tmp_path / "0/model")
    tiny.save(tmp_path / "1/model", seed=1)
    launch = {"WORLD_SIZE": "2", "LOCAL_RANK": "0", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": free_port()}
    main, other = (
        subprocess.Popen(
            [sys.executable, machines.__file__, fault],
            cwd=tmp_path / rank,
            env={**os.environ, **launch, "RANK": rank, "GROUP_RANK": rank, "CUDA_VISIBLE_DEVICES": ""},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        for rank in "01"
    )
    try:
        said = main.communicate(timeout=300)[0]
    finally:
        for process in (main, other):
            process.kill()
    assert main.returncode == 1 and "Traceback" not in said, said
    assert message in said and ("The job ends at" in said) == (fault == "SIGSTOP")
    assert "In process 1 on machine 1" in said and "differ between machines" in said
    assert "This machine works for the main process on machine 0" in other.communicate()[0]


@pytest.mark.parametrize(
    ("address", "flags", "refused"),
    [("127.0.0.1", "--num_machines 2", True), ("10.0.0.1", "", True), ("127.0.0.1", "--cpu --num_processes 2", False)],
)
def test_machines_that_accelerate_has_not_joined_do_not_each_do_the_job(monkeypatch, capsys, address, flags, refused):
    monkeypatch.setenv("ACCELERATE_USE_CPU", "False")
    monkeypatch.setenv("MASTER_ADDR", address)
    monkeypatch.setattr(psutil.Process, "cmdline", lambda _: ["accelerate", "launch", *flags.split(), "run.py"])
    assert command(["run", "--model", "any", "--task", "no such task"]) == 1
    said = capsys.readouterr().err
    assert ("each would do the whole job" in said, "has started one process" in said) == (refused, not refused)


def test_only_the_main_process_does_a_command_that_scores_nothing(monkeypatch, tmp_path):
    monkeypatch.setenv("WORLD_SIZE", "2")
    for rank, status in (("0", 1), ("1", 0)):
        monkeypatch.setenv("RANK", rank)
        assert command(["report", str(tmp_path / "missing")]) == status


@pytest.mark.parametrize(
    ("environment", "threads"),
    [
        ({}, 8),
        ({"OMP_NUM_THREADS": "1"}, 1),
        ({"OMP_NUM_THREADS": "3,2"}, 3),
        ({"OMP_NUM_THREADS": "0"}, 8),
        ({"OMP_NUM_THREADS": "1", "ACCELERATE_DYNAMO_BACKEND": "NO"}, 8),
        ({"OMP_NUM_THREADS": "3", "ACCELERATE_DYNAMO_BACKEND": "NO"}, 3),
        ({"OMP_NUM_THREADS": "1", "LOCAL_WORLD_SIZE": "2"}, 4),
        ({"OMP_NUM_THREADS": "3", "LOCAL_WORLD_SIZE": "2"}, 3),
    ],
)
def test_a_users_own_number_of_threads_is_kept_and_a_launchers_is_not(monkeypatch, environment, threads):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 8)
    monkeypatch.setattr(os, "environ", environment)
    assert share_of_cores() == threads
