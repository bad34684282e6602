"""One large pair as gains, in memory that grows with the graphs and not with their product."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from gmatch.classical.candidates import Net, Nets
from gmatch.classical.jit import Floats, Ints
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
#: In typical edge gains. This keeps sums of gains well inside 64 bits once they are rounded.
_LARGEST_GAIN = 1e6


def has_table(pair: Comparison, may_search: bool) -> bool:
    """Whether every class is priced against every other. Cost functions leave no choice."""
    most = _MOST_SEARCHED_ENTRIES if may_search else _MOST_TABLE_ENTRIES
    return table_entries(pair.left, pair.right) <= most or uses_functions(pair.costs)


class Problem:
    """The smaller graph gives the rows. Gains are in units of a typical edge's gain."""

    def __init__(self, pair: Comparison, with_table: bool) -> None:
        left, right = pair.left, pair.right
        self.flipped = bool(left.sizes[0] > right.sizes[0])
        self._classes = left.arrays.node_class, right.arrays.node_class
        kinds = [np.array(side.node_classes)[side.arrays.node_class, 0] for side in (left, right)]
        self._kinds, self._table = kinds, None
        if with_table:
            tables = pair.whole()[0]
            gain = tables.nodes.gain
            self._table = np.where(gain == FORBIDDEN, -np.inf, gain * tables.precision.unit)
        else:
            pricing = left.node_kinds.pricing
            self._pricer = PairPricer(pricing, left.node_kinds.kinds, right.node_kinds.kinds)
            left, right = _with_few_bundles(left), _with_few_bundles(right)
            tables = tabulate(left, right)

        numbers = Numbering()
        rows, columns = (_net(*each, numbers) for each in zip((left, right), kinds, strict=True))
        arc_gain, self.pinned = tables.bundles.gain * tables.precision.unit, pair.pinned
        if self.flipped:
            rows, columns, arc_gain, self.pinned = columns, rows, arc_gain.T, self.pinned[:, ::-1]
        self.n, self.m = len(rows.colour), len(columns.colour)
        self._unit = 1.0
        typical = arc_gain[rows.arc_class, arc_gain.argmax(1)[rows.arc_class]].sum()
        if typical > 0:
            self._unit = typical / len(rows.arc_class)
        elif self.n:
            sample = self._raw_gains(np.arange(self.n), np.arange(self.n))
            self._unit = float(sample.max(initial=0)) / 10 or 1.0
        self.nets = Nets(rows, columns, np.ascontiguousarray(arc_gain / self._unit))
        self.has_node_preferences = self._table is None or self._table[1:, 1:].size > 1
        self._row_pin, self._column_pin = np.zeros(self.n, np.int64), np.zeros(self.m, np.int64)
        pins = np.arange(1, len(self.pinned) + 1)
        self._row_pin[self.pinned[:, 0]] = self._column_pin[self.pinned[:, 1]] = pins

    def node_gains(self, rows: Ints, columns: Ints) -> Floats:
        """For index arrays that broadcast: -inf where a pair is forbidden, or a column is -1."""
        gains = (self._raw_gains(rows, columns) / self._unit).clip(max=_LARGEST_GAIN)
        gains[(gains < -_LARGEST_GAIN) | (columns < 0)] = -np.inf
        if len(self.pinned):
            ours, theirs = self._row_pin[rows], self._column_pin[columns]
            gains[(ours > 0) & (columns >= 0)] = _LARGEST_GAIN
            gains[ours != theirs] = -np.inf
        return gains

    def _raw_gains(self, rows: Ints, columns: Ints) -> Floats:
        ours, theirs = (columns, rows) if self.flipped else (rows, columns)
        if self._table is not None:
            return self._table[self._classes[0][ours], self._classes[1][theirs]]
        return self._pricer.gains(self._kinds[0][ours], self._kinds[1][theirs])


def _net(packed: Packed, kinds: Ints, numbers: Numbering) -> Net:
    arrays = packed.arrays
    tails = np.repeat(np.arange(len(kinds)), np.diff(arrays.arc_start))
    back_class = np.empty_like(arrays.arc_class)
    forwards, backwards = (
        np.lexsort((tails, arrays.neighbour)),
        np.lexsort((arrays.neighbour, tails)),
    )
    back_class[forwards] = arrays.arc_class[backwards]
    colour = np.array([numbers[kind.label] for kind in packed.node_kinds.kinds])[kinds]
    return Net(arrays.arc_start, arrays.neighbour, arrays.arc_class, back_class, colour)


def _with_few_bundles(packed: Packed) -> Packed:
    """Only the edges, with each bundle replaced by the nearest of a sample."""
    packed = replace(packed, node_classes=[(0, 0, 0)])
    if len(packed.bundles) <= _MOST_BUNDLES:
        return packed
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
    arrays = packed.arrays._replace(arc_class=nearest[packed.arrays.arc_class])
    return replace(packed, arrays=arrays, bundles=[packed.bundles[b] for b in (0, *sample)])
