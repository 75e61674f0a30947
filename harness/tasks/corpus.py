"""A corpus, built in or the user's, with the rows that a run takes from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import connectives
from connectives.files import digest
from connectives.languages import LANGUAGES
from connectives.text import TIDYING
from ..models.base import ASK, ModelInfo, Tally
from ..results.result import signature
from ..results.store import Row
from ..tables.table import Cell, UserTable, as_cell

Item = dict[str, Any]  # a row of a dataset, before it is scored


class Items(NamedTuple):
    """What a task reads from a user's table."""

    language: str
    splits: dict[str, list[Item]]
    notes: list[str]
    """How the rows were split or paired, and whatever else a reader of the scores should know."""
    ids: Sequence[str] = ()
    """For each of the table's rows, the id of the item that it went into. By these, results keep the user's columns."""

    def own_columns(self, table: UserTable) -> dict[str, dict[str, Cell]]:
        """Give each item the user's cells. Where several rows make one item, columns in which they differ are lost."""
        first = {id: row for row, id in reversed(list(enumerate(self.ids)))}
        names = [
            name
            for name, cells in table.columns.items()
            if all(cells[row] == cells[first[id]] for row, id in enumerate(self.ids))
        ]
        return {id: {name: as_cell(table.originals[name][row]) for name in names} for id, row in first.items()}


@dataclass(frozen=True)
class Corpus:
    name: str
    kind: str
    language: str
    splits: dict[str, list[Item]]
    revision: str
    user_data: bool = False
    notes: list[str] = field(default_factory=list)
    limits: dict[str, float] = field(default_factory=dict)
    """The options that cut its rows, such as `limit`, with their values."""
    labels: Sequence[str] = ()
    """The label names of a built-in config."""
    dropped: int = 0
    """Rows that the user left out by their label."""
    trained_on: dict[str, str] = field(default_factory=dict)
    """The revisions by name of the corpora that its train rows come from, if they are not its own."""
    altered: bool = False
    """Whether it is a local copy of a built-in config that differs from its release."""
    columns: dict[str, dict[str, Cell]] = field(default_factory=dict)
    """The cells of a user's table, by the item's id. They are no part of the revision."""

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
        splits, limits = dict(self.splits), dict(self.limits)
        for option, most, names in (("limit", limit, list(splits)), ("train_limit", train_limit, ["train"])):
            for name in names:
                if most is not None and len(splits.get(name, ())) > most:
                    splits[name] = [splits[name][row] for row in sorted(sample(splits[name], most, seed))]
                    limits[option] = most
        return replace(self, splits=splits, limits=limits)

    def provenance(self, models: Sequence[ModelInfo], seed: int, **settings: Any) -> dict[str, Any]:
        methods = [model.method for model in models]
        prompts = [part for model in models if model.prompt for part in model.prompt.split("+")]
        if ASK in methods and self.language in LANGUAGES:
            prompts.append(digest(LANGUAGES[self.language].question)[:6])
        settings.setdefault("tidying", TIDYING)
        return {
            "models": [f"{model.name}@{model.revision}" for model in models],
            "data": f"{self.name}@{self.revision}",
            **({"train": [f"{name}@{at}" for name, at in self.trained_on.items()]} if self.trained_on else {}),
            **{name: value for name, value in settings.items() if value is not None},
            **self.limits,
            **({"method": methods if len(set(methods)) > 1 else methods[0]} if any(methods) else {}),
            **({"prompt": "+".join(dict.fromkeys(prompts))} if prompts else {}),
            **({"dtype": models[0].dtype} if models[0].dtype else {}),
            "seed": seed,
            "version": connectives.__version__,
        }

    def identity(
        self,
        models: Sequence[ModelInfo],
        seed: int,
        changes: Sequence[str] = (),
        tally: Tally | None = None,
        **settings: Any,
    ) -> dict[str, Any]:
        """The fields of a `Result` that say what was run. `changes` set it apart from the usual, in a few words."""
        if tally and tally.asked:
            settings["answers"] = tally.way
        if request := next((model.request for model in models if model.request), ""):
            settings["request"], changes = request, [*changes, f"request={request}"]
        provenance = self.provenance(models, seed, **settings)
        changes = [*changes, *(["train=" + "+".join(self.trained_on)] if self.trained_on else [])]
        return {
            "task": self.name,
            "kind": self.kind,
            "models": [model.name for model in models],
            "recipe": settings.get("recipe"),
            "variant": ", ".join([*changes, *(f"{name}={most}" for name, most in self.limits.items())]),
            "user_data": self.user_data,
            "provenance": provenance,
            "signature": signature(provenance),
        }
