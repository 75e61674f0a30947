"""Write configs as data-only folders that plain `load_dataset` reads, from disk or from the Hub."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from datasets import Dataset

from connectives.dataset_scripts.configs import CONFIGS, get_config
from connectives.dataset_scripts.dataset_card import data_file
from connectives.dataset_scripts.errors import InputError
from connectives.dataset_scripts.folders import plan_update, write_files
from connectives.dataset_scripts.loading import load_corpus
from connectives.dataset_scripts.sources import existing


@dataclass(frozen=True)
class BuildReport:
    folders: dict[Path, list[str]]
    """Each folder that was written, with the configs that this call built into it."""
    skipped: dict[str, str]
    """Each config that could not be built, with the reason."""


def build(configs: Sequence[str], output: str | Path, source: str | Path | None = None) -> BuildReport:
    """Build configs into `output/DATASET/`, beside those already there.

    If a named config cannot be built, that is an error and nothing is written. With no names, all that can be built
    are, and the report gives the reason for the rest.
    """
    wanted = [get_config(name) for name in dict.fromkeys(configs or CONFIGS)]
    output = Path(output).expanduser()
    if output.exists() and not output.is_dir():
        raise InputError(f"{output} is a file. Give `output=` a folder.")
    source = None if source is None else existing(source)
    report = BuildReport({}, {})
    data: dict[Path, dict[str, bytes]] = {}
    for config in wanted:
        try:
            splits = load_corpus(config.name, source)
        except InputError as error:
            if configs:
                raise
            report.skipped[config.name] = str(error)
            continue
        folder = output / config.dataset
        report.folders.setdefault(folder, []).append(config.name)
        for split, rows in splits.items():
            data.setdefault(folder, {})[data_file(config.name, split)] = _json_lines(rows)
    write_files({path: content for folder in data for path, content in plan_update(folder, data[folder]).items()})
    return report


def _json_lines(rows: Dataset) -> bytes:
    return "".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows.to_list()).encode()
