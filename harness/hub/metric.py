"""Publish the metric as a Space, from which `evaluate.load` takes it by name."""

from pathlib import Path

import connectives.metrics
from connectives.cards.render import render
from connectives.harness.hub.access import Account, namespace_of
from connectives.harness.hub.card_parts import CARD, dump_yaml, split_card
from connectives.harness.hub.repo import SPACE_SDK, Repo

# `evaluate` looks for a script that is named like the Space.
NAME = "connective_score"
SCRIPT = f"{NAME}.py"
PAGE = "index.html"


def push_metric(namespace: str, public: bool) -> str:
    """Upload the metric to the Space `NAMESPACE/connective_score`, and return its URL."""
    owner = namespace_of(namespace, [NAME])
    repo = Repo.named(Account.sign_in(), f"{owner}/{NAME}", "space", public, SCRIPT)
    folder = Path(connectives.metrics.__file__).parent / NAME
    metadata, text = split_card((folder / CARD).read_text(encoding="utf-8"))
    # The nulls take these keys off the card of a Gradio Space that the first release made.
    metadata |= {"sdk": SPACE_SDK, "app_file": PAGE, "sdk_version": None, "python_version": None}
    files = {name: (folder / name).read_bytes() for name in (SCRIPT, "requirements.txt")} | {
        CARD: f"---\n{dump_yaml(metadata)}\n---\n{text}".encode(),
        PAGE: render("metric.html.jinja", repo_id=repo.id, url=repo.url).encode(),
    }
    return repo.update(lambda _: files, "Upload the metric")
