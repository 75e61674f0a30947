"""The recipe `ensemble`: connectives, entailment and similarity, joined by a small head that needs no labels.

The head is two logistic regressions: one for support against attack, and one for neutral against either. Its weights
ship in ensemble.json, which benchmarks/ensemble.py fits. A user's labels move it away from that start.
"""

import json
import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy
from threadpoolctl import threadpool_limits

from connectives.languages import Readers, has_stance_wording
from connectives.text import strip_final_punctuation, unescape, upper_first

from ....models.base import Model, ModelInfo
from ....results.statistics import Matrix
from ..data import Pair, Target
from .base import Examples, Feature, FeatureTable, Setup, System
from .connective import RecipeState, RecipeSystem
from .head import contrast, feature_values
from .recipes import closed, detokenise, plain_motion, wording_of

if TYPE_CHECKING:
    from ....models.local.entailment import Embedder, Entailer

log = logging.getLogger(__name__)

SHIPPED = json.loads(Path(__file__).with_name("ensemble.json").read_bytes())
OTHER_LANGUAGES = "other"  # their key in that file

_OWN_FEATURES = [
    Feature(0, "favour", "(entailment)"),
    Feature(0, "against", "(entailment)"),
    Feature(1, "claim", "(similarity)"),
]
# Links, and the names with which a reply or a retweet opens.
_ADDRESSES = re.compile(r"^(?:\s*(?:RT\b:?(?=\s*@)|@\w+:?))+|https?://\S+")
_ON_TOPIC = 0.35  # a text that is yet more similar to the claim is no likelier to take a side


def readers_of(language: str) -> Readers:
    """Give a language's own, or else multilingual models, which take English hypotheses about any text."""
    english, own = wording_of("en").readers, wording_of(language).readers if has_stance_wording(language) else None
    assert english is not None
    return own or replace(english, **SHIPPED["multilingual"])


def announce_downloads(names: Iterable[Any]) -> None:
    """Say which of the usual models are not on this machine yet."""
    from huggingface_hub import try_to_load_from_cache

    sizes = {name: SHIPPED["gigabytes"][name] for name in map(str, names) if name in SHIPPED["gigabytes"]}
    if missing := [name for name in sizes if not try_to_load_from_cache(name, "model.safetensors")]:
        listed = ", ".join(f"{name} ({sizes[name]} GB)" for name in missing)
        log.warning(
            "This downloads %.1f GB from the Hugging Face Hub, once: %s.", sum(map(sizes.__getitem__, missing)), listed
        )


def cleaned(pairs: Sequence[Pair]) -> list[Pair]:
    """Take out of each premise what says nothing of its stance, unless that is all of it."""
    return [(claim, " ".join(_ADDRESSES.sub(" ", unescape(text)).split()) or text) for claim, text in pairs]


def _plain(claim: str) -> str:
    text = detokenise(unescape(claim))
    return strip_final_punctuation(text) if isinstance(claim, Target) else closed(upper_first(plain_motion(text)))


def entailment_table(entailer: "Entailer", readers: Readers, pairs: Sequence[Pair]) -> FeatureTable:
    """Give the log-odds that each premise entails that its author is in favour, and that they are against."""
    questions = [
        (detokenise(premise), hypothesis.format(_plain(claim)))
        for claim, premise in cleaned(pairs)
        for hypothesis in (readers.of_target if isinstance(claim, Target) else readers.of_claim)
    ]
    scores, entails = entailer.score(questions), np.array(entailer.labels) == "entailment"
    odds = scores.log_probs[:, entails][:, 0] - np.logaddexp.reduce(scores.log_probs[:, ~entails], axis=1)
    trimmed = scores.trimmed[::2] | scores.trimmed[1::2]
    return FeatureTable(_OWN_FEATURES[:2], odds.reshape(-1, 2), FeatureTable.empty(len(pairs)).vectors, trimmed)


@dataclass(frozen=True)
class Axis:
    """One logistic regression. A signal that it does not name has the weight 0."""

    signals: dict[str, float]
    vector: list[float] = field(default_factory=list)
    """The weights of the premise's embedding, once there were labels."""

    def terms(self, signals: dict[str, Matrix], vectors: Any) -> dict[str, Matrix]:
        """Give what each signal, and the embedding, adds to each pair's log-odds."""
        terms = {name: self.signals.get(name, 0) * values for name, values in signals.items()}
        return terms | {"vector": vectors[:, : len(self.vector)] @ np.array(self.vector, vectors.dtype)}

    def probabilities(self, signals: dict[str, Matrix], vectors: Any) -> Matrix:
        return np.asarray(scipy.special.expit(sum(self.terms(signals, vectors).values())))

    def adapted(self, signals: dict[str, Matrix], vectors: Any, answers: Any, spreads: dict[str, float]) -> "Axis":
        """Fit it to yes-or-no answers, with a normal prior around its present weights.

        `spreads` has the prior's standard deviation for each signal that may move, and for the embedding's weights.
        """
        if not len(answers):
            return self
        names = [name for name in spreads if name in signals]
        inputs = np.column_stack([*(signals[name] for name in names), vectors])
        width = (vectors.var(axis=0).sum() + 1 / len(vectors)) ** 0.5  # embedders differ in how far texts lie apart
        scale = np.array([*(spreads[name] for name in names), *[spreads["vector"] / width] * vectors.shape[1]])
        means = inputs.mean(axis=0)
        design = np.column_stack([np.full(len(inputs), spreads["intercept"]), (inputs - means) * scale])
        start = sum(self.terms(signals, vectors).values())

        def objective(moves: Matrix) -> tuple[float, Matrix]:
            odds = start + design @ moves
            loss = moves @ moves / 2 + (np.logaddexp(0, odds) - answers * odds).sum()
            return loss, moves + design.T @ (scipy.special.expit(odds) - answers)

        with threadpool_limits(1):
            found = scipy.optimize.minimize(objective, np.zeros(design.shape[1]), jac=True, method="L-BFGS-B").x
        moves = found[1:] * scale
        moved = dict(zip(names, moves, strict=False)) | {"bias": found[0] * spreads["intercept"] - moves @ means}
        weights = {name: float(self.signals.get(name, 0) + moved.get(name, 0)) for name in signals}
        return Axis({name: weight for name, weight in weights.items() if weight}, moves[len(names) :].tolist())


@dataclass(frozen=True)
class EnsembleState:
    """All that it predicts from, so that no later version can change a saved classifier."""

    readers: Readers
    contrast: RecipeState | None
    """None in a language that has no connectives."""
    side: Axis
    neutral: Axis | None
    """None with two labels."""


class Ensemble(System):
    """Joins the contrast of `zero-shot`, an entailment model and the similarity of claim and premise."""

    name, needs_labels, adapts, untrained_labels = "ensemble", False, True, 3
    heeds, state_type = ("keep_case",), EnsembleState

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        starts, worded = SHIPPED["starts"], has_stance_wording(setup.language)
        start, readers = starts.get(setup.language, starts[OTHER_LANGUAGES]), readers_of(setup.language)
        self._zero_shot = RecipeSystem(setup._replace(recipe="zero-shot"))
        neutral = Axis(start["neutral"]) if setup.neutral else None
        self.load(EnsembleState(readers, self._zero_shot.save() if worded else None, Axis(start["side"]), neutral))

    def load(self, state: EnsembleState) -> None:
        self._state = self._start = state
        self.reads_models = state.contrast is not None
        if state.contrast is not None:
            self._zero_shot.load(state.contrast)

    def save(self) -> EnsembleState:
        entailment, similarity = (f"{model.name}@{model.revision}" for model in self._readers)
        return replace(self._state, readers=replace(self._state.readers, entailment=entailment, similarity=similarity))

    def downloads(self) -> list[str]:
        return [self._state.readers.entailment, self._state.readers.similarity]

    @cached_property
    def _readers(self) -> tuple["Entailer", "Embedder"]:
        from ....models.local.entailment import Embedder, Entailer

        names, open_reader = self._state.readers, self.setup.loading.open_reader
        return open_reader(Entailer, names.entailment), open_reader(Embedder, names.similarity)

    def own_models(self) -> Sequence[ModelInfo]:
        return self._readers

    def check(self, model: Model, pairs: Sequence[Pair]) -> None:
        self._zero_shot.check(model, pairs)

    def score(self, model: Model, pairs: Sequence[Pair]) -> FeatureTable:
        return self._zero_shot.score(model, cleaned(pairs))

    def score_with_own_models(self, pairs: Sequence[Pair]) -> FeatureTable:
        entailer, embedder = self._readers
        table = entailment_table(entailer, self._state.readers, pairs)
        entailer.unload()
        texts = [*(_plain(claim) for claim, _ in pairs), *(detokenise(premise) for _, premise in cleaned(pairs))]
        claims, premises = np.split(embedder.embed(texts), 2)
        embedder.unload()
        # The same words speak for one claim and against another. Signs from the claim's embedding keep apart what
        # is learnt for each, in one vector of weights however many claims there are.
        vectors = premises * np.tanh(claims * 3 * claims.shape[1] ** 0.5)
        columns = np.column_stack([table.log_probs, (claims * premises).sum(axis=1)])
        return FeatureTable(_OWN_FEATURES, columns, vectors, table.trimmed)

    def _contrast_terms(self, table: FeatureTable) -> Matrix:
        """What each connective adds to the contrast."""
        count, recipe = len(table.features) - len(_OWN_FEATURES), self._zero_shot.recipe
        table = replace(table, features=table.features[:count], log_probs=table.log_probs[:, :count])
        return feature_values(recipe, table) * contrast(recipe, table.features) if count else table.log_probs

    def signals(self, table: FeatureTable) -> dict[str, Matrix]:
        """Give the head's inputs by name."""
        favour, against, similarity = table.log_probs[:, -len(_OWN_FEATURES) :].T
        connectives = self._contrast_terms(table).sum(axis=1)
        return {
            "bias": np.ones(len(favour)),
            # Connectives tell the side of a text that speaks of the claim, and little of any other.
            "contrast on topic": connectives * similarity.clip(0),
            "contrast": connectives,
            "contrast size": np.abs(connectives),
            "entailment": favour - against,
            "entailment size": np.abs(favour - against),
            "larger entailment": np.maximum(favour, against),
            "similarity": similarity,
            "on topic": similarity.clip(max=_ON_TOPIC),
        }

    def fit(self, train: Examples) -> None:
        start, sided = self._start, train.labels < 2
        signals, vectors = self.signals(train.table), train.table.vectors
        taking_sides = {name: values[sided] for name, values in signals.items()}
        side = start.side.adapted(taking_sides, vectors[sided], train.labels[sided], SHIPPED["spreads"]["side"])
        neutral = start.neutral and start.neutral.adapted(signals, vectors, ~sided, SHIPPED["spreads"]["neutral"])
        self._state = replace(start, side=side, neutral=neutral)

    def predict_proba(self, examples: Examples) -> Matrix:
        inputs = self.signals(examples.table), examples.table.vectors
        support = self._state.side.probabilities(*inputs)
        if self._state.neutral is None:
            return np.column_stack([1 - support, support])
        neutral = self._state.neutral.probabilities(*inputs)
        return np.column_stack([(1 - neutral) * (1 - support), (1 - neutral) * support, neutral])

    def contributions(self, examples: Examples) -> Matrix | None:
        """Give those to the log-odds of support against attack, also for a pair that is labelled neutral."""
        table, weights = examples.table, self._state.side.signals
        favour, against, similarity = table.log_probs[:, -len(_OWN_FEATURES) :].T
        scale = weights.get("contrast", 0) + weights.get("contrast on topic", 0) * similarity.clip(0)
        own = [weights.get("entailment", 0) * favour, -weights.get("entailment", 0) * against, 0 * similarity]
        vector = self._state.side.terms({}, table.vectors)["vector"]
        return np.column_stack([self._contrast_terms(table) * scale[:, None], *own, vector])

    def parameters(self) -> dict[str, Any]:
        return {"recipe": self.name, "keep_case": self._zero_shot.recipe.keeps_case}

    def provenance(self) -> dict[str, Any]:
        return {model.method: f"{model.name}@{model.revision[:7]}" for model in self._readers}

    def cautions(self, pairs: Sequence[Pair]) -> list[str]:
        return self._zero_shot.cautions(pairs) if self.reads_models else []
