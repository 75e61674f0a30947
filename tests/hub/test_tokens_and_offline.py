"""Every call that reaches the Hub takes `token=`, and says so when offline mode is what stops it."""

import inspect
import logging
import pickle
from pathlib import Path

import pytest

import connectives
from connectives import InputError, Scorer, StanceClassifier
from connectives.harness.stance.ensemble import SHIPPED, announce_downloads
from tests.hub.server import TOKEN
from tests.hub.test_tables import go_offline
from tests.mining.samples import TEXTS, WORDS

PAIRS = [(f"We should plant {n} trees.", premise) for n in range(10) for premise in ("They give shade.", "No.")]
TABLE = "claim,premise,label\n" + "".join(f"{a},{b},{1 - n % 2}\n" for n, (a, b) in enumerate(PAIRS))


@pytest.fixture
def private(hub, tiny_model, monkeypatch, own_cache):
    """A private model and two private datasets, and no token but the one that a call is given."""
    monkeypatch.delenv("HF_TOKEN")
    hub.add("model", "ada/tiny", {file.name: file.read_bytes() for file in Path(tiny_model).iterdir()}, private=True)
    hub.add("dataset", "ada/pairs", {"test.csv": TABLE.encode()}, private=True)
    hub.add("dataset", "ada/stories", {"test.txt": "\n".join(TEXTS).encode()}, private=True)


def test_a_run_reads_a_private_model_and_dataset_and_pushes_with_a_token_that_is_saved_nowhere(hub, private, tmp_path):
    with pytest.raises(InputError, match="`token=`"):
        Scorer.from_pretrained("ada/tiny")
    given = {"data": "ada/pairs", "recipe": "zero-shot", "output": tmp_path / "run", "push_to_hub": "ada/results"}
    [result] = connectives.run("ada/tiny", token=TOKEN, **given)
    assert result.rows == 20 and "[ada/tiny]" in hub.repos["dataset", "ada/results"].text()
    assert not hub.ever_received(TOKEN)
    assert not [file for file in tmp_path.rglob("*") if file.is_file() and TOKEN.encode() in file.read_bytes()]
    assert len(connectives.mine("ada/stories", WORDS, token=TOKEN)) == 2


def test_a_classifier_uses_its_token_and_neither_shows_nor_pickles_it(hub, private):
    classifier = StanceClassifier("ada/tiny", token=TOKEN).fit(PAIRS, [1, 0] * 10)
    assert TOKEN not in repr(classifier) and TOKEN.encode() not in pickle.dumps(classifier)
    classifier.push_to_hub("ada/stance")
    with pytest.raises(InputError, match="`token=`"):
        StanceClassifier.from_pretrained("ada/stance")
    loaded = StanceClassifier.from_pretrained("ada/stance", token=TOKEN)
    assert loaded.predict_proba(PAIRS[:2]).tolist() == classifier.predict_proba(PAIRS[:2]).tolist()


@pytest.mark.parametrize(
    "call",
    [
        lambda: Scorer.from_pretrained("maker/absent"),
        lambda: StanceClassifier.from_pretrained("maker/absent"),
        lambda: connectives.run("maker/absent", data="maker/pairs"),
        lambda: connectives.run("maker/absent", task="en", push_to_hub="ada/results"),
        lambda: connectives.mine("maker/absent", WORDS),
    ],
)
def test_offline_mode_is_named_as_the_cause(hub, own_cache, monkeypatch, caplog, call):
    go_offline(monkeypatch)
    with caplog.at_level(logging.INFO, "connectives"), pytest.raises(InputError, match="HF_HUB_OFFLINE") as raised:
        announce_downloads(SHIPPED["gigabytes"])
        call()
    assert "connection" not in str(raised.value) and "ownload" not in caplog.text and not hub.requests


def test_weights_that_were_never_downloaded_are_explained_offline(hub, private, monkeypatch):
    scorer = Scorer.from_pretrained("ada/tiny", token=TOKEN)
    go_offline(monkeypatch)
    with pytest.raises(InputError, match="Part of ada/tiny is not on this machine"):
        scorer.score(["It rained, [MASK] we left."], ["so"])


@pytest.mark.parametrize(
    "name",
    ["run", "predict", "shares", "mine", "analyse", "search", "load_corpus", "StanceClassifier", "ConnectiveFeatures"],
)
def test_each_call_that_can_reach_the_hub_lists_token(name):
    assert "token" in inspect.signature(getattr(connectives, name)).parameters
