"""Two packed collections and their costs, tabulated for the kernels."""

import math
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from gmatch.classical.jit import Floats, Ints
from gmatch.classical.packed import FORBIDDEN, Batch, Precision, StarMemo, Table
from gmatch.classical.tables import Classes, element_gains, fill_bundles, fill_nodes
from gmatch.packing.graphs import Packed
from gmatch.packing.kinds import Numbering
from gmatch.packing.prices import price
from gmatch.packing.units import common_divisor, constant_divisor, precision_for

#: The most pairs of classes that one pair of graphs may have: about 1.3 GB of tables.
MOST_TABLE_ENTRIES = 40_000_000
#: Pairs of graphs share tables up to this size.
_SHARED_TABLE_ENTRIES = 1 << 20
#: Tables this small cost less than splitting the work would.
_SMALL_TABLE_ENTRIES = 1 << 12
_FILL_ENTRIES = 1 << 18
NO_PINS = np.empty((0, 2), np.int64)


class Prices(NamedTuple):
    """A table by kind of node or edge, and where each side's kinds stand in it."""

    table: Table
    row_of_kind: dict[int, int]
    column_of_kind: dict[int, int]


class Tabulated(NamedTuple):
    batch: Batch
    nodes: Prices
    edges: Prices


class Part(NamedTuple):
    """Some of the pairs asked for, at `rows` of that list, renumbered for `batch`."""

    batch: Batch
    rows: Ints
    first: Ints
    second: Ints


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


def split_into_parts(
    left: Packed, right: Packed, rows: Ints, first: Ints, second: Ints
) -> Iterator[Part]:
    """Halve a list of pairs until each part's graphs have few enough classes for one table.

    This is for numeric attributes, where nearly every node is a class of its own.
    """
    left_used, first = np.unique(first, return_inverse=True)
    right_used, second = np.unique(second, return_inverse=True)
    left, right = left.select(left_used), right.select(right_used)
    if is_worth_one_table(left, right, len(rows)):
        yield Part(tabulate(left, right, NO_PINS).batch, rows, first, second)
        return
    longer = first if len(left_used) >= len(right_used) else second
    is_low = longer <= longer.max() // 2
    for half in is_low, ~is_low:
        yield from split_into_parts(left, right, rows[half], first[half], second[half])


def tabulate(left: Packed, right: Packed, pinned: Ints) -> Tabulated:
    """Price every left class against every right class."""
    left_classes, left_nodes, left_edges = _describe(left)
    right_classes, right_nodes, right_edges = _describe(right)
    entries = max(table_entries(left, right), len(left_edges) * len(right_edges))
    if entries > MOST_TABLE_ENTRIES:
        raise ValueError(
            f"the graphs are too large for memory: their distinct nodes and edges make "
            f"{entries:,} pairs to price, and the limit is {MOST_TABLE_ENTRIES:,}"
        )
    node_cost, edge_cost = (
        price(
            ours.pricing, [ours.kinds[k] for k in rows][1:], [theirs.kinds[k] for k in columns][1:]
        )
        for ours, rows, theirs, columns in (
            (left.node_kinds, left_nodes, right.node_kinds, right_nodes),
            (left.edge_kinds, left_edges, right.edge_kinds, right_edges),
        )
    )
    precision = _precision(left, right, node_cost, edge_cost)
    node_kinds = Table(element_gains(node_cost, precision.unit, FORBIDDEN), node_cost)
    edge_kinds = Table(element_gains(edge_cost, precision.unit, 0), edge_cost)

    bundles = _empty_table(len(left.bundles), len(right.bundles))
    rows = max(1, _FILL_ENTRIES // len(right_classes.edge_start))  # Ctrl-C is seen in between.
    for start in range(0, len(left.bundles), rows):
        stop = min(start + rows, len(left.bundles))
        fill_bundles(edge_kinds, left_classes, right_classes, bundles, start, stop)
    nodes = _empty_table(len(left.node_classes), len(right.node_classes))
    fill_nodes(node_kinds, bundles, left_classes.nodes, right_classes.nodes, nodes)

    codes = left.star_radix[-1], right.star_radix[-1]
    known = np.zeros(codes if all(codes) else (0, 0), np.int64)
    stars = StarMemo(left.star_radix, right.star_radix, known)
    return Tabulated(
        Batch(left.arrays, right.arrays, nodes, bundles, stars, precision, pinned),
        Prices(node_kinds, left_nodes, right_nodes),
        Prices(edge_kinds, left_edges, right_edges),
    )


def _empty_table(rows: int, columns: int) -> Table:
    return Table(np.empty((rows, columns), np.int64), np.empty((rows, columns)))


def _describe(packed: Packed) -> tuple[Classes, Numbering, Numbering]:
    """The classes as arrays, and the numbers given there to the node and edge kinds in use."""
    node_number, edge_number = Numbering({0: 0}), Numbering({0: 0})
    runs = [run for bundle in packed.bundles for run in bundle]
    classes = Classes(
        np.array(list(accumulate(map(len, runs), initial=0)), np.int64),
        np.array([edge_number[kind] for run in runs for kind in run], np.int64),
        np.array([(node_number[k], loops, pin) for k, loops, pin in packed.node_classes], np.int64),
    )
    return classes, node_number, edge_number


def _precision(left: Packed, right: Packed, node_cost: Floats, edge_cost: Floats) -> Precision:
    nodes, edges = left.node_kinds.pricing, left.edge_kinds.pricing
    constants = tuple(cost for cost in nodes.costs + edges.costs if type(cost) is float)
    if len(constants) == 6:
        divisor = constant_divisor(constants)
        dearest = nodes.delete, edges.delete, nodes.insert, edges.insert
    else:
        divisor = common_divisor(np.concatenate([node_cost.ravel(), edge_cost.ravel()]))
        dearest = (
            node_cost[:, 0].max(),
            edge_cost[:, 0].max(),
            node_cost[0].max(),
            edge_cost[0].max(),
        )
    most = [
        max([1, *counts.tolist()])
        for counts in (left.sizes, left.edge_counts, right.sizes, right.edge_counts)
    ]
    total = sum(float(cost) * count for cost, count in zip(dearest, most, strict=True))
    smallest = min((cost for cost in constants if cost > 0), default=math.inf)
    return precision_for(divisor, total, min(most[0], most[2]) + min(most[1], most[3]), smallest)
