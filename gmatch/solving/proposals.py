"""Methods whose maps come from outside the kernels: a model, or the `lapjv` package."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gmatch.classical.bipartite import (
    CHECK_OF_MAPS,
    MAP_AND_BOUND,
    fill_cost_matrix,
    solve_bipartite,
)
from gmatch.classical.budget import claim
from gmatch.classical.jit import Floats, Ints
from gmatch.classical.packed import Batch, Limits, Pairs
from gmatch.extras import require

_NODE_PAIRS_PER_CALL = 200_000
_LAPJV_LEVELS = 1 << 20


class Task(NamedTuple):
    """Pairs that share a batch. `pairs` counts graphs in the batch; `first` and `second` do not."""

    batch: Batch
    pairs: Pairs
    first: Ints
    second: Ints
    estimate: Floats


#: Gives the maps for some of a task's pairs, end to end, or None to take the bipartite maps.
Propose = Callable[[Task, slice, Limits], Ints | None]


def answer_proposals(propose: Propose, task: Task, limits: Limits) -> None:
    """Take pairs a few at a time, and let the kernel cost and bound the proposed maps."""
    batch, pairs = task.batch, task.pairs
    sizes = np.diff(batch.left.node_start)[pairs.first]
    largest = (sizes * np.diff(batch.right.node_start)[pairs.second]).max(initial=1)
    count = int(np.clip(_NODE_PAIRS_PER_CALL // largest, 1, 2048))
    while (start := claim(pairs.cursor, count)) < len(sizes) and limits.clock[0] < np.inf:
        rows = slice(start, min(start + count, len(sizes)))
        proposed = propose(task, rows, limits)
        map_start = np.concatenate([[0], np.cumsum(sizes[rows])])
        maps = (
            np.empty(map_start[-1], np.int64) if proposed is None else np.array(proposed, np.int64)
        )
        cursor = np.zeros(1, np.int64)
        first, second = pairs.first[rows], pairs.second[rows]
        some = Pairs(first, second, cursor, pairs.lower[rows], pairs.upper[rows], map_start, maps)
        solve_bipartite(batch, some, limits, MAP_AND_BOUND if proposed is None else CHECK_OF_MAPS)
        if len(pairs.map_start):
            pairs.maps[pairs.map_start[rows.start] : pairs.map_start[rows.stop]] = maps


def riesen_bunke_matrix(batch: Batch, first: int, second: int, clock: Floats) -> Floats:
    size = _size(batch.left.node_start, first) + _size(batch.right.node_start, second)
    matrix = np.full((size, size), np.inf)
    fill_cost_matrix(batch, first, second, matrix, clock)
    return matrix


def _size(node_start: Ints, graph: int) -> int:
    return int(node_start[graph + 1] - node_start[graph])


def propose_with_lapjv(task: Task, rows: slice, limits: Limits) -> Ints:
    """The textbook route: the full matrix, solved by the `lapjv` package."""
    lapjv = require("lapjv", "lapjv").lapjv
    maps = [np.empty(0, np.int64)]
    for first, second in zip(task.pairs.first[rows], task.pairs.second[rows], strict=True):
        matrix = riesen_bunke_matrix(task.batch, first, second, limits.clock)
        n = _size(task.batch.left.node_start, first)
        is_finite = np.isfinite(matrix)
        # The package can loop for ever on near-ties, so it gets whole numbers of modest size.
        unit = max(task.batch.precision.unit, matrix[is_finite].max(initial=0) / _LAPJV_LEVELS)
        matrix = np.rint(matrix / unit)
        # It also needs finite entries. This one is dearer than any assignment without it.
        matrix[~is_finite] = 2 * matrix[is_finite].sum() or 1
        columns = lapjv(matrix, force_doubles=True)[0][:n] if len(matrix) > 1 else np.zeros(n)
        maps.append(np.where(columns < len(matrix) - n, columns, -1).astype(np.int64))
    return np.concatenate(maps)
