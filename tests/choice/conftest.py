"""All items, counts and ratings in these tests are model-written. None is a person's answer."""

import pandas as pd
import pytest

import connectives
from connectives import Scorer
from connectives.harness.results import statistics as bootstrap


@pytest.fixture(scope="session")
def scorer(tiny_model):
    return Scorer.from_pretrained(tiny_model, dtype="float32")


@pytest.fixture(autouse=True)
def few_samples(monkeypatch):
    monkeypatch.setattr(bootstrap, "INTERVAL_SAMPLES", 250)
    monkeypatch.setattr(bootstrap, "TEST_SAMPLES", 250)


@pytest.fixture
def choose(scorer):
    """The result and the rows of a table, given by its columns. It has texts of its own unless they are given."""

    def run(columns, **options):
        table = pd.DataFrame(columns)
        if not {"masked", "arg1"} & set(table):
            table["masked"] = [f"It rained {number}, [MASK] we left." for number in range(len(table))]
        results = connectives.run(scorer, data=table, **options)
        return results[0], results.rows()

    return run
