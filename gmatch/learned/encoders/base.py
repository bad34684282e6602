"""What every encoder shares: its signature, its input layer and the positional encodings."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor, nn

from gmatch.learned.encoders.positions import laplacian_encoding, random_walk_encoding
from gmatch.learned.options import check_counts

# Return probabilities differ by tenths; this brings them to the scale of a one-hot label.
_WALK_SCALE = 3.0


class Structure(NamedTuple):
    """A batch of graphs without its node features."""

    edge_index: Tensor
    edge_attr: Tensor
    edge_weight: Tensor
    batch: Tensor


class Encoder(nn.Module):
    """Node features to node embeddings. A subclass sets `widths` and writes `encode`."""

    widths: tuple[int, ...]
    """The width of each layer's share of the output, first layer first."""

    def __init__(
        self, in_channels: int, edge_channels: int, hidden: int, walks: int, eigenvectors: int
    ) -> None:
        super().__init__()
        check_counts(hidden=hidden)
        check_counts(
            0,
            in_channels=in_channels,
            edge_channels=edge_channels,
            walks=walks,
            eigenvectors=eigenvectors,
        )
        self.in_channels, self.edge_channels = in_channels, max(1, edge_channels)
        self.walks, self.eigenvectors = walks, eigenvectors
        self.input = nn.Linear(max(1, in_channels) + walks + eigenvectors, hidden)

    @property
    def out_channels(self) -> int:
        """The width of a node's embedding."""
        return sum(self.widths)

    @property
    def is_dense(self) -> bool:
        """Whether memory grows with the square of a graph's size."""
        return bool(self.eigenvectors)

    def forward(
        self,
        x: Tensor,
        edge_index: Tensor,
        edge_attr: Tensor | None = None,
        batch: Tensor | None = None,
        edge_weight: Tensor | None = None,
    ) -> Tensor:
        """Embed the nodes of a batch of graphs, given as in PyTorch Geometric.

        Args:
            x: Node features, `[nodes, in_channels]`. There may be no columns.
            edge_index: Sources and targets, `[2, edges]`.
            edge_attr: Edge features, `[edges, edge_channels]`.
            batch: Each node's graph, in ascending order. By default there is one graph.
            edge_weight: A weight for each edge. By default 1.

        Returns:
            The embeddings, `[nodes, out_channels]`.

        Raises:
            ValueError: The numbers of channels are not those that the encoder was built for.
        """
        if len(x) == 0:
            return x.new_zeros(0, self.out_channels)
        return self.encode(*self.read(x, edge_index, edge_attr, batch, edge_weight))

    def read(
        self,
        x: Tensor,
        edge_index: Tensor,
        edge_attr: Tensor | None,
        batch: Tensor | None,
        edge_weight: Tensor | None,
    ) -> tuple[Tensor, Structure]:
        """The first half of `forward`: fill in defaults, add positions, apply the input layer.

        Args:
            x, edge_index, edge_attr, batch, edge_weight: As in `forward`.

        Returns:
            The nodes' first states, and the batch's structure.

        Raises:
            ValueError: As in `forward`.
        """
        ones = x.new_ones(edge_index.shape[1])
        graphs = Structure(
            edge_index,
            ones[:, None] if edge_attr is None or edge_attr.shape[1] == 0 else edge_attr,
            ones if edge_weight is None else edge_weight,
            edge_index.new_zeros(len(x)) if batch is None else batch,
        )
        if (x.shape[1], graphs.edge_attr.shape[1]) != (self.in_channels, self.edge_channels):
            raise ValueError(
                f"this encoder takes {self.in_channels} node and {self.edge_channels} edge "
                f"channels, not {x.shape[1]} and {graphs.edge_attr.shape[1]}"
            )
        columns = [x if self.in_channels else x.new_ones(len(x), 1)]
        if self.walks:
            returns = random_walk_encoding(edge_index, graphs.batch, self.walks, graphs.edge_weight)
            columns.append(_WALK_SCALE * returns)
        if self.eigenvectors:
            columns.append(self._eigenvectors(graphs))
        return self.input(torch.cat(columns, 1)), graphs

    def _eigenvectors(self, graphs: Structure) -> Tensor:
        batch = graphs.batch
        vectors = laplacian_encoding(
            graphs.edge_index, batch, self.eigenvectors, graphs.edge_weight
        )
        if self.training:  # The signs are arbitrary, so the network must not rely on them.
            shape = (int(batch[-1]) + 1, self.eigenvectors)
            vectors = vectors * (2 * torch.randint(2, shape, device=batch.device) - 1)[batch]
        return vectors

    def encode(self, h: Tensor, graphs: Structure) -> Tensor:
        """The second half of `forward`: run the layers.

        Args:
            h, graphs: What `read` returned.

        Returns:
            The embeddings.
        """
        raise NotImplementedError
