"""`nx.graph_edit_distance` with and without the backend, on molecules of up to 10 atoms."""

import random
import time
from functools import partial
from statistics import median

import networkx as nx

from benchmarks.running import parser, run_parts
from benchmarks.suites.ged import (
    load_suite,
)
from benchmarks.timing import (
    best_time,
)


def same_label(a, b):
    return a["label"] == b["label"]


def beside_networkx(folder, count, limit):
    suite = load_suite(folder, "nci_02_10")
    pairs, ours, theirs, agreeing, finished = suite.graph_pairs(), [], [], 0, 0
    for row in random.Random(0).sample(range(len(pairs)), count):
        call = partial(nx.graph_edit_distance, *pairs[row], same_label, same_label)
        distance = call(backend="gmatch")
        assert suite.lower[row] <= distance <= suite.upper[row]
        ours.append(best_time(partial(call, backend="gmatch"), 1))

        start, start_by_clock = time.process_time(), time.monotonic()
        their_distance = call(timeout=limit, backend="networkx")
        theirs.append(time.process_time() - start)
        if time.monotonic() - start_by_clock < limit:
            finished += 1
            agreeing += distance == their_distance
        else:
            assert distance <= their_distance
    print(f"{count} pairs: the backend gives the known distance on all")
    print(f"NetworkX ends within {limit:g} s on {finished}, and agrees on {agreeing} of those")
    # Stopping NetworkX early changes its median only if that happens to half of the pairs.
    least = "" if finished > count / 2 else "at least "
    print(f"median CPU time: {median(ours) * 1e3:.2f} ms against {least}{median(theirs):.1f} s")
    print(f"ratio: {least}{median(theirs) / median(ours):,.0f}")


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument(
        "--pairs", dest="count", type=int, default=11, help="the size of the sample"
    )
    arguments.add_argument("--limit", type=float, default=15, help="NetworkX's seconds a pair")
    run_parts(__doc__, [beside_networkx], arguments)
