"""The fast path's linear layers, which take about 90% of its time."""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from connectives.harness.scoring import hardware


def _through_onednn(x: Tensor) -> bool:
    return x.is_cpu and x.dtype == torch.float32 and hardware.faster_with_onednn()


class Weights(NamedTuple):
    """A linear layer."""

    weight: Tensor
    bias: Tensor | None

    @classmethod
    def of(cls, *layers: Any) -> "Weights":
        if len(layers) == 1:
            return cls(layers[0].weight, layers[0].bias)
        return cls(torch.cat([layer.weight for layer in layers]), torch.cat([layer.bias for layer in layers]))

    def rows(self, rows: slice | Tensor) -> "Weights":
        return Weights(self.weight[rows], None if self.bias is None else self.bias[rows])

    def __call__(self, x: Tensor) -> Tensor:
        if _through_onednn(x):
            return functional.linear(x.to_mkldnn(), self.weight, self.bias).to_dense()
        return functional.linear(x, self.weight, self.bias)

    def add_to(self, residual: Tensor, x: Tensor) -> Tensor:
        if _through_onednn(x):
            return residual.add_(self(x))
        residual.addmm_(x, self.weight.T)
        return residual if self.bias is None else residual.add_(self.bias)
