"""A seeded, resumable search for the classifier's hyperparameters. It is never given the test split."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.files import write_bytes
from connectives.dataset_scripts.stored import Format, check, damaged
from connectives.harness.results.result import signature
from connectives.harness.results.store import Row
from connectives.harness.scoring.progress import progress
from connectives.harness.tasks.corpus import Corpus
from connectives.harness.tasks.stance.features import FeatureTable
from connectives.harness.tasks.stance.head import fit_head
from connectives.harness.tasks.stance.linear import LabelArray, Rows, topic_folds
from connectives.harness.tasks.stance.recipes import Recipe
from connectives.harness.tasks.stance.spaces import SPACES, make_estimator
from connectives.metrics.loading import load_metric

FILE = "search.json"
_REMEDY = "Restore it, or search again."


@dataclass(frozen=True)
class Trial:
    macro_f1: float
    parameters: dict[str, int | float]


@dataclass(frozen=True)
class _Searched:
    """The parts of the provenance that are read."""

    recipe: str
    data: str
    seed: int


@dataclass
class Search:
    provenance: dict[str, Any]
    trials: dict[str, list[Trial]]
    """By classifier."""
    selection: str = ""

    def best(self, classifier: str) -> Trial:
        return max(self.trials[classifier], key=lambda trial: trial.macro_f1)


FORMAT = Format(Search, 1, _REMEDY)


@dataclass(frozen=True)
class Problem:
    """The rows of train, then those of validation."""

    recipe: Recipe
    table: FeatureTable
    rows: Sequence[Row]
    train_rows: int
    seed: int

    @property
    def on_validation(self) -> bool:
        """Where a recipe asks for it: in ibmcs, validation shares its topics with train."""
        return self.recipe.selects_on_validation and self.train_rows < len(self.rows)

    @property
    def labels(self) -> LabelArray:
        return np.array([row["label"] for row in self.rows], np.int64)

    def folds(self) -> list[tuple[Rows, Rows]]:
        if self.on_validation:
            return [(np.arange(self.train_rows), np.arange(self.train_rows, len(self.rows)))]
        return list(topic_folds(self.labels, [row["topic"] for row in self.rows], self.seed))

    def macro_f1(self, classifier: str, parameters: dict[str, Any]) -> float:
        labels, predictions, references = self.labels, [], []
        for fit, held in self.folds():
            train, test = self.table.rows(fit), self.table.rows(held)
            if classifier == "lightgbm":
                recipe = replace(self.recipe, lightgbm=self.recipe.lightgbm | parameters)
                head = fit_head(recipe, train, labels[fit], [self.rows[row]["topic"] for row in fit], self.seed)
                predictions.append(head.probabilities(recipe, test).argmax(axis=1))
            else:
                with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                    model = make_estimator(classifier, parameters, self.seed).fit(
                        train.values(self.recipe), labels[fit]
                    )
                    predictions.append(model.predict(test.values(self.recipe)))
            references.append(labels[held])
        if not predictions:
            raise InputError("No fold has both labels to train on. Search on more rows.")
        scores = load_metric().compute(predictions=np.concatenate(predictions), references=np.concatenate(references))
        return float(scores["macro_f1"])


def search(
    problem: Problem, classifiers: Sequence[str], trials: int, folder: Path, provenance: dict[str, Any]
) -> Search:
    """Bring each classifier to `trials` trials. The file is written after every one, and is all of the state."""
    state = _load(folder) if (folder / FILE).exists() else Search(provenance, {})
    later = {
        name: provenance[name] for name in ("method", "tidying") if name in provenance and name not in state.provenance
    }
    if state.provenance | later != provenance:
        raise InputError(f"{folder} holds another search ({signature(state.provenance)}). Name another `output=`.")
    if "tidying" in later:  # its trials were on other features, so their parameters are tried again
        for name, done in state.trials.items():
            done[:] = [Trial(problem.macro_f1(name, trial.parameters), trial.parameters) for trial in done]
    state.provenance = provenance
    state.selection = "validation" if problem.on_validation else "cross-validation by topic"
    if later:
        write_bytes(folder / FILE, FORMAT.dump(asdict(state)))
    for classifier in classifiers:
        done = state.trials.setdefault(classifier, [])
        with progress(max(0, trials - len(done)), classifier, "trial") as advance:
            while len(done) < trials:
                parameters = _suggest(classifier, done, problem.seed)
                done.append(Trial(problem.macro_f1(classifier, parameters), parameters))
                write_bytes(folder / FILE, FORMAT.dump(asdict(state)))
                advance(1)
    return state


def _suggest(classifier: str, done: Sequence[Trial], seed: int) -> dict[str, Any]:
    """A function of the seed and the earlier trials alone, so a resumed search takes the path of an unbroken one."""
    import optuna
    from optuna.distributions import FloatDistribution, IntDistribution

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    space = {
        name: (IntDistribution if isinstance(low, int) else FloatDistribution)(low, high, log=log)  # type: ignore[arg-type]
        for name, (low, high, log) in SPACES[classifier].items()
    }
    sampler = optuna.samplers.TPESampler(seed=int(np.random.SeedSequence([seed, len(done)]).generate_state(1)[0]))
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.add_trials(
        optuna.trial.create_trial(params=one.parameters, distributions=dict(space), value=one.macro_f1) for one in done
    )
    return study.ask(dict(space)).params


def lightgbm_parameters(path: Path, recipe: str, corpora: Sequence[Corpus]) -> dict[str, Any]:
    """The best ones that a search found, given its folder or its file."""
    state = _load(path)
    searched = state.provenance
    if searched["recipe"] != recipe:
        raise InputError(f"The search in {path} tuned the recipe {searched['recipe']}. Pass that as `recipe=`.")
    name, _, revision = searched["data"].rpartition("@")
    if any(corpus.name == name and corpus.revision != revision for corpus in corpora):
        raise InputError(
            f"The search in {path} had other rows or splits of {name}, so it may have seen this test set. "
            f"Use the same file and `seed={searched['seed']}`, or search again."
        )
    if not state.trials.get("lightgbm"):
        raise InputError(f'The search in {path} did not try lightgbm. Run it again with `classifier="lightgbm"`.')
    return dict(state.best("lightgbm").parameters)


def _load(path: Path) -> Search:
    if not (file := path if path.is_file() else path / FILE).is_file():
        raise InputError(f"There is no {file}. Name a folder that `search` wrote.")
    state = FORMAT.read(file)
    check(_Searched, state.provenance, str(file), _REMEDY, "provenance")
    for classifier, trials in state.trials.items():
        space = SPACES.get(classifier, {})
        for index, trial in enumerate(trials):
            values = trial.parameters
            if values.keys() != space.keys() or not all(
                low <= values[name] <= high for name, (low, high, _) in space.items()
            ):
                raise damaged(
                    str(file), f"trials.{classifier}.{index}", "its parameters are not of this search", _REMEDY
                )
    return state
