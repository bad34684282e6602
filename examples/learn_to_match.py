"""Learn from true node pairs to match noisy point sets, some of whose points have no partner.

python examples/learn_to_match.py [PICTURE]
"""

import itertools
import sys

import networkx as nx
import numpy as np

import gmatch
from gmatch.learned import TrueMatches, train

rng = np.random.default_rng(0)


def point_graph(points):
    """Joins points that are close, and keeps only their distances."""
    graph = nx.empty_graph(points)
    for u, v in itertools.combinations(points, 2):
        if (length := float(np.linalg.norm(points[u] - points[v]))) < 0.6:
            graph.add_edge(u, v, length=length)
    return graph


def example():
    points = rng.random((14, 2))
    first = {u: points[u] for u in range(13)}
    second = {int(u): points[u] + rng.normal(0, 0.01, 2) for u in rng.permutation(range(1, 14))}
    return point_graph(first), point_graph(second), {u: u for u in range(1, 13)}


labels = TrueMatches([example() for _ in range(600)])
model = train(labels, matcher="consensus", edge_features="length", epochs=4, batch_size=16)

test = [(model.correspondence(g, h), truth) for g, h, truth in (example() for _ in range(50))]
for k in 1, 3:
    print(f"Hits@{k}: {np.mean([soft.hits(truth, k) for soft, truth in test]):.1%}")
if len(sys.argv) > 1:
    gmatch.plot.correspondence(test[0][0]).savefig(sys.argv[1], dpi=80)
