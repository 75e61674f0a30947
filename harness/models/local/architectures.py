"""What a model's config tells: its family, its longest text, and what single architectures need."""

from typing import Any, NamedTuple

import transformers

from connectives.errors import InputError

# These number their positions from the padding id plus one, so they have fewer than the config says.
_OFFSET_POSITIONS = {"camembert", "data2vec-text", "esm", "ibert", "longformer", "luke", "mpnet", "xmod"}
_LENGTHS = ("max_position_embeddings", "max_seq_len")
_UNSTATED = 10**9  # a tokenizer that states no length gives 1e30
_T5_LENGTH, _OTHER_LENGTH = 512, 2048  # what T5 and BLOOM were trained on, though their files may state no length
# transformers' code for these mixes float32 with the model's dtype, and fails.
_FLOAT32_ONLY = {"fnet", "mra"}

_BYT5 = (258, 257)  # it was trained with its last bytes, and never saw its tokenizer's <extra_id_0>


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
SPAN_MASKED = Family("BART-like", "AutoModelForMaskedLM")
CAUSAL = Family("causal", "AutoModelForCausalLM", left_to_right=True)
ENCODER_DECODER = Family("an encoder-decoder", "AutoModelForSeq2SeqLM")
ENTAILMENT = Family("an entailment model", "AutoModelForSequenceClassification")
EMBEDDING = Family("a sentence embedder", "AutoModel")


def family_of(config: Any, name: str) -> Family:
    """BERT and its kin load as either masked or causal. They are masked, unless they were trained as decoders."""
    has_both = getattr(config, "is_encoder_decoder", False)
    if MASKED.loads(config) and not (getattr(config, "is_decoder", False) or getattr(config, "causal", False)):
        return SPAN_MASKED if has_both else MASKED
    family = ENCODER_DECODER if has_both else CAUSAL
    if not family.loads(config) or config.model_type == "xlnet":  # which reads in any order
        raise InputError(
            f"{name} is not a masked, causal or T5-like language model (its type is {config.model_type}). Choose one "
            "with the Hub's fill-mask or text-generation tag, such as FacebookAI/roberta-base or openai-community/gpt2."
        )
    return family


def max_length(config: Any, tokenizer: Any) -> int:
    """The most tokens that a text may have: the lowest limit that the config or the tokenizer states."""
    text = config.get_text_config()
    offset = config.pad_token_id + 1 if "roberta" in config.model_type or config.model_type in _OFFSET_POSITIONS else 0
    limits = [*((getattr(text, name, None) or 0) - offset for name in _LENGTHS), tokenizer.model_max_length]
    usual = _T5_LENGTH if getattr(config, "is_encoder_decoder", False) else _OTHER_LENGTH
    return int(min((limit for limit in limits if 0 < limit < _UNSTATED), default=usual))


def usable_dtype(config: Any, name: str, chosen: str, asked: str) -> str:
    """`chosen` is what the hardware makes of `asked`."""
    new_deberta = config.model_type.startswith("deberta") and not getattr(config, "legacy", True)
    if chosen == "float32" or not (new_deberta or config.model_type in _FLOAT32_ONLY):
        return chosen
    if asked != "auto":
        raise InputError(f'transformers cannot run {name} ({config.model_type}) in {chosen}. Use `dtype="float32"`.')
    return "float32"


def check_config(config: Any, name: str) -> None:
    """Refuse what transformers would run as another model than the one that was trained, or not at all."""
    positions = getattr(config, "position_embedding_type", None)
    own_code = "transformers_modules" in type(config).__module__
    if positions in ("relative_key", "relative_key_query") and not own_code:
        raise InputError(
            f"{name} was trained with relative positions ({positions}), which transformers 5 ignores, so its scores "
            "would be wrong. Choose another model."
        )
    if config.model_type == "umt5" and transformers.__version__.startswith("5.17."):
        raise InputError(f"transformers 5.17 lets the decoder of {name} see ahead. Run: pip install -U transformers")
    if config.model_type == "xmod" and config.default_language not in config.languages:
        raise InputError(
            f"{name} has a module for each language, and none is chosen. Set default_language in its config.json, or "
            f"call `model.set_default_language` and use `Scorer.from_model`. It has: {', '.join(config.languages)}."
        )


def runs_only_whole(module: Any) -> bool:
    """Whether its own forward pass prepares its parts: FSDP gathers their weights, and PEFT activates an aLoRA."""
    # Asked of the class, since torch.compile's wrapper answers for the model inside it.
    adapter = module.active_peft_config if hasattr(type(module), "active_peft_config") else None
    return is_sharded(module) or bool(getattr(adapter, "alora_invocation_tokens", None))


def is_sharded(module: Any) -> bool:
    """Whether `fully_shard` was called on it. To import `FSDPModule` would slow every start."""
    return hasattr(type(module), "reshard")


def sentinels(tokenizer: Any, model_name: str) -> tuple[int, int]:
    """The one that stands in the gap and opens the answer, and the one that closes the answer."""
    if type(tokenizer).__name__ == "ByT5Tokenizer":
        return _BYT5
    for space in ("▁", ""):  # mT5 has them among its pieces
        opening, closing = tokenizer.convert_tokens_to_ids([f"{space}<extra_id_{number}>" for number in (0, 1)])
        if not {opening, closing} & {None, tokenizer.unk_token_id}:
            return opening, closing
    raise InputError(
        f"{model_name} has no sentinel tokens such as <extra_id_0>, so it was not trained to fill a gap. "
        "Choose a model like google-t5/t5-small, or a masked or causal one."
    )


def label_order(config: Any) -> dict[str, int]:
    """A classifier's labels in lower case and alphabetical order, as the cache holds them, with the index of each."""
    return dict(sorted((str(name).lower(), int(index)) for index, name in config.id2label.items()))
