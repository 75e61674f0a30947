"""Our own so/but scenarios, with a config for each language that they are written in."""

import yaml

from connectives.dataset_scripts.config import SO_BUT, Card, Config
from connectives.dataset_scripts.readers import DATA, Reader, Record, Source
from connectives.dataset_scripts.rows import SO_BUT_LABELS, item_id

SCENARIOS = DATA / "scenarios.yaml"


class Scenarios(Reader):
    """Each scenario's two contexts crossed with its two Arg2s."""

    def records(self, source: Source) -> list[Record]:
        records = []
        for scenario in yaml.safe_load(SCENARIOS.read_text(encoding="utf-8")):
            text = scenario[self.name]
            for arg2_number, arg2 in enumerate(text["arg2s"], start=1):
                pair_id = f"{scenario['id']}-{arg2_number}"
                for context_number, context in enumerate(text["contexts"], start=1):
                    label = int(context_number == arg2_number)
                    fields = {
                        "id": item_id(pair_id, label),
                        "pair_id": pair_id,
                        "scenario_id": scenario["id"],
                        "context": context,
                        "arg1": text["arg1"],
                        "arg2": arg2,
                        "label": label,
                        "reasoning": scenario["reasoning"],
                        "domain": scenario["domain"],
                        "language": self.name,
                        "source": "model-written",
                    }
                    records.append(Record("test", fields))
        return sorted(records, key=lambda record: record.fields["id"])


def config(language: str, called: str) -> Config:
    summary = f"So/but items in {called}, model-written"
    return Config(
        language, summary, SO_BUT, Scenarios, Card.read("en_arz"), SO_BUT_LABELS, "model", "apache-2.0", language
    )


CONFIGS = [config("en", "English"), config("arz", "Egyptian Arabic")]
