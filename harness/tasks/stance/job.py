"""Stance on one corpus: each model alone, and then all of them joined."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from connectives.dataset_scripts.errors import InputError, unknown_name
from connectives.harness.results.outcome import Outcome
from connectives.harness.scoring.scorer import Scorer
from connectives.harness.tasks.corpus import Corpus
from connectives.harness.tasks.options import Options, listed
from connectives.harness.tasks.stance.evaluation import Setup, evaluate_stance, score_task
from connectives.harness.tasks.stance.features import FeatureTable, join, usable_connectives
from connectives.harness.tasks.stance.lexicon import SET_NAMES
from connectives.harness.tasks.stance.recipes import get_recipe
from connectives.harness.tasks.stance.search import lightgbm_parameters


@dataclass
class StanceJob:
    corpus: Corpus
    scored: Setup
    fits: Sequence[Setup]
    """What is fitted on the scores."""
    tables: list[tuple[Scorer, FeatureTable]] = field(default_factory=list)

    @classmethod
    def of(cls, corpus: Corpus, options: Options) -> "StanceJob":
        if options.set is not None and options.connectives is not None:
            raise InputError("Give `set=` or `connectives=`, not both.")
        if options.set not in (None, *SET_NAMES):
            raise unknown_name("connective set", str(options.set), SET_NAMES)
        parameters = lightgbm_parameters(Path(options.params), options.recipe, [corpus]) if options.params else {}
        words = options.set if options.connectives is None else listed(options.connectives)
        fits = [Setup(get_recipe(options.recipe), options.seed, words, parameters)]
        if options.vectors:
            fits.append(replace(fits[0], recipe=get_recipe(options.recipe, vectors=True)))
        return cls(corpus, fits[-1], fits)

    @property
    def dtype(self) -> str:
        return self.scored.recipe.dtype

    def check(self, scorer: Scorer) -> None:
        recipe = self.scored.recipe_for(self.corpus)
        for template in recipe.templates:
            usable_connectives(scorer, recipe, template)

    def score(self, scorer: Scorer) -> None:
        self.tables.append((scorer, score_task(scorer, self.corpus, self.scored)))

    def outcomes(self) -> list[Outcome]:
        outcomes = []
        for together in [[single] for single in self.tables] + [self.tables] * (len(self.tables) > 1):
            scorers, table = [scorer for scorer, _ in together], join([table for _, table in together])
            outcomes += [evaluate_stance(self.corpus, scorers, table, fit) for fit in self.fits]
        return outcomes
