"""What a tokenizer gives a model beside the token ids. A pass holds only the ids, so the rest is built from them."""

from typing import Any

import torch
from torch import Tensor

TYPES = "token_type_ids"
PROBE = "It rained all day, so we left at 5. 下雨了"

# RoCBERT also reads each character's shape and sound. These methods of its tokenizer look them up.
_LOOKUPS = {
    "input_shape_ids": "convert_tokens_to_shape_ids",
    "input_pronunciation_ids": "convert_tokens_to_pronunciation_ids",
}


def whole_input(tokenizer: Any, *texts: str, **options: Any) -> dict[str, Tensor]:
    """Give the tokenizer's output for a text or a pair.

    Token types that are all zero are left out. They are the default of a model that has types, and GPT-2, which has
    none, would take them for words.
    """
    given = tokenizer(*texts, return_tensors="pt", verbose=False, **options)
    return {name: value for name, value in given.items() if name != TYPES or value.any()}


def has_further_inputs(tokenizer: Any) -> bool:
    """Whether it gives a single text more than its ids and its attention mask."""
    return bool(whole_input(tokenizer, PROBE).keys() - {"input_ids", "attention_mask"})


class ModelInputs:
    """Builds a model's keyword arguments from a matrix of token ids."""

    def __init__(self, tokenizer: Any) -> None:
        given = whole_input(tokenizer, PROBE)
        self._types = given.get(TYPES)
        self._tables: dict[str, Tensor] = {}
        for name in given.keys() & _LOOKUPS.keys():
            tokens = tokenizer.convert_ids_to_tokens(list(range(len(tokenizer))))
            table = self._tables[name] = torch.tensor(getattr(tokenizer, _LOOKUPS[name])(tokens))
            table[given["input_ids"]] = given[name]  # the tokens that frame a text are not looked up

    def __call__(self, ids: Tensor, attention_mask: Tensor | None = None) -> dict[str, Tensor]:
        inputs = {name: table.to(ids.device)[ids] for name, table in self._tables.items()}
        if self._types is not None:  # Funnel gives its first token a type of its own
            inputs[TYPES] = torch.full_like(ids, int(self._types[0, -1]))
            inputs[TYPES][:, 0] = int(self._types[0, 0])
        mask = torch.ones_like(ids) if attention_mask is None else attention_mask
        return {"input_ids": ids, "attention_mask": mask, **inputs}
