"""Quick answers on generated graphs that are unlike molecules, beside a plain annealer."""

import time

import numpy as np

import gmatch
from benchmarks.peers.annealer import annealed
from benchmarks.running import run_parts
from benchmarks.suites.families import BEST_KNOWN, family_pairs

EFFORTS, PAIRS = (0.1, 0.3, 1, 4), 8


def families(how):
    for name, best in BEST_KNOWN.items():
        if name.startswith(how):
            yield name, family_pairs(name, PAIRS), np.array(best)


def answers(pairs, method, **options):
    """The maps' costs, and the CPU seconds a pair."""
    start = time.process_time()
    costs = [gmatch.match(g, h, method, n_jobs=1, **options).upper_bound for g, h in pairs]
    return np.array(costs), (time.process_time() - start) / len(pairs)


def far():
    for name, pairs, _ in families("far"):
        cells, earlier = [], np.inf
        answers(pairs[:1], "local")
        for effort in EFFORTS:
            costs, seconds = answers(pairs, "local", effort=effort)
            assert np.all(costs <= earlier), "more effort gave a worse map"
            rival, earlier = annealed(pairs, 3 * seconds)[0], costs
            cells.append(f"{costs.mean():.1f} / {rival:.1f} in {seconds * 1e3:.1f} ms")
        print(
            f"local / the annealer in three times as long, {name}: {'; '.join(cells)}", flush=True
        )


def near():
    for name, pairs, best in families("near"):
        results = [answers(pairs, "local", effort=effort) for effort in EFFORTS]
        cells = (f"{costs.mean():.2f} in {seconds * 1e3:.1f} ms" for costs, seconds in results)
        print(f"local, {name}, best known {best.mean():.2f}: {'; '.join(cells)}", flush=True)


def auto():
    for name, pairs, best in families("far"):
        costs, seconds = answers(pairs, "auto")
        excess = costs.mean() / best.mean() - 1
        print(f"auto, {name}: {costs.mean():.1f}, {excess:+.1%}, in {seconds:.2f} s", flush=True)


def threads():
    """By the clock, on the first two pairs of each family."""
    for name, pairs, _ in families("far"):
        seconds = np.zeros(2)
        for g, h in pairs[:2]:
            found = []
            for n_jobs in 1, 2:
                start = time.perf_counter()
                found.append(gmatch.match(g, h, n_jobs=n_jobs))
                seconds[n_jobs - 1] += time.perf_counter() - start
            assert found[0].mapping == found[1].mapping, "the threads changed the map"
            assert found[0].lower_bound == found[1].lower_bound, "the threads changed the bound"
        print(f"{name}: {seconds[0] / seconds[1]:.2f} times as fast on two threads")


if __name__ == "__main__":
    run_parts(__doc__, [far, near, auto, threads])
