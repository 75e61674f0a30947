"""Readers' comments on newspaper debates (Habernal et al. 2018), as Hanselowski et al. (2018) arranged them."""

from connectives.errors import InputError
from connectives.files import digest
from ..builder import Config, CorpusBuilder, Examples, features_of
from ..readers import REMEDY, Release, read_table, translate
from ..rows import STANCE_COLUMNS, THREE_WAY_LABELS, stance_row
from ..sources import Copy, Upstream

BODIES, *STANCES = SHA256 = {
    "arc_bodies.csv": "a13f62cf28248e00a7ccaba8be3c29619eac2f1185465ff83158e0fafa1235d1",
    "arc_stances_train.csv": "fde51ffbd30ae9f09118e48d289241a0f08f623d9c361e60e4220fe8c3c46f49",
    "arc_stances_test.csv": "2390dc812b55a24b850d84f9afebccd938b6d076e27295e8e50643fbfeaebf01",
}
COMMIT = "6446c4459b520b7f7713bc66117917e341d899dc"
SUMMARY = "Comments on newspaper debates, with neutral ones"


class Arc(CorpusBuilder):
    BUILDER_CONFIGS = (Config(name="arc", summary=SUMMARY, features=features_of(STANCE_COLUMNS, THREE_WAY_LABELS)),)
    SPLITS = ("train", "validation", "test")
    RELEASES = (Release("arc", (3044, 439, 965), "9fd8b925af21", "92bbaa98119d"),)
    LAYOUTS = (tuple(SHA256),)
    UPSTREAM = Upstream("UKPLab/coling2018_fake-news-challenge", COMMIT, SHA256, "data/fnc-1/corpora/ARC/")

    @staticmethod
    def _generate_examples(config: Config, copy: Copy, split: str) -> Examples:
        bodies = {row["Body ID"]: row["articleBody"] for _, row in read_table(copy, BODIES, ("Body ID", "articleBody"))}
        lines = [line for name in STANCES for line in read_table(copy, name, ("Headline", "Body ID", "Stance"))]
        related = sorted((one for one in lines if one[1]["Stance"] != "unrelated"), key=lambda one: one[1]["Body ID"])
        for position, (where, row) in enumerate(related):
            id, claim = row["Body ID"], row["Headline"].strip()
            if id not in bodies:
                raise InputError(f"{where} names the comment {id}, which {BODIES} lacks. {REMEDY}")
            # The files' own split has nearly every claim on both sides, so a claim's hash places it.
            if split == {0: "test", 1: "test", 2: "validation"}.get(int(digest(claim), 16) % 10, "train"):
                label = translate({"disagree": 0, "agree": 1, "discuss": 2}, row["Stance"], where)
                texts = {"topic": claim, "claim": claim, "premise": bodies[id].strip()}
                yield id, stance_row(id=id, label=label, position=position, **texts)
