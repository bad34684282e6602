"""One round of message passing, in four kinds under one signature."""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.nn import GCNConv, GINEConv, PNAConv

from gmatch.learned.encoders.base import Structure


def feed_forward(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


class EdgeMatrixLayer(nn.Module):
    """y = LeakyReLU(Wh + b), h'ᵢ = yᵢ + Σⱼ yⱼ E(eᵢⱼ), with E linear in the edge's features."""

    def __init__(self, hidden: int, edge_channels: int, mean_degree: float) -> None:
        super().__init__()
        self.node = nn.Linear(hidden, hidden)
        self.edge_matrices = nn.Linear(hidden, edge_channels * hidden, bias=False)
        # Without this, sums over dense graphs grow by the degree at every layer.
        self.damping = 1 / max(1.0, mean_degree / 2)

    def forward(self, h: Tensor, graphs: Structure) -> Tensor:
        source, target = graphs.edge_index
        y = functional.leaky_relu(self.node(h))
        by_channel = self.edge_matrices(y).unflatten(1, (-1, y.shape[1])).index_select(0, source)
        mix = graphs.edge_attr * (self.damping * graphs.edge_weight[:, None])
        return y.index_add(0, target, (by_channel * mix[:, :, None]).sum(1))


class GINELayer(nn.Module):
    """PyTorch Geometric's GINEConv as a residual block."""

    def __init__(self, hidden: int, edge_channels: int, mean_degree: float) -> None:
        super().__init__()
        update = nn.Sequential(
            nn.Linear(hidden, hidden), nn.LayerNorm(hidden), nn.ReLU(), nn.Linear(hidden, hidden)
        )
        self.conv = GINEConv(update, edge_dim=edge_channels)

    def forward(self, h: Tensor, graphs: Structure) -> Tensor:
        return h + self.conv(h, graphs.edge_index, graphs.edge_attr)


class PNALayer(nn.Module):
    """PyTorch Geometric's PNAConv as a residual block."""

    def __init__(self, hidden: int, edge_channels: int, mean_degree: float) -> None:
        super().__init__()
        # PNAConv reads only averages from its histogram of degrees.
        typical = max(1, round(mean_degree))
        self.conv = PNAConv(
            hidden,
            hidden,
            aggregators=["mean", "min", "max", "std"],
            scalers=["identity", "amplification", "attenuation"],
            deg=functional.one_hot(torch.tensor(typical)),
            edge_dim=edge_channels,
        )
        self.norm = nn.LayerNorm(hidden)

    def forward(self, h: Tensor, graphs: Structure) -> Tensor:
        return h + self.norm(self.conv(h, graphs.edge_index, graphs.edge_attr)).relu()


class GCNLayer(nn.Module):
    """PyTorch Geometric's GCNConv, which reads edge weights but no other edge features."""

    def __init__(self, inputs: int, outputs: int, *, activate: bool = True) -> None:
        super().__init__()
        self.conv = GCNConv(inputs, outputs)
        self.activation = nn.ReLU() if activate else nn.Identity()

    def forward(self, h: Tensor, graphs: Structure) -> Tensor:
        return self.activation(self.conv(h, graphs.edge_index, graphs.edge_weight))


# Each is built from the width, the number of edge channels and the data's mean degree.
LAYERS: dict[str, Callable[[int, int, float], nn.Module]] = {
    "mpnn": EdgeMatrixLayer,
    "gine": GINELayer,
    "pna": PNALayer,
    "gcn": lambda hidden, _edge_channels, _mean_degree: GCNLayer(hidden, hidden),
}
