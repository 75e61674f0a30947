from dataclasses import dataclass

import pytest

from connectives.harness.stance.ensemble import Axis, WeighedSignals, Weights
from connectives.harness.stance.registry import SIGNALS, SYSTEMS
from connectives.harness.stance.signals.base import Features, Signal


@dataclass(frozen=True, kw_only=True)
class Cues(Signal):
    name = "cues"

    def read(self, model, comments):
        return Features.named({"side": [("good" in one.text) - ("bad" in one.text) for one in comments]})


class Cued(WeighedSignals):
    """Learns as `ensemble` does, and needs no model."""

    name, needs_labels = "cued", False

    def start(self):
        return [Cues()], Weights(side=Axis({"cues": 1.0}), neutral=Axis({"bias": -1.0}))


@pytest.fixture(scope="module", autouse=True)
def cued():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(SIGNALS, "cues", Cues)
        patch.setitem(SYSTEMS, "cued", Cued)
        yield
