"""A plain annealer in Numba, for unlabelled graphs of one size at unit costs.

It has no bound, no start and no vector code.
"""

import time

import networkx as nx
import numba
import numpy as np


@numba.njit(inline="always")
def _below(bits, count):
    return np.int64((bits & np.uint64(0xFFFF)) * np.uint64(count) >> np.uint64(16))


@numba.njit
def _anneal(start1, next1, start2, next2, joined2, moves, hot, cold, seed):
    """The most edges in common that one cooling meets."""
    n, state = len(start1) - 1, np.uint64(seed * 2 + 88172645463325252)
    image, owner, chance = np.arange(n), np.arange(n), np.zeros(16, np.uint64)
    common = 0
    for u in range(n):
        for w in next1[start1[u] : start1[u + 1]]:
            common += joined2[u, w]
    best = common = common // 2
    for level in range(64):
        for loss in range(16):
            chance[loss] = 65536 * np.exp(-loss / (hot + (cold - hot) * level / 63))
        for _ in range(moves // 64):
            state ^= state << np.uint64(13)
            state ^= state >> np.uint64(7)
            state ^= state << np.uint64(17)
            arc = _below(state, len(next1))
            u = next1[arc]
            step = _below(state >> np.uint64(16), start1[u + 1] - start1[u])
            beside = image[next1[start1[u] + step]]
            degree = start2[beside + 1] - start2[beside]
            if degree == 0:
                continue
            new = next2[start2[beside] + _below(state >> np.uint64(32), degree)]
            old, v, change = image[u], owner[new], 0
            for at in range(start1[u], start1[u + 1]):
                w = next1[at]
                change += (w != v) * (joined2[new, image[w]] - joined2[old, image[w]])
            for at in range(start1[v], start1[v + 1]):
                w = next1[at]
                change += (w != u) * (joined2[old, image[w]] - joined2[new, image[w]])
            if change >= 0 or state >> np.uint64(48) < chance[min(-change, 15)]:
                image[u], image[v], owner[new], owner[old] = new, old, u, v
                common += change
                best = max(best, common)
    return best


def _arrays(first, second):
    a, b = (
        nx.to_scipy_sparse_array(g, range(len(g)), weight=None, dtype=np.int8)
        for g in (first, second)
    )
    lists = (
        each.astype(np.uint32).astype(np.int64)
        for each in (a.indptr, a.indices, b.indptr, b.indices)
    )
    return *lists, b.toarray()


def _distance(pair, moves, seed=0):
    """An upper bound for `pair`, which `_arrays` made. Denser graphs take more heat."""
    degree = len(pair[1]) / (len(pair[0]) - 1)
    hot = 0.22 * degree**0.4
    return (len(pair[1]) + len(pair[3])) // 2 - 2 * _anneal(*pair, moves, hot, 0.7 * hot, seed)


def annealed(pairs, seconds):
    """Its mean distance in about that time a pair, and the time, without reading the graphs."""
    arrays, moves = [_arrays(*pair) for pair in pairs], 100_000
    _distance(arrays[0], 64)
    for _ in range(2):
        start = time.process_time()
        costs = [_distance(pair, moves) for pair in arrays]
        took = (time.process_time() - start) / len(pairs)
        moves = int(moves * seconds / took)
    return np.mean(costs), took
