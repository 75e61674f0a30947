"""The recipe `chat`: a chat model labels each comment by a codebook, and a user's labels calibrate it."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import scipy
from threadpoolctl import threadpool_limits

from connectives.errors import InputError
from connectives.files import digest
from ..models.base import ASK
from ..results.statistics import Matrix
from .codebook import Codebook
from .signals.chat import Chat
from .system import Examples, Setup, System

USUAL_LABELS = {
    "support": "The writer agrees with the claim, or is in favour of the target, even if only indirectly.",
    "attack": "The writer disagrees with the claim, or is against the target, even if only indirectly.",
    "neutral": "The writer takes no side on it, or writes about something else.",
}
_USUAL_INSTRUCTIONS = "Judge the stance of the comment's writer towards the claim or the target."

_LEAST = -20.0  # a log-probability below this says no more, and may only be a server's upper bound
_SPREAD = 1.5  # the standard deviation of the normal prior on each of a calibration's numbers


@dataclass(frozen=True)
class Calibration:
    """The labels' logits are `exp(log_scale) * log_probs + probabilities @ confusions + biases`.

    The scale tempers a model that is too sure. The confusions correct a label that it gives in place of another, and
    are all that there is to learn of a model that gives no probabilities. With all numbers at 0, nothing changes.
    """

    log_scale: float
    biases: list[float]
    confusions: list[list[float]]

    @classmethod
    def of(cls, numbers: Matrix, labels: int) -> "Calibration":
        biases, *confusions = numbers[1:].reshape(-1, labels).tolist()
        return cls(float(numbers[0]), biases, confusions)

    def logits(self, log_probs: Matrix) -> Matrix:
        scaled = np.exp(self.log_scale) * log_probs.clip(_LEAST)
        return np.asarray(scaled + np.exp(log_probs) @ np.array(self.confusions) + self.biases)


@dataclass(frozen=True)
class ChatState:
    calibration: Calibration | None = None


class ChatSystem(System):
    """Gives the chat model's own probabilities until there are labels."""

    name, method, needs_labels, adapts = "chat", ASK, False, True
    reads_any_language, joins_models = True, False
    used_options, state_type = ("codebook",), ChatState

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        given = setup.options.codebook
        book = _usual_codebook(3 if setup.neutral else 2) if given is None else Codebook.read(given)
        if setup.corpus and not book.is_about_stance:
            raise InputError(
                f"The labels of {setup.corpus.name} are stances, and the codebook has {', '.join(book.labels)}. Call "
                "them support, attack and neutral. To measure other labels, use `predict` on labelled comments."
            )
        self.signals, self._state = [Chat(codebook=book)], ChatState()

    @property
    def codebook(self) -> Codebook:
        [signal] = self.signals
        assert isinstance(signal, Chat)
        return signal.codebook

    @property
    def label_names(self) -> tuple[str, ...]:  # type: ignore[override]
        return self.codebook.names

    @property
    def untrained_labels(self) -> int:  # type: ignore[override]
        return len(self.codebook.labels)

    def fit(self, train: Examples) -> None:
        train, count = train.answered(), len(self.label_names)
        counted = train.labels < count
        log_probs, wanted = train.table.values[counted], np.eye(count)[train.labels[counted]]

        def loss(numbers: Matrix) -> tuple[float, Matrix]:
            found = scipy.special.log_softmax(Calibration.of(numbers, count).logits(log_probs), axis=1)
            errors = np.exp(found) - wanted
            by_scale = np.exp(numbers[0]) * (errors * log_probs.clip(_LEAST)).sum()
            slopes = np.concatenate([[by_scale], errors.sum(axis=0), (np.exp(log_probs).T @ errors).ravel()])
            return numbers @ numbers / (2 * _SPREAD**2) - (wanted * found).sum(), numbers / _SPREAD**2 + slopes

        with threadpool_limits(1):  # so that the number of cores changes nothing
            best = scipy.optimize.minimize(loss, np.zeros(1 + count + count**2), jac=True, method="L-BFGS-B")
        self._state = ChatState(Calibration.of(best.x, count))

    def predict_proba(self, examples: Examples) -> Matrix:
        log_probs, calibration = examples.table.values, self._state.calibration
        return np.asarray(scipy.special.softmax(calibration.logits(log_probs) if calibration else log_probs, axis=1))

    def save(self) -> ChatState:
        return self._state

    def load(self, state: ChatState) -> None:
        self._state = state

    def _own_codebook(self) -> dict[str, Any] | None:
        return None if self.codebook in map(_usual_codebook, (2, 3)) else asdict(self.codebook)

    def settings(self) -> dict[str, Any]:
        book = self._own_codebook()
        return {"codebook": book and digest([book, list(book["labels"])])}  # the labels' order counts too

    def parameters(self) -> dict[str, Any]:
        return {"recipe": self.name, "codebook": self._own_codebook()}

    def provenance(self) -> dict[str, Any]:
        return {"tidying": None}


def _usual_codebook(labels: int) -> Codebook:
    return Codebook(dict(list(USUAL_LABELS.items())[:labels]), _USUAL_INSTRUCTIONS)
