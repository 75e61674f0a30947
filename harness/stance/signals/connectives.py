"""Signals from the user's language model: the log-probabilities of connectives between a claim and a comment."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import ClassVar

import numpy as np

from connectives.errors import InputError
from connectives.languages import identify
from ...models.base import Model, ModelInfo, Spelling, UnspellableError, Work
from ...models.costs import WorkRecorder
from ...results.statistics import Matrix
from ..comments import Comment
from ..passages import as_reply
from ..recipes import LEXICON, RECIPES, Recipe, Template, wording_of, wording_warnings
from .base import Column, Features, Signal, side_by_side
from .cleaning import cleaned

_MASK = "mask"  # the method in which one pass scores all connectives


@dataclass(frozen=True, kw_only=True)
class Connectives(Signal):
    """A column for each connective in each template of a recipe."""

    name, reads_users_models = "connectives", True
    latest = passages_since = 2
    salience_scale: ClassVar[float] = 4
    """A recipe has no other signal, so the passage with the strongest contrast all but decides."""

    recipe: Recipe
    """It is saved whole, so that no later version's recipes can change a saved classifier."""

    def check(self, model: Model, comments: Sequence[Comment]) -> None:
        recipe = self.recipe
        if not all(one.target_text for one in recipe.templates) and any(one.is_target for one in comments):
            raise InputError(
                f"This recipe ({recipe.name}) has no wording for a target. "
                "Give whole claims, fit the recipe best anew, or give each template of your own a target_text."
            )
        if recipe.vectors and model.method not in (_MASK, ModelInfo.method):
            raise InputError(
                f"Under {model.method}, the vector at the gap has not seen the premise. Leave out `vectors=`."
            )
        for template in recipe.templates:
            usable_connectives(model, recipe, template)

    def read(self, model: Model, comments: Sequence[Comment]) -> Features:
        self.check(model, comments)
        # Templates that differ in their text alone are read in one go, with one estimate of the time left.
        alike = groupby(self.recipe.templates, lambda one: (list(one.connectives), one.opens_sentence))
        return side_by_side([table for _, some in alike for table in _score(model, self.recipe, list(some), comments)])

    def work(self, model: Model, comments: Sequence[Comment]) -> Iterable[Work]:
        self.read(recorder := WorkRecorder(model), comments)
        return recorder.recorded

    def side_terms(self, own: Features) -> Matrix:
        return feature_values(self.recipe, own) * contrast(self.recipe, own.columns)

    def salience(self, own: Features, passages: Sequence[Comment]) -> Matrix:
        return np.asarray(self.salience_scale * super().salience(own, passages))

    def cautions(self, comments: Sequence[Comment]) -> list[str]:
        language, own = identify([as_reply(one).text for one in comments]), self.recipe.language
        if language != own and not self.recipe.has_own_connectives:
            return [f"The premises are in the language {language!r}, and the connectives are for {own!r}."]
        return wording_warnings(comments) if language == own == "en" else []


@dataclass(frozen=True, kw_only=True)
class Contrast(Connectives):
    """The connectives after the asserted and the denied claim, for a comment without its links and opening names."""

    name, salience_scale = "contrast", 0.5

    def read(self, model: Model, comments: Sequence[Comment]) -> Features:
        return super().read(model, cleaned(comments))


@dataclass(frozen=True, kw_only=True)
class PremiseAlone(Connectives):
    """The connectives after one empty claim, which is the same for every comment."""

    name = "premise alone"

    empty_claim: str
    empty_target: str

    def read(self, model: Model, comments: Sequence[Comment]) -> Features:
        empty = {True: self.empty_target, False: self.empty_claim}
        return super().read(model, [replace(one, claim=empty[one.is_target]) for one in comments])


def _score(model: Model, recipe: Recipe, templates: list[Template], comments: Sequence[Comment]) -> Iterator[Features]:
    """Yield a table for each of some templates that have the same connectives."""
    first = templates[0]
    words = usable_connectives(model, recipe, first)
    # The rest of the lexicon comes free with a masked pass, and then any of its sets is in the cache.
    wording = wording_of(recipe.language)
    free = [*wording.lexicon, *(wording.openers if first.opens_sentence else ())] if model.method == _MASK else []
    spare = [word for word in map(first.spelt, free) if word not in words and model.is_one_token(word)]
    scores = model.read(
        (template.fill(one, recipe.keeps_case, recipe.tidying) for template in templates for one in comments),
        words + spare,
        vectors=recipe.vectors,
        spelling=Spelling(
            tidying=recipe.tidying,
            bare_entries=frozenset(LEXICON if recipe.bare_entries else ()),
            language=recipe.language,
        ),
    )
    if recipe.vectors and scores.vectors is None:
        raise InputError(f"{model.name} gives no vectors. Leave out `vectors=`.")
    vectors = np.zeros((len(scores.trimmed), 0), np.float32) if scores.vectors is None else scores.vectors
    whole = scores.log_probs[:, : len(words)], vectors, scores.trimmed, scores.unanswered, scores.unreadable
    parts = (np.split(array, len(templates)) for array in whole)
    for template, *arrays in zip(templates, *parts, strict=True):
        yield Features([Column(0, template.name, word) for word in words], *arrays)


def usable_connectives(model: Model, recipe: Recipe, template: Template) -> list[str]:
    """The template's connectives that this model is asked for. Raises if it cannot spell what is needed."""
    if model.method not in (_MASK, ModelInfo.method, *recipe.short_lists):
        others = [one.name for one in RECIPES.values() if model.method in one.short_lists]
        raise UnspellableError(
            f"The recipe {recipe.name} takes the method {' or '.join([_MASK, *recipe.short_lists])}"
            f"{'' if recipe.short_lists else ', so masked models alone'}, "
            f"and {model.name} is scored by {model.method}. "
            + (f"Use the recipe {' or '.join(others)}." if others else "Leave out `method=`.")
        )
    if not recipe.single_tokens or model.method in recipe.short_lists:
        words = list(recipe.short_lists[model.method] if recipe.single_tokens else template.connectives)
        for word in words:
            model.spell(word)
        return words
    words = [word for word in template.connectives if model.is_one_token(word)]
    is_one_sided = not (recipe.trains or all(set(words) & set(side) for side in (recipe.supporting, recipe.opposing)))
    # XLM-R has a token for "However", but none for "Moreover". Subtracting the denied claim cancels the length.
    if is_one_sided and len(words) >= 2 and "sentence" in recipe.short_lists:
        return list(recipe.short_lists["sentence"])
    if is_one_sided or len(words) < 2:
        raise UnspellableError(
            f"{model.name} has a token for too few of the connectives of the recipe {recipe.name}. "
            "Use a model for the recipe's language, or name connectives of its own with `connectives=`."
        )
    return words


def _pass_of(column: Column) -> tuple[int, str]:
    """Give the model and the template, which together make one forward pass."""
    return column.source, column.template


def feature_values(recipe: Recipe, table: Features) -> Matrix:
    """Give what the classifier sees: probabilities, or log-probabilities minus the mean of their pass."""
    if not recipe.centred:
        return np.exp(table.values)
    values = table.values.copy()
    for one_pass in {_pass_of(one) for one in table.columns}:
        own = [_pass_of(one) == one_pass for one in table.columns]
        values[:, own] -= values[:, own].mean(axis=1, keepdims=True)
    return values


def contrast(recipe: Recipe, columns: Sequence[Column]) -> Matrix:
    """Give the weights for the supporting words' mean minus the opposing words' mean, asserted minus denied."""
    weights, signs = np.zeros(len(columns)), {template.name: template.sign for template in recipe.templates}
    for one_pass in {_pass_of(one) for one in columns} if recipe.centred else ():
        sides = [
            np.array([_pass_of(one) == one_pass and one.name in words for one in columns])
            for words in (recipe.supporting, recipe.opposing)
        ]
        if all(side.any() for side in sides):
            weights += signs[one_pass[1]] * (sides[0] / sides[0].sum() - sides[1] / sides[1].sum())
    return weights / len({one.source for one in columns})
