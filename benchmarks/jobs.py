"""Lists of pairs beside `pairwise`, and the cheapest maps of one pair."""

import time
from functools import partial
from itertools import product
from unittest.mock import patch

import numpy as np

import gmatch
from benchmarks.running import run_parts
from benchmarks.suites.ged import (
    LABELS,
    load_suite,
)
from gmatch.solving.pair_lists import PairList
from gmatch.solving.solver import Solver

_TURNS = 7


def timed(call, packer):
    """The CPU time of `call` outside and inside `packer.of`, which checks and packs the graphs."""
    pack, packing = packer.of, []

    def timed_pack(*arguments):
        start = time.process_time()
        packed = pack(*arguments)
        packing.append(time.process_time() - start)
        return packed

    with patch.object(packer, "of", timed_pack):
        start = time.process_time()
        result = call()  # Held, so that freeing it is not timed.
        seconds = time.process_time() - start
    return seconds - sum(packing), sum(packing), result


def paired():
    """The same 10,000 pairs both ways. For `paired`, all 20,000 graphs are distinct objects."""
    graphs = gmatch.generate.molecules(200, nodes=10, seed=5)
    rows, columns = graphs[:100], graphs[100:]
    copies = [(g.copy(), h.copy()) for g, h in product(rows, columns)]
    firsts, seconds = zip(*copies, strict=True)
    for method in "auto", "bipartite":
        options = {"method": method, "n_jobs": 1, "progress": False, **LABELS}
        turns = []
        for _ in range(_TURNS):
            ours, packing, found = timed(
                partial(gmatch.paired, firsts, seconds, **options), PairList
            )
            theirs, _, matrix = timed(partial(gmatch.pairwise, rows, columns, **options), Solver)
            assert np.array_equal(found, matrix.ravel())
            turns.append((ours / theirs, ours, theirs, packing))
        ratio, *each = sorted(turns)[_TURNS // 2]
        ours, theirs, packing = (1e6 * total / len(firsts) for total in each)
        print(
            f"{method}: paired {ours:.2f} us a pair, pairwise {theirs:.2f}, ratio {ratio:.2f}; "
            f"packing for paired adds {packing:.1f} us"
        )
    start = time.process_time()
    for pair in copies:
        gmatch.ged(*pair, **LABELS)
    print(
        f"auto, a loop over ged: {(time.process_time() - start) * 1e6 / len(copies):.0f} us a pair"
    )


def best_matches(folder):
    for name in "nci_02_10", "nci_11_20", "nci_21_30":
        pairs, figures = load_suite(folder, name).graph_pairs()[:30], []
        for k in 1, 10, 100:
            seconds = []
            for pair in pairs:
                start = time.process_time()
                gmatch.best_matches(*pair, k, **LABELS)
                seconds.append(time.process_time() - start)
            figures.append(
                f"k = {k}: {np.median(seconds) * 1e3:.1f} ms (most {max(seconds):.2f} s)"
            )
        print(f"best_matches, {name}, median: {', '.join(figures)}")


if __name__ == "__main__":
    run_parts(__doc__, [paired, best_matches])
