"""*So* against *but* in Egyptian Arabic Wikipedia, as the miner finds them."""

import json
from collections.abc import Iterator
from dataclasses import replace

from connectives.errors import InputError
from ..config import CHOICE, Card, Config
from ..mining import Text, mine_texts
from ..readers import REMEDY, External, Record, read_text, verify
from ..sources import Copy, Upstream

FILES = tuple(f"wiki_{number:02}" for number in range(27))
SO, BUT = "عشان كده", "لكن"
CONNECTIVES = ("|".join(f"{first} {second}" for first in ("عشان", "علشان") for second in ("كده", "كدا", "كدة")), BUT)
UPSTREAM = Upstream(
    "motazsaad/arzWikiExtracts", "942cbb8acfcde3f1db753494f4ba55d55a2e17ac", dict.fromkeys(FILES), "20181020/AA/"
)


def parse(copy: Copy) -> list[Record]:
    articles = list(_articles(copy))
    verify(copy, "arz_wiki", articles, "1d0b2b5d5f78")
    # This saves time at every load: each "so" has these letters, and each "but" comes from an article with a "so".
    likely = (article for article in articles if "شان" in "".join(article.pieces))
    return [Record("test", fields) for fields in mine_texts(likely, CONNECTIVES, balance=True, fixed=True).fields]


def _articles(copy: Copy) -> Iterator[Text]:
    for name in FILES:
        for number, line in enumerate(read_text(copy, name).split("\n"), start=1):
            if not line.strip():
                continue
            try:
                article = json.loads(line)
                text = Text(article["id"], article["url"], [article["text"]])
            except (ValueError, LookupError, TypeError) as error:
                raise InputError(f"Line {number} of {name} in {copy.place} is not an article. {REMEDY}") from error
            yield text


CONFIGS = [
    Config(
        "arz_wiki",
        "So against but in Egyptian Arabic Wikipedia",
        replace(CHOICE, labels=(SO, BUT)),
        External("arz_wiki", parse, [FILES], UPSTREAM),
        Card.read("arz_wiki"),
        "cc-by-sa-4.0",
        language="arz",
        notes=("A rule found these items in Wikipedia, which a model may have seen in training.",),
    ),
]
