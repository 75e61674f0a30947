"""Fit the heads that ship with the recipes ensemble and fast, and measure them beside a zero-shot entailment model.

    python -m benchmarks.ensemble fit CORPORA [adapter frozen arabic]   # writes starts in harness/stance/ensemble.json
    python -m benchmarks.ensemble measure CORPORA [english arabic]      # writes docs/results/ensemble.json

CORPORA is a folder with exaasc/test_final.csv, from github.com/exaco/exaasc (Jaziriyan et al. 2021), and with
remesh/foreign_intervention.csv: the columns claim, text and label of that poll in
github.com/akonya/polarized-issues-data. Every second of ExaASC's targets is held out. `fit` sees no test row.
Figures on semeval come from the first stage of benchmarks/adapter.py, which never saw that corpus, and for each target
from a head that was fitted without it.
"""

import argparse
import hashlib
import json
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, recall_score

from benchmarks import adapter
from connectives import load_corpus
from connectives.harness.models.loading import open_model
from connectives.harness.models.options import ModelOptions
from connectives.harness.stance import ensemble
from connectives.harness.stance.baselines import Nli
from connectives.harness.stance.comments import NEUTRAL, Comment, comments_of_rows, stance_label
from connectives.harness.stance.ensemble import OTHER_LANGUAGES, SHIPPED, Axis, Ensemble, Fast, Weights
from connectives.harness.stance.recipes import wording_of
from connectives.harness.stance.system import Setup, read_examples, reads_users_models

RESULTS = Path(__file__).parents[1] / "docs" / "results" / "ensemble.json"
# The inputs of the axes side and neutral, by a system's signals.
FROZEN = ["contrast on topic", "entailment"], ["larger entailment", "on topic", "contrast size", "entailment size"]
WITH_ADAPTER = {
    Ensemble: (["tuned", "entailment"], ["tuned neutral", "larger entailment", "on topic", "entailment size"]),
    Fast: (["tuned"], ["tuned neutral", "on topic"]),
}
LABELS, DRAWS = 100, 10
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


def remesh(corpora):
    table = pd.read_csv(corpora / "remesh" / "foreign_intervention.csv").dropna(subset="text")
    return [(Comment(row.claim, row.text.strip()), stance_label(row.label), row.claim) for row in table.itertuples()]


def exaasc(corpora, held_out):
    table = pd.read_csv(corpora / "exaasc" / "test_final.csv")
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


class Frozen(Ensemble):
    """The ensemble as it reads a model that the shipped adapter does not fit."""

    adapter_fits = False


def system_of(kind, language="en", start=None, without_semeval=False):
    system = kind(Setup(language=language))
    if without_semeval:
        system.signals = [system.signals[0].holding(adapter.trained(1)), *system.signals[1:]]
    if start:
        system.load(Weights(Axis(start["side"]), Axis(start["neutral"])))
    return system


def scored(system, rows):
    name = wording_of(system.setup.language).model
    models = [open_model(name, ModelOptions(), system.dtype)] if reads_users_models(system) else []
    labels, topics = np.array([row[1] for row in rows]), [row[2] for row in rows]
    return replace(read_examples(system, models, [row[0] for row in rows]), labels=labels, topics=topics)


def inputs(system, sets):
    """Give a table of the head's inputs for some sets of rows, each of which comes with its whole weight."""
    examples = scored(system, [row for rows, _ in sets for row in rows])
    weights = [weight / len(rows) for rows, weight in sets for _ in rows]
    return pd.DataFrame(system.inputs(examples.table)).assign(
        label=examples.labels, topic=examples.topics, weight=weights
    )


def frozen_sets():
    """Give each set of rows with its weight. Tweets are about half."""
    ibmcs, targets = (corpus(name, "train", "validation") for name in ("ibmcs", "ibmcs_targets"))
    argkp, perspectrum = corpus("argkp", "train"), corpus("perspectrum", "train")
    motions = {claim[0].claim: target[0].claim for claim, target in zip(ibmcs, targets, strict=True)}
    remarks = [
        (Comment(claim, remark.format(target)), 2, "") for claim, target in motions.items() for remark in REMARKS
    ]
    return [
        (sample(corpus("semeval", "train"), 800), 3),
        (sample(ibmcs, 300), 0.7),
        (sample(targets, 80), 0.3),
        (sample(perspectrum, 160), 0.7),
        (sample(argkp, 100), 0.3),
        (off_topic(ibmcs, 40) + off_topic(argkp, 20) + off_topic(perspectrum, 20), 0.2),
        (sample(remarks, 80), 0.5),
        (sample(corpus("sample", "train"), 120), 0.7),  # arguments that only hint at the claim
    ]


def adapter_sets():
    """Give rows that the adapter was not trained on, so that the head trusts it no more than it deserves."""
    perspectrum, argkp = corpus("perspectrum", "validation"), corpus("argkp", "validation")
    own = adapter.written("validation", 0) + adapter.replies("validation", 0, 2)
    return [
        (sample(corpus("arc", "validation"), 200), 2.5),
        (sample(corpus("semeval", "validation"), 200), 2.5),
        (sample(perspectrum, 80), 0.6),
        (sample(argkp, 40), 0.3),
        (off_topic(perspectrum, 20) + off_topic(argkp, 10), 0.3),
        ([(row.comment, row.label, "") for row in own], 1),
        (sample(corpus("sample", "train"), 60), 0.5),
    ]


def fit_start(rows, names, corpora=(), leans=False):
    """Fit both regressions. Unless it `leans`, the side has no intercept, and so favours neither side."""
    rows = rows.reindex(columns=["label", "weight", *dict.fromkeys(names[0] + names[1])], fill_value=0.0)
    sided, scale = rows[rows.label != NEUTRAL], 400 / rows.weight.sum()
    side = LogisticRegression(C=100, fit_intercept=leans).fit(sided[names[0]], sided.label, sided.weight * scale)
    neutral = LogisticRegression(C=100, max_iter=1000).fit(rows[names[1]], rows.label == NEUTRAL, rows.weight * scale)
    start = {}
    for axis, fitted, own in (("side", side, names[0]), ("neutral", neutral, names[1])):
        weights = {"bias": np.ravel(fitted.intercept_)[0], **dict(zip(own, fitted.coef_[0], strict=True))}
        start[axis] = {name: round(float(one), 4) for name, one in weights.items() if one}
    return start | {"corpora": list(corpora)}


def fit_adapter(_corpora):
    corpora, starts = ["arc", "argkp", "perspectrum", "sample", "semeval"], {}
    for kind, names in WITH_ADAPTER.items():
        system = system_of(kind)
        starts[system.start_name] = fit_start(inputs(system, adapter_sets()), names, corpora)
    return starts


def fit_frozen(_corpora):
    corpora = ["argkp", "ibmcs", "ibmcs_targets", "perspectrum", "sample", "semeval"]
    return {"en": fit_start(inputs(system_of(Frozen), frozen_sets()), FROZEN, corpora)}


def fit_arabic(corpora):
    """The Arabic contrast leans to one side by itself, which an intercept takes back."""
    arabic, tweets = exaasc(corpora, held_out=False), sample(corpus("semeval", "train"), 200)
    own = inputs(system_of(Ensemble, "arz"), [(arabic, 1)])
    other = inputs(system_of(Ensemble, OTHER_LANGUAGES), [(arabic + tweets, 1)])
    return {"arz": fit_start(own, FROZEN, leans=True), OTHER_LANGUAGES: fit_start(other, FROZEN, ["semeval"])}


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


def macro_f1(labels, probabilities):
    return f1_score(labels, probabilities.argmax(axis=1), average="macro")


def sides(labels, probabilities):
    """Give the rows that take a side, with the probabilities of those two labels."""
    two = probabilities[labels < 2, :2]
    return labels[labels < 2], two / two.sum(axis=1, keepdims=True)


def calibration_error(labels, probabilities):
    """Give the mean gap between confidence and accuracy, in ten bins of confidence."""
    confidence = probabilities.max(axis=1)
    gaps = np.bincount((confidence * 10).astype(int).clip(max=9), (probabilities.argmax(axis=1) == labels) - confidence)
    return np.abs(gaps).sum() / len(labels)


def recall_of_neutral(labels, probabilities):
    return recall_score(labels == NEUTRAL, probabilities.argmax(axis=1) == NEUTRAL)


def sided_f1(labels, probabilities):
    return macro_f1(*sides(labels, probabilities))


def after_labels(predict, examples):
    """Learn from a seeded 100 rows of each topic, and test on that topic's other rows. Give the mean of the draws."""
    topics, draws = np.array(examples.topics), []
    for seed in range(DRAWS):
        order = np.random.default_rng(seed).permutation(len(topics))
        parts = [
            list(map(examples.take, np.split(order[topics[order] == one], [LABELS]))) for one in sorted(set(topics))
        ]
        labels = np.concatenate([rest.labels for _, rest in parts])
        draws.append(macro_f1(labels, np.vstack([predict(own, rest) for own, rest in parts])))
    return np.mean(draws)


def by_topic(kind, topics, without_semeval):
    """Give a system for each topic: the one that ships, or else one whose head was fitted without that topic."""
    if not without_semeval:
        return dict.fromkeys(topics, system_of(kind))
    rows = inputs(system_of(kind, without_semeval=True), adapter_sets())
    starts = {topic: fit_start(rows[rows.topic != topic], WITH_ADAPTER[kind]) for topic in set(topics)}
    return {topic: system_of(kind, start=start, without_semeval=True) for topic, start in starts.items()}


def unlabelled(systems, examples):
    found, topics = np.zeros((len(examples.topics), 3)), np.array(examples.topics)
    for topic, system in systems.items():
        found[topics == topic] = system.predict_proba(examples.take(np.flatnonzero(topics == topic)))
    return found


def measure_english(corpora):
    """Give each figure for ensemble, for fast and for the peer."""
    tweets = corpus("semeval", "test")
    tests = {"arc": corpus("arc", "test"), "remesh": remesh(corpora), "semeval": tweets, "semeval as shipped": tweets}
    metrics = {
        "three labels": macro_f1,
        "rows with a side": sided_f1,
        "recall of neutral": recall_of_neutral,
        "calibration error": calibration_error,
    }
    figures = {}
    for name, rows in tests.items():
        found, learnt = [], []
        for kind in WITH_ADAPTER:
            systems = by_topic(kind, [row[2] for row in rows], without_semeval=name == "semeval")
            test = scored(systems[rows[0][2]], rows)
            found.append(unlabelled(systems, test))
            if name == "semeval":
                learnt.append(after_labels(lambda own, rest, by=systems: adapted(by[own.topics[0]], own, rest), test))
            if kind is Ensemble:
                with_entailment = test
        for metric, compute in metrics.items():
            figures[f"{name}, {metric}"] = [compute(test.labels, one) for one in (*found, peer(with_entailment))]
        if learnt:
            theirs = after_labels(lambda own, rest: peer(rest, own), with_entailment)
            figures[f"{name}, after 100 labels"] = [*learnt, theirs]
    return figures


def measure_arabic(corpora):
    """Give each figure for ensemble and for the peer. The labels are a seeded 100 of the held-out rows."""
    rows, figures = exaasc(corpora, held_out=True), {}
    for language, name in (("arz", "Arabic"), (OTHER_LANGUAGES, "Arabic as a language with no recipe")):
        test = replace(scored(system := system_of(Ensemble, language), rows), topics=[""] * len(rows))
        if language == "arz":
            found = [system.predict_proba(test), peer(test, language=language)]
            figures[f"{name}, three labels"] = [macro_f1(test.labels, one) for one in found]
            figures[f"{name}, rows with a side"] = [sided_f1(test.labels, one) for one in found]
        learners = partial(adapted, system), lambda own, rest, language=language: peer(rest, own, language)
        figures[f"{name}, after 100 labels"] = [after_labels(one, test) for one in learners]
    return figures


STEPS = {
    "fit": {"adapter": fit_adapter, "frozen": fit_frozen, "arabic": fit_arabic},
    "measure": {"english": measure_english, "arabic": measure_arabic},
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=STEPS)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("parts", nargs="*", help="By default all.")
    asked = parser.parse_args()
    for part in asked.parts or STEPS[asked.step]:
        found = STEPS[asked.step][part](asked.corpora)
        if asked.step == "fit":
            SHIPPED["starts"] |= found
            Path(ensemble.__file__).with_suffix(".json").write_text(json.dumps(SHIPPED, indent=2) + "\n")
        else:
            RESULTS.write_text(json.dumps(json.loads(RESULTS.read_bytes()) | {part: found}, indent=1) + "\n")
