"""The method "learned": a model's estimate, beside the bounds that its maps give."""

import importlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import networkx as nx
import numpy as np

from gmatch.classical.engine import Allowance, solve_by_search
from gmatch.classical.heuristics.bipartite import MAP_ONLY, solve_bipartite
from gmatch.classical.jit import Kernel
from gmatch.classical.packed import Batch, Limits, Pairs
from gmatch.classical.symmetry.copies import adopt_isomorphisms
from gmatch.solving.methods.base import Method, Task
from gmatch.solving.methods.local import LOCAL_ALLOWANCE
from gmatch.solving.methods.proposals import Refine, answer_proposals
from gmatch.solving.methods.search import search_on
from gmatch.solving.options import Options

_EACH_MAP_ALLOWANCE = Allowance(5e4, 150.0, 2e7)


class Learned(Method):
    takes = ("model", "starts", "refine")
    seconds = 0.001
    has_estimate = True
    most_node_pairs = 100_000_000

    def __init__(self, options: Options) -> None:
        """Open the model, and take its labels and costs where none were asked for."""
        self._proposer = importlib.import_module("gmatch.learned.proposer").Proposer(options)
        model = self._proposer.model
        named = {"node_label": model.node_label, "edge_label": model.edge_label}
        super().__init__(replace(options, model=model, costs=model.costs, **named))

    def read(self, graphs: Sequence[nx.Graph], others: Sequence[nx.Graph]) -> None:
        self._proposer.embed(graphs, others)

    def is_symmetric(self) -> bool:
        return self.options.model.symmetric

    def kernels(self, task: Task) -> Iterable[Kernel[..., Any]]:
        searching = [solve_by_search] if self.options.refine else []
        return [solve_bipartite, adopt_isomorphisms, *self._proposer.kernels, *searching]

    def solve(self, task: Task, limits: Limits) -> None:
        for_each: list[Refine] = []
        for_best: list[Refine] = [_try_bipartite, _try_isomorphisms]
        if self.options.refine:
            for_each.append(partial(search_on, _EACH_MAP_ALLOWANCE))
            for_best.insert(1, partial(search_on, LOCAL_ALLOWANCE))
        answer_proposals(task, limits, self._proposer.propose, for_each, for_best)


def _try_bipartite(batch: Batch, pairs: Pairs, limits: Limits) -> None:
    solve_bipartite(batch, pairs, limits, MAP_ONLY)


def _try_isomorphisms(batch: Batch, pairs: Pairs, limits: Limits) -> None:
    n, m = np.diff(batch.left.node_start), np.diff(batch.right.node_start)
    adopt_isomorphisms(batch, pairs, np.flatnonzero(n[pairs.first] == m[pairs.second]), limits)
