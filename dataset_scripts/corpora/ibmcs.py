"""IBM Claim Stance (Bar-Haim et al. 2017), as IBM's single file or as the Hub's train.csv and test.csv."""

from connectives.errors import InputError
from ..builder import STANCE_FEATURES, Config, CorpusBuilder, Examples, features_of
from ..readers import DATA, REMEDY, Release, read_table, translate
from ..rows import STANCE_LABELS, TARGET_COLUMNS, stance_row
from ..sources import Copy, Upstream

COLUMNS = ("topicId", "claims.claimId", "claims.claimCorrectedText", "claims.stance")
# The tenth of IBM's train rows that Stodden et al. (2023) held out.
VALIDATION_IDS = DATA / "ibmcs_validation_ids.txt"
TARGET_FEATURES = features_of(TARGET_COLUMNS, STANCE_LABELS)


class Ibmcs(CorpusBuilder):
    BUILDER_CONFIGS = (
        Config(name="ibmcs", summary="Debate motions and claims from Wikipedia", features=STANCE_FEATURES),
        Config(name="ibmcs_targets", summary="Ibmcs, with each motion's target in its place", features=TARGET_FEATURES),
    )
    SPLITS = ("train", "validation", "test")
    RELEASES = (
        Release("ibmcs", (935, 104, 1355), "9503343cdb2f", "585e0fb966cd"),
        Release("ibmcs_targets", (935, 104, 1355), "38e1a10a7868", "beb26097b7f1"),
    )
    LAYOUTS = (("claim_stance_dataset_v1.csv",), ("train.csv", "test.csv"))
    UPSTREAM = Upstream("ibm-research/claim_stance", "ec4e2c2ec3e0c70087c67a28a7bce58b682b8109", LAYOUTS[1], hub=True)

    @staticmethod
    def _generate_examples(config: Config, copy: Copy, split: str) -> Examples:
        held_out, targets = set(VALIDATION_IDS.read_text(encoding="utf-8").split()), "target" in config.features
        columns = (*COLUMNS, "topicTarget", "topicSentiment") if targets else (*COLUMNS, "topicText")
        lines = [(name, *line) for name in copy.files for line in read_table(copy, name, columns)]
        if odd := [where for _, where, row in lines if not row["topicId"].isdecimal()]:
            raise InputError(f"{odd[0]} has a topicId that is not a number. {REMEDY}")
        for position, (name, where, row) in enumerate(sorted(lines, key=lambda line: int(line[2]["topicId"]))):
            id, label = row["claims.claimId"], translate({"CON": 0, "PRO": 1}, row["claims.stance"], where)
            # To support the motion "ban gambling" is to attack its target, "gambling".
            if targets and translate({"1": False, "-1": True}, row["topicSentiment"], where):
                label = 1 - label
            if split == ("validation" if id in held_out else row.get("split", name.removesuffix(".csv"))):
                texts = {"topic": row["topicId"], "premise": row["claims.claimCorrectedText"]}
                texts |= {"target": row["topicTarget"]} if targets else {"claim": row["topicText"]}
                yield id, stance_row(id=id, label=label, position=position, **texts)
