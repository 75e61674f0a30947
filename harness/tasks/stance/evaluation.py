"""Fit a system, label the rows that were held out, and describe the outcome."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from connectives.harness.results.bootstrap import mean_of
from connectives.harness.results.measures import estimates, warn_if_few
from connectives.harness.results.outcome import Outcome
from connectives.harness.results.result import Result
from connectives.harness.results.store import Row
from connectives.harness.tasks.corpus import Corpus, ModelInfo
from connectives.harness.tasks.stance.design import Design
from connectives.harness.tasks.stance.features import FeatureTable, row_pairs
from connectives.harness.tasks.stance.labels import NEUTRAL
from connectives.harness.tasks.stance.linear import Matrix
from connectives.harness.tasks.stance.metrics import groups, interval_unit, lacking, random_guessing, stance_statistics
from connectives.harness.tasks.stance.systems.base import Examples, Predictor, System
from connectives.harness.userdata.clauses import clause_key
from connectives.metrics.loading import load_metric


@dataclass(frozen=True)
class Evaluation:
    corpus: Corpus
    design: Design
    seed: int
    settings: dict[str, Any] = field(default_factory=dict)
    """What the user changed for all systems."""
    notes: Sequence[str] = ()

    def needed(self, system: System) -> list[int]:
        """The rows that a system has to score."""
        everything = system.trains or len(self.design.folds) > 1
        return list(range(len(self.design.rows))) if everything else self.design.folds[0][1].tolist()

    def outcome(self, system: System, models: Sequence[ModelInfo], table: FeatureTable) -> Outcome:
        """`table` has the `needed` rows, and at least the system's columns."""
        if draws := system.draws():
            return self._mean_of(draws, system, models, table)
        needed = np.array(self.needed(system))
        examples = Examples([self.design.rows[index] for index in needed], system.select(table))

        def part(indices: Any) -> Examples:
            return examples.take(np.searchsorted(needed, indices))

        rows, by_fold, folds = list[Row](), [], self.design.folds
        for number, (fit, held) in enumerate(folds, 1):
            predictor = system.fit(part(fit if system.trains else fit[:0]), self.seed)
            labelled = self._rows(predictor, part(held), [self.design.rows[index] for index in fit], system.is_baseline)
            rows += [row | {"fold": number} for row in labelled] if len(folds) > 1 else labelled
            by_fold.append({"rows": len(held), "topics": len({row["topic"] for row in labelled}), **_values(labelled)})
        tested, train_rows = part(held), len(fit) * system.trains
        if len(folds) > 1:  # what is described and saved is fitted on all rows
            predictor, tested, train_rows = system.fit(examples, self.seed), examples, len(needed) * system.trains

        labels, predictions = (np.array([row[key] for row in rows]) for key in ("label", "prediction"))
        count, unit = max(labels.max(), predictions.max(), 1) + 1, interval_unit(rows)
        details = {
            "confusion": np.bincount(count * labels + predictions, minlength=count**2).reshape(count, -1).tolist(),
            **self._features(models, examples, predictor.contributions(tested)),
            "train_rows": train_rows,
            "trimmed": (trimmed := int(table.trimmed.sum())),
            **({"folds": by_fold} if len(folds) > 1 else {}),
            **({"dropped": self.corpus.dropped} if self.corpus.dropped else {}),
            **({"baseline": True} if system.is_baseline else {}),
        }
        warnings = [*self.corpus.notes, *self.notes, *warn_if_few(unit, groups(unit, rows)), *predictor.warnings()]
        warnings += _label_warnings(system, rows, self.corpus.user_data)
        if trimmed:
            warnings.append(f"{trimmed} pairs were too long for the model and were trimmed at their far ends.")
        result = Result(
            **self._identity(system, models),
            rows=len(rows),
            metrics=estimates(stance_statistics(rows), _values(rows), groups(unit, rows), self.seed),
            headline="macro_f1",
            interval_unit=unit,
            baselines={"majority": _scores(rows, "majority"), "random": random_guessing(labels, self.seed)},
            warnings=warnings,
            details=details,
        )
        return Outcome(result, rows, predictor.saved(models))

    def _identity(self, system: System, models: Sequence[ModelInfo]) -> dict[str, Any]:
        changes = {name: value for name, value in (system.settings() | self.settings).items() if value}
        shown = [name if value == "yes" else f"{name}={value}" for name, value in changes.items()]
        return self.corpus.identity(models, self.seed, shown, recipe=system.name, **changes, **system.provenance())

    def _rows(self, predictor: Predictor, tested: Examples, train: Sequence[Row], is_baseline: bool) -> list[Row]:
        # One corpus spells a premise in one way. Users' tables, and two corpora, need not.
        key = clause_key if self.corpus.user_data or self.corpus.trained_on else lambda text: text
        seen = {key(row["premise"]) for row in train}
        # With no train rows, the best constant guess is test's own.
        majority = int(np.bincount([row["label"] for row in train or tested.rows]).argmax())
        scores = tested.table.log_probs[:, : 0 if is_baseline else None].round(5).tolist()
        columns = zip(
            tested.rows, row_pairs(tested.rows), predictor.probabilities(tested).tolist(), scores, strict=True
        )
        return [
            {"id": row["id"], "topic": row["topic"], "claim": str(claim), "premise": premise, "label": row["label"]}
            | {"prediction": int(np.argmax(chances)), "probability": chances[1]}
            | ({"neutral_probability": chances[NEUTRAL]} if len(chances) > NEUTRAL else {})
            | {"majority": majority, "seen_premise": key(premise) in seen, "scores": own}
            for row, (claim, premise), chances, own in columns
        ]

    def _features(
        self, models: Sequence[ModelInfo], examples: Examples, contributions: Matrix | None
    ) -> dict[str, Any]:
        if contributions is None:
            return {}
        weights = np.abs(contributions).mean(axis=0)
        labels, table = (sided := examples.take(np.flatnonzero(examples.labels != NEUTRAL))).labels, sided.table
        described = []
        for feature, column, weight in zip(
            table.features, table.log_probs.T, weights / (weights.sum() or 1), strict=False
        ):
            varies = len(column) > 2 and np.ptp(column) and np.ptp(labels)
            rho, p_value = (float(f"{number:.4g}") for number in spearmanr(column, labels)) if varies else (None, None)
            described.append(
                feature._asdict()
                | {"model": models[feature.model].name, "importance": round(float(weight), 5)}
                | {"spearman": rho, "p_value": p_value}
            )
        splits = list(self.design.splits) if len(examples.rows) == len(self.design.rows) else ["test"]
        return {"features": described, "importance_rows": len(contributions), "correlation_splits": splits}

    def _mean_of(
        self, systems: Sequence[Any], system: System, models: Sequence[ModelInfo], table: FeatureTable
    ) -> Outcome:
        """There is no one classifier, and so there are no rows."""
        draws = [self.outcome(one, models, table) for one in systems]
        first, each = draws[0].result, [stance_statistics(draw.rows or []) for draw in draws]
        statistics = {name: mean_of([one[name] for one in each]) for name in first.metrics}
        values = {name: float(np.mean([draw.result.metrics[name].value for draw in draws])) for name in first.metrics}
        metrics = estimates(statistics, values, groups(first.interval_unit, draws[0].rows or []), self.seed)
        details = {"draws": [list(one.connectives) for one in systems], "train_rows": first.details["train_rows"]}
        return Outcome(replace(first, **self._identity(system, models), metrics=metrics, details=details))


def _scores(rows: Sequence[Row], key: str = "prediction") -> dict[str, float]:
    return dict(
        load_metric().compute(predictions=[row[key] for row in rows], references=[row["label"] for row in rows])
    )


def _values(rows: Sequence[Row]) -> dict[str, float]:
    values = _scores(rows)
    if "unseen_premise_macro_f1" in stance_statistics(rows):
        values["unseen_premise_macro_f1"] = _scores([row for row in rows if not row["seen_premise"]])["macro_f1"]
    return values


def _label_warnings(system: System, rows: Sequence[Row], user_data: bool) -> list[str]:
    labels, predictions = ([row[key] for row in rows] for key in ("label", "prediction"))
    cautions = lacking(labels, predictions)
    if NEUTRAL in labels and "neutral_probability" not in rows[0]:
        remedy = 'Leave them out with `label={"neutral": "drop"}`' if user_data else "Use a config with two labels"
        cautions.append(
            f"{system.name} has two labels here, support and attack, so all {labels.count(NEUTRAL):,} neutral test "
            f"rows count as wrong. {remedy}, or fit the recipe best on three labels."
        )
    return cautions
