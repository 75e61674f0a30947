"""The packed encoders with their weight multiplications in 8-bit integers, and no calibration data.

A few channels of an encoder's activations are far larger than the rest, and would take all of a token's 8 bits. So
activations and weights are first rotated by the same block Hadamard matrix, which leaves their product as it was and
spreads each outlier over its block. Then each token and each output channel gets a scale of its own.
"""

import logging
from functools import cache
from typing import Any, NamedTuple

import torch
from torch import Tensor

from connectives.errors import InputError
from . import hardware
from .architectures import MASKED
from .linear import TYPICAL_ROWS, Linear, Weights, fastest
from .packed import KNOWN, packed_forward
from .vocabulary import Backend

log = logging.getLogger(__name__)

_BLOCKS = (64, 16, 4, 1)
_LARGEST = 126  # not 127: a scale that bfloat16 rounded down must not carry a value over the top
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


def _quantise(x: Tensor, rotation: Linear) -> Quantised:
    rotated = rotation(x.reshape(-1, len(rotation.weight))).view(x.shape)
    # Floats with no sign are in the order of their bits, and torch finds the largest integer several times sooner.
    largest = rotated.abs().view(_SAME_SIZE[x.dtype]).amax(1, keepdim=True).view(x.dtype)
    scales = largest.div_(_LARGEST).clamp_min_(torch.finfo(x.dtype).tiny)
    signed = rotated.div_(scales).round_().to(torch.int8)
    return Quantised(signed.view(torch.uint8).bitwise_xor_(_ZERO), scales)


class Int8(Linear):
    """For any CPU: the integers are multiplied as floats, which gives the same scores and saves only memory."""

    def __init__(self, weights: Weights) -> None:
        hadamard = _hadamard(weights.weight.shape[1])
        self.rotation = fastest(Weights(hadamard.to(weights.weight.dtype), None))
        integers, scales = _quantise(weights.weight.float(), fastest(Weights(hadamard, None)))
        self.weight = integers.bitwise_xor_(_ZERO).view(torch.int8)
        self.scales, self.bias = scales.flatten(), weights.bias

    def multiply(self, integers: Tensor, dtype: torch.dtype) -> Tensor:
        return (integers.float().sub_(_ZERO) @ self.weight.float().T).mul_(self.scales).to(dtype)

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


class NativeInt8(Int8):
    """For a CPU with VNNI or AMX, through oneDNN."""

    def __init__(self, weights: Weights) -> None:
        super().__init__(weights)
        self.zeros = torch.zeros(len(self.weight), dtype=torch.int64)
        self.weight = torch.ops.onednn.qlinear_prepack(self.weight, [TYPICAL_ROWS, self.weight.shape[1]])

    def multiply(self, integers: Tensor, dtype: torch.dtype) -> Tensor:
        product: Tensor = torch.ops.onednn.qlinear_pointwise.default(
            integers, 1.0, _ZERO, self.weight, self.scales, self.zeros, None, 1.0, 0, dtype, "none", [], ""
        )
        return product


@cache
def native_is_exact() -> bool:
    """Without VNNI, which a setting can turn off, oneDNN adds pairs of products in 16 bits, and they saturate."""
    weights, largest = Weights(torch.ones(64, 64), None), torch.full((64, 64), 255, dtype=torch.uint8)
    try:
        product = NativeInt8(weights).multiply(largest, torch.float32)
    except (AttributeError, RuntimeError):  # a build of torch without these operators
        return False
    return torch.allclose(product, Int8(weights).multiply(largest, torch.float32))


def is_native() -> bool:
    return hardware.fast_at_int8() and native_is_exact()


def check_int8(checkpoint: Any) -> None:
    """Refuse or warn before any weight is downloaded."""
    if checkpoint.family != MASKED or checkpoint.config.model_type not in KNOWN:
        raise _refusal(checkpoint.name)
    if checkpoint.base or checkpoint.device_map:
        raise InputError('int8 works with neither an adapter nor `device_map=`. Use `dtype="auto"`.')
    if not is_native():
        log.warning("This CPU has neither VNNI nor AMX in use, so int8 will not be faster than float32.")


def int8_forward(model: Any, name: str) -> Backend:
    if (backend := packed_forward(model, None, NativeInt8 if is_native() else Int8)) is None:
        raise _refusal(name)
    return backend


def _refusal(name: str) -> InputError:
    return InputError(
        f"{name} cannot run in int8, which is for BERT, RoBERTa, XLM-R, CamemBERT, DistilBERT and ModernBERT as masked "
        'models with their usual layers. Use `dtype="auto"`.'
    )
