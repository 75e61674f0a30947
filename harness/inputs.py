"""The models and the rows that `run`, `analyse` and `search` are given."""

import logging
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from connectives.dataset_scripts.errors import InputError
from connectives.harness.scoring.models import Model, Models, as_models, scorer_for
from connectives.harness.tasks.base import Task
from connectives.harness.tasks.corpus import Corpus
from connectives.harness.tasks.loading import builtin_corpus, config_names, user_corpus
from connectives.harness.tasks.options import one_or_more
from connectives.harness.tasks.registry import TASKS
from connectives.harness.userdata.reading import ReadOptions, Source

if TYPE_CHECKING:
    from connectives.harness.scoring.scorer import Scorer

log = logging.getLogger(__name__)

T = TypeVar("T")


def picked(kind: type[T], arguments: Mapping[str, Any]) -> T:
    """A dataclass from those of the arguments that are its fields."""
    return kind(**{one.name: arguments[one.name] for one in fields(kind) if one.name in arguments})  # type: ignore[arg-type]


def _distinct(values: Sequence[T]) -> list[T]:
    """Names and paths are told apart by their text, and objects by their identity."""
    return list({str(one) if isinstance(one, str | Path) else id(one): one for one in values}.values())


@dataclass(frozen=True)
class Inputs:
    """The fields are the arguments of `connectives.run` that have the same names."""

    model: Models
    task: str | Sequence[str] | None = None
    data: Source | Sequence[Source] = None
    train: Source | Sequence[Source] = None
    test: Source | Sequence[Source] = None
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
        # As from a pattern that matched no file. The bundled tasks' figures would pass for the user's.
        empty = [name for name in ("task", "data", "test") if getattr(self, name) is not None]
        if empty and not self.names_corpora:
            raise InputError(f"`{empty[0]}=` is empty. Name at least one, or leave it out.")

    @property
    def models(self) -> list[Model]:
        return _distinct(as_models(self.model))

    @property
    def names_corpora(self) -> bool:
        return any(map(one_or_more, (self.task, self.data, self.test)))

    def scorer(self, model: Model, usual_dtype: str) -> "Scorer":
        names = ("method", "dtype", "device", "device_map", "threads", "trust_remote_code")
        options = {name: value for name in names if (value := getattr(self, name)) is not None}
        return scorer_for(model, usual_dtype, cache=self.cache and not self.no_cache, **options)

    @property
    def scoring(self) -> dict[str, Any]:
        cache = self.cache and not self.no_cache
        return {
            "dtype": self.dtype or "auto",
            "device": self.device,
            "cache": cache,
            "trust_remote_code": self.trust_remote_code,
        }

    def corpora(self, default: Sequence[str], whole: Callable[[Task], bool] = lambda _: False) -> list[Corpus]:
        if self.train is not None and (self.task or one_or_more(self.data) or not one_or_more(self.test)):
            raise InputError("`train=` goes with `test=`, in place of `task=` and `data=`.")
        names = one_or_more(self.task) if self.names_corpora else default
        # The name of a kind, such as "choice", says how to read tables that fit several tasks.
        kinds = [name for name in names if isinstance(name, str) and name in TASKS]
        if kinds and (len(kinds) > 1 or not one_or_more(self.data)):
            raise InputError(
                f'`task="{kinds[0]}"` says how to read `data=`. Give tables and one kind, or name a config.'
            )
        corpora, names = self._tables("data", whole, *kinds), [name for name in names if name not in kinds]
        corpora += {corpus.name: corpus for corpus in (builtin_corpus(name, self.source) for name in names)}.values()
        tests, train = self._tables("test", lambda _: True), self._tables("train", lambda _: True)
        if self.label and not any(one.user_data for one in corpora + tests + train):
            log.warning("`label=` is for your own tables, and changes nothing in a built-in config.")
        if wrong := [
            one
            for one in tests + train
            if train and (one.kind != train[0].kind or "train" not in TASKS[one.kind].arguments)
        ]:
            raise InputError(f"`train=` is for stance, and {wrong[0].name} is a {TASKS[wrong[0].kind].title} task.")
        corpora += [test.with_train(train) if train else test for test in tests]
        if len({corpus.name for corpus in corpora}) < len(corpora):
            raise InputError("Two of the tables have the same name, and so would their results. Rename one.")
        return [
            corpus.limited(TASKS[corpus.kind].sample, self.limit, self.train_limit, self.seed) for corpus in corpora
        ]

    def _tables(self, argument: str, whole: Callable[[Task], bool], kind: str | None = None) -> list[Corpus]:
        """Those that an argument names. All but `data` also take a config's name."""
        given = _distinct(one_or_more(getattr(self, argument)))
        corpora = []
        for number, one in enumerate(given, 1):
            # A bare word that is no file is meant as a config.
            if (
                argument != "data"
                and isinstance(one, str)
                and (one in config_names() or not (Path(one).exists() or re.search(r"[./\\]", one)))
            ):
                corpora.append(builtin_corpus(one, self.source))
            else:
                unnamed = f"{argument}-{number}" if len(given) > 1 else argument
                corpora.append(user_corpus(one, ReadOptions.of(vars(self)), self.seed, unnamed, whole, kind))
        return corpora
