"""The connectives' log-probabilities as a scikit-learn transformer, for a classifier of the user's own."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin

from ..common_options import RecipeSource, listed
from ..models.base import Models, as_models, kept_random_state
from ..models.loading import open_model
from ..models.options import ModelOptions
from ..options import takes
from ..results.result import model_names
from .comments import as_comments
from .estimator import ModelEstimator, Pairs
from .recipe_system import RecipeSystem
from .recipes import BUILT_IN, SETS
from .signals.connectives import usable_connectives
from .system import Setup, SystemOptions, read_examples


class ConnectiveFeatures(TransformerMixin, ModelEstimator):  # type: ignore[misc]
    """Turns pairs of a claim and a premise into the log-probabilities of connectives between the two.

    >>> features = ConnectiveFeatures("FacebookAI/roberta-base", connectives=["because", "but"])
    >>> features.fit_transform([("Cities should ban cars.", "Clean air saves lives.")]).shape
    (1, 2)
    >>> features.get_feature_names_out().tolist()
    ['because', 'but']

    Pairs are what `StanceClassifier` takes. It learns nothing, so it needs no `fit`.
    """

    __module__ = "connectives"  # which is all that a pickle then names

    @takes(ModelOptions)
    def __init__(
        self,
        model: Models,
        connectives: str | Sequence[str] | Mapping[str, Sequence[str]] | None = None,
        *,
        recipe: RecipeSource | None = None,
        keep_case: bool = False,
        language: str = "en",
        **keywords: Any,
    ) -> None:
        """Choose a model and the connectives. Nothing is loaded yet.

        Args:
            model: A name, a `Scorer` or any other `ConnectiveModel`. Several give columns side by side.
            connectives: A list, or the name of one of the paper's sets. By default the recipe's, or the paper's 24.
            recipe: A recipe's name, file or dict, whose templates are filled. By default `Claim [MASK] premise`.
            keep_case: Never lower-case the first word of a second clause.
            language: The language of the recipe's wording.
        """
        self.model, self.connectives, self.recipe = model, connectives, recipe
        self.keep_case, self.language = keep_case, language
        self.__dict__.update(vars(ModelOptions()), **keywords)

    def _system(self) -> RecipeSystem:
        words, recipe = self.connectives, self.recipe
        is_set = isinstance(words, str) and words in SETS
        if recipe is None:  # one template, with the connectives in the order in which they were given
            sides = words.values() if isinstance(words, Mapping) else [SETS["group1"] if words is None else words]
            own = words if is_set else [word for side in sides for word in listed(side)]
            keys = {"connectives": own, "centred": False, "classifier": {}, "dtype": "float32"}
            words, recipe = None, {"templates": BUILT_IN["plain"]["templates"][:1], **keys}
        options = SystemOptions.pick({"set" if is_set else "connectives": words, "keep_case": self.keep_case})
        return RecipeSystem(Setup(options, recipe=recipe, language=self.language))

    def _open(self) -> tuple[RecipeSystem, list[Any]]:
        """Give the system and the models for the present parameters. The models stay open while theirs are the same."""
        system, loading = self._system(), ModelOptions.pick(vars(self))
        wanted = as_models(self.model), loading, system.dtype
        if getattr(self, "_opened", (None,))[0] != wanted:
            self._opened = wanted, [open_model(one, loading, system.dtype) for one in wanted[0]]
        return system, self._opened[1]

    def fit(self, pairs: Pairs, labels: Any = None) -> Self:
        """Check the parameters. There is nothing to learn."""
        self._system()
        return self

    @kept_random_state()
    def transform(self, pairs: Pairs) -> NDArray[np.float64]:
        """Give a row for each pair, with a natural-log probability for each of `get_feature_names_out`."""
        comments = as_comments(pairs)
        return read_examples(*self._open(), comments).table.values

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name each column by its connective, after its model and its template where there are several."""
        system, models = self._open()
        templates, short = system.recipe.templates, model_names(model.name for model in models)
        names = [
            "_".join([*[short[model.name]] * (len(models) > 1), *[template.name] * (len(templates) > 1), word])
            for model in models
            for template in templates
            for word in usable_connectives(model, system.recipe, template)
        ]
        return np.array(names, object)

    def __sklearn_is_fitted__(self) -> bool:
        return True
