"""The linear relaxation whose duals are the multipliers of the Lagrangian bound.

There is a variable x for each node pair, and y for each link: an edge matched to an edge, which
needs a node pair at either end. Each row and column is used at most once. At a node pair, the
links that share an arc of either graph, a slot, add up to at most that pair's x.

This file only steers. It works in single precision, and certificate.py makes the proofs.
"""

import numpy as np

from gmatch.arrays import Indices, IntMatrix, Ints, SingleMatrix
from gmatch.classical.allocation import ints, zero_matrix
from gmatch.classical.budget import Budget, expired
from gmatch.classical.jit import allocating_step, record, stage, step
from gmatch.classical.problem import Problem, Side, degree

# The rows of `Relaxation.pair_state`, `slot_state` and `link_state`.
VALUE, _STEP, _SUM, _WEIGHT, _AHEAD = range(5)
# The rows of `Relaxation.pairs`.
ROW, COLUMN, GAIN, PAIR_ALIVE = range(4)
# The rows of `Relaxation.links`.
LINK_GAIN, LINK_ALIVE = range(2)
_LINK_WEIGHT = 1

_PRIMAL_WEIGHT = 0.5
_OVER_RELAXATION = 1.8


@record
class Relaxation:
    """The node pairs and links still possible beside the pairs in `placed`.

    Its arrays hold one row for each field, named above, and a column for each item.
    """

    placed: Ints
    placed_gain: int
    pairs: IntMatrix
    pair_state: SingleMatrix
    slot_pair: Indices
    #: A slot's value is its multiplier, in units of `scale`.
    slot_state: SingleMatrix
    links: IntMatrix
    #: Four slots for each link: two at one end, then two at the other.
    link_slots: Indices
    link_state: SingleMatrix
    #: The multipliers of the rows, then of the columns.
    node_state: SingleMatrix
    scale: float


@step
def link_count(problem: Problem) -> int:
    return len(problem.rows.neighbour) * len(problem.columns.neighbour) // 2


@allocating_step
def _singles(rows: int, columns: int) -> SingleMatrix:
    return np.zeros((rows, columns), np.float32)


@allocating_step
def _blank(
    placed: Ints, placed_gain: int, pairs: int, slots: int, links: int, nodes: int, scale: float
) -> Relaxation:
    return Relaxation(
        placed,
        placed_gain,
        zero_matrix(4, pairs),
        _singles(5, pairs),
        np.empty(slots, np.uint32),
        _singles(3, slots),
        zero_matrix(2, links),
        np.empty(4 * links, np.uint32),
        _singles(2, links),
        _singles(3, nodes),
        scale,
    )


@allocating_step
def new_relaxation(
    problem: Problem, scale: float, most_arc_gain: int, budget: Budget
) -> Relaxation:
    """The whole problem, unless time runs out. `restrict` then sets its step sizes."""
    rows, columns = problem.rows, problem.columns
    n, m = problem.node_gain.shape
    slots = len(rows.neighbour) * m + len(columns.neighbour) * n
    whole = _blank(ints(n, -1), 0, n * m, slots, link_count(problem), n + m, scale)
    first_slot = ints(n * m + 1, 0)
    for i in range(n):
        if expired(budget):
            return whole
        for j in range(m):
            pair, gain = i * m + j, problem.node_gain[i, j]
            whole.pairs[ROW, pair], whole.pairs[COLUMN, pair], whole.pairs[GAIN, pair] = i, j, gain
            # A pair that cannot pay for itself is never needed.
            arcs = min(degree(rows, i), degree(columns, j))
            whole.pairs[PAIR_ALIVE, pair] = gain + arcs * most_arc_gain > 0
            first_slot[pair + 1] = first_slot[pair] + degree(rows, i) + degree(columns, j)
            for slot in range(first_slot[pair], first_slot[pair + 1]):
                whole.slot_pair[slot] = pair
    our_rank, their_rank = _reverse_ranks(rows), _reverse_ranks(columns)
    link = 0
    for i in range(n):
        if expired(budget):
            return whole
        for a in range(rows.arc_start[i], rows.arc_start[i + 1]):
            k = rows.neighbour[a]
            for j in range(m if i < k else 0):
                for b in range(columns.arc_start[j], columns.arc_start[j + 1]):
                    near, far = first_slot[i * m + j], first_slot[k * m + columns.neighbour[b]]
                    own = whole.link_slots[4 * link : 4 * link + 4]
                    own[0] = near + a - rows.arc_start[i]
                    own[1] = near + degree(rows, i) + b - columns.arc_start[j]
                    own[2] = far + our_rank[a]
                    own[3] = far + degree(rows, k) + their_rank[b]
                    gain = problem.arc_gain[rows.arc_class[a], columns.arc_class[b]]
                    whole.links[LINK_GAIN, link], whole.links[LINK_ALIVE, link] = gain, gain > 0
                    link += 1
    return whole


@allocating_step
def _reverse_ranks(side: Side) -> Ints:
    """Where each arc's reverse stands among the arcs of its own tail."""
    rank = ints(len(side.neighbour), 0)
    for node in range(len(side.node_class)):
        for arc in range(side.arc_start[node], side.arc_start[node + 1]):
            back = side.arc_start[side.neighbour[arc]]
            while side.neighbour[back + rank[arc]] != node:
                rank[arc] += 1
    return rank


@step
def link_ends(relaxation: Relaxation, link: int) -> tuple[np.int64, np.int64]:
    slots, slot_pair = relaxation.link_slots, relaxation.slot_pair
    return np.int64(slot_pair[slots[4 * link]]), np.int64(slot_pair[slots[4 * link + 2]])


@stage
@allocating_step
def restrict(old: Relaxation, chosen: int, budget: Budget) -> Relaxation:
    """A copy without what has been ruled out, with the pair `chosen` placed unless it is -1.

    Once time has run out the result means nothing, and must not be used.
    """
    if expired(budget):
        return old
    n = len(old.placed)
    placed, placed_gain = ints(n, -1), old.placed_gain
    for i in range(n):
        placed[i] = old.placed[i]
    row, column = -1, -1
    if chosen >= 0:
        row, column = old.pairs[ROW, chosen], old.pairs[COLUMN, chosen]
        placed[row], placed_gain = column, placed_gain + old.pairs[GAIN, chosen]

    # Number what stays. A link to the chosen pair becomes part of its other end's gain.
    new_pair, new_slot = ints(old.pairs.shape[1], -1), ints(len(old.slot_pair), -1)
    bonus, kept_links = ints(len(new_pair), 0), ints(old.links.shape[1], 0)
    pairs, slots, links = 0, 0, 0
    for pair in range(len(new_pair)):
        is_rival = old.pairs[ROW, pair] == row or old.pairs[COLUMN, pair] == column
        if old.pairs[PAIR_ALIVE, pair] and not is_rival:
            new_pair[pair], pairs = pairs, pairs + 1
    for link in range(len(kept_links)):
        if old.links[LINK_ALIVE, link]:
            near, far = link_ends(old, link)
            if near == chosen or far == chosen:
                bonus[near + far - chosen] += old.links[LINK_GAIN, link]
            elif new_pair[near] >= 0 and new_pair[far] >= 0:
                kept_links[links], links = link, links + 1
                for position in range(4 * link, 4 * link + 4):
                    new_slot[old.link_slots[position]] = 0
    for slot in range(len(new_slot)):
        if new_slot[slot] == 0:
            new_slot[slot], slots = slots, slots + 1

    if expired(budget):
        return old
    new = _blank(placed, placed_gain, pairs, slots, links, old.node_state.shape[1], old.scale)
    for pair, to in enumerate(new_pair):
        if to >= 0:
            new.pairs[ROW, to], new.pairs[COLUMN, to] = (
                old.pairs[ROW, pair],
                old.pairs[COLUMN, pair],
            )
            new.pairs[GAIN, to], new.pairs[PAIR_ALIVE, to] = old.pairs[GAIN, pair] + bonus[pair], 1
            new.pair_state[VALUE, to] = old.pair_state[VALUE, pair]
    for slot, to in enumerate(new_slot):
        if to >= 0:
            new.slot_pair[to] = new_pair[old.slot_pair[slot]]
            new.slot_state[VALUE, to] = old.slot_state[VALUE, slot]
    for to in range(links):
        if expired(budget):
            return old
        link = kept_links[to]
        new.links[LINK_GAIN, to], new.links[LINK_ALIVE, to] = old.links[LINK_GAIN, link], 1
        new.link_state[VALUE, to] = old.link_state[VALUE, link]
        for end in range(4):
            new.link_slots[4 * to + end] = new_slot[old.link_slots[4 * link + end]]
    for node in range(old.node_state.shape[1]):
        new.node_state[VALUE, node] = old.node_state[VALUE, node]
    _prepare(new)
    budget.spent[0] += 1500 + 6 * (len(kept_links) + len(new_slot)) + 12 * (links + slots + pairs)
    return new


@step
def _prepare(lp: Relaxation) -> None:
    """Set each step to one over its count of entries (Pock and Chambolle), and the sums."""
    n, pair, slot, node = len(lp.placed), lp.pair_state, lp.slot_state, lp.node_state
    for position in lp.link_slots:
        slot[_STEP, position] += 1
    for link in range(lp.links.shape[1]):
        lp.link_state[_LINK_WEIGHT, link] = lp.links[LINK_GAIN, link] / lp.scale
    for s in range(len(lp.slot_pair)):
        slot[_STEP, s] = 1 / (_PRIMAL_WEIGHT * (np.float64(slot[_STEP, s]) + 1))
        pair[_STEP, lp.slot_pair[s]] += 1
        pair[_SUM, lp.slot_pair[s]] += slot[VALUE, s]
    for p in range(pair.shape[1]):
        pair[_STEP, p] = _PRIMAL_WEIGHT / (np.float64(pair[_STEP, p]) + 2)
        pair[_WEIGHT, p] = lp.pairs[GAIN, p] / lp.scale
        node[_STEP, lp.pairs[ROW, p]] += 1
        node[_STEP, n + lp.pairs[COLUMN, p]] += 1
    for v in range(node.shape[1]):
        if node[_STEP, v] == 0:
            node[VALUE, v] = 0
        node[_STEP, v] = 1 / (_PRIMAL_WEIGHT * max(np.float64(node[_STEP, v]), 1))


@step
def _clip(value: np.float32) -> np.float32:
    return min(np.float32(1), max(np.float32(0), value))


@step
def _move_pairs(lp: Relaxation, reach: np.float32) -> None:
    state, node, n = lp.pair_state, lp.node_state, len(lp.placed)
    for p in range(state.shape[1]):
        row, column = np.uint64(lp.pairs[ROW, p]), np.uint64(n + lp.pairs[COLUMN, p])
        slope = state[_WEIGHT, p] + state[_SUM, p] - node[VALUE, row] - node[VALUE, column]
        x = state[VALUE, p]
        change = _clip(x + state[_STEP, p] * slope) - x
        ahead = x + change + change
        state[VALUE, p] = _flushed(x + reach * change)
        state[_AHEAD, p], state[_SUM, p] = ahead, 0
        node[_SUM, row] += ahead
        node[_SUM, column] += ahead


@step
def _move_links(lp: Relaxation, reach: np.float32) -> None:
    value, weight, slots = lp.link_state[VALUE], lp.link_state[_LINK_WEIGHT], lp.link_slots
    multiplier, load = lp.slot_state[VALUE], lp.slot_state[_SUM]
    size = np.float32(_PRIMAL_WEIGHT / 4)
    for link in range(len(value)):
        at = np.uint64(4 * link)
        a, b = slots[at], slots[at + np.uint64(1)]
        c, d = slots[at + np.uint64(2)], slots[at + np.uint64(3)]
        slope = weight[link] - (multiplier[a] + multiplier[b]) - (multiplier[c] + multiplier[d])
        y = value[link]
        change = _clip(y + size * slope) - y
        ahead = y + change + change
        value[link] = _flushed(y + reach * change)
        load[a] += ahead
        load[b] += ahead
        load[c] += ahead
        load[d] += ahead


@step
def _flushed(value: np.float32) -> np.float32:
    """Round to a fixed grid: values that fade to 0 would pass through slow subnormal floats."""
    return (value + np.float32(1)) - np.float32(1)


@step
def _move_multipliers(lp: Relaxation, reach: np.float32) -> None:
    value, size, load = lp.slot_state[VALUE], lp.slot_state[_STEP], lp.slot_state[_SUM]
    ahead, income, node = lp.pair_state[_AHEAD], lp.pair_state[_SUM], lp.node_state
    for s in range(len(value)):
        pair = lp.slot_pair[s]
        change = max(-value[s], size[s] * (load[s] - ahead[pair]))
        moved = _flushed(value[s] + reach * change)
        value[s], load[s] = moved, 0
        income[pair] += moved
    for v in range(node.shape[1]):
        change = max(-node[VALUE, v], node[_STEP, v] * (node[_SUM, v] - np.float32(1)))
        node[VALUE, v], node[_SUM, v] = _flushed(node[VALUE, v] + reach * change), 0


@stage
@step
def iterate(lp: Relaxation, rounds: int, budget: Budget) -> None:
    """Primal-dual hybrid gradient steps (Chambolle and Pock), over-relaxed but for the last."""
    for left in range(rounds, 0, -1):
        if expired(budget):
            return
        reach = np.float32(_OVER_RELAXATION if left > 1 else 1.0)
        _move_pairs(lp, reach)
        _move_links(lp, reach)
        _move_multipliers(lp, reach)
        budget.spent[0] += 50 + 3 * lp.links.shape[1] + len(lp.slot_pair) + 3 * lp.pairs.shape[1]
