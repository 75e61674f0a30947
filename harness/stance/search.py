"""A seeded, resumable search for the classifier's hyperparameters. It is never given the test split."""

import json
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits
from tqdm.auto import tqdm

from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.files import write_text
from connectives.harness.results.result import signature
from connectives.harness.results.store import Row
from connectives.harness.stance.evaluation import labels_of
from connectives.harness.stance.features import Table
from connectives.harness.stance.head import Rows, fit_head, topic_folds
from connectives.harness.stance.recipes import Recipe
from connectives.harness.stance.spaces import SPACES, make_estimator
from connectives.harness.tasks import Task
from connectives.metrics.loading import load_metric

FORMAT = 1
FILE = "search.json"


@dataclass(frozen=True)
class Problem:
    """The rows of train, then those of validation."""

    recipe: Recipe
    table: Table
    rows: Sequence[Row]
    train_rows: int
    seed: int

    @property
    def on_validation(self) -> bool:
        """Only `paper` selects on validation, which in ibmcs shares its topics with train."""
        return self.recipe.name == "paper" and self.train_rows < len(self.rows)

    def folds(self) -> list[tuple[Rows, Rows]]:
        if self.on_validation:
            return [(np.arange(self.train_rows), np.arange(self.train_rows, len(self.rows)))]
        return list(topic_folds(labels_of(self.rows), [row["topic"] for row in self.rows], self.seed))

    def macro_f1(self, classifier: str, parameters: dict[str, Any]) -> float:
        labels, predictions, references = labels_of(self.rows), [], []
        for fit, held in self.folds():
            train, test = self.table.rows(fit), self.table.rows(held)
            if classifier == "lightgbm":
                recipe = replace(self.recipe, lightgbm=self.recipe.lightgbm | parameters)
                head = fit_head(recipe, train, labels[fit], [self.rows[row]["topic"] for row in fit], self.seed)
                predictions.append(head.probabilities(recipe, test) > 0.5)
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
) -> dict[str, Any]:
    """Bring each classifier to `trials` trials. The file is written after every one, and is all of the state."""
    fresh: dict[str, Any] = {"format": FORMAT, "provenance": provenance, "trials": {}}
    state = _load(folder) if (folder / FILE).exists() else fresh
    if state["provenance"] != provenance:
        raise InputError(f"{folder} holds another search ({signature(state['provenance'])}). Name another --output.")
    state["selection"] = "validation" if problem.on_validation else "cross-validation by topic"
    for classifier in classifiers:
        done = state["trials"].setdefault(classifier, [])
        for _ in tqdm(range(len(done), trials), desc=classifier, unit="trial", leave=False, disable=None):
            parameters = _suggest(classifier, done, problem.seed)
            done.append({"macro_f1": problem.macro_f1(classifier, parameters), "parameters": parameters})
            write_text(folder / FILE, json.dumps(state, indent=1) + "\n")
    return state


def _suggest(classifier: str, done: Sequence[dict[str, Any]], seed: int) -> dict[str, Any]:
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
        optuna.trial.create_trial(params=one["parameters"], distributions=dict(space), value=one["macro_f1"])
        for one in done
    )
    return study.ask(dict(space)).params


def best_trial(trials: Sequence[dict[str, Any]]) -> dict[str, Any]:
    return max(trials, key=lambda trial: trial["macro_f1"])


def lightgbm_parameters(path: Path, recipe: str, tasks: Sequence[Task]) -> dict[str, Any]:
    """The best ones that a search found, given its folder or its file."""
    state = _load(path)
    searched = state["provenance"]
    if searched["recipe"] != recipe:
        raise InputError(f"The search in {path} tuned the recipe {searched['recipe']}. Pass that as --recipe.")
    name, _, revision = searched["data"].rpartition("@")
    if any(task.name == name and task.revision != revision for task in tasks):
        raise InputError(
            f"The search in {path} had other rows or splits of {name}, so it may have seen this test set. "
            f"Use the same file and --seed {searched['seed']}, or search again."
        )
    if not (trials := state["trials"].get("lightgbm")):
        raise InputError(f"The search in {path} did not try lightgbm. Run it again with --classifier lightgbm.")
    return dict(best_trial(trials)["parameters"])


def _load(path: Path) -> dict[str, Any]:
    file = path if path.is_file() else path / FILE
    try:
        state: dict[str, Any] = json.loads(file.read_bytes())
        usable = state["format"] == FORMAT and {"provenance", "trials"} <= state.keys()
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"Cannot read a search from {file} ({error}). Name a folder that `search` wrote.") from error
    if not usable:
        raise InputError(f"{file} is not a search of format {FORMAT}. Upgrade connectives, or search again.")
    return state
