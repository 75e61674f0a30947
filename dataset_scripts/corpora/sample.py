"""The bundled stance `sample`: model-written claims and premises for demos and tests."""

import yaml

from connectives.dataset_scripts.config import STANCE, Card, Config
from connectives.dataset_scripts.digests import digest
from connectives.dataset_scripts.paths import DATA
from connectives.dataset_scripts.readers import Reader, Record, Source
from connectives.dataset_scripts.rows import STANCE_LABELS


class Sample(Reader):
    def records(self, source: Source) -> list[Record]:
        records = []
        for topic in yaml.safe_load((DATA / "sample.yaml").read_text(encoding="utf-8")):
            premises = [(premise, label) for label, name in enumerate(STANCE_LABELS) for premise in topic[name]]
            # Ordered by hash, so that neither id nor position tells the label.
            for number, (premise, label) in enumerate(sorted(premises, key=digest), start=1):
                fields = {
                    "id": f"{topic['topic']}-{number:02}",
                    "topic": topic["topic"],
                    "claim": topic["claim"],
                    "premise": premise,
                    "label": label,
                }
                records.append(Record(topic["split"], fields))
        return records


CARD = Card(
    "sample",
    """\
Written and labelled by a language model for this project, and not checked by people. Each claim has five supporting
and five attacking premises, and stands in one split only. It is for demos and tests. **It is not a benchmark**: it is
small, and cleaner than real argument. Apache-2.0.
""",
    "Model-written for connectives",
)
CONFIGS = [
    Config(
        "sample",
        "Model-written pairs for demos, not a benchmark",
        STANCE,
        Sample,
        CARD,
        STANCE_LABELS,
        origin="model",
        license="apache-2.0",
    ),
]
