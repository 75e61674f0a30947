"""A seeded, resumable search for the classifier's hyperparameters. It is never given the test split."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from connectives.errors import InputError
from connectives.files import Format, check, damaged, write_bytes
from ..progress import progress
from ..results.result import signature
from ..results.statistics import macro_f1
from ..results.store import Row
from .boosting import fit_head, topic_folds
from .recipes import Recipe
from .signals.base import Features
from .signals.connectives import feature_values
from .system import CorpusVersion, LabelArray, Rows

FILE = "search.json"

# Each range is (low, high, whether it is logarithmic). Whole numbers make a range of whole numbers.
SPACES: dict[str, dict[str, tuple[float, float, bool]]] = {
    "lightgbm": {
        "lambda_l1": (1e-8, 10.0, True),
        "lambda_l2": (1e-8, 10.0, True),
        "num_leaves": (2, 256, True),
        "feature_fraction": (0.4, 1.0, False),
        "bagging_fraction": (0.4, 1.0, False),
        "bagging_freq": (1, 7, False),
        "min_child_samples": (5, 100, False),
    },
    "svm": {"C": (0.01, 100.0, True), "gamma": (1e-4, 1.0, True)},
    "decision_tree": {"max_depth": (2, 32, True), "min_samples_leaf": (1, 100, True)},
    "random_forest": {"max_depth": (2, 32, True), "min_samples_leaf": (1, 50, True), "max_features": (0.05, 0.5, True)},
    "mlp": {
        "hidden_layer_sizes": (8, 256, True),
        "alpha": (1e-5, 10.0, True),
        "learning_rate_init": (1e-4, 1e-2, True),
    },
    "xgboost": {
        "max_depth": (2, 10, False),
        "learning_rate": (0.01, 0.5, True),
        "subsample": (0.4, 1.0, False),
        "colsample_bytree": (0.4, 1.0, False),
        "reg_lambda": (1e-3, 100.0, True),
    },
}
_REMEDY = "Restore it, or search again."


def check_installed(classifier: str) -> None:
    for package, extra in (("optuna", "search"), *([("xgboost", "xgboost")] if classifier == "xgboost" else [])):
        if find_spec(package) is None:
            raise InputError(f'This needs {package}. In a clone of the project, run: pip install ".[{extra}]"')


def make_estimator(classifier: str, parameters: dict[str, Any], seed: int) -> Any:
    """Make any classifier but LightGBM, which is the recipes' own."""
    from sklearn import ensemble, neural_network, pipeline, preprocessing, svm, tree

    if classifier == "xgboost":
        from xgboost import XGBClassifier

        return XGBClassifier(**parameters, random_state=seed, n_jobs=1)
    estimator = {
        "svm": svm.SVC,
        "decision_tree": tree.DecisionTreeClassifier,
        "random_forest": ensemble.RandomForestClassifier,
        "mlp": neural_network.MLPClassifier,
    }[classifier](**parameters, random_state=seed)
    # Probabilities span many orders of magnitude, which an SVM or an MLP cannot use as they are.
    scaler = preprocessing.PowerTransformer() if classifier in ("svm", "mlp") else "passthrough"
    return pipeline.make_pipeline(scaler, estimator)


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
    """The train rows, followed by the validation rows."""

    recipe: Recipe
    table: Features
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
        from sklearn.exceptions import ConvergenceWarning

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
                        feature_values(self.recipe, train), labels[fit]
                    )
                    predictions.append(model.predict(feature_values(self.recipe, test)))
            references.append(labels[held])
        if not predictions:
            raise InputError("No fold has both labels to train on. Search on more rows.")
        true, predicted = np.concatenate(references), np.concatenate(predictions)
        return macro_f1(true, true == predicted, predictions=predicted).value


def search(
    problem: Problem, classifiers: Sequence[str], trials: int, folder: Path, provenance: dict[str, Any]
) -> Search:
    """Bring each classifier to `trials` trials. The file is written after every one, and is all of the state."""
    state = _load(folder) if (folder / FILE).exists() else Search(provenance, {})
    later = {"method": provenance["method"]} if "method" in provenance and "method" not in state.provenance else {}
    if provenance.get("tidying", 0) > state.provenance.get("tidying", 0):
        later["tidying"] = provenance["tidying"]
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
        with progress(max(0, trials - len(done)), classifier, "trials") as advance:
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


def lightgbm_parameters(path: Path, recipe: str, corpora: Sequence[CorpusVersion]) -> dict[str, Any]:
    """Give the best parameters that a search found, given its folder or its file."""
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
