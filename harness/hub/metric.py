"""Publish the metric as a Space, from which `evaluate.load` takes it by name."""

from pathlib import Path

import connectives.metrics
from connectives.harness.hub.access import Account, namespace_of
from connectives.harness.hub.card_parts import CARD
from connectives.harness.hub.repo import Repo

# `evaluate` looks for a script that is named like the Space.
NAME = "connective_score"
SCRIPT = f"{NAME}.py"


def push_metric(namespace: str, public: bool) -> str:
    """Upload the metric to the Space `NAMESPACE/connective_score`, and return its URL."""
    owner = namespace_of(namespace, [NAME])
    repo = Repo.named(Account.sign_in(), f"{owner}/{NAME}", "space", public, SCRIPT)
    folder = Path(connectives.metrics.__file__).parent / NAME
    files = {name: (folder / name).read_bytes() for name in (SCRIPT, CARD, "app.py", "requirements.txt")}
    return repo.update(lambda _: files, "Upload the metric")
