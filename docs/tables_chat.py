"""The tables of servers.md."""

import json
from pathlib import Path

RESULTS = Path(__file__).parent / "results"
_LABELLERS = {"ensemble": "`ensemble`, the default", "chat": "`chat` with SmolLM3-3B"}


def stored(name: str) -> list[dict]:
    return [json.loads(file.read_text()) for file in RESULTS.glob(name)]


def chat():
    rows = [
        [title, condition, "{:.2f} [{:.2f}, {:.2f}]".format(*one["macro_f1"]), f"{one['accuracy']:.2f}"]
        for name, title in _LABELLERS.items()
        for run in stored(f"chat-{name}.json")
        for condition, one in run["figures"].items()
    ]
    return ["Recipe", "Learning", "Macro-F1", "Accuracy"], rows


def server():
    rows = [
        [f"{run['comments']:,}", str(run["concurrency"]), f"{run['comments'] / run['seconds']:.0f}"]
        for run in stored("server.json")
    ]
    return ["Comments", "Requests at a time", "Comments a second"], rows


TABLES = {"chat": chat, "server": server}
