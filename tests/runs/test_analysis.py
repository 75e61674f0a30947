import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import spearmanr

from connectives import Scorer, load_corpus
from connectives.harness import studies
from connectives.harness.cli.main import main
from connectives.harness.results.result import Estimate
from connectives.harness.stance.recipes import SET_NAMES, random_sets
from connectives.harness.stance.search import SPACES
from connectives.harness.tasks import runner
from connectives.harness.tasks.stance import paper
from connectives.harness.tasks.stance.paper import macro_f1_grid


def test_analyse_gives_every_set_from_one_pass_in_each_order(run, english_model, own_cache, passes, capsys):
    results = run(english_model, "--task", "sample", "--limit", 20, command="analyse")
    assert [result.provenance["set"] for result in results] == list(SET_NAMES) * 3
    assert [len(result.details["features"]) for result in results[-9:-1]] == [48, 24, 10, 36, 24, 12, 24, 72]
    assert len(passes) == 2 * 2 * 60
    printed = capsys.readouterr().out
    assert all(title in printed for title in ("Tables 2, 4 and 6", "Table 3", "Table 5", "Feature importance"))


def test_leaving_out_validation_saves_its_passes_and_changes_only_the_correlations(run, own_cache, passes, capsys):
    common = ["--task", "sample", "--limit", 20, "--set", "group1"]
    [without] = run(*common, "--no-validation", command="analyse")
    assert len(passes) == 2 * 40
    assert "over train and test" in capsys.readouterr().out
    [whole] = run(*common, command="analyse", output="whole")
    assert len(passes) == 2 * 60
    assert without.metrics == whole.metrics
    assert without.details["correlation_splits"] == ["train", "test"]


def test_only_the_unprinted_sets_take_importance_from_a_sample(run, monkeypatch):
    monkeypatch.setattr(studies, "_IMPORTANCE_ROWS", 7)
    common = ["--task", "sample", "--recipe", "best", "--set", "group3"]
    printed, sampled = run(*common, command="analyse")
    [exact] = run(*common, output="exact")
    assert [one.details["importance_rows"] for one in (printed, sampled, exact)] == [exact.rows, 7, exact.rows]
    assert sampled.metrics == exact.metrics
    assert sum(feature["importance"] for feature in sampled.details["features"]) == pytest.approx(1, abs=1e-3)


def test_another_set_needs_no_second_pass(run, own_cache, passes):
    run("--task", "sample", "--limit", 10, "--recipe", "paper")
    passes.clear()
    [result] = run("--task", "sample", "--limit", 10, "--recipe", "paper", "--set", "all", output="all")
    assert (len(result.details["features"]), passes) == (36, [])


def test_the_random_set_is_the_mean_of_its_five_draws(run):
    common = ["--task", "sample", "--recipe", "plain"]
    [mean] = run(*common, "--set", "random")
    draws = [run(*common, "--connectives", *words, output=str(n))[0] for n, words in enumerate(random_sets(0))]
    values = [draw.metrics["macro_f1"].value for draw in draws]
    assert len(set(values)) > 1
    assert mean.metrics["macro_f1"].value == pytest.approx(np.mean(values))


def test_correlations_are_over_all_splits(run, tiny_model):
    [result] = run("--task", "sample", "--recipe", "plain", "--set", "group1", "--dtype", "float32", command="analyse")
    rows = [row for split in load_corpus("sample").values() for row in split]
    scores = Scorer.from_pretrained(tiny_model, dtype="float32").score([row["masked_plwc"] for row in rows], ["so"])
    [feature] = [feature for feature in result.details["features"] if feature["connective"] == "so"]
    expected = spearmanr(scores[:, 0], [row["label"] for row in rows])
    assert (feature["spearman"], feature["p_value"]) == pytest.approx(tuple(expected), abs=1e-3)


def test_published_figures_stand_only_beside_comparable_results(run):
    [result] = run("--task", "sample", "--recipe", "paper")
    whole = replace(result, task="ibmcs", metrics={"macro_f1": Estimate(0.5, 0, 1)})
    seven = replace(whole, models=list(paper.MODELS.values()), provenance={"set": "other"})
    sampled = replace(whole, models=["roberta-large"], provenance={"limit": 9})
    assert macro_f1_grid([replace(whole, models=["roberta-base"]), seven, sampled]).rows == [
        ["RoBERTa-base", "group1", "0.5000", "0.5961"],
        ["all seven", "other", "0.5000", "0.6676"],
        ["RoBERTa-large", "group1", "0.5000", "-"],
    ]


def test_compare_tests_two_results_on_the_same_rows_only(run, english_model, tmp_path, capsys):
    first, second = run(english_model, "--task", "en", "--limit", 40)
    run("--task", "en", "--limit", 40, "--seed", 1, output="other")
    capsys.readouterr()
    assert main(["compare", str(tmp_path / "out"), "--metric", "shift_accuracy"]) == 0
    difference = first.metrics["shift_accuracy"].value - second.metrics["shift_accuracy"].value
    [line] = capsys.readouterr().out.splitlines()[2:]
    assert f"{difference:+.4f} [" in line
    assert main(["compare", str(tmp_path / "out"), str(tmp_path / "other")]) == 1
    assert "not have the same test rows" in capsys.readouterr().err


@pytest.fixture
def search(tiny_model, tmp_path):
    def state(output, *arguments):
        assert main(["search", "--model", tiny_model, "--output", str(tmp_path / output), *map(str, arguments)]) == 0
        return json.loads((tmp_path / output / "search.json").read_text())

    return state


def test_a_resumed_search_equals_an_unbroken_one_and_feeds_a_run(search, run, tmp_path):
    search("resumed", "--trials", 11)
    whole = search("whole", "--trials", 13)
    assert search("resumed", "--trials", 13) == whole
    assert search("seeded", "--trials", 1, "--seed", 1)["trials"]["lightgbm"][0] != whole["trials"]["lightgbm"][0]
    [result] = run("--task", "sample", "--recipe", "paper", "--params", tmp_path / "whole")
    saved = json.loads((tmp_path / "out" / result.classifier / "classifier.json").read_text())
    best = max(whole["trials"]["lightgbm"], key=lambda trial: trial["macro_f1"])
    assert saved["signals"]["connectives"]["recipe"]["lightgbm"].items() >= best["parameters"].items()


@pytest.mark.parametrize(("recipe", "selection"), [("paper", "validation"), ("best", "cross-validation by topic")])
def test_a_search_of_all_six_classifiers_never_needs_test(search, monkeypatch, recipe, selection):
    task = runner.builtin_corpus("sample")
    monkeypatch.setattr(runner, "builtin_corpus", lambda *_: replace(task, splits={**task.splits, "test": [None]}))
    state = search("all", "--trials", 1, "--classifier", "all", "--recipe", recipe, "--limit", 12)
    assert (list(state["trials"]), state["selection"]) == (list(SPACES), selection)


def test_a_search_does_not_resume_another(search, tiny_model, tmp_path, capsys):
    search("out", "--trials", 1)
    assert main(["search", "--model", tiny_model, "--output", str(tmp_path / "out"), "--recipe", "plain"]) == 1
    assert "holds another search" in capsys.readouterr().err


def test_searched_parameters_are_refused_for_another_recipe_or_split(search, tiny_model, tmp_path, capsys):
    load_corpus("sample")["train"].select_columns(["claim", "premise", "label"]).to_csv(tmp_path / "own.csv")
    search("found", "--trials", 1, "--data", tmp_path / "own.csv")
    command = ["run", "--model", tiny_model, "--data", str(tmp_path / "own.csv"), "--params", str(tmp_path / "found")]
    assert main(command) == 1
    assert "tuned the recipe paper" in capsys.readouterr().err
    assert main([*command, "--recipe", "paper", "--seed", "1"]) == 1
    assert "may have seen this test set" in capsys.readouterr().err


def test_compare_takes_a_metric_that_is_fair_to_both_sides(run, tmp_path, capsys):
    run("--task", "en", "--limit", 40, "--so", "as a result", output="long")
    run("--task", "en", "--limit", 40, output="usual")
    for order in (("long", "usual"), ("usual", "long")):
        capsys.readouterr()
        assert main(["compare", *(str(tmp_path / name) for name in order)]) == 0
        printed = capsys.readouterr().out
        assert "shift_accuracy" in printed
        assert printed.index(f"{order[0]}: en--") < printed.index(f"{order[1]}: en--")


def test_a_handful_of_scenarios_gives_a_warning_and_no_p_value(run, english_model, tmp_path, capsys):
    assert "only 2 test scenarios" in run(english_model, "--task", "en", "--limit", 8)[0].warnings[0]
    assert main(["compare", str(tmp_path / "out")]) == 1
    assert "means nothing" in capsys.readouterr().err
