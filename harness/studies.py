"""The two studies of the stance paper, on the same inputs as `run`: its connective sets, and its classifiers."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from connectives.dataset_scripts.config import STANCE
from connectives.dataset_scripts.errors import InputError
from connectives.harness.evaluation import evaluate
from connectives.harness.inputs import Inputs
from connectives.harness.results.outcome import Outcome
from connectives.harness.tasks.corpus import Corpus
from connectives.harness.tasks.registry import TASKS
from connectives.harness.tasks.stance import search as searching
from connectives.harness.tasks.stance.design import Design
from connectives.harness.tasks.stance.evaluation import Evaluation
from connectives.harness.tasks.stance.features import row_pairs, score_joined
from connectives.harness.tasks.stance.job import StanceJob
from connectives.harness.tasks.stance.recipes import for_corpus, get_recipe
from connectives.harness.tasks.stance.spaces import SPACES, check_installed
from connectives.harness.tasks.stance.systems.recipe import RecipeSystem

_IMPORTANCE_ROWS = 200  # for the sets whose importance is stored but not printed


def analyse(inputs: Inputs, recipe: str, sets: Sequence[str], validation: bool) -> list[Outcome]:
    """Group 1 and then each of `sets`, from one pass over each model."""
    corpora = _stance_corpora(inputs, ["ibmcs", "perspectrum"])
    splits = ("train", "validation", "test") if validation else ("train", "test")
    jobs = []
    for corpus in corpora:
        scored = RecipeSystem(for_corpus(get_recipe(recipe), corpus.name), inputs.seed, "all")
        fits = [
            replace(scored, connectives=name, importance_rows=None if name == "group1" else _IMPORTANCE_ROWS)
            for name in dict.fromkeys(["group1", *sets])
        ]
        jobs.append((corpus, StanceJob(Evaluation(corpus, Design.of(corpus, splits), inputs.seed), [(scored, fits)])))
    outcomes = evaluate(inputs, jobs)
    return [replace(outcome, classifier=None) for outcome in outcomes]


def search(inputs: Inputs, recipe: str, classifiers: Sequence[str], trials: int, folder: Path) -> searching.Search:
    classifiers = list(SPACES) if "all" in classifiers else list(dict.fromkeys(classifiers))
    for classifier in classifiers:
        check_installed(classifier)
    corpus, *others = _stance_corpora(inputs, ["sample"])
    if others:
        raise InputError("A search is for one task. Run it once for each, with an `output=` of its own.")
    system = RecipeSystem(for_corpus(get_recipe(recipe), corpus.name), inputs.seed)
    if not system.trains:
        raise InputError(f"The recipe {recipe} has no classifier to tune. Use another `recipe=`.")
    scorers = [inputs.scorer(model, system.dtype) for model in inputs.models]
    rows = Design.of(corpus, ("train", "validation")).rows
    table = score_joined(scorers, system.recipe, row_pairs(rows))
    problem = searching.Problem(system.recipe, table, rows, len(corpus.splits["train"]), inputs.seed)
    identity = corpus.provenance(scorers, inputs.seed, recipe=recipe, **system.provenance())
    del identity["version"]  # so that an upgrade can resume the search
    return searching.search(problem, classifiers, trials, folder, identity)


def _stance_corpora(inputs: Inputs, default: Sequence[str]) -> list[Corpus]:
    corpora = inputs.corpora(default)
    for corpus in corpora:
        if corpus.kind != STANCE.kind:
            raise InputError(f"This is for stance, and {corpus.name} is a {TASKS[corpus.kind].title} task. Use `run`.")
    return corpora
