"""Similarity search in the 42,689 molecules of the NCI AIDS screen, on one thread."""

import time

import numpy as np

import gmatch
from benchmarks.running import run_parts
from benchmarks.suites.ged import (
    LABELS,
    nci_molecules,
)
from benchmarks.timing import (
    best_time,
    duration,
)

# fmt: off
QUERY_IDS = [
    25247, 27562, 2653, 16968, 33506, 31845, 26537, 19877, 31234, 23465,
    38232, 14315, 33075, 9127, 18470, 9158, 6214, 40525, 16417, 34902,
]
# fmt: on


def nci(folder):
    graphs = nci_molecules(folder)
    by_id = {graph.graph["id"]: graph for graph in graphs}
    queries = [by_id[str(number)] for number in QUERY_IDS]
    start = time.process_time()
    index = gmatch.Index(graphs, n_jobs=1, **LABELS)
    print(f"index of {len(index):,} graphs: {time.process_time() - start:.1f} s")
    for radius in 3, 5, 7:
        matches = sum(len(index.within(query, radius)) for query in queries)
        seconds = best_time(lambda r=radius: [index.within(q, r) for q in queries], 3)
        print(f"radius {radius}: {matches} matches, {duration(seconds / len(queries))} a query")

    start = time.process_time()
    found = [index.nearest(query, 3) for query in queries]
    print(f"3 nearest: {(time.process_time() - start) / len(queries) * 1e3:.0f} ms a query")
    agreeing = 0
    for query, neighbors in zip(queries, found, strict=True):
        options = {"method": "exact", "upper_bound": neighbors[-1][1], "progress": False}
        scan = gmatch.pairwise([query], graphs, **options, **LABELS)[0]
        agreeing += neighbors == [(i, scan[i]) for i in np.argsort(scan, kind="stable")[:3]]
    print(f"nearest agrees with a scan of every graph on {agreeing} of {len(queries)} queries")


if __name__ == "__main__":
    run_parts(__doc__, [nci])
