"""Evaluate stance systems on a corpus: choose the rows to fit on, label those held out, and describe the outcome."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, cast

import numpy as np

from connectives.errors import InputError
from connectives.metrics.connective_score.definitions import mean_of
from ...display.text import counted
from ...models.base import Model, ModelInfo, Tally, Work
from ...results.result import Result
from ...results.statistics import estimates, values_of, warn_if_few
from ...results.store import Outcome, Row
from ...stance.comments import LABELS, Comment, comments_of_rows
from ...stance.recipes import RANDOM, random_sets
from ...stance.saving import SavedClassifier
from ...stance.signals.base import Features, Source, join
from ...stance.system import Examples, Rows, System, cautions, reads_users_models, users_sources
from ...tables.columns import clause_key
from ..base import answering_details, answering_notes, reading_notes
from ..corpus import Corpus
from .metrics import (
    FeatureDetails,
    Fold,
    StanceDetails,
    StanceLabel,
    StanceRow,
    groups,
    interval_unit,
    lacking,
    random_guessing,
    stance_statistics,
)


@dataclass(frozen=True)
class Design:
    """Which rows a system is fitted on, and which it then labels: train and test, or folds over topics."""

    rows: Sequence[Row]
    folds: list[tuple[Rows, Rows]]
    """The rows to fit on, and the rows to label. There is one fold unless the user asked for more."""
    splits: Sequence[str]
    """The splits that `rows` come from."""

    @classmethod
    def of(cls, corpus: Corpus, splits: Sequence[str]) -> "Design":
        present = [split for split in splits if split in corpus.splits]
        named = np.array([split for split in present for _ in corpus.splits[split]])
        fold = np.flatnonzero(named == "train"), np.flatnonzero(named == "test")
        return cls([row for split in present for row in corpus.splits[split]], [fold], present)

    @classmethod
    def cross_validation(cls, corpus: Corpus, count: int, seed: int) -> "Design":
        """Over the rows of all splits."""
        from sklearn.model_selection import GroupKFold

        rows = [row for split in corpus.splits.values() for row in split]
        topics = [row["topic"] for row in rows]
        if len(set(topics)) < count:
            raise InputError(
                f"{corpus.name} has {counted(len(set(topics)), 'topic')}, too few for {count} folds that keep each "
                f"whole. {'Lower' if len(set(topics)) > 1 else 'Leave out'} `folds=`, "
                "or group the rows with a column topic."
            )
        design = cls(
            rows,
            list(GroupKFold(count, shuffle=True, random_state=seed).split(topics, groups=topics)),
            list(corpus.splits),
        )
        for number, (fit, _) in enumerate(design.folds, 1):
            if missing := {row["label"] for row in rows} - {rows[index]["label"] for index in fit}:
                raise InputError(
                    f"Fold {number} of {corpus.name} holds every row of one label, which leaves none to train on "
                    f"(label {min(missing)}). Give that label to rows of more topics, or try another `seed=`."
                )
        return design

    def check_trainable(self, corpus: Corpus, system: System) -> None:
        labels = {self.rows[index]["label"] for index in self.folds[0][0]}
        if not labels and system.needs_labels:
            raise InputError(
                f"{system.name} needs rows to train on, and {corpus.name} has none. "
                + (
                    "Give `train=`, or leave it out."
                    if system.is_baseline
                    else 'Give `train=`, or use `recipe="zero-shot"`.'
                )
            )
        if missing := [name for label, name in enumerate(LABELS.names[:2]) if labels and label not in labels]:
            raise InputError(f"The train rows for {corpus.name} have no label {missing[0]}. Add some.")

    def overlap(self) -> list[str]:
        """Notes on what stands on both sides."""
        # A corpus's topics may be mere numbers, which mean nothing in another.
        topics = [
            {
                clause_key(one.claim),
                *([] if row["topic"].rpartition(":")[2].isdecimal() else [clause_key(row["topic"])]),
            }
            for row, one in zip(self.rows, comments_of_rows(self.rows), strict=True)
        ]
        premises = [clause_key(row["premise"]) for row in self.rows]
        seen, shared, tested = 0, set[str](), [self.rows[index] for _, held in self.folds for index in held]
        for fit, held in self.folds:
            known_topics = set[str]().union(*(topics[index] for index in fit))
            known_premises = {premises[index] for index in fit}
            seen += sum(premises[index] in known_premises for index in held)
            shared |= {self.rows[index]["topic"] for index in held if topics[index] & known_topics}
        total = len({row["topic"] for row in tested})
        note = (
            f"Also in train: the premises of {seen:,} of {len(tested):,} test rows, and {len(shared):,} of {total:,} "
            "test topics. Expect lower scores on new ones."
        )
        return [note] if seen or shared else []


class SystemFamily(NamedTuple):
    """Systems that are all fitted on the signals of one system, the `widest`."""

    widest: System
    systems: Sequence[System]


@dataclass
class StanceJob:
    """Stance on one corpus: every system with each model alone and, if it is fitted, with all of them joined."""

    corpus: Corpus
    design: Design
    families: Sequence[SystemFamily]
    seed: int
    settings: dict[str, Any] = field(default_factory=dict)
    """What the user changed for all systems."""
    notes: Sequence[str] = ()
    importance_rows: Mapping[System, int] = field(default_factory=dict)
    """Systems whose importance is from a seeded sample of test. With deep trees it costs far more than the fit."""

    def __post_init__(self) -> None:
        self._tables: dict[System, list[tuple[Model, list[Features]]]] = defaultdict(list)
        self._own_sources: dict[System, list[Source]] = {}
        self._own: dict[System, list[Features]] = defaultdict(list)
        self._done: dict[System, list[Outcome]] = defaultdict(list)
        self._tallies: dict[Model, Tally] = {}  # of each model's latest reading
        for widest, _ in self.families:
            self._own_sources[widest] = widest.own_sources  # so that a missing model is found before any scoring
            if widest.learns:
                self.design.check_trainable(self.corpus, widest)

    @property
    def dtype(self) -> str:
        dtypes = {widest.dtype for widest, _ in self.families}
        return dtypes.pop() if len(dtypes) == 1 else "float32"

    @property
    def method(self) -> str | None:
        methods = {widest.method for widest, _ in self.families if reads_users_models(widest)}
        return methods.pop() if len(methods) == 1 else None

    @property
    def rows(self) -> int:
        return max(len(self._needed(widest)) for widest, _ in self.families)

    def _needed(self, system: System) -> Rows:
        """The rows that a system has to score."""
        everything = system.learns or len(self.design.folds) > 1
        return np.arange(len(self.design.rows)) if everything else self.design.folds[0][1]

    def _comments(self, system: System) -> list[Comment]:
        return comments_of_rows([self.design.rows[index] for index in self._needed(system)])

    def check(self, model: Model) -> None:
        for widest, _ in self.families:
            widest.meet(model)
            for signal, _ in users_sources(widest, [model]):
                signal.check(model, self._comments(widest))

    def score_with_own_models(self) -> None:
        for family in self.families:
            for source in self._own_sources[family.widest]:
                self._own[family.widest].append(source.read(self._comments(family.widest)))
                if source.model:
                    source.model.unload()
            if not reads_users_models(family.widest):
                self._test(family, [])

    def score(self, model: Model) -> None:
        for family in self.families:
            family.widest.meet(model)
            if sources := users_sources(widest := family.widest, [model]):
                model.tally = self._tallies[model] = Tally()
                read = model, [one.read(self._comments(widest)) for one in sources]
                self._test(family, [read])
                # Only a fit can weigh several models.
                if widest.learns and widest.joins_models and len(self.design.folds[0][0]):
                    self._tables[widest].append(read)

    def join_models(self) -> None:
        for family in self.families:
            if len(self._tables[family.widest]) > 1:
                self._test(family, self._tables[family.widest])

    def work(self, model: Model) -> Iterable[Work]:
        for widest, _ in self.families:
            for source in users_sources(widest, [model]):
                yield from source.work(self._comments(widest))

    def own_work(self) -> Iterable[tuple[str, Iterable[Work]]]:
        for widest, sources in self._own_sources.items():
            yield from ((one.model.name, one.work(self._comments(widest))) for one in sources if one.model)

    def outcomes(self) -> list[Outcome]:
        return [outcome for widest, _ in self.families for outcome in self._done[widest]]

    def _test(self, family: SystemFamily, read: Sequence[tuple[Model, list[Features]]]) -> None:
        """Add the outcome of each of a family's systems, on these models' tables and its own."""
        widest, models = family.widest, [model for model, _ in read]
        table = join(
            [*(table for _, tables in read for table in tables), *self._own[widest]], len(self._needed(widest))
        )
        self._done[widest] += [self._outcome(system, models, table) for system in family.systems]

    def _outcome(self, system: System, models: Sequence[Model], table: Features) -> Outcome:
        """Fit and test one system. `table` has the rows that it needs, and at least its columns."""
        if system.setup.options.set == RANDOM and "set" in system.used_options:
            return self._mean_over_random_sets(system, models, table)
        needed, folds = self._needed(system), self.design.folds
        items = [self.design.rows[index] for index in needed]
        labels, topics = np.array([item["label"] for item in items], np.int64), [item["topic"] for item in items]
        examples = Examples(comments_of_rows(items), system.select(table), labels, topics, models)

        rows, by_fold, train_rows = list[StanceRow](), list[Fold](), 0
        answered = needed[table.unanswered == ""]
        for number, (fit, held) in enumerate(folds, 1):
            fit, held = fit[np.isin(fit, answered)] if system.learns else fit, held[np.isin(held, answered)]
            if not len(held):
                raise InputError(f"{models[0].name} answered for none of the test rows. Use another model.")
            if system.learns and (train_rows := len(fit)):
                system.fit(examples.take(fit))
            tested = examples.take(np.searchsorted(needed, held))
            labelled = self._labelled(system, tested, fit, held)
            if len(folds) > 1:
                for row in labelled:
                    row["fold"] = number
                sizes = {"rows": len(held), "topics": len(set(tested.topics))}
                by_fold.append(cast(Fold, sizes | values_of(stance_statistics(labelled))))
            rows += labelled
        if len(folds) > 1:  # what is described and saved is fitted on all rows
            tested = examples
            if system.learns and (train_rows := len(needed)):
                system.fit(examples.answered())

        is_tested = np.isin(needed, np.concatenate([held for _, held in folds])) & (table.unanswered == "")
        trimmed, unreadable = int(table.trimmed.sum()), int(table.unreadable[is_tested].sum())
        details = StanceDetails(train_rows=train_rows, trimmed=trimmed, unreadable=unreadable)
        details.update(self._features(system, [*users_sources(system, models), *system.own_sources], examples, tested))
        if by_fold:
            details["folds"] = by_fold
        known = range(3 if "neutral_probability" in rows[0] else 2)
        train = examples.comments if len(folds) > 1 else comments_of_rows([self.design.rows[row] for row in fit])
        saved = SavedClassifier.of(system, models, train if system.learns else [], known)
        return Outcome(
            self._result(system, models, rows, details, examples.comments), rows, saved.content(), saved.files
        )

    def _labelled(self, system: System, tested: Examples, fit: Rows, held: Rows) -> list[StanceRow]:
        train, items = ([self.design.rows[index] for index in some] for some in (fit, held))
        # One corpus spells a premise in one way. Users' tables, and two corpora, need not.
        key = clause_key if self.corpus.user_data or self.corpus.trained_on else lambda text: text
        seen = {key(item["premise"]) for item in train}
        # With no train rows, the best constant guess is test's own.
        majority = np.bincount([item["label"] for item in train or items]).argmax().item()
        scores = tested.table.values[:, : 0 if system.is_baseline else None].round(5).tolist()
        rows = []
        for item, comment, chances, own in zip(
            items, tested.comments, system.predict_proba(tested), scores, strict=True
        ):
            row = StanceRow(
                id=item["id"],
                topic=item["topic"],
                claim=comment.claim,
                premise=comment.text,
                label=item["label"],
                prediction=chances.argmax().item(),
                probability=chances[1].item(),
                majority=cast(StanceLabel, majority),
                seen_premise=key(comment.text) in seen,
                scores=own,
            )
            if len(chances) > 2:
                row["neutral_probability"] = chances[2].item()
            rows.append(row)
        return rows

    def _features(
        self, system: System, sources: Sequence[Source], examples: Examples, tested: Examples
    ) -> StanceDetails:
        """Describe each feature: its importance on test, and its correlation with stance where a row takes a side."""
        sample = np.random.default_rng(self.seed).permutation(len(tested.comments))[: self.importance_rows.get(system)]
        if system.is_baseline or (contributions := system.contributions(tested.take(np.sort(sample)))) is None:
            return {}
        from scipy.stats import spearmanr

        weights, sided = np.abs(contributions).mean(axis=0), examples.take(np.flatnonzero(examples.labels < 2))
        described = []
        for feature, column, weight in zip(
            sided.table.columns, sided.table.values.T, weights / (weights.sum() or 1), strict=False
        ):
            rho = p_value = None
            if len(column) > 2 and np.ptp(column) and np.ptp(sided.labels):
                rho, p_value = (float(f"{number:.4g}") for number in spearmanr(column, sided.labels))
            described.append(
                FeatureDetails(
                    model=(sources[feature.source].model or _NoModel(feature.signal)).name,
                    template=feature.template or feature.name,
                    connective=feature.name if feature.template else f"({feature.signal})",
                    importance=round(float(weight), 5),
                    spearman=rho,
                    p_value=p_value,
                )
            )
        splits = list(self.design.splits) if len(examples.comments) == len(self.design.rows) else ["test"]
        return {"features": described, "importance_rows": len(contributions), "correlation_splits": splits}

    def _result(
        self,
        system: System,
        models: Sequence[Model],
        rows: list[StanceRow],
        details: StanceDetails,
        comments: Sequence[Comment],
    ) -> Result:
        labels, predictions = np.array([(row["label"], row["prediction"]) for row in rows]).T
        count, unit = max(labels.max(), predictions.max(), 1) + 1, interval_unit(rows)
        resampled = groups(unit, rows)
        details["confusion"] = np.bincount(count * labels + predictions, minlength=count**2).reshape(count, -1).tolist()
        details["resampled"] = len(set(resampled))
        if self.corpus.dropped:
            details["dropped"] = self.corpus.dropped
        if system.is_baseline:
            details["baseline"] = True
        warnings = [*self.corpus.notes, *self.notes, *cautions(system, comments), *warn_if_few(unit, resampled)]
        tested = comments_of_rows([self.design.rows[row] for _, held in self.design.folds for row in held])
        warnings += [*system.warnings(), *system.seen_before(tested), *lacking(labels.tolist(), predictions.tolist())]
        if "neutral_probability" not in rows[0] and (unknown := int((labels == 2).sum())):
            own = 'Leave them out with `label={"neutral": "drop"}`'
            warnings.append(
                f"{system.name} has two labels here, support and attack, so all {unknown:,} neutral test rows count as "
                f"wrong. {own if self.corpus.user_data else 'Use a config with two labels'}, "
                "or use the recipe ensemble."
            )
        warnings += reading_notes(len(rows), details["trimmed"], details["unreadable"])
        warnings += answering_notes(tally := self._tally(models), "Rows with no answer are left out.")
        constant = stance_statistics([row | {"prediction": row["majority"]} for row in rows])
        majority = {name: constant[name].value for name in ("macro_f1", "accuracy")}
        return Result(
            **self._identity(system, models),
            rows=len(rows),
            metrics=estimates(stance_statistics(rows), resampled, self.seed),
            headline="macro_f1",
            interval_unit=unit,
            baselines={"majority": majority, "random": random_guessing(labels, self.seed)},
            warnings=warnings,
            details={**details, **answering_details(tally)},
        )

    def _tally(self, models: Sequence[Model]) -> Tally:
        return sum((self._tallies[model] for model in models if model in self._tallies), Tally())

    def _identity(self, system: System, models: Sequence[Model]) -> dict[str, Any]:
        changes = {name: value for name, value in (system.settings() | self.settings).items() if value}
        shown = [name if value == "yes" else f"{name}={value}" for name, value in changes.items()]
        named = models or [model for _, model in system.own_sources if model] or [_NoModel(system.name)]
        versions = "+".join(f"{one.name}.{one.version}" for one in system.signals if one.version > 1)
        settings = changes | system.provenance() | {"signals": versions or None}
        return self.corpus.identity(named, self.seed, shown, self._tally(models), recipe=system.name, **settings)

    def _mean_over_random_sets(self, system: System, models: Sequence[Model], table: Features) -> Outcome:
        """The paper's random set is drawn five times. There is no one classifier, and so there are no rows."""
        sets, setup = random_sets(self.seed), system.setup
        drawn = [
            type(system)(setup._replace(options=replace(setup.options, set=None, connectives=one))) for one in sets
        ]
        job = replace(self, importance_rows=dict.fromkeys(drawn, 1))  # no draw's importance is kept
        draws = [job._outcome(one, models, table) for one in drawn]
        first, rows = draws[0].result, [cast(list[StanceRow], draw.rows) for draw in draws]
        each = list(map(stance_statistics, rows))
        statistics = {name: mean_of([one[name] for one in each]) for name in first.metrics}
        metrics = estimates(statistics, groups(first.interval_unit, rows[0]), self.seed)
        kept = ("train_rows", "resampled", "trimmed", "unreadable")
        details = {"draws": list(map(list, sets)), **{key: first.details[key] for key in kept}}
        return Outcome(replace(first, **self._identity(system, models), metrics=metrics, details=details))


class _NoModel(ModelInfo):
    """Stands in a result for the model of a system that has none."""

    revision, dtype, method = "1", "float64", ""

    def __init__(self, name: str) -> None:
        self.name = name
