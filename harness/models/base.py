"""What a language model is to the rest of the harness."""

import random
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from connectives.errors import InputError
from connectives.files import digest
from connectives.languages import LANGUAGES
from connectives.text import TIDYING
from ..options import one_or_more
from .gaps import Text, as_gaps

ASK = "ask"  # the method under which a score depends on the other connectives
# Every signature has the questions of the bundled tasks. Only a task in a further language adds that language's.
PROMPT_HASH = "+".join(digest(LANGUAGES[language].question)[:6] for language in ("en", "arz"))
PROBABILITIES, TEXT = "probabilities", "text"  # the two ways in which a chat model's answers are read
_FEW = 0.05  # So many answers may lack probabilities, and count as certain, before all are read as text.

TopWords = list[tuple[str, float]]  # the likeliest words in a gap, first to last, with their log-probabilities


class ConnectiveModel(Protocol):
    """Anything that scores connectives in gaps. Every task, `predict` and `StanceClassifier` take one.

    It may offer more. Without an extra, the figures that need it are left out.

    - `token_counts(texts, connectives)`, in the layout of `score`, if connectives of more tokens score lower.
    - `top_words(texts)`: for each text, at least three pairs of a word and its log-probability, the likeliest first.
    - `vectors(texts)`: a row of numbers for each text.
    - `revision`: a text that changes whenever its scores do.
    """

    name: str

    def score(self, texts: Sequence[tuple[str, str]], connectives: Sequence[str]) -> ArrayLike:
        """Give natural-log probabilities, with a row for each `(left, right)` and a column for each connective."""


Models = str | Path | ConnectiveModel | Sequence[str | Path | ConnectiveModel]


class UnspellableError(InputError):
    """The model's vocabulary cannot write a connective."""


class Spelling(NamedTuple):
    """How texts and connectives are prepared, where a task needs something else than the usual."""

    arabic: bool = False
    """The texts are known to be Arabic, and not only in its script."""
    tidying: int = TIDYING
    """The version of the rules. The recipe paper and saved classifiers rest on the tokens of earlier ones."""
    bare_entries: frozenset[str] = frozenset()
    """Connectives to look up as the fill-mask pipeline does, for the recipe paper."""
    language: str | None = None
    """The language in which the method ask puts its question. By default it is detected."""


USUAL_SPELLING = Spelling()


@dataclass
class Scores:
    """A row for each text. An extra is None unless it was asked for and the model has it."""

    log_probs: NDArray[np.float64]
    trimmed: NDArray[np.bool_]
    top_words: list[TopWords] | None = None
    vectors: NDArray[np.float32] | None = None
    unreadable: NDArray[np.bool_] = field(init=False)
    """Whether a text is largely unknown tokens. It stays False where the tokenizer is not at hand."""
    unanswered: NDArray[np.object_] = field(init=False)
    """Why a chat model chose no connective, or else "". All connectives then have the same score."""

    def __post_init__(self) -> None:
        self.unreadable = np.zeros_like(self.trimmed)
        self.unanswered = np.full(len(self.trimmed), "", object)

    @property
    def answered(self) -> NDArray[np.float64]:
        """The log-probabilities, with NaN in each row for which a chat model gave no answer."""
        return np.where((self.unanswered != "")[:, None], np.nan, self.log_probs)


class Work(NamedTuple):
    """One forward pass, request or text that scoring would take."""

    unit: str
    """What it is, in the plural."""
    tokens: int
    cached: bool = False
    entry: Hashable = None
    """Its place in a cache. Work for one entry is done only once in a run."""
    multiplications: int = 0
    """About how many it takes, if it is a pass of a local model."""


def estimated_tokens(text: str) -> int:
    """Guess a text's tokens where the tokenizer is unknown, as one for four bytes."""
    return 1 + len(text.encode()) // 4


@dataclass
class Tally:
    """How a chat model has answered its questions."""

    with_probabilities: int = 0
    in_text: int = 0
    unanswered: Counter[str] = field(default_factory=Counter)
    """By the reason."""

    @property
    def asked(self) -> int:
        return self.with_probabilities + self.in_text + self.unanswered.total()

    def __add__(self, other: "Tally") -> "Tally":
        counts = self.with_probabilities + other.with_probabilities, self.in_text + other.in_text
        return Tally(*counts, self.unanswered + other.unanswered)

    @property
    def way(self) -> str:
        return TEXT if self.in_text > _FEW * (self.with_probabilities + self.in_text) else PROBABILITIES


class ModelInfo:
    """What results and saved classifiers record of a model."""

    name: str
    revision = "unknown"
    dtype = ""
    method = "custom"
    local = True
    in_memory = True
    """Whether it has no name by which it could be opened again."""
    server = ""
    """A hash of its server's address, if it has one."""
    served = False
    request = ""
    """The fields that the user adds to each request, as a signature shows them."""

    @cached_property
    def tally(self) -> Tally:
        """A task puts a new one here before it starts."""
        return Tally()

    @property
    def prompt(self) -> str | None:
        """A hash of each language's prompt and of a local chat template, if its method has any."""
        return PROMPT_HASH if self.method == ASK else None

    def insist_on(self, name: str) -> None:
        """From now on, refuse whatever a server says that it got from a model of another name."""

    def unload(self) -> None:
        """Free what memory it can. It still works afterwards."""


class Model(ModelInfo, ABC):
    """A `ConnectiveModel` as tasks see it: each extra is there, and answers None where the model lacks it."""

    device = ""
    favours_short = False
    """Whether a connective with more tokens is at a disadvantage."""

    @abstractmethod
    def read(
        self,
        texts: Iterable[Text],
        connectives: Iterable[str],
        *,
        top_words: int = 0,
        vectors: bool = False,
        spelling: Spelling = USUAL_SPELLING,
    ) -> Scores:
        """Score the connectives and, on request, give the gap's vector and at least `top_words` likeliest words."""

    def work(
        self,
        texts: Iterable[Text],
        connectives: Iterable[str],
        *,
        top_words: int = 0,
        vectors: bool = False,
        spelling: Spelling = USUAL_SPELLING,
    ) -> Iterator[Work]:
        """List what `read` would compute or send for the same arguments, and do none of it."""
        for gap in as_gaps(texts, spelling.tidying, spelling.arabic):
            yield Work("texts", estimated_tokens(gap.left + gap.right))

    def score(
        self, texts: Iterable[Text], connectives: Iterable[str], language: str | None = None
    ) -> NDArray[np.float64]:
        """Give the natural-log probability of each connective in each text's gap.

        Args:
            texts: Each holds `[MASK]` once, or is a `(left, right)` tuple in which everything is plain text.
            connectives: Words or phrases. Each takes the capital or small first letter that its gap calls for.
            language: For the method ask, the language of its question, such as "en". By default it is the texts'.

        Returns:
            A row for each text and a column for each connective. A row is NaN if a chat model gave no answer.
        """
        return self.read(texts, connectives, spelling=Spelling(language=language)).answered

    def spell(self, connective: str) -> list[str] | None:
        """Give the tokens that a connective has after a word and a space."""
        return None

    def token_counts(self, texts: Iterable[Text], connectives: Sequence[str]) -> NDArray[np.int64] | None:
        """Count tokens, in the layout of `score`. A word may have others at a text's start, or after no space."""
        return None

    def is_one_token(self, connective: str) -> bool:
        """Whether it is, as far as is known."""
        try:
            return len(self.spell(connective) or [connective]) == 1
        except UnspellableError:
            return False

    def __sklearn_clone__(self) -> Self:
        """Clones of an estimator share its model, which they would otherwise copy."""
        return self


def as_models(models: Models | None) -> list[str | Path | ConnectiveModel]:
    """List one model or several."""
    if not (listed := one_or_more(models)):
        raise InputError("Name at least one model with `model=`.")
    return listed


@contextmanager
def kept_random_state() -> Iterator[None]:
    """Restore Python's random state after a call between training steps. Some libraries draw on being imported."""
    state = random.getstate()
    try:
        yield
    finally:
        random.setstate(state)
