"""The edits that one pair's node map induces, and their costs, without any table."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from gmatch.arrays import Floats, Ints
from gmatch.classical.jit import run_soonest
from gmatch.classical.lap.stars import pair_parallel_edges
from gmatch.packing.collection import MOST_INTERPRETED_ENTRIES, renumbered
from gmatch.packing.comparison import Comparison
from gmatch.packing.prices import Prices


class Pairing(NamedTuple):
    """Every node, or every edge, of two graphs: a position in each, or -1, with the edit's cost."""

    ours: Ints
    theirs: Ints
    cost: Floats
    #: The kinds at those positions, or 0.
    our_kinds: Ints
    their_kinds: Ints


def _pairing(prices: Prices, ours: Ints, theirs: Ints, partner: Ints) -> Pairing:
    is_left_over = np.bincount(partner + 1, minlength=len(theirs) + 1)[1:] == 0
    left = np.append(np.arange(len(ours)), np.full(is_left_over.sum(), -1))
    right = np.append(partner, np.flatnonzero(is_left_over))
    kinds = np.append(ours, 0)[left], np.append(theirs, 0)[right]
    return Pairing(left, right, prices.costs(*kinds), *kinds)


def pair_nodes(pair: Comparison, first: int, second: int, partner: Ints) -> Pairing:
    kinds = pair.left.kinds_of_nodes(first), pair.right.kinds_of_nodes(second)
    return _pairing(pair.prices[0], *kinds, partner)


def pair_edges(pair: Comparison, first: int, second: int, partner: Ints) -> Pairing:
    ours, theirs, prices = pair.left.edges_of(first), pair.right.edges_of(second), pair.prices[1]
    size = pair.right.sizes[second] + 1

    def places(tail: Ints, head: Ints) -> Ints:
        if not pair.right.is_directed:
            tail, head = np.minimum(tail, head), np.maximum(tail, head)
        return tail * size + head

    our_place = places(partner[ours.tail] % size, partner[ours.head] % size)
    their_place = places(theirs.tail, theirs.head)
    order = np.argsort(their_place, kind="stable")
    start, stop = (
        np.searchsorted(their_place[order], our_place, side) for side in ("left", "right")
    )
    image = np.where(stop > start, np.append(order, -1)[start], -1)
    is_shared = np.bincount(image + 1)[image + 1] > 1
    parallel = np.flatnonzero((image >= 0) & (is_shared | (stop - start > 1)))
    if len(parallel):  # In the order of their kinds, as the tables have them.
        parallel = parallel[np.lexsort((ours.kind[parallel], image[parallel]))]
        for edges in np.split(parallel, np.flatnonzero(np.diff(image[parallel])) + 1):
            rivals = order[start[edges[0]] : stop[edges[0]]]
            rivals = rivals[np.argsort(theirs.kind[rivals], kind="stable")]
            image[edges] = np.append(rivals, -1)[
                _pair_parallel(prices, ours.kind[edges], theirs.kind[rivals])
            ]
    kept = np.flatnonzero(image >= 0)
    a, b = ours.kind[kept], theirs.kind[image[kept]]
    image[kept[prices.costs(a, b) > prices.delete[a] + prices.insert[b]]] = -1
    return _pairing(prices, ours.kind, theirs.kind, image)


def _pair_parallel(prices: Prices, ours: Ints, theirs: Ints) -> Ints:
    (our_kinds, rows), (their_kinds, columns) = (
        renumbered(ours, len(prices.left)),
        renumbered(theirs, len(prices.right)),
    )
    call = partial(pair_parallel_edges, prices.table(our_kinds, their_kinds), rows, columns)
    return run_soonest(call, len(ours) * len(theirs) < MOST_INTERPRETED_ENTRIES)


def map_cost(pair: Comparison, partner: Ints) -> float:
    """For a comparison of just two graphs."""
    costs = pair_nodes(pair, 0, 0, partner).cost, pair_edges(pair, 0, 0, partner).cost
    return math.fsum(cost for each in costs for cost in each[each > 0].tolist())


def bound_by_sizes(pair: Comparison) -> float:
    """The surplus nodes and edges at their cheapest."""
    left, right, lower = pair.left, pair.right, 0.0
    surpluses = left.sizes[0] - right.sizes[0], left.edge_counts[0] - right.edge_counts[0]
    for prices, surplus in zip(pair.prices, surpluses, strict=True):
        if surplus:
            lower += abs(surplus) * (prices.delete if surplus > 0 else prices.insert)[1:].min()
    return lower
