import pytest

from connectives import StanceClassifier
from tests.stance.samples import frame
from tests.stance.test_own_recipes import PAIRS, TRAINED, UNTRAINED


@pytest.mark.parametrize("recipe", [TRAINED, UNTRAINED])
def test_a_users_recipe_is_pushed_with_its_words_on_the_card_and_loads_back(hub, tiny_model, recipe):
    classifier = StanceClassifier(tiny_model, recipe | {"name": "mine"}).fit(frame())
    classifier.push_to_hub("ada/stance")
    card = hub.repos["model", "ada/stance"].text()
    assert "the recipe mine" in card and "Indeed, Moreover, But, However" in card
    loaded = StanceClassifier.from_pretrained("ada/stance", model=tiny_model)
    assert (loaded.predict_proba(PAIRS) == classifier.predict_proba(PAIRS)).all()
