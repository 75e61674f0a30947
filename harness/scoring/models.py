"""Wherever a model's name goes, a `Scorer` may go too."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Union

from connectives.dataset_scripts.errors import InputError

if TYPE_CHECKING:  # users' files are checked before torch is imported
    from connectives.harness.scoring.scorer import Scorer

Model = Union[str, Path, "Scorer"]
Models = Model | Sequence[Model]


def as_models(models: Models) -> list[Model]:
    several = isinstance(models, Sequence) and not isinstance(models, str)
    listed: list[Any] = list(models) if several else [models]  # type: ignore[arg-type]
    if not listed:
        raise InputError("Name at least one model.")
    return listed


def scorer_for(model: Model, usual_dtype: str, *, dtype: str | None = None, **options: Any) -> "Scorer":
    """A name is opened with `options`, which are those of `Scorer.from_pretrained`. A `Scorer` has its own."""
    from connectives.harness.scoring.scorer import Scorer

    if not isinstance(model, Scorer):
        return Scorer.from_pretrained(model, dtype=dtype or usual_dtype, **options)
    for name, asked in (("dtype", dtype), ("method", options.get("method"))):
        if asked is not None and str(asked).removeprefix("torch.") not in ("auto", getattr(model, name)):
            raise InputError(f"The Scorer of {model.name} has the {name} {getattr(model, name)}. Leave out `{name}=`.")
    return model


@contextmanager
def kept_random_state() -> Iterator[None]:
    """For what may be called between training steps: some libraries draw a number when they are first imported."""
    state = random.getstate()
    try:
        yield
    finally:
        random.setstate(state)
