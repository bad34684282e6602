"""Speed of the bipartite method and of the assignment solver."""

import time
from functools import partial

import numpy as np
from lapjv import lapjv
from scipy.optimize import linear_sum_assignment

import gmatch
from benchmarks.suites import LABELS, Suite, beside_yardstick, best_time, run_parts
from gmatch.classical.lap.dense import cheapest_assignment


def molecules(folder):
    suite = Suite(folder, "nci_21_30")
    count = len(suite.graphs) * (len(suite.graphs) - 1) // 2

    def all_pairs(threads):
        return gmatch.pairwise(suite.graphs, method="bipartite", n_jobs=threads, **LABELS)

    def one_by_one():
        return [gmatch.ged(g, h, "bipartite", **LABELS) for g, h in suite.graph_pairs()]

    seconds, unit = beside_yardstick(folder, suite.name, lambda: all_pairs(1))
    each = seconds / count
    print(f"yardstick {unit * 1e6:.0f} us")
    print(f"pairwise: {each * 1e6:.2f} us a pair, 1/{unit / each:.1f} yardstick")
    print(f"mean distance on the suite's pairs: {all_pairs(1)[tuple(suite.pairs.T)].mean():.2f}")
    turns = [
        [best_time(partial(all_pairs, n), 2, time.perf_counter) for n in (1, 2)] for _ in range(9)
    ]
    print(f"two threads: {np.median([one / two for one, two in turns]):.2f} times one")
    seconds, unit = beside_yardstick(folder, suite.name, one_by_one)
    each = seconds / len(suite.pairs)
    print(f"one ged call: {each * 1e6:.0f} us, {each / unit:.2f} yardsticks")


def assignments(_folder):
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
