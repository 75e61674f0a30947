"""The systems that classify a language model's scores of connectives, as a recipe says."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, cast

from connectives.errors import InputError
from connectives.files import digest
from connectives.languages import has_stance_wording, no_wording
from ..common_options import listed
from ..results.statistics import Matrix
from ..tables.columns import has_words
from .boosting import Head, fit_head, untrained_head, with_parameters
from .recipes import RANDOM, Recipe, for_corpus, get_recipe, is_own_recipe, wording_of
from .search import lightgbm_parameters
from .signals.base import Column, Features
from .signals.connectives import Connectives, PremiseAlone
from .system import Examples, Setup, System


@dataclass(frozen=True)
class RecipeState:
    """The columns that the head was fitted on. Both are empty where nothing was fitted."""

    features: list[Column] = field(default_factory=list)
    head: Head | None = None


def _recipe_of(setup: Setup) -> Recipe:
    if not is_own_recipe(setup.recipe):
        return get_recipe(str(setup.recipe), language=setup.language)
    from .own_recipes import read_recipe  # pydantic is slow to import

    return read_recipe(setup.recipe, setup.language)


def _signal_version(recipe: Recipe) -> int:
    """A recipe that tidies no text, such as paper, also reads each premise whole and as it is, as version 1 does."""
    return Connectives.latest if recipe.tidying else 1


class RecipeSystem(System):
    """Fills a recipe's templates, scores its connectives in their gaps, and classifies the scores."""

    state_type = RecipeState

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        options, corpus = setup.options, setup.corpus
        recipe = _recipe_of(setup).varied(options.vectors, options.keep_case)
        self._words, self._tuned = options.set, {}
        if isinstance(options.connectives, Mapping):
            recipe = recipe.with_sides({side: listed(words) for side, words in options.connectives.items()})
            self._words = " against ".join("+".join(side) for side in (recipe.supporting, recipe.opposing))
        elif options.connectives is not None:
            recipe = recipe.with_connectives(words := listed(options.connectives))
            self._words = "+".join(words)
        elif options.set is not None:  # random sets are drawn from all
            recipe = recipe.with_connectives("all" if options.set == RANDOM else options.set)
        if corpus is not None:
            recipe = for_corpus(recipe, corpus.name)
        self.used_options = ["set", "connectives", "vectors", "keep_case", *["params"] * recipe.trains]
        if options.params and recipe.trains:
            given = options.params
            if not isinstance(given, Mapping):
                given = lightgbm_parameters(Path(given).expanduser(), recipe.name, [corpus] if corpus else [])
            recipe = with_parameters(recipe, given)
            self._tuned = {name: recipe.lightgbm[name] for name in given}
        self.signals = [self._signal(recipe)]
        self.load(RecipeState())
        self._train_rows = 0

    def _signal(self, recipe: Recipe) -> Connectives:
        return Connectives(recipe=recipe, version=_signal_version(recipe))

    def check_language(self) -> None:
        recipe, language = self.recipe, self.setup.language
        texts = [text for template in recipe.templates for text in (template.text, template.target_text)]
        is_wordless = not any(has_words(re.sub(r"{\w+}|\[MASK]", "", text)) for text in texts)
        is_users = "language" in recipe.written or (is_wordless and self.setup.options.connectives is not None)
        if recipe.language != language and not is_users:
            raise no_wording(
                language,
                f"is no wording of the recipe {recipe.name}",
                'With labels, use `recipe="ensemble"`, or `recipe="plain"` with your own `connectives=`.',
            )

    def save(self) -> RecipeState:
        return self._state

    def load(self, state: RecipeState) -> None:
        self._state, self.recipe = state, cast(Connectives, self.signals[0]).recipe
        self.name, self.dtype = self.recipe.name, self.recipe.dtype
        self.learns = self.needs_labels = self.recipe.trains
        self.reads_any_language = bool(self.recipe.written) and not has_stance_wording(self.recipe.language)
        head = state.head
        if head and head.weights and not self.recipe.vectors and len(head.means) != len(state.features):
            raise InputError("The classifier needs a weight for each feature. Restore it, or save it again.")

    def fit(self, train: Examples) -> None:
        head = fit_head(self.recipe, train.table, train.labels, train.topics, self.setup.options.seed)
        self._state, self._train_rows = RecipeState(train.table.columns, head), len(train.comments)

    def _head(self, table: Features) -> Head:
        if not self.recipe.trains or self._state.head is None:
            return untrained_head(self.recipe, table.columns)
        if table.columns != self._state.features:
            raise InputError(
                "The tokenizer spells the connectives otherwise than in training. Fit the classifier again."
            )
        return self._state.head

    def predict_proba(self, examples: Examples) -> Matrix:
        return self._head(examples.table).probabilities(self.recipe, examples.table)

    def contributions(self, examples: Examples) -> Matrix | None:
        return self._head(examples.table).contributions(self.recipe, examples.table)

    def select(self, table: Features) -> Features:
        wanted = {(template.name, word) for template in self.recipe.templates for word in template.connectives}
        own = table.keeping(lambda column: (column.template, column.name) in wanted)
        return own if self.recipe.vectors else replace(own, vectors=own.vectors[:, :0])

    def settings(self) -> dict[str, Any]:
        return {
            "content": self._content(),
            "set": self._words,
            "params": digest(self._tuned) if self._tuned else None,
            "vectors": "yes" if self.recipe.vectors else None,
        }

    def _content(self) -> str | None:
        """Give a hash of all that a user's own recipe says, however it was laid out or named."""
        if not self.recipe.written:
            return None
        return digest(asdict(replace(self.recipe.as_written, name="", written={})))

    def parameters(self) -> dict[str, Any]:
        recipe, usual = self.recipe, self.recipe.as_written
        found: dict[str, Any] = {"recipe": recipe.written or self.name, "vectors": recipe.vectors}
        found["keep_case"] = recipe.keeps_case
        sides = {"supporting": list(recipe.supporting), "opposing": list(recipe.opposing)}
        if list(sides.values()) != [list(usual.supporting), list(usual.opposing)]:
            found["connectives"] = sides
        elif set(recipe.connectives) != set(usual.connectives):
            found["connectives"] = recipe.connectives
        changed = {name: value for name, value in recipe.lightgbm.items() if value != usual.lightgbm.get(name)}
        return found | ({"params": changed} if changed else {})

    def provenance(self) -> dict[str, Any]:
        return {"content": self._content(), "tidying": self.recipe.tidying or None}

    def warnings(self) -> list[str]:
        return self._state.head.warnings(self._train_rows) if self._state.head else []


class PremiseOnly(RecipeSystem):
    """A recipe with the same empty claim for every comment, so what it gets right is an artefact of the premises."""

    is_baseline = True

    def _signal(self, recipe: Recipe) -> Connectives:
        wording = wording_of(recipe.language)
        empty = {"empty_claim": wording.empty_claim, "empty_target": wording.empty_target}
        return PremiseAlone(recipe=recipe, version=_signal_version(recipe), **empty)

    def load(self, state: RecipeState) -> None:
        super().load(state)
        self.name = "premise-only"

    def parameters(self) -> dict[str, Any]:
        return {"recipe": self.name} if self.recipe.written else super().parameters()

    def settings(self) -> dict[str, Any]:
        return {"of": self.recipe.name, **super().settings()}
