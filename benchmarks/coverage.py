"""How often the intervals of shares and differences hold the truth: `python -m benchmarks.coverage`.

The default labeller reads a seeded part of `semeval`'s test tweets once. Each seeded round draws a file from them with
replacement, and goes through the steps of `predict`: it draws the sample, labels it and the unsure rows, cross-fits and
estimates. The tweets' targets are the file's groups, and the corpus's labels stand in for a coder's.
"""

import argparse
import json
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import numpy as np

import connectives
from connectives.harness.labelling.coding import Coding
from connectives.harness.labelling.estimating import DROPPED, UNLABELLED, difference
from connectives.harness.labelling.findings import Findings
from connectives.harness.labelling.learning import cross_fit
from connectives.harness.labelling.options import SharesOptions
from connectives.harness.labelling.sampling import SAMPLE_SIZE, Frame, Sample, draw_sample, pick_unsure
from connectives.harness.stance.classifier import Labeller
from connectives.harness.stance.comments import ATTACK, LABELS, NEUTRAL, Comment, comments_of_rows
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


class Replay(Labeller):
    """Looks up each comment's signals in `table`. A comment's text begins with its row there."""

    def examples(self, comments):
        return Examples(comments, self.table.rows(np.array([int(one.text.split()[0]) for one in comments])))


def true_shares(labels):
    return np.bincount(labels[labels >= 0], minlength=3) / (labels >= 0).sum()


def outcome(low, high, true):
    return [(low - 1e-9 <= true) & (true <= high + 1e-9), high - low]


def one_round(tweets, seed, spread=False, drops=False, letters=False, appends=False, useless=False, **counting):
    """Give, for the whole file, its groups and their differences, whether each interval holds, and its width."""
    random, truth = np.random.default_rng(seed), tweets.labels
    if drops:  # half of the neutral tweets, and a tenth of the others
        truth = np.where(random.random(len(truth)) < np.where(truth == NEUTRAL, 0.5, 0.1), DROPPED, truth)
    copies = np.concatenate([np.arange(ROWS), np.arange(len(LETTERS)).repeat((np.array(LETTERS) - 1) * letters)])
    picks = random.integers(len(truth), size=ROWS)[copies]
    signals = random.permutation(picks) if useless else picks
    texts = [f"{row} is comment {number}" for row, number in zip(signals, copies, strict=True)]
    whole = Frame([""] * len(texts), [()] * len(texts), copies, np.ones(len(texts), bool))
    grouped = whole._replace(groups=[(target,) for target in tweets.targets[picks].tolist()])

    # The appended comments are mostly attacks.
    is_early = ~(appends & (random.random(len(texts)) < np.where(truth[picks] == ATTACK, 0.4, 0.1)))
    sample, frame = Sample.read([""] * len(texts))[0], grouped if spread else whole
    for present in [is_early, whole.is_comment][: 1 + appends]:
        sample = draw_sample(sample, frame._replace(is_comment=present), texts, sample.asked, SAMPLE_SIZE, seed)
    unsure = pick_unsure(copies, tweets.unlabelled[signals], sample.places != 0, SAMPLE_SIZE // 5)
    typed = np.where(sample.asked | unsure, truth[picks], UNLABELLED)
    labels = np.where(np.isin(copies, copies[typed != UNLABELLED]), truth[picks], UNLABELLED)
    coding = Coding(LABELS.names, "label", typed, np.zeros((len(texts), 0), int), typed, labels)
    classifier = SimpleNamespace(labeller=lambda: tweets.labeller, keep=lambda *_: None, seed=seed, codebook=None)
    predicted = cross_fit(classifier, [Comment("", text) for text in texts], list(range(len(texts))), coding, 0)

    counted = np.arange(len(truth)) if "population" in counting else picks[:ROWS] if counting else picks

    def estimates(frame):
        given = SimpleNamespace(frame=frame, sample=sample, provenance={})
        for group in Findings(given, coding, predicted.probabilities, SharesOptions(**counting)).groups:
            own = counted[tweets.targets[counted] == group.name] if group.values else counted
            yield from [(group.found, true_shares(truth[own]))] if group.found else ()

    groups = list(estimates(grouped))
    return {
        "file": [outcome(found.low, found.high, true) for found, true in estimates(whole)],
        "groups": [outcome(found.low, found.high, true) for found, true in groups],
        "differences": [
            outcome(*difference(first, second)[1:3], one - other)
            for (first, one), (second, other) in combinations(groups, 2)
        ],
    }


def scored_tweets():
    corpus = connectives.load_corpus("semeval")["test"].shuffle(seed=0).select(range(TWEETS))
    labeller = connectives.StanceClassifier(recipe="ensemble").labeller()
    examples, replay = labeller.examples(comments_of_rows(list(corpus))), Replay(*labeller)
    replay.table, unlabelled = examples.table, labeller.system.predict_proba(examples)
    labels, targets = (np.array(list(corpus[name])) for name in ("label", "target"))
    return SimpleNamespace(labels=labels, targets=targets, labeller=replay, unlabelled=unlabelled)


def measure(tweets, rounds):
    figures = {}
    for name, setting in SETTINGS.items():
        found = [one_round(tweets, seed, **setting) for seed in range(rounds)]
        means = {kind: np.mean([one for each in found for one in each[kind]], axis=0) for kind in found[0]}
        figures[name] = {kind: covered.mean() for kind, (covered, _) in means.items()}
        figures[name] |= {"lowest label": means["file"][0].min(), "width": means["file"][1].mean()}
        print(name, {key: round(float(value), 3) for key, value in figures[name].items()}, flush=True)
    return {"rounds": rounds, "tweets": TWEETS, "rows": ROWS, "settings": figures}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=500)
    parser.add_argument("--output", type=Path, default=RESULTS)
    arguments = parser.parse_args()
    arguments.output.write_text(json.dumps(measure(scored_tweets(), arguments.rounds), indent=1) + "\n")
