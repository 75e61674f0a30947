from dataclasses import replace
from pathlib import Path

import pytest
from huggingface_hub import ModelCard

from connectives.errors import InputError
from connectives.harness.hub.uploads import push_classifier
from connectives.harness.results.store import CLASSIFIER_FILE
from connectives.harness.stance.saving import SavedClassifier, StoredModel
from tests.hub.server import TOKEN
from tests.pages import blocks

PAIRS = [(f"We should plant {n} trees.", premise) for n in range(10) for premise in ("They give shade.", "No.")]


@pytest.fixture(scope="module")
def classifier(tiny_model):
    from connectives import StanceClassifier

    return StanceClassifier(tiny_model, dtype="float32").fit(PAIRS, [1, 0] * 10)


def test_a_classifier_loads_back_by_name_and_predicts_the_same(hub, classifier, tiny_model, caplog):
    assert classifier.push_to_hub("ada/stance") == f"{hub.url}/ada/stance"
    repo = hub.repos["model", "ada/stance"]
    assert repo.private and "needs the local model" in caplog.text
    assert ModelCard(repo.text()).data.base_model is None
    assert "a local folder" in repo.text() and not hub.ever_received(Path(tiny_model).parent.name)

    expected = classifier.predict_proba(PAIRS[:4]).tolist()
    assert expected[0] != expected[1]
    loaded = type(classifier).from_pretrained("ada/stance", model=tiny_model)
    assert loaded.predict_proba(PAIRS[:4]).tolist() == expected
    with pytest.raises(InputError, match="`model=`"):
        type(classifier).from_pretrained("ada/stance").predict(PAIRS[:4])


def test_the_hashes_of_the_training_texts_stay_at_home(hub, classifier, tmp_path):
    hashes = classifier.saved_.seen
    classifier.save_pretrained(tmp_path)
    classifier.push_to_hub("ada/fitted")
    push_classifier(tmp_path, "ada/saved")
    assert hashes and all(one in (tmp_path / CLASSIFIER_FILE).read_text() for one in hashes)
    assert hub.ever_received('"models"')
    assert not any(map(hub.ever_received, hashes))


def test_the_card_names_a_hub_model_as_its_base_until_it_is_replaced(hub, cli, classifier, tmp_path):
    replace(classifier.saved_, models=[StoredModel("maker/bert", "ab12", local=False)]).save(tmp_path / "saved")
    for _ in range(2):
        assert "(public)" in cli("push", "classifier", tmp_path / "saved", "stance", "--public")
    repo = hub.repos["model", "ada/stance"]
    assert not repo.private and len(repo.commits) == 2
    assert ModelCard(repo.text()).data.base_model == ["maker/bert"]
    assert 'from_pretrained("ada/stance")' in repo.text() and "Fitted on 20 pairs" in repo.text()

    with pytest.raises(InputError, match="public=True"):
        classifier.push_to_hub("ada/stance")
    classifier.push_to_hub("ada/stance", public=True)
    assert "base_model" not in repo.text()


def test_the_card_tells_of_a_third_label_and_of_no_training(hub, classifier, tiny_model):
    labels = (["pro", "con", "none"] * 7)[:20]
    type(classifier)(tiny_model, dtype="float32").fit(PAIRS, labels).push_to_hub("ada/three")
    card = hub.repos["model", "ada/three"].text()
    assert "con is attack, pro is support and none is neutral." in card and "always answers" not in card

    type(classifier)(tiny_model, recipe="zero-shot", dtype="float32").push_to_hub("ada/untrained")
    card = hub.repos["model", "ada/untrained"].text()
    assert "Not trained" in card and "not calibrated" in card and "always answers" in card
    assert "Fitted on" not in card and "training pairs" not in card and "| mask |" in card


def test_a_released_classifier_keeps_its_tokens_when_it_loses_its_path(hub, tmp_path):
    released = next((Path(__file__).parents[1] / "formats" / "1").rglob("classifier.json"))
    push_classifier(released, "ada/stance")
    before, after = SavedClassifier.load(released), SavedClassifier.load("ada/stance")
    assert after.models[0].name == "local:model" and not after.signals["connectives"].recipe.tidying
    assert replace(after, models=before.models).content() == before.content()


def test_a_token_can_be_given_in_python(hub, classifier, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    classifier.push_to_hub("lab/stance", token=TOKEN)
    assert "classifier.json" in hub.repos["model", "lab/stance"].files()


def test_a_language_models_repository_is_not_overwritten(hub, classifier):
    repo = hub.add("model", "ada/bert", {"config.json": b"{}", "README.md": b"Mine"}, private=True)
    with pytest.raises(InputError, match="holds something else"):
        classifier.push_to_hub("ada/bert")
    assert len(repo.commits) == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "There is no"), ("{", "damaged"), ('{"format": 1}', "damaged"), ('{"format": 99}', "Upgrade")],
)
def test_what_is_not_a_classifier_is_refused(hub, tmp_path, content, message):
    if content:
        (tmp_path / "classifier.json").write_text(content)
    with pytest.raises(InputError, match=message):
        push_classifier(tmp_path, "ada/stance")
    assert not hub.requests


def test_the_metric_loads_back_from_its_space(hub, cli, tmp_path, monkeypatch):
    import evaluate

    monkeypatch.setattr(evaluate.config, "HF_ENDPOINT", hub.url)
    monkeypatch.setattr(evaluate.config, "HUB_EVALUATE_URL", hub.url + "/spaces/{path}/resolve/{revision}/{name}")
    monkeypatch.setattr(evaluate.config, "HF_EVALUATE_OFFLINE", False)
    for name in ("ada", "ada/connective_score"):
        assert f"{hub.url}/spaces/ada/connective_score (private)" in cli("push", "metric", name)
    space = hub.repos["space", "ada/connective_score"]
    assert space.private and len(space.commits) == 2
    assert "\nsdk: static\n" in space.text() and 'load("ada/connective_score")' in space.text("index.html")

    downloads = evaluate.utils.file_utils.DownloadConfig(cache_dir=str(tmp_path))
    metric = evaluate.load("ada/connective_score", module_type="metric", download_config=downloads, keep_in_memory=True)
    assert metric.compute(predictions=[1, 0, 1, 1], references=[1, 0, 0, 1])["accuracy"] == 0.75


def test_the_example_on_a_classifiers_card_runs(hub, tiny_model):
    from connectives import StanceClassifier

    hub.add("model", "maker/tiny", {file.name: file.read_bytes() for file in Path(tiny_model).iterdir()})
    StanceClassifier("maker/tiny", "zero-shot").push_to_hub("ada/stance")
    card, namespace = hub.repos["model", "ada/stance"].text(), {}
    *setup, call = blocks(card, "python")[0].splitlines()
    exec("\n".join(setup), namespace)
    assert eval(call, namespace).shape == (1, 2) and blocks(card, "bibtex")
