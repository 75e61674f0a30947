"""PERSPECTRUM (Chen et al. 2019): one row for each claim, cluster of perspectives and wording in the cluster."""

from connectives.errors import InputError
from ..builder import STANCE_FEATURES, Config, CorpusBuilder, Examples
from ..readers import REMEDY, Release, read_json
from ..rows import stance_row
from ..sources import Copy, Upstream

SHA256 = {
    "perspectrum_with_answers_v1.0.json": "39d0391d26ebe21efb1cc3162abcc3c4212d2eadfb07514129c3015d6f6ae1f1",
    "perspective_pool_v1.0.json": "d4d4e78c4777ea971d26546a8819aa9e02c5a68ffff45e10b40ca0cb91b43ae4",
    "dataset_split_v1.0.json": "5ba5296f6e5956c44a2fd014b15a3f7c10b9a253451162932acaf217f20cd7da",
}


class Perspectrum(CorpusBuilder):
    BUILDER_CONFIGS = (
        Config(name="perspectrum", summary="Claims and perspectives from debate websites", features=STANCE_FEATURES),
    )
    SPLITS = ("train", "validation", "test")
    RELEASES = (Release("perspectrum", (6978, 2071, 2773), "0e1ae00437c6", "c479b219e4d6"),)
    LAYOUTS = (tuple(SHA256),)
    UPSTREAM = Upstream("CogComp/perspectrum", "b42c27b85f20f2a35c0a0895698fa242ccf160ab", SHA256, "data/dataset/")

    @staticmethod
    def _generate_examples(config: Config, copy: Copy, split: str) -> Examples:
        claims, pool, splits = (read_json(copy, name) for name in SHA256)
        try:
            premises = {perspective["pId"]: perspective["text"] for perspective in pool}
            wordings = (
                (claim, number, int(cluster["stance_label_3"] == "SUPPORT"), perspective)
                for claim in claims
                for number, cluster in enumerate(claim["perspectives"], start=1)
                for perspective in cluster["pids"]
            )
            for position, (claim, number, label, perspective) in enumerate(wordings):
                if splits[topic := str(claim["cId"])] == split.replace("validation", "dev"):
                    id = f"{topic}-{number}-{perspective}"  # A perspective can stand in two clusters.
                    texts = {"topic": topic, "claim": claim["text"], "premise": premises[perspective]}
                    yield id, stance_row(id=id, label=label, position=position, **texts)
        except (KeyError, TypeError) as error:
            raise InputError(f"The files in {copy.place} are not perspectrum 1.0 ({error!r}). {REMEDY}") from error
