"""Pricing every class of one packed collection against every class of another."""

import math
import operator
from collections.abc import Hashable
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from gmatch.arrays import Floats
from gmatch.classical.jit import run_soonest
from gmatch.classical.lap.stars import MOST_MIXED_EDGES
from gmatch.classical.packed import FORBIDDEN, Precision, Table
from gmatch.classical.tables import ClassContents, element_gains, fill_bundles, fill_nodes
from gmatch.packing.graphs import MOST_INTERPRETED_ENTRIES, Packed
from gmatch.packing.kinds import Kinds, Numbering
from gmatch.packing.prices import price
from gmatch.packing.units import common_divisor, constant_divisor, precision_for

#: The most pairs of classes that one pair of graphs may have: about 1.3 GB of tables.
_MOST_ENTRIES = 40_000_000
#: Pairs of graphs share tables up to this size.
_SHARED_TABLE_ENTRIES = 1 << 20
#: Tables this small cost less than splitting the work would.
_SMALL_TABLE_ENTRIES = 1 << 12
_FILL_ENTRIES = 1 << 18
_MOST_REMEMBERED, _MOST_REMEMBERED_ENTRIES = 256, 1024


class Tables(NamedTuple):
    nodes: Table
    bundles: Table
    precision: Precision
    #: The costs by kind of node, and by kind of edge.
    kind_costs: tuple[Floats, Floats]
    highest_gains: tuple[int, int]


_remembered: dict[Hashable, Tables] = {}


def table_entries(left: Packed, right: Packed) -> int:
    return len(left.node_classes) * len(right.node_classes) + len(left.bundles) * len(right.bundles)


def is_worth_one_table(left: Packed, right: Packed, pairs: int) -> bool:
    """Whether `pairs` pairs would read enough of one table for all the graphs to pay for it."""
    entries = table_entries(left, right)
    if entries <= _SMALL_TABLE_ENTRIES or len(left.sizes) == len(right.sizes) == 1:
        return True
    per_pair = (
        left.sizes.mean() * right.sizes.mean() + left.edge_counts.mean() * right.edge_counts.mean()
    )
    return entries <= min(_SHARED_TABLE_ENTRIES, 4 * pairs * (per_pair + 1))


def tabulate(left: Packed, right: Packed) -> Tables:
    """The tables. Small ones are remembered, as making them would be a third of a quick call."""
    nodes, edges = left.node_kinds.pricing, left.edge_kinds.pricing
    if not (nodes.is_constant and edges.is_constant):
        return _tabulate(left, right, None)
    constants = nodes.costs + edges.costs
    dearest = [nodes.delete, edges.delete, nodes.insert, edges.insert]
    precision = _precision(left, right, constant_divisor(constants), dearest)
    if left.bundles is not right.bundles or table_entries(left, right) > _MOST_REMEMBERED_ENTRIES:
        return _tabulate(left, right, precision)
    # Constant costs see only whether two labels differ, so the labels are no part of the key.
    key = (
        constants,
        precision.unit,
        precision.error,
        precision.drift,
        tuple(left.node_classes),
        tuple(left.bundles),
    )
    tables = _remembered.get(key)
    if tables is None:
        if len(_remembered) >= _MOST_REMEMBERED:
            _remembered.clear()
        tables = _remembered[key] = _tabulate(left, right, precision)
    return tables


def _tabulate(left: Packed, right: Packed, precision: Precision | None) -> Tables:
    left_classes, left_nodes, left_edges = _describe(left)
    right_classes, right_nodes, right_edges = _describe(right)
    entries = max(table_entries(left, right), len(left_edges) * len(right_edges))
    if entries > _MOST_ENTRIES:
        raise ValueError(
            f"the graphs are too large for memory: their distinct nodes and edges make "
            f"{entries:,} pairs to price, and the limit is {_MOST_ENTRIES:,}. The method "
            '"align" has no such limit, if the costs are numbers or gmatch.Distance'
        )
    parallel = _most_parallel(left, right)
    node_cost = _price(left.node_kinds, left_nodes, right.node_kinds, right_nodes)
    edge_cost = _price(left.edge_kinds, left_edges, right.edge_kinds, right_edges)
    if precision is None:
        alone = node_cost[:, 0], edge_cost[:, 0], node_cost[0], edge_cost[0]
        dearest = [float(costs.max()) for costs in alone]
        precision = _precision(left, right, common_divisor(node_cost, edge_cost), dearest)
    unit = precision.unit
    nodes = _empty_table(len(left.node_classes), len(right.node_classes))
    bundles = _empty_table(len(left.bundles), len(right.bundles))
    row_work = len(right_classes.edge_start) + len(right_classes.edge_kinds) * parallel

    def fill() -> None:
        node_kinds = Table(element_gains(node_cost, unit, FORBIDDEN), node_cost)
        edge_kinds = Table(element_gains(edge_cost, unit, 0), edge_cost)
        rows = max(1, _FILL_ENTRIES // row_work)  # Ctrl-C is seen in between.
        for start in range(0, len(left.bundles), rows):
            stop = min(start + rows, len(left.bundles))
            fill_bundles(edge_kinds, left_classes, right_classes, bundles, start, stop)
        fill_nodes(node_kinds, bundles, left_classes.nodes, right_classes.nodes, nodes)

    run_soonest(fill, entries + row_work * len(left.bundles) < MOST_INTERPRETED_ENTRIES)
    highest_gains = int(nodes.gain.max()), int(bundles.gain.max())
    return Tables(nodes, bundles, precision, (node_cost, edge_cost), highest_gains)


def _most_parallel(left: Packed, right: Packed) -> int:
    """The most edges of a bundle that can find partners. Pairing unlike ones takes cubic time."""
    ours, theirs = ([run for bundle in side.bundles for run in bundle] for side in (left, right))
    most = min(max(map(len, ours)), max(map(len, theirs)))
    if most > MOST_MIXED_EDGES and any(run and run[0] != run[-1] for run in ours + theirs):
        raise ValueError(
            f"the graphs have bundles of {most:,} or more parallel edges. The limit is "
            f"{MOST_MIXED_EDGES}, unless the edges within every bundle are alike"
        )
    return most


def _price(left: Kinds, rows: Numbering, right: Kinds, columns: Numbering) -> Floats:
    ours, theirs = [left.kinds[kind] for kind in rows], [right.kinds[kind] for kind in columns]
    return price(left.pricing, ours[1:], theirs[1:])


def _empty_table(rows: int, columns: int) -> Table:
    return Table(np.empty((rows, columns), np.int64), np.empty((rows, columns)))


def _describe(packed: Packed) -> tuple[ClassContents, Numbering, Numbering]:
    """The classes as arrays, and the numbers given there to the node and edge kinds in use."""
    node_number, edge_number = Numbering({0: 0}), Numbering({0: 0})
    runs = [run for bundle in packed.bundles for run in bundle]
    classes = ClassContents(
        np.array(list(accumulate(map(len, runs), initial=0)), np.int64),
        np.array([edge_number[kind] for run in runs for kind in run], np.int64),
        np.array([(node_number[k], loops, pin) for k, loops, pin in packed.node_classes], np.int64),
    )
    return classes, node_number, edge_number


def _precision(left: Packed, right: Packed, divisor: float, dearest: list[float]) -> Precision:
    """`dearest` holds the highest cost of deleting a node and an edge, then of inserting them."""
    most = left.most + right.most
    total = sum(map(operator.mul, dearest, most))
    costs = left.node_kinds.pricing.costs + left.edge_kinds.pricing.costs
    smallest = min([cost for cost in costs if type(cost) is float and cost > 0], default=math.inf)
    return precision_for(divisor, total, min(most[0], most[2]) + min(most[1], most[3]), smallest)
