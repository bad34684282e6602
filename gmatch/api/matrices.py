"""The entry point for all pairs of a collection."""

from collections.abc import Iterable, Iterator
from typing import Any

import networkx as nx
import numpy as np

from gmatch.api.methods import chosen_method
from gmatch.inputs.costs import Costs
from gmatch.inputs.graphs import graph_lists
from gmatch.inputs.labels import Label
from gmatch.results.match import scaled
from gmatch.solving.answers import Need
from gmatch.solving.options import Options
from gmatch.solving.parallel.blocks import Block
from gmatch.solving.parallel.progress import Progress
from gmatch.solving.parallel.running import check_workers, run_blocks
from gmatch.solving.solver import Solver
from gmatch.support.arrays import Floats

_BLOCK_PAIRS = 1 << 18


def pairwise(
    graphs: Iterable[nx.Graph],
    others: Iterable[nx.Graph] | None = None,
    *,
    method: str = "auto",
    node_label: Label = None,
    edge_label: Label = None,
    costs: Costs | None = None,
    timeout: float | None = None,
    upper_bound: float | None = None,
    normalize: bool = False,
    effort: float | None = None,
    solver: str | None = None,
    seed: int = 0,
    model: Any = None,
    starts: int | None = None,
    refine: bool = False,
    n_jobs: int | None = None,
    executor: Any = None,
    progress: bool = True,
) -> Floats:
    """The distances from each graph of a collection to each of another, or to each other.

    Args:
        graphs: NetworkX graphs, one for each row.
        others: One for each column. By default `graphs` again, and then each pair is solved
            once where the costs are symmetric.
        method, node_label, edge_label, costs, timeout, upper_bound, normalize: As in `ged`.
        effort, solver, seed, model, starts, refine: As in `ged`.
        n_jobs: The number of threads. None and -1 mean one for each core, -2 one fewer, and so on.
        executor: A `concurrent.futures.Executor` or a Dask `Client`, in place of those threads.
        progress: Whether to show a bar after two seconds. Where stderr is a file or a pipe, a few
            plain lines take its place.

    Returns:
        A matrix with the distance from `graphs[i]` to `others[j]` in row i and column j.

    Raises:
        TypeError, ValueError, FileNotFoundError, ModuleNotFoundError: As in `ged`.

    Warns:
        InexactWarning: "exact" or "auto" left some distances unproved.

    Example:
        >>> pairwise([nx.path_graph(3), nx.cycle_graph(3), nx.star_graph(3)])
        array([[0., 1., 2.],
               [1., 0., 3.],
               [2., 3., 0.]])
    """
    labels = node_label, edge_label
    options = Options(
        method, *labels, costs, timeout, upper_bound, effort, solver, seed, model, starts, refine
    )
    check_workers(n_jobs, executor)
    graphs, listed = graph_lists(graphs=graphs, others=() if others is None else others)
    others = graphs if others is None else listed
    pair_solver = Solver.of(graphs, others, chosen_method(options), Need.UPPER)
    matrix = np.empty((len(graphs), len(others)))
    if matrix.size == 0:
        return matrix
    mirrored = others is graphs and pair_solver.is_symmetric()
    total = len(graphs) * (len(graphs) + 1) // 2 if mirrored else matrix.size
    unproved = 0
    blocks = _blocks(len(graphs), len(others), mirrored)
    with (
        Progress(total, progress) as bar,
        run_blocks(pair_solver, blocks, n_jobs, executor, bar) as pieces,
    ):
        for (_, _, first, second), answers in pieces:
            matrix[first, second] = distances = pair_solver.distances(answers)
            if mirrored:
                matrix[second, first] = distances
            unproved += pair_solver.count_unproved(answers, distances)
    if unproved:
        pair_solver.warn_unproved(
            f"{unproved:,} of {total:,} distances are upper bounds, not proved"
        )
    if normalize:
        insertion = pair_solver.comparison.insertion_costs()
        for row, deletion in zip(matrix, pair_solver.comparison.deletion_costs(), strict=True):
            row[:] = scaled(row, deletion + insertion)
    return matrix


def _blocks(rows: int, columns: int, upper_triangle: bool) -> Iterator[Block]:
    """The pairs, a few rows at a time, so that their list never rivals the matrix in size."""
    height = max(1, _BLOCK_PAIRS // columns)
    for start in range(0, rows, height):
        first = np.arange(start, min(start + height, rows))
        skipped = first if upper_triangle else np.zeros_like(first)
        lengths = columns - skipped
        offsets = np.repeat(np.cumsum(lengths) - columns, lengths)
        numbers = np.arange(len(offsets))
        yield Block(None, numbers, np.repeat(first, lengths), numbers - offsets)
