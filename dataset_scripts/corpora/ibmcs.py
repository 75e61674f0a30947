"""IBM Claim Stance (Bar-Haim et al. 2017), as IBM's single file or as the Hub's train.csv and test.csv."""

from functools import partial
from typing import ClassVar

from connectives.dataset_scripts.config import STANCE, TARGET_STANCE, Card, Config
from connectives.dataset_scripts.readers import DATA, REMEDY, ExternalReader, Record, Release, read_table, translate
from connectives.dataset_scripts.rows import STANCE_LABELS, Row
from connectives.dataset_scripts.sources import Copy, Upstream
from connectives.errors import InputError

COLUMNS = ("topicId", "claims.claimId", "claims.claimCorrectedText", "claims.stance")
LABELS = {"CON": 0, "PRO": 1}
# Whether the motion is in favour of its target.
SENTIMENTS = {"1": True, "-1": False}
SPLITS = {"train": "train", "test": "test"}
# The tenth of IBM's train rows that Stodden et al. (2023) held out.
VALIDATION_IDS = DATA / "ibmcs_validation_ids.txt"


class Ibmcs(ExternalReader):
    CORPUS = "ibmcs"
    LAYOUTS = (("claim_stance_dataset_v1.csv",), ("train.csv", "test.csv"))
    UPSTREAM = Upstream(
        "ibm-research/claim_stance",
        "ec4e2c2ec3e0c70087c67a28a7bce58b682b8109",
        {"train.csv": None, "test.csv": None},
        on_hub=True,
    )
    RELEASE = Release((935, 104, 1355), "9503343cdb2f", "585e0fb966cd")
    TOPIC_COLUMNS: ClassVar[tuple[str, ...]] = ("topicText",)

    def _parse(self, copy: Copy) -> list[Record]:
        held_out = set(VALIDATION_IDS.read_text(encoding="utf-8").split())
        records = []
        for name in copy.files:
            for where, row in read_table(copy, name, (*COLUMNS, *self.TOPIC_COLUMNS)):
                if not row["topicId"].isdecimal():
                    raise InputError(f"{where} has the topicId {row['topicId']!r}, which is not a number. {REMEDY}")
                split = translate(SPLITS, row.get("split", name.removesuffix(".csv")), where)
                fields = {
                    "id": row["claims.claimId"],
                    "topic": row["topicId"],
                    "premise": row["claims.claimCorrectedText"],
                    **self._stance(row, translate(LABELS, row["claims.stance"], where), where),
                }
                records.append(Record("validation" if fields["id"] in held_out else split, fields))
        self.RELEASE.verify(records, self.CORPUS, copy.place, self._warn_of_altered_copy)
        return sorted(records, key=lambda record: int(record.fields["topic"]))

    def _stance(self, row: dict[str, str], label: int, where: str) -> Row:
        return {"claim": row["topicText"], "label": label}


class Targets(Ibmcs):
    """The stance towards what a motion is about: to support "ban gambling" is to attack "gambling"."""

    RELEASE = Release((935, 104, 1355), "38e1a10a7868", "beb26097b7f1")
    TOPIC_COLUMNS = ("topicTarget", "topicSentiment")

    def _stance(self, row: dict[str, str], label: int, where: str) -> Row:
        in_favour = translate(SENTIMENTS, row["topicSentiment"], where)
        return {"target": row["topicTarget"], "label": label if in_favour else 1 - label}


_config = partial(Config, card=Card.read("ibmcs"), labels=STANCE_LABELS, origin="people", license="cc-by-sa-3.0")
CONFIGS = [
    _config("ibmcs", "Debate motions and claims from Wikipedia", STANCE, Ibmcs),
    _config("ibmcs_targets", "Ibmcs, with each motion's target in its place", TARGET_STANCE, Targets),
]
