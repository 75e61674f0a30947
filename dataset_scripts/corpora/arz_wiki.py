"""*So* against *but* in Egyptian Arabic Wikipedia, as the miner finds them."""

import json

from connectives.errors import InputError
from ..builder import Config, CorpusBuilder, Examples, features_of
from ..mining import Text, mine_texts
from ..readers import REMEDY, read_text, verify
from ..rows import CHOICE_COLUMNS, choice_row
from ..sources import Copy, Upstream

FILES = tuple(f"wiki_{number:02}" for number in range(27))
SO, BUT = "عشان كده", "لكن"
CONNECTIVES = ("|".join(f"{first} {second}" for first in ("عشان", "علشان") for second in ("كده", "كدا", "كدة")), BUT)
SUMMARY, FEATURES = "So against but in Egyptian Arabic Wikipedia", features_of(CHOICE_COLUMNS)
NOTE = "A rule found these items in Wikipedia, which a model may have seen in training."


class ArzWiki(CorpusBuilder):
    BUILDER_CONFIGS = (
        Config(name="arz_wiki", summary=SUMMARY, features=FEATURES, options=(SO, BUT), language="arz", notes=(NOTE,)),
    )
    SPLITS = ("test",)
    LAYOUTS = (FILES,)
    UPSTREAM = Upstream("motazsaad/arzWikiExtracts", "942cbb8acfcde3f1db753494f4ba55d55a2e17ac", FILES, "20181020/AA/")

    @staticmethod
    def _generate_examples(config: Config, copy: Copy, split: str) -> Examples:
        lines = [line for name in FILES for line in read_text(copy, name).split("\n") if line.strip()]
        try:
            articles = [Text(one["id"], one["url"], [one["text"]]) for one in map(json.loads, lines)]
        except (ValueError, LookupError, TypeError) as error:
            raise InputError(f"A line in {copy.place} is not an article ({error!r}). {REMEDY}") from error
        verify(copy, "arz_wiki", articles, "1d0b2b5d5f78")
        # This saves time at every load: each "so" has these letters, and each "but" comes from an article with a "so".
        likely = (article for article in articles if "شان" in "".join(article.pieces))
        for fields in mine_texts(likely, CONNECTIVES, balance=True, fixed=True).fields:
            yield fields["id"], choice_row(**fields)
