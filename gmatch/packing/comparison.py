"""Two collections of graphs, checked and packed for comparing any one with any other."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from gmatch.arrays import Floats, IntMatrix, Ints, run_sums
from gmatch.checks import check_directions
from gmatch.classical.packed import Batch, StarMemo
from gmatch.costs import Costs, are_symmetric, uses_functions
from gmatch.labels import check_attribute_exists
from gmatch.packing.collection import Packed
from gmatch.packing.graphs import all_attributes, pack
from gmatch.packing.kinds import Pricing
from gmatch.packing.prices import Prices
from gmatch.packing.tables import (
    Tables,
    is_worth_one_table,
    own_class_counts,
    table_entries,
    tabulate,
)

NO_PINS = np.empty((0, 2), np.int64)


def check_comparable(
    graphs: Sequence[nx.Graph], node_label: Hashable, edge_label: Hashable
) -> None:
    check_directions({graph.is_directed() for graph in graphs})
    for element, label in ("node", node_label), ("edge", edge_label):
        if label is not None:
            check_attribute_exists(label, element, all_attributes(graphs, element))


class Comparison:
    def __init__(
        self,
        left: Packed,
        right: Packed,
        costs: Costs,
        pinned: IntMatrix = NO_PINS,
        prices: tuple[Prices, Prices] | None = None,
    ) -> None:
        """`prices`, of nodes and of edges, may come from a comparison that has the same kinds."""
        self.left, self.right, self.costs, self.pinned = left, right, costs, pinned
        self.prices = prices or (
            Prices(left.node_kinds, right.node_kinds),
            Prices(left.edge_kinds, right.edge_kinds),
        )
        self._tables: Tables | None = None
        self._batch: Batch | None = None
        self._class_counts: tuple[IntMatrix, IntMatrix] | None = None

    @classmethod
    def of(
        cls,
        graphs: Sequence[nx.Graph],
        others: Sequence[nx.Graph],
        node_label: Hashable,
        edge_label: Hashable,
        costs: Costs,
        pinned: Mapping[Hashable, Hashable] | None = None,
    ) -> "Comparison":
        """Pack both collections; once, if they are the same list. Pins are for one pair."""
        nodes, edges = Pricing.of(costs, "node", node_label), Pricing.of(costs, "edge", edge_label)
        check_comparable(graphs if others is graphs else [*graphs, *others], node_label, edge_label)
        if others is graphs:
            packed = pack(graphs, nodes, edges)
            return cls(packed, packed, costs)
        if pinned is None:
            return cls(pack(graphs, nodes, edges), pack(others, nodes, edges), costs)
        positions = node_positions(graphs[0], others[0], pinned, "pinned")
        left = pack(graphs, nodes, edges, {u: pin for pin, u in enumerate(pinned, 1)})
        right = pack(others, nodes, edges, {v: pin for pin, v in enumerate(pinned.values(), 1)})
        pair = cls(left, right, costs, positions)
        kinds = left.kinds_of_nodes(0)[positions[:, 0]], right.kinds_of_nodes(0)[positions[:, 1]]
        for (u, v), cost in zip(pinned.items(), pair.prices[0].costs(*kinds), strict=True):
            if cost == np.inf:
                raise ValueError(f"{u!r} is pinned to {v!r}, but the costs forbid that pair")
        return pair

    def only(self, first: int, second: int) -> "Comparison":
        """One pair, with no classes but its own."""
        if len(self.left.sizes) == len(self.right.sizes) == 1:
            return self
        left, right = self.left.select(np.array([first])), self.right.select(np.array([second]))
        return Comparison(left, right, self.costs, prices=self.prices)

    @property
    def tables(self) -> Tables:
        """One set for all the graphs."""
        if self._tables is None:
            self._tables = tabulate(self.left, self.right, self.prices)
        return self._tables

    @property
    def batch(self) -> Batch:
        if self._batch is None:
            self._batch = self._new_batch()
        return self._batch

    def _new_batch(self) -> Batch:
        left, right, tables = self.left, self.right, self.tables
        codes = left.star_radix[-1], right.star_radix[-1]
        known = np.zeros(codes if all(codes) else (0, 0), np.int64)
        return Batch(
            left=left.arrays,
            right=right.arrays,
            nodes=tables.nodes,
            bundles=tables.bundles,
            highest_gains=tables.highest_gains,
            stars=StarMemo(left.star_radix, right.star_radix, known),
            precision=tables.precision,
            pinned=self.pinned,
        )

    def detached(self) -> "Comparison":
        """A copy to keep: without the tables, and beyond the reach of changes to the graphs."""
        if not uses_functions(self.costs):
            return Comparison(self.left, self.right, self.costs, self.pinned, self.prices)
        left, right = self.left.detached(), self.right.detached()
        copy = Comparison(left, right, self.costs, self.pinned)
        for prices, known in zip(copy.prices, self.prices, strict=True):
            prices.remembered = known.remembered
        return copy

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the batch, which kernels write to: a worker may get read-only arrays."""
        return Comparison, (self.left, self.right, self.costs, self.pinned)

    def parts(self, first: Ints, second: Ints) -> Iterator["Part"]:
        """The pairs, in groups that share their tables."""
        rows = np.arange(len(first))
        if self._tables is not None or is_worth_one_table(self.left, self.right, len(rows)):
            return iter([Part(self, rows, first, second)])
        return self._halved(rows, first, second)

    def _halved(self, rows: Ints, first: Ints, second: Ints) -> Iterator["Part"]:
        """Halve a list of pairs until each part's graphs have few enough classes for one table.

        This is for numeric attributes, where nearly every node is a class of its own.
        """
        left_used, first = np.unique(first, return_inverse=True)
        right_used, second = np.unique(second, return_inverse=True)
        left, right = self.left.select(left_used), self.right.select(right_used)
        used = Comparison(left, right, self.costs, prices=self.prices)
        if is_worth_one_table(used.left, used.right, len(rows)):
            yield Part(used, rows, first, second)
            return
        longer = first if len(left_used) >= len(right_used) else second
        is_low = longer <= longer.max() // 2
        for half in is_low, ~is_low:
            yield from used._halved(rows[half], first[half], second[half])

    def entries_by_pair(self, first: Ints, second: Ints) -> Ints:
        """How large each pair's own tables would be."""
        if len(self.left.sizes) == len(self.right.sizes) == 1 and self.left.edges is None:
            return np.full(len(first), table_entries(self.left, self.right))
        if self._class_counts is None:
            self._class_counts = own_class_counts(self.left), own_class_counts(self.right)
        nodes, bundles, edges = self._class_counts[0][:, first] * self._class_counts[1][:, second]
        return np.maximum(nodes + bundles, edges)

    def largest_entries(self) -> int:
        """How large the tables of the largest pair would be."""
        ours, theirs = (
            np.unique(own_class_counts(side), axis=1) for side in (self.left, self.right)
        )
        products = (each[:, None] * theirs for each in ours.T)
        return max(
            int(np.maximum(nodes + bundles, edges).max()) for nodes, bundles, edges in products
        )

    def most_entries(self) -> int:
        """No pair has larger tables. This is quick, and may be far too high."""
        edge_kinds = len(self.left.edge_kinds) * len(self.right.edge_kinds)
        return max(table_entries(self.left, self.right), edge_kinds)

    def is_symmetric(self) -> bool:
        """Whether swapping two graphs of one collection is sure to leave their distance."""
        costs = self.costs
        if not uses_functions(costs):
            return are_symmetric(costs)
        if not is_worth_one_table(self.left, self.right, len(self.left.sizes) ** 2):
            return False
        return all(np.array_equal(cost, cost.T) for cost in self.tables.kind_costs)

    def deletion_costs(self) -> Floats:
        """The cost of deleting each left graph whole."""
        return _whole_costs(self.left, *(each.delete for each in self.prices))

    def insertion_costs(self) -> Floats:
        """The cost of inserting each right graph whole."""
        return _whole_costs(self.right, *(each.insert for each in self.prices))


class Part(NamedTuple):
    """Some of the pairs asked for, at `rows` of that list, renumbered for `comparison`."""

    comparison: Comparison
    rows: Ints
    first: Ints
    second: Ints


def _whole_costs(packed: Packed, node_cost: Floats, edge_cost: Floats) -> Floats:
    arrays, classes = packed.arrays, packed.classes
    bundle_cost = run_sums(edge_cost[classes.edge_kinds], classes.edge_start[::2])
    class_cost = node_cost[classes.nodes[:, 0]] + bundle_cost[classes.nodes[:, 1]]
    arcs = run_sums(bundle_cost[arrays.arc_class], arrays.arc_start[arrays.node_start])
    return run_sums(class_cost[arrays.node_class], arrays.node_start) + arcs / 2


def node_positions(
    first: Iterable[Hashable],
    second: Iterable[Hashable],
    pairs: Mapping[Hashable, Hashable],
    verb: str,
) -> Ints:
    """A partial map as rows of two positions. `verb` says what it is, in errors."""
    if not isinstance(pairs, Mapping):
        raise TypeError(f"{verb} must be a dict from G1's nodes to G2's, not {pairs!r:.80}")
    ours, theirs = ({node: i for i, node in enumerate(nodes)} for nodes in (first, second))
    source_of: dict[Hashable, Hashable] = {}
    noun = "pins" if verb == "pinned" else "pairs"
    for u, v in pairs.items():
        for node, nodes, name in (u, ours, "G1"), (v, theirs, "G2"):
            if not isinstance(node, Hashable) or node not in nodes:
                raise ValueError(f"the {verb} node {node!r} is not in {name}")
        if v in source_of:
            raise ValueError(
                f"conflicting {noun}: {source_of[v]!r} and {u!r} are both {verb} to {v!r}"
            )
        source_of[v] = u
    return np.array([(ours[u], theirs[v]) for u, v in pairs.items()], np.int64).reshape(-1, 2)
