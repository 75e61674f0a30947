"""The path for any masked LM: its own forward pass, with the vocabulary projection at the mask alone."""

from collections.abc import Sequence
from contextlib import ExitStack
from itertools import groupby
from typing import Any

import torch
from torch import Tensor

from connectives.harness.scoring.backends.base import Output, input_device
from connectives.harness.scoring.passes import Pass


class GeneralForward:
    """Only equally long texts share a call, because padding changes the output of FNet, ConvBERT and others."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model = model
        self.token_types: list[int] | None = tokenizer(tokenizer.mask_token).get("token_type_ids")

    def __call__(self, passes: Sequence[Pass]) -> Output:
        parts = [self._equally_long(list(part)) for _, part in groupby(passes, key=lambda one: len(one.ids))]
        vectors, logits = zip(*parts, strict=True)
        return Output(torch.cat(vectors), torch.cat(logits))

    def _equally_long(self, passes: list[Pass]) -> tuple[Tensor, Tensor]:
        ids = torch.tensor([one.ids for one in passes], device=input_device(self.model))
        # On the CPU, these index the states wherever a device map has put them.
        masks = (torch.arange(len(ids)), torch.tensor([one.position for one in passes]))
        inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
        if self.token_types and any(self.token_types):  # Funnel gives its first token a type of its own
            inputs["token_type_ids"] = torch.full_like(ids, self.token_types[-1])
            inputs["token_type_ids"][:, 0] = self.token_types[0]
        vectors = []

        def keep_vectors(_module: Any, _inputs: Any, output: Any) -> None:
            states = output[0]
            vectors.append(states[masks] if states.shape[:2] == ids.shape else states.new_empty(len(ids), 0))

        def only_masks(_module: Any, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...] | None:
            by_token = inputs[0].dim() == 3 and inputs[0].shape[:2] == ids.shape
            return (inputs[0][masks][:, None], *inputs[1:]) if by_token else None

        with ExitStack() as hooks:
            hooks.enter_context(self.model.base_model.register_forward_hook(keep_vectors))
            if isinstance(projection := self.model.get_output_embeddings(), torch.nn.Linear):
                hooks.enter_context(projection.register_forward_pre_hook(only_masks))
            logits = self.model(**inputs).logits
        # Some heads use the projection's weight without calling it, and so give every position.
        logits = logits[:, 0] if logits.shape[1] == 1 else logits[masks]
        return (vectors[-1] if vectors else logits[:, :0]), logits
