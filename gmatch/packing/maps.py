"""What one pair's edits cost, without a table of all its classes."""

import math
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from gmatch.arrays import IntMatrix, Ints
from gmatch.classical.jit import run_soonest
from gmatch.classical.lap.stars import pair_parallel_edges
from gmatch.classical.packed import Graphs, Table
from gmatch.classical.tables import element_gains
from gmatch.packing.comparison import Comparison
from gmatch.packing.graphs import MOST_INTERPRETED_ENTRIES, Packed
from gmatch.packing.kinds import Kinds
from gmatch.packing.prices import PairPricer, price
from gmatch.packing.units import common_divisor, precision_for


def map_cost(pair: Comparison, partner: Ints) -> float:
    """The sum of the edits that a node map induces, for constants and `Distance`s."""
    left, right = pair.left, pair.right
    is_inserted = np.bincount(partner + 1, minlength=right.sizes[0] + 1)[1:] == 0
    ours, theirs = (
        np.array(s.node_classes)[np.append(s.arrays.node_class, 0)] for s in (left, right)
    )
    ours = ours[np.append(np.arange(len(partner)), np.full(is_inserted.sum(), -1))]
    theirs = theirs[np.append(partner, np.flatnonzero(is_inserted))]
    nodes = PairPricer(left.node_kinds.pricing, left.node_kinds.kinds, right.node_kinds.kinds)
    bundles = np.hstack(
        [[ours[:, 1], theirs[:, 1]], _matched_bundles(left.arrays, right.arrays, partner)]
    )
    return math.fsum([*nodes.costs(ours[:, 0], theirs[:, 0]), *_edge_costs(left, right, *bundles)])


def _matched_bundles(left: Graphs, right: Graphs, partner: Ints) -> IntMatrix:
    """Two rows: the class of every bundle, and of the one that it is compared with, or 0."""
    size = len(right.node_class) + 1
    our_tails, their_tails = (
        np.repeat(np.arange(len(g.node_class)), np.diff(g.arc_start)) for g in (left, right)
    )
    is_forward = our_tails < left.neighbour
    tails, heads = partner[our_tails[is_forward]] % size, partner[left.neighbour[is_forward]] % size
    keys = their_tails * size + right.neighbour
    _, kept, images = np.intersect1d(tails * size + heads, keys, return_indices=True)
    theirs = np.zeros(len(tails), np.int64)
    theirs[kept] = right.arc_class[images]
    is_new = ~np.isin(keys, np.minimum(tails, heads) * size + np.maximum(tails, heads))
    inserted = right.arc_class[is_new & (their_tails < right.neighbour)]
    return np.hstack([[left.arc_class[is_forward], theirs], [0 * inserted, inserted]])


def _edge_costs(left: Packed, right: Packed, ours: Ints, theirs: Ints) -> list[float]:
    edges = PairPricer(left.edge_kinds.pricing, left.edge_kinds.kinds, right.edge_kinds.kinds)
    matched: list[tuple[int, int]] = []
    for a, b in zip(ours.tolist(), theirs.tolist(), strict=True):
        for our_run, their_run in zip(left.bundles[a], right.bundles[b], strict=True):
            if len(our_run) * len(their_run) <= 1:
                matched += zip_longest(our_run, their_run, fillvalue=0)
                continue
            partners = pair_edges(left.edge_kinds, right.edge_kinds, our_run, their_run)
            matched += zip(our_run, [(*their_run, 0)[each] for each in partners], strict=True)
            matched += [(0, kind) for place, kind in enumerate(their_run) if place not in partners]
    ours, theirs = np.array(matched, np.int64).reshape(-1, 2).T
    return np.minimum(edges.costs(ours, theirs), edges.delete[ours] + edges.insert[theirs]).tolist()


def pair_edges(left: Kinds, right: Kinds, ours: Sequence[int], theirs: Sequence[int]) -> list[int]:
    """For parallel edges of these kinds: the position in `theirs` that replaces each, or -1."""
    (our_kinds, rows), (their_kinds, columns) = (
        np.unique(e, return_inverse=True) for e in (ours, theirs)
    )
    cost = price(
        left.pricing, [left.kinds[k] for k in our_kinds], [right.kinds[k] for k in their_kinds]
    )
    whole = cost[rows + 1, 0].sum() + cost[0, columns + 1].sum()
    unit = precision_for(common_divisor(cost), whole, 0, 0).unit

    def pair() -> Ints:
        return pair_parallel_edges(Table(element_gains(cost, unit, 0), cost), rows + 1, columns + 1)

    return run_soonest(pair, len(ours) * len(theirs) < MOST_INTERPRETED_ENTRIES).tolist()


def bound_by_sizes(pair: Comparison) -> float:
    """The surplus nodes and edges at their cheapest."""
    left, right, lower = pair.left, pair.right, 0.0
    for ours, theirs, surplus in (
        (left.node_kinds, right.node_kinds, left.sizes[0] - right.sizes[0]),
        (left.edge_kinds, right.edge_kinds, left.edge_counts[0] - right.edge_counts[0]),
    ):
        if surplus > 0:
            lower += surplus * price(ours.pricing, ours.kinds[1:], [])[1:, 0].min()
        elif surplus < 0:
            lower -= surplus * price(theirs.pricing, [], theirs.kinds[1:])[0, 1:].min()
    return lower
