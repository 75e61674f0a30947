"""The kinds of language model, and which of them a config is."""

from typing import Any, NamedTuple

import transformers

from connectives.dataset_scripts.errors import InputError


class Family(NamedTuple):
    name: str
    auto_class: str
    """The class of transformers that loads it."""
    left_to_right: bool = False
    """Whether a token sees only those before it, so that texts which begin alike can share their work."""

    def loads(self, config: Any) -> bool:
        remote = self.auto_class in (getattr(config, "auto_map", None) or {})
        return remote or type(config) in getattr(transformers, self.auto_class)._model_mapping


MASKED = Family("masked", "AutoModelForMaskedLM")
CAUSAL = Family("causal", "AutoModelForCausalLM", left_to_right=True)
ENCODER_DECODER = Family("an encoder-decoder", "AutoModelForSeq2SeqLM")


def family_of(config: Any, name: str) -> Family:
    """BERT and its kin load as either masked or causal. They are masked, unless they were trained as decoders."""
    if MASKED.loads(config) and not (getattr(config, "is_decoder", False) or getattr(config, "causal", False)):
        return MASKED
    family = ENCODER_DECODER if getattr(config, "is_encoder_decoder", False) else CAUSAL
    if not family.loads(config) or config.model_type == "xlnet":  # which reads in any order
        raise InputError(
            f"{name} is not a masked, causal or T5-like language model (its type is {config.model_type}). Choose one "
            "with the Hub's fill-mask or text-generation tag, such as FacebookAI/roberta-base or openai-community/gpt2."
        )
    return family
