"""The tables of servers.md."""

import json
from pathlib import Path

RESULTS = Path(__file__).parent / "results"
_LABELLERS = {"ensemble": "`ensemble`, the default", "chat": "`chat` with SmolLM3-3B"}


def stored(name: str) -> list[dict]:
    return [json.loads(file.read_text()) for file in RESULTS.glob(name)]


def chat():
    rows = [
        [title, *("{:.2f} [{:.2f}, {:.2f}]".format(*figure) for figure in run["macro_f1"].values())]
        for name, title in _LABELLERS.items()
        for run in stored(f"chat-{name}.json")
    ]
    return ["Macro-F1", "Without labels", "After learning from the other rows"], rows


def server():
    rows = [
        [f"{run['comments']:,}", str(run["concurrency"]), f"{run['comments'] / run['seconds']:.0f}"]
        for run in stored("server.json")
    ]
    return ["Comments", "Requests at a time", "Comments a second"], rows


TABLES = {"chat": chat, "server": server}
