"""Load any config by name, through one `datasets` builder."""

from collections.abc import Iterator
from pathlib import Path

import datasets
from datasets import ClassLabel, DatasetDict, Features, Value

from connectives.files import cache_root, digest
from .config import SO_BUT, Schema
from .corpora import get_config, read_rows
from .rows import VOTE_OPTIONS, Row, content_revision


def features_of(schema: Schema) -> Features:
    """Give each column its type, which its name decides. Those not named here hold text."""
    fractions = ["agreement", "intended_share", *(f"rating_{option}" for option in schema.labels)]
    types = {
        **dict.fromkeys(["position", "pair", "participants"], Value("int64")),
        **dict.fromkeys(fractions, Value("float64")),
        "label": ClassLabel(names=list(schema.labels)),
        "votes": dict.fromkeys(VOTE_OPTIONS, Value("int64")),
    }
    return Features({column: types.get(column, Value("string")) for column in schema.columns})


SO_BUT_FEATURES = features_of(SO_BUT)


class CorpusBuilder(datasets.GeneratorBasedBuilder):  # type: ignore[misc]
    """Builds any config. It reads its source first, so that its cache is keyed by the rows and is never stale."""

    VERSION = datasets.Version("1.0.0")

    def __init__(self, config_name: str, source: str | Path | None = None) -> None:
        self.spec = get_config(config_name)
        self.rows, _ = read_rows(config_name, source)
        key, cache = digest([content_revision(self.rows), self._info()]), str(cache_root() / "corpora")
        super().__init__(cache_dir=cache, dataset_name=self.spec.dataset, config_name=config_name, hash=key)

    def _info(self) -> datasets.DatasetInfo:
        features = features_of(self.spec.schema)
        return datasets.DatasetInfo(description=self.spec.summary, license=self.spec.license, features=features)

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[datasets.SplitGenerator]:
        return [datasets.SplitGenerator(name=split, gen_kwargs={"split": split}) for split in self.rows]

    def _generate_examples(self, split: str) -> Iterator[tuple[int, Row]]:
        yield from enumerate(self.rows[split])


def load_corpus(name: str, source: str | Path | None = None) -> DatasetDict:
    """Load the splits of a config. They are built on first use, and again whenever the source's content changes.

    `source` is a local copy: the corpus's own file, folder or zip, or a folder of several corpora. Without it, the
    folder `CONNECTIVES_CORPORA` is searched, and then the corpus is downloaded. Bundled configs need neither.

    >>> load_corpus("sample")["test"].num_rows
    100
    """
    builder = CorpusBuilder(name, source)
    builder.download_and_prepare()
    return builder.as_dataset()
