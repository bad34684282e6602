"""Speed of the bipartite method and of the assignment solver."""

import time
from functools import partial

import numpy as np
from scipy.optimize import linear_sum_assignment

import gmatch
from benchmarks.peers import riesen_bunke
from benchmarks.running import run_parts
from benchmarks.suites.ged import (
    LABELS,
    load_suite,
)
from benchmarks.timing import (
    best_time,
    duration,
)
from gmatch.classical.lap.dense import cheapest_assignment


def molecules(folder):
    suite = load_suite(folder, "nci_21_30")
    count = len(suite.graphs) * (len(suite.graphs) - 1) // 2

    def all_pairs(threads):
        return gmatch.pairwise(suite.graphs, method="bipartite", n_jobs=threads, **LABELS)

    def one_by_one():
        return [gmatch.ged(g, h, "bipartite", **LABELS) for g, h in suite.graph_pairs()]

    arrays = [list(map(riesen_bunke.to_arrays, pair)) for pair in suite.graph_pairs()]
    calls = {
        "pairwise": (partial(all_pairs, 1), count),
        "a loop over ged": (one_by_one, len(arrays)),
        "NumPy and SciPy": (lambda: [riesen_bunke.distance(*pair) for pair in arrays], len(arrays)),
    }
    turns = [[best_time(call, 2) / pairs for call, pairs in calls.values()] for _ in range(9)]
    for name, seconds in zip(calls, np.median(turns, 0), strict=True):
        print(f"{name}: {duration(seconds)} a pair")
    turns = [
        [best_time(partial(all_pairs, n), 2, time.perf_counter) for n in (1, 2)] for _ in range(9)
    ]
    print(f"two threads: {np.median([one / two for one, two in turns]):.2f} times one")


def assignments():
    from lapjv import lapjv

    solvers = {
        "gmatch": cheapest_assignment,
        "lapjv": lambda cost: lapjv(cost, force_doubles=True)[0],
        "SciPy": lambda cost: linear_sum_assignment(cost)[1],
    }
    for size, count in (60, 200), (1000, 5):
        costs = np.random.default_rng(size).random((count, size, size))
        for cost in costs:
            assert np.array_equal(cheapest_assignment(cost), solvers["SciPy"](cost))
        for name, solve in solvers.items():
            seconds = best_time(lambda solve=solve, costs=costs: list(map(solve, costs))) / count
            print(f"assignment {size} x {size}, {name}: {seconds * 1e6:,.0f} us")


if __name__ == "__main__":
    run_parts(__doc__, [molecules, assignments])
