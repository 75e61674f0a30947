"""Stance: whether a premise supports or attacks a claim, or is neutral."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from connectives.errors import InputError
from ...common_options import LanguageOption, RecipeOption
from ...models.options import ModelOptions
from ...options import one_or_more, option
from ...results.result import Result, model_names
from ...results.statistics import Statistic
from ...results.store import Row
from ...stance import comments
from ...stance.recipes import RECIPES, is_own_recipe
from ...stance.registry import create_system, system_names
from ...stance.system import CorpusVersion, Setup, SystemOptions
from ...tables.sheets import ReadOptions
from ...tables.table import UserTable
from ..base import Job, Task
from ..corpus import Corpus, Items
from . import data, metrics
from .evaluation import Design, StanceJob, SystemFamily
from .metrics import StanceDetails, StanceLabel, StanceRow

if TYPE_CHECKING:
    from ..view import View


@dataclass(frozen=True, kw_only=True)
class StanceOptions(RecipeOption, LanguageOption, SystemOptions):
    title = "stance"

    baseline: str | Sequence[str] | None = option(
        None, f"Further results to compare with: {', '.join(system_names(True))}, or nli=MODEL.", metavar="NAME"
    )
    folds: int | None = option(None, "Cross-validate over the topics of all rows, in so many folds.", least=2)

    def families(self, setup: Setup) -> list[SystemFamily]:
        """Make the systems that the user asked for. With `vectors`, each recipe gives two results from one scoring."""
        recipes = one_or_more(self.recipe) or ["best"]
        first = next((one for one in recipes if is_own_recipe(one) or str(one) in RECIPES), setup.recipe)
        plain = setup._replace(options=replace(self, vectors=False), recipe=first)
        families = []
        for kind, names in (("recipe", recipes), ("baseline", one_or_more(self.baseline))):
            for name in {str(one): one for one in names}.values():
                systems = [create_system(name, plain, kind)]
                if self.vectors and "vectors" in systems[0].used_options and not systems[0].is_baseline:
                    systems.append(create_system(name, plain._replace(options=self), kind))
                families.append(SystemFamily(systems[-1], systems))
        used_options = {"seed", *(name for widest, _ in families for name in widest.used_options)}
        if idle := [name for name in SystemOptions.pick(vars(self)).given() if name not in used_options]:
            named = dict.fromkeys(widest.name for widest, _ in families)
            raise InputError(f"`{idle[0]}=` changes nothing in {' or '.join(named)}. Leave it out.")
        return families


class Stance(Task[StanceRow, StanceOptions]):
    kind = title = "stance"
    metrics, trains = metrics.METRICS, True
    layouts, optional_columns = comments.LAYOUTS, (*comments.OPTIONAL, "masked")
    options_type, details_type, row_type = StanceOptions, StanceDetails, StanceRow

    def read(self, table: UserTable, reading: ReadOptions, name: str, options: StanceOptions | None) -> Items:
        """Draw a split only if some system needs rows to train on, and there are no folds."""
        if options is None or options.folds or not any(one.needs_labels for one, _ in options.families(Setup())):
            return data.stance_items(table, reading, None)
        return data.stance_items(table, reading, options.seed)

    def select(self, corpus: Corpus, options: StanceOptions) -> Corpus:
        """A built-in corpus with its own train stays as it was published."""
        own_protocol = corpus.user_data or corpus.trained_on
        return data.without_seen_pairs(corpus, bool(options.folds)) if own_protocol else corpus

    def job(self, corpus: Corpus, options: StanceOptions, loading: ModelOptions) -> Job:
        neutral = any(row["label"] == 2 for rows in corpus.splits.values() for row in rows)
        version = CorpusVersion(corpus.name, corpus.revision)
        families = options.families(Setup(loading=loading, language=corpus.language, corpus=version, neutral=neutral))
        if "train_limit" in corpus.limits and not any(widest.learns for widest, _ in families):
            raise InputError("`train_limit=` changes nothing, since nothing is trained. Use `limit=`.")
        if options.folds is None:
            design = Design.of(corpus, ("train", "test"))
        elif corpus.trained_on:
            raise InputError("`folds=` goes with `task=` or `data=`, not `train=`.")
        else:
            design = Design.cross_validation(corpus, options.folds, options.seed)
        # Drawn splits have their own notes, and nothing leaks where nothing is fitted.
        own_protocol = corpus.trained_on or (corpus.user_data and options.folds)
        notes = design.overlap() if own_protocol and any(widest.learns for widest, _ in families) else []
        settings = {"folds": options.folds, "keep_case": "yes" if options.keep_case else None}
        return StanceJob(corpus, design, families, options.seed, settings, notes)

    def statistics(self, rows: Sequence[StanceRow]) -> dict[str, Statistic]:
        return metrics.stance_statistics(rows)

    def groups(self, unit: str, rows: Sequence[StanceRow]) -> Sequence[Any]:
        return metrics.groups(unit, rows)

    def sample(self, rows: Sequence[Row], most: int, seed: int) -> list[int]:
        """Keep the labels' proportions."""
        members = [[index for index, row in enumerate(rows) if row["label"] == label] for label in range(3)]
        members = [indices for indices in members if indices][:most]
        draw, chosen = random.Random(seed), list[int]()
        for place, indices in enumerate(members):
            later, room = members[place + 1 :], most - len(chosen)
            share = max(round(most * len(indices) / len(rows)), 1, room - sum(map(len, later)))
            chosen += draw.sample(indices, min(share, room - len(later), len(indices)))
        return chosen

    def check_comparable(self, metric: str, first: Sequence[StanceRow], second: Sequence[StanceRow]) -> None:
        seen = [[row["seen_premise"] for row in rows] for rows in (first, second)]
        if metric == "unseen_premise_macro_f1" and seen[0] != seen[1]:
            raise InputError("The two results were trained on different premises. Compare macro_f1.")

    def baseline_statistics(self, name: str, result: Result, rows: Sequence[StanceRow]) -> dict[str, Statistic]:
        if name != "majority":
            return {}
        # Rows of the first release do not name the majority label, but its accuracy tells it.
        accuracy, supporting = result.baselines[name]["accuracy"], sum(row["label"] == 1 for row in rows) / len(rows)
        told: StanceLabel = 1 if abs(supporting - accuracy) < abs(1 - supporting - accuracy) else 0
        return self.statistics([row | {"prediction": row.get("majority", told)} for row in rows])

    def score_names(self, result: Result) -> list[str]:
        models = model_names(result.models) if len(result.models) > 1 else {}
        return [
            "_".join(filter(None, [models.get(one["model"]), one["template"], one["connective"]]))
            for one in result.details.get("features", ())
        ]

    @property
    def view(self) -> "View":
        from .view import StanceView

        return StanceView(self.metrics)
