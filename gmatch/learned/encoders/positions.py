"""Positional encodings that are defined on every graph: tiny, disconnected or weighted."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch_geometric.utils import to_dense_adj

#: Past this size, walks are followed along the edges and not through dense powers.
_MOST_DENSE_NODES = 1000
_BLOCK_ENTRIES = 5_000_000


def _places(batch: Tensor) -> Tensor:
    """The place of each node within its graph."""
    return torch.arange(len(batch), device=batch.device) - torch.searchsorted(batch, batch)


def _by_size(
    encode: Callable[[Tensor], Tensor],
    width: int,
    edge_index: Tensor,
    batch: Tensor,
    edge_weight: Tensor | None,
) -> Tensor:
    """Apply `encode` to the adjacency matrices of each size in turn.

    Padding them to one size would make an eigenbasis depend on the rest of the batch.
    """
    sizes = torch.bincount(batch)
    position, size_of_node = _places(batch), sizes[batch]
    if edge_weight is None:
        edge_weight = torch.ones(edge_index.shape[1], device=batch.device)
    result = edge_weight.new_zeros(len(batch), width)
    for size in size_of_node.unique().tolist():
        chosen = sizes == size
        edges = size_of_node[edge_index[0]] == size
        source, target = edge_index[:, edges]
        slot = (chosen.cumsum(0) - 1)[batch[source]]
        adjacency = edge_weight.new_zeros(int(chosen.sum()), size, size).index_put_(
            (slot, position[source], position[target]), edge_weight[edges], accumulate=True
        )
        result[size_of_node == size] = encode(adjacency).flatten(0, 1).to(result.dtype)
    return result


def _sparse_returns(edge_index: Tensor, edge_weight: Tensor, count: int, steps: int) -> Tensor:
    """Each closed walk as two halves that meet, for a block of nodes at a time."""
    weights, ends = edge_weight.cpu().double().numpy(), edge_index.cpu().numpy()
    degree = np.bincount(ends[0], weights, count)
    shares = weights / np.where(degree == 0, 1, degree)[ends[0]]
    walk = sparse.csr_array((shares, tuple(ends)), (count, count))
    moves, returns = (walk, walk.T.tocsr()), np.empty((count, steps))
    rows = max(1, _BLOCK_ENTRIES // count)
    for start in range(0, count, rows):
        halves = [sparse.eye_array(min(rows, count - start), count, k=start, format="csr")] * 2
        for step in range(steps):
            halves[step % 2] = halves[step % 2] @ moves[step % 2]
            returns[start : start + rows, step] = (halves[0] * halves[1]).sum(1)
    return torch.from_numpy(returns).to(edge_weight)


@torch.no_grad()
def random_walk_encoding(
    edge_index: Tensor, batch: Tensor, steps: int, edge_weight: Tensor | None = None
) -> Tensor:
    """diag((D⁻¹A)ᵗ) for t = 1..steps: the chance that a walk is back where it began.

    Args:
        edge_index: Sources and targets, `[2, edges]`.
        batch: Each node's graph, in ascending order.
        steps: The length of the longest walk, at least 1.
        edge_weight: A weight for each edge. By default 1.

    Returns:
        A tensor `[nodes, steps]`. A node without edges gets zeros.

    Example:
        >>> triangle = torch.tensor([[0, 1, 1, 2, 2, 0], [1, 0, 2, 1, 0, 2]])
        >>> random_walk_encoding(triangle, torch.zeros(3, dtype=torch.long), 3)[0]
        tensor([0.0000, 0.5000, 0.2500])
    """

    if edge_weight is None:
        edge_weight = torch.ones(edge_index.shape[1], device=batch.device)
    if len(batch) > _MOST_DENSE_NODES and int(torch.bincount(batch).max()) > _MOST_DENSE_NODES:
        return _sparse_returns(edge_index, edge_weight, len(batch), steps)
    adjacency = to_dense_adj(edge_index, batch, edge_weight)
    degree = adjacency.sum(2, keepdim=True)
    walk = power = adjacency / degree.masked_fill(degree == 0, 1)
    returns = [power.diagonal(dim1=1, dim2=2)]
    for _ in range(steps - 1):
        power = power @ walk
        returns.append(power.diagonal(dim1=1, dim2=2).clone())
    return torch.stack(returns, 2)[batch, _places(batch)]


@torch.no_grad()
def laplacian_encoding(
    edge_index: Tensor, batch: Tensor, count: int, edge_weight: Tensor | None = None
) -> Tensor:
    """Eigenvectors of the normalised Laplacian, for its least non-zero eigenvalues.

    Each component has a zero eigenvalue, and all of those are skipped. Signs make the sum of
    cubes positive, which does not depend on node order; the basis of a repeated eigenvalue does.
    Direction is ignored.

    Args:
        edge_index, batch, edge_weight: As in `random_walk_encoding`.
        count: How many eigenvectors.

    Returns:
        A tensor `[nodes, count]`. Columns are zero where a graph has too few eigenvectors.

    Example:
        >>> laplacian_encoding(torch.tensor([[0], [1]]), torch.tensor([0, 0]), 2).abs()
        tensor([[0.7071, 0.0000],
                [0.7071, 0.0000]])
    """

    def encode(adjacency: Tensor) -> Tensor:
        adjacency = (adjacency + adjacency.mT).double()
        degree = adjacency.sum(2)
        scale = degree.masked_fill(degree == 0, 1).rsqrt()
        laplacian = scale[:, :, None] * (torch.diag_embed(degree) - adjacency) * scale[:, None]
        values, vectors = torch.linalg.eigh(laplacian)
        wanted = (values < 1e-10).sum(1, keepdim=True) + torch.arange(count, device=values.device)
        vectors = torch.nn.functional.pad(vectors, (0, count))
        vectors = vectors.gather(2, wanted[:, None].expand(-1, vectors.shape[1], -1))
        return torch.where(vectors.pow(3).sum(1, keepdim=True) < -1e-9, -vectors, vectors)

    return _by_size(encode, count, edge_index, batch, edge_weight)
