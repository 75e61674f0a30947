"""The English items of Ruby et al. (2023), and their tables of agreement."""

import csv
from dataclasses import replace

from connectives.text import split_target
from ..config import SO_BUT, Card, Config
from ..readers import DATA, External, Record, read_table, translate, verify
from ..rows import SO_BUT_LABELS, item_id
from ..sources import Copy, Upstream

AUTHORS = "Ruby et al. (2023)"
FILE = "ambiguous_relations.csv"
SHA256 = "bcf62ade2f3cb9e79e470ed418506efb341ccbdc048b1869052ea3e2925fa38c"
UPSTREAM = Upstream("RubyCL/AmbiguousIDRs", "5e1c0a0025bbed856e8b42459b853a71e74445ac", {FILE: SHA256}, "data/")


def agreement() -> list[Record]:
    """Read Tables 8 and 9 of the paper."""
    records = []
    for row in csv.DictReader((DATA / "agreement.csv").read_text(encoding="utf-8").splitlines()):
        fields = {
            "language": row["language"],
            "pair": int(row["pair"]),
            "label": SO_BUT_LABELS.index(row["relation"]),
            "participants": int(row["participants"]),
            "agreement": float(row["alpha"]),
            "source": f"{AUTHORS}, Table {8 if row['language'] == 'en' else 9}",
        }
        records.append(Record("test", fields))
    return records


def parse(copy: Copy) -> list[Record]:
    """Read the authors' 22 English pairs, and join them to their Table 8 by position."""
    labels = {name.capitalize(): label for label, name in enumerate(SO_BUT_LABELS)}
    items = [
        (row["Context"].strip(), row["Target"].strip(), translate(labels, row["Relation"].strip(), where))
        for where, row in read_table(copy, FILE, ("Context", "Target", "Relation"))
    ]
    # People judged exactly these items, and their figures must never land on others.
    verify(copy, f"the 22 pairs of {AUTHORS} in their order", items, "f3abbef85926")
    table = {(row["pair"], row["label"]): row for _, row in agreement() if row["language"] == "en"}
    records = []
    for index, (context, target, label) in enumerate(items):
        pair = index // 2 + 1
        pair_id = f"ruby{pair:02}"
        arg1, arg2 = split_target(target)
        ids = {"id": item_id(pair_id, label), "pair_id": pair_id, "scenario_id": pair_id}
        texts = {"context": context, "arg1": arg1, "arg2": arg2}
        records.append(Record("test", table[pair, label] | ids | texts | {"source": AUTHORS}))
    return records


_COLUMNS = ("language", "pair", "label", "participants", "agreement", "source")
AGREEMENT = replace(SO_BUT, kind="agreement", columns=_COLUMNS, row=dict)
READER, CARD = External("en_original", parse, [(FILE,)], UPSTREAM), Card.read("en_original")
CONFIGS = [
    Config("agreement", "Tables 8 and 9 of Ruby et al.", AGREEMENT, agreement, Card.read("agreement"), "apache-2.0"),
    Config("en_original", "The 22 English pairs of Ruby et al.", SO_BUT, READER, CARD, "cc-by-nc-sa-4.0"),
]
