"""A user's own columns: in a run's rows, as the conditions of `by=`, and as the options of `score`."""

import pandas as pd
import pytest

import connectives
from connectives import InputError
from connectives.harness.cli.main import main


class Cued:
    """Prefers the first connective after "sun", and the second otherwise."""

    name = "cued"

    def score(self, texts, connectives):
        wanted = ["so" if "sun" in left else "but" for left, _ in texts]
        return [[-1.0 if word == one else -2.0 for word in connectives] for one in wanted]


# The model is right on all of "easy", whose answers are all so, and on a quarter of "hard".
CHOICES = pd.DataFrame(
    [
        {"masked": f"The {cue} came {n} times, [MASK] we left.", "answer": answer, "Level": level, "code": f"00{n}"}
        for level, cue, answer, count in (
            ("easy", "sun", "so", 12),
            ("hard", "sun", "but", 9),
            ("hard", "ice", "but", 3),
        )
        for n in range(100 * len(answer + cue) + count * 10, 100 * len(answer + cue) + count * 11)
    ]
)
PAIRS = pd.DataFrame(
    [
        {"context": f"The {cue} came.", "arg1": f"It was day {n}.", "arg2": "We swam.", "label": label}
        | {"half": n % 2, "task": "read"}
        for n in range(20)
        for cue, label in (("sun", "causal"), ("ice" if n % 2 else "sunset", "concessive"))
    ]
)
STANCE = pd.DataFrame(
    [
        {"claim": f"Ban toy {n % 12}.", "premise": f"It has {n} parts.", "label": ["pro", "con"][n % 2], "who": f"p{n}"}
        for n in range(120)
    ]
)


def values(result, metric):
    return {one.name: one.metrics[metric].value for one in result.conditions if metric in one.metrics}


def test_each_condition_gets_its_metrics_with_the_calibration_of_the_whole(tmp_path):
    connectives.run(Cued(), data=CHOICES, by="level", output=tmp_path)
    [result] = results = connectives.load_results(tmp_path)
    assert values(result, "accuracy") == values(result, "calibrated_accuracy") == {"Level=easy": 1, "Level=hard": 0.25}
    hard = results.by_condition().query("Level == 'hard' and metric == 'accuracy'").iloc[0]
    assert hard["rows"] == 12 and hard["low"] < hard["value"] < hard["high"]


def test_metrics_of_pairs_are_given_only_where_a_condition_has_them_whole():
    [result] = connectives.run(Cued(), data=PAIRS, by="half")
    assert values(result, "pair_accuracy") == values(result, "shift_accuracy") == {"half=0": 0, "half=1": 1}
    [result] = connectives.run(Cued(), data=PAIRS, by=["half", "label"])
    assert list(values(result, "preference_accuracy").values()) == [1, 0, 1, 1]
    assert not any(values(result, name) for name in ("pair_accuracy", "shift_accuracy", "macro_f1", "auc"))


def test_a_built_in_config_has_conditions_too():
    [result] = connectives.run(Cued(), task="en", by="reasoning", two_way=True)
    kinds = result.details["by_reasoning"]
    assert values(result, "shift_accuracy") == {f"reasoning={name}": kinds[name]["shift_accuracy"] for name in kinds}


def test_the_columns_follow_their_rows_through_splits_and_samples():
    results = connectives.run(Cued(), data=STANCE, recipe="zero-shot", baseline="tfidf", limit=20, by="label")
    rows = results.rows()
    assert list(rows["who"]) == [f"p{premise.split()[2]}" for premise in rows["premise"]]
    assert list(rows["label_2"]) == [["con", "pro"][label] for label in rows["label"]] and "claim_2" not in rows
    assert all(len(values(result, "accuracy")) == 2 and not values(result, "macro_f1") for result in results)


def test_the_conditions_are_those_of_the_test_table_whatever_was_trained_on():
    train = STANCE.drop(columns="who").assign(id=[f"t{n}" for n in range(120)], premise=STANCE["premise"] + " Yes.")
    test = STANCE.assign(site=["north"] * 40 + ["south"] * 80)
    [result] = connectives.run(Cued(), train=train, test=test, recipe="tfidf", by="site")
    assert [(one.name, one.rows) for one in result.conditions] == [("site=north", 40), ("site=south", 80)]


def test_a_further_column_does_not_make_another_test_set():
    plain, wide = (connectives.run(Cued(), data=one)[0] for one in (CHOICES[["masked", "answer"]], CHOICES))
    assert plain.signature == wide.signature


def test_a_column_that_is_missing_or_differs_within_an_item_is_refused_before_any_scoring():
    answers = pd.concat([CHOICES.assign(participant=who) for who in "ab"])
    for name in ("participant", "levle"):
        with pytest.raises(InputError, match=f"{name}.*Level"):
            connectives.run("no/model", data=answers, by=name)


def test_the_commands_print_the_conditions_and_write_one_flat_table(tiny_model, tmp_path, capsys):
    counts = CHOICES.drop(columns="answer").assign(count_so=3, count_but=range(24), note="=1+1")
    counts.to_csv(tmp_path / "counts.csv", index=False)
    PAIRS.to_csv(tmp_path / "pairs.csv", index=False)
    run = ["run", "--model", tiny_model, "--output", str(tmp_path / "run"), "--overwrite", "--data"]
    assert main([*run, str(tmp_path / "counts.csv"), "--by", "Level"]) == 0
    [hard] = (line for line in capsys.readouterr().out.splitlines() if line.startswith("Level=hard"))
    assert str(connectives.load_results(tmp_path / "run")[0].conditions[1].metrics["accuracy"]) in hard

    assert main([*run, str(tmp_path / "counts.csv"), str(tmp_path / "pairs.csv")]) == 0
    assert main(["rows", str(tmp_path / "run"), "--output", str(tmp_path / "rows.csv")]) == 0
    rows = pd.read_csv(tmp_path / "rows.csv", dtype=str, keep_default_na=False)
    assert not rows.map(lambda cell: cell.startswith(("{", "[{", '["'))).any(axis=None)
    assert list(rows["code"][:24]) == list(counts["code"]) and rows["note"][0] == "'=1+1"
    assert list(rows.iloc[-1][["task", "task_2", "half", "label", "code"]]) == ["pairs", "read", "1", "0", ""]
    assert {"counts_but", "logp_so", "top3_1_word"} <= set(rows)


@pytest.mark.parametrize("prefix", ["count", "rating"])
def test_score_takes_its_options_from_the_columns_as_run_does(prefix, tiny_model, tmp_path):
    table = CHOICES[["masked"]].assign(**{f"{prefix}_{word}": range(24) for word in ("because", "in_fact", "total")})
    table.assign(**{f"{prefix}_because": 5}).to_csv(data := tmp_path / "items.csv", index=False)
    assert main(["score", "--model", tiny_model, "--data", str(data), "--output", str(tmp_path / "out.csv")]) == 0
    scored, run = (
        one.filter(like="logp_")
        for one in (pd.read_csv(tmp_path / "out.csv"), connectives.run(tiny_model, data=data).rows())
    )
    assert list(scored) == ["logp_because", "logp_in fact"]
    pd.testing.assert_frame_equal(scored, run)
