"""The table on long comments in stance.md."""

import json
from pathlib import Path


def long_comments() -> tuple[list[str], list[list[str]]]:
    columns = {"alone": "The paragraph alone", "first": "First", "middle": "In the middle", "last": "Last"}
    rows = [
        [
            f"`{one['recipe']}`",
            one["corpus"],
            "a third on the topic" if one["on_topic"] else "on other subjects",
            *(f"{one[column]:.2f}" for column in columns),
        ]
        for one in json.loads((Path(__file__).parent / "results/long-comments.json").read_text())
    ]
    return ["Recipe", "Corpus", "Other paragraphs", *columns.values()], rows


TABLES = {"long_comments": long_comments}
