"""What a run's folder holds after it is replaced, edited or not written."""

import errno
import json
import os
import re
import shutil
from dataclasses import replace

import pytest

from connectives import InputError, Results, load_results
from connectives.files import write_text
from connectives.harness.cli.evaluating import summary
from connectives.harness.cli.main import main
from connectives.harness.report import files as report
from connectives.harness.results import store
from connectives.harness.results.result import labels
from connectives.harness.results.store import Outcome, save_run
from connectives.harness.stance.saving import SavedClassifier
from connectives.harness.tables.writing import write_table
from tests.formats.__init__ import STORED
from tests.hub.runs import result

CLASSIFIER = "classifiers/ibmcs--model--best/classifier.json"


def save(folder, text, models=("a/model@1",)):
    outcomes = [Outcome(result(model), [{"id": text}, {"id": model}], f"{text} {model}".encode()) for model in models]
    return save_run(outcomes, folder, overwrite=True)


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def write_report(folder):
    report.write_files(folder, {"report.html": b"old", "figures/a.png": b"old", "tables/a.md": b"old"})


@pytest.fixture
def run(tmp_path):
    return shutil.copytree(STORED / "run", tmp_path / "run")


@pytest.mark.parametrize("place", ["report", "."])
def test_a_replaced_run_is_what_a_first_run_would_be(tmp_path, place):
    for text in ("one", "two", "two", "three"):
        save(tmp_path / "again", text)
        assert files(tmp_path / "again") == files(save(tmp_path / "fresh" / text, text))
        assert (tmp_path / "again" / CLASSIFIER).read_text() == f"{text} a/model@1"
        assert {path.name for path in (tmp_path / "again").glob("*/")} == {"rows", "classifiers"}
        assert len(list((tmp_path / "again/classifiers").iterdir())) == 1
        write_report(tmp_path / "again" / place)


@pytest.mark.parametrize("model", ["a/model@1", "a/other@1"])
def test_replacing_a_run_keeps_whatever_the_user_added_or_edited(tmp_path, caplog, model):
    write_report(save(tmp_path, "one") / "report")
    mine = [CLASSIFIER.replace("classifier.json", "notes.txt"), "report/figures/mine.png", "report/tables/a.md"]
    for name in mine:
        (tmp_path / name).write_text("mine")
    found = files(save(tmp_path, "two", [model]))
    assert [name for name in mine if found.get(name) == b"mine"] == mine
    assert not {b"old", b"one a/model@1"} & set(found.values())
    assert "earlier results: tables/a.md" in caplog.text


def test_damaged_results_are_replaced_whole_too(tmp_path):
    file = save(tmp_path / "again", "one") / "results.json"
    file.write_text(file.read_text().replace('"metrics"', '"lost"'))
    assert files(save(tmp_path / "again", "two")) == files(save(tmp_path / "fresh", "two"))


def test_a_classifier_that_the_user_saved_under_our_name_stays(tmp_path):
    write_text(tmp_path / CLASSIFIER, "mine")
    for text in ("one", "two"):
        [saved] = store.read_results(save(tmp_path, text))
        assert (tmp_path / saved.classifier / "classifier.json").read_text() == f"{text} a/model@1"
    assert (tmp_path / CLASSIFIER).read_text() == "mine"


@pytest.mark.parametrize("writes", range(6))
def test_wherever_the_disk_fills_the_results_match_their_files_and_none_is_left_over(tmp_path, monkeypatch, writes):
    save(tmp_path, "one")
    left = iter(range(writes))

    def sync(_descriptor):
        if next(left, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises(OSError, match=r"No space left.*(\.jsonl|classifier\.json|results\.json)"):
        save(tmp_path, "two")
    [saved], found = store.read_results(tmp_path), files(tmp_path)
    assert found.keys() == {"results.json", saved.rows_file, f"{saved.classifier}/classifier.json"}
    assert found[f"{saved.classifier}/classifier.json"][:3].decode() == store.load_rows(tmp_path, saved)[0]["id"]


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet", "a.xlsx"])
def test_a_failed_write_names_its_file_and_not_a_temporary_one(tmp_path, name):
    (tmp_path / name).mkdir()
    with pytest.raises(OSError) as caught:
        write_table(tmp_path / name, {"text": ["a"]})
    assert (caught.value.filename, caught.value.filename2) == (str(tmp_path / name), None)


def test_rows_that_no_longer_match_their_result_are_refused(run, capsys):
    [file] = run.glob("rows/sample*")
    rows = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    rows[0]["prediction"] = 1 - rows[0]["prediction"]
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))
    with pytest.raises(InputError, match=f"{file.name} was changed after the run"):
        load_results(run)
    other = shutil.copytree(STORED / "run", run.parent / "other")
    assert main(["compare", str(run), str(other), "--first", "sample"]) == 1
    assert "no longer matches its result" in capsys.readouterr().err


def test_rows_with_windows_line_endings_still_match(run):
    for file in run.glob("rows/*"):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert load_results(run).rows().equals(load_results(STORED / "run").rows())


def test_an_edited_coefficient_is_refused(tmp_path):
    SavedClassifier.load(STORED / "run").save(tmp_path)
    assert SavedClassifier.load(tmp_path).state.head.weights
    stored = json.loads((file := tmp_path / "classifier.json").read_bytes())
    stored["state"]["head"]["weights"][0][0] += 1
    file.write_text(json.dumps(stored))
    with pytest.raises(InputError, match="damaged at checksum"):
        SavedClassifier.load(tmp_path)


def test_models_with_the_same_last_name_are_told_apart():
    models = [["a/model@1"], ["b/model@1"], ["a/model@1", "b/model@1"], ["/runs/x/last@1"], ["/runs/y/last@1"]]
    found = labels([result(*some) for some in [*models, ["c/one@1"], ["c/two@abc"], ["c/two@def"]]])
    assert [label.system for label in found] == [
        *("a/model", "b/model", "a/model + b/model", "x/last", "y/last"),
        *("one", "two@abc", "two@def"),
    ]
    assert [label.name for label in found[:2]] == ["ibmcs--a-model--best", "ibmcs--b-model--best"]


def test_summaries_and_tables_tell_namesakes_apart():
    results = Results([Outcome(result(model)) for model in ("a/model@1", "b/model@1")])
    assert set(results.to_pandas()["system"]) == {"a/model", "b/model"}
    assert set(re.findall(r"(\S*model),? +best", summary(results))) == {"a/model", "b/model"}


def test_results_never_share_a_name():
    one = result("a/model@1")
    assert len({label.name.casefold() for label in labels([one, one, replace(one, task="IBMCS")])}) == 3


def test_classifiers_of_namesakes_are_saved_under_their_owners(tmp_path):
    found = files(save(tmp_path, "one", ["a/model@1", "b/model@1"]))
    assert found["classifiers/ibmcs--b-model--best/classifier.json"] == b"one b/model@1"
