"""Write configs as data-only folders that plain `load_dataset` reads, from disk or from the Hub."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from datasets import DatasetInfo, SplitDict, SplitInfo
from datasets.info import DatasetInfosDict
from huggingface_hub import DatasetCardData

from connectives.cards import render
from connectives.errors import InputError
from connectives.files import Format, atomic_path
from .builder import Config
from .corpora import CONFIGS, get_config, read_rows
from .sources import existing

MANIFEST = "connectives.json"
CARD = "README.md"

# Each dataset's title and topic on the Hub.
TITLES = {
    "ambiguous_implicit_relations": ("Ambiguous implicit relations", "discourse-relations"),
    "masked_stance": ("Masked stance", "stance-detection"),
    "connective_choice": ("Connective choice", "discourse-relations"),
}
SIZES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M")


@dataclass(frozen=True)
class BuildReport:
    folders: dict[Path, list[str]]
    """Each folder that was written, with the configs that this call built into it."""
    skipped: dict[str, str]
    """Each config that could not be built, with the reason."""


def build(
    configs: Sequence[str], output: str | Path, source: str | Path | None = None, token: str | None = None
) -> BuildReport:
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
            splits, _ = read_rows(config.name, source, token)
        except InputError as error:
            if configs:
                raise
            report.skipped[config.name] = str(error)
            continue
        folder = output / config.dataset
        report.folders.setdefault(folder, []).append(config.name)
        for split, rows in splits.items():
            lines = "".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows)
            data.setdefault(folder, {})[data_file(config.name, split)] = lines.encode()
    write_files({path: content for folder in data for path, content in plan_update(folder, data[folder]).items()})
    return report


@dataclass(frozen=True)
class Manifest:
    sha256: dict[str, str]


FORMAT = Format(Manifest, 1, "Restore it, or build into another folder.")


def manifest(known: Mapping[str, str], files: Mapping[str, bytes]) -> bytes:
    """The manifest of the `known` hashes, updated with these files' hashes."""
    hashes = {**known, **{name: _sha256(content) for name, content in files.items()}}
    return FORMAT.dump({"sha256": hashes}, indent=2, sort_keys=True)


def folder_configs(folder: Path) -> list[str]:
    """The configs that were built into this folder and whose files are all still there."""
    ours = _read_manifest(folder)
    return [name for name in CONFIGS if all(file in ours and (folder / file).is_file() for file in config_files(name))]


def config_files(name: str) -> list[str]:
    """The config's data files, relative to its dataset's folder."""
    return [data_file(name, split) for split in CONFIGS[name].splits]


def plan_update(folder: Path, data: Mapping[str, bytes]) -> dict[Path, bytes]:
    """Every file to write so that the folder holds `data` beside its other configs. Nothing is written yet."""
    ours = _read_manifest(folder)
    kept = [name for name in folder_configs(folder) if config_files(name)[0] not in data]
    configs = [name for name in CONFIGS if name in kept or config_files(name)[0] in data]
    earlier = {file: (folder / file).read_bytes() for name in kept for file in config_files(name)}
    files = {**data, CARD: card_text(configs, {**earlier, **data}).encode()}
    for name, content in files.items():
        path = folder / name
        if path.exists() and _sha256(path.read_bytes()) not in (ours.get(name), _sha256(content)):
            cause = "was edited after it was built" if name in ours else "was not written by `connectives build`"
            raise InputError(f"{path} {cause}, and would be overwritten. Move it away, or choose another `output=`.")
    files[MANIFEST] = manifest(ours, files)
    return {folder / name: content for name, content in files.items()}


def write_files(files: Mapping[Path, bytes]) -> None:
    """Write all files beside their places first, so that a full disk leaves the old folder whole."""
    with ExitStack() as moves:
        for path in reversed(list(files)):  # The stack moves them last to first, and the manifest must be last.
            moves.enter_context(atomic_path(path)).write_bytes(files[path])


def _read_manifest(folder: Path) -> dict[str, str]:
    return FORMAT.read(folder / MANIFEST).sha256 if (folder / MANIFEST).exists() else {}


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def data_file(config: str, split: str) -> str:
    return f"{config}/{split}.jsonl"


def card_text(names: Sequence[str], data: Mapping[str, bytes], repo_id: str | None = None) -> str:
    """The card for these configs of one dataset, given the content of their data files."""
    configs = [CONFIGS[name] for name in names]
    dataset = configs[0].dataset
    title, topic = TITLES[dataset]
    contents = {c.name: {split: data[data_file(c.name, split)] for split in c.splits} for c in configs}
    infos = DatasetInfosDict({config.name: _info(config, contents[config.name]) for config in configs})
    rows = {name: {split: one.num_examples for split, one in info.splits.items()} for name, info in infos.items()}
    digits = len(str(sum(sum(counts.values()) for counts in rows.values())))
    metadata = DatasetCardData(
        pretty_name=title,
        language=list(dict.fromkeys(config.language for config in configs)),
        license=list(dict.fromkeys(config.license for config in configs)),
        task_categories=["fill-mask", "text-classification"],
        size_categories=[SIZES[max(digits - 3, 0)]],
        tags=[topic, "connectives"],
        configs=[_config_metadata(config, contents[config.name]) for config in configs],
    )
    infos.to_dataset_card_data(metadata)
    return render(
        f"{dataset}.md.jinja",
        metadata=metadata.to_yaml(),
        title=title,
        path=repo_id or dataset,
        configs={config.name: config for config in configs},
        cards=list(dict.fromkeys(config.card for config in configs)),
        all_configs=[config for config in CONFIGS.values() if config.dataset == dataset],
        restricted=[config.name for config in configs if not config.redistributable],
        rows=rows,
    )


def _config_metadata(config: Config, contents: Mapping[str, bytes]) -> dict[str, Any]:
    content_hash = _sha256(b"\0".join(contents.values()))[:12]
    return {
        "config_name": config.name,
        # `datasets` keys its cache by this metadata and not by the files, so without the hash it serves old rows.
        "description": f"{config.summary} (content {content_hash})",
        "data_files": [{"split": split, "path": data_file(config.name, split)} for split in contents],
    }


def _info(config: Config, contents: Mapping[str, bytes]) -> DatasetInfo:
    splits = SplitDict({name: SplitInfo(name, len(lines), len(lines.splitlines())) for name, lines in contents.items()})
    size, features = sum(map(len, contents.values())), config.features
    return DatasetInfo(config_name=config.name, features=features, splits=splits, download_size=size, dataset_size=size)
