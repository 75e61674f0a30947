"""ExpliCa (Miliani et al. 2025): pairs of sentences, with people's ratings of four connectives between them."""

from dataclasses import replace

from connectives.errors import InputError
from connectives.text import lower_first, strip_final_punctuation
from ..config import CHOICE, Card, Config
from ..readers import REMEDY, External, Record, read_table, verify
from ..sources import Copy, Upstream

FILE = "explica.csv"
RATINGS = {
    "because": "rating_anticonic_causal",
    "so": "rating_iconic_causal",
    "after": "rating_anticonic_temporal",
    "then": "rating_iconic_temporal",
}
# Every other first word of the corpus is a name. Most of those never stand inside a sentence, where `Casing` looks.
COMMON_FIRST_WORDS = (
    "A After All At Authorities Bees Dinner Health In Infectious Insects It Many My New Passengers People Poor "
    "Researchers Several Sheep Some Someone Sunlight The There This Tonight Tourists Two We Whale Whales When"
)
UPSTREAM = Upstream("Unipisa/explica", "c6ecfcada06ac126446096adb4618922938eae4e", {FILE: None}, "data/explica/")


def parse(copy: Copy) -> list[Record]:
    records: list[Record] = []
    common = set(COMMON_FIRST_WORDS.split())
    for where, row in read_table(copy, FILE, ("pair_id", "Sentence_A", "Sentence_B", *RATINGS.values())):
        try:
            # Rounded, so that a copy that a spreadsheet has saved holds the same ratings and the same ties.
            ratings = {word: round(float(row[column]), 6) for word, column in RATINGS.items()}
        except ValueError as error:
            raise InputError(f"{where} has a rating that is not a number. {REMEDY}") from error
        best = [word for word, rating in ratings.items() if rating == max(ratings.values())]
        second = row["Sentence_B"].strip()
        fields = {
            "id": f"{row['pair_id']}{'ab'[len(records) % 2]}",
            "group": row["pair_id"],
            "context": "",
            "arg1": strip_final_punctuation(row["Sentence_A"].strip()),
            "arg2": lower_first(second) if second.partition(" ")[0] in common else second,
            "answer": best[0] if len(best) == 1 else None,
            **{f"rating_{word}": rating for word, rating in ratings.items()},
            "source": "Miliani et al. (2025)",
        }
        records.append(Record("test", fields))
    verify(copy, "explica", records, "81b6f5644009")
    return records


_COLUMNS = (*CHOICE.columns[:-1], *(f"rating_{word}" for word in RATINGS), "source")
SCHEMA = replace(CHOICE, columns=_COLUMNS, labels=tuple(RATINGS))
READER, CARD = External("explica", parse, [(FILE,)], UPSTREAM), Card.read("explica")
SUMMARY = "Sentence pairs with people's ratings of four connectives"
CONFIGS = [Config("explica", SUMMARY, SCHEMA, READER, CARD, "cc-by-nc-sa-4.0")]
