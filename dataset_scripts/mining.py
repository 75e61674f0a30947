"""From running text to a choice table: find each connective between two clauses, and sample what was found."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from connectives.errors import InputError
from connectives.text import Passage, words
from .finding import Finder, paragraphs
from .rows import Row

LIMIT = 5_000
MAX_LIMIT = 100_000
TEMPLATE_WORDS = 5
MIN_GROUPS = 10


class Text(NamedTuple):
    name: str
    source: str
    pieces: Iterable[str]


@dataclass(frozen=True)
class Mined:
    fields: list[Row]
    """The arguments of `choice_row` for each item, in the order of the texts."""
    found: dict[str, int]
    """How often each option stood between two clauses, before any was dropped."""


class _Item(NamedTuple):
    rank: int
    """A hash of the item's template. Taking the lowest is a random sample in which a template counts once."""
    place: tuple[int, int, int]
    """The number of the text, that of the paragraph, and the offset."""
    option: str
    name: str
    source: str
    passage: Passage


def mine_texts(
    texts: Iterable[Text], connectives: Sequence[str], balance: bool = False, limit: int = LIMIT, fixed: bool = False
) -> Mined:
    """Sample at most `limit` items for each option from all the texts. The same texts give the same items."""
    finder = Finder(connectives, fixed)
    if len(finder.options) < 2:
        raise InputError("A choice needs two options or more. Give them in `connectives=`, as separate words.")
    if not isinstance(limit, int) or not 0 < limit <= MAX_LIMIT:
        raise InputError(f"`limit=` takes a whole number from 1 to {MAX_LIMIT:,}, not {limit!r}.")
    # More than are needed, since some turn out to share a template, and balancing prefers some to others.
    size = max(2 * limit, LIMIT)
    samples: dict[str, dict[int, _Item]] = {option: {} for option in finder.options}  # the first item of each rank
    found = dict.fromkeys(finder.options, 0)
    for number, text in enumerate(texts):
        for part, paragraph in enumerate(paragraphs(text.pieces, markup=not fixed)):
            for option, start, _, passage in finder.find(paragraph):
                found[option] += 1
                rank = int.from_bytes(hashlib.blake2b(repr(_templates(passage)[0]).encode(), digest_size=8).digest())
                item = _Item(rank, (number, part, start), option, text.name, text.source, passage)
                samples[option].setdefault(rank, item)
                if len(samples[option]) > 1.25 * size:
                    samples[option] = dict(sorted(samples[option].items())[:size])
    missing = [option for option, count in found.items() if not count]
    if len(found) - len(missing) < 2 or (balance and missing):
        raise InputError(
            f"Found no {' and no '.join(map(repr, missing))} between two clauses. "
            "Check the spelling, add others as A|B, or give more text."
        )
    options = [_distinct(sorted(sample.values())[:size]) for sample in samples.values()]
    options = _balanced(options, limit) if balance else [items[:limit] for items in options]
    return Mined(_fields(sorted((item for items in options for item in items), key=lambda item: item.place)), found)


def _templates(passage: Passage) -> list[tuple[str, ...]]:
    """What two items of one template share: the words after the gap, those before it, or all but names and numbers."""
    first, second = ([re.sub(r"\d[\d.,]*", "0", word) for word in words(arg)] for arg in passage[1:])
    sides = [("after", *second[:TEMPLATE_WORDS]), ("before", *first[-TEMPLATE_WORDS:])]
    frame = tuple("_" if word[0].isupper() and at else word for at, word in enumerate([*first, "|", *second]))
    # A sentence's first word may be a name too, but only a long frame makes that likely.
    nameless = [frame[1:]] if len(frame) > 2 * TEMPLATE_WORDS else []
    return [*(side for side in sides if len(side) > TEMPLATE_WORDS), frame, *nameless]


def _distinct(items: list[_Item]) -> list[_Item]:
    seen: set[tuple[str, ...]] = set()
    kept = []
    for item in items:
        if seen.isdisjoint(templates := _templates(item.passage)):
            kept.append(item)
        seen.update(templates)
    return kept


def _balanced(options: list[list[_Item]], limit: int) -> list[list[_Item]]:
    """As many of each option as of the rarest, from the same texts and in the same shares, as far as they have them."""
    rarest = min(options, key=len)[:limit]
    wanted = Counter(item.name for item in rarest)
    chosen = []
    for items in options:
        taken: Counter[str] = Counter()
        rounds = []
        for item in items:
            rounds.append((item.name not in wanted, taken[item.name] // (wanted[item.name] or 1)))
            taken[item.name] += 1
        chosen.append([item for _, item in sorted(zip(rounds, items, strict=True))[: len(rarest)]])
    return chosen


def _fields(items: list[_Item]) -> list[Row]:
    # An interval from resampling a few long texts would mean little.
    by_paragraph = len({item.name for item in items}) < MIN_GROUPS
    numbers: Counter[str] = Counter()
    fields = []
    for item in items:
        numbers[item.name] += 1
        group = f"{item.name}¶{item.place[1] + 1}" if by_paragraph else item.name
        names = {"id": f"{item.name}#{numbers[item.name]}", "group": group}
        fields.append({**names, **item.passage._asdict(), "answer": item.option, "source": item.source})
    return fields
