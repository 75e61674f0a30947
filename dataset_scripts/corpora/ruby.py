"""The English items of Ruby et al. (2023), and their tables of participants' agreement."""

import csv

from connectives.text import split_target
from ..builder import SO_BUT_FEATURES, Config, CorpusBuilder, Examples, features_of
from ..readers import DATA, read_table, translate, verify
from ..rows import SO_BUT_LABELS, Row, item_id, so_but_row
from ..sources import Copy, Upstream

AUTHORS = "Ruby et al. (2023)"
FILE = "ambiguous_relations.csv"
SHA256 = "bcf62ade2f3cb9e79e470ed418506efb341ccbdc048b1869052ea3e2925fa38c"
LABELS = {"Concessive": 0, "Causal": 1}
TABLE_FEATURES = features_of(("language", "pair", "label", "participants", "agreement", "source"), SO_BUT_LABELS)


class Agreement(CorpusBuilder):
    BUILDER_CONFIGS = (Config(name="agreement", summary=f"Tables 8 and 9 of {AUTHORS}", features=TABLE_FEATURES),)
    SPLITS = ("test",)

    @staticmethod
    def _generate_examples(config: Config, copy: Copy, split: str) -> Examples:
        for key, row in enumerate(csv.DictReader((DATA / "agreement.csv").read_text(encoding="utf-8").splitlines())):
            item = {"language": row["language"], "pair": int(row["pair"]), "label": LABELS[row["relation"].title()]}
            people = {"participants": int(row["participants"]), "agreement": float(row["alpha"])}
            yield key, item | people | {"source": f"{AUTHORS}, Table {8 if row['language'] == 'en' else 9}"}


class Original(CorpusBuilder):
    BUILDER_CONFIGS = (
        Config(name="en_original", summary=f"The 22 English pairs of {AUTHORS}", features=SO_BUT_FEATURES),
    )
    SPLITS = ("test",)
    LAYOUTS = ((FILE,),)
    UPSTREAM = Upstream("RubyCL/AmbiguousIDRs", "5e1c0a0025bbed856e8b42459b853a71e74445ac", {FILE: SHA256}, "data/")

    @staticmethod
    def _generate_examples(config: Config, copy: Copy, split: str) -> Examples:
        """Join each item to its row of Table 8, by the pair's position."""
        items = [
            (row["Context"].strip(), row["Target"].strip(), translate(LABELS, row["Relation"].strip(), where))
            for where, row in read_table(copy, FILE, ("Context", "Target", "Relation"))
        ]
        # People judged exactly these items, and their figures must never land on others.
        verify(copy, f"the 22 pairs of {AUTHORS} in their order", items, "f3abbef85926")
        tables = Agreement._generate_examples(config, copy, split)
        judged = {(row["pair"], row["label"]): row for _, row in tables if row["language"] == "en"}
        for index, (context, target, label) in enumerate(items):
            pair_id, (arg1, arg2) = f"ruby{index // 2 + 1:02}", split_target(target)
            ids: Row = {"id": item_id(pair_id, label), "pair_id": pair_id, "scenario_id": pair_id}
            texts: Row = {"context": context, "arg1": arg1, "arg2": arg2, "source": AUTHORS}
            yield ids["id"], so_but_row(**judged[index // 2 + 1, label] | ids | texts)
