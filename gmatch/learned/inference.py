"""A trained network over many pairs: each graph embedded once, pairs batched by size."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from gmatch.learned.assignment import round_plans
from gmatch.learned.batch import GraphBatch, concatenated_ranges, split_by_work
from gmatch.learned.matchers.base import Want
from gmatch.learned.network import Network

Positions = NDArray[np.int64]

# Node pairs in one call. A CPU is fastest while they stay in cache; a GPU wants far more.
_NODE_PAIRS = {"cpu": 50_000, "cuda": 2_000_000}


@torch.no_grad()
def embed_all(network: Network, graphs: GraphBatch) -> GraphBatch:
    """The graphs with their embeddings, on the network's device."""
    graphs = graphs.to(network.device)
    sizes, order = graphs.sizes.sort(stable=True)
    runs = split_by_work(sizes.cpu().numpy(), _NODE_PAIRS[network.device.type])
    if len(runs) <= 1:
        return network.embed(graphs)
    by_size = torch.cat([network.embed(graphs.select(order[run])).x for run in runs])
    x = torch.empty_like(by_size)
    x[concatenated_ranges(graphs.starts[order], sizes)] = by_size
    return replace(graphs, x=x)


@torch.no_grad()
def compare_all(
    network: Network, embedded: GraphBatch, first: Positions, second: Positions, *, maps: bool
) -> tuple[NDArray[np.float64], Positions | None]:
    """Each pair's estimate and, if asked, the rounded plans one after another."""
    sizes = embedded.sizes.cpu().numpy()
    n, m = sizes[first], sizes[second]
    larger = np.maximum(n, m)
    order = np.lexsort((np.minimum(n, m), larger))
    estimates = np.empty(len(first))
    partners = np.empty(n.sum() if maps else 0, np.int64)
    starts = n.cumsum() - n
    for run in split_by_work(larger[order], _NODE_PAIRS[network.device.type]):
        rows = order[run]
        graphs, a, b = embedded.select_pairs(first[rows], second[rows])
        distance, plan = network.compare(graphs, a, b, Want.PLAN if maps else Want.DISTANCE)
        estimates[rows] = distance.cpu().numpy()
        if maps and plan is not None:
            places = concatenated_ranges(torch.from_numpy(starts[rows]), torch.from_numpy(n[rows]))
            partners[places.numpy()] = round_plans(plan, graphs.sizes[a], graphs.sizes[b])
    if not np.isfinite(estimates).all():
        raise FloatingPointError(
            "the network's output is not finite; are some features far outside the training range?"
        )
    return estimates, partners if maps else None
