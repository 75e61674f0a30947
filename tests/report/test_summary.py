import logging
import os
import sys
from types import SimpleNamespace

import pytest

from connectives.harness import progress
from connectives.harness.cli.evaluating import summary
from connectives.harness.cli.main import main
from connectives.harness.display.verdict import verdict
from connectives.harness.results.result import Estimate
from connectives.harness.tasks.registry import task_of
from tests.report.runs import baseline, preference, stance


@pytest.mark.parametrize(
    ("made", "words"),
    [
        (stance(score=0.7), "beats chance (0.498) and majority (0.364)"),
        (stance(score=0.54), "is not clearly different from chance (0.498), but beats majority (0.364)"),
        (stance(score=0.2), "is worse than chance (0.498) and majority (0.364)"),
        (preference(item=0.56), "beats chance (0.500), but is not clearly different from negation rule (0.520)"),
        (preference(item=0.5), "is not clearly different from chance (0.500) or negation rule (0.520)"),
        (preference(metrics={"preference_accuracy": Estimate(0.5, 0.5, 0.5)}), "is not clearly different from chance"),
        (preference(biased=True), "beats chance (0.500) and negation rule (0.130)"),
        (stance(score=0.9, details={}), "beats chance (0.498), but has no paired test against majority (0.364)"),
        (stance(score=0.9, details={"resampled": 3}), "cannot be judged on so few topics"),
        (baseline("majority", 0.364), "is worse than chance (0.498)"),
    ],
)
def test_the_verdict_follows_from_the_interval_and_the_paired_test(made, words):
    assert verdict(made[0], task_of(made[0]).metrics).startswith(words)


def test_a_distorted_metric_gets_no_verdict():
    result, _ = preference(item=0.9, biased=True)
    assert verdict(result, task_of(result).metrics, "preference_accuracy") == ""


def test_the_summary_leads_with_a_line_for_each_result_and_keeps_the_rest_for_verbose():
    made = stance("a/model"), stance("b/model", warnings=["Raise `limit=`."]), baseline("tfidf", 0.6)
    made += (preference(details={}),)
    results = [result for result, _ in made]
    results[1].provenance["method"] = "sentence"
    lines = [" ".join(line.split()) for line in summary(results).strip().splitlines()]
    figure = "macro-F1 0.700 [0.650, 0.740] beats chance (0.498) and majority (0.364)"
    assert lines[2:4] == [f"ibmcs a/model, paper mask {figure}", f"ibmcs b/model, paper sentence {figure}"]
    assert lines[4].startswith("ibmcs tfidf macro-F1 0.600")
    assert lines[5].startswith("en small mask item accuracy 0.600")
    assert lines[6].startswith("en small mask shift accuracy 0.800")
    assert "Note on b/model, paper: Raise --limit." in lines
    for detail in ("calibrated", results[0].signature):
        assert detail not in summary(results) and detail in summary(results, verbose=True)


@pytest.fixture
def clock(monkeypatch, caplog):
    now = SimpleNamespace(seconds=0)
    monkeypatch.setattr("tqdm.std.time", lambda: now.seconds)
    caplog.set_level(logging.INFO, "connectives")
    return now


def work(clock, passes, cached=0):
    """Ten passes a second."""
    with progress.progress(passes, "bert", "passes") as advance:
        advance(cached)
        for _ in range((passes - cached) // 10):
            clock.seconds += 1
            advance(10)


def test_a_log_gets_the_time_left_twice_a_minute(clock, caplog):
    work(clock, 1600)
    assert len(caplog.messages) == 5
    assert caplog.messages[0] == "bert: 19% of 1,600 passes, about 02:10 left."
    assert caplog.messages[-1] == "bert: 94% of 1,600 passes, about 00:10 left."


def test_cached_scores_do_not_shorten_the_time_left(clock, caplog):
    work(clock, 10_000, cached=9_200)
    assert caplog.messages[-1] == "bert: 98% of 10,000 passes, about 00:20 left."


def test_a_notebook_keeps_its_bar(clock, caplog, monkeypatch):
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=1)))
    with progress.progress(1000, "bert", "passes") as advance:
        clock.seconds += 60
        advance(10)
        assert advance.__self__.n == 10
    assert not caplog.messages


@pytest.mark.parametrize(("before", "after"), [({}, "1"), ({"HF_DATASETS_DISABLE_PROGRESS_BARS": "0"}, "0")])
def test_the_bars_of_datasets_are_quiet_unless_the_user_wants_them(monkeypatch, tmp_path, before, after):
    monkeypatch.setattr(os, "environ", dict(before))
    main(["report", str(tmp_path)])
    assert os.environ["HF_DATASETS_DISABLE_PROGRESS_BARS"] == after
