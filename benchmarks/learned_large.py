"""The sparse form of "gdn": its error against the dense form, and its time up to 10,000 nodes.

python -m benchmarks.learned_large

The model learns from small molecules. A large graph is many molecules side by side.
"""

from unittest.mock import patch

import networkx as nx
import torch

import gmatch
from benchmarks.suites.ged import (
    LABELS,
)
from benchmarks.timing import (
    peak_megabytes,
    timed,
)
from gmatch.learned import train


def mixture(nodes, seed):
    return nx.disjoint_union_all(gmatch.generate.molecules(nodes // 20, 20, seed=seed))


def main():
    torch.set_num_threads(1)
    small = gmatch.generate.molecules(100, (8, 16))
    labels = gmatch.label_pairs(small, n_jobs=1, **LABELS)
    model = train(labels, matcher="gdn", epochs=8, device="cpu")
    for nodes in 2000, 5000, 10_000:
        pair = mixture(nodes, 1), mixture(nodes, 2)
        seconds = timed(model.predict, [pair])[1]
        print(f"{nodes:,} nodes: {seconds:.1f} CPU s, {peak_megabytes():.0f} MB so far", flush=True)
    seconds = timed(gmatch.match, *pair, "learned", model=model)[1]
    print(f"match, with its bounds: {seconds:.1f} CPU s, {peak_megabytes():.0f} MB so far")

    graph = mixture(1200, 1)
    others = {"unrelated": mixture(1200, 2), "smaller": mixture(1000, 3)}
    for edits in 0, 10, 50, 250:
        [others[f"{edits} edits"]] = gmatch.generate.edited_copies([graph], edits, **LABELS)
    for name, other in others.items():
        [sparse] = model.predict([(graph, other)])
        with patch("gmatch.learned.matchers.gdn.MAX_NODES", 2000):
            [dense] = model.predict([(graph, other)])
        print(f"| {name} | {dense:.1f} | {sparse:.1f} |", flush=True)


if __name__ == "__main__":
    main()
