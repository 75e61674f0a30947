"""A batch as one matrix with a row for each token, and attention, the only step that must know where texts end."""

from collections.abc import Sequence
from itertools import chain, groupby

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from connectives.harness.scoring import hardware
from connectives.harness.scoring.passes import Pass

_STEP = 16  # floats in a vector register: torch's softmax is several times slower on any other length
_SHORT = 96  # beyond this, the fused kernel's cost for each head and text no longer counts


class Stretch:
    """Equally long texts. Their heads are a view of the matrix."""

    def __init__(self, lengths: NDArray[np.intp], masks: Tensor) -> None:
        self.texts, self.tokens, self.length = len(lengths), int(lengths.sum()), int(lengths.max())
        self.masks = masks

    def visible(self, at_masks: bool, window: int | None) -> Tensor | None:
        if window is None or self.length <= window + 1:
            return None
        places = torch.arange(self.length, device=self.masks.device)
        return ((self.masks.view(-1, 1, 1, 1) if at_masks else places[:, None]) - places).abs() <= window

    def attend(self, query: Tensor, key: Tensor, value: Tensor, at_masks: bool, window: int | None) -> Tensor:
        """Each has the shape (rows, heads, width of a head), and so has the result."""
        q, k, v = (part.unflatten(0, (self.texts, -1)).transpose(1, 2) for part in (query, key, value))
        attended = functional.scaled_dot_product_attention(q, k, v, attn_mask=self.visible(at_masks, window))
        return attended.transpose(1, 2).flatten(0, 1)


class PaddedStretch(Stretch):
    """Short texts of nearly one length, padded for attention alone.

    On a CPU, two batched products take a third of the time of torch's fused kernel in bfloat16, and 80% in float32.
    """

    def __init__(self, lengths: NDArray[np.intp], masks: Tensor, heads: int) -> None:
        super().__init__(lengths, masks)
        self.length = _padded(self.length)
        places, ends = np.arange(self.length), lengths[:, None]
        self.real = torch.from_numpy(places < ends)[:, None, None]
        self.heads = torch.arange(heads)[:, None]
        # Padding repeats a text's last token, and is then hidden.
        self.rows = torch.from_numpy(lengths.cumsum()[:, None] - ends + np.minimum(places, ends - 1))[:, None]
        slots = torch.arange(self.texts * heads * self.length).view(self.texts, heads, -1)
        self.back = slots.transpose(1, 2)[self.real[:, 0, 0]].flatten()
        self._gathers: dict[int, Tensor] = {}
        self._biases: dict[tuple[bool, int | None], Tensor] = {}

    def _by_head(self, x: Tensor) -> Tensor:
        """Gather whole heads from the matrix that `x` is some columns of."""
        rows, heads, width = x.shape
        step = x.stride(0) // width
        if step not in self._gathers:
            self._gathers[step] = (self.rows * step + self.heads).flatten()
        every_head = x.as_strided(((rows - 1) * step + heads, width), (width, 1))
        return every_head.index_select(0, self._gathers[step]).view(self.texts, heads, -1, width)

    def _bias(self, at_masks: bool, window: int | None, dtype: torch.dtype) -> Tensor:
        if (at_masks, window) not in self._biases:
            near = self.visible(at_masks, window)
            seen = self.real if near is None else self.real & near
            self._biases[at_masks, window] = torch.where(seen, 0, torch.finfo(dtype).min / 2).to(dtype)
        return self._biases[at_masks, window]

    def attend(self, query: Tensor, key: Tensor, value: Tensor, at_masks: bool, window: int | None) -> Tensor:
        width = query.shape[2]
        scores = (query[:, :, None] if at_masks else self._by_head(query)) @ self._by_head(key).mT
        torch.add(self._bias(at_masks, window, scores.dtype), scores, alpha=width**-0.5, out=scores)
        attended = (scores.softmax(-1) @ self._by_head(value)).view(-1, width)
        return (attended if at_masks else attended.index_select(0, self.back)).view(query.shape)


def _padded(length: int) -> int:
    return -(-length // _STEP) * _STEP


class Packed:
    """`ids` has a matrix for each run of equally long texts, and `tokens` has them all in a row."""

    def __init__(self, passes: Sequence[Pass], heads: int, device: torch.device, dtype: torch.dtype) -> None:
        lengths = np.array([len(one.ids) for one in passes])
        starts, masks = lengths.cumsum() - lengths, np.array([one.position for one in passes])
        tokens = np.fromiter(chain.from_iterable(one.ids for one in passes), np.int64)
        positions = np.arange(len(tokens)) - starts.repeat(lengths)
        self.tokens, self.positions, mask_positions, self.mask_rows = (
            torch.as_tensor(array, device=device) for array in (tokens, positions, masks, starts + masks)
        )
        shapes = [(len(list(run)), length) for length, run in groupby(lengths.tolist())]
        runs = self.tokens.split([count * length for count, length in shapes])
        self.ids = [run.view(shape) for run, shape in zip(runs, shapes, strict=True)]

        short = _SHORT if device.type == "cpu" and hardware.faster_with_onednn(dtype) else 0
        self.heads, first = heads, 0
        self.stretches: list[Stretch] = []
        for length, alike in groupby(lengths.tolist(), key=lambda one: _padded(one) if one <= short else one):
            texts = slice(first, first := first + len(list(alike)))
            parts = lengths[texts], mask_positions[texts]
            self.stretches.append(PaddedStretch(*parts, heads) if length <= short else Stretch(*parts))

    def attend(self, query: Tensor, key: Tensor, value: Tensor, window: int | None = None) -> Tensor:
        """`query` has a row for each token, or one for each text's mask. `window` is how far a token can see."""
        at_masks = len(query) != len(key)
        tokens, texts = [one.tokens for one in self.stretches], [one.texts for one in self.stretches]
        q, k, v = (part.unflatten(1, (self.heads, -1)) for part in (query, key, value))
        parts = zip(
            self.stretches, q.split(texts if at_masks else tokens), k.split(tokens), v.split(tokens), strict=True
        )
        outputs = [stretch.attend(own_q, own_k, own_v, at_masks, window) for stretch, own_q, own_k, own_v in parts]
        return (outputs[0] if len(outputs) == 1 else torch.cat(outputs)).flatten(1)
