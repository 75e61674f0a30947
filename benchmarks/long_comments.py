"""Does a view count wherever it stands in a long comment?

    python -m benchmarks.long_comments choose    # on train rows: other ways to weigh the passages, beside ours
    python -m benchmarks.long_comments measure   # on test rows: writes docs/results/long-comments.json

A synthetic comment has about 1,000 words. One paragraph is a labelled tweet of semeval or argument of ibmcs. The others
are passages of GUM on other subjects or, for a third of them, model-written paragraphs on the topic that take no side.
"""

import argparse
import json
import random
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from connectives import StanceClassifier, load_corpus
from connectives.harness.stance.comments import comments_of_rows
from connectives.harness.stance.signals.base import join
from connectives.harness.stance.system import Examples, users_sources

RESULTS = Path(__file__).parents[1] / "docs" / "results" / "long-comments.json"
WORDS, CLAIMS, VIEWS, POOL = 1000, 5, 24, 14  # VIEWS and POOL are for each claim
PLACES = {"first": 0, "middle": 0.5, "last": 1}
BACKGROUND = {
    "train": (
        "Thank you for the chance to write in about {}. I have lived in this district for nineteen years, and I work "
        "part time at the library. I heard of the consultation from a neighbour, who had seen the notice at the post "
        "office. I have read the summary and most of the appendix, and I have tried to follow the order of the "
        "questions on the form, although some of them seem to overlap.",
        "The debate on {} has a long history. A first committee met in the seventies and published two volumes of "
        "evidence. A second one was appointed some twenty years later, and it heard from academics, officials and "
        "members of the public. Both reports can still be found in the national archive, together with the minutes of "
        "their meetings and a list of all who gave evidence.",
        "Last month our local paper ran a series on {}. It interviewed people from several towns, and printed letters "
        "from readers over the following two weeks. There was also a public meeting in the school hall, which about "
        "eighty people attended. The chair gave each speaker three minutes, and a recording was put on the council's "
        "website on the next day.",
        "I also have some questions about the process. When will the answers on {} be published, and will names be "
        "removed from them? Is there to be a second round once the results have been analysed? It would help to know "
        "which office is in charge, and whether paper copies can be had by residents who do not use a computer.",
    ),
    "test": (
        "I am writing in response to your call for comments on {}. I am a retired bookkeeper, and my wife and I moved "
        "here when our children left home. We first came across the subject at an evening class, where the tutor "
        "handed out a reading list. Since then I have kept a folder of cuttings, which I went through again before "
        "sitting down to write this letter.",
        "Surveys about {} have been carried out in many countries. Most are done by telephone or online, with samples "
        "of one or two thousand adults. The wording of the questions differs from one institute to the next, and so "
        "does the way in which the answers are grouped by age and region. The tables are usually released a few "
        "months after the fieldwork has ended.",
        "Our association discussed {} at its spring meeting. Two guests had been invited, and each spoke for twenty "
        "minutes before taking questions from the floor. The secretary took notes, which were sent to all members "
        "along with the accounts. No vote was held, since the item had been put on the agenda for information, and the "
        "meeting closed at half past nine.",
        "As for the documents, the paper on {} runs to sixty pages and has four chapters. The first defines the terms, "
        "the second describes the present situation, and the last two list the submissions that were received "
        "earlier. Could you tell me whether a version in large print is planned, and until which date further "
        "material may be sent in?",
    ),
}


@cache
def other_subjects(split):
    """Give passages of GUM that have the length of a paragraph."""
    texts = (row["masked"].replace("[MASK]", row["answer"]) for row in load_corpus("gum")[split])
    return [text for text in texts if 60 <= len(text.split()) <= 120]


def views(corpus, split):
    """Give a seeded sample of comments, their labels, and for each the topic as a noun phrase."""
    rows, draw = load_corpus(corpus)[split].to_list(), random.Random(0)
    targets = load_corpus("ibmcs_targets" if corpus == "ibmcs" else corpus)[split]["target"]
    by_topic = {}
    for comment, row, target in zip(comments_of_rows(rows), rows, targets, strict=True):
        by_topic.setdefault(row["topic"], []).append((comment, row["label"], target))
    large = [own for own in by_topic.values() if len(own) >= VIEWS]
    return list(zip(*(view for own in draw.sample(large, CLAIMS) for view in draw.sample(own, VIEWS)), strict=True))


def lengthened(comments, topics, split, on_topic, place):
    """Put each comment among other paragraphs. The comments on one claim share a pool of them, which saves passes."""
    others, long = other_subjects(split), []
    for comment, topic in zip(comments, topics, strict=True):
        draw = random.Random(comment.text)
        pool = draw.sample(random.Random(comment.claim).sample(others, POOL), POOL)
        paragraphs = [text.format(topic) for text in BACKGROUND[split]] if on_topic else []
        while pool and len(" ".join([comment.text, *paragraphs]).split()) < WORDS:
            paragraphs.append(pool.pop())
        draw.shuffle(paragraphs)
        paragraphs.insert(round(place * len(paragraphs)), comment.text)
        long.append(replace(comment, text="\n\n".join(paragraphs)))
    return long


def macro_f1(labels, probabilities):
    """Where the corpus or the recipe has no neutral, give the figure for the two sides."""
    labels = np.array(labels)
    count = min(labels.max() + 1, probabilities.shape[1])
    return f1_score(labels[labels < count], probabilities[labels < count, :count].argmax(axis=1), average="macro")


def reweighed(system, tables, comments, factors):
    """Give the probabilities with each signal's salience times its factor."""
    scaled = [
        replace(table, passages=table.passages._replace(salience=factor * table.passages.salience))
        for table, factor in zip(tables, factors, strict=True)
    ]
    return system.predict_proba(Examples(comments, join(scaled, len(comments))))


def choose(recipe):
    """Print the mean macro-F1 for multiples of each signal's salience. All 0 is the plain mean, and all 1 is ours."""
    system, models = StanceClassifier(recipe=recipe).labeller()
    sources, cases = [*users_sources(system, models), *system.own_sources], []
    for corpus, on_topic in product(("semeval", "ibmcs"), (False, True)):
        comments, labels, topics = views(corpus, "train")
        long = lengthened(comments, topics, "train", on_topic, PLACES["middle"])
        cases.append((labels, [source.read(long) for source in sources], long))
    print(recipe, *(source.signal.name for source in sources))
    for factors in product((0, 0.5, 1, 2), repeat=len(sources)):
        figures = [macro_f1(labels, reweighed(system, tables, long, factors)) for labels, tables, long in cases]
        print(*factors, f"{np.mean(figures):.3f}", np.round(figures, 2), sep="\t")


def measure(recipe):
    """Give a row of figures for each corpus and kind of filling. All is scored in one go, so each model loads once."""
    cases = {}
    for corpus in ("semeval", "ibmcs"):
        comments, labels, topics = views(corpus, "test")
        for on_topic in (False, True):
            long = {name: lengthened(comments, topics, "test", on_topic, place) for name, place in PLACES.items()}
            cases[corpus, on_topic] = labels, {"alone": comments, **long}
    everything = [one for _, sets in cases.values() for own in sets.values() for one in own]
    found = dict(zip(everything, StanceClassifier(recipe=recipe).predict_proba(everything), strict=True))
    return [
        {"recipe": recipe, "corpus": corpus, "on_topic": on_topic}
        | {name: macro_f1(labels, np.array([found[one] for one in own])) for name, own in sets.items()}
        for (corpus, on_topic), (labels, sets) in cases.items()
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=("choose", "measure"))
    parser.add_argument("--recipe", nargs="+", default=["ensemble", "zero-shot"])
    arguments = parser.parse_args()
    if arguments.step == "choose":
        for name in arguments.recipe:
            choose(name)
    else:
        measured = [row for name in arguments.recipe for row in measure(name)]
        RESULTS.write_text(json.dumps(measured, indent=1) + "\n")
