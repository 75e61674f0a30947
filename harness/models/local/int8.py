"""The packed encoders with their weight multiplications in 8-bit integers, and no calibration data.

A few channels of an encoder's activations are far larger than the rest, and would take all of a token's 8 bits. So
activations and weights are first rotated by the same block Hadamard matrix, which leaves their product as it was and
spreads each outlier over its block. Then each token and each output channel gets a scale of its own.

Without VNNI, oneDNN adds pairs of products in 16 bits. The weights then get seven bits, so that no pair can saturate.
"""

from functools import cache, partial
from typing import Any, NamedTuple

import torch
from torch import Tensor

from connectives.errors import InputError
from . import hardware
from .architectures import MASKED
from .linear import TYPICAL_ROWS, Linear, Weights, fastest
from .packed import KNOWN, packed_forward
from .vocabulary import Backend

_BLOCKS = (64, 16, 4, 1)
_LARGEST = 126  # not 127: a scale that bfloat16 rounded down must not carry a value over the top
_SEVEN_BITS = 63  # 2 * 255 * 63 is below 2**15
_ZERO = 128
_SAME_SIZE = {torch.float32: torch.int32, torch.bfloat16: torch.int16}


def _hadamard(width: int) -> Tensor:
    """Orthogonal, for the largest block that divides `width`.

    Its rows have equal sums. The usual one would gather the mean of a block, which GELU makes positive, in one channel.
    """
    block = next(size for size in _BLOCKS if width % size == 0)
    matrix = torch.ones(1, 1)
    while len(matrix) < block:
        matrix = torch.kron(matrix, 0.5 - torch.eye(4))
    return matrix


class Quantised(NamedTuple):
    integers: Tensor
    """Unsigned, with 128 for zero. For signed ones, oneDNN takes its reference kernel on some CPUs."""
    scales: Tensor
    """A column, with one for each row."""


def _quantise(x: Tensor, rotation: Linear, limit: int = _LARGEST) -> Quantised:
    rotated = rotation(x.reshape(-1, len(rotation.weight))).view(x.shape)
    # Floats with no sign are in the order of their bits, and torch finds the largest integer several times sooner.
    largest = rotated.abs().view(_SAME_SIZE[x.dtype]).amax(1, keepdim=True).view(x.dtype)
    scales = largest.div_(limit).clamp_min_(torch.finfo(x.dtype).tiny)
    signed = rotated.div_(scales).round_().to(torch.int8)
    return Quantised(signed.view(torch.uint8).bitwise_xor_(_ZERO), scales)


class Int8(Linear):
    """A layer that oneDNN multiplies in integers. `limit` is the largest integer of a weight."""

    def __init__(self, weights: Weights, limit: int) -> None:
        hadamard = _hadamard(weights.weight.shape[1])
        self.rotation = fastest(Weights(hadamard.to(weights.weight.dtype), None))
        integers, scales = _quantise(weights.weight.float(), fastest(Weights(hadamard, None)), limit)
        signed = integers.bitwise_xor_(_ZERO).view(torch.int8)
        self.weight = torch.ops.onednn.qlinear_prepack(signed, [TYPICAL_ROWS, signed.shape[1]])
        self.scales, self.bias = scales.flatten(), weights.bias
        self.zeros = torch.zeros(len(signed), dtype=torch.int64)

    def multiply(self, integers: Tensor, dtype: torch.dtype) -> Tensor:
        product: Tensor = torch.ops.onednn.qlinear_pointwise.default(
            integers, 1.0, _ZERO, self.weight, self.scales, self.zeros, None, 1.0, 0, dtype, "none", [], ""
        )
        return product

    def _apply(self, x: Quantised) -> Tensor:
        product = self.multiply(x.integers, x.scales.dtype)
        return product.mul_(x.scales) if self.bias is None else torch.addcmul(self.bias, product, x.scales, out=product)

    def __call__(self, x: Tensor) -> Tensor:
        return self._apply(_quantise(x, self.rotation))

    def gated(self, x: Tensor, gate: Any) -> Tensor:
        shared = _quantise(x, self.rotation)
        result: Tensor = torch.ops.aten.gelu_(self._apply(shared)).mul_(gate._apply(shared))
        return result

    def add_to(self, residual: Tensor, x: Tensor) -> Tensor:
        integers, scales = _quantise(x, self.rotation)
        residual.addcmul_(self.multiply(integers, x.dtype), scales)
        return residual if self.bias is None else residual.add_(self.bias)


@cache
def weight_limit() -> int:
    """Give the largest integer that a weight may have. A setting can turn VNNI off, so the kernel is tried too."""
    largest = torch.full((64, 64), 255, dtype=torch.uint8)
    product = Int8(Weights(torch.ones(64, 64), None), _LARGEST).multiply(largest, torch.float32)
    is_exact = torch.allclose(product, torch.tensor(64.0 * (255 - _ZERO)))
    return _LARGEST if is_exact and hardware.has_vnni() else _SEVEN_BITS


def check_int8(checkpoint: Any) -> None:
    """Refuse before any weight is downloaded."""
    if checkpoint.family != MASKED or checkpoint.config.model_type not in KNOWN:
        raise refusal(checkpoint.name)
    if checkpoint.base or checkpoint.device_map:
        raise InputError('int8 works with neither an adapter nor `device_map=`. Use `dtype="auto"`.')


def int8_forward(model: Any, tokenizer: Any) -> Backend | None:
    return packed_forward(model, tokenizer, partial(Int8, limit=weight_limit()))


def refusal(name: str, fault: str | None = None) -> InputError:
    """`fault` says how the check on loading failed."""
    usual = "is for BERT, RoBERTa, XLM-R, CamemBERT, DistilBERT and ModernBERT as masked models with their usual layers"
    return InputError(f'{name} cannot run in int8, which {fault or usual}. Use `dtype="auto"`.')
