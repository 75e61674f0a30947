"""The configs of `ambiguous_implicit_relations`: our scenarios, the items of Ruby et al. (2023) and their tables."""

import csv
from typing import Any

import yaml

from connectives.dataset_scripts.base import CorpusBuilder, ExternalCorpusBuilder, Record, Source
from connectives.dataset_scripts.digests import digest
from connectives.dataset_scripts.download import Upstream
from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.masking import split_target
from connectives.dataset_scripts.parsing import read_table, translate
from connectives.dataset_scripts.paths import DATA
from connectives.dataset_scripts.rows import SO_BUT_LABELS, Row, so_but_row
from connectives.dataset_scripts.sources import LAYOUTS, Copy

SCENARIOS = DATA / "scenarios.yaml"
AUTHORS = "Ruby et al. (2023)"
[[ORIGINAL_FILE]] = LAYOUTS["en_original"]


class Scenarios(CorpusBuilder):
    """`en` and `arz`: each scenario's two contexts crossed with its two Arg2s."""

    def _records(self, source: Source) -> list[Record]:
        records = []
        for scenario in yaml.safe_load(SCENARIOS.read_text(encoding="utf-8")):
            text = scenario[self.spec.language]
            for arg2_number, arg2 in enumerate(text["arg2s"], start=1):
                pair_id = f"{scenario['id']}-{arg2_number}"
                for context_number, context in enumerate(text["contexts"], start=1):
                    label = int(context_number == arg2_number)
                    fields = {
                        "id": _item_id(pair_id, label),
                        "pair_id": pair_id,
                        "scenario_id": scenario["id"],
                        "context": context,
                        "arg1": text["arg1"],
                        "arg2": arg2,
                        "label": label,
                        "reasoning": scenario["reasoning"],
                        "domain": scenario["domain"],
                        "language": self.spec.language,
                        "source": "model-written",
                    }
                    records.append(Record("test", fields))
        return sorted(records, key=lambda record: record.fields["id"])


class Agreement(CorpusBuilder):
    """Tables 8 and 9 of the paper."""

    def _records(self, source: Source) -> list[Record]:
        return [Record("test", row) for row in _agreement_table()]

    def _row(self, fields: dict[str, Any], position: int) -> Row:
        return fields


class Original(ExternalCorpusBuilder):
    """The authors' 22 English pairs, joined to their Table 8 by position."""

    CORPUS = "en_original"
    UPSTREAM = Upstream(
        "RubyCL/AmbiguousIDRs",
        "5e1c0a0025bbed856e8b42459b853a71e74445ac",
        {ORIGINAL_FILE: "bcf62ade2f3cb9e79e470ed418506efb341ccbdc048b1869052ea3e2925fa38c"},
        folder="data/",
    )
    ITEMS_DIGEST = "f3abbef85926"

    def _parse(self, copy: Copy) -> list[Record]:
        labels = {name.capitalize(): label for label, name in enumerate(SO_BUT_LABELS)}
        items = [
            (row["Context"].strip(), row["Target"].strip(), translate(labels, row["Relation"].strip(), where))
            for where, row in read_table(copy, ORIGINAL_FILE, ("Context", "Target", "Relation"))
        ]
        # People judged exactly these items, and their figures must never land on others.
        if digest(items) != self.ITEMS_DIGEST:
            raise InputError(
                f"The items in {copy.place} are not the 22 pairs of {AUTHORS} in their order. "
                "Use an unchanged copy, or evaluate items of your own with --data."
            )
        table = {(row["pair"], row["label"]): row for row in _agreement_table() if row["language"] == "en"}
        records = []
        for index, (context, target, label) in enumerate(items):
            pair = index // 2 + 1
            pair_id = f"ruby{pair:02}"
            arg1, arg2 = split_target(target)
            fields = {
                "id": _item_id(pair_id, label),
                "pair_id": pair_id,
                "scenario_id": pair_id,
                "context": context,
                "arg1": arg1,
                "arg2": arg2,
                "label": label,
                "source": AUTHORS,
                "judged": {column: table[pair, label][column] for column in ("participants", "agreement")},
            }
            records.append(Record("test", fields))
        return records

    def _row(self, fields: dict[str, Any], position: int) -> Row:
        item = dict(fields)
        judged: Row = item.pop("judged")
        return so_but_row(**item) | judged


def _item_id(pair_id: str, label: int) -> str:
    """The pair's hash decides which variant is `a`, so that an id in a survey does not give the answer away."""
    return pair_id + "ab"[(int(digest(pair_id), 16) + label) % 2]


def _agreement_table() -> list[Row]:
    lines = (DATA / "agreement.csv").read_text(encoding="utf-8").splitlines()
    return [
        {
            "language": row["language"],
            "pair": int(row["pair"]),
            "label": SO_BUT_LABELS.index(row["relation"]),
            "participants": int(row["participants"]),
            "agreement": float(row["alpha"]),
            "source": f"{AUTHORS}, Table {8 if row['language'] == 'en' else 9}",
        }
        for row in csv.DictReader(lines)
    ]
