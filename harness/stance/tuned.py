"""The recipe `tuned`: train an adapter on the user's labels, so that the model itself chooses a label's connectives."""

import math
import random
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np
import scipy
from numpy.typing import NDArray

from connectives.errors import InputError
from connectives.languages import has_stance_wording, no_wording
from ..models.adapter import FILES, Adapter, Training
from ..models.base import Model
from ..results.statistics import Matrix
from .comments import NEUTRAL
from .signals.base import Features
from .signals.tuned import TunedGap
from .system import Examples, Setup, System, read_examples

_ENOUGH_EXAMPLES, _MOST_EPOCHS = 2400, 10  # by default, few rows are gone over until so many examples were seen
_MOST_HELD_OUT, _FEWEST_HELD_OUT = 300, 20
_FEWEST_TOPICS = 10  # with fewer, a whole topic is too much to hold out


@dataclass(frozen=True)
class TunedState:
    """How the adapter was trained. The adapter itself is a file of its own."""

    epochs: int | None = None
    """As the user gave them."""
    held_out: int = 0
    checks: list[list[float]] = field(default_factory=list)
    """The step of each check, and the mean probability of the right label on the held-out rows."""


class Tuned(System):
    """Its signal has no columns until it is fitted, so it reads the comments again whenever they have none."""

    name, state_type, used_options, joins_models = "tuned", TunedState, ("epochs", "keep_case"), False
    file_names = FILES

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._untrained = TunedGap.of(setup.language, setup.options.keep_case)
        self.signals = [self._untrained]
        self._state = TunedState(setup.options.epochs)

    @property
    def _signal(self) -> TunedGap:
        return cast(TunedGap, self.signals[0])

    def check_language(self) -> None:
        if not has_stance_wording(language := self.setup.language):
            raise no_wording(language, "is no wording of the recipe tuned", 'With labels, use `recipe="ensemble"`.')

    def meet(self, model: Model) -> None:
        self._untrained.check(model, [])
        self._untrained.spelt_for(model, NEUTRAL)
        self.signals = [self._untrained]  # An earlier fit's adapter is for another model.

    def fit(self, train: Examples) -> None:
        [model], seed = train.models, self.setup.options.seed
        signal, draw = self._untrained.spelt_for(model, 2 + (NEUTRAL in train.labels)), random.Random(seed)
        is_held_out = held_out(train.topics, train.labels, seed)
        rows, checked = (train.take(np.flatnonzero(some)) for some in (~is_held_out, is_held_out))
        count = self._state.epochs or min(math.ceil(_ENOUGH_EXAMPLES / len(rows.labels)), _MOST_EPOCHS)
        epochs = [signal.examples(rows.comments, rows.labels, draw) for _ in range(count)]
        model.unload()
        training = Training(seed=seed, checks=max(Training.checks, self._state.epochs or 0))
        signal, checks = signal.trained(model, epochs, signal.examples(checked.comments, checked.labels), training)
        self.signals, self._state = [signal], replace(self._state, held_out=len(checked.labels), checks=checks)

    def _table(self, examples: Examples) -> Features:
        return (examples if examples.table.columns else read_examples(self, examples.models, examples.comments)).table

    def predict_proba(self, examples: Examples) -> Matrix:
        return np.asarray(scipy.special.softmax(self._signal.logits(self._table(examples)), axis=1))

    def contributions(self, examples: Examples) -> Matrix | None:
        """Give what is added to the log-odds of support against attack, also for a comment that is labelled neutral."""
        if not examples.table.columns:
            return None
        return np.column_stack([self._signal.side_terms(examples.table), np.zeros(len(examples.comments))])

    def save(self) -> TunedState:
        return self._state

    def load(self, state: TunedState) -> None:
        self._state = state

    def files(self) -> dict[str, bytes]:
        return self._signal.content.files()

    def load_files(self, files: Mapping[str, bytes]) -> None:
        if (adapter := Adapter.of(files)).revision != self._signal.adapter:
            raise InputError(
                f"{' and '.join(FILES)} are not the files that this classifier was saved with. "
                "Restore them, or save it again."
            )
        self.signals = [self._signal.holding(adapter)]

    def settings(self) -> dict[str, Any]:
        return {"epochs": self._state.epochs}

    def parameters(self) -> dict[str, Any]:
        return {"recipe": self.name, "keep_case": self._signal.keep_case, "epochs": self._state.epochs}

    def provenance(self) -> dict[str, Any]:
        return {"tidying": self._signal.tidying}

    def warnings(self) -> list[str]:
        if self._state.held_out:
            return []
        return [
            f"With under {10 * _FEWEST_HELD_OUT} labelled rows, none was held out to stop the tuning. "
            "On so few rows, the recipe ensemble is likely to do better."
        ]


def held_out(topics: Sequence[str], labels: NDArray[np.int64], seed: int) -> NDArray[np.bool_]:
    """Mark a tenth of the rows, by whole topics if there are enough, and leave rows of every label to train on."""
    if (wanted := min(len(topics) // 10, _MOST_HELD_OUT)) < _FEWEST_HELD_OUT:
        return np.zeros(len(topics), np.bool_)
    if len(set(topics)) >= _FEWEST_TOPICS:
        marked = _draw_groups(topics, wanted, seed)
        if marked.sum() >= _FEWEST_HELD_OUT and set(labels[~marked]) == set(labels):
            return marked
    marked = _draw_groups(range(len(topics)), wanted, seed)
    marked[np.unique(labels, return_index=True)[1]] = False
    return marked


def _draw_groups(groups: Sequence[Any], wanted: int, seed: int) -> NDArray[np.bool_]:
    """Mark the rows of random groups until there are so many, and never more than twice as many."""
    sizes, chosen, count = Counter(groups), set[Hashable](), 0
    for group in random.Random(seed).sample(sorted(sizes), len(sizes)):
        if count < wanted and count + sizes[group] <= 2 * wanted:
            chosen.add(group)
            count += sizes[group]
    return np.array([group in chosen for group in groups])
