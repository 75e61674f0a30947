import pytest

from connectives import StanceClassifier

BOOK = {
    "labels": {"rude": "Insults.", "civil": "Argues."},
    "examples": [{"text": "A private remark.", "label": "rude"}],
}


@pytest.mark.parametrize("is_asked", [False, True])
def test_a_codebooks_examples_go_up_only_if_asked(hub, tmp_path, is_asked):
    from tests import tiny

    model = tiny.save_causal(tmp_path / "model")
    StanceClassifier(model, "chat", codebook=BOOK).push_to_hub("ada/tone", push_words=is_asked)
    assert hub.ever_received("A private remark.") == is_asked
    card = hub.repos["model", "ada/tone"].text()
    assert ("one of: rude, civil" in card, "attack" in card, "were not uploaded" in card) == (True, False, not is_asked)
    loaded = StanceClassifier.from_pretrained("ada/tone", model=model)
    assert (list(loaded.classes_), len(loaded.codebook["examples"])) == (["civil", "rude"], is_asked)
