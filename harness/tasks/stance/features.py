"""Pairs, a recipe and models make a table of log-probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from connectives.dataset_scripts.errors import InputError
from connectives.harness.results.store import Row
from connectives.harness.scoring.passes import Floats
from connectives.harness.scoring.progress import one_job
from connectives.harness.scoring.tokens import UnspellableError
from connectives.harness.tasks.stance.lexicon import ADVERBS, LEXICON
from connectives.harness.tasks.stance.recipes import RECIPES, Recipe, Template
from connectives.harness.tasks.stance.wording import Target

if TYPE_CHECKING:  # reading a saved classifier needs no torch
    from connectives.harness.scoring.scorer import Scorer

Pair = tuple[str, str]  # the first may be a `Target`

_EVERY_WORD_AT_ONCE = "mask"  # the method in which one pass scores all connectives


def row_pairs(rows: Sequence[Row]) -> list[Pair]:
    return [(Target(row["target"]) if "target" in row else row["claim"], row["premise"]) for row in rows]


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
    if scorer.method not in (_EVERY_WORD_AT_ONCE, *recipe.short_lists):
        others = [one.name for one in RECIPES.values() if scorer.method in one.short_lists]
        raise UnspellableError(
            f"The recipe {recipe.name} takes the method {' or '.join([_EVERY_WORD_AT_ONCE, *recipe.short_lists])}"
            f"{'' if recipe.short_lists else ', so masked models alone'}, "
            f"and {scorer.name} is scored by {scorer.method}. "
            + (f"Use the recipe {' or '.join(others)}." if others else "Leave out `method=`.")
        )
    if not recipe.single_tokens or scorer.method in recipe.short_lists:
        words = list(recipe.short_lists[scorer.method] if recipe.single_tokens else template.connectives)
        for word in words:
            scorer.spell(word)
        return words
    words = [word for word in template.connectives if scorer.is_one_token(word)]
    if len(words) < 2 or not (
        recipe.trains or all(set(words) & set(side) for side in (recipe.supporting, recipe.opposing))
    ):
        raise UnspellableError(
            f"{scorer.name} has a token for too few of the English connectives of the recipe {recipe.name}. "
            "Use an English model, or name connectives of its language with `connectives=`."
        )
    return words


def check_targets(recipe: Recipe, pairs: Sequence[Pair]) -> None:
    if not all(one.target_text for one in recipe.templates) and any(isinstance(claim, Target) for claim, _ in pairs):
        raise InputError(
            f"This recipe ({recipe.name}) has no wording for a target. Give whole claims, or fit the recipe best anew."
        )


def score_pairs(scorer: "Scorer", recipe: Recipe, pairs: Sequence[Pair]) -> FeatureTable:
    """One model's table."""
    check_targets(recipe, pairs)
    with one_job(len(recipe.templates)):
        tables = [_score_template(scorer, recipe, template, pairs) for template in recipe.templates]
    return _side_by_side([feature for table in tables for feature in table.features], tables)


def _score_template(scorer: "Scorer", recipe: Recipe, template: Template, pairs: Sequence[Pair]) -> FeatureTable:
    if recipe.vectors and scorer.method != _EVERY_WORD_AT_ONCE:
        raise InputError(
            f"Under {scorer.method}, the vector at the gap has not seen the premise. Leave out `vectors=`."
        )
    words = usable_connectives(scorer, recipe, template)
    # The rest of the lexicon comes free with the pass, and then any of its sets is in the cache.
    free = (*LEXICON, *ADVERBS * template.opens_sentence) * (scorer.method == _EVERY_WORD_AT_ONCE)
    spare = [word for word in map(template.spelt, free) if word not in words and scorer.is_one_token(word)]
    scores = scorer.read(
        (template.fill(*pair, recipe.keeps_case) for pair in pairs),
        words + spare,
        vectors=recipe.vectors,
        bare_entries=LEXICON if recipe.bare_entries else (),
        tidy=recipe.tidy,
    )
    features = [Feature(0, template.name, word) for word in words]
    return FeatureTable(features, scores.log_probs[:, : len(words)].copy(), scores.vectors, scores.trimmed)


def score_joined(scorers: Sequence["Scorer"], recipe: Recipe, pairs: Sequence[Pair]) -> FeatureTable:
    """Of several models, only one is in memory at a time."""
    tables = []
    for scorer in scorers:
        tables.append(score_pairs(scorer, recipe, pairs))
        if len(scorers) > 1:
            scorer.unload()
    return join(tables)
