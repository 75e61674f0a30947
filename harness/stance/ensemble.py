"""The recipes `ensemble` and `fast`: several signals, joined by a small head that needs no labels.

The head is two logistic regressions: one for support against attack, and one for neutral against either. Its weights
ship in ensemble.json, which benchmarks/ensemble.py fits. A user's labels move it away from that start.
"""

import json
import logging
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from connectives.errors import InputError
from connectives.languages import EnsembleModels, has_stance_wording
from ..models.base import Model
from ..models.passes import Floats
from ..results.statistics import Matrix
from .comments import NEUTRAL, Comment
from .logistic import fit_moves
from .recipes import get_recipe, wording_of
from .shipped import LATEST, ShippedAdapter, shipped_adapter
from .signals.base import Features, Signal
from .signals.connectives import Contrast
from .signals.entailment import Entailment
from .signals.similarity import Similarity
from .signals.tuned import TunedGap
from .system import Examples, Setup, System

log = logging.getLogger(__name__)

SHIPPED = json.loads(Path(__file__).with_name("ensemble.json").read_bytes())
OTHER_LANGUAGES = "other"  # their key in that file

_ON_TOPIC = "{} on topic"  # the input that is a signal's evidence for support, times the similarity


def ensemble_models(language: str) -> EnsembleModels:
    """Give a language's own models, or else multilingual models, which take English hypotheses about any text."""
    english, own = wording_of("en").ensemble, wording_of(language).ensemble if has_stance_wording(language) else None
    assert english is not None
    return own or replace(english, **SHIPPED["multilingual"])


def announce_downloads(names: Iterable[Any]) -> None:
    """Say which of the usual models are not on this machine yet."""
    from huggingface_hub import is_offline_mode, try_to_load_from_cache

    sizes = {name: SHIPPED["gigabytes"][name] for name in map(str, names) if name in SHIPPED["gigabytes"]}
    missing = [name for name in sizes if not try_to_load_from_cache(name, "model.safetensors")]
    if missing and not is_offline_mode():
        listed = ", ".join(f"{name} ({sizes[name]} GB)" for name in missing)
        log.warning(
            "This downloads %.1f GB from the Hugging Face Hub, once: %s.", sum(map(sizes.__getitem__, missing)), listed
        )


@dataclass(frozen=True)
class Axis:
    """One logistic regression. An input that it does not name has the weight 0."""

    inputs: dict[str, float] = field(default_factory=dict)
    vector: list[float] = field(default_factory=list)
    """The weights of the comment's embedding, once there were labels."""

    def vector_term(self, vectors: Floats) -> Matrix:
        return np.asarray(vectors[:, : len(self.vector)] @ np.array(self.vector, vectors.dtype))

    def log_odds(self, inputs: dict[str, Matrix], vectors: Floats) -> Matrix:
        return np.asarray(
            sum(weight * inputs[name] for name, weight in self.inputs.items()) + self.vector_term(vectors)
        )

    def adapted(self, inputs: dict[str, Matrix], vectors: Floats, answers: Any, spreads: dict[str, float]) -> "Axis":
        """Fit it to yes-or-no answers, with a normal prior around its present weights.

        `spreads` has the prior's standard deviation for the intercept, the embedding and each input that may move.
        """
        if not len(answers):
            return self
        names = [name for name in spreads if name in inputs]
        values = np.column_stack([*(inputs[name] for name in names), vectors])
        width = (vectors.var(axis=0).sum() + 1 / len(vectors)) ** 0.5  # embedders differ in how far texts lie apart
        prior = [
            spreads["intercept"],
            *(spreads[name] for name in names),
            *[spreads["vector"] / width] * vectors.shape[1],
        ]
        means, start = values.mean(axis=0), self.log_odds(inputs, vectors).astype(float)[:, None]
        design = np.column_stack([np.ones(len(values)), values - means])
        intercept, *moves = fit_moves(design, start, answers.astype(int), np.array(prior), design[:, 0])[:, 0].tolist()
        moved = dict(zip(names, moves, strict=False)) | {"bias": intercept - float(means @ moves)}
        weights = {name: self.inputs.get(name, 0) + moved.get(name, 0) for name in inputs}
        return Axis({name: weight for name, weight in weights.items() if weight}, moves[len(names) :])


@dataclass(frozen=True)
class Weights:
    """The head: a regression for support against attack, and with three labels one for neutral against either."""

    side: Axis = field(default_factory=Axis)
    neutral: Axis | None = None


class WeighedSignals(System):
    """Weighs the inputs of any signals. A subclass needs only `name` and `start`."""

    adapts, state_type = True, Weights

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.restart()

    def restart(self) -> None:
        self.signals, weights = self.start()
        self.load(weights if self.setup.neutral else replace(weights, neutral=None))

    @abstractmethod
    def start(self) -> tuple[Sequence[Signal], Weights]:
        """Give the signals, and the weights that hold until there are labels."""

    def spreads(self, axis: str) -> dict[str, float]:
        """Give the prior's standard deviation for each weight of `side` or `neutral` that labels may move."""
        return dict.fromkeys(["intercept", "vector", *(name for one in self.signals for name in one.inputs())], 1.0)

    def load(self, state: Weights) -> None:
        known = {"bias", *(name for signal in self.signals for name in signal.inputs())}
        known |= {_ON_TOPIC.format(name) for name in known} if Similarity.name in known else set()
        if unknown := {*state.side.inputs, *(state.neutral.inputs if state.neutral else ())} - known:
            raise InputError(
                f"The classifier weighs {min(unknown)!r}, which its signals do not give. Upgrade connectives."
            )
        self._state = self._start = state
        self.untrained_labels = 3 if state.neutral else 2

    def save(self) -> Weights:
        return self._state

    def inputs(self, table: Features) -> dict[str, Matrix]:
        """Give the head's inputs by name."""
        found = {name: compute(table.of(one.name)) for one in self.signals for name, compute in one.inputs().items()}
        # Connectives tell the side of a text that speaks of the claim, and little of any other text.
        if Similarity.name in found:
            found |= {_ON_TOPIC.format(name): values * found[Similarity.name].clip(0) for name, values in found.items()}
        return {"bias": np.ones(len(table.values)), **found}

    def fit(self, train: Examples) -> None:
        start, sided = self._start, train.labels != NEUTRAL
        inputs, vectors = self.inputs(train.table), train.table.vectors
        taking_sides = {name: values[sided] for name, values in inputs.items()}
        side = start.side.adapted(taking_sides, vectors[sided], train.labels[sided], self.spreads("side"))
        self._state = Weights(
            side, start.neutral and start.neutral.adapted(inputs, vectors, ~sided, self.spreads("neutral"))
        )

    def predict_proba(self, examples: Examples) -> Matrix:
        given = self.inputs(examples.table), examples.table.vectors
        support = scipy.special.expit(self._state.side.log_odds(*given))
        if self._state.neutral is None:
            return np.column_stack([1 - support, support])
        neutral = scipy.special.expit(self._state.neutral.log_odds(*given))
        return np.column_stack([(1 - neutral) * (1 - support), (1 - neutral) * support, neutral])

    def contributions(self, examples: Examples) -> Matrix | None:
        """Give what is added to the log-odds of support against attack, also for a comment that is labelled neutral."""
        table, weights = examples.table, self._state.side.inputs
        similarity = self.inputs(table).get(Similarity.name, np.zeros(len(table.values))).clip(0)
        terms = np.zeros_like(table.values)
        for signal in self.signals:
            scale = weights.get(signal.name, 0) + weights.get(_ON_TOPIC.format(signal.name), 0) * similarity
            own = [column.signal == signal.name for column in table.columns]
            terms[:, own] = signal.side_terms(table.of(signal.name)) * scale[:, None]
        return np.column_stack([terms, self._state.side.vector_term(table.vectors)])

    def provenance(self) -> dict[str, Any]:
        return {signal.name: f"{model.name}@{model.revision[:7]}" for signal, model in self.own_sources if model}


class _ShippedStart(WeighedSignals):
    """Needs no labels, since it starts from one of the heads in ensemble.json."""

    needs_labels, used_options = False, ("keep_case",)

    @property
    @abstractmethod
    def start_name(self) -> str:
        """The key of its start in that file."""

    @abstractmethod
    def new_signals(self) -> list[Signal]: ...

    def start(self) -> tuple[Sequence[Signal], Weights]:
        start = SHIPPED["starts"][self.start_name]
        return self.new_signals(), Weights(Axis(start["side"]), Axis(start["neutral"]))

    def _tuned_gap(self) -> TunedGap:
        """The shipped adapter is read after the asserted claim alone, in one pass."""
        signal = TunedGap.of(self.setup.language, self.setup.options.keep_case)
        return replace(signal, templates=signal.templates[:1], adapter=LATEST[self.setup.language])

    @property
    def _adapter_name(self) -> str | None:
        return next((one.adapter for one in self.signals if isinstance(one, TunedGap)), None)

    @property
    def _adapter(self) -> ShippedAdapter | None:
        return shipped_adapter(self._adapter_name) if self._adapter_name else None

    def spreads(self, axis: str) -> dict[str, float]:
        return dict(SHIPPED["spreads"][axis])

    def parameters(self) -> dict[str, Any]:
        keeps = [one.recipe.keeps_case for one in self.signals if isinstance(one, Contrast)]
        keeps += [one.keep_case for one in self.signals if isinstance(one, TunedGap)]
        return {"recipe": self.name, "keep_case": any(keeps)}

    def provenance(self) -> dict[str, Any]:
        return super().provenance() | {"adapter": self._adapter_name}

    def seen_before(self, comments: Sequence[Comment]) -> list[str]:
        adapter, corpus, notes = self._adapter, self.setup.corpus and self.setup.corpus.name, []
        if corpus in (*SHIPPED["starts"][self.start_name]["corpora"], *(adapter.corpora if adapter else ())):
            notes.append(f"Weights that ship with {self.name} were fitted on train or validation rows of {corpus}.")
        claims = {one.claim for one in comments}
        if adapter and (alike := adapter.alike_claims(claims)):
            notes.append(
                f"The shipped adapter was trained on claims like {len(alike):,} of the {len(claims):,} in test."
            )
        return [f"{' '.join(notes)} Expect lower scores on new data."] if notes else []


class Ensemble(_ShippedStart):
    """Joins the connectives in the gap, an entailment model and the similarity of claim and comment.

    The connectives come from the shipped adapter where it fits the model, and else from the contrast of `zero-shot`.
    """

    name = "ensemble"
    adapter_fits = True

    @property
    def start_name(self) -> str:
        language = self.setup.language
        if language in LATEST and self.adapter_fits:
            return LATEST[language]
        return language if language in SHIPPED["starts"] else OTHER_LANGUAGES

    def new_signals(self) -> list[Signal]:
        language, models = self.setup.language, ensemble_models(self.setup.language)
        signals: list[Signal] = [
            Entailment(model=models.entailment, of_claim=models.of_claim, of_target=models.of_target),
            Similarity(model=models.similarity),
        ]
        if language in LATEST and self.adapter_fits:
            return [self._tuned_gap(), *signals]
        zero_shot = get_recipe("zero-shot", language=language, keep_case=self.setup.options.keep_case)
        return [Contrast(recipe=zero_shot), *signals] if has_stance_wording(language) else signals

    def meet(self, model: Model) -> None:
        if (adapter := self._adapter) and not adapter.fits(model):
            log.info("The shipped adapter is for %s, so ensemble reads %s without it.", adapter.base, model.name)
            self.adapter_fits = False
            self.restart()


class Fast(_ShippedStart):
    """Reads a comment once with the shipped adapter, and once with a small embedder."""

    name = "fast"

    @property
    def start_name(self) -> str:
        if self.setup.language not in LATEST:
            raise InputError(
                f"The recipe fast is for English, and the comments are in the language {self.setup.language!r}. "
                'Use `recipe="ensemble"`.'
            )
        return f"{LATEST[self.setup.language]} fast"

    def new_signals(self) -> list[Signal]:
        return [self._tuned_gap(), Similarity(model=SHIPPED["small embedder"])]

    def meet(self, model: Model) -> None:
        if (adapter := self._adapter) and not adapter.fits(model):
            raise InputError(
                f"The recipe fast has an adapter for {adapter.base}, by name or in a folder, and not for {model.name}. "
                "Name that model, or use the recipe ensemble or tuned."
            )
