"""Packing one pair for alignment, with or without a table of all its classes."""

from dataclasses import replace

import numpy as np

from gmatch.arrays import Floats, Ints
from gmatch.classical.large.candidates import Adjacencies, Adjacency
from gmatch.classical.large.problem import LargeProblem
from gmatch.classical.packed import FORBIDDEN
from gmatch.costs import uses_functions
from gmatch.packing.comparison import Comparison
from gmatch.packing.graphs import Packed
from gmatch.packing.kinds import Numbering
from gmatch.packing.prices import PairPricer
from gmatch.packing.tables import table_entries, tabulate

#: A search needs the table, and so is worth a larger one.
_MOST_TABLE_ENTRIES, _MOST_SEARCHED_ENTRIES = 4_000_000, 25_000_000
#: Without a full table, each graph's bundles are rounded to this many while searching.
_MOST_BUNDLES = 1024


def has_table(pair: Comparison, may_search: bool) -> bool:
    """Whether every class is priced against every other. Cost functions leave no choice."""
    most = _MOST_SEARCHED_ENTRIES if may_search else _MOST_TABLE_ENTRIES
    return table_entries(pair.left, pair.right) <= most or uses_functions(pair.costs)


def large_problem(pair: Comparison, with_table: bool) -> LargeProblem:
    left, right = pair.left, pair.right
    kinds = [np.array(side.node_classes)[side.arrays.node_class, 0] for side in (left, right)]
    if with_table:
        tables, classes = pair.tables, (left.arrays.node_class, right.arrays.node_class)
        gain = tables.nodes.gain
        table = np.where(gain == FORBIDDEN, -np.inf, gain * tables.precision.unit)

        def raw_gains(ours: Ints, theirs: Ints) -> Floats:
            return table[classes[0][ours], classes[1][theirs]]
    else:
        pricer = PairPricer(left.node_kinds.pricing, left.node_kinds.kinds, right.node_kinds.kinds)
        left, right = _with_few_bundles(left), _with_few_bundles(right)
        tables = tabulate(left, right)

        def raw_gains(ours: Ints, theirs: Ints) -> Floats:
            return pricer.gains(kinds[0][ours], kinds[1][theirs])

    numbers = Numbering()
    rows, columns = (_adjacency(*each, numbers) for each in zip((left, right), kinds, strict=True))
    graphs = Adjacencies(rows, columns, np.float64(tables.precision.unit) * tables.bundles.gain)
    return LargeProblem(graphs, raw_gains, not with_table or table[1:, 1:].size > 1, pair.pinned)


def _adjacency(packed: Packed, kinds: Ints, numbers: Numbering) -> Adjacency:
    arrays = packed.arrays
    tails = np.repeat(np.arange(len(kinds)), np.diff(arrays.arc_start))
    back_class = np.empty_like(arrays.arc_class)
    forwards, backwards = (
        np.lexsort((tails, arrays.neighbour)),
        np.lexsort((arrays.neighbour, tails)),
    )
    back_class[forwards] = arrays.arc_class[backwards]
    colour = np.array([numbers[kind.label] for kind in packed.node_kinds.kinds])[kinds]
    return Adjacency(arrays.arc_start, arrays.neighbour, arrays.arc_class, back_class, colour)


def _with_few_bundles(packed: Packed) -> Packed:
    """Only the edges, with each bundle replaced by the nearest of a sample."""
    packed = replace(packed, node_classes=[(0, 0, 0)])
    if len(packed.bundles) <= _MOST_BUNDLES:
        return packed
    from scipy.spatial import KDTree  # Slow to import, and seldom needed.

    kinds, labels = packed.edge_kinds.kinds[1:], Numbering()
    vectors = np.array([np.concatenate([[1.0, 0], *kind.vectors.values()]) for kind in kinds])
    # So far apart that a bundle stands in for one with other labels only as a last resort.
    spacing = 10 * np.abs(vectors).max()
    vectors[:, 1] = [spacing * labels[kind.label] for kind in kinds]
    nothing = np.zeros_like(vectors[0])
    points = np.array(
        [
            [sum((vectors[kind - 1] for kind in run), nothing) for run in bundle]
            for bundle in packed.bundles
        ]
    ).reshape(len(packed.bundles), -1)
    sample = np.linspace(1, len(points) - 1, _MOST_BUNDLES).astype(np.int64)
    nearest = KDTree(points[sample]).query(points, eps=0.5)[1] + 1
    arrays = replace(packed.arrays, arc_class=nearest[packed.arrays.arc_class])
    return replace(packed, arrays=arrays, bundles=[packed.bundles[b] for b in (0, *sample)])
