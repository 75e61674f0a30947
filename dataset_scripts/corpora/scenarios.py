"""Our own so/but scenarios, with a config for each language that they are written in."""

import yaml

from connectives.dataset_scripts.config import SO_BUT, Card, Config
from connectives.dataset_scripts.paths import DATA
from connectives.dataset_scripts.readers import Reader, Record, Source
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


CARD = Card(
    "en and arz",
    """\
A scenario is one neutral Arg1, two contexts and two opposite Arg2s, crossed into two pairs:

| | First Arg2 | Second Arg2 |
|---|---|---|
| First context | causal | concessive |
| Second context | concessive | causal |

Every context and every Arg2 thus stands once with each label, and neither alone can predict it. The two languages
have the same scenarios under the same ids. The Arabic is Egyptian colloquial, with names and situations adapted.

### Model check

Eight fresh instances of the writing model answered every item without seeing the labels, among the four options that
the paper's participants had. Each got a shuffled list in one language, with one variant of each scenario, and also
judged whether the item was clear and whether its English or its Egyptian dialect was natural.

| First pass, of 480 items | Intended answer | Judged clear | Judged natural | All three |
|---|--:|--:|--:|--:|
| `en` | 480 (100%) | 459 | 442 | 425 (88.5%) |
| `arz` | 479 (99.8%) | 452 | 464 | 438 (91.3%) |

The 49 scenarios with any complaint were rewritten and checked again by eight other instances, which gave the intended
answer to all 196 items in each language. They still had complaints about 24 scenarios, whose wording was then revised
without a third check. The items were frozen before any pretrained masked LM scored them.

This is a model check, not a validation on people: a model may well read its own writing as it was meant.

### Limitations

- No person has judged the items, and no native speaker has read the Arabic. `connectives survey` runs the paper's
  validation procedure on people.
- One model wrote them all, so they may share habits of wording that other models pick up.
- The four items of a scenario are not independent. Resample whole scenarios for intervals.
- `عشان كده` has more tokens than `لكن`, so raw probabilities favour `لكن`. Compare the two items of a pair instead.
""",
    "Model-written for connectives",
)


def config(language: str, called: str) -> Config:
    summary = f"So/but items in {called}, model-written"
    return Config(language, summary, SO_BUT, Scenarios, CARD, SO_BUT_LABELS, "model", "apache-2.0", language)


CONFIGS = [config("en", "English"), config("arz", "Egyptian Arabic")]
