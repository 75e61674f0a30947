"""What single architectures need, known from their configs."""

from typing import Any

from connectives.dataset_scripts.errors import InputError

# These number their positions from the padding id plus one, so they have fewer than the config says.
_OFFSET_POSITIONS = {"camembert", "data2vec-text", "esm", "ibert", "longformer", "luke", "mpnet", "xmod"}
_LENGTHS = ("max_position_embeddings", "max_seq_len")
# transformers' code for these mixes float32 with the model's dtype, and fails.
_FLOAT32_ONLY = {"fnet", "mra"}


def max_length(config: Any, tokenizer: Any) -> int:
    text = config.get_text_config()
    positions = min(
        (length for name in _LENGTHS if (length := getattr(text, name, None)) and length > 0),
        default=tokenizer.model_max_length,
    )
    if "roberta" in config.model_type or config.model_type in _OFFSET_POSITIONS:
        positions -= config.pad_token_id + 1
    return int(min(positions, tokenizer.model_max_length))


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
    if config.model_type == "xmod" and config.default_language not in config.languages:
        raise InputError(
            f"{name} has a module for each language, and none is chosen. Set default_language in its config.json, or "
            f"call `model.set_default_language` and use `Scorer.from_model`. It has: {', '.join(config.languages)}."
        )
