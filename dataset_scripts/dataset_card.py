"""A dataset's card: the metadata that `load_dataset` reads, and the text that people read."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from datasets import DatasetInfo, SplitDict, SplitInfo
from datasets.info import DatasetInfosDict
from huggingface_hub import DatasetCardData

from connectives.cards.render import render
from connectives.dataset_scripts.config import CHOICE_DATASET, SO_BUT_DATASET, STANCE_DATASET, Config
from connectives.dataset_scripts.configs import CONFIGS
from connectives.dataset_scripts.features import features_of

TITLES = {
    SO_BUT_DATASET: "Ambiguous implicit relations",
    STANCE_DATASET: "Masked stance",
    CHOICE_DATASET: "Connective choice",
}
TOPICS = {
    SO_BUT_DATASET: "discourse-relations",
    STANCE_DATASET: "stance-detection",
    CHOICE_DATASET: "discourse-relations",
}


def data_file(config: str, split: str) -> str:
    return f"{config}/{split}.jsonl"


def card_text(names: Sequence[str], data: Mapping[str, bytes], repo_id: str | None = None) -> str:
    """The card for these configs of one dataset, given the content of their data files."""
    configs = [CONFIGS[name] for name in names]
    dataset = configs[0].dataset
    contents = {c.name: {split: data[data_file(c.name, split)] for split in c.splits} for c in configs}
    metadata = DatasetCardData(
        pretty_name=TITLES[dataset],
        language=list(dict.fromkeys(config.language for config in configs)),
        license=list(dict.fromkeys(config.license for config in configs)),
        task_categories=["fill-mask", "text-classification"],
        tags=[TOPICS[dataset], "connectives"],
        configs=[_config_metadata(config, contents[config.name]) for config in configs],
    )
    infos = DatasetInfosDict({config.name: _info(config, contents[config.name]) for config in configs})
    infos.to_dataset_card_data(metadata)
    return render(
        f"{dataset}.md.jinja",
        metadata=metadata.to_yaml(),
        title=TITLES[dataset],
        path=repo_id or dataset,
        configs={config.name: config for config in configs},
        cards=list(dict.fromkeys(config.card for config in configs)),
        restricted=[config for config in configs if not config.redistributable],
        rows={name: {split: _rows(lines) for split, lines in splits.items()} for name, splits in contents.items()},
    )


def _config_metadata(config: Config, contents: Mapping[str, bytes]) -> dict[str, Any]:
    content_hash = hashlib.sha256(b"\0".join(contents.values())).hexdigest()[:12]
    return {
        "config_name": config.name,
        # `datasets` keys its cache by this metadata and not by the files, so without the hash it serves old rows.
        "description": f"{config.summary} (content {content_hash})",
        "data_files": [{"split": split, "path": data_file(config.name, split)} for split in contents],
    }


def _info(config: Config, contents: Mapping[str, bytes]) -> DatasetInfo:
    splits = SplitDict()
    for split, lines in contents.items():
        splits.add(SplitInfo(split, num_bytes=len(lines), num_examples=_rows(lines)))
    size = sum(map(len, contents.values()))
    return DatasetInfo(
        config_name=config.name, features=features_of(config), splits=splits, download_size=size, dataset_size=size
    )


def _rows(lines: bytes) -> int:
    return len(lines.splitlines())
