"""The models and the rows that `run`, `analyse` and `search` are given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from connectives.dataset_scripts.errors import InputError
from connectives.harness.scoring.models import Model, Models, as_models, scorer_for
from connectives.harness.tasks.corpus import Corpus
from connectives.harness.tasks.loading import builtin_corpus, user_corpus
from connectives.harness.tasks.registry import TASKS
from connectives.harness.userdata.reading import ReadOptions, Source

if TYPE_CHECKING:
    from connectives.harness.scoring.scorer import Scorer

T = TypeVar("T")


def picked(kind: type[T], arguments: Mapping[str, Any]) -> T:
    """A dataclass from those of the arguments that are its fields."""
    return kind(**{one.name: arguments[one.name] for one in fields(kind) if one.name in arguments})  # type: ignore[arg-type]


def one_or_more(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, list | tuple) else [value]


@dataclass(frozen=True)
class Inputs:
    """The fields are the arguments of `connectives.run` that have the same names."""

    model: Models
    task: str | Sequence[str] | None = None
    data: Source | Sequence[Source] = None
    source: str | Path | None = None
    limit: int | None = None
    train_limit: int | None = None
    seed: int = 0
    method: str | None = None
    dtype: str | None = None
    device: Any = "auto"
    device_map: str | None = None
    threads: int | None = None
    cache: bool = True
    no_cache: bool = False
    trust_remote_code: bool = False
    encoding: str = "utf-8"
    quoting: str | None = None
    column: Mapping[str, str] | str | Sequence[str] | None = None
    label: Mapping[Any, Any] | str | Sequence[str] | None = None
    sheet: str | None = None
    data_config: str | None = None

    def __post_init__(self) -> None:
        for name, least in (("limit", 1), ("train_limit", 1), ("threads", 1), ("seed", 0)):
            value = getattr(self, name)
            if (value is not None or name == "seed") and not (
                isinstance(value, Integral) and least <= int(value) < 2**31
            ):
                raise InputError(f"`{name}=` is {value!r}. Give a whole number from {least} to {2**31 - 1}.")
            if value is not None:
                object.__setattr__(self, name, int(value))  # JSON takes no numpy integer

    @property
    def models(self) -> list[Model]:
        distinct = {
            str(model) if isinstance(model, str | Path) else id(model): model for model in as_models(self.model)
        }
        return list(distinct.values())

    @property
    def names_corpora(self) -> bool:
        return bool(one_or_more(self.task) or one_or_more(self.data))

    def scorer(self, model: Model, usual_dtype: str) -> "Scorer":
        names = ("method", "dtype", "device", "device_map", "threads", "trust_remote_code")
        options = {name: value for name in names if (value := getattr(self, name)) is not None}
        return scorer_for(model, usual_dtype, cache=self.cache and not self.no_cache, **options)

    def corpora(self, default: Sequence[str]) -> list[Corpus]:
        options = ReadOptions.of(vars(self))
        tables = {str(one) if isinstance(one, str | Path) else id(one): one for one in one_or_more(self.data)}
        corpora = [
            user_corpus(table, options, self.seed, f"data-{number}" if len(tables) > 1 else "data")
            for number, table in enumerate(tables.values(), 1)
        ]
        if len({corpus.name for corpus in corpora}) < len(corpora):
            raise InputError("Two of the `data=` files have the same name, and so would their results. Rename one.")
        names = one_or_more(self.task) if self.names_corpora else default
        corpora += {corpus.name: corpus for corpus in (builtin_corpus(name, self.source) for name in names)}.values()
        return [
            corpus.limited(TASKS[corpus.kind].sample, self.limit, self.train_limit, self.seed) for corpus in corpora
        ]
