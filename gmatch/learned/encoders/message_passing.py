"""Stacks of message-passing layers, with every layer's output joined."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.nn import LayerNorm
from torch_geometric.utils import scatter

from gmatch.learned.encoders.base import Encoder, Structure
from gmatch.learned.encoders.layers import LAYERS, GCNLayer
from gmatch.learned.options import check_counts


class _Stack(Encoder):
    """The input layer's output and every later one, side by side."""

    kind: ClassVar[str]

    def __init__(
        self,
        in_channels: int,
        edge_channels: int = 0,
        *,
        hidden: int = 32,
        layers: int = 3,
        walks: int = 0,
        eigenvectors: int = 0,
        mean_degree: float = 2.0,
    ) -> None:
        super().__init__(in_channels, edge_channels, hidden, walks, eigenvectors)
        check_counts(0, layers=layers)
        self.widths = (hidden,) * (layers + 1)
        self.layers = nn.ModuleList(self.make_layer(hidden, mean_degree) for _ in range(layers))

    def make_layer(self, hidden: int, mean_degree: float) -> nn.Module:
        """Build one layer of the stack.

        Args:
            hidden, mean_degree: As given to the encoder.

        Returns:
            A module from the nodes' states and the batch's structure to new states.
        """
        return LAYERS[self.kind](hidden, self.edge_channels, mean_degree)

    def encode(self, h: Tensor, graphs: Structure) -> Tensor:
        outputs = [h]
        for layer in self.layers:
            outputs.append(layer(outputs[-1], graphs))
        return torch.cat(outputs, 1)


class MPNN(_Stack):
    """Message passing with one matrix per edge type (Pitz; Gasteiger et al. 2021).

    Args:
        in_channels, edge_channels: The numbers of node and of edge features. Either may be 0.
        hidden: The width of each layer.
        layers: How many follow the input layer. The output has them all, side by side.
        walks: The steps of `random_walk_encoding` to add to the input.
        eigenvectors: The columns of `laplacian_encoding` to add, with random signs in training.
        mean_degree: Of the graphs to come. It scales the messages.

    Raises:
        TypeError: A size is no integer.
        ValueError: A size is negative, or `hidden` is 0.

    Example:
        >>> MPNN(5, hidden=8, layers=2)(torch.ones(2, 5), torch.tensor([[0, 1], [1, 0]])).shape
        torch.Size([2, 24])
    """

    kind = "mpnn"


class GINE(_Stack):
    """Graph isomorphism network with edge features (Hu et al. 2020).

    Args:
        in_channels, edge_channels, hidden, layers, walks, eigenvectors: As in `MPNN`.
        mean_degree: Ignored.

    Raises:
        TypeError, ValueError: As in `MPNN`.
    """

    kind = "gine"


class PNA(_Stack):
    """Principal neighbourhood aggregation (Corso et al. 2020).

    Args:
        in_channels, edge_channels, hidden, layers, walks, eigenvectors, mean_degree: As in `MPNN`.

    Raises:
        TypeError, ValueError: As in `MPNN`.
    """

    kind = "pna"


class _LaplacianLayer(nn.Module):
    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.smoothed = nn.Linear(hidden, hidden, bias=False)
        self.own = nn.Linear(hidden, hidden)
        self.standardise = LayerNorm(hidden, affine=False, mode="graph")

    def forward(self, h: Tensor, graphs: Structure) -> Tensor:
        source, target = graphs.edge_index
        degree = scatter(graphs.edge_weight, target, dim_size=len(h))
        scale = degree.masked_fill(degree == 0, torch.inf).rsqrt()
        weight = scale[source] * graphs.edge_weight * scale[target]
        messages = -weight[:, None] * h.index_select(0, source)
        product = (h * (degree > 0)[:, None]).index_add(0, target, messages)
        h = functional.softplus(self.smoothed(product) + self.own(h))
        return self.standardise(h, graphs.batch)


class LaplacianNetwork(_Stack):
    """softplus(L X W₁ + X W₂ + b), standardised per graph, as in AtomicGraphNets.jl.

    L is the normalised Laplacian of `edge_weight`; other edge features are not read.

    Args:
        in_channels, edge_channels, hidden, layers, walks, eigenvectors: As in `MPNN`.
        mean_degree: Ignored.

    Raises:
        TypeError, ValueError: As in `MPNN`.
    """

    def make_layer(self, hidden: int, mean_degree: float) -> nn.Module:
        return _LaplacianLayer(hidden)


class GCN(Encoder):
    """Graph convolutions (Kipf and Welling 2017), by default at SimGNN's widths.

    It reads `edge_weight`, and no other edge features.

    Args:
        in_channels, edge_channels, walks, eigenvectors: As in `MPNN`.
        widths: One for each layer. The output has them all, side by side.

    Raises:
        TypeError, ValueError: As in `MPNN`, or `widths` is no list of positive integers.
    """

    def __init__(
        self,
        in_channels: int,
        edge_channels: int = 0,
        *,
        widths: Sequence[int] = (128, 64, 32),
        walks: int = 0,
        eigenvectors: int = 0,
    ) -> None:
        if not isinstance(widths, Sequence) or not widths:
            raise ValueError(f"widths must list the width of each layer, not {widths!r}")
        for width in widths:
            check_counts(widths=width)
        super().__init__(in_channels, edge_channels, widths[0], walks, eigenvectors)
        self.widths = tuple(widths)
        self.layers = nn.ModuleList(
            GCNLayer(inputs, outputs, activate=depth < len(widths))
            for depth, (inputs, outputs) in enumerate(itertools.pairwise([widths[0], *widths]), 1)
        )

    def encode(self, h: Tensor, graphs: Structure) -> Tensor:
        outputs = []
        for layer in self.layers:
            h = layer(h, graphs)
            outputs.append(h)
        return torch.cat(outputs, 1)
