"""Several models in one run: failures, saving as results come, names and joined rows."""

import shutil

import pytest

import connectives
from connectives import InputError
from connectives.harness.cli.main import main
from tests.runs.test_suite import Noise


class Named(Noise):
    def __init__(self, name, fault=None):
        self.name, self.fault = name, fault

    def __repr__(self):
        return self.name

    def score(self, texts, connectives):
        if self.fault:
            raise self.fault
        return super().score([(self.name, text) for text in texts], connectives)


def models_in(folder):
    return [result.models for result in connectives.load_results(folder)]


def test_bad_checkpoints_are_listed_and_the_others_saved(tiny_model, tmp_path, own_cache, capsys):
    cut, good = (shutil.copytree(tiny_model, tmp_path / name) for name in ("cut", "good"))
    (cut / "model.safetensors").write_bytes((cut / "model.safetensors").read_bytes()[:5000])
    (empty := tmp_path / "empty").mkdir()
    command = ["run", "--model", *map(str, (empty, cut, good)), "--task", "en", "--limit", "4"]
    command += ["--output", str(tmp_path / "out")]
    assert main(command) == 1
    printed = capsys.readouterr()
    error = printed.err.partition("error:")[2]
    assert "2 of 3 models failed" in error and f"{empty}: " in error and f"{cut}: " in error
    assert "shift accuracy" in printed.out and models_in(tmp_path / "out") == [[str(good)]]

    assert main([*command, "--seed", "1"]) == 1 and "--overwrite" in capsys.readouterr().err
    for folder in (empty, cut):
        shutil.copytree(tiny_model, folder, dirs_exist_ok=True)
    assert main(command) == 0 and len(models_in(tmp_path / "out")) == 3
    assert main(command) == 1 and "--overwrite" in capsys.readouterr().err


def test_in_python_the_error_has_the_other_results_and_a_fit_joins_them():
    models = [Named("a"), Named("b", RuntimeError("out of memory")), Named("c")]
    with pytest.raises(InputError, match="b: RuntimeError: out of memory") as caught:
        connectives.run(models, task="sample", recipe=["zero-shot", "plain"], limit=20)
    assert [(result.recipe, *result.models) for result in caught.value.results] == [
        *[("zero-shot", "a"), ("zero-shot", "c")],
        *[("plain", "a"), ("plain", "c"), ("plain", "a", "c")],
    ]
    with pytest.raises(RuntimeError):
        connectives.run(models[1], task="en", limit=4)


def test_an_interrupted_run_keeps_its_results_and_the_same_call_finishes_it(tmp_path):
    models = [Named("a/last"), Named("b/last"), Named("c", KeyboardInterrupt())]
    asked = {"task": ["en", "sample"], "recipe": "plain", "limit": 20, "output": tmp_path}
    with pytest.raises(KeyboardInterrupt):
        connectives.run(models, **asked)
    saved = connectives.load_results(tmp_path)
    assert [result.system for result in saved] == ["last"] * 4 and len(saved.rows()) == 80
    models[2].fault = None
    whole = connectives.run(models, **asked)
    assert connectives.load_results(tmp_path).rows().equals(whole.rows())
    assert {f"rows/{file.name}" for file in (tmp_path / "rows").iterdir()} == {one.rows_file for one in whole}

    models[2].fault = KeyboardInterrupt()
    with pytest.raises(KeyboardInterrupt):
        connectives.run(models, **asked, overwrite=True)
    assert len(models_in(tmp_path)) == len(whole), "a whole run is not replaced by a part of another"


def test_a_name_stands_for_the_checkpoint_and_its_classifier_still_opens(run, tiny_model, english_model, tmp_path):
    results = run(english_model, "--name", "early", "late", "--task", "sample", "--recipe", "plain", "--limit", 20)
    assert [result.models for result in results] == [["early"], ["late"], ["early", "late"]]
    assert tiny_model in results[0].signature
    assert any(name.startswith("logp_late_") for name in connectives.load_results(tmp_path / "out").rows())
    saved = connectives.StanceClassifier.from_pretrained(tmp_path / "out" / results[0].classifier)
    assert len(saved.predict([("We should walk.", "It is healthy.")])) == 1


@pytest.mark.parametrize("name", ["a", ["a", "a"], ["a", " "], ["a", "b", "c"]])
def test_each_model_needs_a_name_of_its_own(name):
    with pytest.raises(InputError, match="2 different names"):
        connectives.run([Named("a"), Named("b")], task="en", name=name)


def test_compare_gives_the_commands_figures_for_folders_and_for_results(tmp_path, capsys):
    results = connectives.run([Named("step-1"), Named("step-10")], task="en", limit=80, output=tmp_path)
    found = connectives.compare(tmp_path, first="step-1", second="step-10")
    assert found.equals(connectives.compare(results))
    [test] = connectives.compare(results[1:], results[:1]).itertuples()
    values = [result.metrics["preference_accuracy"].value for result in results]
    assert (test.difference, test.p) == (values[1] - values[0], found["p"].item())
    assert main(["compare", str(tmp_path)]) == 0 and f"{test.p:.4f}" in capsys.readouterr().out
    with pytest.raises(InputError, match="task="):
        connectives.compare(results, metric="overall")


def test_a_report_takes_results_and_folders(tmp_path):
    connectives.run(Named("saved"), task="sample", recipe="zero-shot", limit=4, output=tmp_path / "run")
    unsaved = connectives.run(Named("unsaved"), task="sample", recipe="zero-shot", limit=4)
    page = connectives.report([tmp_path / "run", unsaved], output=tmp_path / "report")
    assert ">saved" in page.read_text() and ">unsaved" in page.read_text() and unsaved[0].rows_file is None


def test_analyse_and_search_work_in_python_and_write_only_on_request(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    analysis = connectives.analyse(Noise(), task="sample", set="group3", limit=20)
    table = analysis.tables()["Test macro-F1 (Tables 2, 4 and 6)"]
    assert len(analysis) == 2 and f"{analysis[1].metrics['macro_f1'].value:.4f}" in table.to_string()
    found = connectives.search(Noise(), trials=2, limit=20)
    assert list(found[["classifier", "trials"]].iloc[0]) == ["lightgbm", 2] and not list(tmp_path.iterdir())
    assert connectives.search(Noise(), trials=2, limit=20, output="search").equals(found)
    assert connectives.run(Noise(), task="sample", recipe="paper", limit=20, params="search")
    with pytest.raises(TypeError, match="by"):
        connectives.analyse(Noise(), by="topic")
