"""The English items of Ruby et al. (2023), and their tables of agreement."""

import csv

from connectives.dataset_scripts.config import AGREEMENT, SO_BUT, Card, Config
from connectives.dataset_scripts.readers import DATA, ExternalReader, Reader, Record, Source, read_table, translate
from connectives.dataset_scripts.rows import SO_BUT_LABELS, Row, item_id
from connectives.dataset_scripts.sources import Copy, Upstream
from connectives.errors import InputError
from connectives.files import digest
from connectives.text import split_target

AUTHORS = "Ruby et al. (2023)"
ORIGINAL_FILE = "ambiguous_relations.csv"


class Agreement(Reader):
    """Tables 8 and 9 of the paper."""

    def records(self, source: Source) -> list[Record]:
        return [Record("test", row) for row in _agreement_table()]


class Original(ExternalReader):
    """The authors' 22 English pairs, joined to their Table 8 by position."""

    CORPUS = "en_original"
    LAYOUTS = ((ORIGINAL_FILE,),)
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
                "Use an unchanged copy, or evaluate items of your own with `data=`."
            )
        table = {(row["pair"], row["label"]): row for row in _agreement_table() if row["language"] == "en"}
        records = []
        for index, (context, target, label) in enumerate(items):
            pair = index // 2 + 1
            pair_id = f"ruby{pair:02}"
            arg1, arg2 = split_target(target)
            fields = {
                "id": item_id(pair_id, label),
                "pair_id": pair_id,
                "scenario_id": pair_id,
                "context": context,
                "arg1": arg1,
                "arg2": arg2,
                "label": label,
                "source": AUTHORS,
                **{column: table[pair, label][column] for column in ("participants", "agreement")},
            }
            records.append(Record("test", fields))
        return records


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


CONFIGS = [
    Config(
        "agreement",
        "Tables 8 and 9 of Ruby et al.",
        AGREEMENT,
        Agreement,
        Card.read("agreement"),
        SO_BUT_LABELS,
        origin="people",
        license="apache-2.0",
    ),
    Config(
        "en_original",
        "The 22 English pairs of Ruby et al.",
        SO_BUT,
        Original,
        Card.read("en_original"),
        SO_BUT_LABELS,
        origin="people",
        license="cc-by-nc-sa-4.0",
    ),
]
