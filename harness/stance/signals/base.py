"""What a signal is, and the table of named columns that it gives."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from itertools import chain, compress
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from ...models.base import ModelInfo, Work
from ...models.costs import multiplications_left
from ...models.options import ModelOptions
from ...models.passes import Floats
from ...progress import whole_job
from ...results.statistics import Matrix
from ..comments import Comment
from ..passages import passages

_COUNTED_COMMENTS = 1000  # a random sample of so many tells how much work all are


class Column(NamedTuple):
    """Names one number that a signal gives for each comment."""

    source: int
    """The place of its signal and model among all that were read."""
    template: str
    """The template in whose gap a connective was scored. Other columns have none."""
    name: str
    signal: str = ""


class Passages(NamedTuple):
    """Describes a table that has a row for each passage, until `join` makes that a row for each comment."""

    counts: list[int]
    """How many rows each comment has."""
    salience: Matrix
    """See `Signal.salience`."""


@dataclass(frozen=True)
class Features:
    """A row for each comment. `vectors` has no columns unless a signal gives an embedding."""

    columns: list[Column]
    values: Matrix
    vectors: Floats
    trimmed: NDArray[np.bool_]
    unanswered: NDArray[np.object_] = field(default_factory=lambda: np.zeros(0, object))
    """Why a chat model gave no answer for a row, whose values then mean nothing. It is empty for other rows."""
    unreadable: NDArray[np.bool_] = field(default_factory=lambda: np.zeros(0, np.bool_))
    """Whether a row is largely unknown tokens to a model."""
    passages: Passages | None = None

    def __post_init__(self) -> None:
        if not self.unreadable.size:
            object.__setattr__(self, "unreadable", np.zeros_like(self.trimmed))
        if not self.unanswered.size:
            object.__setattr__(self, "unanswered", np.full(len(self.trimmed), "", object))

    @classmethod
    def named(
        cls, values: Mapping[str, ArrayLike], vectors: Floats | None = None, trimmed: NDArray[np.bool_] | None = None
    ) -> "Features":
        """Make a table from columns by their names."""
        table = np.column_stack([np.asarray(column, np.float64) for column in values.values()])
        return cls(
            [Column(0, "", name) for name in values],
            table,
            np.zeros((len(table), 0), np.float32) if vectors is None else vectors,
            np.zeros(len(table), np.bool_) if trimmed is None else trimmed,
        )

    @classmethod
    def empty(cls, rows: int) -> "Features":
        return cls([], np.zeros((rows, 0)), np.zeros((rows, 0), np.float32), np.zeros(rows, np.bool_))

    def __getitem__(self, name: str) -> Matrix:
        return self.values[:, [column.name for column in self.columns].index(name)]

    def rows(self, rows: slice | NDArray[np.intp]) -> "Features":
        arrays: Sequence[Any] = self.values, self.vectors, self.trimmed, self.unanswered, self.unreadable
        return Features(self.columns, *(array[rows] for array in arrays))

    def keeping(self, wanted: Callable[[Column], bool]) -> "Features":
        kept = [index for index, column in enumerate(self.columns) if wanted(column)]
        values = self.values if len(kept) == len(self.columns) else self.values[:, kept]
        return replace(self, columns=[self.columns[index] for index in kept], values=values)

    def of(self, signal: str) -> "Features":
        """Keep the columns of one signal."""
        return self.keeping(lambda column: column.signal == signal)


def side_by_side(tables: Sequence[Features]) -> Features:
    if len(tables) == 1:
        return tables[0]  # and not a copy, which may be large
    return Features(
        [column for table in tables for column in table.columns],
        np.hstack([table.values for table in tables]),
        np.hstack([table.vectors for table in tables]),
        np.logical_or.reduce([table.trimmed for table in tables]),
        np.maximum.reduce([table.unanswered for table in tables]),
        np.logical_or.reduce([table.unreadable for table in tables]),
    )


Input = Callable[[Features], Matrix]
"""Computes one number for each comment from a signal's own columns."""


@dataclass(frozen=True, kw_only=True)
class Signal(ABC):
    """A subclass needs `name` and `read`. Its fields are its settings, and are saved with a classifier.

    A saved classifier must predict as it did. So a change to how a signal cleans texts, reads them or computes its
    inputs raises `latest`, and the code goes on serving each earlier `version`.
    """

    name: ClassVar[str]
    latest: ClassVar[int] = 1
    reads_users_models: ClassVar[bool] = False
    """Whether `read` gets each of the user's language models. Otherwise it gets what `open` gives."""
    passages_since: ClassVar[int | None] = None
    """From this version on, `read` and `work` get the `passages` of each comment, and `join` weighs their rows."""

    version: int = 0
    """By default the latest."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "version", self.version or self.latest)

    @abstractmethod
    def read(self, model: Any, comments: Sequence[Comment]) -> Features:
        """Give its columns."""

    def side_terms(self, own: Features) -> Matrix:
        """Give what each of its columns adds to its evidence for support, as against attack."""
        return own.values

    def salience(self, own: Features, passages: Sequence[Comment]) -> Matrix:
        """Give each passage its share of the log-odds that it holds its comment's view. All signals' shares add up.

        The built-in signals' factors were chosen on the train rows of benchmarks/long_comments.py.
        """
        return np.asarray(np.abs(self.side_terms(own).sum(axis=1)))

    def passage_signal(self) -> "Signal | None":
        """Give a signal on the same model that only adds to `salience`. It is read for long comments alone."""
        return None

    @property
    def reads_passages(self) -> bool:
        return self.passages_since is not None and self.version >= self.passages_since

    def inputs(self) -> dict[str, Input]:
        """Give, by name, what a head may weigh. By default: its evidence for support, and that evidence's size."""
        return {
            self.name: lambda own: self.side_terms(own).sum(axis=1),
            f"{self.name} size": lambda own: np.abs(self.side_terms(own).sum(axis=1)),
        }

    def open(self, loading: ModelOptions) -> ModelInfo | None:
        """Find its own model, if it has one."""
        return None

    def pinned(self, model: Any) -> Self:
        """Give the settings that find the same weights again."""
        return self

    def check(self, model: Any, comments: Sequence[Comment]) -> None:
        """Raise, before anything is scored, if one of the user's models cannot serve it."""
        return

    def work(self, model: Any, comments: Sequence[Comment]) -> Iterable[Work]:
        """List what `read` would compute or send."""
        return ()

    def cautions(self, comments: Sequence[Comment]) -> list[str]:
        """Say where the comments are not of the kind that it is made for."""
        return []


@dataclass(frozen=True, kw_only=True)
class OwnModelSignal(Signal):
    """A signal with a model of its own, which runs on this machine wherever the user's models run."""

    model: str

    def pinned(self, model: ModelInfo) -> Self:
        return replace(self, model=f"{model.name}@{model.revision}")


class Source(NamedTuple):
    """A signal, and the model that it reads."""

    signal: Signal
    model: Any

    def _parts(self, comments: Sequence[Comment]) -> tuple[list[Comment], list[int]]:
        """Give all that the signal is to read, and how many of those parts each comment has."""
        parts = [passages(one) if self.signal.reads_passages else [one] for one in comments]
        return list(chain.from_iterable(parts)), list(map(len, parts))

    def work(self, comments: Sequence[Comment]) -> Iterable[Work]:
        """List what `read` would compute or send."""
        parts, counts = self._parts(comments)
        yield from self.signal.work(self.model, parts)
        if (further := self.signal.passage_signal()) and len(parts) > len(comments):
            yield from further.work(self.model, list(compress(parts, _are_passages(counts))))

    def read(self, comments: Sequence[Comment]) -> Features:
        """Give the signal's table, for `join`."""
        parts, counts = self._parts(comments)
        table = self.signal.read(self.model, parts)
        table = replace(table, columns=[column._replace(signal=self.signal.name) for column in table.columns])
        if len(parts) == len(comments):
            return table
        salience = np.array(self.signal.salience(table, parts))
        if further := self.signal.passage_signal():
            cut = list(compress(parts, are_passages := _are_passages(counts)))
            salience[are_passages] += further.salience(further.read(self.model, cut), cut)
        return replace(table, passages=Passages(counts, salience))


def _are_passages(counts: list[int]) -> NDArray[np.bool_]:
    """Tell the passages of long comments from whole comments."""
    return np.repeat(np.array(counts) > 1, counts)


def join(tables: Sequence[Features], rows: int) -> Features:
    """Put the tables of single sources side by side, with a row for each comment, and number the sources.

    A long comment gets the weighted mean of its passages. The weights are the softmax of the signals' summed
    `salience`, so that all columns speak of the same passages: those that most clearly take a side on the claim.
    """
    if cut := [table.passages for table in tables if table.passages]:
        starts = np.cumsum([0, *cut[0].counts[:-1]])
        salience = np.sum([one.salience for one in cut], axis=0)
        weights = np.concatenate([scipy.special.softmax(one) for one in np.split(salience, starts[1:])])
        tables = [_weighted_means(table, weights, starts) if table.passages else table for table in tables]
    columns = [column._replace(source=place) for place, table in enumerate(tables) for column in table.columns]
    return replace(side_by_side(tables), columns=columns) if tables else Features.empty(rows)


def _weighted_means(table: Features, weights: Matrix, starts: NDArray[np.intp]) -> Features:
    values, vectors = (
        np.add.reduceat(array * weights[:, None].astype(array.dtype), starts) for array in (table.values, table.vectors)
    )
    flags = np.logical_or.reduceat(table.trimmed, starts), np.maximum.reduceat(table.unanswered, starts)
    return Features(table.columns, values, vectors, *flags, np.logical_or.reduceat(table.unreadable, starts))


def read_sources(sources: Sequence[Source], comments: Sequence[Comment]) -> Features:
    """Read all sources. Of several models, only one is in memory at a time."""
    tables = []
    with _one_bar(sources, comments):
        for source in sources:
            tables.append(source.read(comments))
            if source.model is not None and len(sources) > 1:
                source.model.unload()
    return join(tables, len(comments))


def _one_bar(sources: Sequence[Source], comments: Sequence[Comment]) -> AbstractContextManager[None]:
    """Give the progress bar of all sources. Where a server takes part, its pace is unknown, and each keeps its own."""
    distinct = list(dict.fromkeys(comments))
    sample = random.Random(0).sample(distinct, min(len(distinct), _COUNTED_COMMENTS))
    left = sample and multiplications_left(work for source in sources for work in source.work(sample))
    return whole_job(left * len(distinct) / len(sample), len(comments), "comments") if left else nullcontext()
