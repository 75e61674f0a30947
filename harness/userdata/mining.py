"""`mine`: from a user's running texts to a choice table."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.mining import LIMIT, Text, mine_texts
from connectives.dataset_scripts.rows import choice_row
from connectives.harness.userdata.reading import ReadOptions, Source
from connectives.harness.userdata.texts import read_texts

if TYPE_CHECKING:
    import pandas

log = logging.getLogger(__name__)

_PROGRESS_EVERY = 100_000


def mine(
    data: Source,
    connectives: Sequence[str],
    *,
    balance: bool = False,
    limit: int = LIMIT,
    max_texts: int | None = None,
    column: Mapping[str, str] | Sequence[str] = (),
    encoding: str = "utf-8",
    quoting: str | None = None,
    sheet: str | None = None,
    data_config: str | None = None,
) -> "pandas.DataFrame":
    """Find the connectives between two clauses, and return the items as a table that `run` takes as `data`.

    `data` is a file, a folder, a Hub dataset, a DataFrame, a Dataset, or any iterable of texts. Each of `connectives`
    is an option, with its spellings separated by `|`. `limit` is the most items for each option.

    >>> texts = ["The shop was full. So we went home.", "I rang them twice, but nobody came down."]
    >>> list(mine(texts, ["so", "but"])["masked"])
    ['The shop was full, [MASK] we went home.', 'I rang them twice, [MASK] nobody came down.']
    """
    import pandas

    if max_texts is not None and (not isinstance(max_texts, int) or max_texts < 1):
        raise InputError(f"`max_texts=` takes a whole number from 1, not {max_texts!r}.")
    reading = {"column": column, "encoding": encoding, "quoting": quoting, "sheet": sheet, "data_config": data_config}
    texts = _counted(islice(read_texts(data, ReadOptions.of(reading)), max_texts))
    options = [connectives] if isinstance(connectives, str) else list(connectives)
    if elided := [word for option in options for word in option.split("|") if word.strip().endswith(("'", "’"))]:
        log.warning("%r is not found where it is joined to the next word, since no other option would fit.", elided[0])
    mined = mine_texts(texts, options, balance, limit)
    kept = Counter(fields["answer"] for fields in mined.fields)
    for option, found in mined.found.items():
        if found:
            log.info("%s: found %s, kept %s.", option, f"{found:,}", f"{kept[option]:,}")
        else:
            log.warning("Found no %r between two clauses, so it is not among the table's answers.", option)
    return pandas.DataFrame([choice_row(**fields) for fields in mined.fields])


def _counted(texts: Iterable[Text]) -> Iterator[Text]:
    count = 0
    for count, text in enumerate(texts, 1):
        yield text
        if count % _PROGRESS_EVERY == 0:
            log.info("Read %s texts so far. To stop sooner, set `max_texts=`.", f"{count:,}")
    if not count:
        raise InputError("`data=` holds no text. Give text files, or a table with a column named text.")
    log.info("Read %s %s.", f"{count:,}", "text" if count == 1 else "texts")
