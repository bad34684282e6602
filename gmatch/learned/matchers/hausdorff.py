"""The soft Hausdorff, or Chamfer, distance between node embeddings (Riba et al. 2018)."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from gmatch.learned.inputs.batch import GraphBatch
from gmatch.learned.matchers.base import Context, Matcher, Prediction, Want, pair_mask
from gmatch.learned.options import check_counts


class Hausdorff(Matcher):
    """(Σₐ min_b ‖a - b‖ + Σ_b minₐ ‖a - b‖) / (n + m) is the distance per node.

    Against an empty graph, a node's nearest neighbour is the origin.
    """

    symmetric = True

    def __init__(self, context: Context, *, width: int = 32) -> None:
        super().__init__()
        check_counts(width=width)
        self.project = nn.Linear(sum(context.widths), width)

    def prepare(self, graphs: GraphBatch) -> Tensor:
        return self.project(graphs.x)

    def forward(self, graphs: GraphBatch, first: Tensor, second: Tensor, want: Want) -> Prediction:
        z = graphs.padded(graphs.x)
        a, b = z.index_select(0, first), z.index_select(0, second)
        distances = torch.linalg.vector_norm(a[:, :, None] - b[:, None], dim=3)
        distances = distances.masked_fill(~pair_mask(graphs, first, second), torch.inf)

        def total(nearest: Tensor, nodes: Tensor) -> Tensor:
            # Padding has no neighbour either, and lies at the origin.
            to_origin = torch.linalg.vector_norm(nodes, dim=2)
            return torch.where(nearest.isinf(), to_origin, nearest).sum(1)

        return Prediction((total(distances.min(2)[0], a) + total(distances.min(1)[0], b)) / 2)
