"""PEFT adapters, such as LoRA: a few weights that change another model."""

import json
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from connectives.dataset_scripts.errors import InputError

ADAPTER_CONFIG = "adapter_config.json"


def base_of(config: Path, name: str) -> tuple[str, str | None]:
    """The name and revision of the model that an adapter was trained on."""
    try:
        settings = json.loads(config.read_bytes())
        base, revision = settings["base_model_name_or_path"], settings.get("revision")
    except (ValueError, KeyError, TypeError):
        base = revision = None
    if not base or not isinstance(base, str) or (Path(base) / ADAPTER_CONFIG).resolve() == config.resolve():
        raise InputError(f"The adapter {name} names no base model. Set base_model_name_or_path in its {config.name}.")
    if find_spec("peft") is None:
        raise InputError(f"{name} is a PEFT adapter. To load it, run: pip install peft")
    return base, revision


def load_adapter(model: Any, name: str, revision: str | None) -> None:
    report = model.load_adapter(name, adapter_kwargs={"revision": revision} if revision else {})
    # transformers only logs this, and the scores would be those of the base model.
    if unmatched := sorted({*report.missing_keys, *report.unexpected_keys}):
        raise ValueError(f"{len(unmatched)} weights, such as {unmatched[0]}, do not match its base model.")
