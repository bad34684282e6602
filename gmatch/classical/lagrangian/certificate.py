"""The Lagrangian bound: a proof, in integers, from any multipliers at all.

Pay each node pair the multipliers of its slots, and charge each link those of its four. A map
uses a slot at most once, so it gains no more than its pairs' gains and pay plus its links'
surplus. Give each end half of any positive surplus, and one assignment bounds every map.
Poor multipliers make that bound weak, never wrong.
"""

import numpy as np

from gmatch.arrays import IntMatrix, Ints
from gmatch.classical.allocation import int_matrix, ints
from gmatch.classical.budget import UNLIMITED, Budget
from gmatch.classical.jit import allocating_step, record, stage, step
from gmatch.classical.lagrangian.relaxation import (
    COLUMN,
    GAIN,
    LINK_ALIVE,
    LINK_GAIN,
    PAIR_ALIVE,
    ROW,
    VALUE,
    Relaxation,
    link_ends,
)
from gmatch.classical.lap.dense import assign, reassign
from gmatch.classical.lap.state import Assignment, new_assignment
from gmatch.classical.packed import GAIN_LIMIT, NO_BOUND
from gmatch.classical.problem import Problem

_SATURATED = 8 * GAIN_LIMIT


@record
class Certifier:
    """Scratch for proofs. They count in `1 / fineness` of a gain, to hold the multipliers."""

    matrix: IntMatrix
    state: Assignment
    fineness: int
    most_arc_gain: int


@step
def _largest(gains: IntMatrix) -> int:
    largest = 0
    for row in range(gains.shape[0]):
        for column in range(gains.shape[1]):
            largest = max(largest, gains[row, column])
    return largest


@allocating_step
def new_certifier(problem: Problem) -> Certifier:
    n, m = problem.node_gain.shape
    most_node_gain, most_arc_gain = _largest(problem.node_gain), _largest(problem.arc_gain)
    ceiling = float(n) * most_node_gain + float(len(problem.rows.neighbour)) * most_arc_gain
    fineness = max(1, int(min(GAIN_LIMIT / max(ceiling, 1.0), 2.0**24)))
    # Warm starts need a square matrix, which is worth its padding only when that is slight.
    matrix = int_matrix(m if m <= 2 * n else n, m)
    return Certifier(matrix, new_assignment(m), fineness, most_arc_gain)


@step
def _whole(lp: Relaxation, certifier: Certifier, value: float, most: int) -> int:
    """A multiplier as an integer from 0 to `most`. NaN gives 0."""
    scaled = np.float64(value) * lp.scale * certifier.fineness
    return int(min(scaled, float(most))) if scaled > 0 else 0


@step
def _score_pairs(
    lp: Relaxation, certifier: Certifier, pay: Ints, score: Ints, surplus: Ints
) -> None:
    fineness = certifier.fineness
    for pair in range(len(score)):
        score[pair] = lp.pairs[GAIN, pair] * fineness
    for slot in range(len(pay)):
        pay[slot] = _whole(
            lp, certifier, lp.slot_state[VALUE, slot], certifier.most_arc_gain * fineness
        )
        score[lp.slot_pair[slot]] = min(score[lp.slot_pair[slot]] + pay[slot], _SATURATED)
    for link in range(len(surplus)):
        left = lp.links[LINK_GAIN, link] * fineness
        for position in range(4 * link, 4 * link + 4):
            left -= pay[lp.link_slots[position]]
        surplus[link] = left
        if left > 0:
            near, far = link_ends(lp, link)
            score[near] = min(score[near] + left // 2, _SATURATED)
            score[far] = min(score[far] + left - left // 2, _SATURATED)


@step
def _assign_scores(lp: Relaxation, certifier: Certifier, score: Ints, budget: Budget) -> int:
    """The best assignment's total, or -1 if the scores are too large to add up."""
    matrix, state, n = certifier.matrix, certifier.state, len(lp.placed)
    rows, columns = matrix.shape
    for row in range(rows):
        state.profit[row] = 0
        for column in range(columns):
            matrix[row, column] = 0
    for pair in range(len(score)):
        row = lp.pairs[ROW, pair]
        matrix[row, lp.pairs[COLUMN, pair]] = max(0, score[pair])
        state.profit[row] = max(state.profit[row], score[pair])
    ceiling = 0
    for row in range(rows):
        ceiling = min(ceiling + state.profit[row], _SATURATED)
    if ceiling == _SATURATED:
        return -1
    if rows < columns:
        return assign(matrix, rows, columns, state, budget)
    # The relaxation's own prices lie amid the optimal ones, where the slacks rule out the most.
    for column in range(columns):
        value = lp.node_state[VALUE, n + column]
        state.price[column] = _whole(lp, certifier, value, ceiling // columns * 8)
        state.column_of_row[column] = state.row_of_column[column] = -1
    return reassign(matrix, rows, columns, state, -UNLIMITED, budget)


@stage
@allocating_step
def certify(
    lp: Relaxation, certifier: Certifier, cutoff: int, guess: Ints, budget: Budget
) -> tuple[int, float, int]:
    """Bound the maps that extend `lp.placed`, and rule out what cannot reach `cutoff`.

    Returns the bound rounded down, the same unrounded, and the count of pairs and
    links newly ruled out. `guess` receives the assignment as a map.
    """
    score, surplus = ints(lp.pairs.shape[1], 0), ints(lp.links.shape[1], 0)
    pay = ints(len(lp.slot_pair), 0)
    _score_pairs(lp, certifier, pay, score, surplus)
    budget.spent[0] += 500 + certifier.matrix.size + 8 * (len(score) + len(surplus)) + 3 * len(pay)
    total = _assign_scores(lp, certifier, score, budget)
    state, fineness = certifier.state, certifier.fineness
    for row in range(len(guess)):
        column = state.column_of_row[row] if total >= 0 else -1
        guess[row] = column if column >= 0 and certifier.matrix[row, column] > 0 else lp.placed[row]
    if total < 0:
        return NO_BOUND, float(NO_BOUND), 0
    bound = min(lp.placed_gain + total // fineness, NO_BOUND)
    if bound < cutoff:
        return bound, float(bound), 0

    # Forcing a pair lowers the bound by its slack. A link forces two, and forgoes its deficit.
    room = total - (cutoff - lp.placed_gain) * fineness
    slack, ruled_out = score, 0
    for pair in range(len(slack)):
        duals = state.profit[lp.pairs[ROW, pair]] + state.price[lp.pairs[COLUMN, pair]]
        slack[pair] = duals - score[pair]
        if slack[pair] > room:
            lp.pairs[PAIR_ALIVE, pair] = 0
        ruled_out += 1 - lp.pairs[PAIR_ALIVE, pair]
    for link in range(len(surplus)):
        near, far = link_ends(lp, link)
        if slack[near] + slack[far] - min(0, surplus[link]) > room:
            lp.links[LINK_ALIVE, link] = 0
        ruled_out += 1 - lp.links[LINK_ALIVE, link]
    return bound, lp.placed_gain + total / fineness, ruled_out
