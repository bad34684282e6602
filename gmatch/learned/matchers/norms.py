"""Learned norms: a difference of embeddings to one non-negative cost for each head."""

from __future__ import annotations

import math

import torch
from torch import Tensor, nn
from torch.nn import functional


class Norm(nn.Module):
    """[..., in_channels] to [..., heads]. Even in its argument, so costs are symmetric."""

    in_channels: int

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.width, self.heads = width, heads
        self.in_channels = width * heads


class L1Norm(Norm):
    def forward(self, difference: Tensor) -> Tensor:
        return difference.abs().unflatten(-1, (self.heads, -1)).sum(-1) * (3 / self.width)


class L2Norm(Norm):
    def forward(self, difference: Tensor) -> Tensor:
        by_head = difference.unflatten(-1, (self.heads, -1))
        return torch.linalg.vector_norm(by_head, dim=-1) * (3 / math.sqrt(self.width))


class MLPNorm(Norm):
    """softplus(MLP(|difference|)). The heads share the hidden layer and project it apart."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__(width, heads)
        self.in_channels = width
        self.hidden = nn.Linear(width, width)
        self.output = nn.Linear(width, heads)

    def forward(self, difference: Tensor) -> Tensor:
        hidden = self.hidden(difference.abs().flatten(0, -2)).relu_()
        return functional.softplus(self.output(hidden)).unflatten(0, difference.shape[:-1])


NORMS: dict[str, type[Norm]] = {"l1": L1Norm, "l2": L2Norm, "mlp": MLPNorm}
