"""The bundled stance `sample`: model-written claims and premises for demos and tests."""

from itertools import count

from connectives.files import digest, read_yaml
from ..builder import STANCE_FEATURES, Config, CorpusBuilder, Examples
from ..readers import DATA
from ..rows import STANCE_LABELS, stance_row
from ..sources import Copy


class Sample(CorpusBuilder):
    BUILDER_CONFIGS = (
        Config(name="sample", summary="Model-written pairs for demos, not a benchmark", features=STANCE_FEATURES),
    )
    SPLITS = ("train", "validation", "test")

    @staticmethod
    def _generate_examples(config: Config, copy: Copy, split: str) -> Examples:
        positions = count()
        for topic in read_yaml(DATA / "sample.yaml"):
            # Ordered by hash, so that neither id nor position tells the label.
            premises = sorted(((one, n) for n, name in enumerate(STANCE_LABELS) for one in topic[name]), key=digest)
            for number, ((premise, label), position) in enumerate(zip(premises, positions, strict=False), start=1):
                if topic["split"] == split:
                    id, texts = f"{topic['topic']}-{number:02}", {"topic": topic["topic"], "claim": topic["claim"]}
                    yield id, stance_row(id=id, premise=premise, label=label, position=position, **texts)
