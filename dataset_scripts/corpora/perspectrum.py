"""PERSPECTRUM (Chen et al. 2019): one row for each claim, cluster of perspectives and wording in the cluster."""

from connectives.errors import InputError
from ..config import STANCE, Card, Config
from ..readers import REMEDY, External, Record, Release, read_json
from ..sources import Copy, Upstream

CLAIMS, POOL, SPLITS = "perspectrum_with_answers_v1.0.json", "perspective_pool_v1.0.json", "dataset_split_v1.0.json"
SPLIT_NAMES = {"train": "train", "dev": "validation", "test": "test"}
SHA256: dict[str, str | None] = {
    CLAIMS: "39d0391d26ebe21efb1cc3162abcc3c4212d2eadfb07514129c3015d6f6ae1f1",
    POOL: "d4d4e78c4777ea971d26546a8819aa9e02c5a68ffff45e10b40ca0cb91b43ae4",
    SPLITS: "5ba5296f6e5956c44a2fd014b15a3f7c10b9a253451162932acaf217f20cd7da",
}
UPSTREAM = Upstream("CogComp/perspectrum", "b42c27b85f20f2a35c0a0895698fa242ccf160ab", SHA256, "data/dataset/")
RELEASE = Release("perspectrum", (6978, 2071, 2773), "0e1ae00437c6", "c479b219e4d6")


def parse(copy: Copy) -> list[Record]:
    claims, pool, splits = (read_json(copy, name) for name in (CLAIMS, POOL, SPLITS))
    try:
        texts = {perspective["pId"]: perspective["text"] for perspective in pool}
        records = [
            Record(
                SPLIT_NAMES[splits[str(claim["cId"])]],
                {
                    "id": f"{claim['cId']}-{number}-{perspective_id}",  # A perspective can stand in two clusters.
                    "topic": str(claim["cId"]),
                    "claim": claim["text"],
                    "premise": texts[perspective_id],
                    "label": int(cluster["stance_label_3"] == "SUPPORT"),
                },
            )
            for claim in claims
            for number, cluster in enumerate(claim["perspectives"], start=1)
            for perspective_id in cluster["pids"]
        ]
    except (KeyError, TypeError) as error:
        raise InputError(f"The files in {copy.place} are not perspectrum 1.0 ({error!r}). {REMEDY}") from error
    return RELEASE.verified(records, copy)


READER, CARD = External("perspectrum", parse, [(CLAIMS, POOL, SPLITS)], UPSTREAM), Card.read("perspectrum")
CONFIGS = [Config("perspectrum", "Claims and perspectives from debate websites", STANCE, READER, CARD, "cc-by-sa-4.0")]
