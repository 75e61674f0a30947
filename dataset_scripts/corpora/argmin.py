"""The UKP Sentential Argument Mining Corpus (Stab et al. 2018), from the user's own copy."""

import hashlib
from functools import partial
from typing import ClassVar

from connectives.dataset_scripts.config import STANCE, Card, Config
from connectives.dataset_scripts.readers import (
    REMEDY,
    ExternalReader,
    Record,
    UnquotedTabs,
    read_table,
    split_sizes,
    translate,
)
from connectives.dataset_scripts.rows import STANCE_LABELS, THREE_WAY_LABELS
from connectives.dataset_scripts.sources import Copy
from connectives.errors import InputError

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
CROSS_TOPIC_SPLITS = {"death_penalty": "validation", "gun_control": "test", "school_uniforms": "test"}
RELEASE_SIZES = ((7991, 892, 2256), (7987, 892, 2256))
CLAIMS = {topic: f"{topic.replace('_', ' ').capitalize()} should be permitted." for topic in ARGMIN_TOPICS} | {
    "marijuana_legalization": "Marijuana should be legalized."
}


class Argmin(ExternalReader):
    CORPUS = "argmin"
    LAYOUTS = (tuple(f"{topic}.tsv" for topic in ARGMIN_TOPICS),)
    KEPT: ClassVar[tuple[str, ...]] = STANCE_LABELS

    def _download(self) -> list[Record]:
        raise InputError(
            f"{self.name} needs your own copy of the corpus. Request it at {REQUEST_URL}, "
            "and name the folder or zip with `source=`."
        )

    def _parse(self, copy: Copy) -> list[Record]:
        records, missing, changed = [], [], 0
        for topic in ARGMIN_TOPICS:
            for number, (where, row) in enumerate(read_table(copy, f"{topic}.tsv", COLUMNS, UnquotedTabs), start=1):
                label = translate(LABELS, row["annotation"], where)
                if label >= len(self.KEPT):
                    continue
                sentence = row["sentence"]
                if sentence.strip() in ("", "-"):
                    missing.append(where)
                changed += hashlib.md5(sentence.encode(), usedforsecurity=False).hexdigest() != row["sentenceHash"]
                fields = {
                    "id": f"{topic}-{number}",
                    "topic": topic.replace("_", " "),
                    "claim": CLAIMS[topic],
                    "premise": sentence,
                    "label": label,
                }
                records.append(Record(translate(SPLITS, row["set"], where), fields))
        _require_sentences(missing, len(records), copy.place)
        if changed:
            self._warn_of_altered_copy(f"{changed} sentences in {copy.place} do not match their sentenceHash")
        arguments = [record for record in records if record.fields["label"] < len(STANCE_LABELS)]
        if (sizes := split_sizes(arguments)) not in RELEASE_SIZES:
            self._warn_of_altered_copy(
                f"{copy.place} has {sizes} train, validation and test arguments, "
                f"but the full release has {RELEASE_SIZES[0]}"
            )
        records = [Record(self._split(record), record.fields) for record in records]
        if 0 in split_sizes(records):
            raise InputError(f"{copy.place} has no arguments for one of train, validation and test. {REMEDY}")
        return records

    def _split(self, record: Record) -> str:
        return record.split


class CrossTopic(Argmin):
    def _split(self, record: Record) -> str:
        return CROSS_TOPIC_SPLITS.get(record.fields["topic"].replace(" ", "_"), "train")


class ThreeWay(CrossTopic):
    KEPT = THREE_WAY_LABELS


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


_config = partial(
    Config, schema=STANCE, card=Card.read("argmin"), origin="people", license="other", redistributable=False
)
DROPPED = (
    "This config drops argmin's 14,352 rows that are no argument, so its figures are not comparable with those on "
    "three labels. argmin_three_way keeps them."
)
CONFIGS = [
    _config("argmin", "Web sentences on eight topics", reader=Argmin, labels=STANCE_LABELS, notes=(DROPPED,)),
    _config("argmin_cross_topic", "Argmin, split by topic", reader=CrossTopic, labels=STANCE_LABELS, notes=(DROPPED,)),
    _config("argmin_three_way", "Argmin by topic, with neutral sentences", reader=ThreeWay, labels=THREE_WAY_LABELS),
]
