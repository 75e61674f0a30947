import runpy
from ast import literal_eval
from itertools import permutations

import nbformat
import pytest
import yaml
from datasets import load_dataset
from jinja2 import Template
from nbclient import NotebookClient

from tests.conftest import ROOT


def test_the_notebook_runs_and_shows_results_as_a_table(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setenv("MODEL", tiny_model)
    notebook = NotebookClient(nbformat.read(ROOT / "examples/tour.ipynb", 4), timeout=600).execute(cwd=tmp_path)
    shown = [
        output.get("data", {}).get("text/html", "") for cell in notebook.cells for output in cell.get("outputs", ())
    ]
    assert any("<td>tfidf</td>" in table for table in shown)
    assert not list(tmp_path.iterdir())


def test_fine_tuning_on_mined_gaps_gives_a_curve_from_before_the_first_step(tiny_model):
    words = ["river", "shops", "cars", "air", "day", "rain", "lives", "cities", "customers", "result", "fact", "nobody"]
    texts = [
        f"The {one} left {two}, {word} {two} saves the {one}."
        for number, (one, two) in enumerate(permutations(words, 2))
        for word in [["so", "but"][number % 2]]
    ]
    curve = runpy.run_path(ROOT / "examples/finetune.py")["finetune"](texts, tiny_model, epochs=1, limit=8)
    assert len(curve) >= 4 and curve["step"][0] == 0
    assert curve.drop(columns="step").stack().between(0, 1).all()


@pytest.mark.parametrize("language", ["en", "arz"])
def test_the_lm_eval_task_asks_for_the_whole_sentence_with_each_connective(language):
    task = yaml.safe_load((ROOT / f"examples/lm_eval/connectives_{language}.yaml").read_text(encoding="utf-8"))
    for item in load_dataset(str(ROOT / task["dataset_path"]), task["dataset_name"], split="test").select([0, 1, 479]):
        text, choices = (Template(task[key]).render(item) for key in ("doc_to_text", "doc_to_choice"))
        right = literal_eval(choices)[item[task["doc_to_target"]]]
        assert f"{text} {right}" == item["masked"].replace("[MASK]", item["connective"])
