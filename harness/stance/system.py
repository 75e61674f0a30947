"""What a stance system is: which signals it reads, how they become probabilities, and how that is saved and loaded."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from connectives.errors import InputError
from ..common_options import ConnectiveList, RecipeSource, TaskOptions
from ..models.base import Model
from ..models.options import ModelOptions
from ..options import option
from ..results.statistics import Matrix
from .codebook import CodebookOption
from .comments import LABELS, Comment
from .recipes import SET_NAMES
from .signals.base import Features, Signal, Source, read_sources

LabelArray = NDArray[np.int64]
Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Examples:
    """Comments, and what the signals made of them. Comments that are yet to be labelled may lack labels and topics."""

    comments: Sequence[Comment]
    table: Features
    labels: LabelArray = field(default_factory=lambda: np.zeros(0, np.int64))
    topics: Sequence[str] = ()
    models: Sequence[Model] = ()
    """The user's models that were read, for a system that trains one."""

    def answered(self) -> "Examples":
        """Leave out the labelled examples for which a chat model gave no answer."""
        return self.take(np.flatnonzero(self.table.unanswered == "")) if self.table.unanswered.any() else self

    def take(self, rows: Rows) -> "Examples":
        """Give some of the labelled examples."""
        comments, topics = [self.comments[row] for row in rows], [self.topics[row] for row in rows]
        return replace(self, comments=comments, table=self.table.rows(rows), labels=self.labels[rows], topics=topics)


@dataclass(frozen=True, kw_only=True)
class SystemOptions(ConnectiveList, CodebookOption, TaskOptions):
    """What a user may change in a system."""

    title = "stance"

    set: str | None = option(
        None, "One of the stance paper's sets, in place of the recipe's connectives.", choices=SET_NAMES
    )
    vectors: bool = option(False, "Add a result that also uses the vector at the mask.")
    params: str | Path | dict[str, Any] | None = option(
        None,
        "The folder of a search, to take LightGBM's parameters from. In Python, also a dict of them.",
        metavar="DIR",
    )
    epochs: int | None = option(
        None, "How often the recipe tuned goes over train. By default once, and more often if train is small.", least=1
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.set is not None and self.connectives is not None:
            raise InputError("Give `set=` or `connectives=`, not both.")


class CorpusVersion(NamedTuple):
    name: str
    revision: str


class Setup(NamedTuple):
    """All that a system is made from."""

    options: SystemOptions = SystemOptions()
    loading: ModelOptions = ModelOptions()
    """For the signals' own models."""
    argument: str = ""
    """What follows its name, as in nli=MODEL."""
    recipe: RecipeSource = "best"
    """For a system that builds on a recipe."""
    language: str = "en"
    corpus: CorpusVersion | None = None
    """The corpus that it is evaluated on, if any."""
    neutral: bool = True
    """Whether neutral is a possible answer, for a system that knows it without labels."""


class System(ABC):
    """A subclass needs `name`, `fit`, `predict_proba`, `save` and `load`. All else has a default.

    `run`, `predict` and `StanceClassifier` all use it in the same way: they read its signals, fit it if it learns and
    there are labels, and ask it for probabilities. A label is an index of `label_names`.
    """

    name: str
    """The `recipe` of its results."""
    signals: Sequence[Signal] = ()
    """They are saved with it, and are put back before `load` is called."""
    is_baseline = False
    learns = True
    """Whether it uses labelled comments, where there are any."""
    needs_labels = True
    adapts = False
    """Whether it learns from any labels at all, however few and one-sided."""
    label_names: Sequence[str] = LABELS.names
    """What its columns are called: attack, support and neutral, or a codebook's labels. It may know only the first."""
    untrained_labels = 2
    """How many labels it knows before it is fitted."""
    stores_words = False
    """Whether `save` gives words of the training texts. It then goes to the Hub only if the user allows that."""
    joins_models = True
    """Whether it can read several of the user's models together."""
    file_names: Collection[str] = ()
    """The files that it keeps beside classifier.json."""
    dtype = "auto"
    """The dtype of the user's models, unless the user names one."""
    method: str | None = None
    """The method of the user's models, if it needs a certain one."""
    reads_any_language = False
    used_options: Collection[str] = ()
    """The names of the options that change this system, `argument` among them. A run refuses any that none uses."""
    state_type: Any = dict
    """What `save` gives and `load` takes: a dict or a dataclass of plain numbers and text."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    @abstractmethod
    def fit(self, train: Examples) -> None:
        """Learn from labelled comments, in place of whatever was learnt before."""

    @abstractmethod
    def predict_proba(self, examples: Examples) -> Matrix:
        """Give a row for each comment, and a column for each label that it knows."""

    @abstractmethod
    def save(self) -> Any:
        """Give all that a new instance with the same signals needs to predict alike, as a `state_type`."""

    @abstractmethod
    def load(self, state: Any) -> None:
        """Take over what `save` gave."""

    def check_language(self) -> None:  # noqa: B027
        """Refuse to be newly made for a language that its wording is not in. A saved system is not asked."""

    def files(self) -> dict[str, bytes]:
        """Give the content of each of `file_names`."""
        return {}

    def load_files(self, files: Mapping[str, bytes]) -> None:
        """Take over what `files` gave, after `load`."""
        return

    def meet(self, model: Model) -> None:
        """See each of the user's models before anything is scored, and again before that model is.

        It may raise, or choose other signals. A saved system is not asked.
        """
        return

    def select(self, table: Features) -> Features:
        """Take its own columns from a table that was read for several systems."""
        return table

    def contributions(self, examples: Examples) -> Matrix | None:
        """Give what each column adds to each comment's log-odds, and in one last column what the vectors add."""
        return None

    def settings(self) -> dict[str, Any]:
        """Say what the user changed in it, for the signature and the variant."""
        return {}

    def parameters(self) -> dict[str, Any]:
        """Give the arguments of a `StanceClassifier` that would be fitted as this system was."""
        return {"recipe": self.name}

    def provenance(self) -> dict[str, Any]:
        """Say what else belongs in the signature."""
        return {} if reads_users_models(self) else {"tidying": None}

    def warnings(self) -> list[str]:
        """Say what a reader must know of the last fit."""
        return []

    def seen_before(self, comments: Sequence[Comment]) -> list[str]:
        """Say where weights that ship with it were fitted on the corpus, or on the topics, of these test comments."""
        return []

    @cached_property
    def own_sources(self) -> list[Source]:
        """Its signals that need none of the user's models, each with any model of its own."""
        return [Source(one, one.open(self.setup.loading)) for one in self.signals if not one.reads_users_models]


def reads_users_models(system: System) -> bool:
    return any(signal.reads_users_models for signal in system.signals)


def users_sources(system: System, models: Sequence[Model]) -> list[Source]:
    """Pair each of the user's models with each signal that reads them."""
    return [Source(signal, model) for model in models for signal in system.signals if signal.reads_users_models]


def read_examples(system: System, models: Sequence[Model], comments: Sequence[Comment]) -> Examples:
    """Read all of a system's signals. A missing model is found before anything is scored."""
    table = read_sources([*users_sources(system, models), *system.own_sources], comments)
    return Examples(comments, table, models=models)


def cautions(system: System, comments: Sequence[Comment]) -> list[str]:
    return list(dict.fromkeys(caution for signal in system.signals for caution in signal.cautions(comments)))
