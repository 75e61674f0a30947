"""A corpus, built in or the user's, with the rows that a run takes from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

import connectives
from connectives.dataset_scripts.errors import InputError
from connectives.harness.results.result import signature
from connectives.harness.results.store import Row
from connectives.harness.scoring.tidying import TIDYING


class ModelInfo(Protocol):
    """What a result records of a model."""

    @property
    def name(self) -> str: ...
    @property
    def revision(self) -> str: ...
    @property
    def dtype(self) -> str: ...
    @property
    def method(self) -> str: ...


class Items(NamedTuple):
    """What a task reads from a user's table."""

    language: str
    splits: dict[str, list[Row]]
    notes: list[str]
    """How the rows were split or paired, and whatever else a reader of the scores should know."""


@dataclass(frozen=True)
class Corpus:
    name: str
    kind: str
    language: str
    splits: dict[str, list[Row]]
    revision: str
    user_data: bool = False
    notes: list[str] = field(default_factory=list)
    limits: dict[str, int] = field(default_factory=dict)
    dropped: int = 0
    """Rows that the user left out by their label."""
    trained_on: dict[str, str] = field(default_factory=dict)
    """The revisions by name of the corpora that its train rows come from, if they are not its own."""

    def with_train(self, others: Sequence["Corpus"]) -> "Corpus":
        """Its test rows, and the train rows of the others. One that has no train split gives all its rows."""
        train = [
            # Two corpora may number their topics alike.
            row | {"topic": f"{other.name}:{row['topic']}"} if len(others) > 1 and row["topic"].isdecimal() else row
            for other in others
            for row in other.splits.get("train") or other.splits["test"]
        ]
        notes = [*self.notes, *(f"{other.name}: {note}" for other in others if other != self for note in other.notes)]
        revisions = {other.name: other.revision for other in others}
        return replace(self, splits={"train": train, "test": self.splits["test"]}, notes=notes, trained_on=revisions)

    def limited(
        self,
        sample: Callable[[Sequence[Row], int, int], list[int]],
        limit: int | None,
        train_limit: int | None,
        seed: int,
    ) -> "Corpus":
        """Seeded samples of each split and of train. A limit that cuts nothing is not recorded."""
        splits, limits = dict(self.splits), {}
        for option, most, names in (("limit", limit, list(splits)), ("train_limit", train_limit, ["train"])):
            if most is not None and most < 2:
                raise InputError(f"`{option}=` must be at least 2, to hold both labels.")
            for name in names:
                if most is not None and len(splits.get(name, ())) > most:
                    splits[name] = [splits[name][row] for row in sorted(sample(splits[name], most, seed))]
                    limits[option] = most
        return replace(self, splits=splits, limits=limits)

    def provenance(self, scorers: Sequence[ModelInfo], seed: int, **settings: Any) -> dict[str, Any]:
        methods = [scorer.method for scorer in scorers]
        settings.setdefault("tidying", TIDYING)
        return {
            "models": [f"{scorer.name}@{scorer.revision}" for scorer in scorers],
            "data": f"{self.name}@{self.revision}",
            **({"train": [f"{name}@{at}" for name, at in self.trained_on.items()]} if self.trained_on else {}),
            **{name: value for name, value in settings.items() if value is not None},
            **self.limits,
            **({"method": methods if len(set(methods)) > 1 else methods[0]} if any(methods) else {}),
            "dtype": scorers[0].dtype,
            "seed": seed,
            "version": connectives.__version__,
        }

    def identity(
        self, scorers: Sequence[ModelInfo], seed: int, changes: Sequence[str] = (), **settings: Any
    ) -> dict[str, Any]:
        """The fields of a `Result` that say what was run. `changes` set it apart from the usual, in a few words."""
        provenance = self.provenance(scorers, seed, **settings)
        changes = [*changes, *(["train=" + "+".join(self.trained_on)] if self.trained_on else [])]
        return {
            "task": self.name,
            "kind": self.kind,
            "models": [scorer.name for scorer in scorers],
            "recipe": settings.get("recipe"),
            "variant": ", ".join([*changes, *(f"{name}={most}" for name, most in self.limits.items())]),
            "user_data": self.user_data,
            "provenance": provenance,
            "signature": signature(provenance),
        }
