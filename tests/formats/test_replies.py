"""Replies of servers as the release cached them."""

import hashlib
import json
import shutil
import time

import numpy as np
import pytest

from connectives.harness.models.loading import open_model
from connectives.harness.models.options import ModelOptions
from tests.formats import STORED
from tests.models.server import chat, serving

FOLDER = STORED.parent / "3" / "replies"
EXPECTED = json.loads((FOLDER / "expected.json").read_bytes())


def with_released_cache(name, server, cache):
    """Put the file where the release kept it for this address."""
    server.models = EXPECTED["servers"][name]["listing"]
    identity = hashlib.sha256(f"server\n{server.url}\nserved".encode()).hexdigest()[:32]
    (cache / "scores-1").mkdir(parents=True)
    return shutil.copyfile(FOLDER / f"{name}.sqlite", cache / "scores-1" / f"{identity}.sqlite")


def score(server, method):
    model = open_model("served", ModelOptions(base_url=server.url, method=method))
    return model.score(EXPECTED["texts"], ["so", "but"])


@pytest.mark.parametrize("name", EXPECTED["servers"])
def test_they_are_still_used_and_lose_the_text_that_they_held(name, own_cache):
    with serving(None) as server:
        file = with_released_cache(name, server, own_cache)
        assert (b"harbour" in file.read_bytes()) == (name == "vllm")
        for method, scores in [*EXPECTED["servers"][name]["scores"].items()] * 2:
            assert score(server, method) == pytest.approx(np.array(scores))
    assert not server.requests
    assert b"harbour" not in file.read_bytes()


def test_they_are_not_used_for_a_model_that_was_pulled_later(own_cache):
    with serving(lambda _: chat([("A", -1.0), ("B", -1.0)])) as server:
        with_released_cache("ollama", server, own_cache)
        server.models = [server.models[0] | {"created": int(time.time()) + 5}, *server.models[1:]]
        assert score(server, "ask") == pytest.approx(np.log(0.5))
