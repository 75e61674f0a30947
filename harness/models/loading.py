"""Open the model that a user names or gives. torch and the server's client are imported only once they are needed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from connectives.errors import InputError
from connectives.text import Gap
from ..options import one_or_more
from .base import USUAL_SPELLING, ConnectiveModel, Model, Models, Scores, Spelling
from .gaps import Text, TidyGap, as_gaps
from .options import LocalOptions, ModelOptions

if TYPE_CHECKING:
    from .local.entailment import Embedder, Entailer


def open_model(
    model: str | Path | ConnectiveModel,
    options: ModelOptions,
    usual_dtype: str = "float32",
    revision: str | None = None,
) -> Model:
    """Make a `Model` of a name or an object. `usual_dtype` holds unless the user named a dtype."""
    if isinstance(model, str) and model.startswith(("http://", "https://")):  # never shown: it may hold a password
        raise InputError("The model is an address. Give its name, and the address of any server as `base_url=`.")
    if isinstance(model, str | Path) and options.base_url:
        from .server import ServedModel

        return ServedModel(str(model), options)
    if isinstance(model, str | Path):
        from .local.scorer import Scorer

        settings = {"dtype": usual_dtype} | LocalOptions.pick(vars(options)).given()
        return Scorer.from_pretrained(model, revision=revision, **settings)
    opened = model if isinstance(model, Model) else _UsersModel(model)
    for name, asked in (("dtype", options.dtype), ("method", options.method)):
        if asked is not None and str(asked).removeprefix("torch.") not in ("auto", getattr(opened, name)):
            raise InputError(
                f"{opened.name} has the {name} {getattr(opened, name) or 'of its own'}. Leave out `{name}=`."
            )
    return opened


def named_or_served(models: Models | None, options: ModelOptions) -> Models | None:
    """Give the models that the user named, or else the only model of the user's server, if there is a server."""
    if one_or_more(models) or not options.base_url:
        return models
    from .connection import Server

    return Server("", replace(options, cache=False)).only_model()


def open_entailer(name: str, options: LocalOptions) -> "Entailer":
    from .local.entailment import Entailer

    return Entailer(name, _without_int8(options))


def open_embedder(name: str, options: LocalOptions) -> "Embedder":
    from .local.entailment import Embedder

    return Embedder(name, _without_int8(options))


def _without_int8(options: LocalOptions) -> LocalOptions:
    """int8 is for masked models alone."""
    return replace(options, dtype=None) if options.dtype == "int8" else options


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
        top_words: int = 0,
        vectors: bool = False,
        spelling: Spelling = USUAL_SPELLING,
    ) -> Scores:
        tidied, connectives = list(as_gaps(texts, spelling.tidying, spelling.arabic)), list(connectives)
        gaps, log_probs = [Gap(*gap[:2]) for gap in tidied], self._table("score", tidied, connectives)
        scores = Scores(log_probs, np.zeros(len(gaps), np.bool_))
        if top_words and hasattr(self._model, "top_words"):
            scores.top_words = list(self._model.top_words(gaps))
        if vectors and hasattr(self._model, "vectors"):
            scores.vectors = np.array(self._model.vectors(gaps), np.float32)
        return scores

    def token_counts(self, texts: Iterable[Text], connectives: Sequence[str]) -> NDArray[np.int64] | None:
        if not hasattr(self._model, "token_counts"):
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
