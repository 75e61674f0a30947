"""The kinds of language model, and which of them a config is."""

from typing import Any, NamedTuple

import transformers

from connectives.dataset_scripts.errors import InputError


class Family(NamedTuple):
    name: str
    auto_class: str
    """The class of transformers that loads it."""


MASKED = Family("masked", "AutoModelForMaskedLM")


def family_of(config: Any, name: str) -> Family:
    remote = MASKED.auto_class in (getattr(config, "auto_map", None) or {})
    if getattr(config, "is_decoder", False) or not (remote or type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING):
        raise InputError(
            f"{name} is not a masked language model (its type is {config.model_type}). "
            "Choose one with the Hub's fill-mask tag, such as FacebookAI/roberta-base."
        )
    return MASKED
