"""Pairs, a recipe and models make a table of log-probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from connectives.harness.scoring.passes import Floats
from connectives.harness.scoring.tokens import UnspellableError
from connectives.harness.tasks.stance.lexicon import LEXICON
from connectives.harness.tasks.stance.recipes import Recipe, Template

if TYPE_CHECKING:  # reading a saved classifier needs no torch
    from connectives.harness.scoring.scorer import Scorer

Pair = tuple[str, str]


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

    def rows(self, rows: slice | NDArray[np.intp]) -> "FeatureTable":
        return FeatureTable(self.features, self.log_probs[rows], self.vectors[rows], self.trimmed[rows])

    def only(self, recipe: Recipe) -> "FeatureTable":
        """The columns that a recipe with fewer connectives, or without the vectors, uses."""
        wanted = {(template.name, word) for template in recipe.templates for word in template.connectives}
        kept = [index for index, feature in enumerate(self.features) if feature[1:] in wanted]
        vectors = self.vectors if recipe.vectors else self.vectors[:, :0]
        return FeatureTable([self.features[index] for index in kept], self.log_probs[:, kept], vectors, self.trimmed)

    def values(self, recipe: Recipe) -> NDArray[np.float64]:
        """What the classifier sees."""
        if not recipe.centred:
            return np.exp(self.log_probs)
        values = self.log_probs.copy()
        for one_pass in {feature[:2] for feature in self.features}:
            columns = [feature[:2] == one_pass for feature in self.features]
            values[:, columns] -= values[:, columns].mean(axis=1, keepdims=True)
        return values


def join(tables: Sequence[FeatureTable]) -> FeatureTable:
    """Single models' tables, side by side."""
    features = [feature._replace(model=model) for model, table in enumerate(tables) for feature in table.features]
    return _side_by_side(features, tables)


def _side_by_side(features: list[Feature], tables: Sequence[FeatureTable]) -> FeatureTable:
    return FeatureTable(
        features,
        np.hstack([table.log_probs for table in tables]),
        np.hstack([table.vectors for table in tables]),
        np.logical_or.reduce([table.trimmed for table in tables]),
    )


def usable_connectives(scorer: "Scorer", recipe: Recipe, template: Template) -> list[str]:
    """The template's connectives that this model is asked for. Raises if it cannot spell what is needed."""
    if not recipe.single_tokens:
        for word in template.connectives:
            scorer.spell(word)
        return list(template.connectives)
    words = [word for word in template.connectives if scorer.is_one_token(word)]
    if len(words) < 2:
        raise UnspellableError(
            f"{scorer.name} has a token for fewer than two of the English connectives of the recipe {recipe.name}. "
            "Name connectives of its language with `connectives=`."
        )
    return words


def score_pairs(scorer: "Scorer", recipe: Recipe, pairs: Sequence[Pair]) -> FeatureTable:
    """One model's table."""
    tables = []
    for template in recipe.templates:
        words = usable_connectives(scorer, recipe, template)
        # The rest of the lexicon comes free with the pass, and then any of its sets is in the cache.
        spare = [word for word in map(template.spelt, LEXICON) if word not in words and scorer.is_one_token(word)]
        scores = scorer.read(
            (template.fill(*pair) for pair in pairs),
            words + spare,
            vectors=recipe.vectors,
            bare_entries=LEXICON if recipe.bare_entries else (),
        )
        features = [Feature(0, template.name, word) for word in words]
        tables.append(FeatureTable(features, scores.log_probs[:, : len(words)].copy(), scores.vectors, scores.trimmed))
    return _side_by_side([feature for table in tables for feature in table.features], tables)


def score_joined(scorers: Sequence["Scorer"], recipe: Recipe, pairs: Sequence[Pair]) -> FeatureTable:
    """Of several models, only one is in memory at a time."""
    tables = []
    for scorer in scorers:
        tables.append(score_pairs(scorer, recipe, pairs))
        if len(scorers) > 1:
            scorer.unload()
    return join(tables)
