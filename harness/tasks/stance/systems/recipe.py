"""A recipe's classifier on a language model's connectives, and the same without the claim."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from connectives.dataset_scripts.digests import digest
from connectives.harness.results.store import Row
from connectives.harness.tasks.stance.features import (
    Feature,
    FeatureTable,
    Pair,
    check_targets,
    row_pairs,
    score_pairs,
    usable_connectives,
)
from connectives.harness.tasks.stance.head import Head, fit_head
from connectives.harness.tasks.stance.lexicon import RANDOM, random_sets
from connectives.harness.tasks.stance.linear import Matrix
from connectives.harness.tasks.stance.recipes import Recipe
from connectives.harness.tasks.stance.saved import Fitted, StoredModel
from connectives.harness.tasks.stance.systems.base import Examples, Predictor, System
from connectives.harness.tasks.stance.wording import Target

if TYPE_CHECKING:
    from connectives.harness.scoring.scorer import Scorer


@dataclass
class RecipeSystem(System):
    """A recipe, and what the user changed in it."""

    base: Recipe
    seed: int = 0
    connectives: str | Sequence[str] | None = None
    """The name of a set, or a list."""
    lightgbm: dict[str, Any] = field(default_factory=dict)
    importance_rows: int | None = None
    """Take importance from a seeded sample of so many test rows. With deep trees it costs far more than the fit."""

    def __post_init__(self) -> None:
        self.is_baseline, self.dtype = False, self.base.dtype
        self.recipe = replace(self.base, lightgbm=self.base.lightgbm | self.lightgbm)
        if self.connectives is not None:
            self.recipe = self.recipe.with_connectives("all" if self.connectives == RANDOM else self.connectives)

    @property
    def name(self) -> str:
        return self.base.name

    @property
    def trains(self) -> bool:
        return self.base.trains

    @property
    def own_model(self) -> None:
        return None

    def settings(self) -> dict[str, Any]:
        words = self.connectives
        return {
            "set": words if words is None or isinstance(words, str) else "+".join(words),
            "params": digest(self.lightgbm) if self.lightgbm else None,
            "vectors": "yes" if self.base.vectors else None,
        }

    def provenance(self) -> dict[str, Any]:
        return {} if self.base.tidy else {"tidying": None}

    def pairs(self, rows: Sequence[Row]) -> list[Pair]:
        return row_pairs(rows)

    def check(self, scorer: "Scorer", rows: Sequence[Row]) -> None:
        check_targets(self.recipe, self.pairs(rows))
        for template in self.recipe.templates:
            usable_connectives(scorer, self.recipe, template)

    def score(self, model: "Scorer", rows: Sequence[Row]) -> FeatureTable:
        return score_pairs(model, self.recipe, self.pairs(rows))

    def select(self, table: FeatureTable) -> FeatureTable:
        return table.only(self.recipe)

    def draws(self) -> Sequence["RecipeSystem"]:
        """The paper's random set. No draw's importance is kept."""
        sets = random_sets(self.seed) if self.connectives == RANDOM else ()
        return [replace(self, connectives=words, importance_rows=1) for words in sets]

    def fit(self, train: Examples, seed: int) -> Predictor:
        head = fit_head(self.recipe, train.table, train.labels, [row["topic"] for row in train.rows], seed)
        return _Classifier(self, head, train.table.features, len(train.rows) * self.trains)


@dataclass
class _Classifier(Predictor):
    system: RecipeSystem
    head: Head
    features: list[Feature]
    train_rows: int

    def probabilities(self, examples: Examples) -> Matrix:
        return self.head.probabilities(self.system.recipe, examples.table)

    def warnings(self) -> list[str]:
        return self.head.warn_if_constant(self.train_rows)

    def contributions(self, examples: Examples) -> Matrix | None:
        if self.system.is_baseline:
            return None
        sample = np.random.default_rng(self.system.seed).permutation(len(examples.rows))[: self.system.importance_rows]
        return self.head.contributions(self.system.recipe, examples.table.rows(np.sort(sample)))

    def saved(self, scorers: Sequence["Scorer"]) -> bytes | None:
        if self.system.is_baseline:
            return None
        models, labels = (
            list(map(StoredModel.of, scorers)),
            [0, 1] if self.head.neutral_intercept is None else [0, 1, 2],
        )
        system = self.system
        return Fitted(
            models, scorers[0].dtype, system.recipe, self.features, self.head, self.train_rows, system.seed, labels
        ).content()


class PremiseOnly(RecipeSystem):
    """Every claim is the same empty one, so whatever it gets right is an artefact of the premises."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.is_baseline = True

    @property
    def name(self) -> str:
        return "premise-only"

    def settings(self) -> dict[str, Any]:
        return {"of": self.base.name, **super().settings()}

    def pairs(self, rows: Sequence[Row]) -> list[Pair]:
        return [(Target("this") if "target" in row else "We should do this.", row["premise"]) for row in rows]
