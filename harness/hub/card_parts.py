"""Take a card apart, and rewrite ours without losing what its owner added on the Hub."""

from typing import Any

import yaml
from huggingface_hub.repocard import REGEX_YAML_BLOCK

from connectives.dataset_scripts.errors import InputError

CARD = "README.md"
# The configs of a result's rows are ours, so one that a new card lacks is gone on purpose.
ROWS_PREFIX = "rows-"
KEEP_BELOW = "<!-- Each push rewrites the text above this line, and keeps what is below it. -->"


def dump_yaml(metadata: dict[str, Any]) -> str:
    return yaml.safe_dump(metadata, sort_keys=False, allow_unicode=True, width=float("inf")).rstrip("\n")


def split_card(card: str) -> tuple[dict[str, Any], str]:
    """The metadata and the text."""
    if (block := REGEX_YAML_BLOCK.search(card)) is None:
        return {}, card
    try:
        metadata = yaml.safe_load(block[2]) or {}
    except yaml.YAMLError:
        metadata = None
    if not isinstance(metadata, dict):
        raise InputError(f"The metadata of the {CARD} on the Hub is not a YAML mapping. Mend it there.")
    return metadata, card[block.end() :]


def merge_card(new: str, old: str, old_is_ours: bool) -> str:
    """`new`, with the metadata, configs and notes that only `old` has. A null in `new` removes the key."""
    (metadata, text), (old_metadata, old_text) = split_card(new), split_card(old)
    for key in ("configs", "dataset_info"):
        names = [entry.get("config_name") for entry in _as_list(metadata.get(key))]
        others = [entry for entry in _as_list(old_metadata.get(key)) if entry.get("config_name") not in names]
        if others := [entry for entry in others if not str(entry.get("config_name")).startswith(ROWS_PREFIX)]:
            metadata[key] = _as_list(metadata.get(key)) + others
            _unite(metadata, old_metadata, "license")
    _unite(metadata, old_metadata, "tags")
    metadata |= {key: value for key, value in old_metadata.items() if key not in metadata}
    metadata = {key: value for key, value in metadata.items() if value is not None}
    notes = (old_text.partition(KEEP_BELOW)[2] if old_is_ours else old_text).strip("\r\n")
    return f"---\n{dump_yaml(metadata)}\n---\n{text.rstrip()}\n\n{KEEP_BELOW}\n" + (f"\n{notes}\n" if notes else "")


def _unite(metadata: dict[str, Any], old_metadata: dict[str, Any], key: str) -> None:
    if ours := _as_list(metadata.get(key)):
        metadata[key] = ours + [value for value in _as_list(old_metadata.get(key)) if value not in ours]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
