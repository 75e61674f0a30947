"""A labelling job has one progress bar, whose time to go is true, on a clock that runs with the models' work."""

import logging
import re
from types import SimpleNamespace

import pandas as pd
import pytest

import connectives
from connectives.harness import progress
from connectives.harness.models.local.engine import Engine
from connectives.harness.stance.signals import base

COMMENTS = pd.DataFrame(
    {"text": [f"Clean air saves {number} lives{' a day' * (number % 5)}." for number in range(120)]}
)

pytestmark = pytest.mark.usefixtures("own_cache", "tiny_ensemble")


@pytest.fixture
def clock(monkeypatch, caplog):
    now, read = SimpleNamespace(seconds=0, a_token=0.0, lines=[]), Engine._read

    def slow(engine, requests):
        now.seconds += now.a_token * sum(len(request.input.ids) for request in requests)
        return read(engine, requests)

    monkeypatch.setattr(Engine, "_read", slow)
    monkeypatch.setattr(Engine, "budget", 200)
    monkeypatch.setattr("tqdm.std.time", lambda: now.seconds)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: now.seconds))
    monkeypatch.setattr(progress.log, "filters", [lambda line: now.lines.append((now.seconds, line.getMessage()))])
    caplog.set_level(logging.INFO, "connectives")
    return now


def label(comments=COMMENTS, **keywords):
    connectives.predict(comments, claim="Cities should ban cars.", language="en", **keywords)


def seconds_left(line):
    parts = re.fullmatch(r"Scoring: \d+% of 120 comments, about ([\d:]+) left\.", line)[1].split(":")
    return sum(int(part) * 60**place for place, part in enumerate(reversed(parts)))


@pytest.mark.parametrize("cached", [0, 60])
def test_each_line_gives_the_time_that_all_models_still_need(clock, monkeypatch, cached):
    if cached:
        label(COMMENTS[:cached])
    monkeypatch.setattr(base, "_COUNTED_COMMENTS", 120 if cached else 60)
    clock.a_token = 0.02
    label()
    assert len(clock.lines) > 3 and clock.seconds < progress.LONG_JOB_SECONDS
    for when, line in clock.lines:
        assert seconds_left(line) == pytest.approx(clock.seconds - when, abs=0.07 * clock.seconds)


def test_a_job_of_over_half_an_hour_names_fast_once_at_its_start(clock):
    clock.a_token = 0.5
    label()
    [(when, advice)] = [(when, line) for when, line in clock.lines if "fast" in line]
    assert when < 0.05 * clock.seconds
    assert float(re.search(r"about ([\d.]+) hours", advice)[1]) == pytest.approx(clock.seconds / 3600, rel=0.1)
