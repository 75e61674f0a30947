"""ExpliCa (Miliani et al. 2025): pairs of sentences, with people's ratings of four connectives between them."""

from connectives.errors import InputError
from connectives.text import lower_first, strip_final_punctuation
from ..builder import Config, CorpusBuilder, Examples, features_of
from ..readers import REMEDY, read_table, verify
from ..rows import CHOICE_COLUMNS, Row, choice_row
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
SUMMARY = "Sentence pairs with people's ratings of four connectives"
FEATURES = features_of((*CHOICE_COLUMNS[:-1], *(f"rating_{word}" for word in RATINGS), "source"))


class Explica(CorpusBuilder):
    BUILDER_CONFIGS = (Config(name="explica", summary=SUMMARY, features=FEATURES, options=tuple(RATINGS)),)
    SPLITS = ("test",)
    LAYOUTS = ((FILE,),)
    UPSTREAM = Upstream("Unipisa/explica", "c6ecfcada06ac126446096adb4618922938eae4e", [FILE], "data/explica/")

    @staticmethod
    def _generate_examples(config: Config, copy: Copy, split: str) -> Examples:
        items: list[Row] = []
        for where, row in read_table(copy, FILE, ("pair_id", "Sentence_A", "Sentence_B", *RATINGS.values())):
            try:
                # Rounded, so that a copy that a spreadsheet has saved holds the same ratings and the same ties.
                ratings = {word: round(float(row[column]), 6) for word, column in RATINGS.items()}
            except ValueError as error:
                raise InputError(f"{where} has a rating that is not a number. {REMEDY}") from error
            best = [word for word, rating in ratings.items() if rating == max(ratings.values())]
            first, second = strip_final_punctuation(row["Sentence_A"].strip()), row["Sentence_B"].strip()
            second = lower_first(second) if second.partition(" ")[0] in COMMON_FIRST_WORDS.split() else second
            item: Row = {"id": row["pair_id"] + "ab"[len(items) % 2], "group": row["pair_id"], "context": ""}
            item |= {"arg1": first, "arg2": second, "answer": None if best[1:] else best[0]}
            items.append(item | {f"rating_{word}": ratings[word] for word in ratings} | {"source": config.card.credit})
        verify(copy, "explica", [(split, item) for item in items], "81b6f5644009")
        yield from ((item["id"], choice_row(**item)) for item in items)
