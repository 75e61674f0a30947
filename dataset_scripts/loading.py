"""Load any config by name, through one `datasets` builder."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import datasets
from datasets import ClassLabel, DatasetDict, Features, Value

import connectives
from connectives.dataset_scripts.config import Config
from connectives.dataset_scripts.corpora import CONFIGS, get_config
from connectives.dataset_scripts.readers import DATA, Source
from connectives.dataset_scripts.rows import SO_BUT_LABELS, STANCE_LABELS, VOTE_OPTIONS, Row
from connectives.files import cache_root, digest


def _strings(*names: str) -> dict[str, Value]:
    return {name: Value("string") for name in names}


STANCE_FEATURES = Features(
    {
        **_strings("id", "topic", "claim", "premise", "masked_clwp", "masked_plwc"),
        "label": ClassLabel(names=list(STANCE_LABELS)),
        "position": Value("int64"),
    }
)
SO_BUT_FEATURES = Features(
    {
        **_strings("id", "pair_id", "scenario_id", "context", "arg1", "arg2", "masked", "connective"),
        "label": ClassLabel(names=list(SO_BUT_LABELS)),
        **_strings("reasoning", "domain", "language"),
        "participants": Value("int64"),
        "agreement": Value("float64"),
        "votes": {option: Value("int64") for option in VOTE_OPTIONS},
        "intended_share": Value("float64"),
        "source": Value("string"),
    }
)
AGREEMENT_FEATURES = Features(
    {
        "language": Value("string"),
        "pair": Value("int64"),
        "label": ClassLabel(names=list(SO_BUT_LABELS)),
        "participants": Value("int64"),
        "agreement": Value("float64"),
        "source": Value("string"),
    }
)
# By the config's kind.
FEATURES = {"stance": STANCE_FEATURES, "preference": SO_BUT_FEATURES, "agreement": AGREEMENT_FEATURES}


def features_of(config: Config) -> Features:
    usual = FEATURES.get(config.kind, {})
    types = {**usual, "label": ClassLabel(names=list(config.labels))} if config.labels else usual
    return Features({name: types.get(name) or _type_by_name(name) for name in config.schema.columns or usual})


def _type_by_name(column: str) -> Value:
    return Value("float64" if column.startswith("rating_") else "string")


class CorpusBuilder(datasets.GeneratorBasedBuilder):  # type: ignore[misc]
    """It reads its source first, so that its cache is keyed by the content and is never stale."""

    VERSION = datasets.Version("1.0.0")

    def __init__(self, config_name: str, source: Source = None) -> None:
        self.spec = get_config(config_name)
        reader = self.spec.reader(config_name, [files for one in CONFIGS.values() for files in one.reader.LAYOUTS])
        self.records = reader.records(source)
        self.altered = reader.altered
        shared = Path(connectives.__file__).parent
        files = [
            *sorted(DATA.parent.rglob("*.py")),
            *sorted(shared.glob("*.py")),
            *sorted(shared.glob("languages/*.*")),
        ]
        code = [path.read_text(encoding="utf-8") for path in files]
        super().__init__(
            cache_dir=str(cache_root() / "corpora"),
            dataset_name=self.spec.dataset,
            config_name=config_name,
            hash=digest([self.records, code]),
        )

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(
            description=self.spec.summary, license=self.spec.license, features=features_of(self.spec)
        )

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[datasets.SplitGenerator]:
        return [datasets.SplitGenerator(name=split, gen_kwargs={"split": split}) for split in self.spec.splits]

    def _generate_examples(self, split: str) -> Iterator[tuple[int, Row]]:
        for position, record in enumerate(self.records):
            if record.split == split:
                yield position, self.spec.schema.row(record.fields, position)


def load_corpus(name: str, source: str | Path | None = None) -> DatasetDict:
    """The splits of a config, built on first use and again whenever the source's content changes.

    `source` is a local copy: the corpus's own file, folder or zip, or a folder of several corpora. Without it, the
    folder `CONNECTIVES_CORPORA` is searched, and then the corpus is downloaded. Bundled configs need neither.

    >>> load_corpus("sample")["test"].num_rows
    100
    """
    return prepared_builder(name, source).as_dataset()


def prepared_builder(name: str, source: str | Path | None = None) -> CorpusBuilder:
    builder = CorpusBuilder(name, source)
    builder.download_and_prepare()
    return builder


def content_revision(splits: Mapping[str, Iterable[Any]]) -> str:
    """A short hash of every split's rows, in order. It is the same on every machine."""
    return digest({str(name): list(split) for name, split in splits.items()})
