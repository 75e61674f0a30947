import json
import os
import signal
import socket
import subprocess
import sys

import joblib
import numpy as np
import pytest
import transformers

from connectives import Scorer
from connectives.harness.results.store import load_rows, read_results
from tests import tiny
from tests.conftest import ROOT
from tests.models import launched

ACCELERATE = [sys.executable, "-m", "accelerate.commands.launch"]

pytestmark = pytest.mark.usefixtures("own_cache")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])


def start(*command):
    environment = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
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
