"""The anytime engine behind the methods "exact" and "auto"."""

from gmatch.classical.answers import (
    deadline_of,
    identity_is_free,
    new_node_map,
    next_pair,
    node_count,
    record,
    threshold_floor,
)
from gmatch.classical.budget import Budget
from gmatch.classical.jit import ints, kernel
from gmatch.classical.packed import NO_BOUND, Batch, Limits, Pairs
from gmatch.classical.problem import new_best, new_problem
from gmatch.classical.tree import new_tree, search_tree


@kernel
def solve_by_search(batch: Batch, pairs: Pairs, limits: Limits, work_limit: int) -> None:
    """Answer pairs until none is left, giving each at most `work_limit`."""
    while True:
        pair = next_pair(pairs, limits)
        if pair < 0:
            return
        first, second = pairs.first[pair], pairs.second[pair]
        budget = Budget(limits.clock, deadline_of(limits), ints(1, 0))
        node_map = new_node_map(max(node_count(batch.left, first), node_count(batch.right, second)))
        bound = NO_BOUND
        if not identity_is_free(batch, first, second, node_map):
            problem, flipped = new_problem(batch, first, second)
            best = new_best(
                problem, threshold_floor(batch, first, second, limits.threshold, node_map)
            )
            bound = search_tree(problem, new_tree(problem), best, budget, work_limit)
            for node in range(len(node_map.partner)):
                node_map.partner[node] = -1
            for row, column in enumerate(best.partner):
                if column >= 0:
                    node_map.partner[column if flipped else row] = row if flipped else column
        record(batch, pairs, pair, node_map, bound)
