"""Generated pairs that are nothing like molecules. They have no labels, and unit costs.

A "near" pair is a graph and a shuffled copy with a few edges moved. A "far" pair is two draws.
"""

import random

import networkx as nx
import numpy as np
from scipy.spatial import Delaunay


def _planar(n, seed):
    triangles = Delaunay(np.random.default_rng(seed).random((n, 2))).simplices.tolist()
    return nx.Graph((a, b) for t in triangles for a in t for b in t if a < b)


def _blocks(n, seed):
    return nx.Graph(nx.planted_partition_graph(3, n // 3, 0.3, 0.02, seed=seed))


KINDS = {
    "random": lambda n, seed: nx.gnm_random_graph(n, 2 * n, seed),
    "cubic": lambda n, seed: nx.random_regular_graph(3, n, seed),
    "planar": _planar,
    "hubs": lambda n, seed: nx.powerlaw_cluster_graph(n, 2, 0.3, seed),
    "blocks": _blocks,
    "dense": lambda n, seed: nx.gnp_random_graph(n, 0.4, seed),
}
#: For `family_pairs(name, 8)`: the lower of "auto" and 60 million moves of the plain annealer.
BEST_KNOWN = {
    "far_random_40": [48, 50, 50, 48, 50, 48, 50, 50],
    "far_cubic_60": [38, 38, 40, 38, 36, 40, 38, 36],
    "far_planar_64": [69, 74, 73, 78, 75, 80, 70, 75],
    "far_hubs_100": [124, 108, 126, 126, 114, 118, 120, 126],
    "far_blocks_60": [130, 144, 118, 121, 134, 120, 111, 122],
    "far_dense_30": [95, 94, 93, 93, 92, 93, 91, 90],
    "far_random_200": [346, 338, 324, 328, 320, 324, 332, 338],
    "near_cubic_40": [2, 2, 2, 2, 2, 2, 2, 2],
    "near_planar_64": [4, 4, 6, 4, 4, 6, 6, 4],
    "near_hubs_400": [26, 26, 26, 26, 26, 26, 26, 26],
}


def _shuffled(graph, rng):
    name = dict(zip(graph, rng.sample(range(len(graph)), len(graph)), strict=True))
    copy = nx.empty_graph(len(graph))
    copy.add_edges_from(sorted((name[u], name[v]) for u, v in graph.edges))
    return copy


def family_pairs(name, count, seed=0):
    how, kind, size = name.split("_")
    rng, found = random.Random(f"{name} {seed}"), []
    for _ in range(count):
        first = KINDS[kind](int(size), rng.randrange(2**31))
        if how == "far":
            second = KINDS[kind](int(size), rng.randrange(2**31))
        else:
            second, moved = first.copy(), max(1, first.size() // 60)
            second.remove_edges_from(rng.sample(sorted(first.edges), moved))
            second.add_edges_from(rng.sample(sorted(map(sorted, nx.non_edges(first))), moved))
        found.append((_shuffled(first, rng), _shuffled(second, rng)))
    return found
