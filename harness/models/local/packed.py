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

from ..passes import Pass
from . import hardware
from .architectures import label_order, max_length
from .linear import Linear, Maker, Weights, fastest, project
from .vocabulary import Backend, Output

_STEP = 16  # floats in a vector register: torch's softmax is several times slower on any other length
_SHORT = 96  # beyond this, the fused kernel's cost for each head and text no longer counts


class Relative(NamedTuple):
    """DeBERTa's keys and queries for each distance between two tokens, as (heads, distances, width of a head)."""

    keys: Tensor
    queries: Tensor
    rows: Tensor
    """Their row for each distance, from the most negative to the most positive."""

    def scores(self, query: Tensor, key: Tensor) -> Tensor:
        """What the distances add to `query @ key.mT`. Both are (texts, heads, their first tokens, width of a head)."""
        zero = len(self.rows) // 2
        rows = self.rows[zero - key.shape[2] + 1 : zero + query.shape[2]]
        return _by_distance(query, self.keys[:, rows.flip(0)]) + _by_distance(key, self.queries[:, rows]).mT


def _by_distance(x: Tensor, table: Tensor) -> Tensor:
    """Multiply each token by the table, and shift each row of the product one further, which takes no copy."""
    product = torch.einsum("thnw,hdw->thnd", x, table)
    (*outer, tokens, distances), (*strides, down, across) = product.shape, product.stride()
    shape = (*outer, tokens, distances - tokens + 1)
    return product.as_strided(shape, (*strides, down - across, across), (tokens - 1) * across)


def _scale(query: Tensor, relative: Relative | None) -> float:
    return float((query.shape[-1] * (1 if relative is None else 3)) ** -0.5)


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

    def attend(
        self, query: Tensor, key: Tensor, value: Tensor, at_masks: bool, window: int | None, relative: Relative | None
    ) -> Tensor:
        """Each has the shape (rows, heads, width of a head), and so has the result."""
        q, k, v = (part.unflatten(0, (self.texts, -1)).transpose(1, 2) for part in (query, key, value))
        scale = _scale(q, relative)
        mask = self.visible(at_masks, window) if relative is None else relative.scores(q, k).mul_(scale)
        return (
            functional.scaled_dot_product_attention(q, k, v, attn_mask=mask, scale=scale).transpose(1, 2).flatten(0, 1)
        )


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

    def attend(
        self, query: Tensor, key: Tensor, value: Tensor, at_masks: bool, window: int | None, relative: Relative | None
    ) -> Tensor:
        q, k = query[:, :, None] if at_masks else self._by_head(query), self._by_head(key)
        scores = q @ k.mT if relative is None else (q @ k.mT).add_(relative.scores(q, k))
        torch.add(self._bias(at_masks, window, scores.dtype), scores, alpha=_scale(q, relative), out=scores)
        attended = (scores.softmax(-1) @ self._by_head(value)).flatten(0, 2)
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

    def attend(
        self, query: Tensor, key: Tensor, value: Tensor, window: int | None = None, relative: Relative | None = None
    ) -> Tensor:
        """`query` has a row for each token, or one for each text's mask. `window` is how far a token can see."""
        at_masks = len(query) != len(key)
        tokens, texts = [one.tokens for one in self.stretches], [one.texts for one in self.stretches]
        q, k, v = (part.unflatten(1, (self.heads, -1)) for part in (query, key, value))
        split = zip(q.split(texts if at_masks else tokens), k.split(tokens), v.split(tokens), strict=True)
        parts = zip(self.stretches, split, strict=True)
        outputs = [stretch.attend(*own, at_masks, window, relative) for stretch, own in parts]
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
    relative: Relative | None


def _bert_layer(layer: Any, linear: Maker, last: bool, relative: Relative | None = None) -> BertLayer:
    if hasattr(layer, "ffn"):  # DistilBERT
        attention = layer.attention
        qkv: tuple[Any, ...] = attention.q_lin, attention.k_lin, attention.v_lin
        rest = attention.out_lin, layer.ffn.lin1, layer.ffn.lin2
        norms = layer.sa_layer_norm, layer.output_layer_norm
    else:
        attention, output = layer.attention.self, layer.attention.output
        qkv = tuple(getattr(attention, f"{name}_proj" if relative else name) for name in ("query", "key", "value"))
        rest = output.dense, layer.intermediate.dense, layer.output.dense
        norms = output.LayerNorm, layer.output.LayerNorm
    out, up, down = ((fastest if last else linear)(_taken(one)) for one in rest)
    return BertLayer(Attention.of(_taken(*qkv), linear, last), out, up, down, *norms, relative)


class PackedBert:
    """BERT and its kin. `head` turns the vectors at the masks into logits."""

    def __init__(self, model: Any, layers: list[BertLayer], head: Callable[[Tensor], Tensor]) -> None:
        self.device, self.dtype, self.heads = model.device, model.dtype, model.config.num_attention_heads
        self.embeddings, self.layers, self.head = model.base_model.embeddings, layers, head

    def __call__(self, passes: Sequence[Pass]) -> Output:
        batch = Packed(passes, self.heads, self.device, self.dtype)
        x = torch.cat([self.embeddings(input_ids=ids).flatten(0, 1) for ids in batch.ids])
        for layer in self.layers:
            query, key, value = layer.qkv(x, batch)
            if layer is self.layers[-1]:
                x = x[batch.mask_rows]
            x = layer.attention_norm(layer.out.add_to(x, batch.attend(query, key, value, relative=layer.relative)))
            x = layer.norm(layer.down.add_to(x, layer.up.gelu(x)))
        return Output(x, self.head(x))


def _masked_bert(model: Any, linear: Maker) -> PackedBert:
    """BERT, RoBERTa, XLM-R, CamemBERT and DistilBERT."""
    if model.config.model_type == "distilbert":
        layers = model.base_model.transformer.layer
        head = nn.Sequential(model.vocab_transform, model.activation, model.vocab_layer_norm, model.vocab_projector)
    else:
        layers, head = model.base_model.encoder.layer, model.cls if model.config.model_type == "bert" else model.lm_head
    return PackedBert(model, [_bert_layer(layer, linear, layer is layers[-1]) for layer in layers], head)


def _relative(encoder: Any, attention: Any, longest: int) -> Relative:
    table = encoder.get_rel_embedding()
    ahead = encoder.get_rel_pos(table.new_empty(1, _padded(longest), 0))[0, :, 0]
    rows = (torch.cat([-ahead[1:].flip(0), ahead]) + len(table) // 2).clamp(0, len(table) - 1)
    keys, queries = (
        fastest(Weights.of(one))(table).unflatten(1, (attention.num_attention_heads, -1)).transpose(0, 1)
        for one in (attention.key_proj, attention.query_proj)
    )
    return Relative(keys, queries, rows)


def packed_classifier(model: Any, tokenizer: Any) -> Backend | None:
    """The fast path for entailment with DeBERTa-v3, RoBERTa or XLM-R, which classify a pair by its first token."""
    config, deberta = model.config, model.config.model_type == "deberta-v2"
    usual = config.model_type in ("roberta", "xlm-roberta") or (
        deberta
        and config.relative_attention
        and getattr(config, "share_att_key", False)
        and sorted(config.pos_att_type or ()) == ["c2p", "p2c"]
        and model.base_model.encoder.conv is None
    )
    if not (usual and config.type_vocab_size < 2 and _is_stock(model, "hidden_act")):
        return None
    encoder, longest, columns = model.base_model.encoder, max_length(config, tokenizer), [*label_order(config).values()]
    layers = [
        _bert_layer(
            one, fastest, one is encoder.layer[-1], _relative(encoder, one.attention.self, longest) if deberta else None
        )
        for one in encoder.layer
    ]
    head = nn.Sequential(model.pooler, model.classifier) if deberta else model.classifier
    return PackedBert(model, layers, lambda x: head(x[:, None])[:, columns])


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
    "bert": ("BertForMaskedLM", _masked_bert, "hidden_act"),
    "camembert": ("CamembertForMaskedLM", _masked_bert, "hidden_act"),
    "distilbert": ("DistilBertForMaskedLM", _masked_bert, "activation"),
    "modernbert": ("ModernBertForMaskedLM", PackedModernBert, "hidden_activation"),
    "roberta": ("RobertaForMaskedLM", _masked_bert, "hidden_act"),
    "xlm-roberta": ("XLMRobertaForMaskedLM", _masked_bert, "hidden_act"),
}


def packed_forward(model: Any, _tokenizer: Any, linear: Maker = fastest) -> Backend | None:
    """The fast path, or None for a model that may compute anything else than what is written here.

    It uses the model up. `linear` makes the layers that all tokens pass: those for the masks alone cost little.
    """
    if model.config.model_type not in KNOWN:
        return None
    name, build, activation = KNOWN[model.config.model_type]
    if type(model).__name__ != name or not _is_stock(model, activation):
        return None
    _with_quick_projection(model)
    return build(model, linear)


def _is_stock(model: Any, activation: str) -> bool:
    """Whether it has transformers' own code, and the settings that the fast path assumes."""
    config, rope = model.config, getattr(model.config, "rope_parameters", None) or {}
    return (
        type(model).__module__.startswith("transformers.models.")
        and getattr(config, activation) == "gelu"
        and getattr(config, "quantization_config", None) is None
        and getattr(config, "is_causal", None) is not True
        and not getattr(config, "is_decoder", False)
        and all(parameters["rope_type"] == "default" for parameters in rope.values() if isinstance(parameters, dict))
    )
