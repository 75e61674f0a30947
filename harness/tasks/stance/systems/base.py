"""What a stance system is: how pairs become probabilities, and how that is saved and loaded."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from connectives.errors import InputError

from ....models.base import Model, ModelInfo, ModelOptions
from ....models.passes import Floats
from ....options import option
from ....results.statistics import Matrix
from ...base import ConnectiveList, TaskOptions
from ...corpus import Corpus
from ..data import Pair
from .recipes import SET_NAMES

LabelArray = NDArray[np.int64]
Rows = NDArray[np.intp]


class Feature(NamedTuple):
    model: int  # its place among the joined models
    template: str
    connective: str


@dataclass(frozen=True)
class FeatureTable:
    """A row for each pair and a column for each feature. `vectors` has no columns unless the recipe uses them."""

    features: list[Feature]
    log_probs: NDArray[np.float64]
    vectors: Floats
    trimmed: NDArray[np.bool_]

    @classmethod
    def empty(cls, rows: int) -> "FeatureTable":
        return cls([], np.zeros((rows, 0)), np.zeros((rows, 0), np.float32), np.zeros(rows, np.bool_))

    def rows(self, rows: slice | NDArray[np.intp]) -> "FeatureTable":
        return FeatureTable(self.features, self.log_probs[rows], self.vectors[rows], self.trimmed[rows])


def side_by_side(tables: Sequence[FeatureTable]) -> FeatureTable:
    if len(filled := [table for table in tables if table.features or table.vectors.size]) == 1:
        return filled[0]  # and not a copy, which may be large
    return FeatureTable(
        [feature for table in tables for feature in table.features],
        np.hstack([table.log_probs for table in tables]),
        np.hstack([table.vectors for table in tables]),
        np.logical_or.reduce([table.trimmed for table in tables]),
    )


def join(tables: Sequence[FeatureTable]) -> FeatureTable:
    """Put single models' tables side by side, and number their features' models."""
    features = [one._replace(model=first + one.model) for first, table in enumerate(tables) for one in table.features]
    return replace(side_by_side(tables), features=features)


@dataclass(frozen=True)
class Examples:
    """Pairs, and what the models made of them. Those that are to be labelled may lack labels and topics."""

    pairs: Sequence[Pair]
    table: FeatureTable
    labels: LabelArray = field(default_factory=lambda: np.zeros(0, np.int64))
    topics: Sequence[str] = ()

    def take(self, rows: Rows) -> "Examples":
        """Give some of the labelled examples."""
        pairs, topics = [self.pairs[row] for row in rows], [self.topics[row] for row in rows]
        return Examples(pairs, self.table.rows(rows), self.labels[rows], topics)


@dataclass(frozen=True, kw_only=True)
class SystemOptions(ConnectiveList, TaskOptions):
    """What a user may change in a system."""

    title = "stance"

    set: str | None = option(
        None, "One of the stance paper's sets, in place of the recipe's connectives.", choices=SET_NAMES
    )
    vectors: bool = option(False, "Add a result that also uses the vector at the mask.")
    params: str | Path | None = option(
        None, "The folder of a search, to take LightGBM's parameters from.", metavar="DIR"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.set is not None and self.connectives is not None:
            raise InputError("Give `set=` or `connectives=`, not both.")


class Setup(NamedTuple):
    """All that a system is made from."""

    options: SystemOptions = SystemOptions()
    loading: ModelOptions = ModelOptions()
    """For models that it opens itself."""
    argument: str = ""
    """What follows its name, as in nli=MODEL."""
    recipe: str = "best"
    """For a system that builds on one."""
    language: str = "en"
    corpus: Corpus | None = None
    """The one that it is evaluated on, if any."""
    neutral: bool = True
    """Whether neutral is a possible answer, for a system that knows it without labels."""


class System(ABC):
    """A subclass needs `name`, `fit`, `predict_proba`, `save` and `load`. All else has a default.

    `run`, `predict` and `StanceClassifier` all use it in the same way: they score the pairs, fit it if it learns and
    there are labels, and ask it for probabilities. A label is an index of attack, support and neutral.
    """

    name: str
    """The `recipe` of its results."""
    is_baseline = False
    learns = True
    """Whether it uses labelled pairs, where there are any."""
    needs_labels = True
    adapts = False
    """Whether it learns from any labels at all, however few and one-sided."""
    untrained_labels = 2
    """How many labels it knows without any."""
    stores_words = False
    """Whether `save` gives words of the training texts. It then goes to the Hub only if the user allows that."""
    reads_models = False
    """Whether it needs the user's language models, through `score`."""
    dtype = "auto"
    """That of those models, unless the user names one."""
    heeds: Collection[str] = ()
    """Those of `argument` and the `SystemOptions` that change it. A run refuses any that no system heeds."""
    state_type: Any = dict
    """What `save` gives and `load` takes: a dict or a dataclass of plain numbers and text."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    @abstractmethod
    def fit(self, train: Examples) -> None:
        """Learn from labelled pairs, in place of whatever was learnt before."""

    @abstractmethod
    def predict_proba(self, examples: Examples) -> Matrix:
        """Give a row for each pair, and a column for each label that it knows."""

    @abstractmethod
    def save(self) -> Any:
        """Give all that a new instance needs to predict alike, as a `state_type`."""

    @abstractmethod
    def load(self, state: Any) -> None:
        """Take over what `save` gave."""

    def check(self, model: Model, pairs: Sequence[Pair]) -> None:
        """Raise, before anything is scored, if one of the user's models cannot serve it."""
        return

    def score(self, model: Model, pairs: Sequence[Pair]) -> FeatureTable:
        """Score the pairs with one of the user's models. Only one model is in memory at a time."""
        return FeatureTable.empty(len(pairs))

    def downloads(self) -> list[str]:
        """Name the models that it opens itself, without looking for them."""
        return []

    def own_models(self) -> Sequence[ModelInfo]:
        """Find the models that it opens itself."""
        return ()

    def score_with_own_models(self, pairs: Sequence[Pair]) -> FeatureTable:
        """Score the pairs with those. The columns follow those of the user's models."""
        return FeatureTable.empty(len(pairs))

    def select(self, table: FeatureTable) -> FeatureTable:
        """Take its own columns from a table that was scored for several systems."""
        return table

    def contributions(self, examples: Examples) -> Matrix | None:
        """Give what each feature adds to each pair's log-odds, and in one last column what the vectors add."""
        return None

    def settings(self) -> dict[str, Any]:
        """Say what the user changed in it, for the signature and the variant."""
        return {}

    def parameters(self) -> dict[str, Any]:
        """Give the arguments of a `StanceClassifier` that would be fitted as this system was."""
        return {"recipe": self.name}

    def provenance(self) -> dict[str, Any]:
        """Say what else belongs in the signature."""
        return {} if self.reads_models else {"tidying": None}

    def warnings(self) -> list[str]:
        """Say what a reader must know of the last fit."""
        return []

    def cautions(self, pairs: Sequence[Pair]) -> list[str]:
        """Say where the pairs are not of the kind that it is made for."""
        return []


def score_pairs(system: System, models: Sequence[Model], pairs: Sequence[Pair]) -> FeatureTable:
    """Give all that a system scores of the pairs. Of several models, only one is in memory at a time."""
    tables, own = [], system.own_models()  # so that a missing one is found before any scoring
    for model in models:
        tables.append(system.score(model, pairs))
        if len(models) + len(own) > 1:
            model.unload()
    return join([*tables, system.score_with_own_models(pairs)])
