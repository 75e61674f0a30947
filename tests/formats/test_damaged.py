"""Whatever is done to a stored file by hand, the answer is an error that names the file, and never a traceback."""

import json
import shutil

import pytest

from connectives import InputError, load_results
from connectives.dataset_scripts.build import folder_configs
from connectives.harness.stance.saving import SavedClassifier
from connectives.harness.stance.search import lightgbm_parameters
from connectives.harness.survey.manifest import read_manifest
from tests.formats.__init__ import STORED

READERS = {
    "results.json": ("run", load_results),
    "classifier.json": ("run", SavedClassifier.load),
    "search.json": ("search", lambda folder: lightgbm_parameters(folder, "paper", [])),
    "manifest.json": ("survey", read_manifest),
    "connectives.json": ("built/masked_stance", folder_configs),
}
GONE = object()


def error_after(tmp_path, name, field, value):
    folder, read = READERS[name]
    shutil.copytree(STORED / folder, tmp_path, dirs_exist_ok=True)
    [file] = tmp_path.rglob(name)
    part = content = json.loads(file.read_bytes())
    *parents, last = (int(key) if key.isdecimal() else key for key in field.split("."))
    for key in parents:
        part = part[key]
    if value is GONE:
        del part[last]
    else:
        part[last] = value
    file.write_text(json.dumps(content))
    with pytest.raises(InputError) as caught:
        read(tmp_path)
    assert str(file) in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("name", "field", "value"),
    [
        ("results.json", "results.0.metrics", GONE),
        ("results.json", "results.0.metrics", {}),
        ("results.json", "results.0.metrics.macro_f1.value", "0.5"),
        ("results.json", "results.0.metrics.macro_f1.low", float("nan")),
        ("results.json", "results.0.models", "bert"),
        ("results.json", "results.0.kind", "riddle"),
        ("results.json", "results.0.provenance.models", 5),
        ("results.json", "results.0.details.features.0.importance", None),
        ("results.json", "results.0.details.confusion", [1, 2]),
        ("results.json", "results.1.details.tokens", []),
        ("classifier.json", "head.weights", "many"),
        ("classifier.json", "recipe.templates.0.text", GONE),
        ("classifier.json", "models.0.revision", None),
        ("search.json", "provenance.recipe", GONE),
        ("search.json", "trials.lightgbm.0.macro_f1", "high"),
        ("search.json", "trials.lightgbm.0", {"macro_f1": 1, "parameters": {"num_leaves": -3}}),
        ("manifest.json", "survey.lists.0.0.order", None),
        ("connectives.json", "sha256", []),
    ],
)
def test_a_missing_field_or_a_wrong_type_is_named(tmp_path, name, field, value):
    assert f"at {field}" in error_after(tmp_path, name, field, value)


@pytest.mark.parametrize("name", READERS)
def test_a_newer_format_asks_for_an_upgrade(tmp_path, name):
    assert "format 99" in error_after(tmp_path, name, "format", 99)


@pytest.mark.parametrize(
    ("field", "value", "fault"), [("recipe.templates", [], "needs a template"), ("labels", [0, [1]], "at labels.1")]
)
def test_a_classifier_that_could_not_predict_is_refused(tmp_path, field, value, fault):
    assert fault in error_after(tmp_path, "classifier.json", field, value)


def test_a_damaged_row_is_named(tmp_path):
    shutil.copytree(STORED / "run", tmp_path, dirs_exist_ok=True)
    [file] = tmp_path.glob("rows/sample*")
    file.write_text(file.read_text().replace('"label": 1', '"label": "yes"'))
    with pytest.raises(InputError, match=r"Row \d of .*jsonl is damaged at label"):
        load_results(tmp_path)
