"""The tweets of SemEval-2016 task 6 (Mohammad et al. 2016), as TweetEval splits them."""

from dataclasses import replace

from connectives.errors import InputError
from ..config import TARGET_STANCE, Card, Config
from ..readers import REMEDY, External, Record, Release, read_text, translate
from ..rows import THREE_WAY_LABELS
from ..sources import Copy, Upstream

TARGETS = {
    "abortion": "the legalization of abortion",
    "atheism": "atheism",
    "climate": "the view that climate change is a real concern",
    "feminist": "the feminist movement",
    "hillary": "Hillary Clinton",
}
LABELS = {"1": 0, "2": 1, "0": 2}
SPLITS = {"train": "train", "val": "validation", "test": "test"}
FILES = tuple(f"{topic}/{split}_{part}.txt" for topic in TARGETS for split in SPLITS for part in ("text", "labels"))
UPSTREAM = Upstream(
    "cardiffnlp/tweeteval", "4fbd22cd78421f05b1ecdb4fc5725bc7a7bd8f66", dict.fromkeys(FILES), "datasets/stance/"
)
RELEASE = Release("semeval", (2620, 294, 1249), "a3a7e187cc5b", "40bed0558175")


def parse(copy: Copy) -> list[Record]:
    records = []
    for topic, target in TARGETS.items():
        for name, split in SPLITS.items():
            tweets = read_text(copy, f"{topic}/{name}_text.txt").rstrip().split("\n")
            labels = read_text(copy, where := f"{topic}/{name}_labels.txt").split()
            if len(tweets) != len(labels):
                raise InputError(f"{where} in {copy.place} lacks a label for each of its tweets. {REMEDY}")
            for number, (tweet, label) in enumerate(zip(tweets, labels, strict=True), 1):
                fields = {"id": f"{topic}-{name}-{number}", "topic": topic, "target": target, "premise": tweet.strip()}
                records.append(Record(split, {**fields, "label": translate(LABELS, label, where)}))
    return RELEASE.verified(records, copy)


SCHEMA, READER = replace(TARGET_STANCE, labels=THREE_WAY_LABELS), External("semeval", parse, [FILES], UPSTREAM)
SUMMARY, CARD = "Tweets on five targets, with neutral ones", Card.read("semeval")
CONFIGS = [Config("semeval", SUMMARY, SCHEMA, READER, CARD, "other", redistributable=False)]
