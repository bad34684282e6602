"""Branch and cut on the Lagrangian bound: the fastest proof for sparse graphs that differ.

A branch either places a node pair or rules it out, with every pair that a symmetry of the
graphs makes equivalent. Both sides inherit the multipliers and the cuts. Whatever is ruled out
below a tree node is in no map that extends the node and beats the best one.
"""

import numpy as np

from gmatch.arrays import Ints
from gmatch.classical.allocation import floats, int_matrix, ints
from gmatch.classical.budget import Budget, expired, may_continue
from gmatch.classical.heuristics.annealing import Walk
from gmatch.classical.jit import allocating_step, record, stage, step
from gmatch.classical.lagrangian.certificate import Certifier, certify, new_certifier
from gmatch.classical.lagrangian.cuts import find_cuts
from gmatch.classical.lagrangian.dense import dense_work, iterate_dense
from gmatch.classical.lagrangian.grid import Grid, list_links, new_grid, new_relaxation
from gmatch.classical.lagrangian.relaxation import (
    DEAD,
    Relaxation,
    no_cuts,
    with_cuts,
    with_pair_placed,
)
from gmatch.classical.lagrangian.rings import Rings, short_rings
from gmatch.classical.lagrangian.rounding import polish
from gmatch.classical.lagrangian.sparse import compacted, iterate_sparse
from gmatch.classical.packed import NO_BOUND
from gmatch.classical.problem import Incumbent, Problem, offer
from gmatch.classical.symmetry.refinement import orbit

#: The most bytes that all open branches may hold together.
_MOST_HELD = 1_000_000_000
_ROUNDS_PER_CERTIFICATE = 20
#: The primal steps' size against the dual steps'. Good duals want it higher: once they are handed
#: down to a branch, and once they have ruled most variables out.
_BRANCH_WEIGHT, _SPARSE_WEIGHT = 1.5, 2.2
#: Give up on a bound once its last progress would need this many repeats to close the gap.
_PATIENCE, _PATIENCE_AT_ROOT, _PATIENCE_WITH_CUTS = 3, 12, 10
#: Polishing gets this much work for each unit that the bound gets, and less while it fails.
_MOST_POLISHING, _LEAST_POLISHING = 0.4, 0.05


@record
class Branching:
    #: The open branches, the current one last.
    stack: list[Relaxation]
    grid: Grid
    certifier: Certifier
    #: Of both graphs, once cuts are first sought.
    rings: list[Rings]
    #: The current branch's unrounded bound, one and two certificates ago, and at its last cut.
    last_level: float
    older_level: float
    cut_level: float
    #: The bound before any cut: infinite until then, and minus that once cuts are given up.
    uncut_level: float
    bounding_work: int
    polishing_work: int
    has_branched: bool
    polishes_in_vain: int


@stage
@allocating_step
def new_branching(problem: Problem, scale: float, budget: Budget) -> Branching:
    grid = new_grid(problem)
    stack, rings = (
        [new_relaxation(problem, grid, scale, budget)],
        [Rings(int_matrix(0, 0), ints(0, 0))],
    )
    return Branching(
        stack,
        grid,
        new_certifier(problem, grid),
        rings,
        np.inf,
        np.inf,
        np.inf,
        np.inf,
        0,
        0,
        False,
        0,
    )


@stage
@allocating_step
def _branching_pair(lp: Relaxation, budget: Budget) -> int:
    """A likely but undecided pair that holds many links, or -1 if no pair is left."""
    layout, held = lp.layout, floats(len(lp.x), 1e-3)
    for link in range(len(layout.link_gain)):
        share = np.float64(lp.y[link])
        if share > 0 and lp.link_weight[link] > 0:
            held[layout.link_pairs[2 * link]] += share
            held[layout.link_pairs[2 * link + 1]] += share
    chosen, chosen_merit = -1, -1.0
    for pair in range(len(held)):
        if lp.pair_weight[pair] > DEAD and lp.placed[layout.pair_row[pair]] < 0:
            merit = held[pair] * np.sqrt(1.001 - min(1.0, max(0.0, np.float64(lp.x[pair]))))
            if merit > chosen_merit:
                chosen, chosen_merit = pair, merit
    budget.spent[0] += 2 * len(lp.y) + 4 * len(held)
    return chosen


@allocating_step
def _rule_out_orbit(
    problem: Problem, twins: tuple[Ints, Ints], lp: Relaxation, pair: int, budget: Budget
) -> None:
    (n, m), layout = problem.node_gain.shape, lp.layout
    row_is_fixed, column_is_fixed = ints(n, 0), ints(m, 0)
    for i in range(n):
        if lp.placed[i] >= 0:
            row_is_fixed[i] = column_is_fixed[lp.placed[i]] = 1
    allowance = 100_000 + 50 * lp.live_links
    i, j = layout.pair_row[pair], layout.pair_column[pair]
    rows = orbit(problem.rows, twins[0], i, row_is_fixed, budget, budget.spent[0] + allowance)
    columns = orbit(
        problem.columns, twins[1], j, column_is_fixed, budget, budget.spent[0] + allowance
    )
    for other in range(len(lp.x)):
        if (
            lp.pair_weight[other] > DEAD
            and rows[layout.pair_row[other]]
            and columns[layout.pair_column[other]]
        ):
            lp.x[other], lp.pair_weight[other] = 0, DEAD


@allocating_step
def _has_room(stack: list[Relaxation]) -> bool:
    held = 0
    for lp in stack:
        held += (len(lp.y) + len(lp.x)) * (16 if lp.is_dense else 70)
    return held < _MOST_HELD


@step
def _is_stalled(search: Branching, goal: int) -> bool:
    level = min(search.certifier.level, search.last_level)
    progress = search.older_level - level
    search.last_level, search.older_level = level, search.last_level
    return progress * (_PATIENCE if search.has_branched else _PATIENCE_AT_ROOT) <= level - goal


@allocating_step
def _bound(problem: Problem, search: Branching, best: Incumbent, budget: Budget) -> None:
    """Some rounds on the current branch, and a certificate."""
    lp, started = search.stack[-1], budget.spent[0]
    rounds = _ROUNDS_PER_CERTIFICATE if lp.bound < NO_BOUND else 0
    weight = _BRANCH_WEIGHT if search.has_branched else 1.0
    if lp.is_dense:
        iterate_dense(lp, search.grid, rounds, weight, budget)
    else:
        iterate_sparse(lp, rounds, weight * _SPARSE_WEIGHT, budget)
    if not expired(budget):
        certify(problem, lp, search.grid, search.certifier, best.cutoff, budget)
        offer(problem, search.certifier.guess, best)
    search.bounding_work += budget.spent[0] - started


@allocating_step
def _polish(
    problem: Problem, search: Branching, walk: Walk, best: Incumbent, budget: Budget
) -> None:
    started, gain = budget.spent[0], best.gain
    list_links(problem, search.grid, budget)
    polish(problem, search.stack[-1], walk, best, budget)
    search.polishes_in_vain = 0 if best.gain > gain else search.polishes_in_vain + 1
    share = max(_LEAST_POLISHING, _MOST_POLISHING / (1 + search.polishes_in_vain / 10))
    search.polishing_work += int((budget.spent[0] - started) / share)


@allocating_step
def _compact_if_worthwhile(problem: Problem, search: Branching, budget: Budget) -> None:
    lp = search.stack[-1]
    # About the work of a round. The sparse form also converges in fewer of them.
    compact = 3 * search.certifier.live_pairs + 7 * lp.live_links
    if lp.is_dense:
        is_worthwhile = 0.6 * compact < dense_work(lp) - 2 * len(lp.cuts.members)
    else:
        is_worthwhile = compact < 0.7 * (3 * len(lp.x) + 7 * len(lp.layout.link_gain))
    if is_worthwhile:
        list_links(problem, search.grid, budget)
        search.stack[-1] = compacted(lp, budget)


@allocating_step
def _has_cut(problem: Problem, search: Branching, goal: int, budget: Budget) -> bool:
    """Add cuts to a stalled branch, and say whether to wait for them before branching."""
    lp, level = search.stack[-1], search.last_level
    if search.uncut_level == -np.inf:
        return False
    if (search.cut_level - level) * _PATIENCE_WITH_CUTS <= level - goal:
        # Where they close little of the gap, as in lattices, they only slow the rounds.
        if (
            search.uncut_level - level < 0.6 * (level - goal)
            and len(lp.cuts.members) > 0.5 * lp.live_links
        ):
            search.stack[-1], search.uncut_level = with_cuts(lp, no_cuts()), -np.inf
        return False
    if search.uncut_level == np.inf:
        search.rings[0] = short_rings(problem.rows, budget)
        search.rings.append(short_rings(problem.columns, budget))
        search.uncut_level = level
    binding = 0
    for value in lp.cuts.multiplier:
        binding += value > 0
    search.stack[-1] = with_cuts(lp, find_cuts(lp, (search.rings[0], search.rings[1]), budget))
    search.cut_level = level
    return not search.has_branched and len(search.stack[-1].cuts.multiplier) > binding


@stage
@allocating_step
def search_branches(
    problem: Problem,
    search: Branching,
    twins: tuple[Ints, Ints],
    walk: Walk,
    best: Incumbent,
    budget: Budget,
    work_limit: int,
) -> int:
    """Search on from where the last call stopped. Returns a bound on the gain of every map.

    The search is complete once that is below `best.cutoff`.
    """
    stack = search.stack
    while len(stack) > 0 and may_continue(budget, work_limit):
        lp, is_first = stack[-1], stack[-1].bound == NO_BOUND
        if lp.bound >= best.cutoff:
            _bound(problem, search, best, budget)
        if is_first or expired(budget):
            continue
        if lp.bound >= best.cutoff and search.polishing_work < search.bounding_work:
            _polish(problem, search, walk, best, budget)
        if lp.bound < best.cutoff:
            stack.pop()
            search.last_level = search.older_level = search.cut_level = np.inf
            continue
        _compact_if_worthwhile(problem, search, budget)
        if not _is_stalled(search, best.cutoff):
            continue
        list_links(problem, search.grid, budget)
        has_cut = _has_cut(problem, search, best.cutoff, budget)
        search.last_level = search.older_level = np.inf
        if has_cut or not _has_room(stack):
            continue
        lp, search.cut_level = stack[-1], np.inf
        pair = _branching_pair(lp, budget)
        if pair < 0:
            offer(problem, lp.placed, best)
            stack.pop()
            continue
        stack.append(with_pair_placed(lp, pair, budget))
        _rule_out_orbit(problem, twins, lp, pair, budget)
        search.has_branched = True
    bound = best.cutoff - problem.divisor
    for lp in stack:
        bound = max(bound, lp.bound)
    return bound // problem.divisor * problem.divisor
