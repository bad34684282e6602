"""Grouping pairs of graphs so that each group shares its tables."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gmatch.classical.jit import Ints
from gmatch.classical.packed import Batch, StarMemo
from gmatch.packing.graphs import Packed
from gmatch.packing.tables import Tables, table_entries, tabulate

#: Pairs of graphs share tables up to this size.
_SHARED_TABLE_ENTRIES = 1 << 20
#: Tables this small cost less than splitting the work would.
_SMALL_TABLE_ENTRIES = 1 << 12
NO_PINS = np.empty((0, 2), np.int64)


class Part(NamedTuple):
    """Some of the pairs asked for, at `rows` of that list, renumbered for `batch`."""

    batch: Batch
    rows: Ints
    first: Ints
    second: Ints


def new_batch(left: Packed, right: Packed, tables: Tables, pinned: Ints = NO_PINS) -> Batch:
    codes = left.star_radix[-1], right.star_radix[-1]
    known = np.zeros(codes if all(codes) else (0, 0), np.int64)
    stars = StarMemo(left.star_radix, right.star_radix, known)
    return Batch(
        left.arrays,
        right.arrays,
        tables.nodes,
        tables.bundles,
        tables.highest_gains,
        stars,
        tables.precision,
        pinned,
    )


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
        yield Part(new_batch(left, right, tabulate(left, right)), rows, first, second)
        return
    longer = first if len(left_used) >= len(right_used) else second
    is_low = longer <= longer.max() // 2
    for half in is_low, ~is_low:
        yield from split_into_parts(left, right, rows[half], first[half], second[half])
