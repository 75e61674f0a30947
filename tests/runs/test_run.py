import errno
import json
import os
import subprocess
import sys
from collections import Counter

import pytest
from sklearn.metrics import confusion_matrix, f1_score

from connectives import StanceClassifier, load_corpus
from connectives.harness.cli.main import COMMANDS, main
from connectives.harness.results import store as outcome
from connectives.harness.results.store import load_rows, read_results
from connectives.harness.tasks.registry import TASKS, builtin_corpus


def test_the_default_run_skips_what_a_model_cannot_read_and_joins_the_models(run, english_model, tmp_path, capsys):
    results = run(english_model, "--limit", 16)
    assert [(result.task, len(result.models)) for result in results] == [
        *[("en", 1), ("en", 1), ("arz", 1)],
        *[("sample", 1), ("sample", 1), ("sample", 2)],
    ]
    printed = capsys.readouterr()
    assert "Skipping arz" in printed.err
    assert "letter by letter" in printed.err
    stored = json.loads((tmp_path / "out/results.json").read_text())
    assert stored["format"] == 1
    for result in results:
        assert result.rows == 16
        assert str(result.metrics[result.headline]) in printed.out
        assert all(
            part in result.signature for part in ("models:", "data:", "limit:16", "dtype:", "seed:0", "version:")
        )


def test_stance_figures_follow_from_the_rows_and_the_saved_classifier_repeats_them(run, tmp_path):
    [result] = run("--task", "sample")
    rows = load_rows(tmp_path / "out", result)
    labels, predictions = ([row[key] for row in rows] for key in ("label", "prediction"))
    score = result.metrics["macro_f1"]
    assert score.low < score.value == pytest.approx(f1_score(labels, predictions, average="macro"))
    assert result.details["confusion"] == confusion_matrix(labels, predictions).tolist()
    assert result.baselines["majority"]["macro_f1"] == pytest.approx(1 / 3)
    assert result.interval_unit == "row"
    saved = StanceClassifier.from_pretrained(tmp_path / "out")
    probabilities = saved.support_probability([(row["claim"], row["premise"]) for row in rows])
    assert probabilities.tolist() == pytest.approx([row["probability"] for row in rows])


def test_perspectrum_is_also_scored_on_premises_that_train_lacks(run, corpora, tmp_path):
    [result] = run("--task", "perspectrum", "--source", corpora, "--recipe", "plain", "--connectives", "but")
    unseen = [row for row in load_rows(tmp_path / "out", result) if not row["seen_premise"]]
    assert (result.rows, len(unseen), result.interval_unit) == (2773, 2773 - 732, "topic")
    expected = f1_score([row["label"] for row in unseen], [row["prediction"] for row in unseen], average="macro")
    assert result.metrics["unseen_premise_macro_f1"].value == pytest.approx(expected)
    assert result.baselines["majority"]["macro_f1"] == pytest.approx(0.3466, abs=5e-5)


def test_vectors_get_a_row_of_their_own_at_no_further_pass(run, own_cache, passes):
    without, with_vectors = run("--task", "sample", "--limit", 30, "--vectors")
    assert (without.variant, with_vectors.variant) == ("limit=30", "vectors, limit=30")
    assert len(passes) == len(set(passes)) <= 4 * 60
    assert without.metrics == run("--task", "sample", "--limit", 30, output="alone")[0].metrics


@pytest.mark.parametrize("limit", [2, 3, 7, 50])
def test_a_limit_keeps_both_labels_and_whole_pairs(limit):
    def limited(name, seed):
        corpus = builtin_corpus(name)
        return corpus.limited(TASKS[corpus.kind].sample, limit, None, seed)

    stance, so_but = limited("sample", 1), limited("en", 1)
    for rows in stance.splits.values():
        assert len(rows) == limit
        assert {row["label"] for row in rows} == {0, 1}
    assert limit - 4 < len(so_but.splits["test"]) <= limit
    assert set(Counter(row["pair_id"] for row in so_but.splits["test"]).values()) == {2}
    assert stance == limited("sample", 1) != limited("sample", 2)


@pytest.mark.parametrize(
    ("header", "line", "options"),
    [
        ("masked,answer", "{text} [MASK] {text},{word}", []),
        ("claim,premise,label", "It is so.,{text},{label}", ["--recipe", "zero-shot", "--language", "en"]),
    ],
)
def test_rows_of_unknown_tokens_are_counted_in_the_result_and_its_summary(header, line, options, run, tmp_path, capsys):
    texts = [f"{'☃ ' * 30}a {n}" for n in range(3)] + ["It rains a lot"]
    lines = [line.format(text=text, word=("so", "but")[n % 2], label=n % 2) for n, text in enumerate(texts)]
    (tmp_path / "own.csv").write_text("\n".join([header, *lines]), encoding="utf-8")
    [result] = run("--data", tmp_path / "own.csv", *options)
    assert result.details["unreadable"] == 3 and "3 of 4 rows are largely unknown tokens" in capsys.readouterr().out


def test_accelerate_launches_the_harness_outside_a_clone(tmp_path):
    launch = [sys.executable, "-m", "accelerate.commands.launch", "-m", "connectives.harness.run", "--help"]
    assert "usage: connectives run" in subprocess.check_output(launch, cwd=tmp_path, text=True)


def test_the_smallest_run_works(run):
    assert [result.rows for result in run("--limit", 2)] == [2, 2, 2]


def test_earlier_results_are_replaced_only_on_request(run, tiny_model, tmp_path, capsys):
    first = run("--task", "sample", "--limit", 10)
    assert main(["run", "--model", tiny_model, "--output", str(tmp_path / "out")]) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert read_results(tmp_path / "out") == first
    (tmp_path / "out/rows/notes.txt").write_text("mine")
    [second] = run("--task", "en", "--limit", 4, "--overwrite")
    assert {f"rows/{file.name}" for file in (tmp_path / "out/rows").iterdir()} == {second.rows_file, "rows/notes.txt"}


def test_runs_without_an_output_each_get_a_folder(tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for limit in ("4", "8"):
        assert main(["run", "--model", tiny_model, "--task", "en", "--limit", limit]) == 0
    assert [read_results(f"results/run-00{number}")[0].rows for number in (1, 2)] == [4, 8]


def test_a_full_disk_leaves_the_earlier_results_whole(run, tiny_model, tmp_path, monkeypatch, capsys):
    [first] = run("--task", "en", "--limit", 4)
    write = outcome.write_text

    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    def fail_at_the_last_step(path, text):
        monkeypatch.setattr(os, "fsync", full)
        write(path, text)

    monkeypatch.setattr(outcome, "write_text", fail_at_the_last_step)
    assert main(["run", "--model", tiny_model, "--limit", "8", "--overwrite", "--output", str(tmp_path / "out")]) == 1
    assert "No space left" in capsys.readouterr().err
    assert read_results(tmp_path / "out") == [first]
    assert len(load_rows(tmp_path / "out", first)) == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--task", "ibmc"], "Did you mean 'ibmcs'"),
        (["--task", __file__], "Pass it as --data"),
        (["--output", "scores.csv"], "is a folder"),
        (["--data", __file__, "--column", "Motion=claim"], "role comes first"),
        (["--task", "en", "--limit", "1"], "whole number from 2"),
        (["--task", "en", "--so", "بس"], "not in the script"),
        (["--task", "en", "--so", "but"], "are the same"),
        (["--task", "en", "--connectives", "so", "yet"], "--so, --but"),
        (["--task", "sample", "--but", "yet"], "--connectives, "),
        (["--task", "sample", "--recipe", "paper", "--vectors"], "Use the recipe best"),
        (["--task", "sample", "--connectives", "so", "但是"], "unknown token"),
    ],
)
def test_a_mistake_is_named_before_anything_is_scored(tiny_model, tmp_path, passes, capsys, arguments, message):
    assert main(["run", "--model", tiny_model, "--no-cache", "--output", str(tmp_path / "out"), *arguments]) == 1
    assert message in capsys.readouterr().err
    assert not passes
    assert not (tmp_path / "out").exists()


def test_help_imports_no_heavy_library():
    script = f"""
import contextlib, sys
from connectives.harness.cli.main import main
for command in {list(COMMANDS)}:
    with contextlib.suppress(SystemExit):
        main([command, "--help"])
heavy = {{"sklearn", "scipy.special", "torch", "datasets", "huggingface_hub", "pandas"}}
sys.exit(", ".join(heavy & sys.modules.keys()) or None)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("usage: connectives") == len(COMMANDS)


def test_connectives_can_be_listed_with_commas(run):
    [result] = run("--task", "sample", "--limit", 4, "--recipe", "plain", "--connectives", "but,", "because")
    assert [feature["connective"] for feature in result.details["features"]] == ["but", "because"]


def test_an_altered_copy_of_a_corpus_is_noted_in_its_results(corpora, tmp_path):
    [file] = (corpora / "ibmcs").glob("*.csv")
    (tmp_path / file.name).write_bytes(file.read_bytes().replace(b"This house", b"The house"))
    assert "differs from its release" in builtin_corpus("ibmcs", tmp_path).notes[0]
    assert builtin_corpus("ibmcs", corpora).notes == []


def test_every_data_file_is_evaluated_and_copies_can_be_compared(run, tmp_path, capsys):
    rows = load_corpus("sample")["test"].select_columns(["claim", "premise", "label"]).rename_column("label", "Side")
    for name in ("one", "two"):
        rows.to_csv(tmp_path / f"{name}.csv")
    own = ["--data", str(tmp_path / "one.csv"), "--column", "label=Side"]
    results = run(*own, "--data", tmp_path / "two.csv")
    assert [result.task for result in results] == ["one", "two"]
    assert main(["compare", str(tmp_path / "out"), "--first", results[0].models[0]]) == 0
    assert "same topics" in capsys.readouterr().out
    assert main(["predict", str(tmp_path / "out/classifiers/one--tiny-bert--best"), *own]) == 0
