"""Fit on train, predict test, and describe the outcome."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from connectives.dataset_scripts.digests import digest
from connectives.harness.outcome import Outcome
from connectives.harness.results.bootstrap import mean_of
from connectives.harness.results.measures import (
    estimates,
    groups,
    interval_unit,
    random_guessing,
    stance_statistics,
    warn_if_few,
)
from connectives.harness.results.result import Result, signature
from connectives.harness.results.store import Row
from connectives.harness.scoring.scorer import Scorer
from connectives.harness.stance.features import Table, score_pairs
from connectives.harness.stance.head import Labels, Matrix, fit_head
from connectives.harness.stance.lexicon import RANDOM, random_sets
from connectives.harness.stance.recipes import Recipe, for_corpus
from connectives.harness.stance.saved import Fitted, Model
from connectives.harness.tasks import Task
from connectives.metrics.loading import load_metric


@dataclass(frozen=True)
class Setup:
    """A recipe, and what the user changed in it."""

    recipe: Recipe
    seed: int = 0
    connectives: str | Sequence[str] | None = None
    """The name of a set, or a list."""
    lightgbm: dict[str, Any] = field(default_factory=dict)
    splits: Sequence[str] = ("train", "test")
    """Those to score. Correlations are taken over all of them."""
    importance_rows: int | None = None
    """Take importance from a seeded sample of so many test rows. With deep trees it costs far more than the fit."""

    def recipe_for(self, task: Task) -> Recipe:
        recipe = replace(for_corpus(self.recipe, task.name), lightgbm=self.recipe.lightgbm | self.lightgbm)
        if self.connectives is None:
            return recipe
        return recipe.with_connectives("all" if self.connectives == RANDOM else self.connectives)

    def rows(self, task: Task) -> list[Row]:
        return [row for split in self.splits for row in task.splits.get(split, ())]

    def span(self, task: Task, split: str) -> slice:
        """Where a split is among `rows`."""
        start = sum(len(task.splits.get(earlier, ())) for earlier in self.splits[: self.splits.index(split)])
        return slice(start, start + len(task.splits[split]))

    def changes(self) -> dict[str, str | None]:
        words = self.connectives
        return {
            "set": words if words is None or isinstance(words, str) else "+".join(words),
            "params": digest(self.lightgbm) if self.lightgbm else None,
            "vectors": "yes" if self.recipe.vectors else None,
        }


def score_task(scorer: Scorer, task: Task, setup: Setup) -> Table:
    return score_pairs(scorer, setup.recipe_for(task), [(row["claim"], row["premise"]) for row in setup.rows(task)])


def labels_of(rows: Sequence[Row]) -> Labels:
    return np.array([row["label"] for row in rows], np.int64)


def evaluate_stance(task: Task, scorers: Sequence[Scorer], table: Table, setup: Setup) -> Outcome:
    """`table` has the setup's rows, and at least its connectives."""
    if setup.connectives == RANDOM:
        return _mean_of_draws(task, scorers, table, setup)
    recipe, train, seed = setup.recipe_for(task), task.splits["train"], setup.seed
    table = table.only(recipe)
    tested = table.rows(setup.span(task, "test"))
    head = fit_head(recipe, table.rows(setup.span(task, "train")), labels_of(train), [r["topic"] for r in train], seed)
    rows = _predicted_rows(task, tested, head.probabilities(recipe, tested))
    labels, predictions = labels_of(rows), np.array([row["prediction"] for row in rows])

    metric, statistics, unit = load_metric(), stance_statistics(rows), interval_unit("stance", rows)
    values = metric.compute(predictions=predictions, references=labels)
    if "unseen_premise_macro_f1" in statistics:
        unseen = [not row["seen_premise"] for row in rows]
        on_unseen = metric.compute(predictions=predictions[unseen], references=labels[unseen])
        values["unseen_premise_macro_f1"] = on_unseen["macro_f1"]
    majority = np.full(len(rows), np.bincount(labels_of(train)).argmax())
    trimmed = int(table.trimmed.sum())
    warnings = [*task.notes, *warn_if_few(unit, rows), *head.warn_if_constant(len(train))]
    if task.language != "en" and (recipe.name != "plain" or isinstance(setup.connectives, str | None)):
        warnings.append("The text is not English, but the recipes are. Use --recipe plain with its own --connectives.")
    if trimmed:
        warnings.append(f"{trimmed} pairs were too long for the model and were trimmed at their far ends.")
    explained = tested.rows(np.sort(np.random.default_rng(seed).permutation(len(rows))[: setup.importance_rows]))
    contributions = head.contributions(recipe, explained)
    result = Result(
        **_identity(task, scorers, setup),
        kind="stance",
        rows=len(rows),
        metrics=estimates(statistics, values, groups(unit, rows), seed),
        headline="macro_f1",
        interval_unit=unit,
        baselines={
            "majority": metric.compute(predictions=majority, references=labels),
            "random": random_guessing(labels, seed),
        },
        warnings=warnings,
        details={
            "confusion": np.bincount(2 * labels + predictions, minlength=4).reshape(2, 2).tolist(),
            "features": _describe(scorers, table, labels_of(setup.rows(task)), contributions),
            "importance_rows": len(contributions),
            "correlation_splits": [split for split in setup.splits if split in task.splits],
            "train_rows": len(train),
            "trimmed": trimmed,
        },
    )
    models = [Model.of(scorer) for scorer in scorers]
    return Outcome(result, rows, Fitted(models, scorers[0].dtype, recipe, table.features, head, len(train), seed))


def _identity(task: Task, scorers: Sequence[Scorer], setup: Setup) -> dict[str, Any]:
    changes = setup.changes()
    provenance = task.provenance(scorers, setup.seed, recipe=setup.recipe.name, **changes)
    return {
        "task": task.name,
        "models": [scorer.name for scorer in scorers],
        "recipe": setup.recipe.name,
        "variant": task.variant(*(k if k == "vectors" else f"{k}={v}" for k, v in changes.items() if v)),
        "user_data": task.user_data,
        "provenance": provenance,
        "signature": signature(provenance),
    }


def _predicted_rows(task: Task, tested: Table, probabilities: Matrix) -> list[Row]:
    seen = {row["premise"] for row in task.splits["train"]}
    return [
        {key: row[key] for key in ("id", "topic", "claim", "premise", "label")}
        | {"prediction": int(support > 0.5), "probability": support, "seen_premise": row["premise"] in seen}
        | {"scores": scores.round(5).tolist()}
        for row, support, scores in zip(task.splits["test"], probabilities.tolist(), tested.log_probs, strict=True)
    ]


def _describe(scorers: Sequence[Scorer], table: Table, labels: Labels, contributions: Matrix) -> list[dict[str, Any]]:
    weights = np.abs(contributions).mean(axis=0)
    described = []
    for feature, column, weight in zip(table.features, table.log_probs.T, weights / (weights.sum() or 1), strict=False):
        varies = len(column) > 2 and np.ptp(column) and np.ptp(labels)
        rho, p_value = (float(f"{number:.4g}") for number in spearmanr(column, labels)) if varies else (None, None)
        described.append(
            feature._asdict()
            | {"model": scorers[feature.model].name, "importance": round(float(weight), 5)}
            | {"spearman": rho, "p_value": p_value}
        )
    return described


def _mean_of_draws(task: Task, scorers: Sequence[Scorer], table: Table, setup: Setup) -> Outcome:
    """The paper's random set: there is no one classifier, and so there are no rows."""
    sets = random_sets(setup.seed)
    # No draw's importance is kept.
    draws = [evaluate_stance(task, scorers, table, replace(setup, connectives=one, importance_rows=1)) for one in sets]
    first, each = draws[0].result, [stance_statistics(draw.rows or []) for draw in draws]
    statistics = {name: mean_of([one[name] for one in each]) for name in first.metrics}
    values = {name: float(np.mean([draw.result.metrics[name].value for draw in draws])) for name in first.metrics}
    metrics = estimates(statistics, values, groups(first.interval_unit, task.splits["test"]), setup.seed)
    details = {"draws": [list(words) for words in sets], "train_rows": first.details["train_rows"]}
    return Outcome(replace(first, **_identity(task, scorers, setup), metrics=metrics, details=details))
