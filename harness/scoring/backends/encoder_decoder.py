"""The path for T5-like models: the encoder reads a text once, and the decoder gives each connective."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from connectives.harness.scoring.backends.base import Output, input_device
from connectives.harness.scoring.backends.head import Head
from connectives.harness.scoring.passes import Pass
from connectives.harness.scoring.sentinels import sentinels

_TOKENS = 16_384  # of encoded text that one call of the decoder attends to


class EncoderDecoder:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        start = getattr(model.config, "decoder_start_token_id", None)
        opening, _ = sentinels(tokenizer, model.name_or_path)
        self._start = (tokenizer.pad_token_id if start is None else start, opening)
        probe = torch.tensor([self._start], device=input_device(model))
        self._head = Head(model, {"input_ids": probe, "decoder_input_ids": probe})

    def __call__(self, passes: Sequence[Pass]) -> Output:
        texts = {ids: row for row, ids in enumerate(dict.fromkeys(one.ids for one in passes))}
        ids, mask = self._padded(list(texts)), self._padded([[1] * len(text) for text in texts])
        encoded = self._head.model.get_encoder()(input_ids=ids, attention_mask=mask, return_dict=True)
        size, parts = max(1, _TOKENS // ids.shape[1]), []
        for first in range(0, len(passes), size):
            some = passes[first : first + size]
            rows = [texts[one.ids] for one in some]
            states = self._head.states(
                encoder_outputs=type(encoded)(last_hidden_state=encoded.last_hidden_state[rows]),
                attention_mask=mask[rows],
                decoder_input_ids=self._padded([(*self._start, *one.targets) for one in some]),
            )
            ends = [row * states.shape[1] + one.position for row, one in enumerate(some)]
            paths = [range(end - len(one.targets), end + 1) for end, one in zip(ends, some, strict=True)]
            parts.append(self._head.read(some, states.flatten(0, 1), paths))
        return Output(*map(torch.cat, zip(*parts, strict=True)))

    def _padded(self, rows: Sequence[Sequence[int]]) -> Tensor:
        longest = max(map(len, rows))
        return torch.tensor([[*row, *[0] * (longest - len(row))] for row in rows], device=self._head.device)
