"""Our own so/but scenarios, with a config for each language that they are written in."""

from functools import partial

from connectives.files import read_yaml
from ..config import SO_BUT, Card, Config
from ..readers import DATA, Record
from ..rows import item_id

SCENARIOS = DATA / "scenarios.yaml"


def read(language: str) -> list[Record]:
    """Cross each scenario's two contexts with its two Arg2s."""
    records = []
    for scenario in read_yaml(SCENARIOS):
        text = scenario[language]
        about = {"reasoning": scenario["reasoning"], "domain": scenario["domain"], "language": language}
        for arg2_number, arg2 in enumerate(text["arg2s"], start=1):
            pair_id = f"{scenario['id']}-{arg2_number}"
            for context_number, context in enumerate(text["contexts"], start=1):
                label = int(context_number == arg2_number)
                ids = {"id": item_id(pair_id, label), "pair_id": pair_id, "scenario_id": scenario["id"]}
                texts = {"context": context, "arg1": text["arg1"], "arg2": arg2}
                records.append(Record("test", ids | texts | about | {"label": label, "source": "model-written"}))
    return sorted(records, key=lambda record: record.fields["id"])


def config(language: str, called: str) -> Config:
    summary, card = f"So/but items in {called}, model-written", Card.read("en_arz")
    return Config(language, summary, SO_BUT, partial(read, language), card, "apache-2.0", language, model_written=True)


CONFIGS = [config("en", "English"), config("arz", "Egyptian Arabic")]
