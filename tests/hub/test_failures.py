import json
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest
from huggingface_hub import constants

from connectives.harness.hub.runs import push_results, read_run, results_repo
from tests.hub.runs import result, save_run
from tests.hub.server import Refusal


@pytest.fixture
def run(tmp_path):
    return save_run(tmp_path / "Ada's run $1", result())


def values(hub):
    lines = hub.repos["dataset", "ada/results"].text("leaderboard.jsonl").splitlines()
    return [json.loads(line)["value"] for line in lines]


def push(folder):
    push_results(results_repo("ada/results", False), folder, read_run(folder), False)


@pytest.mark.parametrize(
    ("action", "message", "tries"),
    [
        (Refusal(403, "Storage limit reached"), "denied access (403: Storage limit reached)", 1),
        (Refusal(429), "rate limit", 5),
        (Refusal(429, headers={"Retry-After": "3600"}), "Wait 3600 s", 1),
        (Refusal(503), "not available", 5),
        ("drop", "connection to the Hub failed", 5),
    ],
)
def test_a_failed_upload_keeps_the_run_and_prints_a_command_that_works(hub, cli, run, action, message, tries):
    before = {path: path.read_bytes() for path in run.rglob("*.json*")}
    hub.fail("commit", action, times=99)
    printed = cli("push", "results", run, "ada/results", "--push-rows", "--public", status=1)
    assert message in printed
    assert [route for route, _ in hub.requests].count("commit") == tries
    assert {path: path.read_bytes() for path in run.rglob("*.json*")} == before

    hub.faults.clear()
    program, *arguments = shlex.split(printed.splitlines()[-1])
    assert program == "connectives" and arguments[-2:] == ["--public", "--push-rows"]
    cli(*arguments)
    assert values(hub) == [0.7]


def test_a_missing_token_also_gets_the_command(cli, run, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    printed = cli("push", "results", run, "ada/results", status=1)
    assert "hf auth login" in printed and "connectives push results" in printed


@pytest.mark.parametrize(
    ("headers", "wait"), [({}, 1), ({"Retry-After": "17"}, 17), ({"RateLimit": '"api";r=0;t=55'}, 56)]
)
def test_a_rate_limit_is_waited_out_for_as_long_as_the_hub_asks(hub, cli, run, headers, wait):
    hub.fail("commit", Refusal(429, headers=headers))
    cli("push", "results", run, "ada/results")
    assert hub.waits == [wait] and values(hub) == [0.7]


@pytest.mark.parametrize("action", ["drop", Refusal(429)], ids=["drop", "429"])
@pytest.mark.parametrize("route", ["whoami", "info", "tree", "download", "validate", "preupload", "commit"])
def test_one_failure_at_any_step_loses_no_earlier_result(hub, run, tmp_path, route, action):
    push(save_run(tmp_path / "earlier", result(value=0.6)))
    hub.fail(route, action)
    push(run)
    assert hub.faults[0].times == 0 and values(hub) == [0.6, 0.7]


@pytest.fixture
def large_run(tmp_path):
    """Its rows are too large for a plain commit."""
    return save_run(tmp_path / "large", result(), claim="Harbours need bakeries. " * 5000)


def test_a_failure_of_xet_keeps_the_run_and_names_the_command_that_retries(hub, cli, large_run, monkeypatch):
    pytest.importorskip("hf_xet")
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
    settings = {"CLIENT_RETRY_MAX_ATTEMPTS": "1", "CLIENT_RETRY_BASE_DELAY": "1ms", "TELEMETRY_ENABLED": "0"}
    for name, value in (settings | {"CACHE": str(large_run / "xet")}).items():
        monkeypatch.setenv(f"HF_XET_{name}", value)
    hub.fail("xet_token", Refusal(503), times=99)
    printed = cli("push", "results", large_run, "ada/results", "--push-rows", status=1)
    assert "503" in printed and "connectives push results" in printed


def test_a_large_file_that_fails_past_the_clients_own_retries_still_arrives(hub, cli, large_run):
    hub.fail("lfs_put", Refusal(503), times=8)
    cli("push", "results", large_run, "ada/results", "--push-rows")
    assert hub.faults[0].times == 0 and values(hub) == [0.7]


def test_unreadable_earlier_results_are_not_taken_for_none(hub, cli, run, tmp_path):
    push(save_run(tmp_path / "earlier", result(value=0.6)))
    hub.fail("download", "drop", times=999)
    assert "connection to the Hub failed" in cli("push", "results", run, "ada/results", status=1)
    assert values(hub) == [0.6]


@pytest.mark.parametrize("route", ["create", "commit"])
def test_a_lost_answer_adds_nothing_twice(hub, run, route):
    hub.fail(route, "drop the answer")
    push(run)
    assert values(hub) == [0.7] and len(hub.repos["dataset", "ada/results"].commits) == 2


@pytest.mark.parametrize("route", ["create", "preupload", "commit"])
def test_a_push_that_is_overtaken_by_another_loses_neither(hub, run, tmp_path, route):
    other = save_run(tmp_path / "other", result(value=0.6))
    hub.fail(route, lambda: push(other))
    push(run)
    assert values(hub) == [0.6, 0.7]
    card = hub.repos["dataset", "ada/results"].text()
    assert "0.600 [" in card and "0.700 [" in card


def test_pushes_at_the_same_time_all_arrive(hub, tmp_path):
    wanted = [0.5, 0.6, 0.7, 0.8]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(push, [save_run(tmp_path / str(value), result(value=value)) for value in wanted]))
    assert sorted(values(hub)) == wanted


def test_a_repository_that_someone_creates_as_public_meanwhile_gets_nothing(hub, cli, run):
    hub.fail("create", lambda: hub.add("dataset", "ada/results"))
    assert "exists and is public" in cli("push", "results", run, "ada/results", status=1)
    assert not hub.ever_received("ibmcs")
