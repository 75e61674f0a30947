"""The fast path for known encoders: no padding, and the last layer computed at the mask alone."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from connectives.harness.scoring.backends.base import Backend, Output
from connectives.harness.scoring.backends.linear import Linear, Weights, fastest, project
from connectives.harness.scoring.backends.packed_batch import Packed
from connectives.harness.scoring.passes import Pass

Maker = Callable[[Weights], Linear]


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
