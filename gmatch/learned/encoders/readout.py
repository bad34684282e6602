"""An encoder as a model of graph or node properties."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch_geometric.utils import scatter

from gmatch.learned.encoders.base import Encoder
from gmatch.learned.encoders.layers import feed_forward
from gmatch.learned.options import choose


class Predictor(nn.Module):
    """An encoder, a readout and a small MLP, to predict properties of graphs or of nodes.

    Args:
        encoder: An instance of one of the encoders.
        out_channels: The number of outputs.
        readout: "sum", "mean" or "cls" for a row per graph, or "node" for a row per node.
            "cls" adds a learned node to each graph, which hears every node and which none hears
            along an edge, and reads the result there.
        hidden: The width of the MLP.

    Raises:
        ValueError: The readout is unknown.

    Example:
        >>> from gmatch.learned.encoders import GINE
        >>> Predictor(GINE(5), 3)(torch.ones(2, 5), torch.tensor([[0, 1], [1, 0]])).shape
        torch.Size([1, 3])
    """

    def __init__(
        self, encoder: Encoder, out_channels: int, *, readout: str = "sum", hidden: int = 64
    ) -> None:
        super().__init__()
        choose("readout", readout, dict.fromkeys(["sum", "mean", "cls", "node"]))
        self.encoder, self.readout = encoder, readout
        self.head = feed_forward(encoder.out_channels, hidden, out_channels)
        if readout == "cls":
            self.cls_node = nn.Parameter(torch.randn(encoder.in_channels))
            self.cls_edge = nn.Parameter(torch.randn(encoder.edge_channels))

    def forward(
        self,
        x: Tensor,
        edge_index: Tensor,
        edge_attr: Tensor | None = None,
        batch: Tensor | None = None,
        edge_weight: Tensor | None = None,
        num_graphs: int | None = None,
    ) -> Tensor:
        """Predict for a batch of graphs.

        Args:
            x, edge_index, edge_attr, batch, edge_weight: As for the encoder.
            num_graphs: Needed only when the batch ends in empty graphs.

        Returns:
            A row of `out_channels` for each graph, or for each node.

        Raises:
            ValueError: As for the encoder.
        """
        if batch is None:
            batch = edge_index.new_zeros(len(x))
        if num_graphs is None:
            num_graphs = int(batch[-1]) + 1 if len(batch) else 1
        if self.readout == "cls":
            return self.head(self._at_cls(x, edge_index, edge_attr, batch, edge_weight, num_graphs))
        h = self.encoder(x, edge_index, edge_attr, batch, edge_weight)
        if self.readout != "node":
            h = scatter(h, batch, dim_size=num_graphs, reduce=self.readout)
        return self.head(h)

    def _at_cls(
        self,
        x: Tensor,
        edge_index: Tensor,
        edge_attr: Tensor | None,
        batch: Tensor,
        edge_weight: Tensor | None,
        num_graphs: int,
    ) -> Tensor:
        sizes = torch.bincount(batch, minlength=num_graphs) + 1
        cls = sizes.cumsum(0) - 1  # Each graph's last node.
        moved = torch.arange(len(x), device=x.device) + batch
        ones = x.new_ones(edge_index.shape[1])
        if edge_attr is None or edge_attr.shape[1] == 0:
            edge_attr = ones[:, None]
        h = self.encoder(
            self.cls_node.repeat(len(x) + num_graphs, 1).index_copy(0, moved, x),
            torch.cat([moved[edge_index], torch.stack([moved, cls[batch]])], 1),
            torch.cat([edge_attr, self.cls_edge.expand(len(x), -1)]),
            torch.repeat_interleave(sizes),
            torch.cat([ones if edge_weight is None else edge_weight, x.new_ones(len(x))]),
        )
        return h[cls]
