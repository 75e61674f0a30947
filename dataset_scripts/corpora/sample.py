"""The bundled stance `sample`: model-written claims and premises for demos and tests."""

from connectives.files import digest, read_yaml
from ..config import STANCE, Card, Config
from ..readers import DATA, Record
from ..rows import STANCE_LABELS


def read() -> list[Record]:
    records = []
    for topic in read_yaml(DATA / "sample.yaml"):
        premises = [(premise, label) for label, name in enumerate(STANCE_LABELS) for premise in topic[name]]
        # Ordered by hash, so that neither id nor position tells the label.
        for number, (premise, label) in enumerate(sorted(premises, key=digest), start=1):
            fields = {"id": f"{topic['topic']}-{number:02}", "topic": topic["topic"], "claim": topic["claim"]}
            records.append(Record(topic["split"], fields | {"premise": premise, "label": label}))
    return records


SUMMARY = "Model-written pairs for demos, not a benchmark"
CONFIGS = [Config("sample", SUMMARY, STANCE, read, Card.read("sample"), "apache-2.0", model_written=True)]
