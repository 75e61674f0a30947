"""Load any config by name."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from datasets import DatasetDict

from connectives.dataset_scripts.builder import CorpusBuilder
from connectives.dataset_scripts.digests import digest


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
