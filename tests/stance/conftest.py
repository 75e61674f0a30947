from dataclasses import replace

import pytest
import transformers

from connectives.harness.tasks.stance.systems import ensemble
from connectives.languages import LANGUAGES
from tests import tiny


@pytest.fixture(scope="session")
def tiny_readers(tmp_path_factory):
    folder, labels = tmp_path_factory.mktemp("readers"), {0: "entailment", 1: "not_entailment"}
    deberta = {
        "relative_attention": True,
        "position_buckets": 64,
        "pos_att_type": ["p2c", "c2p"],
        "share_att_key": True,
    }
    classifier = transformers.AutoModelForSequenceClassification
    return {
        "entailment": tiny.save(
            folder / "entailer", "deberta-v2", auto=classifier, id2label=labels, pooler_hidden_size=32, **deberta
        ),
        "similarity": tiny.save(folder / "embedder", auto=transformers.AutoModel),
    }


@pytest.fixture
def tiny_ensemble(tiny_model, tiny_readers, monkeypatch):
    """Put tiny models in the place of every language's usual ones."""
    for name, language in LANGUAGES.items():
        readers = language.stance.readers and replace(language.stance.readers, **tiny_readers)
        wording = replace(language.stance, model=tiny_model, readers=readers)
        monkeypatch.setitem(LANGUAGES, name, replace(language, stance=wording))
    monkeypatch.setitem(ensemble.SHIPPED, "multilingual", tiny_readers)
