"""How often the intervals of shares and differences hold the truth: `python -m benchmarks.coverage`.

The default labeller reads a seeded part of `semeval`'s test tweets once. Each seeded round draws a file from them with
replacement, and takes it through `predict` and `shares`. The tweets' targets are its groups, and the corpus's labels
stand in for a coder's.
"""

import argparse
import json
import logging
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

import connectives
from connectives import StanceClassifier
from connectives.harness.stance.classifier import Labeller
from connectives.harness.stance.comments import LABELS, comments_of_rows
from connectives.harness.stance.system import Examples

RESULTS = Path(__file__).parents[1] / "docs/results/coverage.json"
TWEETS, ROWS = 300, 800
LETTERS = [182, 60, 30, *[12] * 4, *[5] * 10, *[2] * 30]  # how often each form letter is sent
SETTINGS = {
    "By group": {},
    "A sample spread over the groups": {"spread": True},
    "A population": {"population": True},
    "Dropped rows": {"drops": True},
    "Form letters": {"letters": True},
    "Form letters, each counted once": {"letters": True, "distinct": True},
    "Appended comments": {"appends": True},
    "A useless model": {"useless": True},
}


def replaying(labeller, table):
    """Give a labeller that looks up each comment's signals. A comment's text begins with its row in `table`."""

    class Replay(Labeller):
        def examples(self, comments):
            rows = np.array([int(one.text.split()[0]) for one in comments])
            self.system.fit(Examples([], table.rows(rows[:0])))  # forget the last round
            return Examples(comments, table.rows(rows))

    return Replay(*labeller)


def one_round(tweets, seed, spread=False, drops=False, letters=False, appends=False, useless=False, **counting):
    """Give the shares of the whole file, the groups' shares and their differences, each beside its true value."""
    random = np.random.default_rng(seed)
    if drops:  # half of the neutral tweets, and a tenth of the others
        tweets = tweets.assign(
            truth=tweets.truth.mask(random.random(len(tweets)) < np.where(tweets.truth == "neutral", 0.5, 0.1), "drop")
        )
    file = tweets.sample(ROWS, replace=True, random_state=seed)
    signals = random.permutation(file.index) if useless else file.index
    file = file.assign(comment=[f"{row} is comment {number}" for number, row in enumerate(signals)])
    if letters:
        file = pd.concat([file, file.iloc[random.permutation(len(file))[: len(LETTERS)].repeat(np.array(LETTERS) - 1)]])
    truth = dict(zip(file.comment, file.truth, strict=True))
    settings = {"target": "the target", "language": "en", "seed": seed}

    def labelled(table):
        rows = connectives.predict(table, by="group" if spread else None, **settings).rows()
        return rows.assign(label=rows.comment.map(truth).where(rows.check.ne("") | rows.label.notna()))

    # The later comments are mostly attacks.
    is_late = appends & (random.random(len(file)) < np.where(file.truth == "attack", 0.4, 0.1))
    rows = labelled(file.loc[~is_late, ["comment", "group"]])
    rows = labelled(pd.concat([rows, file.loc[is_late, ["comment", "group"]]])) if appends else rows
    whole = connectives.predict(rows, **settings, **counting)
    found = connectives.shares(whole.rows(), by="group", **counting)

    counted = (tweets if "population" in counting else file.drop_duplicates() if counting else file).query(
        "truth != 'drop'"
    )
    true = pd.crosstab(counted.group, counted.truth, normalize="index").stack().to_dict()
    overall, groups, gaps = whole.shares(), found.table(), found.differences()
    return [
        overall.assign(true=overall.label.map(counted.truth.value_counts(normalize=True))),
        groups.assign(true=[true[one.group, one.label] for one in groups.itertuples()]),
        gaps.assign(true=[true[one.first, one.label] - true[one.second, one.label] for one in gaps.itertuples()]),
    ]


def measure(rounds):
    corpus = connectives.load_corpus("semeval")["test"].shuffle(seed=0).select(range(TWEETS))
    names = [LABELS.names[label] for label in corpus["label"]]
    tweets = pd.DataFrame({"group": list(corpus["target"]), "truth": names})
    labeller = StanceClassifier(recipe="ensemble").labeller()
    replay = replaying(labeller, labeller.examples(comments_of_rows(list(corpus))).table)
    logging.disable(logging.WARNING)
    figures = {}
    for name, setting in SETTINGS.items():
        with patch.object(StanceClassifier, "labeller", lambda _: replay):
            parts = zip(*(one_round(tweets, seed, **setting) for seed in range(rounds)), strict=True)
            tables = [pd.concat(part).dropna(subset="low") for part in parts]
        covered = [(one.low - 1e-9 <= one.true) & (one.true <= one.high + 1e-9) for one in tables]
        figures[name] = {
            **{key: one.mean() for key, one in zip(("file", "groups", "differences"), covered, strict=True)},
            "lowest label": covered[0].groupby(tables[0].label.to_numpy()).mean().min(),
            "width": (tables[0].high - tables[0].low).mean(),
        }
        print(name, figures[name], flush=True)
    return {"rounds": rounds, "tweets": TWEETS, "rows": ROWS, "settings": figures}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=500)
    parser.add_argument("--output", type=Path, default=RESULTS)
    arguments = parser.parse_args()
    arguments.output.write_text(json.dumps(measure(arguments.rounds), indent=1) + "\n")
