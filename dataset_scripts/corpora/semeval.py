"""The tweets of SemEval-2016 task 6 (Mohammad et al. 2016), as TweetEval splits them."""

from itertools import count, product

from connectives.errors import InputError
from ..builder import Config, CorpusBuilder, Examples, features_of
from ..readers import REMEDY, Release, read_text, translate
from ..rows import TARGET_COLUMNS, THREE_WAY_LABELS, stance_row
from ..sources import Copy, Upstream

TARGETS = {
    "abortion": "the legalization of abortion",
    "atheism": "atheism",
    "climate": "the view that climate change is a real concern",
    "feminist": "the feminist movement",
    "hillary": "Hillary Clinton",
}
PARTS = list(product(TARGETS, ("train", "val", "test")))
FILES = tuple(f"{topic}/{name}_{content}.txt" for topic, name in PARTS for content in ("text", "labels"))
FEATURES = features_of(TARGET_COLUMNS, THREE_WAY_LABELS)


class Semeval(CorpusBuilder):
    BUILDER_CONFIGS = (Config(name="semeval", summary="Tweets on five targets, with neutral ones", features=FEATURES),)
    SPLITS = ("train", "validation", "test")
    RELEASES = (Release("semeval", (2620, 294, 1249), "a3a7e187cc5b", "40bed0558175"),)
    LAYOUTS = (FILES,)
    UPSTREAM = Upstream("cardiffnlp/tweeteval", "4fbd22cd78421f05b1ecdb4fc5725bc7a7bd8f66", FILES, "datasets/stance/")

    @staticmethod
    def _generate_examples(config: Config, copy: Copy, split: str) -> Examples:
        positions = count()
        for topic, name in PARTS:
            tweets = read_text(copy, f"{topic}/{name}_text.txt").rstrip().split("\n")
            labels = read_text(copy, where := f"{topic}/{name}_labels.txt").split()
            if len(tweets) != len(labels):
                raise InputError(f"{where} in {copy.place} lacks a label for each of its tweets. {REMEDY}")
            for number, (tweet, given, position) in enumerate(zip(tweets, labels, positions, strict=False), 1):
                if split.startswith(name):
                    id, label = f"{topic}-{name}-{number}", translate({"1": 0, "2": 1, "0": 2}, given, where)
                    texts = {"topic": topic, "target": TARGETS[topic], "premise": tweet.strip()}
                    yield id, stance_row(id=id, label=label, position=position, **texts)
