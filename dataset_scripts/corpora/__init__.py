"""The built-in configs, from a module for each corpus. A config's name is also what `run` takes as a task."""

from pathlib import Path

from connectives.errors import unknown_name
from ..config import Config
from ..readers import External
from ..rows import Row
from . import (
    argkp,
    argmin,
    arz_wiki,
    explica,
    gum,
    ibmcs,
    perspectrum,
    ruby,
    sample,
    scenarios,
    semeval,
)

_CORPORA = (scenarios, ruby, sample, perspectrum, ibmcs, argkp, argmin, semeval, explica, gum, arz_wiki)
CONFIGS: dict[str, Config] = {config.name: config for corpus in _CORPORA for config in corpus.CONFIGS}


def get_config(name: str) -> Config:
    if name not in CONFIGS:
        raise unknown_name("config", name, CONFIGS)
    return CONFIGS[name]


def read_rows(
    name: str, source: str | Path | None = None, token: str | None = None
) -> tuple[dict[str, list[Row]], list[str]]:
    """Read a config's rows by split, and list the ways in which their copy differs from the corpus's release."""
    schema, reader = get_config(name).schema, get_config(name).reader
    known = [files for one in CONFIGS.values() if isinstance(one.reader, External) for files in one.reader.layouts]
    records, differences = reader.read(source, known) if isinstance(reader, External) else (reader(), [])
    splits: dict[str, list[Row]] = {split: [] for split in schema.splits}
    for position, (split, fields) in enumerate(records):
        row = schema.row(**fields) | {"position": position}
        splits[split].append({column: row[column] for column in schema.columns})
    return splits, differences
