"""Fit the head that ships with the recipe ensemble, and measure it beside the best zero-shot entailment model.

    python -m benchmarks.ensemble fit EXAASC       # writes the starts in harness/stance/ensemble.json
    python -m benchmarks.ensemble measure EXAASC   # writes docs/results/ensemble.json

EXAASC is test_final.csv from github.com/exaco/exaasc (Jaziriyan et al. 2021). Every second of its targets is held out.
`fit` sees no test row, and `measure` fits a head for each of semeval's targets that has never seen that target.
"""

import argparse
import hashlib
import json
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from connectives import load_corpus
from connectives.harness.labelling import estimating, sampling
from connectives.harness.models.loading import open_model
from connectives.harness.models.options import ModelOptions
from connectives.harness.stance import ensemble
from connectives.harness.stance.baselines import Nli
from connectives.harness.stance.comments import Comment, comments_of_rows
from connectives.harness.stance.ensemble import OTHER_LANGUAGES, SHIPPED, Axis, Ensemble, Weights
from connectives.harness.stance.recipes import wording_of
from connectives.harness.stance.system import Setup, read_examples, reads_users_models

RESULTS = Path(__file__).parents[1] / "docs" / "results" / "ensemble.json"
SIDE = ["contrast on topic", "entailment"]
NEUTRAL = ["larger entailment", "on topic", "contrast size", "entailment size"]
LABELS, DRAWS, ROUNDS = 100, 10, 500
# Argument corpora have no neutral rows, and semeval's are mostly off topic. These are on topic, and model-written.
REMARKS = (
    "Does anyone know when the debate on {} starts?",
    "A report on {} was published last week.",
    "The committee will discuss {} at its next meeting.",
    "I have not made up my mind about {}.",
    "Here is a short history of {}.",
    "What do you all think about {}?",
    "The survey asked 1,200 adults for their views on {}.",
    "Our class has to write an essay on {} by Friday.",
    "The rules on {} differ from one country to the next.",
    "Both candidates were asked about {} on Tuesday.",
    "The second chapter explains what is meant by {}.",
    "Where can I find recent figures on {}?",
    "People have argued about {} for decades.",
    "Live now: our panel takes your questions on {}.",
    "Researchers at two universities are collecting data on {}.",
    "My brother and I talked about {} over dinner.",
)


@cache
def corpus(name, *splits):
    """Give rows of comment, label and topic."""
    rows = [row for split in splits for row in load_corpus(name)[split].to_list()]
    return [(one, row["label"], row["topic"]) for one, row in zip(comments_of_rows(rows), rows, strict=True)]


def exaasc(file, held_out):
    table = pd.read_csv(file)
    targets = [target.strip(" .:#").replace("_", " ") for target in table.target]
    wanted, labels = (
        sorted(set(targets))[int(held_out) :: 2],
        table.majority.map({"deny": 0, "support": 1, "comment": 2}),
    )
    rows = zip(map(partial(Comment, is_target=True), targets, table.reply), labels, targets, strict=True)
    return sample([row for row in rows if row[2] in wanted], 300 if held_out else 200)


def sample(rows, size):
    """Draw different premises by their hash."""
    by_hash = {hashlib.sha256(row[0].text.encode()).hexdigest(): row for row in reversed(rows)}
    return [by_hash[key] for key in sorted(by_hash)[:size]]


def off_topic(rows, size):
    """Put premises beside other topics' claims."""
    claims, random = sorted({row[0].claim for row in rows}), np.random.default_rng(0)
    drawn = [one for one, *_ in sample(rows, size)]
    return [(Comment(str(random.choice([c for c in claims if c != one.claim])), one.text), 2, "") for one in drawn]


def scored(rows, language="en"):
    system, comments = Ensemble(Setup(language=language)), [row[0] for row in rows]
    models = (
        [open_model(wording_of(language).model, ModelOptions(), system.dtype)] if reads_users_models(system) else []
    )
    labels, topics = np.array([row[1] for row in rows]), [row[2] for row in rows]
    return replace(read_examples(system, models, comments), labels=labels, topics=topics)


def english_train():
    """Give each set of rows with its weight. Tweets are about half."""
    ibmcs, targets = (corpus(name, "train", "validation") for name in ("ibmcs", "ibmcs_targets"))
    argkp, perspectrum = corpus("argkp", "train"), corpus("perspectrum", "train")
    motions = {claim[0].claim: target[0].claim for claim, target in zip(ibmcs, targets, strict=True)}
    remarks = [
        (Comment(claim, remark.format(target)), 2, "") for claim, target in motions.items() for remark in REMARKS
    ]
    sets = [
        (sample(corpus("semeval", "train"), 800), 3),
        (sample(ibmcs, 300), 0.7),
        (sample(targets, 80), 0.3),
        (sample(perspectrum, 160), 0.7),
        (sample(argkp, 100), 0.3),
        (off_topic(ibmcs, 40) + off_topic(argkp, 20) + off_topic(perspectrum, 20), 0.2),
        (sample(remarks, 80), 0.5),
        (sample(corpus("sample", "train"), 120), 0.7),  # arguments that only hint at the claim
    ]
    return [(scored(rows), weight) for rows, weight in sets]


def fit_start(sets, language="en", without=None):
    """Fit both regressions, on all topics but the one to do `without`."""
    system = Ensemble(Setup(language=language))
    parts = [
        pd.DataFrame(dict.fromkeys(SIDE + NEUTRAL, 0.0) | system.inputs(one.table)).assign(
            label=one.labels, topic=one.topics, weight=weight / len(one.comments)
        )
        for one, weight in sets
    ]
    rows = pd.concat(parts).loc[lambda rows: rows.topic != without]
    sided, scale = rows[rows.label < 2], 400 / rows.weight.sum()
    # With no intercept, it leans to neither side. The Arabic contrast leans by itself, which an intercept takes back.
    side = LogisticRegression(C=100, fit_intercept=language == "arz")
    side.fit(sided[SIDE], sided.label, sided.weight * scale)
    neutral = LogisticRegression(C=100, max_iter=1000).fit(rows[NEUTRAL], rows.label == 2, rows.weight * scale)
    weights = {
        "side": {"bias": np.ravel(side.intercept_)[0], **dict(zip(SIDE, side.coef_[0], strict=True))},
        "neutral": {"bias": neutral.intercept_[0], **dict(zip(NEUTRAL, neutral.coef_[0], strict=True))},
    }
    return {axis: {name: round(float(one), 4) for name, one in own.items() if one} for axis, own in weights.items()}


def fit(file):
    arabic, tweets = exaasc(file, held_out=False), sample(corpus("semeval", "train"), 200)
    starts = {
        "en": fit_start(english_train()),
        "arz": fit_start([(scored(arabic, "arz"), 1)], "arz"),
        OTHER_LANGUAGES: fit_start([(scored(arabic + tweets, OTHER_LANGUAGES), 1)], OTHER_LANGUAGES),
    }
    Path(ensemble.__file__).with_suffix(".json").write_text(json.dumps(SHIPPED | {"starts": starts}, indent=2) + "\n")


def starting_from(start):
    system = Ensemble(Setup())
    system.load(Weights(Axis(start["side"]), Axis(start["neutral"])))
    return system


def peer(examples, train=None, language="en"):
    """Give the baseline nli's probabilities. Its two log-odds are among the ensemble's columns."""

    def own(some):
        return replace(some, table=some.table.of("entailment"))

    system = Nli(Setup(language=language))
    if train is None:
        return system.predict_proba(own(examples))
    system.fit(own(train))
    return system.predict_proba(own(examples)) @ np.eye(3)[np.unique(train.labels)]  # a draw may lack a rare label


def adapted(system, train, test):
    system.fit(train)
    return system.predict_proba(test)


def macro_f1(labels, probabilities, among=None):
    return f1_score(labels, probabilities.argmax(axis=1), labels=among, average="macro")


def sides(labels, probabilities):
    """Give the rows that take a side, with the probabilities of those two labels."""
    two = probabilities[labels < 2, :2]
    return labels[labels < 2], two / two.sum(axis=1, keepdims=True)


def calibration_error(labels, probabilities):
    """Give the mean gap between confidence and accuracy, in ten bins of confidence."""
    confidence = probabilities.max(axis=1)
    gaps = np.bincount((confidence * 10).astype(int).clip(max=9), (probabilities.argmax(axis=1) == labels) - confidence)
    return np.abs(gaps).sum() / len(labels)


def of_topic(examples, topic):
    return examples.take(np.flatnonzero(np.array(examples.topics) == topic))


def some(examples, size, seed):
    return examples.take(np.random.default_rng(seed).permutation(len(examples.comments))[:size])


def measure_english(systems, train, test, ibmcs):
    """Give each figure for the ensemble and for the peer. `systems` has one that has not seen it for each target."""
    tests = {topic: of_topic(test, topic) for topic in systems}
    labels = np.concatenate([one.labels for one in tests.values()])
    unlabelled = [
        np.vstack([systems[topic].predict_proba(one) for topic, one in tests.items()]),
        np.vstack([peer(one) for one in tests.values()]),
    ]
    arguments, draws = [Ensemble(Setup()).predict_proba(ibmcs), peer(ibmcs)], []
    for seed in range(DRAWS):
        own = {topic: some(of_topic(train, topic), LABELS, seed) for topic in systems}
        ours = np.vstack([adapted(systems[topic], own[topic], one) for topic, one in tests.items()])
        theirs = np.vstack([peer(one, own[topic]) for topic, one in tests.items()])
        draws.append([macro_f1(labels, ours), macro_f1(labels, theirs)])
    trained = [adapted(Ensemble(Setup()), train, test), peer(test, train)]
    return {
        "semeval, three labels": [macro_f1(labels, one) for one in unlabelled],
        "semeval, rows with a side": [macro_f1(*sides(labels, one)) for one in unlabelled],
        "ibmcs, two sides": [macro_f1(*sides(ibmcs.labels, one)) for one in arguments],
        "Calibration error on semeval": [calibration_error(labels, one) for one in unlabelled],
        "Calibration error on ibmcs, two sides": [calibration_error(*sides(ibmcs.labels, one)) for one in arguments],
        "The same, with neutral allowed": [calibration_error(ibmcs.labels, one) for one in arguments],
        "semeval after 100 labels of the target": np.mean(draws, axis=0).tolist(),
        "semeval after all of train, `sided_f1`": [macro_f1(test.labels, one, [0, 1]) for one in trained],
    }


def measure_arabic(file):
    """The labels are a seeded 100 of the held-out rows, and the other 200 are tested."""
    rows, figures = exaasc(file, held_out=True), {}
    for language, name in (("arz", "Arabic"), (OTHER_LANGUAGES, "Arabic as a language with no recipe")):
        test, system, draws = scored(rows, language), Ensemble(Setup(language=language)), []
        if language == "arz":
            unlabelled = [system.predict_proba(test), peer(test, language=language)]
            figures[f"{name}, three labels"] = [macro_f1(test.labels, one) for one in unlabelled]
            figures[f"{name}, rows with a side"] = [macro_f1(*sides(test.labels, one)) for one in unlabelled]
        for seed in range(DRAWS):
            own, rest = map(test.take, np.split(np.random.default_rng(seed).permutation(len(rows)), [LABELS]))
            draws.append(
                [macro_f1(rest.labels, one) for one in (adapted(system, own, rest), peer(rest, own, language))]
            )
        figures[f"{name}, after 100 labels"] = np.mean(draws, axis=0).tolist()
    return figures


def measure_intervals(systems, files):
    """Go through the loop on each target's tweets in turn: label the sample and the unsure rows, and cross-fit."""
    found = []
    for seed in range(ROUNDS):
        topic = list(files)[seed % len(files)]
        system, file = systems[topic], files[topic]
        system.fit(file.take(np.arange(0)))
        drawn = sampling.draw_sample(file.comments, LABELS, seed)
        labelled = drawn | sampling.pick_unsure(file.comments, system.predict_proba(file), drawn, LABELS // 5)
        folds, held_out = sampling.draw_folds(file.comments, seed), np.zeros((len(drawn), 3))
        for fold in np.unique(folds):
            train, test = (file.take(np.flatnonzero(rows)) for rows in (labelled & (folds != fold), folds == fold))
            held_out[folds == fold] = adapted(system, train, test)
        known, truth = np.where(labelled, file.labels, estimating.UNLABELLED), np.bincount(file.labels) / len(drawn)
        (_, low, high), (_, *alone) = (estimating.estimate(one, known, drawn) for one in (held_out, 0 * held_out))
        wilson = [
            binomtest(int(count), LABELS).proportion_ci(method="wilson")
            for count in np.bincount(file.labels[drawn], minlength=3)
        ]
        found.append([(low <= truth) & (truth <= high), high - low, alone[1] - alone[0], np.diff(wilson)[:, 0]])
    coverage, width, alone, wilson = np.mean(found, axis=0)
    return {
        "coverage": coverage.mean(),
        "lowest of a label": coverage.min(),
        "width": width.mean(),
        "sample alone": alone.mean(),
        "Wilson's interval": wilson.mean(),
    }


def measure(file):
    sets, everything = english_train(), scored(corpus("semeval", "train", "test"))
    train, test = (scored(corpus("semeval", split)) for split in ("train", "test"))
    systems = {topic: starting_from(fit_start(sets, without=topic)) for topic in sorted(set(test.topics))}
    figures = measure_english(systems, train, test, scored(corpus("ibmcs", "test"))) | measure_arabic(file)
    files = {topic: of_topic(everything, topic) for topic in systems}
    shuffled = {topic: replace(one, table=some(one, None, 0).table) for topic, one in files.items()}
    intervals = {"real": measure_intervals(systems, files), "shuffled": measure_intervals(systems, shuffled)}
    RESULTS.write_text(json.dumps({"figures": figures, "intervals": intervals}, indent=1) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=("fit", "measure"))
    parser.add_argument("exaasc", type=Path)
    arguments = parser.parse_args()
    {"fit": fit, "measure": measure}[arguments.step](arguments.exaasc)
