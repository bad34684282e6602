"""Two collections of graphs, checked and packed for comparing any one with any other."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from gmatch.arrays import Floats, Ints, run_sums
from gmatch.checks import check_directions
from gmatch.classical.packed import Batch, StarMemo
from gmatch.costs import Costs, are_symmetric, uses_functions
from gmatch.labels import check_attribute_exists
from gmatch.packing.graphs import Packed, all_attributes, pack
from gmatch.packing.kinds import Pricing
from gmatch.packing.prices import price
from gmatch.packing.tables import Tables, is_worth_one_table, tabulate

NO_PINS = np.empty((0, 2), np.int64)


def check_comparable(
    graphs: Sequence[nx.Graph], node_label: Hashable, edge_label: Hashable
) -> None:
    check_directions({graph.is_directed() for graph in graphs})
    for element, label in ("node", node_label), ("edge", edge_label):
        if label is not None:
            check_attribute_exists(label, element, all_attributes(graphs, element))


class Comparison:
    def __init__(self, left: Packed, right: Packed, costs: Costs, pinned: Ints = NO_PINS) -> None:
        self.left, self.right, self.costs, self.pinned = left, right, costs, pinned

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
        for u, v in pinned.items():
            ours = left.node_kinds.kinds[left.node_kinds.number(graphs[0].nodes[u])]
            theirs = right.node_kinds.kinds[right.node_kinds.number(others[0].nodes[v])]
            if price(nodes, [ours], [theirs])[1, 1] == np.inf:
                raise ValueError(f"{u!r} is pinned to {v!r}, but the costs forbid that pair")
        return cls(left, right, costs, positions)

    def only(self, first: int, second: int) -> "Comparison":
        """One pair, with no classes but its own."""
        if len(self.left.sizes) == len(self.right.sizes) == 1:
            return self
        left, right = self.left.select(np.array([first])), self.right.select(np.array([second]))
        return Comparison(left, right, self.costs)

    @cached_property
    def tables(self) -> Tables:
        """One set for all the graphs."""
        return tabulate(self.left, self.right)

    @cached_property
    def batch(self) -> Batch:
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

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the batch, which kernels write to: a worker may get read-only arrays."""
        return Comparison, (self.left, self.right, self.costs, self.pinned)

    def parts(self, first: Ints, second: Ints) -> Iterator["Part"]:
        """The pairs, in groups that share their tables."""
        rows = np.arange(len(first))
        if "tables" in vars(self) or is_worth_one_table(self.left, self.right, len(rows)):
            return iter([Part(self, rows, first, second)])
        return self._halved(rows, first, second)

    def _halved(self, rows: Ints, first: Ints, second: Ints) -> Iterator["Part"]:
        """Halve a list of pairs until each part's graphs have few enough classes for one table.

        This is for numeric attributes, where nearly every node is a class of its own.
        """
        left_used, first = np.unique(first, return_inverse=True)
        right_used, second = np.unique(second, return_inverse=True)
        used = Comparison(self.left.select(left_used), self.right.select(right_used), self.costs)
        if is_worth_one_table(used.left, used.right, len(rows)):
            yield Part(used, rows, first, second)
            return
        longer = first if len(left_used) >= len(right_used) else second
        is_low = longer <= longer.max() // 2
        for half in is_low, ~is_low:
            yield from used._halved(rows[half], first[half], second[half])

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
        return whole_costs(self.left, inserting=False)

    def insertion_costs(self) -> Floats:
        """The cost of inserting each right graph whole."""
        return whole_costs(self.right, inserting=True)


class Part(NamedTuple):
    """Some of the pairs asked for, at `rows` of that list, renumbered for `comparison`."""

    comparison: Comparison
    rows: Ints
    first: Ints
    second: Ints


def whole_costs(packed: Packed, inserting: bool) -> Floats:
    """The cost of inserting, or else of deleting, each graph."""
    node_cost, edge_cost = (
        price(each.pricing, [], each.kinds[1:])[0]
        if inserting
        else price(each.pricing, each.kinds[1:], [])[:, 0]
        for each in (packed.node_kinds, packed.edge_kinds)
    )
    bundle_cost = np.array([sum(edge_cost[k] for k in out + back) for out, back in packed.bundles])
    class_cost = np.array(
        [node_cost[k] + bundle_cost[loops] for k, loops, _ in packed.node_classes]
    )
    arrays = packed.arrays
    node_totals = class_cost[arrays.node_class]
    node_totals += run_sums(bundle_cost[arrays.arc_class], arrays.arc_start) / 2
    return run_sums(node_totals, arrays.node_start)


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
