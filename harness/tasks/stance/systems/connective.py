"""The systems that classify a language model's scores of connectives, as a recipe says."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from connectives.errors import InputError
from connectives.files import digest
from connectives.languages import identify

from ....models.base import Model, ModelInfo, Spelling, UnspellableError
from ....results.statistics import Matrix
from ...base import listed
from ..data import Pair, Target
from ..search import lightgbm_parameters
from .base import Examples, Feature, FeatureTable, Setup, System, side_by_side
from .head import Head, fit_head, untrained_head
from .recipes import (
    LEXICON,
    RANDOM,
    RECIPES,
    Recipe,
    Template,
    for_corpus,
    get_recipe,
    wording_of,
    wording_warnings,
)

_MASK = "mask"  # the method in which one pass scores all connectives


@dataclass(frozen=True)
class RecipeState:
    """It holds the whole recipe, so that no later version's recipes can change a saved classifier."""

    recipe: Recipe
    features: list[Feature] = field(default_factory=list)
    head: Head | None = None
    """None where nothing was fitted."""

    def __post_init__(self) -> None:
        if not self.recipe.templates:
            raise ValueError("it needs a template")
        if self.head and self.head.weights and not self.recipe.vectors and len(self.head.means) != len(self.features):
            raise ValueError("it needs a weight for each feature")


class RecipeSystem(System):
    """Fills a recipe's templates, scores its connectives in their gaps, and classifies the scores."""

    reads_models, state_type = True, RecipeState
    heeds = ("set", "connectives", "vectors", "params", "keep_case")

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        options, corpus = setup.options, setup.corpus
        recipe = get_recipe(setup.recipe, language=setup.language, vectors=options.vectors, keep_case=options.keep_case)
        self._words = options.set if options.connectives is None else listed(options.connectives)
        if self._words is not None:  # random sets are drawn from all
            recipe = recipe.with_connectives("all" if self._words == RANDOM else self._words)
        self._tuned = {}
        if corpus is not None:
            recipe = for_corpus(recipe, corpus.name)
            self._tuned = lightgbm_parameters(Path(options.params), recipe.name, [corpus]) if options.params else {}
        self.load(RecipeState(replace(recipe, lightgbm=recipe.lightgbm | self._tuned)))
        self._train_rows = 0

    def save(self) -> RecipeState:
        return self._state

    def load(self, state: RecipeState) -> None:
        self._state, self.recipe = state, state.recipe
        self.name, self.dtype = self.recipe.name, self.recipe.dtype
        self.learns = self.needs_labels = self.recipe.trains

    def fit(self, train: Examples) -> None:
        head = fit_head(self.recipe, train.table, train.labels, train.topics, self.setup.options.seed)
        self._state, self._train_rows = RecipeState(self.recipe, train.table.features, head), len(train.pairs)

    def _head(self, table: FeatureTable) -> Head:
        if not self.recipe.trains or self._state.head is None:
            return untrained_head(self.recipe, table.features)
        if table.features != self._state.features:
            raise InputError(
                "The tokenizer spells the connectives otherwise than in training. Fit the classifier again."
            )
        return self._state.head

    def predict_proba(self, examples: Examples) -> Matrix:
        return self._head(examples.table).probabilities(self.recipe, examples.table)

    def contributions(self, examples: Examples) -> Matrix | None:
        return self._head(examples.table).contributions(self.recipe, examples.table)

    def check(self, model: Model, pairs: Sequence[Pair]) -> None:
        _check_targets(self.recipe, pairs)
        if self.recipe.vectors and model.method not in (_MASK, ModelInfo.method):
            raise InputError(
                f"Under {model.method}, the vector at the gap has not seen the premise. Leave out `vectors=`."
            )
        for template in self.recipe.templates:
            _usable_connectives(model, self.recipe, template)

    def score(self, model: Model, pairs: Sequence[Pair]) -> FeatureTable:
        self.check(model, pairs)
        # Templates that differ in their text alone are read in one go, with one estimate of the time left.
        alike = groupby(self.recipe.templates, lambda one: (list(one.connectives), one.opens_sentence))
        return side_by_side([table for _, some in alike for table in _score(model, self.recipe, list(some), pairs)])

    def select(self, table: FeatureTable) -> FeatureTable:
        wanted = {(template.name, word) for template in self.recipe.templates for word in template.connectives}
        kept = [index for index, feature in enumerate(table.features) if feature[1:] in wanted]
        vectors = table.vectors if self.recipe.vectors else table.vectors[:, :0]
        log_probs = table.log_probs if len(kept) == len(table.features) else table.log_probs[:, kept]
        return FeatureTable([table.features[index] for index in kept], log_probs, vectors, table.trimmed)

    def settings(self) -> dict[str, Any]:
        return {
            "set": "+".join(self._words) if isinstance(self._words, list) else self._words,
            "params": digest(self._tuned) if self._tuned else None,
            "vectors": "yes" if self.recipe.vectors else None,
        }

    def parameters(self) -> dict[str, Any]:
        recipe = self.recipe
        usual = get_recipe(recipe.name, language=recipe.language) if recipe.name in RECIPES else recipe
        own = {} if set(recipe.connectives) == set(usual.connectives) else {"connectives": recipe.connectives}
        return {"recipe": self.name, "vectors": recipe.vectors, "keep_case": recipe.keeps_case, **own}

    def provenance(self) -> dict[str, Any]:
        return {"tidying": self.recipe.tidying or None}

    def warnings(self) -> list[str]:
        return self._state.head.warnings(self._train_rows) if self._state.head else []

    def cautions(self, pairs: Sequence[Pair]) -> list[str]:
        language, own = identify([premise for _, premise in pairs]), self.recipe.language
        if language != own and "connectives" not in self.parameters():
            return [
                f"The premises are in the language {language!r}, and the connectives are for {own!r}. Give "
                '`language=`, your own `connectives=` with `recipe="plain"`, or labels to `recipe="ensemble"`.'
            ]
        return wording_warnings(claim for claim, _ in pairs) if language == own == "en" else []


class PremiseOnly(RecipeSystem):
    """A recipe with the same empty claim for every pair, so whatever it gets right is an artefact of the premises."""

    is_baseline = True

    def load(self, state: RecipeState) -> None:
        super().load(state)
        self.name = "premise-only"

    def settings(self) -> dict[str, Any]:
        return {"of": self.recipe.name, **super().settings()}

    def score(self, model: Model, pairs: Sequence[Pair]) -> FeatureTable:
        wording = wording_of(self.recipe.language)
        empty = {True: Target(wording.empty_target), False: wording.empty_claim}
        return super().score(model, [(empty[isinstance(claim, Target)], premise) for claim, premise in pairs])


def _score(model: Model, recipe: Recipe, templates: list[Template], pairs: Sequence[Pair]) -> Iterator[FeatureTable]:
    """Yield a table for each of some templates that have the same connectives."""
    first = templates[0]
    words = _usable_connectives(model, recipe, first)
    # The rest of the lexicon comes free with a masked pass, and then any of its sets is in the cache.
    wording = wording_of(recipe.language)
    free = [*wording.lexicon, *(wording.openers if first.opens_sentence else ())] if model.method == _MASK else []
    spare = [word for word in map(first.spelt, free) if word not in words and model.is_one_token(word)]
    scores = model.read(
        (template.fill(*pair, recipe.keeps_case, recipe.tidying) for template in templates for pair in pairs),
        words + spare,
        vectors=recipe.vectors,
        spelling=Spelling(tidying=recipe.tidying, bare_entries=frozenset(LEXICON if recipe.bare_entries else ())),
    )
    if recipe.vectors and scores.vectors is None:
        raise InputError(f"{model.name} gives no vectors. Leave out `vectors=`.")
    vectors = np.zeros((len(scores.trimmed), 0), np.float32) if scores.vectors is None else scores.vectors
    parts = (np.split(array, len(templates)) for array in (scores.log_probs[:, : len(words)], vectors, scores.trimmed))
    for template, *arrays in zip(templates, *parts, strict=True):
        yield FeatureTable([Feature(0, template.name, word) for word in words], *arrays)


def _usable_connectives(model: Model, recipe: Recipe, template: Template) -> list[str]:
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


def _check_targets(recipe: Recipe, pairs: Sequence[Pair]) -> None:
    if not all(one.target_text for one in recipe.templates) and any(isinstance(claim, Target) for claim, _ in pairs):
        raise InputError(
            f"This recipe ({recipe.name}) has no wording for a target. Give whole claims, or fit the recipe best anew."
        )
