"""The UKP Sentential Argument Mining Corpus (Stab et al. 2018), from the user's own copy."""

import hashlib

from connectives.dataset_scripts.base import ExternalCorpusBuilder, Record, split_sizes
from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.parsing import REMEDY, UnquotedTabs, read_table, translate
from connectives.dataset_scripts.sources import ARGMIN_TOPICS, Copy

REQUEST_URL = "https://tudatalib.ulb.tu-darmstadt.de/handle/tudatalib/2345"
COLUMNS = ("sentenceHash", "sentence", "annotation", "set")
LABELS = {"Argument_against": 0, "Argument_for": 1, "NoArgument": None}
SPLITS = {"train": "train", "val": "validation", "test": "test"}
# Schiller et al. (2021). The other five topics are train.
CROSS_TOPIC_SPLITS = {"death_penalty": "validation", "gun_control": "test", "school_uniforms": "test"}
RELEASE_SIZES = ((7991, 892, 2256), (7987, 892, 2256))
CLAIMS = {topic: f"{topic.replace('_', ' ').capitalize()} should be permitted." for topic in ARGMIN_TOPICS} | {
    "marijuana_legalization": "Marijuana should be legalized."
}


class Argmin(ExternalCorpusBuilder):
    CORPUS = "argmin"

    def _download(self) -> list[Record]:
        raise InputError(
            f"{self.spec.name} needs your own copy of the corpus. Request it at {REQUEST_URL}, "
            "and name the folder or zip with --source PATH (source= in Python)."
        )

    def _parse(self, copy: Copy) -> list[Record]:
        records, missing, changed = [], [], 0
        for topic in ARGMIN_TOPICS:
            for number, (where, row) in enumerate(read_table(copy, f"{topic}.tsv", COLUMNS, UnquotedTabs), start=1):
                label = translate(LABELS, row["annotation"], where)
                if label is None:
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
        if (sizes := split_sizes(records)) not in RELEASE_SIZES:
            self._warn_of_altered_copy(
                f"{copy.place} has {sizes} train, validation and test rows, but the full release has {RELEASE_SIZES[0]}"
            )
        if self.spec.name == "argmin_cross_topic":
            records = [Record(_split_of_topic(fields["topic"]), fields) for _, fields in records]
        if 0 in split_sizes(records):
            raise InputError(f"{copy.place} has no arguments for one of train, validation and test. {REMEDY}")
        return records


def _split_of_topic(topic: str) -> str:
    return CROSS_TOPIC_SPLITS.get(topic.replace(" ", "_"), "train")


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
