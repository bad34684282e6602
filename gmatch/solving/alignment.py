"""Answering one pair by alignment, with the search before and after it where that fits."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import networkx as nx
import numpy as np

from gmatch.classical.budget import Budget
from gmatch.classical.candidates import cost_maps
from gmatch.classical.engine import Allowance
from gmatch.classical.jit import Ints
from gmatch.classical.packed import Batch, Limits, Pairs
from gmatch.costs import UNIT_COSTS
from gmatch.edits import list_edits
from gmatch.packing.comparison import Comparison
from gmatch.packing.prices import price


class Answer(NamedTuple):
    lower: float
    upper: float
    partner: Ints

    def tightened(self, other: "Answer") -> "Answer":
        best = other if other.upper < self.upper else self
        return best._replace(lower=min(max(self.lower, other.lower), best.upper))


class Plan(NamedTuple):
    """Which pairs a method aligns, and how much search they get as well."""

    search: Callable[[Allowance, Batch, Pairs, Limits], None]
    #: Pairs whose larger graph has fewer nodes are left to the method's own worker.
    fewest_nodes: int
    most_searched_nodes: int
    search_after: Allowance
    search_before: Allowance | None = None


@cache
def warm_up(plan: Plan, with_search: bool) -> None:
    """Align a tiny pair, so that the kernels compile before any timeout runs."""
    graphs = nx.path_graph(4), nx.star_graph(4)
    pair = Comparison.of(graphs[:1], graphs[1:], None, None, UNIT_COSTS)
    plan = plan._replace(most_searched_nodes=5 * with_search, search_before=None)
    answer_by_alignment(plan, pair, graphs, Limits(np.zeros(1), np.inf, np.inf, 1.0, 0))


def answer_by_alignment(
    plan: Plan, pair: Comparison, graphs: tuple[nx.Graph, nx.Graph], limits: Limits
) -> Answer:
    """`pair` holds just these two graphs."""
    # Imported here, as SciPy's modules take longer to load than most calls take to finish.
    from gmatch.aligning.problem import Problem, has_table
    from gmatch.aligning.soft import share_of
    from gmatch.aligning.steps import Aligner

    budget = Budget(limits.clock, limits.clock[0] + limits.timeout, np.zeros(1, np.int64))
    may_search = max(map(len, graphs)) <= plan.most_searched_nodes
    is_tabulated = has_table(pair, may_search)
    is_searched = is_tabulated and may_search
    answer = Answer(_bound_by_sizes(pair, graphs), math.inf, np.full(len(graphs[0]), -1))

    def by_kernel(kernel: Callable[[Batch, Pairs], None], partner: Ints) -> Answer:
        zero, map_start = np.zeros(1, np.int64), np.array([0, len(partner)])
        pairs = Pairs(zero, zero, zero.copy(), np.zeros(1), np.zeros(1), map_start, partner.copy())
        kernel(pair.whole()[1], pairs)
        return Answer(pairs.lower[0], pairs.upper[0], pairs.maps)

    def searched(allowance: Allowance, share: float) -> Answer:
        left = limits._replace(timeout=max(0.0, share * (budget.deadline - limits.clock[0])))
        found = by_kernel(lambda b, pairs: plan.search(allowance, b, pairs, left), answer.partner)
        return answer.tightened(found)

    def is_settled() -> bool:
        is_beyond = answer.lower > limits.threshold * (1 + 1e-9)
        return answer.lower == answer.upper or is_beyond or limits.clock[0] == np.inf

    if is_searched and plan.search_before is not None:
        answer = searched(plan.search_before, 0.25)
        if is_settled():
            return answer
    problem = Problem(pair, is_tabulated)
    share = 0.7 if is_searched else 1.0
    # A pair that is settled by its sizes still needs some map.
    time = budget._replace(deadline=-np.inf) if is_settled() else share_of(budget, share)
    partner = Aligner(problem, time, limits.seed).run()
    if problem.flipped:
        rows, columns = np.flatnonzero(partner >= 0), partner[partner >= 0]
        partner = np.full(problem.m, -1)
        partner[columns] = rows
    if limits.clock[0] == np.inf:
        return answer
    if not is_tabulated:
        return answer.tightened(Answer(0.0, _cost_of_edits(pair, graphs, partner), partner))
    answer = answer.tightened(by_kernel(cost_maps, partner))
    return searched(plan.search_after, 1.0) if is_searched and not is_settled() else answer


def _cost_of_edits(pair: Comparison, graphs: tuple[nx.Graph, nx.Graph], partner: Ints) -> float:
    first, second = graphs
    targets = list(second)
    mapping = {u: targets[j] for u, j in zip(first, partner.tolist(), strict=True) if j >= 0}
    return math.fsum(edit.cost for edit in list_edits(first, second, mapping, pair))


def _bound_by_sizes(pair: Comparison, graphs: tuple[nx.Graph, nx.Graph]) -> float:
    """The surplus nodes and edges at their cheapest."""
    (first, second), lower = graphs, 0.0
    for ours, theirs, surplus in (
        (pair.left.node_kinds, pair.right.node_kinds, len(first) - len(second)),
        (pair.left.edge_kinds, pair.right.edge_kinds, first.size() - second.size()),
    ):
        if surplus > 0:
            lower += surplus * price(ours.pricing, ours.kinds[1:], [])[1:, 0].min()
        elif surplus < 0:
            lower -= surplus * price(theirs.pricing, [], theirs.kinds[1:])[0, 1:].min()
    return lower
