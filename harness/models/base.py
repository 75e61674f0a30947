"""What a language model is to the rest of the harness, and how the user's names and objects become one."""

import os
import random
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from connectives.errors import InputError
from connectives.files import digest
from connectives.languages import LANGUAGES
from connectives.text import TIDYING, Gap

from ..options import Options, one_or_more, option
from .costs import TALLY, estimated_tokens
from .gaps import Text, TidyGap, as_gaps

if TYPE_CHECKING:  # users' files are checked before torch is imported
    from .local.entailment import TextReader

DTYPES = ("auto", "float32", "bfloat16", "float16", "int8")
ASK = "ask"  # the method under which a score depends on the other connectives
PROMPT_HASH = "+".join(digest(language.question)[:6] for language in LANGUAGES.values() if language.question)
_BASE_URL = re.compile(r"https?://([^\s/?#\[\]]*@)?([\w.-]+|\[[\da-fA-F:.]+\])(:\d{1,5})?(/[^\s?#@]*)?", re.ASCII)

Reader = TypeVar("Reader", bound="TextReader")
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


USUAL_SPELLING = Spelling()


@dataclass
class Scores:
    """A row for each text. An extra is None unless it was asked for and the model has it."""

    log_probs: NDArray[np.float64]
    trimmed: NDArray[np.bool_]
    top_words: list[TopWords] | None = None
    vectors: NDArray[np.float32] | None = None


class ModelInfo:
    """What results and saved classifiers record of a model."""

    name: str
    revision = "unknown"
    dtype = ""
    method = "custom"
    local = True
    in_memory = True
    """Whether it has no name by which it could be opened again."""
    served = False

    @property
    def prompt(self) -> str | None:
        """A hash of each language's prompt, if its method has any."""
        return PROMPT_HASH if self.method == ASK else None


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
        top_words: bool = False,
        vectors: bool = False,
        spelling: Spelling = USUAL_SPELLING,
    ) -> Scores:
        """Score the connectives and, on request, give the likeliest words and the model's vector in the empty gap."""

    def score(self, texts: Iterable[Text], connectives: Iterable[str]) -> NDArray[np.float64]:
        """Give the natural-log probability of each connective in each text's gap.

        Args:
            texts: Each holds `[MASK]` once, or is a `(left, right)` tuple in which everything is plain text.
            connectives: Words or phrases. Each takes the capital or small first letter that its gap calls for.

        Returns:
            A row for each text and a column for each connective.
        """
        return self.read(texts, connectives).log_probs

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

    def unload(self) -> None:
        """Free what memory it can. It still works afterwards."""

    def __sklearn_clone__(self) -> Self:
        """Clones of an estimator share its model, which they would otherwise copy."""
        return self


class _UsersModel(Model):
    """A user's own `ConnectiveModel`, whose answers are checked."""

    def __init__(self, model: Any) -> None:
        if not isinstance(getattr(model, "name", None), str) or not callable(getattr(model, "score", None)):
            raise InputError(
                f"The model is a {type(model).__name__}, and neither a name nor an object with `name` and `score`. "
                "For a transformers model in memory, give `Scorer.from_model(model, tokenizer)` in its place."
            )
        self._model, self.name, self.revision = model, model.name, str(getattr(model, "revision", self.revision))
        self.favours_short = hasattr(model, "token_counts")

    def read(
        self,
        texts: Iterable[Text],
        connectives: Iterable[str],
        *,
        top_words: bool = False,
        vectors: bool = False,
        spelling: Spelling = USUAL_SPELLING,
    ) -> Scores:
        tidied, connectives = list(as_gaps(texts, spelling.tidying, spelling.arabic)), list(connectives)
        if tally := TALLY.get():
            for gap in tidied:
                tally.add(self.name, "texts", estimated_tokens(gap.left + gap.right))
            numbers = tally.placeholders(len(tidied), len(connectives))
            return Scores(numbers.astype(np.float64), np.zeros(len(tidied), np.bool_), vectors=numbers)
        gaps, log_probs = [Gap(*gap[:2]) for gap in tidied], self._table("score", tidied, connectives)
        scores = Scores(log_probs, np.zeros(len(gaps), np.bool_))
        if top_words and hasattr(self._model, "top_words"):
            scores.top_words = list(self._model.top_words(gaps))
        if vectors and hasattr(self._model, "vectors"):
            scores.vectors = np.array(self._model.vectors(gaps), np.float32)
        return scores

    def token_counts(self, texts: Iterable[Text], connectives: Sequence[str]) -> NDArray[np.int64] | None:
        if not hasattr(self._model, "token_counts") or TALLY.get():
            return None
        return self._table("token_counts", list(as_gaps(texts)), connectives).astype(np.int64)

    def _table(self, method: str, gaps: Sequence[TidyGap], connectives: Sequence[str]) -> NDArray[np.float64]:
        """Call a method once for each way in which the gaps write the connectives."""
        table, alike = np.zeros((len(gaps), len(connectives))), defaultdict(list)
        for row, gap in enumerate(gaps):
            alike[tuple(map(gap.fit, connectives))].append(row)
        for words, rows in alike.items():
            answer = np.array(getattr(self._model, method)([Gap(*gaps[row][:2]) for row in rows], list(words)), float)
            if answer.shape != (len(rows), len(words)) or not np.isfinite(answer).all():
                raise InputError(
                    f"{self.name} must give a finite number for each of {len(rows):,} texts and {len(words)} "
                    f"connectives, but its answer has the shape {answer.shape} or holds NaN or infinity. "
                    f"Mend its `{method}`."
                )
            table[rows] = answer
        return table


@dataclass(frozen=True, kw_only=True)
class ModelOptions(Options):
    """How a model that is given by name is run. One that is given as an object keeps its own settings."""

    title = "running the model"

    method: str | None = option(
        None,
        "mask for masked models, sentence or next for causal ones, infill for T5, ask for any that follows "
        "instructions. By default the first that fits, and ask for a server.",
    )
    dtype: str | None = option(
        None,
        f"One of {', '.join(DTYPES)}. auto takes bfloat16 where the hardware is fast at it. "
        "The default is auto for the recipes best, zero-shot and ensemble, and else float32.",
    )
    device: Any = option("auto", "cpu, cuda, cuda:N or mps. auto takes a GPU if there is one.")
    device_map: str | None = option(None, "auto spreads a large model over the GPUs, memory and disk.", metavar="MAP")
    threads: int | None = option(None, "Threads for each process. Commands share out all cores.", least=1)
    cache: bool = option(True, "Read and write the score cache.")
    trust_remote_code: bool = option(False, "Let the model run its own code.")
    base_url: str | None = option(
        None,
        "The address of an OpenAI-compatible server that has the model. Its key is CONNECTIVES_API_KEY.",
        metavar="URL",
    )
    concurrency: int = option(32, "The most requests that the server gets at a time.", least=1)
    timeout: int = option(300, "The seconds to wait for a server's reply before trying again.", least=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.base_url is not None and not _BASE_URL.fullmatch(str(self.base_url)):  # never shown: it may hold a key
            raise InputError(
                "`base_url=` is no address such as http://localhost:8000/v1. Put a key in CONNECTIVES_API_KEY, "
                "and percent-encode a password."
            )

    def _local(self) -> dict[str, Any]:
        """Those of the given options that a local model takes."""
        return {name: one for name, one in self.given().items() if name not in ("base_url", "concurrency", "timeout")}

    def open(self, model: str | Path | ConnectiveModel, usual_dtype: str, revision: str | None = None) -> Model:
        """Make a `Model` of a name or an object. `usual_dtype` holds unless the user named one."""
        if isinstance(model, str) and model.startswith(("http://", "https://")):  # never shown: it may hold a password
            raise InputError("The model is an address. Give its name, and the address of any server as `base_url=`.")
        if isinstance(model, str | Path) and self.base_url:
            from .server import ServedModel

            return ServedModel(str(model), self)
        if isinstance(model, str | Path):
            from .local.scorer import Scorer

            return Scorer.from_pretrained(model, revision=revision, **{"dtype": usual_dtype, **self._local()})
        opened = model if isinstance(model, Model) else _UsersModel(model)
        for name, asked in (("dtype", self.dtype), ("method", self.method)):
            if asked is not None and str(asked).removeprefix("torch.") not in ("auto", getattr(opened, name)):
                raise InputError(
                    f"{opened.name} has the {name} {getattr(opened, name) or 'of its own'}. Leave out `{name}=`."
                )
        return opened

    def open_reader(self, kind: type[Reader], name: str) -> Reader:
        """Open an `Entailer` or an `Embedder`, which always runs locally."""
        # int8 is for masked models alone.
        settings = replace(self, method=None, dtype=None if self.dtype == "int8" else self.dtype)
        return kind(name, **settings._local())


def without_login(text: str) -> str:
    """Take the user and the password out of any address in a text."""
    return re.sub(r"(?<=://)[^\s/]*@", "", text)


def as_models(models: Models | None) -> list[str | Path | ConnectiveModel]:
    """List one model or several."""
    if not (listed := one_or_more(models)):
        raise InputError("Name at least one model.")
    return listed


def share_of_cores() -> int:
    """Count the threads that a process should use. Launchers set OMP_NUM_THREADS to 1, which would idle the rest."""
    import joblib

    return max(1, int(joblib.cpu_count()) // int(os.environ.get("LOCAL_WORLD_SIZE", "1")))


@contextmanager
def kept_random_state() -> Iterator[None]:
    """Restore Python's random state after a call between training steps. Some libraries draw on being imported."""
    state = random.getstate()
    try:
        yield
    finally:
        random.setstate(state)
