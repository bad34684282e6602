"""A map for large graphs, grown outwards from seeds in memory that is linear in their edges.

Where graphs look alike everywhere, soft matchings settle into patches that disagree. A single
front cannot disagree with itself.
"""

import heapq
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gmatch.classical.budget import Budget, may_continue
from gmatch.classical.candidates import Nets
from gmatch.classical.jit import Floats, Ints, ints, kernel, step

#: A vector for each row, and one for each column.
Looks = tuple[NDArray[np.float32], NDArray[np.float32]]

#: Beside an edge's gain of about 1: what equal labels add, and at most what unlike looks take.
_LABEL_WEIGHT, _LOOK_WEIGHT = 0.4, 0.3


class _Front(NamedTuple):
    partner: Ints
    is_taken: Ints
    #: Scratch by column, all 0 between uses.
    support: Floats


@step
def _best_column(
    nets: Nets, looks: Looks, front: _Front, i: int, budget: Budget
) -> tuple[int, float]:
    """The free column that suits row i's placed neighbours best, or -1, and how sure that is."""
    rows, columns, support = nets.rows, nets.columns, front.support
    best, highest, second = -1, 0.0, 0.0
    for is_adding in (True, False):
        for arc in range(rows.arc_start[i], rows.arc_start[i + 1]):
            image = front.partner[rows.neighbour[arc]]
            budget.spent[0] += 1
            if image < 0:
                continue
            for other in range(columns.arc_start[image], columns.arc_start[image + 1]):
                j = columns.neighbour[other]
                budget.spent[0] += 3
                if is_adding and not front.is_taken[j]:
                    support[j] += nets.arc_gain[rows.back_class[arc], columns.arc_class[other]]
                elif support[j] > 0:
                    score, support[j] = support[j], 0.0
                    score += _LABEL_WEIGHT * (rows.colour[i] == columns.colour[j])
                    if score + _LOOK_WEIGHT <= second:
                        continue
                    apart = 0.0
                    for feature in range(looks[0].shape[1]):
                        apart += abs(looks[0][i, feature] - looks[1][j, feature])
                    budget.spent[0] += looks[0].shape[1]
                    score += _LOOK_WEIGHT / (1 + apart)
                    second = max(second, min(score, highest))
                    if score > highest:
                        best, highest = j, score
    return best, highest - second / 2


@kernel
def spread(nets: Nets, looks: Looks, pinned: Ints, seeds: Ints, budget: Budget, limit: int) -> Ints:
    """Each row's column, or -1. Always the surest row beside the placed ones is placed next.

    `looks` has a vector for each row and each column, to break ties. `pinned` and `seeds` are
    lists of (row, column). The pins are placed first. Whenever the front runs out, so is a seed,
    or failing that any free pair. There must be no more rows than columns.
    """
    rows = nets.rows
    n, m = len(rows.colour), len(nets.columns.colour)
    partner, is_taken = ints(n, -1), ints(m, 0)
    # Numba drops this function's writes if they go through the tuple, so it keeps both names.
    front = _Front(partner, is_taken, np.zeros(m))
    # Entries are (-sureness, age, row, column). Only a row's newest one counts.
    heap = [(-np.inf, 0, i, j) for i, j in pinned]
    heapq.heapify(heap)
    newest, age, next_seed = ints(n, 0), 0, 0
    for i, j in pinned:
        partner[i], is_taken[j] = j, 1
    free_row = free_column = 0
    while may_continue(budget, limit):
        if heap:
            _, born, i, j = heapq.heappop(heap)
            if born != newest[i]:
                continue
        elif next_seed < len(seeds):
            i, j = seeds[next_seed, 0], seeds[next_seed, 1]
            next_seed += 1
            if partner[i] >= 0 or is_taken[j]:
                continue
        else:
            while free_row < n and partner[free_row] >= 0:
                free_row += 1
            if free_row == n:
                break
            while is_taken[free_column]:
                free_column += 1
            i, j = free_row, free_column
        if partner[i] < 0 and not is_taken[j]:
            partner[i], is_taken[j] = j, 1
        # A row that has lost its column chooses again. A placed one lets its neighbours choose.
        first, last = (rows.arc_start[i], rows.arc_start[i + 1]) if partner[i] == j else (0, 1)
        for arc in range(first, last):
            k = rows.neighbour[arc] if partner[i] == j else i
            if partner[k] < 0:
                column, sureness = _best_column(nets, looks, front, k, budget)
                newest[k] = age = age + 1
                if column >= 0:
                    heapq.heappush(heap, (-sureness, age, k, column))
    return partner
