"""The tokens by which a T5-like model marks a missing span."""

from typing import Any

from connectives.dataset_scripts.errors import InputError

_BYT5 = (258, 257)  # it was trained with its last bytes, and never saw its tokenizer's <extra_id_0>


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
