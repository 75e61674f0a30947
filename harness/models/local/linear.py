"""The fast path's linear layers, which take most of its time."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from . import hardware

TYPICAL_ROWS = 1024  # oneDNN chooses a weight's layout for so many, and takes any number


class Weights(NamedTuple):
    """A linear layer's parameters."""

    weight: Tensor
    bias: Tensor | None

    @classmethod
    def of(cls, *layers: Any) -> "Weights":
        if len(layers) == 1:
            return cls(layers[0].weight, layers[0].bias)
        bias = None if layers[0].bias is None else torch.cat([layer.bias for layer in layers])
        return cls(torch.cat([layer.weight for layer in layers]), bias)

    def rows(self, rows: slice | Tensor) -> "Weights":
        return Weights(self.weight[rows], None if self.bias is None else self.bias[rows])


class Linear:
    """A linear layer together with what follows it, as torch runs that on any device."""

    def __init__(self, weights: Weights) -> None:
        self.weight, self.bias = weights

    def __call__(self, x: Tensor) -> Tensor:
        return functional.linear(x, self.weight, self.bias)

    def gelu(self, x: Tensor) -> Tensor:
        result: Tensor = torch.ops.aten.gelu_(self(x))
        return result

    def gated(self, x: Tensor, gate: Any) -> Tensor:
        """`gate` is a layer of the same class."""
        return self.gelu(x).mul_(gate(x))

    def add_to(self, residual: Tensor, x: Tensor) -> Tensor:
        """May overwrite `residual`."""
        residual.addmm_(x, self.weight.T)
        return residual if self.bias is None else residual.add_(self.bias)


Maker = Callable[[Weights], Linear]


class Fused(Linear):
    """oneDNN's: the weight is laid out once, and what follows is done while the product is still in registers."""

    def __init__(self, weights: Weights) -> None:
        self.weight = torch.ops.mkldnn._reorder_linear_weight(weights.weight.contiguous(), TYPICAL_ROWS)
        self.bias = weights.bias

    def __call__(self, x: Tensor) -> Tensor:
        return _product(x, self.weight, self.bias, "none", [], "")

    def gelu(self, x: Tensor) -> Tensor:
        return _product(x, self.weight, self.bias, "gelu", [], "none")

    def gated(self, x: Tensor, gate: Any) -> Tensor:
        return _combined(x, self.gelu(x), gate.weight, gate.bias, "mul")

    def add_to(self, residual: Tensor, x: Tensor) -> Tensor:
        return _combined(x, residual, self.weight, self.bias, "add")


def _product(*arguments: Any) -> Tensor:
    result: Tensor = torch.ops.mkldnn._linear_pointwise.default(*arguments)
    return result


def _combined(*arguments: Any) -> Tensor:
    # Left to find the overload, torch first reads the bias as a list, a number at a time.
    result: Tensor = torch.ops.mkldnn._linear_pointwise.binary(*arguments)
    return result


def _through_onednn(weight: Tensor) -> bool:
    return weight.is_cpu and hardware.faster_with_onednn(weight.dtype)


def fastest(weights: Weights) -> Linear:
    return Fused(weights) if _through_onednn(weights.weight) else Linear(weights)


def project(projection: Weights, x: Tensor) -> Tensor:
    """The vocabulary projection, for a few rows. As the left operand, its large weight is read once and not copied."""
    if not _through_onednn(projection.weight):
        return functional.linear(x, projection.weight, projection.bias)
    logits = _product(projection.weight, x, None, "none", [], "").T.contiguous()
    return logits if projection.bias is None else logits.add_(projection.bias)
