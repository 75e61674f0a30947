"""Choose the comments for people to label, and keep the record of that choice in the table's column `draw`.

The sample is a simple random sample of rows within each stratum. A stratum is a claim's rows, or one group of them,
or the rows that were appended at one time. Large form letters are a stratum of their own, which is drawn whole.
"""

import hashlib
import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from ..stance.comments import Comment
from .estimating import Flags, Matrix, Numbers

T = TypeVar("T", bound=Hashable)

SAMPLE_SIZE = 100
_FOLDS = 5
_FEW_NEW = 0.02  # Up to this part of a claim's rows may be appended without a sample of their own.
LETTER_DRAWS = 2  # A text is drawn for certain if chance would draw it this often.
_LETTERS, _OTHERS = "f", "s"  # the first letter of a stratum's name

COPY = -1  # the place of a row that was drawn, and whose text is asked for in another row
# The text's fingerprint | the stratum | the row's place in the stratum's sample / the size of that sample
RECORD = re.compile(r"(t[0-9a-f]+)(?:\|([fs][0-9a-f]+)\|(-|copy|\d{1,9})/(\d{1,9}))?")


def random_key(*parts: object) -> int:
    """Give a random number that depends on nothing but the parts."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest())


def fingerprint(text: str, parent: str = "") -> str:
    """Give what the copies of a comment have in common. Tables store it, so it must never change."""
    words = " ".join(f"{text} \0 {parent}".casefold().split())
    return f"t{hashlib.blake2b(words.encode(), digest_size=6).hexdigest()}"


def rows_by(keys: Sequence[T], rows: Iterable[int]) -> dict[T, list[int]]:
    found = defaultdict(list)
    for row in rows:
        found[keys[row]].append(row)
    return dict(found)


class Frame(NamedTuple):
    """What is known of each row before any is drawn."""

    claims: Sequence[str]
    groups: Sequence[tuple[str, ...]]
    copies: Numbers
    """The first row that has the same text and claim."""
    is_comment: Flags
    """False for a row that is empty or has a placeholder, and is neither drawn nor counted."""

    def by_claim(self) -> dict[str, list[int]]:
        return rows_by(self.claims, np.flatnonzero(self.is_comment).tolist())


@dataclass(frozen=True)
class Sample:
    strata: Sequence[str]
    """Each row's stratum, or "" if it has had no chance to be drawn."""
    places: Numbers
    """Each row's number in its stratum's sample, from 1, or `COPY`, or 0 if it was not drawn."""
    sizes: Mapping[str, int]
    """The last place in each stratum, by which a deleted row is noticed."""

    @classmethod
    def read(cls, cells: Sequence[str]) -> tuple["Sample", list[str]]:
        """Give the sample that a column `draw` records, and each row's fingerprint or ""."""
        parts = [found.groups("") if (found := RECORD.fullmatch(cell)) else ("",) * 4 for cell in cells]
        places = [COPY if place == "copy" else int(place) if place.isdigit() else 0 for _, _, place, _ in parts]
        sizes = {stratum: int(size) for _, stratum, _, size in parts if stratum}
        return cls([one[1] for one in parts], np.array(places, np.int64), sizes), [one[0] for one in parts]

    def cells(self, fingerprints: Sequence[str]) -> list[str]:
        places = ("copy" if place == COPY else place or "-" for place in self.places.tolist())
        return [
            f"{text}|{stratum}|{place}/{self.sizes[stratum]}" if stratum else text
            for text, stratum, place in zip(fingerprints, self.strata, places, strict=True)
        ]

    @property
    def asked(self) -> Flags:
        """The rows to label, whose `check` is `sample`."""
        return self.places > 0

    @cached_property
    def letters(self) -> Flags:
        """The copies of the form letters that were drawn for certain."""
        return np.array([stratum.startswith(_LETTERS) for stratum in self.strata])

    def chances(self, is_comment: Flags) -> Matrix:
        """Give each row the sampling rate of its stratum."""
        chances = np.zeros(len(self.places))
        for rows in rows_by(self.strata, np.flatnonzero(is_comment).tolist()).values():
            chances[rows] = np.count_nonzero(self.places[rows]) / len(rows)
        return chances

    def vanished(self, frame: Frame) -> dict[str, list[str]]:
        """Name, by claim, the places such as 17/100 whose row was deleted or no longer has a comment."""
        claims, missing = dict(zip(self.strata, frame.claims, strict=True)), defaultdict[str, list[str]](list)
        left = rows_by(self.strata, np.flatnonzero(self.asked & frame.is_comment).tolist())
        for stratum, size in self.sizes.items():
            places = set(self.places[left.get(stratum, [])].tolist())
            missing[claims[stratum]] += [f"{place}/{size}" for place in range(1, size + 1) if place not in places]
        return {claim: places for claim, places in missing.items() if places}

    def with_marks(self, frame: Frame, marked: Flags, unread: Flags) -> "Sample":
        """Take in the rows that are `marked` as sample without a record, as a simple random sample of their claim.

        Rows that are `unread`, having no prediction, were outside that sample if none of them is marked.
        """
        strata, places, sizes = list(self.strata), self.places.copy(), dict(self.sizes)
        for claim, listed in rows_by(frame.claims, np.flatnonzero(frame.is_comment | marked).tolist()).items():
            rows = np.array(listed)
            if not (marked[rows] & (places[rows] <= 0)).any():
                continue
            new = rows[[not strata[row] for row in rows]]
            outside = [] if (marked & unread)[new].any() else new[unread[new]]
            if _is_another_sample(marked[rows], places[rows] > 0):
                places[rows], new = 0, rows
            new = np.setdiff1d(new, outside)
            name = _stratum_name(_OTHERS, claim, len(new), new[marked[new]].tolist())
            for row in new if marked[new].any() else ():
                strata[row] = name
            for row in rows[marked[rows] & (places[rows] <= 0)]:
                places[row] = sizes[strata[row]] = sizes.get(strata[row], 0) + 1
        for row in np.flatnonzero(~frame.is_comment & (places <= 0)):
            strata[row], places[row] = "", 0
        return Sample(strata, places, {name: sizes[name] for name in dict.fromkeys(strata) if name})


def _is_another_sample(marked: Flags, recorded: Flags) -> bool:
    """Whether the marks share no more rows with the record than chance gives. Otherwise they add to its sample."""
    expected = marked.sum() * recorded.mean()
    deviation = math.sqrt(expected * (1 - recorded.mean()) * (1 - marked.mean()))
    return bool((marked & recorded).sum() <= expected + 4 * deviation)


def _stratum_name(kind: str, *parts: object) -> str:
    return f"{kind}{random_key(*parts) % 16**10:x}"


def draw_sample(
    earlier: Sample, frame: Frame, texts: Sequence[str], labelled: Flags, size: int, seed: int, shrink: bool = False
) -> Sample:
    """Draw until `size` texts are asked for, evenly over the claims and groups. Appended rows get a sample on top.

    Every row of the `earlier` sample stays, unless it is to `shrink`. A row's turn comes from its text, so sorting
    the file changes nothing, and a larger sample holds the smaller one.
    """
    drawing = _Drawing(earlier, frame, texts, seed, shrink)
    grows, claims = size > len(drawing.asked), frame.by_claim()
    sampled = Counter(frame.claims[row] for row in drawing.asked)
    for claim, rows in claims.items():
        new = [row for row in rows if not drawing.strata[row]]
        if new and (grows or (sampled and (~labelled[new]).sum() > _FEW_NEW * len(rows))):
            # The new rows get the claim's sampling rate, as long as that at most doubles the work.
            usual = sampled[claim] or sampled.total() / (len(sampled) or 1)
            rate = min(usual / (len(rows) - len(new) or len(new)), max(usual, SAMPLE_SIZE) / len(new), 1)
            drawing.add(new, rate, expected_rate=max(rate, size / len(claims) / len(rows)))
    if grows:
        drawing.grow(size)
    return drawing.finished()


class _Drawing:
    """A sample while it is being drawn."""

    def __init__(self, earlier: Sample, frame: Frame, texts: Sequence[str], seed: int, shrink: bool) -> None:
        self.frame, self.texts, self.seed, self.earlier = frame, texts, seed, earlier
        self.strata, self.drawn = list(earlier.strata), (earlier.places != 0) & (earlier.letters | (not shrink))
        kept = np.flatnonzero(earlier.asked & self.drawn)
        self.asked: list[int] = kept[np.argsort(earlier.places[kept], kind="stable")].tolist()
        self._asked_texts = set(frame.copies[self.asked].tolist())
        for row in np.flatnonzero(self.drawn).tolist():  # A copy that has been edited is no copy any more.
            self._draw(row)

    def _draw(self, row: int) -> bool:
        """Draw a row, and say whether its text is new to the sample."""
        self.drawn[row], text = True, int(self.frame.copies[row])
        if is_new := text not in self._asked_texts:
            self._asked_texts.add(text)
            self.asked.append(row)
        return is_new

    def _in_turn(self, rows: Sequence[int]) -> list[int]:
        """Put rows in the order in which they are drawn: at random, and first those that were drawn before."""
        copies, keys = Counter[str](), {}
        for row in rows:
            keys[row] = not self.earlier.places[row], random_key(self.seed, self.texts[row], copies[self.texts[row]])
            copies[self.texts[row]] += 1
        return sorted(rows, key=keys.__getitem__)

    def _name(self, kind: str, rows: Sequence[int], *parts: object) -> None:
        texts = sorted(self.texts[row] for row in rows)
        name = _stratum_name(kind, self.frame.claims[rows[0]], texts, len(self.earlier.sizes), *parts)
        for row in rows:
            self.strata[row] = name

    def add(self, rows: Sequence[int], rate: float, expected_rate: float) -> None:
        """Make strata of a claim's new rows, and draw from each at this rate."""
        copies = Counter(self.frame.copies[rows].tolist())
        large = {text for text, count in copies.items() if count * min(expected_rate, 1) >= LETTER_DRAWS}
        if letters := [row for row in rows if self.frame.copies[row] in large]:
            self._name(_LETTERS, letters)
        for row in letters:
            self._draw(row)
        for group, own in rows_by(self.frame.groups, (row for row in rows if not self.strata[row])).items():
            self._name(_OTHERS, own, group)
            for row in self._in_turn(own)[: math.ceil(rate * len(own))] if rate else ():
                self._draw(row)

    def grow(self, size: int) -> None:
        """Draw each next row from the group with the fewest, and there from the stratum with the lowest rate."""
        frame, queues = self.frame, defaultdict(list)
        rows = [row for row, stratum in enumerate(self.strata) if stratum.startswith(_OTHERS)]
        for stratum, whole in rows_by(self.strata, rows).items():
            for group, own in rows_by(frame.groups, whole).items():
                if len(own) < len(whole):  # A group's part of a random sample is a random sample of the group.
                    self._name(_OTHERS, own, stratum, group)
                if waiting := [row for row in self._in_turn(own) if not self.drawn[row]]:
                    queues[frame.claims[own[0]], group].append((waiting[::-1], len(own)))
        counts = Counter((frame.claims[row], frame.groups[row]) for row in self.asked)
        heap = sorted((counts[cell], random_key(self.seed, cell[0], *cell[1]), cell) for cell in queues)
        while heap and len(self.asked) < size:
            count, key, cell = heapq.heappop(heap)
            waiting, _ = max(queues[cell], key=lambda queue: len(queue[0]) / queue[1])
            if waiting:
                heapq.heappush(heap, (count + self._draw(waiting.pop()), key, cell))

    def finished(self) -> Sample:
        places, sizes = np.where(self.drawn, COPY, 0), dict.fromkeys(filter(None, self.strata), 0)
        for row in self.asked:
            places[row] = sizes[self.strata[row]] = sizes[self.strata[row]] + 1
        return Sample(self.strata, places, sizes)


def pick_unsure(copies: Numbers, probabilities: Matrix, taken: Flags, count: int) -> Flags:
    """Pick the rows whose two likeliest labels are closest, but no text twice, and no text that is `taken`."""
    ranked = np.sort(probabilities, axis=1)
    leads = ranked[:, -1] - ranked[:, -2]
    free = np.flatnonzero((copies == np.arange(len(copies))) & ~np.isin(copies, copies[taken]) & ~np.isnan(leads))
    return np.isin(np.arange(len(copies)), free[np.argsort(leads[free], kind="stable")[:count]])


def draw_folds(comments: Sequence[Comment], seed: int) -> Numbers:
    """Give each row a fold for cross-fitting. Copies of a comment share theirs, so that none gives another away."""
    return np.array([random_key(seed, fingerprint(one.text)) % _FOLDS for one in comments])
