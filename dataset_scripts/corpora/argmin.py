"""The UKP Sentential Argument Mining Corpus (Stab et al. 2018), from the user's own copy."""

import csv
import hashlib
from dataclasses import replace
from functools import partial

from connectives.errors import InputError
from ..config import STANCE, Card, Config
from ..readers import REMEDY, External, Record, read_table, split_sizes, translate
from ..rows import STANCE_LABELS, THREE_WAY_LABELS
from ..sources import Copy

ARGMIN_TOPICS = (
    "abortion",
    "cloning",
    "death_penalty",
    "gun_control",
    "marijuana_legalization",
    "minimum_wage",
    "nuclear_energy",
    "school_uniforms",
)
REQUEST_URL = "https://tudatalib.ulb.tu-darmstadt.de/handle/tudatalib/2345"
COLUMNS = ("sentenceHash", "sentence", "annotation", "set")
LABELS = {"Argument_against": 0, "Argument_for": 1, "NoArgument": 2}
SPLITS = {"train": "train", "val": "validation", "test": "test"}
# Schiller et al. (2021). The other five topics are train.
CROSS_TOPIC_SPLITS = {"death penalty": "validation", "gun control": "test", "school uniforms": "test"}
RELEASE_SIZES = ((7991, 892, 2256), (7987, 892, 2256))
CLAIMS = {topic: f"{topic.replace('_', ' ').capitalize()} should be permitted." for topic in ARGMIN_TOPICS} | {
    "marijuana_legalization": "Marijuana should be legalized."
}
DROPPED = (
    "This config drops argmin's 14,352 rows that are no argument, so its figures are not comparable with those on "
    "three labels. argmin_three_way keeps them."
)


def parse(copy: Copy, by_topic: bool, labels: tuple[str, ...]) -> list[Record]:
    records, missing, changed = [], [], 0
    for topic in ARGMIN_TOPICS:
        rows = read_table(copy, f"{topic}.tsv", COLUMNS, delimiter="\t", quoting=csv.QUOTE_NONE)
        for number, (where, row) in enumerate(rows, start=1):
            if (label := translate(LABELS, row["annotation"], where)) >= len(labels):
                continue
            sentence = row["sentence"]
            if sentence.strip() in ("", "-"):
                missing.append(where)
            changed += hashlib.md5(sentence.encode(), usedforsecurity=False).hexdigest() != row["sentenceHash"]
            fields = {"id": f"{topic}-{number}", "topic": topic.replace("_", " "), "claim": CLAIMS[topic]}
            records.append(Record(translate(SPLITS, row["set"], where), fields | {"premise": sentence, "label": label}))
    _require_sentences(missing, len(records), copy.place)
    if changed:
        copy.differences.append(f"{changed} sentences in {copy.place} do not match their sentenceHash")
    arguments = [record for record in records if record.fields["label"] < len(STANCE_LABELS)]
    if (sizes := split_sizes(arguments)) not in RELEASE_SIZES:
        counts = f"{sizes} train, validation and test arguments"
        copy.differences.append(f"{copy.place} has {counts}, but the full release has {RELEASE_SIZES[0]}")
    if by_topic:
        records = [Record(CROSS_TOPIC_SPLITS.get(fields["topic"], "train"), fields) for _, fields in records]
    if 0 in split_sizes(records):
        raise InputError(f"{copy.place} has no arguments for one of train, validation and test. {REMEDY}")
    return records


def _require_sentences(missing: list[str], total: int, place: str) -> None:
    if missing and len(missing) == total:
        raise InputError(
            f"The sentences are missing from {place}: it is the release with annotations only. "
            f"Request the full corpus at {REQUEST_URL}."
        )
    if missing:
        raise InputError(
            f"{missing[0]} has no sentence; {len(missing):,} of {total:,} are missing. "
            f"Fill in or delete those lines, or request the full corpus at {REQUEST_URL}."
        )


def _config(name: str, summary: str, by_topic: bool, labels: tuple[str, ...]) -> Config:
    files = tuple(f"{topic}.tsv" for topic in ARGMIN_TOPICS)
    reader = External("argmin", partial(parse, by_topic=by_topic, labels=labels), [files], REQUEST_URL)
    schema, notes = replace(STANCE, labels=labels), () if "neutral" in labels else (DROPPED,)
    return Config(name, summary, schema, reader, Card.read("argmin"), "other", redistributable=False, notes=notes)


CONFIGS = [
    _config("argmin", "Web sentences on eight topics", by_topic=False, labels=STANCE_LABELS),
    _config("argmin_cross_topic", "Argmin, split by topic", by_topic=True, labels=STANCE_LABELS),
    _config("argmin_three_way", "Argmin by topic, with neutral sentences", by_topic=True, labels=THREE_WAY_LABELS),
]
