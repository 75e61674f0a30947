"""What a stance system is."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from connectives.harness.results.store import Row
from connectives.harness.tasks.corpus import ModelInfo
from connectives.harness.tasks.stance.features import FeatureTable
from connectives.harness.tasks.stance.linear import LabelArray, Matrix, Rows

if TYPE_CHECKING:
    from connectives.harness.scoring.scorer import Scorer


class Examples(NamedTuple):
    """Rows, and what models made of them."""

    rows: Sequence[Row]
    table: FeatureTable

    @property
    def labels(self) -> LabelArray:
        return np.array([row["label"] for row in self.rows], np.int64)

    def take(self, indices: Rows) -> "Examples":
        return Examples([self.rows[index] for index in indices], self.table.rows(indices))


class Predictor(Protocol):
    def probabilities(self, examples: Examples) -> Matrix:
        """A column for each label that it knows."""

    def warnings(self) -> list[str]:
        return []

    def contributions(self, examples: Examples) -> Matrix | None:
        """Those of the table's features, if the result is to describe them."""
        return None

    def saved(self, scorers: Sequence[Any]) -> bytes | None:
        """The content of a classifier.json, if `predict` can apply it."""
        return None


class System(Protocol):
    """A subclass gets the defaults of a baseline that needs no language model."""

    is_baseline: bool = True
    dtype: str = "auto"

    @property
    def name(self) -> str:
        """The `recipe` of its results."""

    @property
    def trains(self) -> bool:
        """Whether it needs labelled rows to fit on."""
        return True

    @property
    def own_model(self) -> ModelInfo | None:
        """None for a system that reads each of the run's language models."""
        return NoModel(self.name)

    def settings(self) -> dict[str, Any]:
        """What the user changed in it, for the signature and the variant."""
        return {}

    def provenance(self) -> dict[str, Any]:
        """What else the signature says."""
        return {"tidying": None}

    def check(self, scorer: "Scorer", rows: Sequence[Row]) -> None:
        return

    def score(self, model: Any, rows: Sequence[Row]) -> FeatureTable:
        return FeatureTable.empty(len(rows))

    def select(self, table: FeatureTable) -> FeatureTable:
        """Its own columns, of a table that was scored for several systems."""
        return table

    def draws(self) -> Sequence["System"]:
        """If any, its result is the mean of theirs."""
        return ()

    def fit(self, train: Examples, seed: int) -> Predictor: ...


class NoModel(NamedTuple):
    """Stands for the model of a system that has none."""

    name: str
    revision: str = "1"
    dtype: str = "float64"
    method: str = ""
