"""Our own so/but scenarios, with a config for each language that they are written in."""

from itertools import product

from connectives.cards import Card
from connectives.files import read_yaml
from ..builder import SO_BUT_FEATURES, Config, CorpusBuilder, Examples
from ..readers import DATA
from ..rows import item_id, so_but_row
from ..sources import Copy

SCENARIOS = DATA / "scenarios.yaml"


def config(language: str, called: str) -> Config:
    summary = f"So/but items in {called}, model-written"
    return Config(name=language, summary=summary, features=SO_BUT_FEATURES, language=language)


class Scenarios(CorpusBuilder):
    BUILDER_CONFIGS = (config("en", "English"), config("arz", "Egyptian Arabic"))
    SPLITS = ("test",)
    CARD = Card.read("en_arz")

    @staticmethod
    def _generate_examples(config: Config, copy: Copy, split: str) -> Examples:
        """Cross each scenario's two contexts with its two Arg2s."""
        rows = {}
        for scenario in read_yaml(SCENARIOS):
            text = scenario[config.language]
            about = {"reasoning": scenario["reasoning"], "domain": scenario["domain"], "language": config.language}
            for (number, arg2), (causal, context) in product(enumerate(text["arg2s"]), enumerate(text["contexts"])):
                pair_id, label = f"{scenario['id']}-{number + 1}", int(causal == number)
                ids = {"id": item_id(pair_id, label), "pair_id": pair_id, "scenario_id": scenario["id"]}
                texts = {"context": context, "arg1": text["arg1"], "arg2": arg2}
                rows[ids["id"]] = so_but_row(label=label, source="model-written", **ids, **texts, **about)
        yield from sorted(rows.items())
