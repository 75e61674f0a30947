"""The two studies of the stance paper, on the same inputs as `run`: its connective sets, and its classifiers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from connectives.errors import InputError
from .common_options import RecipeOption, RecipeSource
from .models.base import Models, as_models
from .models.loading import open_model
from .models.options import ModelOptions
from .options import one_or_more, option
from .results.store import Outcome
from .stance import search as searching
from .stance.comments import comments_of_rows
from .stance.recipe_system import RecipeSystem
from .stance.recipes import SET_NAMES
from .stance.search import SPACES, check_installed
from .stance.system import (
    CorpusVersion,
    Setup,
    System,
    SystemOptions,
    read_examples,
)
from .tasks.corpus import Corpus
from .tasks.registry import TASKS
from .tasks.runner import evaluate, load_corpora
from .tasks.stance.evaluation import Design, StanceJob, SystemFamily
from .tasks.stance.task import Stance

_IMPORTANCE_ROWS = 200  # for the sets whose importance is stored but not printed


@dataclass(frozen=True, kw_only=True)
class StudyOptions(RecipeOption):
    title = "the study"

    @property
    def studied(self) -> RecipeSource:
        return self.one_recipe("paper")


@dataclass(frozen=True, kw_only=True)
class AnalysisOptions(StudyOptions):
    set: Sequence[str] = option(SET_NAMES, "The connective sets to compare. By default all of them.", choices=SET_NAMES)
    validation: bool = option(True, "Score the validation rows, which only the correlations use.")


@dataclass(frozen=True, kw_only=True)
class SearchOptions(StudyOptions):
    trials: int = option(50, "The number of trials for each classifier.", least=1)
    classifier: str | Sequence[str] = option("lightgbm", "The classifiers to tune.", choices=(*SPACES, "all"))


def analyse(models: Models, keywords: Mapping[str, Any]) -> list[Outcome]:
    """Evaluate Group 1 and then each connective set, from one pass over each model."""
    options, jobs = AnalysisOptions.pick(keywords), []
    splits = ("train", "validation", "test") if options.validation else ("train", "test")
    for corpus in _stance_corpora(keywords, ["ibmcs", "perspectrum"]):
        widest, *systems = (
            _system(keywords, corpus, name) for name in ("all", *dict.fromkeys(["group1", *options.set]))
        )
        seed = widest.setup.options.seed
        sampled: dict[System, int] = dict.fromkeys(systems[1:], _IMPORTANCE_ROWS)
        job = StanceJob(
            corpus, Design.of(corpus, splits), [SystemFamily(widest, systems)], seed, importance_rows=sampled
        )
        jobs.append((corpus, job))
    return [replace(outcome, classifier=None) for outcome in evaluate(models, ModelOptions.pick(keywords), jobs)]


def search(models: Models, keywords: Mapping[str, Any], folder: Path) -> searching.Search:
    """Tune classifiers on train and validation. A search that is in the folder is resumed."""
    options, loading = SearchOptions.pick(keywords), ModelOptions.pick(keywords)
    asked = one_or_more(options.classifier)
    classifiers = list(SPACES) if "all" in asked else list(dict.fromkeys(asked))
    for classifier in classifiers:
        check_installed(classifier)
    corpus, *others = _stance_corpora(keywords, ["sample"])
    if others:
        raise InputError("A search is for one task. Run it once for each, with an `output=` of its own.")
    system = _system(keywords, corpus)
    if not system.learns:
        raise InputError(f"The recipe {system.name} has no classifier to tune. Use another `recipe=`.")
    opened, seed = [open_model(model, loading, system.dtype) for model in as_models(models)], system.setup.options.seed
    rows = Design.of(corpus, ("train", "validation")).rows
    table = read_examples(system, opened, comments_of_rows(rows)).table
    problem = searching.Problem(system.recipe, table, rows, len(corpus.splits["train"]), seed)
    identity = corpus.provenance(opened, seed, recipe=system.name, **system.provenance())
    del identity["version"]  # so that an upgrade can resume the search
    return searching.search(problem, classifiers, options.trials, folder, identity)


def _system(keywords: Mapping[str, Any], corpus: Corpus, connective_set: str | None = None) -> RecipeSystem:
    options = SystemOptions.pick({**keywords, "set": connective_set})
    version = CorpusVersion(corpus.name, corpus.revision)
    return RecipeSystem(Setup(options, recipe=StudyOptions.pick(keywords).studied, corpus=version))


def _stance_corpora(keywords: Mapping[str, Any], default: Sequence[str]) -> list[Corpus]:
    # A table is split as it is for the recipe best, so that `run` can take the search's parameters.
    corpora = load_corpora({**keywords, "recipe": "best", "set": None}, default)
    for corpus in corpora:
        if corpus.kind != Stance.kind:
            raise InputError(f"This is for stance, and {corpus.name} is a {TASKS[corpus.kind].title} task. Use `run`.")
    return corpora
