"""Load any config by name."""

from pathlib import Path

from datasets import DatasetDict

from connectives.dataset_scripts.argmin import Argmin
from connectives.dataset_scripts.base import CorpusBuilder
from connectives.dataset_scripts.configs import get_config
from connectives.dataset_scripts.digests import digest
from connectives.dataset_scripts.ibmcs import Ibmcs
from connectives.dataset_scripts.perspectrum import Perspectrum
from connectives.dataset_scripts.sample import Sample
from connectives.dataset_scripts.so_but import Agreement, Original, Scenarios

BUILDERS: dict[str, type[CorpusBuilder]] = {
    "en": Scenarios,
    "arz": Scenarios,
    "agreement": Agreement,
    "en_original": Original,
    "sample": Sample,
    "perspectrum": Perspectrum,
    "ibmcs": Ibmcs,
    "argmin": Argmin,
    "argmin_cross_topic": Argmin,
}


def load_corpus(name: str, source: str | Path | None = None) -> DatasetDict:
    """The splits of a config, built on first use and again whenever the source's content changes.

    `source` is a local copy: the corpus's own file, folder or zip, or a folder of several corpora. Without it, the
    folder `CONNECTIVES_CORPORA` is searched, and then the corpus is downloaded. Bundled configs need neither.

    >>> load_corpus("sample")["test"].num_rows
    100
    """
    return prepared_builder(name, source).as_dataset()


def prepared_builder(name: str, source: str | Path | None = None) -> CorpusBuilder:
    builder = BUILDERS[get_config(name).name](name, source)
    builder.download_and_prepare()
    return builder


def content_revision(splits: DatasetDict) -> str:
    """A short hash of every split's rows, in order. It is the same on every machine."""
    return digest({str(name): split.to_list() for name, split in splits.items()})
