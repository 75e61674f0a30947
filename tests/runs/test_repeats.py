"""A pair that a fit has seen is never tested."""

import pandas as pd
import pytest

import connectives
from tests.runs.test_suite import Noise


def table(numbers, **columns):
    rows = [(f"We need road {n % 6}.", f"It is worth {n} lanes.", n * 7 % 5 % 2) for n in numbers]
    return pd.DataFrame(rows, columns=["claim", "premise", "label"]).assign(**columns)


def retyped(rows):
    return rows.assign(premise=rows["premise"].str.upper().str.rstrip("."))


@pytest.mark.parametrize("recipe", ["plain", "zero-shot"])
@pytest.mark.parametrize("given_as", ["files", "column"])
def test_test_rows_that_repeat_train_rows_are_left_out_and_counted(given_as, recipe):
    train, test = table(range(60), split="train"), pd.concat([retyped(table(range(30))), table(range(60, 72))])
    test["split"] = "test"
    tables = {"train": train, "test": test} if given_as == "files" else {"data": pd.concat([train, test])}
    results = connectives.run(Noise(), recipe=recipe, **tables)
    assert list(results.rows()["premise"]) == list(table(range(60, 72))["premise"])
    assert "repeat the claim and premise of a train row: 30 of 42 test rows." in " ".join(results[0].warnings)


def test_a_test_set_of_train_rows_alone_is_refused():
    with pytest.raises(connectives.InputError, match="All 30 test rows"):
        connectives.run(Noise(), train=table(range(60)), test=table(range(30)))


@pytest.mark.parametrize("folds", [None, 3])
def test_a_pair_under_two_topics_is_not_on_both_sides(folds):
    own = [table(range(n * 20, n * 20 + 30), topic=f"topic {n}") for n in range(6)]  # each shares 10 with the next
    rows = connectives.run(Noise(), data=pd.concat(own), recipe="plain", folds=folds).rows()
    assert not rows["seen_premise"].any() and len(rows) in ((130,) if folds else range(10, 60))
