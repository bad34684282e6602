"""Branch and bound on the Lagrangian bound: the fastest proof for sparse graphs that differ.

A branch either places a node pair or rules it out, with every pair that a symmetry of the
graphs makes equivalent. Both sides inherit the multipliers. Whatever is ruled out below a tree
node is in no map that extends the node and beats the best one.
"""

import numpy as np

from gmatch.arrays import Floats, Ints
from gmatch.classical.allocation import floats, ints
from gmatch.classical.budget import Budget, expired, may_continue
from gmatch.classical.heuristics.annealing import Walk, anneal, jump_to
from gmatch.classical.heuristics.growing import grow
from gmatch.classical.jit import allocating_step, record, stage, step
from gmatch.classical.lagrangian.certificate import Certifier, certify, new_certifier
from gmatch.classical.lagrangian.relaxation import (
    COLUMN,
    PAIR_ALIVE,
    ROW,
    VALUE,
    Relaxation,
    iterate,
    link_ends,
    new_relaxation,
    restrict,
)
from gmatch.classical.packed import NO_BOUND
from gmatch.classical.problem import Incumbent, Problem, offer
from gmatch.classical.randomness import draw, fraction
from gmatch.classical.symmetry.refinement import orbit

#: The most pairs and links that all open branches may hold together, at up to 100 bytes each.
_MOST_HELD = 10_000_000
_ITERATIONS_PER_ROUND = 20
#: Branch once the last two rounds' progress would need this many repeats to close the gap.
_PATIENCE, _PATIENCE_AT_ROOT = 8, 20
#: Rounding and annealing get this much work for each unit that the bound gets.
_POLISHING_SHARE = 0.25
_POLISHING_MOVES_PER_ROW = 30
#: How many edges' gain a pair's value in the relaxation weighs when a map is grown.
_TRUST = 8.0
# The entries of `Branching.work`.
_BOUNDING, _POLISHING = range(2)


@record
class Branching:
    #: The open branches, the current one last, and a bound on each.
    stack: list[Relaxation]
    bounds: Ints
    #: The current branch's unrounded bound, one and two rounds ago.
    history: Floats
    certifier: Certifier
    guess: Ints
    work: Ints


@stage
@allocating_step
def new_branching(problem: Problem, scale: float, budget: Budget) -> Branching:
    n = len(problem.node_gain)
    certifier = new_certifier(problem)
    whole = new_relaxation(problem, scale, certifier.most_arc_gain, budget)
    stack = [restrict(whole, -1, budget)]
    return Branching(
        stack, ints(n + 2, NO_BOUND), floats(2, np.inf), certifier, ints(n, -1), ints(2, 0)
    )


@allocating_step
def _polish(problem: Problem, lp: Relaxation, walk: Walk, best: Incumbent, budget: Budget) -> None:
    """Grow a map along the pairs that the relaxation favours, and anneal it."""
    hint = walk.hint
    for i in range(hint.shape[0]):
        for j in range(hint.shape[1]):
            hint[i, j] = 0
    for pair in range(lp.pairs.shape[1]):
        share = np.float64(lp.pair_state[VALUE, pair]) * (1 + fraction(draw(walk.random)))
        hint[lp.pairs[ROW, pair], lp.pairs[COLUMN, pair]] = int(_TRUST * walk.scale * share)
    budget.spent[0] += hint.size + 4 * lp.pairs.shape[1]
    jump_to(problem, walk, lp.placed, budget)
    grow(problem, walk, budget)
    anneal(problem, walk, best, _POLISHING_MOVES_PER_ROW * len(best.partner), 1.0, budget)


@allocating_step
def _branching_pair(lp: Relaxation) -> int:
    """A likely but undecided pair that holds many links, or -1 if no pair is left."""
    held = floats(lp.pairs.shape[1], 1e-3)
    for link in range(lp.links.shape[1]):
        near, far = link_ends(lp, link)
        held[near] += lp.link_state[VALUE, link]
        held[far] += lp.link_state[VALUE, link]
    chosen, chosen_merit = -1, -1.0
    for pair in range(len(held)):
        x = min(1.0, max(0.0, np.float64(lp.pair_state[VALUE, pair])))
        merit = max(0.0, held[pair]) * np.sqrt(1.001 - x)
        if lp.pairs[PAIR_ALIVE, pair] and merit > chosen_merit:
            chosen, chosen_merit = pair, merit
    return chosen


@allocating_step
def _rule_out_orbit(
    problem: Problem, twins: tuple[Ints, Ints], lp: Relaxation, pair: int, budget: Budget
) -> None:
    n, m = problem.node_gain.shape
    row_is_fixed, column_is_fixed = ints(n, 0), ints(m, 0)
    for i in range(n):
        if lp.placed[i] >= 0:
            row_is_fixed[i] = column_is_fixed[lp.placed[i]] = 1
    allowance = 100_000 + 200 * lp.links.shape[1]
    i, j = lp.pairs[ROW, pair], lp.pairs[COLUMN, pair]
    rows = orbit(problem.rows, twins[0], i, row_is_fixed, budget, budget.spent[0] + allowance)
    columns = orbit(
        problem.columns, twins[1], j, column_is_fixed, budget, budget.spent[0] + allowance
    )
    for other in range(lp.pairs.shape[1]):
        if rows[lp.pairs[ROW, other]] and columns[lp.pairs[COLUMN, other]]:
            lp.pairs[PAIR_ALIVE, other] = 0


@allocating_step
def _has_room(stack: list[Relaxation]) -> bool:
    held = 0
    for lp in stack:
        held += lp.links.shape[1] + lp.pairs.shape[1]
    return held < _MOST_HELD


@step
def _is_stalled(history: Floats, level: float, goal: int, patience: int) -> bool:
    level = min(level, history[0])
    progress = history[1] - level
    history[0], history[1] = level, history[0]
    return progress * patience <= level - goal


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
    stack, bounds, history, work = search.stack, search.bounds, search.history, search.work
    while len(stack) > 0 and may_continue(budget, work_limit):
        top, lp, started = len(stack) - 1, stack[-1], budget.spent[0]
        level, ruled_out = np.inf, 0
        if bounds[top] >= best.cutoff:
            iterate(lp, _ITERATIONS_PER_ROUND if lp.links.shape[1] > 0 else 0, budget)
            if expired(budget):
                break
            bound, level, ruled_out = certify(
                lp, search.certifier, best.cutoff, search.guess, budget
            )
            bounds[top] = min(bounds[top], bound)
            offer(problem, search.guess, best)
        work[_BOUNDING] += budget.spent[0] - started
        if bounds[top] >= best.cutoff and work[_POLISHING] < _POLISHING_SHARE * work[_BOUNDING]:
            started = budget.spent[0]
            _polish(problem, lp, walk, best, budget)
            work[_POLISHING] += budget.spent[0] - started
        if bounds[top] < best.cutoff:
            stack.pop()
            history[0] = history[1] = np.inf
            continue

        is_stalled = _is_stalled(
            history, level, best.cutoff, _PATIENCE if top else _PATIENCE_AT_ROOT
        )
        pair = _branching_pair(lp) if is_stalled and _has_room(stack) else -1
        if pair >= 0:
            stack.append(restrict(lp, pair, budget))
            bounds[top + 1] = bounds[top]
            history[0] = history[1] = np.inf
            _rule_out_orbit(problem, twins, lp, pair, budget)
        if pair >= 0 or 8 * ruled_out > lp.pairs.shape[1] + lp.links.shape[1]:
            stack[top] = restrict(lp, -1, budget)
    bound = best.cutoff - problem.divisor
    for branch in range(len(stack)):
        bound = max(bound, bounds[branch])
    return bound // problem.divisor * problem.divisor
