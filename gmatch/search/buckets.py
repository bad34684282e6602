"""A collection cut into buckets, each with counts that bound a query's distance to all at once."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from gmatch.arrays import Floats, Ints
from gmatch.costs import Costs
from gmatch.packing.collection import Packed
from gmatch.packing.comparison import Comparison

#: With numeric attributes every node is a class, and a query is priced against each of them.
_MOST_CLASSES = 20_000
_ROUNDING = 1e-9


class Bucket(NamedTuple):
    positions: Ints
    packed: Packed
    insertion_costs: Floats
    #: Sparse counts of nodes, and of arcs, with a row for each class and a column for each graph.
    node_counts: Any
    arc_counts: Any


def split_into_buckets(packed: Packed, costs: Costs, positions: Ints) -> Iterator[Bucket]:
    if packed.node_class_count + packed.bundle_count > _MOST_CLASSES and len(positions) > 1:
        for half in np.array_split(np.arange(len(positions)), 2):
            yield from split_into_buckets(packed.select(half), costs, positions[half])
        return
    arrays = packed.arrays
    nodes = _counts(arrays.node_class, arrays.node_start, packed.node_class_count)
    arcs = _counts(arrays.arc_class, arrays.arc_start[arrays.node_start], packed.bundle_count)
    yield Bucket(
        positions, packed, Comparison(packed, packed, costs).insertion_costs(), nodes, arcs
    )


def _counts(classes: Ints, start: Ints, class_count: int) -> Any:
    from scipy.sparse import csr_array  # Slow to import, and only an index needs it.

    graph = np.repeat(np.arange(len(start) - 1), np.diff(start))
    return csr_array((np.ones(len(classes)), (classes, graph)), (class_count, len(start) - 1))


def counting_bounds(bucket: Bucket, comparison: Comparison) -> Floats:
    """Lower bounds from the counts alone, for the query on the left of `comparison`."""
    tables = comparison.tables
    ours, theirs = comparison.left.arrays, bucket.packed.arrays
    their_arcs = np.diff(theirs.arc_start[theirs.node_start])
    nodes = _most_gain(ours.node_class, tables.nodes.gain, bucket.node_counts, bucket.packed.sizes)
    arcs = _most_gain(ours.arc_class, tables.bundles.gain, bucket.arc_counts, their_arcs)
    whole = comparison.deletion_costs()[0] + bucket.insertion_costs
    saved = (nodes + arcs / 2) * tables.precision.unit + tables.precision.error
    return np.maximum(0, whole * (1 - _ROUNDING) - saved)


def _most_gain(classes: Ints, gain: Ints, counts: Any, totals: Ints) -> Floats:
    """Bound the gain of matching these elements into each graph's.

    Every match gets the best gain of any second choice, and a class gets the rest only as often
    as the graph holds its first choice. For labels that is the usual bound on their multisets.
    """
    present, how_many = np.unique(classes, return_counts=True)
    gains = np.maximum(gain[present], 0).astype(float)
    if gains.size == 0 or gains.shape[1] < 2:
        return np.zeros(len(totals))
    favourite = gains.argmax(axis=1)
    usual = np.partition(gains, -2, axis=1)[:, -2].max()
    bound = usual * np.minimum(len(classes), totals)
    for choice, bonus, count in zip(favourite, gains.max(axis=1) - usual, how_many, strict=True):
        if bonus > 0:
            held = slice(counts.indptr[choice], counts.indptr[choice + 1])
            bound[counts.indices[held]] += bonus * np.minimum(count, counts.data[held])
    return bound
