"""The fast path for known encoders: no padding, and the last layer computed at the mask alone.

A batch is one matrix with a row for each token. Attention is the only step that must know where texts end.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, groupby
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from connectives.harness.models.local import hardware
from connectives.harness.models.local.linear import Linear, Weights, fastest, project
from connectives.harness.models.local.vocabulary import Backend, Output
from connectives.harness.models.passes import Pass

_STEP = 16  # floats in a vector register: torch's softmax is several times slower on any other length
_SHORT = 96  # beyond this, the fused kernel's cost for each head and text no longer counts

Maker = Callable[[Weights], Linear]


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


def _taken(*layers: Any) -> Weights:
    """Take the weights out of the model, so that they are freed once they have been laid out anew."""
    weights = Weights.of(*layers)
    for layer in layers:
        layer.weight = None
    return weights


def _with_quick_projection(model: Any) -> None:
    projection = model.get_output_embeddings()
    # Not a bound method, whose cycle would keep the weight from being freed with the model.
    projection.forward = partial(project, Weights.of(projection))


class Attention(NamedTuple):
    """The projections into attention. In the last layer, only the masks ask, so `query` is apart from the `rest`."""

    query: Linear | None
    rest: Linear

    @classmethod
    def of(cls, qkv: Weights, linear: Maker, last: bool) -> "Attention":
        width = qkv.weight.shape[1]
        if last:
            return cls(fastest(qkv.rows(slice(width))), linear(qkv.rows(slice(width, None))))
        return cls(None, linear(qkv))

    def __call__(self, x: Tensor, batch: Packed) -> Sequence[Tensor]:
        if self.query is None:
            return self.rest(x).chunk(3, dim=1)
        return self.query(x[batch.mask_rows]), *self.rest(x).chunk(2, dim=1)


class BertLayer(NamedTuple):
    qkv: Attention
    out: Linear
    up: Linear
    down: Linear
    attention_norm: nn.Module
    norm: nn.Module


def _bert_layer(layer: Any, linear: Maker, last: bool) -> BertLayer:
    if hasattr(layer, "ffn"):  # DistilBERT
        attention = layer.attention
        qkv = attention.q_lin, attention.k_lin, attention.v_lin
        rest = attention.out_lin, layer.ffn.lin1, layer.ffn.lin2
        norms = layer.sa_layer_norm, layer.output_layer_norm
    else:
        attention, output = layer.attention.self, layer.attention.output
        qkv = attention.query, attention.key, attention.value
        rest = output.dense, layer.intermediate.dense, layer.output.dense
        norms = output.LayerNorm, layer.output.LayerNorm
    out, up, down = ((fastest if last else linear)(_taken(one)) for one in rest)
    return BertLayer(Attention.of(_taken(*qkv), linear, last), out, up, down, *norms)


class PackedBert:
    """BERT, RoBERTa, XLM-R, CamemBERT and DistilBERT."""

    def __init__(self, model: Any, linear: Maker) -> None:
        self.device, self.dtype, self.heads = model.device, model.dtype, model.config.num_attention_heads
        self.embeddings = model.base_model.embeddings
        if model.config.model_type == "distilbert":
            layers = model.base_model.transformer.layer
            self.head = nn.Sequential(
                model.vocab_transform, model.activation, model.vocab_layer_norm, model.vocab_projector
            )
        else:
            layers = model.base_model.encoder.layer
            self.head = model.cls if model.config.model_type == "bert" else model.lm_head
        self.layers = [_bert_layer(layer, linear, layer is layers[-1]) for layer in layers]

    def __call__(self, passes: Sequence[Pass]) -> Output:
        batch = Packed(passes, self.heads, self.device, self.dtype)
        x = torch.cat([self.embeddings(input_ids=ids).flatten(0, 1) for ids in batch.ids])
        for layer in self.layers:
            query, key, value = layer.qkv(x, batch)
            if layer is self.layers[-1]:
                x = x[batch.mask_rows]
            x = layer.attention_norm(layer.out.add_to(x, batch.attend(query, key, value)))
            x = layer.norm(layer.down.add_to(x, layer.up.gelu(x)))
        return Output(x, self.head(x))


class ModernBertLayer(NamedTuple):
    kind: str
    attention_norm: nn.Module
    mlp_norm: nn.Module
    qkv: Attention
    out: Linear
    up: Linear
    gate: Linear
    down: Linear


def _modernbert_layer(layer: Any, order: Tensor, linear: Maker, last: bool) -> ModernBertLayer:
    qkv, both = Attention.of(_taken(layer.attn.Wqkv).rows(order), linear, last), _taken(layer.mlp.Wi)
    half = len(both.weight) // 2
    rest = _taken(layer.attn.Wo), both.rows(slice(half)), both.rows(slice(half, None)), _taken(layer.mlp.Wo)
    out, up, gate, down = map(fastest if last else linear, rest)
    return ModernBertLayer(layer.attention_type, layer.attn_norm, layer.mlp_norm, qkv, out, up, gate, down)


class PackedModernBert:
    """ModernBERT and mmBERT."""

    def __init__(self, model: Any, linear: Maker) -> None:
        config, base = model.config, model.base_model
        self.device, self.dtype = model.device, model.dtype
        self.heads, self.window = config.num_attention_heads, config.sliding_window
        self.embeddings, self.rotary, self.final_norm = base.embeddings, base.rotary_emb, base.final_norm
        self.head = nn.Sequential(model.head, model.decoder)
        # With the two halves of each query and key head interleaved, a rotation is one complex product.
        rows = torch.arange(3 * config.hidden_size, device=self.device).view(3, self.heads, 2, -1)
        interleaved = torch.cat([rows[:2].transpose(2, 3).flatten(), rows[2].flatten()])
        self.layers = [_modernbert_layer(one, interleaved, linear, one is base.layers[-1]) for one in base.layers]

    def _turns(self, positions: Tensor, kind: str) -> Tensor:
        cos, sin = self.rotary(torch.empty(0, device=self.device), positions[None], kind)
        return torch.complex(cos, sin)[0, :, None, : cos.shape[-1] // 2]

    def _rotate_(self, x: Tensor, turns: Tensor) -> Tensor:
        wide = x.float()
        torch.view_as_complex(wide.unflatten(1, (self.heads, -1, 2))).mul_(turns)
        return wide.to(x.dtype)

    def __call__(self, passes: Sequence[Pass]) -> Output:
        batch = Packed(passes, self.heads, self.device, self.dtype)
        x = self.embeddings(input_ids=batch.tokens)
        turns = {kind: self._turns(batch.positions, kind) for kind in {layer.kind for layer in self.layers}}
        for layer in self.layers:
            query, key, value = layer.qkv(layer.attention_norm(x), batch)
            query_turns = key_turns = turns[layer.kind]
            if layer is self.layers[-1]:
                x, query_turns = x[batch.mask_rows], key_turns[batch.mask_rows]
            query, key = self._rotate_(query, query_turns), self._rotate_(key, key_turns)
            window = self.window if layer.kind == "sliding_attention" else None
            x = layer.out.add_to(x, batch.attend(query, key, value, window))
            x = layer.down.add_to(x, layer.up.gated(layer.mlp_norm(x), layer.gate))
        x = self.final_norm(x)
        return Output(x, self.head(x))


# By model type: its class, its backend, and the name of its config's activation.
KNOWN: dict[str, tuple[str, Callable[[Any, Maker], Backend], str]] = {
    "bert": ("BertForMaskedLM", PackedBert, "hidden_act"),
    "camembert": ("CamembertForMaskedLM", PackedBert, "hidden_act"),
    "distilbert": ("DistilBertForMaskedLM", PackedBert, "activation"),
    "modernbert": ("ModernBertForMaskedLM", PackedModernBert, "hidden_activation"),
    "roberta": ("RobertaForMaskedLM", PackedBert, "hidden_act"),
    "xlm-roberta": ("XLMRobertaForMaskedLM", PackedBert, "hidden_act"),
}


def packed_forward(model: Any, _tokenizer: Any, linear: Maker = fastest) -> Backend | None:
    """The fast path, or None for a model that may compute anything else than what is written here.

    It uses the model up. `linear` makes the layers that all tokens pass: those for the masks alone cost little.
    """
    kind, config = type(model), model.config
    if config.model_type not in KNOWN or not kind.__module__.startswith("transformers.models."):
        return None
    name, build, activation = KNOWN[config.model_type]
    rope = getattr(config, "rope_parameters", None) or {}
    usual = (
        kind.__name__ == name
        and getattr(config, activation) == "gelu"
        and getattr(config, "quantization_config", None) is None
        and getattr(config, "is_causal", None) is not True
        and all(parameters["rope_type"] == "default" for parameters in rope.values() if isinstance(parameters, dict))
    )
    if not usual:
        return None
    _with_quick_projection(model)
    return build(model, linear)
