"""The UKP Sentential Argument Mining Corpus (Stab et al. 2018), from the user's own copy."""

import csv
import hashlib
from functools import partial

from connectives.errors import InputError
from ..builder import STANCE_FEATURES, Config, CorpusBuilder, Examples, features_of
from ..readers import REMEDY, read_table, translate
from ..rows import STANCE_COLUMNS, THREE_WAY_LABELS, stance_row
from ..sources import Copy

TOPICS = "abortion cloning death_penalty gun_control marijuana_legalization minimum_wage nuclear_energy school_uniforms"
CLAIMS = {topic: f"{topic.replace('_', ' ').capitalize()} should be permitted." for topic in TOPICS.split()}
CLAIMS["marijuana_legalization"] = "Marijuana should be legalized."
REQUEST_URL = "https://tudatalib.ulb.tu-darmstadt.de/handle/tudatalib/2345"
COLUMNS = ("sentenceHash", "sentence", "annotation", "set")
LABELS = {"Argument_against": 0, "Argument_for": 1, "NoArgument": 2}
SETS = {"train": "train", "val": "validation", "test": "test"}
# Schiller et al. (2021). The other five topics are train.
CROSS_TOPIC_SPLITS = {"death_penalty": "validation", "gun_control": "test", "school_uniforms": "test"}
RELEASE_SIZES = ((7991, 892, 2256), (7987, 892, 2256))
DROPPED = (
    "This config drops argmin's 14,352 rows that are no argument, so its figures are not comparable with those on "
    "three labels. argmin_three_way keeps them.",
)
THREE_WAY = features_of(STANCE_COLUMNS, THREE_WAY_LABELS)


class Argmin(CorpusBuilder):
    BUILDER_CONFIGS = (
        Config(name="argmin", summary="Web sentences on eight topics", features=STANCE_FEATURES, notes=DROPPED),
        Config(name="argmin_cross_topic", summary="Argmin, split by topic", features=STANCE_FEATURES, notes=DROPPED),
        Config(name="argmin_three_way", summary="Argmin by topic, with neutral sentences", features=THREE_WAY),
    )
    SPLITS = ("train", "validation", "test")
    LAYOUTS = (tuple(f"{topic}.tsv" for topic in CLAIMS),)
    UPSTREAM = REQUEST_URL

    @staticmethod
    def _generate_examples(config: Config, copy: Copy, split: str) -> Examples:
        lines, labels = [], len(config.labels)
        for topic in CLAIMS:
            table = read_table(copy, f"{topic}.tsv", COLUMNS, delimiter="\t", quoting=csv.QUOTE_NONE)
            for number, (where, row) in enumerate(table, start=1):
                if translate(LABELS, row["annotation"], where) < labels:
                    own = translate(SETS, row["set"], where)
                    its_split = own if config.name == "argmin" else CROSS_TOPIC_SPLITS.get(topic, "train")
                    ours = {"id": f"{topic}-{number}", "topic": topic.replace("_", " "), "claim": CLAIMS[topic]}
                    lines.append(row | ours | {"premise": row["sentence"], "split": its_split, "where": where})
        _check(lines, copy)
        if split not in {row["split"] for row in lines}:
            raise InputError(f"{copy.place} has no arguments for {split}. {REMEDY}")
        for position, row in enumerate(lines):
            if row["split"] == split:
                yield row["id"], stance_row(label=LABELS[row["annotation"]], position=position, **row)


def _check(lines: list[dict[str, str]], copy: Copy) -> None:
    """Refuse a copy that lacks sentences, and note how any other differs from the release."""
    missing = [row["where"] for row in lines if row["sentence"].strip() in ("", "-")]
    if missing and len(missing) == len(lines):
        raise InputError(
            f"The sentences are missing from {copy.place}: it is the release with annotations only. "
            f"Request the full corpus at {REQUEST_URL}."
        )
    if missing:
        raise InputError(
            f"{missing[0]} has no sentence; {len(missing):,} of {len(lines):,} are missing. "
            f"Fill in or delete those lines, or request the full corpus at {REQUEST_URL}."
        )
    md5 = partial(hashlib.md5, usedforsecurity=False)
    if changed := sum(md5(row["sentence"].encode()).hexdigest() != row["sentenceHash"] for row in lines):
        copy.differences.add(f"{changed} sentences in {copy.place} do not match their sentenceHash")
    sets = [row["set"] for row in lines if row["annotation"] != "NoArgument"]
    if (sizes := tuple(map(sets.count, SETS))) not in RELEASE_SIZES:
        counts = f"{sizes} train, validation and test arguments"
        copy.differences.add(f"{copy.place} has {counts}, but the full release has {RELEASE_SIZES[0]}")
