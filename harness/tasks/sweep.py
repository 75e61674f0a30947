"""Score every model on every corpus, one model at a time. A model that fails does not stop the others."""

import logging
import traceback
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from connectives.errors import InputError
from connectives.languages import LANGUAGES
from ..display.text import counted, reworded
from ..models.base import Model, Models, UnspellableError, as_models
from ..models.loading import named_or_served, open_model
from ..models.options import ModelOptions
from ..options import Options, one_or_more, option
from ..results.result import Result
from ..results.store import Outcome
from .base import Job, why_unreadable
from .corpus import Corpus
from .registry import task_of

log = logging.getLogger(__name__)

Jobs = Sequence[tuple[Corpus, Job]]


@dataclass(frozen=True, kw_only=True)
class NameOption(Options):
    title = ModelOptions.title

    name: str | Sequence[str] | None = option(None, "What results call the model. Give one for each.", metavar="NAME")

    def for_models(self, count: int) -> list[str]:
        names = one_or_more(self.name)
        usable = {one for one in names if isinstance(one, str) and one.strip()}
        if names and not len(usable) == len(names) == count:
            raise InputError(f"`name=` is {self.name!r}. Give {counted(count, 'different name')}, one for each model.")
        return names


class SweepError(InputError):
    """Some of a run's models failed.

    Attributes:
        results: The `Results` of all that did not fail.
    """

    results: Any = ()


class Step(NamedTuple):
    given: int
    """The model's position among the user's."""
    model: Model
    corpus: Corpus
    job: Job


class Sweep:
    """Iterate over it to do the jobs. After each step, it gives the outcomes so far, by corpus and then by model.

    A model passes over any of the `optional` corpora whose language it does not know.
    """

    def __init__(
        self, models: Models | None, loading: ModelOptions, jobs: Jobs, optional: Collection[str], naming: NameOption
    ) -> None:
        self._given = distinct(as_models(named_or_served(models, loading)))
        self._loading, self._jobs, self._optional = loading, jobs, optional
        self._names = naming.for_models(len(self._given))
        self.planned: list[Step] = []
        """The steps that passed their checks, once it has begun."""
        self.failures: dict[int, Exception] = {}
        """By the model's position among the user's."""
        self.owners: dict[int, int] = {}
        """By a result's `id`, the position of the model in whose step it came. It is -1 for results of no one step."""
        self._named: dict[tuple[Model, str], str] = {}  # the user's names, by the model and its revision

    def steps(self) -> list[Step]:
        """Find every model and check its vocabulary, without scoring. The first fault is raised."""
        return [step for given in range(len(self._given)) for step in self._steps_of(given)]

    def _steps_of(self, given: int) -> Iterator[Step]:
        opened = {
            (dtype, method): open_model(
                self._given[given], replace(self._loading, method=self._loading.method or method), dtype
            )
            for dtype, method in {(job.dtype, job.method) for _, job in self._jobs}
        }
        for corpus, job in self._jobs:
            model = opened[job.dtype, job.method]
            try:
                job.check(model)
                if corpus.name in self._optional and corpus.language in LANGUAGES:
                    _check_language(model, corpus)
            except UnspellableError as error:
                if corpus.name not in self._optional:
                    raise
                log.warning("Skipping %s: %s", corpus.name, error)
            else:
                yield Step(given, model, corpus, job)

    def __iter__(self) -> Iterator[list[Outcome]]:
        steps = self._sound_steps()
        for _, job in self._jobs if steps else ():
            job.score_with_own_models()
        yield self._outcomes()
        for number, (given, model, corpus, job) in enumerate(steps, 1):
            if given in self.failures:
                continue
            place = f", in {model.dtype} on {model.device}" if model.device else ""
            log.info("[%d/%d] %s on %s%s", number, len(steps), model.name, corpus.name, place)
            try:
                job.score(model)
            except Exception as error:
                self._fail(given, error)
            is_last = given in self.failures or number == len(steps) or steps[number].model is not model
            if is_last and self._given != [model]:
                model.unload()
            yield self._outcomes(given)
        for _, job in self._jobs:
            job.join_models()
        yield (outcomes := self._outcomes())
        if self.failures and len(self._given) == 1 and not outcomes:
            raise self.failures[0]
        if self.failures:
            lines = [f"  {self._label(given)}: {_reason(error)}" for given, error in sorted(self.failures.items())]
            head = f"{len(lines)} of {counted(len(self._given), 'model')} failed:"
            raise SweepError("\n".join([head, *lines])) from next(iter(self.failures.values()))

    def _sound_steps(self) -> list[Step]:
        """List the steps of the models that pass their checks, so that a fault is told before hours of scoring."""
        steps: list[Step] = []
        for given in range(len(self._given)):
            try:
                own = list(self._steps_of(given))
                if own and self._names:
                    self._named |= {(step.model, step.model.revision): self._names[given] for step in own}
            except Exception as error:
                self._fail(given, error)
            else:
                steps += own
        in_memory: dict[str, int] = {}
        for given, model, *_ in steps:
            if model.in_memory and in_memory.setdefault(model.name, given) != given:
                raise InputError(f"Two models are called {model.name}. Give each a name, as `Scorer.from_model` takes.")
        if not steps and not self.failures:
            raise InputError("No model can read any of these tasks. Name your own data with `data=`.")
        self.planned = steps
        return steps

    def _fail(self, given: int, error: Exception) -> None:
        """Note a failure of any kind: a damaged checkpoint raises whatever its library does."""
        traceback.clear_frames(error.__traceback__)  # which would keep the model's weights in memory
        self.failures[given] = error
        if len(self._given) > 1:
            log.warning("Going on without %s: %s", self._label(given), _reason(error))

    def _label(self, given: int) -> str:
        one = self._given[given]
        name = str(one if isinstance(one, str | Path) else getattr(one, "name", ""))
        return name if name and "://" not in name else f"model {given + 1}"  # an address may hold a password

    def _outcomes(self, given: int = -1) -> list[Outcome]:
        outcomes = [outcome for _, job in self._jobs for outcome in job.outcomes()]
        for outcome in outcomes:
            if id(outcome.result) not in self.owners:
                self.owners[id(outcome.result)] = given
                self._rename(outcome.result)
                if outcome.rows:
                    task_of(outcome.result).test_against_baselines(outcome.result, outcome.rows)
        return outcomes

    def _rename(self, result: Result) -> None:
        """Give a result's models the user's names. Its signature and its classifier keep saying where they are."""
        # A server tells its model's name only with its first reply.
        renamed = {(model.name, revision): name for (model, revision), name in self._named.items()}
        names = [renamed.get(pinned, pinned[0]) for pinned in result.pinned_models]
        wording, result.models = dict(zip(result.models, names, strict=True)), names
        result.warnings = reworded(result.warnings, wording)
        for feature in result.details.get("features", ()):
            feature["model"] = wording.get(feature["model"], feature["model"])


def distinct(values: Sequence[Any]) -> list[Any]:
    """Drop repeats. Names and paths are told apart by their text, and objects by their identity."""
    return list({str(one) if isinstance(one, str | Path) else id(one): one for one in values}.values())


def _reason(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def _check_language(model: Model, corpus: Corpus) -> None:
    words = LANGUAGES[corpus.language].options
    if reason := why_unreadable(model, [words["causal"], words["concessive"]]):
        raise UnspellableError(f"{reason} To run it all the same, add {corpus.name} to `task=`.")
