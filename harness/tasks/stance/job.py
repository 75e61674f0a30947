"""Stance on one corpus: every system with each model alone, and then with all of them joined."""

from collections import defaultdict
from collections.abc import Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any

from connectives.dataset_scripts.errors import InputError
from connectives.harness.results.outcome import Outcome
from connectives.harness.results.store import Row
from connectives.harness.tasks.corpus import Corpus
from connectives.harness.tasks.options import Options
from connectives.harness.tasks.stance.design import Design
from connectives.harness.tasks.stance.evaluation import Evaluation
from connectives.harness.tasks.stance.features import FeatureTable, join, row_pairs
from connectives.harness.tasks.stance.recipes import get_recipe
from connectives.harness.tasks.stance.systems.base import System
from connectives.harness.tasks.stance.systems.registry import systems_for
from connectives.harness.tasks.stance.wording import wording_warnings

if TYPE_CHECKING:
    from connectives.harness.scoring.scorer import Scorer


class StanceJob:
    def __init__(self, evaluation: Evaluation, groups: Sequence[tuple[System, Sequence[System]]]) -> None:
        """Each group is the system that scores the rows, and those that are fitted on its scores."""
        self._evaluation, self._groups = evaluation, groups
        self._tables: dict[int, list[tuple[Any, FeatureTable]]] = defaultdict(list)
        for _, systems in groups:
            for system in systems:
                if system.trains:
                    evaluation.design.check_trainable(evaluation.corpus, system.name, system.is_baseline)

    @classmethod
    def of(cls, corpus: Corpus, options: Options) -> "StanceJob":
        groups = [(systems[-1], systems) for systems in systems_for(corpus, options)]
        if options.folds is None:
            design = Design.of(corpus, ("train", "test"))
        elif not isinstance(options.folds, Integral) or options.folds < 2:
            raise InputError(f"`folds=` is {options.folds!r}. Give a whole number of 2 or more.")
        elif corpus.trained_on:
            raise InputError("`folds=` goes with `task=` or `data=`, not `train=`.")
        elif options.train_limit is not None:
            raise InputError("With `folds=` every row is tested too, so `train_limit=` would cut test. Use `limit=`.")
        else:
            design = Design.cross_validation(corpus, int(options.folds), options.seed)
        # Drawn splits have their own notes, and nothing leaks where nothing is fitted.
        own_protocol = corpus.trained_on or (corpus.user_data and options.folds)
        notes = design.overlap() if own_protocol and any(system.trains for system, _ in groups) else []
        if corpus.language == "en":
            notes += wording_warnings(claim for claim, _ in row_pairs(design.rows))
        portable = options.connectives is not None and all(get_recipe(name).any_language for name in options.recipes)
        if corpus.language != "en" and not portable:
            notes.append(
                'The text is not English, but the recipe is. Use `recipe="plain"` with its own `connectives=`.'
            )
        settings = {"folds": options.folds and int(options.folds), "keep_case": "yes" if options.keep_case else None}
        return cls(Evaluation(corpus, design, options.seed, settings, notes), groups)

    @property
    def dtype(self) -> str:
        dtypes = {system.dtype for system, _ in self._groups}
        return dtypes.pop() if len(dtypes) == 1 else "float32"

    def _rows(self, system: System) -> list[Row]:
        return [self._evaluation.design.rows[index] for index in self._evaluation.needed(system)]

    def check(self, scorer: "Scorer") -> None:
        for system, _ in self._groups:
            system.check(scorer, self._rows(system))

    def score(self, scorer: "Scorer") -> None:
        for index, (system, _) in enumerate(self._groups):
            if system.own_model is None:
                self._tables[index].append((scorer, system.score(scorer, self._rows(system))))

    def outcomes(self) -> list[Outcome]:
        outcomes = []
        for index, (reader, systems) in enumerate(self._groups):
            own = reader.own_model
            singles = self._tables[index] if own is None else [(own, reader.score(own, self._rows(reader)))]
            for together in [[single] for single in singles] + [singles] * (len(singles) > 1):
                models, table = [model for model, _ in together], join([table for _, table in together])
                outcomes += [self._evaluation.outcome(system, models, table) for system in systems]
        return outcomes
