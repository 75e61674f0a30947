import numpy as np
import pandas
import pytest
import torch
import transformers
from datasets import DatasetDict

import connectives
from connectives import InputError, Scorer, StanceClassifier, load_corpus

COLUMNS = ["claim", "premise", "label", "topic"]


def test_python_and_the_shell_give_the_same_results_and_only_the_shell_writes(run, tiny_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results = connectives.run(tiny_model, task=["sample", "en"], recipe="plain", limit=20, connectives=["but", "so"])
    assert not list(tmp_path.iterdir())
    shell = run("--task", "sample", "en", "--recipe", "plain", "--limit", 20, "--connectives", "but", "so")
    assert [(one.signature, one.metrics) for one in results] == [(one.signature, one.metrics) for one in shell]


def test_results_are_tables_and_survive_saving(tiny_model, tmp_path):
    results = connectives.run(tiny_model, task=["sample", "en"], limit=12)
    table, rows = results.to_pandas(), results.rows()
    assert {"task", "system", "recipe", "metric", "value", "low", "high"} <= set(table.columns)
    assert table.query("task == 'sample' and metric == 'macro_f1'").value.item() == results[0].metrics["macro_f1"].value
    so_but = rows[rows.task == "en"]
    assert (len(rows), list(so_but.logp_so - so_but.logp_but)) == (24, pytest.approx(list(so_but.log_odds)))
    assert rows[rows.task == "sample"].logp_denied_However.lt(0).all()
    assert str(results[1].metrics[results[1].headline]) in results._repr_html_()

    loaded = connectives.load_results(results.save(tmp_path / "first"))
    assert list(loaded) == list(results)
    pandas.testing.assert_frame_equal(loaded.rows(), rows)
    loaded[:1].save(tmp_path / "second")
    assert StanceClassifier.from_pretrained(tmp_path / "second").saved_.train_rows == 12
    with pytest.raises(InputError, match="`overwrite=True`"):
        results.save(tmp_path / "first")


def test_a_table_in_memory_gives_what_its_file_gives(tiny_model, tmp_path):
    dataset = load_corpus("sample")["test"].select_columns(COLUMNS).shuffle(0).select(range(60))
    frame = dataset.to_pandas().rename(columns={"claim": "Motion"}).assign(note=pandas.NA)
    frame.to_csv(tmp_path / "own.csv", index=False)
    scorer = Scorer.from_pretrained(tiny_model)
    tables = [tmp_path / "own.csv", frame, dataset.rename_column("claim", "Motion")]
    results = connectives.run(scorer, data=tables, column={"claim": "Motion"})
    assert [one.task for one in results] == ["own", "data-2", "data-3"]
    assert len({(one.test_set, str(one.metrics)) for one in results}) == 1
    splits = DatasetDict(train=dataset.select(range(40)), test=dataset.select(range(40, 60)))
    assert connectives.run(scorer, data=splits)[0].rows == 20


def test_the_classifier_takes_a_table(tiny_model):
    dataset = load_corpus("sample")["test"].select(range(30))
    pairs = list(zip(dataset["claim"], dataset["premise"], strict=True))
    expected = StanceClassifier(tiny_model).fit(pairs, dataset["label"], dataset["topic"]).predict_proba(pairs)
    for table in (dataset, dataset.to_pandas()):
        assert StanceClassifier(tiny_model).fit(table).predict_proba(table) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"limit": 2.5}, "`limit=` is 2.5"),
        ({"limit": 1}, "`limit=` is 1"),
        ({"seed": None}, "`seed=` is None"),
        ({"task": "sample", "recipe": "bset"}, "Did you mean 'best'"),
        ({"task": "sample", "set": "all", "connectives": "so"}, "not both"),
        ({"task": "sample", "but": "yet"}, "`but=` is for so/but"),
        ({"task": "en", "language": "klingon"}, "Unknown language"),
        ({"data": {"claim": []}}, "Cannot read the dict"),
        ({"data": pandas.DataFrame({"claim": ["A b."], "premise": [None], "label": [1]})}, "the DataFrame"),
        ({"public": True}, "Add `push_to_hub=`"),
    ],
)
def test_a_mistake_names_the_argument_and_no_flag(tiny_model, passes, arguments, message):
    with pytest.raises(InputError, match=message) as caught:
        connectives.run(tiny_model, **arguments)
    assert "--" not in str(caught.value)
    assert not passes


@pytest.mark.parametrize("name", ["task", "data", "test"])
def test_an_empty_list_does_not_run_the_bundled_tasks(tiny_model, name):
    with pytest.raises(InputError, match=f"`{name}=` is empty"):
        connectives.run(tiny_model, **{name: []})


def test_a_connective_that_is_no_text_is_refused(tiny_model):
    with pytest.raises(InputError, match="`so=` is"):
        connectives.run(tiny_model, task="en", so=["so", "thus"])


def test_folds_may_be_a_numpy_integer(tiny_model, tmp_path):
    connectives.run(tiny_model, task="sample", recipe="plain", limit=12, folds=np.int64(2), output=tmp_path)
    assert "folds=2" in connectives.load_results(tmp_path)[0].variant


def test_the_results_of_several_steps_sum_and_stay_verbose(tiny_model):
    results = connectives.run(tiny_model, task="en", limit=4, verbose=True)
    assert len(sum([results] * 3)) == 3
    assert repr(results[:1]) == repr(results + results[:0]) == repr(results)
    with pytest.raises(TypeError, match="unsupported operand"):
        results + 1


def test_a_model_in_memory_is_scored_in_its_own_dtype_inside_a_mixed_precision_step(tiny_model):
    model = transformers.AutoModelForMaskedLM.from_pretrained(tiny_model)
    scorer = connectives.Scorer.from_model(model, transformers.AutoTokenizer.from_pretrained(tiny_model))
    asked = ["It rained, [MASK] we left."], ["so", "but"]
    with torch.autocast("cpu"):
        inside = scorer.score(*asked)
        assert torch.is_autocast_enabled("cpu")
    np.testing.assert_allclose(inside, scorer.score(*asked), atol=1e-5)


def test_a_label_mapping_that_reaches_no_table_is_refused(tiny_model):
    with pytest.raises(InputError, match="`label=` is for your own tables"):
        connectives.run(tiny_model, task="sample", limit=4, recipe="zero-shot", label={"attack": "drop"})
