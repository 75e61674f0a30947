"""Train the adapter that ships with the package, and write it into harness/stance/adapters/.

    python -m benchmarks.adapter

It has three stages, of about 30 minutes in all on one core with bfloat16. The first never sees semeval, so that it can
be measured on that corpus. The second adds tweets, and the third whole paragraphs. The cache keeps each stage, and a
run that was stopped goes on.
"""

import hashlib
import json
import logging
import random
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import hf_hub_download

from connectives import Scorer, load_corpus
from connectives.files import read_yaml
from connectives.harness.models.adapter import Training
from connectives.harness.stance import shipped
from connectives.harness.stance.comments import LABELS, NEUTRAL, Comment, comments_of_rows
from connectives.harness.stance.signals.tuned import TunedGap

NAME, BASE, REVISION = "en-1", "answerdotai/ModernBERT-large", "45bb4654a4d5aaff24dd11d4781fa46d39bf8c13"
CORPORA = ["arc", "argkp", "ibmcs", "ibmcs_targets", "perspectrum", "semeval"]
WRITTEN = read_yaml(Path(__file__).with_name("adapter_rows.yaml"))
WEIGHTS = (1, 1, 1.5)  # of attack, support and neutral
LEARNING_RATES = {1: 4e-4, 2: 2.5e-4, 3: 1.5e-4}


class Row(NamedTuple):
    comment: Comment
    label: int
    is_reply: bool = False
    """A reply such as "I agree" never stands after the denied claim."""


@cache
def corpus(name, split):
    """Give a split in a seeded order, without the tag that semeval's collectors added."""
    rows = load_corpus(name)[split].to_list()
    found = [
        Row(replace(one, text=one.text.replace("#SemST", "").strip()), row["label"])
        for one, row in zip(comments_of_rows(rows), rows, strict=True)
    ]
    return random.Random(0).sample(found, len(found))


def of_split(items, split):
    """Every sixth model-written topic and reply is for validation."""
    return [one for number, one in enumerate(items) if (number % 6 == 5) == (split == "validation")]


def written(split, seed):
    """Give each model-written text once under its target, and once under its claim or its long claim."""
    draw = random.Random(seed)
    return [
        Row(Comment(topic[form], text, form == "target"), label)
        for topic in of_split(WRITTEN["topics"], split)
        for label, name in enumerate(LABELS.names)
        for text in topic[name]
        for form in ("target", draw.choice(("claim", "long")))
    ]


def replies(split, seed, times):
    draw, topics = random.Random(seed), of_split(WRITTEN["topics"], split)
    return [
        Row(Comment(draw.choice(topics)[draw.choice(("claim", "long", "long"))], text), label, True)
        for label, name in enumerate(LABELS.names)
        for text in of_split(WRITTEN["replies"][name], split)
        for _ in range(times)
    ]


def paragraphs(seed):
    """Give each neutral paragraph on five topics. On two of them, a view stands before or after it, and decides."""
    draw, rows = random.Random(seed), []
    for paragraph in WRITTEN["paragraphs"]:
        for topic, label in zip(draw.sample(of_split(WRITTEN["topics"], "train"), 5), (0, 1, 2, 2, 2), strict=True):
            view = [] if label == NEUTRAL else [draw.choice(topic[LABELS.names[label]])]
            parts, form = [paragraph.format(topic["target"]), *view], draw.choice(("claim", "long", "target"))
            rows.append(Row(Comment(topic[form], " ".join(draw.sample(parts, len(parts))), form == "target"), label))
    return rows


def off_topic(rows, others, size, seed):
    """Put texts of some rows under the claims of others, as neutral."""
    draw = random.Random(seed)
    pairs = zip(draw.sample(rows, size), draw.sample(others, size), strict=True)
    return [
        Row(replace(other.comment, text=row.comment.text), NEUTRAL)
        for row, other in pairs
        if other.comment.claim != row.comment.claim
    ]


def short_arc(split):
    """Give the shorter half of its comments, which teach as much in less time."""
    return [row for row in corpus("arc", split) if len(row.comment.text.split()) <= 90]


def train_rows(stage):
    ibmcs, targets, perspectrum, argkp = (
        corpus(name, "train") for name in ("ibmcs", "ibmcs_targets", "perspectrum", "argkp")
    )
    own, arc = written("train", stage), short_arc("train")
    mismatches = [
        (perspectrum, argkp + ibmcs, 90),
        (argkp, targets, 50),
        (own, perspectrum, 60),
        (own, targets, 80),
        (arc[:1250], perspectrum, 30),
    ]
    strays = [row for rows, others, size in mismatches for row in off_topic(rows, others, size, stage)]
    if stage == 1:
        arguments = ibmcs[:300] + targets[300:700] + perspectrum[:800] + argkp[:300]
        return arc[:1250] + arguments + own + replies("train", stage, 3) + strays
    # Further rows of the earlier stages' kinds keep it from forgetting them.
    tweets, answers = corpus("semeval", "train"), replies("train", stage, 1)
    if stage == 2:
        arguments = ibmcs[700:800] + perspectrum[800:1000] + argkp[300:400]
        return tweets[:1400] + arc[1250:1500] + arguments + own[::5] + answers + strays[::3]
    longer = [row for row in corpus("arc", "train") if 90 < len(row.comment.text.split()) <= 110]
    arguments = ibmcs[800:860] + perspectrum[1000:1100]
    return (
        paragraphs(stage) + arc[1500:] + longer[:80] + tweets[1400:1500] + arguments + own[::3] + answers + strays[::8]
    )


def examples(rows, draw=None):
    signal = TunedGap.of("en")
    return [signal.examples([one], [label], None if is_reply else draw, WEIGHTS)[0] for one, label, is_reply in rows]


@cache
def trained(stage):
    """Give the adapter after a stage."""
    model, start = (
        Scorer.from_pretrained(BASE, revision=REVISION, dtype="bfloat16"),
        trained(stage - 1) if stage > 1 else None,
    )
    validation = short_arc("validation")[:60] + corpus("perspectrum", "validation")[:50] + written("validation", 0)[::2]
    epoch = examples(train_rows(stage), random.Random(stage))
    training = Training(learning_rate=LEARNING_RATES[stage], checks=1, seed=stage)
    return TunedGap.of("en").trained(model, [epoch], examples(validation), training, start)[0].content


def main():
    folder, weights = shipped.FOLDER / NAME, Path(hf_hub_download(BASE, "model.safetensors", revision=REVISION))
    with weights.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    topics = {shipped.topic_words(row.comment.claim) for stage in LEARNING_RATES for row in train_rows(stage)}
    record = {"base": BASE, "base_size": weights.stat().st_size, "base_sha256": checksum, "corpora": CORPORA}
    record["topics"] = sorted(topics - {""})
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in (
        trained(max(LEARNING_RATES)).files() | {shipped.RECORD_FILE: json.dumps(record).encode() + b"\n"}
    ).items():
        (folder / name).write_bytes(content)


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("connectives").setLevel(logging.INFO)
    main()
