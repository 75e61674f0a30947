"""The fast path for known encoders: no padding, and the last layer computed at the mask alone.

A batch is one matrix with a row for each token. Only attention needs to know where texts end, and it runs on each
stretch of equally long texts as a view of that matrix.
"""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from connectives.harness.scoring.backends.base import Backend, Output
from connectives.harness.scoring.backends.linear import Weights
from connectives.harness.scoring.passes import Pass


class Packed:
    """A batch, as stretches of equally long texts."""

    def __init__(self, passes: Sequence[Pass], device: torch.device) -> None:
        self.ids = [
            torch.tensor([one.ids for one in stretch], device=device)
            for _, stretch in groupby(passes, key=lambda one: len(one.ids))
        ]
        lengths = torch.tensor([len(one.ids) for one in passes])
        self.mask_positions = torch.tensor([one.position for one in passes], device=device)
        self.mask_rows = (lengths.cumsum(0) - lengths).to(device) + self.mask_positions
        self.positions = torch.cat([torch.arange(ids.shape[1], device=device).repeat(len(ids)) for ids in self.ids])

    def attend(self, query: Tensor, key: Tensor, value: Tensor, heads: int, window: int | None = None) -> Tensor:
        """`query` has a row for each token, or one for each text's mask. `window` is how far a token can see."""
        at_masks = len(query) != len(key)
        tokens, texts = [ids.numel() for ids in self.ids], [len(ids) for ids in self.ids]
        stretches = zip(
            self.ids,
            self.mask_positions.split(texts),
            query.split(texts if at_masks else tokens),
            key.split(tokens),
            value.split(tokens),
            strict=True,
        )
        outputs = []
        for ids, masks, *rows in stretches:
            count, length = ids.shape
            q, k, v = (part.unflatten(0, (count, -1)).unflatten(2, (heads, -1)).transpose(1, 2) for part in rows)
            visible = None
            if window is not None and length > window + 1:
                places = torch.arange(length, device=ids.device)
                visible = ((masks.view(-1, 1, 1, 1) if at_masks else places[:, None]) - places).abs() <= window
            attended = functional.scaled_dot_product_attention(q, k, v, attn_mask=visible)
            outputs.append(attended.transpose(1, 2).reshape(-1, query.shape[1]))
        return outputs[0] if len(outputs) == 1 else torch.cat(outputs)


def _gelu_(x: Tensor) -> Tensor:
    result: Tensor = torch.ops.aten.gelu_(x)
    return result


class BertLayer(NamedTuple):
    qkv: Weights
    out: Weights
    attention_norm: nn.Module
    up: Weights
    down: Weights
    norm: nn.Module


def _bert_layer(layer: Any) -> BertLayer:
    attention, output = layer.attention.self, layer.attention.output
    qkv = Weights.of(attention.query, attention.key, attention.value)
    up, down = Weights.of(layer.intermediate.dense), Weights.of(layer.output.dense)
    return BertLayer(qkv, Weights.of(output.dense), output.LayerNorm, up, down, layer.output.LayerNorm)


def _distilbert_layer(layer: Any) -> BertLayer:
    attention = layer.attention
    qkv = Weights.of(attention.q_lin, attention.k_lin, attention.v_lin)
    up, down = Weights.of(layer.ffn.lin1), Weights.of(layer.ffn.lin2)
    return BertLayer(qkv, Weights.of(attention.out_lin), layer.sa_layer_norm, up, down, layer.output_layer_norm)


class PackedBert:
    """BERT, RoBERTa, XLM-R, CamemBERT and DistilBERT."""

    def __init__(self, model: Any) -> None:
        self.device, self.heads = model.device, model.config.num_attention_heads
        self.embeddings = model.base_model.embeddings
        if model.config.model_type == "distilbert":
            self.layers = [_distilbert_layer(layer) for layer in model.base_model.transformer.layer]
            self.head = nn.Sequential(
                model.vocab_transform, model.activation, model.vocab_layer_norm, model.vocab_projector
            )
        else:
            self.layers = [_bert_layer(layer) for layer in model.base_model.encoder.layer]
            self.head = model.cls if model.config.model_type == "bert" else model.lm_head

    def __call__(self, passes: Sequence[Pass]) -> Output:
        batch = Packed(passes, self.device)
        x = torch.cat([self.embeddings(input_ids=ids).flatten(0, 1) for ids in batch.ids])
        width = x.shape[1]
        for layer in self.layers:
            if layer is self.layers[-1]:
                key, value = layer.qkv.rows(slice(width, None))(x).chunk(2, dim=1)
                x = x[batch.mask_rows]
                query = layer.qkv.rows(slice(width))(x)
            else:
                query, key, value = layer.qkv(x).chunk(3, dim=1)
            x = layer.attention_norm(layer.out.add_to(x, batch.attend(query, key, value, self.heads)))
            x = layer.norm(layer.down.add_to(x, _gelu_(layer.up(x))))
        return Output(x, self.head(x))


class ModernBertLayer(NamedTuple):
    kind: str
    attention_norm: nn.Module
    qkv: Weights
    out: Weights
    mlp_norm: nn.Module
    up: Weights
    gate: Weights
    down: Weights


class PackedModernBert:
    """ModernBERT and mmBERT."""

    def __init__(self, model: Any) -> None:
        config, base = model.config, model.base_model
        self.device, self.heads, self.window = model.device, config.num_attention_heads, config.sliding_window
        self.embeddings, self.rotary, self.final_norm = base.embeddings, base.rotary_emb, base.final_norm
        self.head = nn.Sequential(model.head, model.decoder)
        # With the two halves of each query and key head interleaved, a rotation is one complex product.
        rows = torch.arange(3 * config.hidden_size, device=self.device).view(3, self.heads, 2, -1)
        interleaved = torch.cat([rows[:2].transpose(2, 3).flatten(), rows[2].flatten()])
        self.layers = [
            ModernBertLayer(
                layer.attention_type,
                layer.attn_norm,
                Weights.of(layer.attn.Wqkv).rows(interleaved),
                Weights.of(layer.attn.Wo),
                layer.mlp_norm,
                Weights.of(layer.mlp.Wi).rows(slice(config.intermediate_size)),
                Weights.of(layer.mlp.Wi).rows(slice(config.intermediate_size, None)),
                Weights.of(layer.mlp.Wo),
            )
            for layer in base.layers
        ]

    def _turns(self, positions: Tensor, kind: str) -> Tensor:
        cos, sin = self.rotary(torch.empty(0, device=self.device), positions[None], kind)
        return torch.complex(cos, sin)[0, :, None, : cos.shape[-1] // 2]

    def _rotate_(self, x: Tensor, turns: Tensor) -> Tensor:
        wide = x.float()
        torch.view_as_complex(wide.unflatten(1, (self.heads, -1, 2))).mul_(turns)
        return wide.to(x.dtype)

    def __call__(self, passes: Sequence[Pass]) -> Output:
        batch = Packed(passes, self.device)
        x = self.embeddings(input_ids=torch.cat([ids.flatten() for ids in batch.ids]))
        width = x.shape[1]
        turns = {kind: self._turns(batch.positions, kind) for kind in {layer.kind for layer in self.layers}}
        for layer in self.layers:
            normed, key_turns = layer.attention_norm(x), turns[layer.kind]
            if layer is self.layers[-1]:
                key, value = layer.qkv.rows(slice(width, None))(normed).chunk(2, dim=1)
                x, query_turns = x[batch.mask_rows], key_turns[batch.mask_rows]
                query = layer.qkv.rows(slice(width))(normed[batch.mask_rows])
            else:
                (query, key, value), query_turns = layer.qkv(normed).chunk(3, dim=1), key_turns
            query, key = self._rotate_(query, query_turns), self._rotate_(key, key_turns)
            window = self.window if layer.kind == "sliding_attention" else None
            normed = layer.mlp_norm(layer.out.add_to(x, batch.attend(query, key, value, self.heads, window)))
            layer.down.add_to(x, _gelu_(layer.up(normed)).mul_(layer.gate(normed)))
        x = self.final_norm(x)
        return Output(x, self.head(x))


# Each class, with the name of its config's activation.
_KNOWN: dict[str, tuple[Callable[[Any], Backend], str]] = {
    "BertForMaskedLM": (PackedBert, "hidden_act"),
    "CamembertForMaskedLM": (PackedBert, "hidden_act"),
    "DistilBertForMaskedLM": (PackedBert, "activation"),
    "ModernBertForMaskedLM": (PackedModernBert, "hidden_activation"),
    "RobertaForMaskedLM": (PackedBert, "hidden_act"),
    "XLMRobertaForMaskedLM": (PackedBert, "hidden_act"),
}


def packed_forward(model: Any, _tokenizer: Any) -> Backend | None:
    """The fast path, or None for a model that may compute anything else than what is written here."""
    kind, config = type(model), model.config
    if kind.__name__ not in _KNOWN or not kind.__module__.startswith("transformers.models."):
        return None
    build, activation = _KNOWN[kind.__name__]
    rope = getattr(config, "rope_parameters", None) or {}
    usual = (
        getattr(config, activation) == "gelu"
        and getattr(config, "quantization_config", None) is None
        and getattr(config, "is_causal", None) is not True
        and all(parameters["rope_type"] == "default" for parameters in rope.values() if isinstance(parameters, dict))
    )
    return build(model) if usual else None
