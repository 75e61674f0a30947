from pathlib import Path

from connectives import StanceClassifier
from connectives.harness.models.adapter import FILES
from tests.stance.samples import frame


def test_a_tuned_classifier_goes_up_with_its_adapter_and_loads_back(hub, tiny_model, own_cache):
    classifier = StanceClassifier(tiny_model, "tuned", epochs=2).fit(table := frame(rows=20))
    classifier.push_to_hub("ada/tuned")
    card = hub.repos["model", "ada/tuned"].text()
    assert "trained on 20 pairs" in card and FILES[1] in card and not hub.ever_received(Path(tiny_model).parent.name)
    loaded = StanceClassifier.from_pretrained("ada/tuned", model=tiny_model)
    assert loaded.saved_.files == classifier.saved_.files
    assert loaded.predict_proba(table).tolist() == classifier.predict_proba(table).tolist()
