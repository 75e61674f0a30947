"""A script for each corpus, with its `datasets` builder. A config's name is also what `run` takes as a task."""

from collections import UserDict
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from connectives.errors import unknown_name

if TYPE_CHECKING:
    from datasets import DatasetDict

    from ..builder import Config, Splits

BUILDERS = """
    scenarios:Scenarios ruby:Agreement ruby:Original
    sample:Sample perspectrum:Perspectrum ibmcs:Ibmcs argkp:Argkp argmin:Argmin semeval:Semeval arc:Arc
    explica:Explica gum:Gum arz_wiki:ArzWiki
"""


class _Configs(UserDict[str, "Config"]):
    """All builders' configs by name. The scripts import `datasets`, so they load on first use and `--help` is quick."""

    def __init__(self) -> None:
        pass

    @cached_property
    def data(self) -> dict[str, "Config"]:  # type: ignore[override]
        builders = (resolve_name(f"{__name__}.{name}") for name in BUILDERS.split())
        return {config.name: config for builder in builders for config in builder.BUILDER_CONFIGS}


CONFIGS = _Configs()


def get_config(name: str) -> "Config":
    if name not in CONFIGS:
        raise unknown_name("config", name, CONFIGS)
    return CONFIGS[name]


def read_rows(name: str, source: str | Path | None = None, token: str | None = None) -> tuple["Splits", list[str]]:
    """Read a config's rows by split, and list the ways in which their copy differs from the corpus's release."""
    splits, copy = get_config(name).builder.read(CONFIGS[name], source, token)
    return splits, sorted(copy.differences)


def load_corpus(name: str, source: str | Path | None = None, *, token: str | None = None) -> "DatasetDict":
    """Load the splits of a config. They are built on first use, and again whenever the source's content changes.

    `source` is a local copy: the corpus's own file, folder or zip, or a folder of several corpora. Without it, the
    folder `CONNECTIVES_CORPORA` is searched, and then the corpus is downloaded, from the Hub with any `token`.

    >>> load_corpus("sample")["test"].num_rows
    100
    """
    builder = get_config(name).builder(name, source, token)
    builder.download_and_prepare()
    return builder.as_dataset()
