"""The entry point for labelling pairs."""

from collections.abc import Hashable, Iterable
from typing import Any

import networkx as nx
import numpy as np

from gmatch.costs import Costs
from gmatch.packing.comparison import graph_list
from gmatch.pairs.choosing import choose
from gmatch.pairs.pairset import PairSet
from gmatch.pairs.rows import Maps, Rows
from gmatch.solving.options import Options, thread_count
from gmatch.solving.solver import Solver
from gmatch.solving.threads import Progress

_BLOCK_PAIRS = 50_000


def label_pairs(
    graphs: Iterable[nx.Graph],
    pairs: Any = None,
    *,
    n_pairs: int | None = None,
    method: str = "auto",
    node_label: Hashable = None,
    edge_label: Hashable = None,
    costs: Costs | None = None,
    timeout: float | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: bool = True,
) -> PairSet:
    """Bounds and a node map for each pair, with a flag that says whether the label is exact."""
    options = Options(method, node_label, edge_label, costs, timeout, seed=seed)
    threads = thread_count(n_jobs)
    graphs = graph_list(graphs)
    choice = choose(len(graphs), pairs, n_pairs, seed)
    solver = Solver(graphs, graphs, options, needs_bounds=True)
    pieces = []
    with Progress(len(choice), progress) as bar:
        for start in range(0, len(choice), _BLOCK_PAIRS):
            first, second = choice.rows(start, min(start + _BLOCK_PAIRS, len(choice)))
            answers = solver.solve(first, second, True, threads, bar)
            maps = Maps(answers.map_start, answers.maps.astype(np.int32))
            pieces.append(Rows(first, second, answers.lower, answers.upper, maps))
    rows = Rows.join(pieces)
    return PairSet(graphs, node_label, edge_label, solver.comparison.costs, rows[:4], rows.maps)
