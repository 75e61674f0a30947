"""Which labels there are, and what people and models have written for them.

A label exists only if something declares it: a codebook, the predictions or `label=`. Anything else in a cell is
refused, so that a typing error never becomes a category.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property

import numpy as np

from connectives.errors import InputError, some_of
from ..results.statistics import Matrix
from ..stance.comments import LABELS, NEUTRAL
from ..tables.columns import DROP, Spellings, dropped_rows, label_key
from ..tables.table import UserTable, is_missing, is_number, quoted
from .estimating import DROPPED, UNLABELLED, Numbers

USUAL = ("support", "attack", "neutral")  # in the order in which users see them
MOST_LABELS = 50


def is_blank(cell: str) -> bool:
    return is_missing(cell) and LABELS.find(cell) is None  # None is neutral.


def commonest_spellings(cells: Iterable[str], key_of: "Mapping[str, str]") -> dict[str, str]:
    """Give for each key the spelling that most cells have. The order of the rows makes no difference."""
    ranked = sorted(Counter(cells).items(), key=lambda item: (item[1], item[0][:1].isupper(), item[0]))
    return {key_of[cell]: cell for cell, _ in ranked}


class LabelSet:
    """The labels' names, in the order in which they are shown, and the ways to spell each."""

    def __init__(self, declared: Sequence[str], mapping: Mapping[str, str]) -> None:
        """`mapping` is the option `label=`. A label that it maps to and that is not `declared` is added."""
        self.mapping = mapping
        self.names = [name for name in USUAL if name in declared] if set(USUAL[:2]) <= set(declared) else []
        self.names += [name for name in declared if name not in self.names]
        for value, name in mapping.items():
            if label_key(name) == DROP or self._spellings().find(name) is not None:
                continue
            if label_key(value) != label_key(name) and (near := get_close_matches(name, self.names, 1, 0.8)):
                raise InputError(f"`label=` maps {value!r} to {name!r}. Did you mean {near[0]!r}?")
            if not name:
                raise InputError(f"`label=` maps {value!r} to nothing. Name a label, or {DROP}.")
            self.names.append(name)

    def _spellings(self) -> Spellings:
        """A label such as `pro` may also be written in any usual spelling of its stance."""
        keys = list(map(label_key, self.names))
        stances = [None if is_number(key) else LABELS.find(key) for key in keys]
        usual = [LABELS.spellings[one] if one is not None and stances.count(one) == 1 else () for one in stances]
        return Spellings(
            tuple((key, *(word for word in words if word not in keys)) for key, words in zip(keys, usual, strict=True))
        )

    @cached_property
    def spellings(self) -> Spellings:
        return self._spellings()

    @cached_property
    def _meanings(self) -> dict[str, str]:
        return {label_key(value): name for value, name in self.mapping.items()}

    def find(self, cell: str) -> int | None:
        return self.spellings.find(self._meanings.get(label_key(cell), cell))

    def read(self, table: UserTable, column: str) -> Numbers:
        """Give each row's label, `UNLABELLED` or `DROPPED`, and refuse any other value."""
        table, cells = replace(table, roles={"label": column}, layout=("label",)), table.columns[column]
        keys = {cell: label_key(cell) for cell in set(cells)}
        blank = {cell for cell in keys if is_blank(cell) and self.find(cell) is None}
        labels = np.array([UNLABELLED if cell in blank else 0 for cell in cells])
        # Whoever drops "?" means the same by "n/a", unless a program has written that into every empty cell.
        drops = {DROP, "n/a"} if DROP in map(label_key, self.mapping.values()) and "" in keys else {DROP}
        typed = {cell for cell, key in keys.items() if key in drops and self.find(cell) is None}
        labels[[row for row, cell in enumerate(cells) if cell in typed] + dropped_rows(table, self.mapping)] = DROPPED
        # A spelling may be for rows that have no label yet, unless it looks like a slip for one that is there.
        unmapped = set(keys.values()) - self._meanings.keys()
        for value in self.mapping:
            if LABELS.find(value) is not None or not get_close_matches(value, unmapped, cutoff=0.8):
                table.used_options.add(f"label={value}")
        if (labels == 0).any():
            numbered = {name: name for name in self.names if is_number(name)}  # whose meaning is not in doubt
            labelled = table.without(np.flatnonzero(labels).tolist())
            labels[labels == 0] = self.spellings.read(labelled, "label", numbered | dict(self.mapping), both=False)
        return labels

    def one_hot(self, predictions: Sequence[str]) -> Matrix:
        """Give hard labels as probabilities. A row without a label has NaN."""
        found = {cell: self.find(cell) for cell in set(predictions)}
        numbers = np.array([UNLABELLED if (label := found[cell]) is None else label for cell in predictions])
        return np.take(np.vstack([np.eye(len(self.names)), np.full(len(self.names), np.nan)]), numbers, axis=0)


def predicted_names(
    table: UserTable, predictions: Sequence[str], typed: Iterable[str], mapping: Mapping[str, str]
) -> list[str]:
    """Name the labels of another tool's predictions. Our three join them where they fit, or where people typed them."""
    keys = {cell: label_key(cell) for cell in dict.fromkeys(predictions) if not is_blank(cell)}
    mapped = set(map(label_key, mapping))
    spelt = commonest_spellings((cell for cell in predictions if cell in keys), keys)
    names = [spelt[key] for key in dict.fromkeys(keys.values()) if key not in mapped]
    if len(names) > MOST_LABELS:
        raise InputError(
            f"{table.source} has {len(names):,} different predictions, such as {some_of(list(map(quoted, names)), 3)}, "
            f"and the limit is {MOST_LABELS}. Give one label for each row, or rename the column prediction."
        )
    used, others = set(map(label_key, typed)), sorted(name for name in names if LABELS.find(name) is None)
    declared = set(map(label_key, mapping.values())) - {DROP}
    if not names and len(declared) > 1 and all(LABELS.find(one) is None for one in declared | (used - mapped)):
        return []  # `label=` declares all the labels that there are.
    has_sides = not used.isdisjoint(USUAL[:2])
    stances = {LABELS.find(name) for name in names if not is_number(name)} - {None}
    # Every tool has its own order for three numbered labels.
    is_stance = (not others and str(NEUTRAL) not in spelt) or (has_sides and len(stances) == len(USUAL))
    if is_stance or not spelt.keys().isdisjoint(USUAL[:2]):
        slips = [name for name in others if get_close_matches(label_key(name), USUAL, cutoff=0.8)]
        return [*USUAL, *(name for name in others if name not in slips or label_key(name) in used)]
    if has_sides and used.isdisjoint(set(map(label_key, names)) - {*USUAL}):
        raise InputError(
            f"{table.source} has the predictions {some_of(list(map(quoted, sorted(names))), 5)}, and people's labels "
            f"are {', '.join(name for name in USUAL if name in used)}. Say what each prediction means, as in "
            f'`label={{"{min(others or names)}": "LABEL"}}`.'
        )
    return [*sorted(names), *(name for name in USUAL if name in used and name not in spelt)]


def as_probabilities(cells: Sequence[str]) -> Matrix:
    """Read a column of numbers, which may have decimal commas. An empty cell is NaN, and any other text infinite."""

    def number(cell: str) -> float:
        try:
            return float(cell.replace(",", "."))
        except ValueError:
            return np.nan if is_missing(cell) else np.inf

    return np.array(list(map(number, cells)))
