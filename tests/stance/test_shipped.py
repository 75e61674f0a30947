import hashlib
import json
import shutil
from pathlib import Path

import pytest

import connectives
from connectives import InputError, StanceClassifier, load_corpus
from connectives.harness.models.adapter import FILES
from connectives.harness.stance import ensemble, shipped
from tests import tiny
from tests.stance.samples import KINDS, frame

TABLE = frame(list(KINDS), 30)
LONG_CLAIM = "Our library is a century old. Its roof leaks. The council should build a new one."


@pytest.fixture
def tiny_shipped(tiny_ensemble, tiny_model, tiny_readers, tmp_path, monkeypatch):
    """Ship an adapter for the tiny model in place of the real one."""
    files = StanceClassifier(tiny_model, "tuned", epochs=1).fit(TABLE).saved_.files
    weights = Path(tiny_model, "model.safetensors").read_bytes()
    record = {"base": "maker/tiny", "base_size": len(weights), "base_sha256": hashlib.sha256(weights).hexdigest()}
    record |= {"corpora": [], "topics": [shipped.topic_words("This house would ban private cars in cities")]}
    (folder := tmp_path / "adapters" / shipped.LATEST["en"]).mkdir(parents=True)
    for name, content in (files | {shipped.RECORD_FILE: json.dumps(record).encode()}).items():
        (folder / name).write_bytes(content)
    monkeypatch.setattr(shipped, "FOLDER", folder.parent)
    monkeypatch.setitem(ensemble.SHIPPED, "small embedder", tiny_readers["similarity"])
    # The tiny vocabulary splits these words, which the real one has whole.
    english = ensemble.wording_of("en")
    monkeypatch.setitem(vars(english), "neutral", ["Meanwhile", "Now"])


def signals(classifier):
    return [signal.name for signal in classifier.labeller().system.signals]


def test_ensemble_has_the_adapter_for_its_own_base_and_the_contrast_for_any_other_model(
    tiny_shipped, tiny_model, tmp_path
):
    copy, other = shutil.copytree(tiny_model, tmp_path / "copy"), tiny.save(tmp_path / "other", seed=1)
    assert signals(StanceClassifier(recipe="ensemble")) == ["tuned", "entailment", "similarity"]
    assert signals(StanceClassifier(copy, "ensemble"))[0] == "tuned"
    assert signals(StanceClassifier(other, "ensemble")) == ["contrast", "entailment", "similarity"]
    with pytest.raises(InputError, match="has an adapter for maker/tiny"):
        StanceClassifier(other, "fast").predict(TABLE)
    with pytest.raises(InputError, match="fast is for English"):
        StanceClassifier(recipe="fast", language="ar").predict(TABLE)


def test_fast_reads_a_comment_once_and_learns_from_labels(tiny_shipped, tiny_model, passes, own_cache, tmp_path):
    table, mask = TABLE.assign(claim="We go.").drop_duplicates(), tiny.tokenizer("wordpiece").mask_token_id
    passes.clear()
    found = connectives.predict(table, recipe="fast", save=tmp_path / "saved")
    assert sum(mask in one.ids for one in passes) == len(table)
    assert [file.name for file in (tmp_path / "saved").iterdir()] == ["classifier.json"]
    loaded = StanceClassifier.from_pretrained(tmp_path / "saved")
    assert loaded.predict_proba(table) == pytest.approx(found.classifier.predict_proba(table))
    assert loaded.score(table) > StanceClassifier(recipe="fast").score(table)


def test_a_classifier_whose_adapter_does_not_ship_is_refused(tiny_shipped, tmp_path):
    StanceClassifier(recipe="fast").save_pretrained(tmp_path / "saved")
    (shipped.FOLDER / shipped.LATEST["en"]).rename(shipped.FOLDER / "en-0")
    with pytest.raises(InputError, match="which this release lacks"):
        StanceClassifier.from_pretrained(tmp_path / "saved").predict(TABLE)


def test_a_result_says_when_shipped_weights_have_seen_its_corpus_or_its_topics(tiny_shipped, tiny_model):
    [built_in] = connectives.run(tiny_model, task="sample", recipe="fast", limit=6)
    assert "fitted on train or validation rows of sample" in str(built_in.warnings)
    assert built_in.provenance["adapter"] == shipped.LATEST["en"]
    claims = ["Cities should ban cars.", "Cities should plant trees.", "Tea is healthy."] * 10
    [own] = connectives.run(tiny_model, data=TABLE.assign(claim=claims), recipe="ensemble")
    assert "claims like 1 of the 3 in test" in str(own.warnings) and "validation rows" not in str(own.warnings)
    [new] = connectives.run(tiny_model, data=TABLE, recipe="ensemble")
    assert "Expect lower" not in str(new.warnings)


def test_the_shipped_adapter_is_small_and_never_changes():
    folder = shipped.FOLDER / "en-1"
    assert sum(file.stat().st_size for file in folder.iterdir()) < 10**7
    assert hashlib.sha256((folder / FILES[1]).read_bytes()).hexdigest()[:12] == "bacf45ada636"
    assert all(
        f"`{corpus}`" in (folder / "README.md").read_text() for corpus in shipped.shipped_adapter("en-1").corpora
    )


def test_the_shipped_adapter_knows_which_test_topics_are_like_its_own(corpora):
    adapter = shipped.shipped_adapter("en-1")
    ibmcs, semeval = (load_corpus(name, corpora)["test"] for name in ("ibmcs", "semeval"))
    assert len(adapter.alike_claims(semeval["target"])) == 5
    assert 10 <= len(adapter.alike_claims(ibmcs["claim"])) <= 20
    assert not adapter.alike_claims([LONG_CLAIM])


@pytest.mark.real_model
def test_fast_tells_a_view_from_a_fact_or_a_question_on_the_topic():
    labels = {
        "I agree, but keep the old front door.": 1,
        "A waste of money. Just mend the roof.": 0,
        "The library has 40,000 books and is open on six days a week.": 2,
        "Which architect designed the old library?": 2,
    }
    assert list(StanceClassifier(recipe="fast").predict([(LONG_CLAIM, text) for text in labels])) == [*labels.values()]
