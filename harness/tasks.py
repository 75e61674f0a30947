"""A task is a corpus, built in or the user's, with the rows that a run takes from it."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import connectives
from connectives.dataset_scripts.configs import CONFIGS
from connectives.dataset_scripts.errors import InputError, unknown_name
from connectives.dataset_scripts.loading import content_revision, prepared_builder
from connectives.harness.results.store import Row
from connectives.harness.scoring.scorer import Scorer
from connectives.harness.userdata.corpus import load_user_corpus
from connectives.harness.userdata.reading import ReadOptions

NAMES = [name for name, config in CONFIGS.items() if config.kind != "agreement"]
BUNDLED = [name for name in NAMES if CONFIGS[name].bundled]


@dataclass(frozen=True)
class Task:
    name: str
    kind: str
    language: str
    splits: dict[str, list[Row]]
    revision: str
    user_data: bool = False
    notes: list[str] = field(default_factory=list)
    limits: dict[str, int] = field(default_factory=dict)

    def limited(self, limit: int | None, train_limit: int | None, seed: int) -> "Task":
        """Seeded samples of each split and of train. A limit that cuts nothing is not recorded."""
        splits, limits = dict(self.splits), {}
        sample = _both_labels if self.kind == "stance" else _whole_pairs
        for option, most, names in (("limit", limit, list(splits)), ("train_limit", train_limit, ["train"])):
            if most is not None and most < 2:
                raise InputError(f"--{option.replace('_', '-')} must be at least 2, to hold both labels.")
            for name in names:
                if most is not None and len(splits.get(name, ())) > most:
                    splits[name] = [splits[name][row] for row in sorted(sample(splits[name], most, seed))]
                    limits[option] = most
        return replace(self, splits=splits, limits=limits)

    def provenance(self, scorers: Sequence[Scorer], seed: int, **settings: Any) -> dict[str, Any]:
        return {
            "models": [f"{scorer.name}@{scorer.revision}" for scorer in scorers],
            "data": f"{self.name}@{self.revision}",
            **{name: value for name, value in settings.items() if value is not None},
            **self.limits,
            "dtype": scorers[0].dtype,
            "seed": seed,
            "version": connectives.__version__,
        }

    def variant(self, *changes: str) -> str:
        return ", ".join([*filter(None, changes), *(f"{name}={most}" for name, most in self.limits.items())])


def builtin_task(name: str, source: str | Path | None = None) -> Task:
    if name not in NAMES:
        if Path(name).is_file():
            raise InputError(f"{name} is a file, and --task takes a config's name. Pass it as --data.")
        raise unknown_name("task", name, NAMES)
    builder = prepared_builder(name, source)
    config, splits = builder.spec, builder.as_dataset()
    notes = [f"This copy of {name} differs from its release, so published figures may not be comparable."]
    return Task(
        name, config.kind, config.language, _rows(splits), content_revision(splits), notes=notes * builder.altered
    )


def user_task(source: str | Path, options: ReadOptions, seed: int) -> Task:
    corpus = load_user_corpus(source, options, seed)
    # A user's `ibmcs.csv` must not pass for the corpus that the published figures are on.
    name = f"{corpus.name}-own" if corpus.name in CONFIGS else corpus.name
    revision = content_revision(corpus.splits)
    return Task(name, corpus.kind, corpus.language, _rows(corpus.splits), revision, True, corpus.notes)


def _rows(splits: Any) -> dict[str, list[Row]]:
    unused = {"masked_clwp", "masked_plwc", "position"}
    return {
        str(name): split.select_columns([column for column in split.column_names if column not in unused]).to_list()
        for name, split in splits.items()
    }


def _both_labels(rows: Sequence[Row], most: int, seed: int) -> list[int]:
    """The labels keep their proportions."""
    attack, support = ([index for index, row in enumerate(rows) if row["label"] == label] for label in (0, 1))
    attacks = min(max(round(most * len(attack) / len(rows)), bool(attack)), most - bool(support))
    draw = random.Random(seed)
    return draw.sample(attack, attacks) + draw.sample(support, most - attacks)


def _whole_pairs(rows: Sequence[Row], most: int, seed: int) -> list[int]:
    """Whole scenarios too, unless not even one fits."""
    scenarios: dict[str, list[int]] = defaultdict(list)
    for index, row in enumerate(rows):
        scenarios[row["scenario_id"]].append(index)
    shuffled = random.Random(seed).sample(list(scenarios.values()), len(scenarios))
    chosen: list[int] = []
    for scenario in shuffled:
        if len(chosen) + len(scenario) <= most:
            chosen += scenario
    return chosen or sorted(shuffled[0], key=lambda index: rows[index]["pair_id"])[: most - most % 2]
