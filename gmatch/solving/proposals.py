"""Methods whose maps come from outside the kernels: a model, or the `lapjv` package."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gmatch.classical.bipartite import (
    CHECK_OF_MAPS,
    MAP_AND_BOUND,
    MAP_ONLY,
    fill_cost_matrix,
    solve_bipartite,
)
from gmatch.classical.budget import claim
from gmatch.classical.copies import adopt_isomorphisms
from gmatch.classical.jit import Floats, Ints
from gmatch.classical.packed import Batch, Limits, Pairs
from gmatch.extras import require
from gmatch.packing.graphs import gather_runs

_NODE_PAIRS_PER_CALL = 200_000
_LAPJV_LEVELS = 1 << 20


class Task(NamedTuple):
    """Pairs that share a batch. `pairs` counts graphs in the batch; `first` and `second` do not."""

    batch: Batch
    pairs: Pairs
    first: Ints
    second: Ints
    estimate: Floats


class Proposals(NamedTuple):
    """Maps end to end, and the pair that each is for. Every pair has at least one."""

    owners: Ints
    maps: Ints


#: Gives maps for some of a task's pairs, or None to take the bipartite maps.
Propose = Callable[[Task, slice, Limits], Proposals | None]
#: Answers pairs from the maps that they hold.
Refine = Callable[[Batch, Pairs, Limits], None]


def answer_proposals(
    propose: Propose, refinements: Sequence[Refine], is_model: bool, task: Task, limits: Limits
) -> None:
    """Take pairs a few at a time, cost and bound the proposed maps, and keep each pair's best.

    The first refinement goes on from every map, and any later one from the best. A model's
    maps also have to beat the bipartite map, and a test for isomorphism.
    """
    batch, pairs = task.batch, task.pairs
    n = np.diff(batch.left.node_start)[pairs.first]
    m = np.diff(batch.right.node_start)[pairs.second]
    count = int(np.clip(_NODE_PAIRS_PER_CALL // (n * m).max(initial=1), 1, 2048))
    while (start := claim(pairs.cursor, count)) < len(n) and limits.clock[0] < np.inf:
        rows = slice(start, min(start + count, len(n)))
        proposed = propose(task, rows, limits)
        owners, maps = proposed or (np.arange(len(n[rows])), np.full(n[rows].sum(), -1, np.int64))
        owners = owners + start
        tried = _holding(pairs, n, owners, maps)
        solve_bipartite(batch, tried, limits, CHECK_OF_MAPS if proposed else MAP_AND_BOUND)
        best = _holding(pairs, n, np.arange(start, rows.stop), np.full(n[rows].sum(), -1, np.int64))
        _keep_best(tried, owners - start, best)
        if is_model and proposed:
            plain = _holding(pairs, n, np.arange(start, rows.stop), best.maps.copy())
            solve_bipartite(batch, plain, limits, MAP_ONLY)
            _keep_best(plain, np.arange(len(plain.first)), best)
        for refine in refinements:
            tried = _holding(pairs, n, owners, tried.maps.copy())
            refine(batch, tried, limits)
            _keep_best(tried, owners - start, best)
            tried, owners = best, np.arange(start, rows.stop)
        suspects = np.flatnonzero((best.lower == 0) & (best.upper > 0) & (n[rows] == m[rows]))
        if is_model and len(suspects):
            adopt_isomorphisms(batch, best, suspects, limits)
        pairs.lower[rows], pairs.upper[rows] = best.lower, best.upper
        if len(pairs.map_start):
            pairs.maps[pairs.map_start[start] : pairs.map_start[rows.stop]] = best.maps


def _holding(pairs: Pairs, sizes: Ints, rows: Ints, maps: Ints) -> Pairs:
    """These rows of `pairs`, unanswered, with the given maps."""
    ends = pairs.first[rows], pairs.second[rows]
    bounds = np.zeros(len(rows)), np.full(len(rows), np.inf)
    map_start = np.concatenate([[0], np.cumsum(sizes[rows])])
    return Pairs(*ends, np.zeros(1, np.int64), *bounds, map_start, maps)


def _keep_best(tried: Pairs, owners: Ints, best: Pairs) -> None:
    """Tighten `best` by the tries. `owners`, in ascending order, gives each one's row in it."""
    cheapest = np.lexsort((tried.upper, owners))[np.flatnonzero(np.diff(owners, prepend=-1))]
    rows = np.flatnonzero(tried.upper[cheapest] < best.upper)
    best.upper[rows] = tried.upper[cheapest[rows]]
    better_maps = tried.maps[gather_runs(tried.map_start, cheapest[rows])[1]]
    best.maps[gather_runs(best.map_start, rows)[1]] = better_maps
    np.maximum.at(best.lower, owners, tried.lower)
    np.minimum(best.lower, best.upper, out=best.lower)


def riesen_bunke_matrix(batch: Batch, first: int, second: int, clock: Floats) -> Floats:
    size = _size(batch.left.node_start, first) + _size(batch.right.node_start, second)
    matrix = np.full((size, size), np.inf)
    fill_cost_matrix(batch, first, second, matrix, clock)
    return matrix


def _size(node_start: Ints, graph: int) -> int:
    return int(node_start[graph + 1] - node_start[graph])


def propose_with_lapjv(task: Task, rows: slice, limits: Limits) -> Proposals:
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
    return Proposals(np.arange(len(maps) - 1), np.concatenate(maps))
