"""What a labelled table shows: each group's shares, their differences, and what is still missing for them."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ..results.statistics import Matrix
from ..tables.writing import Columns
from .coding import Coding
from .estimating import (
    MOST_UNREACHED,
    UNLABELLED,
    Estimate,
    Flags,
    Rows,
    difference,
    estimate,
    holm,
    more_labels_needed,
)
from .options import SharesOptions
from .reading import CommentTable
from .sampling import rows_by

SEEN = "seen"  # in the provenance, if the predictions come from a fit that may have seen the sample


class Group(NamedTuple):
    """The comments on one claim that have the same values in the columns of `by=`."""

    claim: str
    values: tuple[str, ...]
    places: list[int]
    """Its rows in the table."""
    rows: Rows
    comments: int
    labelled: int
    """The labels that its shares rest on."""
    found: Estimate | None

    @property
    def name(self) -> str:
        return " / ".join(self.values)

    @property
    def is_counted(self) -> bool:
        return self.found is not None and bool((self.rows.labels != UNLABELLED).all())

    @property
    def is_unreached(self) -> bool:
        """Whether too many of its comments had no chance to be drawn."""
        return bool(self.rows.unreached.mean() > MOST_UNREACHED)


@dataclass(frozen=True)
class Findings:
    given: CommentTable
    coding: Coding
    probabilities: Matrix
    """A column for each label. A row without a prediction has NaN."""
    options: SharesOptions

    @cached_property
    def vanished(self) -> dict[str, list[str]]:
        return self.given.sample.vanished(self.given.frame)

    @cached_property
    def waiting(self) -> Flags:
        """The rows of the sample that lack a label. A copy is among them only if no marked row speaks for it."""
        sample, frame = self.given.sample, self.given.frame
        unlabelled = frame.is_comment & (sample.places != 0) & (self.coding.labels == UNLABELLED)
        return np.asarray(unlabelled & (sample.asked | ~np.isin(frame.copies, frame.copies[unlabelled & sample.asked])))

    @cached_property
    def unfinished(self) -> set[str]:
        """The claims whose sample is not whole. People skip the hard comments, so a part of it is no longer random."""
        return {*self.vanished, *(self.given.frame.claims[row] for row in np.flatnonzero(self.waiting).tolist())}

    @property
    def uses_model(self) -> bool:
        return SEEN not in self.given.provenance and not np.isnan(self.probabilities).all()

    @cached_property
    def groups(self) -> list[Group]:
        frame, sample, coding = self.given.frame, self.given.sample, self.coding
        guesses = self.probabilities if self.uses_model else np.zeros_like(self.probabilities)
        everything = (coding.labels, guesses, sample.places != 0, sample.chances(frame.is_comment))
        has_label, asked, groups = coding.given != UNLABELLED, sample.asked, []
        for claim, own in frame.by_claim().items():
            for values, places in sorted(rows_by(frame.groups, own).items(), key=lambda one: _natural(one[0])):
                index, sizes = np.array(places), np.ones(len(places))
                if self.options.distinct:
                    _, texts, copies = np.unique(frame.copies[index], return_inverse=True, return_counts=True)
                    sizes = 1 / copies[texts]
                labels, probabilities, drawn, chances = (column[index] for column in everything)
                rows = Rows(labels, probabilities, drawn, chances, sizes)
                is_known = labels != UNLABELLED
                used = has_label[index] if is_known.all() else asked[index] & is_known
                group = Group(claim, values, places, rows, round(sizes.sum()), int(used.sum()), None)
                if not (claim in self.unfinished or group.is_unreached or rows.labels_lacking) and (labels >= 0).any():
                    group = group._replace(found=estimate(rows, self.options.population))
                groups.append(group)
        return groups

    def shares(self) -> Columns:
        names, nothing = self.coding.names, np.full((3, len(self.coding.names)), np.nan)
        lines = [
            (group.claim, *group.values, *line, group.comments, group.labelled)
            for group in self.groups
            for line in zip(names, *np.array(group.found[:3] if group.found else nothing).tolist(), strict=True)
        ]
        return _as_columns(["claim", *self.given.by, "label", "share", "low", "high", "comments", "labelled"], lines)

    @cached_property
    def differences(self) -> Columns:
        """Compare each pair of groups that have shares. A claim's p-values are corrected together."""
        lines: list[tuple[Any, ...]] = []
        ready = [(group, group.found) for group in self.groups if group.found]
        for claim, own in rows_by([group.claim for group, _ in ready], range(len(ready))).items():
            if pairs := list(combinations((ready[place] for place in own), 2)):
                numbers = np.array([difference(first, second) for (_, first), (_, second) in pairs])
                numbers[:, 3] = holm(numbers[:, 3].ravel()).reshape(len(pairs), -1)
                lines += [
                    (claim, name, first.name, second.name, *figures)
                    for label, name in enumerate(self.coding.names)
                    for ((first, _), (second, _)), figures in zip(pairs, numbers[:, :, label].tolist(), strict=True)
                ]
        return _as_columns(["claim", "label", "first", "second", "difference", "low", "high", "p"], lines)

    def labels_needed(self, margin: float) -> int:
        """Give the size of a sample that brings every interval within `margin`, if it is spread as `predict` does."""
        sample, copies, asked = self.given.sample, self.given.frame.copies, self.given.sample.asked
        have = np.array([asked[group.places].sum() for group in self.groups])
        texts = np.array([len(np.unique(copies[group.places])) for group in self.groups])
        more = np.array(
            [more_labels_needed(one.rows, one.found, margin, self.options.population) for one in self.groups]
        )
        undrawn = np.array([np.count_nonzero(sample.places[group.places] == 0) for group in self.groups])
        needed = np.where(more > undrawn, have + more, np.clip(have + more, 1, texts))
        # Each next row goes to the group with the fewest, so all groups grow as far as the neediest.
        sizes = np.maximum(np.ceil(needed), np.minimum(math.ceil(np.minimum(needed, texts).max()), texts))
        total = int((np.maximum(sizes, have) if (needed > have).any() else np.minimum(sizes, have)).sum())
        return total if (more > undrawn).any() else min(total, self.texts)

    @cached_property
    def texts(self) -> int:
        """How many different texts the comments have."""
        return len(np.unique(self.given.frame.copies[self.given.frame.is_comment]))


def _natural(values: tuple[str, ...]) -> list[str]:
    """Sort "District 2" before "District 10"."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), value.casefold()) for value in values]


def _as_columns(names: list[str], lines: list[tuple[Any, ...]]) -> Columns:
    return {name: [line[place] for line in lines] for place, name in enumerate(names)}
