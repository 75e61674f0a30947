"""IBM Claim Stance (Bar-Haim et al. 2017), as IBM's single file or as the Hub's train.csv and test.csv."""

from functools import partial

from connectives.errors import InputError
from ..config import STANCE, TARGET_STANCE, Card, Config, Schema
from ..readers import DATA, REMEDY, External, Record, Release, read_table, translate
from ..sources import Copy, Upstream

COLUMNS = ("topicId", "claims.claimId", "claims.claimCorrectedText", "claims.stance")
LABELS = {"CON": 0, "PRO": 1}
# Whether the motion is in favour of its target.
SENTIMENTS = {"1": True, "-1": False}
SPLITS = {"train": "train", "test": "test"}
# The tenth of IBM's train rows that Stodden et al. (2023) held out.
VALIDATION_IDS = DATA / "ibmcs_validation_ids.txt"
LAYOUTS = [("claim_stance_dataset_v1.csv",), ("train.csv", "test.csv")]
UPSTREAM = Upstream(
    "ibm-research/claim_stance", "ec4e2c2ec3e0c70087c67a28a7bce58b682b8109", dict.fromkeys(LAYOUTS[1]), on_hub=True
)
RELEASE = Release("ibmcs", (935, 104, 1355), "9503343cdb2f", "585e0fb966cd")
TARGET_RELEASE = Release("ibmcs", (935, 104, 1355), "38e1a10a7868", "beb26097b7f1")


def parse(copy: Copy, targets: bool) -> list[Record]:
    """Read the stance towards each motion, or towards its target: to support "ban gambling" is to attack "gambling"."""
    held_out = set(VALIDATION_IDS.read_text(encoding="utf-8").split())
    columns = (*COLUMNS, "topicTarget", "topicSentiment") if targets else (*COLUMNS, "topicText")
    records = []
    for name in copy.files:
        for where, row in read_table(copy, name, columns):
            if not row["topicId"].isdecimal():
                raise InputError(f"{where} has the topicId {row['topicId']!r}, which is not a number. {REMEDY}")
            split = translate(SPLITS, row.get("split", name.removesuffix(".csv")), where)
            label = translate(LABELS, row["claims.stance"], where)
            if targets and not translate(SENTIMENTS, row["topicSentiment"], where):
                label = 1 - label
            fields = {"id": row["claims.claimId"], "topic": row["topicId"], "premise": row["claims.claimCorrectedText"]}
            fields |= {"target": row["topicTarget"]} if targets else {"claim": row["topicText"]}
            records.append(Record("validation" if fields["id"] in held_out else split, fields | {"label": label}))
    records.sort(key=lambda record: int(record.fields["topic"]))
    return (TARGET_RELEASE if targets else RELEASE).verified(records, copy)


def _config(name: str, summary: str, schema: Schema) -> Config:
    reader = External("ibmcs", partial(parse, targets="target" in schema.columns), LAYOUTS, UPSTREAM)
    return Config(name, summary, schema, reader, Card.read("ibmcs"), "cc-by-sa-3.0")


CONFIGS = [
    _config("ibmcs", "Debate motions and claims from Wikipedia", STANCE),
    _config("ibmcs_targets", "Ibmcs, with each motion's target in its place", TARGET_STANCE),
]
