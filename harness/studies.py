"""The two studies of the stance paper, on the same inputs as `run`: its connective sets, and its classifiers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from connectives.errors import InputError
from .api import Results, collect, frame, run_folder_for
from .common_options import RecipeOption, RecipeSource, SeedOption
from .models.base import Models, as_models
from .models.loading import open_model
from .models.options import ModelOptions
from .options import one_or_more, option, takes
from .results.store import Outcome, OutputOptions, check_output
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
from .tables.sheets import ReadOptions
from .tasks.corpus import Corpus
from .tasks.registry import TASKS
from .tasks.runner import DataOptions, load_corpora
from .tasks.stance import paper
from .tasks.stance.evaluation import Design, StanceJob, SystemFamily
from .tasks.stance.task import Stance
from .tasks.sweep import NameOption, Sweep

if TYPE_CHECKING:
    import pandas

UNUSED = ("train", "test", "by")  # the `DataOptions` that a study does not take
_IMPORTANCE_ROWS = 200  # for the sets whose importance is stored but not printed


@dataclass(frozen=True, kw_only=True)
class StudyOptions(RecipeOption):
    title = "the study"

    @property
    def studied(self) -> RecipeSource:
        return self.one_recipe("paper")


@dataclass(frozen=True, kw_only=True)
class AnalysisOptions(StudyOptions):
    set: str | Sequence[str] = option(SET_NAMES, "The connective sets to compare. By default all.", choices=SET_NAMES)
    validation: bool = option(True, "Score the validation rows, which only the correlations use.")


@dataclass(frozen=True, kw_only=True)
class SearchOptions(StudyOptions):
    trials: int = option(50, "The number of trials for each classifier.", least=1)
    classifier: str | Sequence[str] = option("lightgbm", "The classifiers to tune.", choices=(*SPACES, "all"))


ANALYSIS_OPTIONS = (DataOptions, AnalysisOptions, SeedOption, ModelOptions, NameOption, ReadOptions, OutputOptions)
SEARCH_OPTIONS = (DataOptions, SearchOptions, SeedOption, ModelOptions, ReadOptions)


class Analysis(Results):
    """The `Results` of `analyse`, which also give the paper's tables."""

    def tables(self) -> dict[str, "pandas.DataFrame"]:
        """Give the tables that `connectives analyse` prints, by their titles."""
        import pandas

        return {title: pandas.DataFrame(rows, columns=header) for title, (header, rows) in self.grids()}

    def grids(self) -> Iterator[tuple[str, paper.Grid]]:
        yield "Test macro-F1 (Tables 2, 4 and 6)", paper.macro_f1_grid(list(self))
        on_group1 = [one for one in self.outcomes if paper.connective_set(one.result) == "group1"]
        singles = [one for one in on_group1 if len(one.result.models) == 1]
        names = [paper.system(one.result) for one in singles]
        # Table 3 is RoBERTa-large's. The other models' correlations are in results.json.
        shown = "RoBERTa-large" if "RoBERTa-large" in names else names[0]
        chosen = [one for one, name in zip(singles, names, strict=True) if name == shown]
        splits = {split for one in chosen for split in one.result.details["correlation_splits"]}
        over = "all splits" if "validation" in splits else "train and test"
        correlations = paper.correlation_grid([one.result for one in chosen])
        yield f"Spearman's rho with stance over {over}, {shown} (Table 3)", correlations
        for one in chosen:
            examples = paper.example_grid(one.result, one.rows or [])
            yield f"Probabilities for example rows of {one.result.task}, {shown} (Table 5)", examples
        for task, result in {one.result.task: one.result for one in on_group1}.items():
            yield f"Feature importance on {task}, {paper.system(result)}", paper.importance_grid(result)


@takes(*ANALYSIS_OPTIONS, without=UNUSED)
def analyse(model: Models | None = None, **keywords: Any) -> Analysis:
    """Compare the connective sets of the stance paper, by default on ibmcs and perspectrum.

    Args:
        model: As in `run`. By default the paper's seven.
    """
    folder = None if keywords.get("output") is None else run_folder_for("analyse", model, keywords)
    return Analysis(collect(analysis_sweep(model, keywords), folder).outcomes)


def analysis_sweep(models: Models | None, keywords: Mapping[str, Any]) -> Iterator[list[Outcome]]:
    """Evaluate Group 1 and then each connective set, from one pass over each model."""
    options, jobs = AnalysisOptions.pick(keywords), []
    splits = ("train", "validation", "test") if options.validation else ("train", "test")
    for corpus in _stance_corpora(keywords, ["ibmcs", "perspectrum"]):
        widest, *systems = (
            _system(keywords, corpus, name) for name in ("all", *dict.fromkeys(["group1", *one_or_more(options.set)]))
        )
        seed = widest.setup.options.seed
        sampled: dict[System, int] = dict.fromkeys(systems[1:], _IMPORTANCE_ROWS)
        job = StanceJob(
            corpus, Design.of(corpus, splits), [SystemFamily(widest, systems)], seed, importance_rows=sampled
        )
        jobs.append((corpus, job))
    models = list(paper.MODELS.values()) if models is None else models
    for outcomes in Sweep(models, ModelOptions.pick(keywords), jobs, (), NameOption.pick(keywords)):
        yield [replace(outcome, classifier=None) for outcome in outcomes]


@takes(*SEARCH_OPTIONS, without=UNUSED)
def search(model: Models, *, output: str | Path | None = None, **keywords: Any) -> "pandas.DataFrame":
    """Tune classifiers on train and validation, by default of the bundled sample.

    Gives a row for each `classifier`: its number of `trials`, the best one's `macro_f1` and `parameters`, and the
    `selection` on which that was measured.

    Args:
        model: As in `run`. Several are joined.
        output: The search's folder, which `run` takes as `params=`. A search that is there is resumed.
    """
    with TemporaryDirectory() as scratch:
        state = tune(model, keywords, Path(output or scratch).expanduser())
    return frame(
        [
            {"classifier": name, "trials": len(trials), **asdict(state.best(name)), "selection": state.selection}
            for name, trials in state.trials.items()
        ]
    )


def tune(models: Models, keywords: Mapping[str, Any], folder: Path) -> searching.Search:
    """Do a search in a folder, or resume the search that is there."""
    check_output(folder, overwrite=True)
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
    recipe = StudyOptions.pick(keywords).studied
    system = RecipeSystem(Setup(options, recipe=recipe, language=corpus.language, corpus=version))
    system.check_language()
    return system


def _stance_corpora(keywords: Mapping[str, Any], default: Sequence[str]) -> list[Corpus]:
    # A table is split as it is for the recipe best, so that `run` can take the search's parameters.
    corpora = load_corpora({**keywords, "recipe": "best", "set": None}, default)
    for corpus in corpora:
        if corpus.kind != Stance.kind:
            raise InputError(f"This is for stance, and {corpus.name} is a {TASKS[corpus.kind].title} task. Use `run`.")
    return corpora
