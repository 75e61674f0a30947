"""Fit on train, predict test, and describe the outcome."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from connectives.dataset_scripts.digests import digest
from connectives.harness.results.bootstrap import mean_of
from connectives.harness.results.measures import estimates, warn_if_few
from connectives.harness.results.outcome import Outcome
from connectives.harness.results.result import Result
from connectives.harness.results.store import Row
from connectives.harness.scoring.scorer import Scorer
from connectives.harness.tasks.corpus import Corpus
from connectives.harness.tasks.stance.features import FeatureTable, score_pairs
from connectives.harness.tasks.stance.head import LabelArray, Matrix, fit_head
from connectives.harness.tasks.stance.lexicon import RANDOM, random_sets
from connectives.harness.tasks.stance.metrics import groups, interval_unit, random_guessing, stance_statistics
from connectives.harness.tasks.stance.recipes import Recipe, for_corpus
from connectives.harness.tasks.stance.saved import Fitted, StoredModel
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

    def recipe_for(self, corpus: Corpus) -> Recipe:
        recipe = replace(for_corpus(self.recipe, corpus.name), lightgbm=self.recipe.lightgbm | self.lightgbm)
        if self.connectives is None:
            return recipe
        return recipe.with_connectives("all" if self.connectives == RANDOM else self.connectives)

    def rows(self, corpus: Corpus) -> list[Row]:
        return [row for split in self.splits for row in corpus.splits.get(split, ())]

    def span(self, corpus: Corpus, split: str) -> slice:
        """Where a split is among `rows`."""
        start = sum(len(corpus.splits.get(earlier, ())) for earlier in self.splits[: self.splits.index(split)])
        return slice(start, start + len(corpus.splits[split]))

    def changes(self) -> dict[str, str | None]:
        words = self.connectives
        return {
            "set": words if words is None or isinstance(words, str) else "+".join(words),
            "params": digest(self.lightgbm) if self.lightgbm else None,
            "vectors": "yes" if self.recipe.vectors else None,
        }


def score_task(scorer: Scorer, corpus: Corpus, setup: Setup) -> FeatureTable:
    return score_pairs(scorer, setup.recipe_for(corpus), [(row["claim"], row["premise"]) for row in setup.rows(corpus)])


def labels_of(rows: Sequence[Row]) -> LabelArray:
    return np.array([row["label"] for row in rows], np.int64)


def evaluate_stance(corpus: Corpus, scorers: Sequence[Scorer], table: FeatureTable, setup: Setup) -> Outcome:
    """`table` has the setup's rows, and at least its connectives."""
    if setup.connectives == RANDOM:
        return _mean_of_draws(corpus, scorers, table, setup)
    recipe, train, seed = setup.recipe_for(corpus), corpus.splits["train"], setup.seed
    table = table.only(recipe)
    tested = table.rows(setup.span(corpus, "test"))
    head = fit_head(
        recipe, table.rows(setup.span(corpus, "train")), labels_of(train), [r["topic"] for r in train], seed
    )
    rows = _predicted_rows(corpus, tested, head.probabilities(recipe, tested))
    labels, predictions = labels_of(rows), np.array([row["prediction"] for row in rows])

    metric, statistics, unit = load_metric(), stance_statistics(rows), interval_unit(rows)
    values = metric.compute(predictions=predictions, references=labels)
    if "unseen_premise_macro_f1" in statistics:
        unseen = [not row["seen_premise"] for row in rows]
        on_unseen = metric.compute(predictions=predictions[unseen], references=labels[unseen])
        values["unseen_premise_macro_f1"] = on_unseen["macro_f1"]
    majority = np.full(len(rows), np.bincount(labels_of(train)).argmax())
    trimmed = int(table.trimmed.sum())
    warnings = [*corpus.notes, *warn_if_few(unit, groups(unit, rows)), *head.warn_if_constant(len(train))]
    if corpus.language != "en" and (not recipe.any_language or isinstance(setup.connectives, str | None)):
        warnings.append('The text is not English, but the recipe is. Use `recipe="plain"` with its own `connectives=`.')
    if trimmed:
        warnings.append(f"{trimmed} pairs were too long for the model and were trimmed at their far ends.")
    explained = tested.rows(np.sort(np.random.default_rng(seed).permutation(len(rows))[: setup.importance_rows]))
    contributions = head.contributions(recipe, explained)
    result = Result(
        **_identity(corpus, scorers, setup),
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
            "features": _describe(scorers, table, labels_of(setup.rows(corpus)), contributions),
            "importance_rows": len(contributions),
            "correlation_splits": [split for split in setup.splits if split in corpus.splits],
            "train_rows": len(train),
            "trimmed": trimmed,
        },
    )
    models = [StoredModel.of(scorer) for scorer in scorers]
    fitted = Fitted(models, scorers[0].dtype, recipe, table.features, head, len(train), seed)
    return Outcome(result, rows, fitted.content())


def _identity(corpus: Corpus, scorers: Sequence[Scorer], setup: Setup) -> dict[str, Any]:
    changes = setup.changes()
    shown = [name if name == "vectors" else f"{name}={value}" for name, value in changes.items() if value]
    return corpus.identity(scorers, setup.seed, shown, recipe=setup.recipe.name, **changes)


def _predicted_rows(corpus: Corpus, tested: FeatureTable, probabilities: Matrix) -> list[Row]:
    seen = {row["premise"] for row in corpus.splits["train"]}
    return [
        {key: row[key] for key in ("id", "topic", "claim", "premise", "label")}
        | {"prediction": int(support > 0.5), "probability": support, "seen_premise": row["premise"] in seen}
        | {"scores": scores.round(5).tolist()}
        for row, support, scores in zip(corpus.splits["test"], probabilities.tolist(), tested.log_probs, strict=True)
    ]


def _describe(
    scorers: Sequence[Scorer], table: FeatureTable, labels: LabelArray, contributions: Matrix
) -> list[dict[str, Any]]:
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


def _mean_of_draws(corpus: Corpus, scorers: Sequence[Scorer], table: FeatureTable, setup: Setup) -> Outcome:
    """The paper's random set: there is no one classifier, and so there are no rows."""
    sets = random_sets(setup.seed)
    # No draw's importance is kept.
    draws = [
        evaluate_stance(corpus, scorers, table, replace(setup, connectives=one, importance_rows=1)) for one in sets
    ]
    first, each = draws[0].result, [stance_statistics(draw.rows or []) for draw in draws]
    statistics = {name: mean_of([one[name] for one in each]) for name in first.metrics}
    values = {name: float(np.mean([draw.result.metrics[name].value for draw in draws])) for name in first.metrics}
    metrics = estimates(statistics, values, groups(first.interval_unit, corpus.splits["test"]), setup.seed)
    details = {"draws": [list(words) for words in sets], "train_rows": first.details["train_rows"]}
    return Outcome(replace(first, **_identity(corpus, scorers, setup), metrics=metrics, details=details))
