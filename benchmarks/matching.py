"""Node matching without learning, beside SciPy's FAQ and pygmtools' RRWM.

Ids and order are shuffled throughout.
"""

import itertools
import math
import random
from functools import partial

import networkx as nx
import numpy as np
from scipy.optimize import quadratic_assignment
from scipy.spatial import Delaunay

import gmatch
from benchmarks.running import run_parts
from benchmarks.suites.matching import landmarks, network
from benchmarks.timing import (
    peak_megabytes,
    run_apart,
    timed,
)

FAMILIES = {
    "random, degree 4": lambda n: nx.gnm_random_graph(n, 2 * n, seed=7),
    "random, degree 10": lambda n: nx.gnm_random_graph(n, 5 * n, seed=7),
    "preferential": lambda n: nx.barabasi_albert_graph(n, 3, seed=7),
    "small world": lambda n: nx.watts_strogatz_graph(n, 6, 0.1, seed=7),
}


def disguised(graph, rng, removed=0.0):
    """A copy with new ids in a new order, less some edges. Each node keeps its old id as "id"."""
    nodes = rng.sample(list(graph), len(graph))
    edges = rng.sample(list(graph.edges(data=True)), round((1 - removed) * graph.size()))
    number, copy = {node: position for position, node in enumerate(nodes)}, nx.Graph()
    copy.add_nodes_from((number[node], {**graph.nodes[node], "id": node}) for node in nodes)
    copy.add_edges_from((number[u], number[v], attributes) for u, v, attributes in edges)
    return copy


def recovered(g, h, mapping):
    return sum(g.nodes[u]["id"] == h.nodes[v]["id"] for u, v in mapping.items()) / len(g)


def align(g, h, **options):
    return gmatch.match(g, h, "align", n_jobs=1, **options).mapping


def faq(g, h):
    matrices = nx.to_numpy_array(g), nx.to_numpy_array(h)
    return dict(enumerate(quadratic_assignment(*matrices, options={"maximize": True}).col_ind))


def compare(name, pairs, methods):
    next(iter(methods.values()))(*pairs[0])  # Compiles.
    for method, solve in methods.items():
        runs = [(timed(solve, g, h), g, h) for g, h in pairs]
        share = np.mean([recovered(g, h, mapping) for (mapping, _), g, h in runs])
        seconds = np.mean([seconds for (_, seconds), _, _ in runs])
        print(f"{name}, {method}: {share:.1%} recovered, {seconds:.3g} CPU s", flush=True)


def yeast(folder):
    clean, rng = network(folder, "yeast/yeast0_Y2H1.txt"), random.Random(0)
    for noise in 5, 15, 25:
        noisy = network(folder, f"yeast/yeast{noise}_Y2H1.txt")
        pairs = [(disguised(clean, rng), disguised(noisy, rng)) for _ in range(3)]
        compare(f"yeast at {noise}%", pairs, {"align": align})


def arenas(folder):
    graph, rng = network(folder, "arenas/in-arenas.txt"), random.Random(0)
    pairs = [(disguised(graph, rng), disguised(graph, rng, 0.05)) for _ in range(3)]
    compare("arenas", pairs, {"align": align, "FAQ": faq})


def one_large(family, size):
    graph, rng = FAMILIES[family](int(size)), random.Random(0)
    g, h = disguised(graph, rng), disguised(graph, rng, 0.02)
    align(nx.path_graph(400), nx.star_graph(400))
    mapping, seconds = timed(align, g, h)
    conserved = sum(h.has_edge(mapping.get(u), mapping.get(v)) for u, v in g.edges) / g.size()
    print(
        f"{family}, {len(g):,} nodes: {conserved:.1%} of edges conserved, "
        f"{recovered(g, h, mapping):.1%} recovered, {seconds:.1f} CPU s, {peak_megabytes():.0f} MB"
    )


def large():
    runs = [("random, degree 10", size) for size in (2000, 5000, 10_000)]
    for family, size in runs + [(family, 20_000) for family in FAMILIES]:
        run_apart(one_large, family, size)


def point_graph(points, rng, is_complete):
    """Turned by a random angle. Only the edges' lengths are kept."""
    turned = {i: z * np.exp(2j * math.pi * angle) for angle in [rng.random()] for i, z in points}
    ids, graph = list(turned), nx.empty_graph(turned)
    triangles = Delaunay([(z.real, z.imag) for z in turned.values()]).simplices
    for group in [range(len(ids))] if is_complete else triangles:
        for u, v in itertools.combinations([ids[place] for place in group], 2):
            graph.add_edge(u, v, length=abs(turned[u] - turned[v]))
    return disguised(graph, rng)


def rrwm(g, h):
    import pygmtools

    sides = [pygmtools.utils.dense_to_sparse(nx.to_numpy_array(x, weight="length")) for x in (g, h)]
    scale = sides[1][1].mean()
    (ours, a), (theirs, b) = ((ends, lengths / scale) for ends, lengths in sides)
    gaussian = partial(pygmtools.utils.gaussian_aff_fn, sigma=0.01)
    affinity = pygmtools.utils.build_aff_mat(None, a, ours, None, b, theirs, edge_aff_fn=gaussian)
    soft = pygmtools.rrwm(affinity, n1max=len(g), n2max=len(h))
    return dict(enumerate(pygmtools.hungarian(soft).argmax(1)))


def by_lengths(g, h):
    """Two edges gain nothing once their lengths differ by 2/7 of the mean length."""
    scale = (7 / np.mean([length for _, _, length in h.edges(data="length")])) ** 2 / 2
    costs = gmatch.Costs(edge_sub=gmatch.Distance("length", metric="sqeuclidean", scale=scale))
    return gmatch.match(g, h, "local", effort=0.1, costs=costs, n_jobs=1).mapping


def keypoint_pairs(folder, name, is_complete, repeats=4):
    frames = [list(enumerate(frame)) for frame in landmarks(folder, name) @ [1, 1j]]
    rng, pairs = random.Random(0), []
    for gap in list(range(10, 100, 10)) * repeats:
        first = rng.randrange(len(frames) - gap)
        views = rng.sample(frames[first], 20), frames[first + gap]
        pairs.append([point_graph(points, rng, is_complete) for points in views])
    return pairs


def keypoints(folder):
    for name, is_complete in itertools.product(("cmu_house", "cmu_hotel"), (True, False)):
        pairs = keypoint_pairs(folder, name, is_complete)
        edges = "all edges" if is_complete else "Delaunay edges"
        compare(f"{name}, {edges}", pairs, {"local": by_lengths, "RRWM": rrwm})


if __name__ == "__main__":
    run_parts(__doc__, [yeast, arenas, large, keypoints])
