"""The base of every corpus's `datasets` builder. It finds the corpus's files, and a script makes the rows."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import datasets
from datasets import ClassLabel, Features, Value

from connectives.cards import Card
from connectives.errors import InputError
from connectives.files import cache_root, digest
from . import rows
from .readers import DATA, Release
from .sources import Copy, FileSet, Upstream, existing, find_copies

log = logging.getLogger(__name__)

Examples = Iterator[tuple[int | str, rows.Row]]
Splits = dict[str, list[rows.Row]]
DATASETS = {"stance": "masked_stance", "preference": "ambiguous_implicit_relations", "choice": "connective_choice"}


def features_of(columns: Sequence[str], labels: Sequence[str] = ()) -> Features:
    """Give each column its type, which its name decides. Any that is not named here holds text."""
    fractions = ["agreement", "intended_share", *(name for name in columns if name.startswith("rating_"))]
    types = {
        **dict.fromkeys(["position", "pair", "participants"], Value("int64")),
        **dict.fromkeys(fractions, Value("float64")),
        "label": ClassLabel(names=list(labels)),
        "votes": dict.fromkeys(rows.VOTE_OPTIONS, Value("int64")),
    }
    return Features({column: types.get(column, Value("string")) for column in columns})


STANCE_FEATURES = features_of(rows.STANCE_COLUMNS, rows.STANCE_LABELS)
SO_BUT_FEATURES = features_of(rows.SO_BUT_COLUMNS, rows.SO_BUT_LABELS)


@dataclass(kw_only=True, eq=False)
class Config(datasets.BuilderConfig):  # type: ignore[misc]
    """A corpus, or one way to cut it, as `run`, `build` and `load_corpus` know it by name."""

    name: str
    summary: str
    features: Features
    options: tuple[str, ...] = ()  # of a choice
    language: str = "en"
    notes: tuple[str, ...] = ()  # what a reader of any result on this config should know

    def attach(self, builder: "type[CorpusBuilder]", card: Card) -> None:
        """Add what follows from its builder, its card and its features. The task of its `kind` evaluates it."""
        self.builder, self.splits, self.bundled, self.card = builder, builder.SPLITS, not builder.LAYOUTS, card
        self.license, self.redistributable, self.model_written = card.license, card.redistributable, card.model_written
        self.labels = self.options or tuple(self.features["label"].names)
        kinds = {"premise": "stance", "pair_id": "preference", "answer": "choice"}
        self.kind = next((kind for column, kind in kinds.items() if column in self.features), self.name)
        self.dataset = DATASETS.get(self.kind, DATASETS["preference"])


class CorpusBuilder(datasets.GeneratorBasedBuilder):  # type: ignore[misc]
    """Reads its source when it is made, so that its cache is keyed by the rows and is never stale."""

    BUILDER_CONFIG_CLASS = Config
    BUILDER_CONFIGS: ClassVar[Sequence[Config]]
    SPLITS: ClassVar[Sequence[str]]
    LAYOUTS: ClassVar[Sequence[FileSet]] = ()  # the sets of files that make up a copy; bundled data has none
    UPSTREAM: ClassVar[Upstream | str] = ""  # where it is downloaded, or the address at which its owners hand it out
    RELEASES: ClassVar[Sequence[Release]] = ()
    CARD: ClassVar[Card | None] = None  # by default cards/corpora/NAME.md, named like the first config

    def __init_subclass__(cls) -> None:
        for config in cls.BUILDER_CONFIGS:
            config.attach(cls, cls.CARD or Card.read(cls.BUILDER_CONFIGS[0].name))

    def __init__(self, config_name: str, source: str | Path | None = None, token: str | None = None) -> None:
        config = self.builder_configs[config_name]
        splits, self._copy = self.read(config, source, token)
        key = digest([rows.content_revision(splits), config.features])
        super().__init__(str(cache_root() / "corpora"), config.dataset, config_name, key)

    def _info(self) -> datasets.DatasetInfo:
        one = self.config
        return datasets.DatasetInfo(one.summary, one.card.bibtex, license=one.license, features=one.features)

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[datasets.SplitGenerator]:
        given = {"config": self.config, "copy": self._copy}
        return [datasets.SplitGenerator(split, given | {"split": split}) for split in self.SPLITS]

    @staticmethod
    def _generate_examples(config: Config, copy: Copy, split: str) -> Examples:
        """Yield a split's rows, each after a key. Raise `InputError` if the copy is not the corpus."""
        raise NotImplementedError

    @classmethod
    def read(cls, config: Config, source: str | Path | None = None, token: str | None = None) -> tuple[Splits, Copy]:
        """Give a config's rows and the copy that they come from, and write no Arrow files."""
        usable, faults = [], []
        for copy in cls.copies(source, token):
            try:
                splits = {name: [row for _, row in cls._generate_examples(config, copy, name)] for name in cls.SPLITS}
                for release in (one for one in cls.RELEASES if one.config == config.name):
                    release.verify(splits, copy)
                usable.append((splits, copy))
            except InputError as fault:
                faults.append(fault)
                copy.discard()
        if not usable:
            raise faults[0]
        if usable[1:] and len({_unordered(splits) for splits, _ in usable}) > 1:
            places = ", ".join(copy.place for _, copy in usable)
            raise InputError(f"Found differing copies of {config.name}: {places}. Name one with `source=`.")
        for difference in sorted(usable[0][1].differences):
            log.warning("%s, so results may differ.", difference)
        return usable[0]

    @classmethod
    def copies(cls, source: str | Path | None = None, token: str | None = None) -> list[Copy]:
        """Find the copies in `source`, else in `CONNECTIVES_CORPORA`, else download one. None is checked yet."""
        if not cls.LAYOUTS:
            return [Copy(str(DATA), {})]
        name = cls.BUILDER_CONFIGS[0].name
        known = [layout for builder in CorpusBuilder.__subclasses__() for layout in builder.LAYOUTS]
        if source is not None:
            if copies := find_copies(name, cls.LAYOUTS, known, existing(source), required=True):
                return copies
            # One source serves a whole run, whose other corpora come from where they otherwise would.
            log.info("%s does not hold %s, so it is looked for elsewhere.", source, name)
        folder = os.environ.get("CONNECTIVES_CORPORA")
        if folder and (copies := find_copies(name, cls.LAYOUTS, known, existing(folder))):
            return copies
        if isinstance(cls.UPSTREAM, str):
            raise InputError(
                f"{name} needs your own copy of the corpus. Request it at {cls.UPSTREAM}, "
                "and name the folder or zip with `source=`."
            )
        return [cls.UPSTREAM.fetch(token)]


def _unordered(splits: Splits) -> frozenset[str]:
    return frozenset(f"{name} {row | {'position': None}}" for name in splits for row in splits[name])
