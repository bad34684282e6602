"""Shuffled copies with 5% of their edges edited: is the default ever the wrong choice?"""

import argparse
import itertools
import math
import random
import time

import networkx as nx
import numpy as np
from scipy.optimize import quadratic_assignment

import gmatch
from gmatch.solving.precompiling import compile_everything
from gmatch.support.cpus import usable_cores

SIZES = [30, 100, 250, 500, 1000]
BY_WEIGHT = gmatch.Costs(edge_sub=gmatch.Distance("weight"))


def grid(size, seed):
    width = round(math.sqrt(size))
    return nx.convert_node_labels_to_integers(nx.grid_2d_graph(width, round(size / width)))


def weighted_complete(size, seed):
    """The distances between random points in a square."""
    points = np.random.default_rng(seed).random((size, 2)) @ [1, 1j]
    return nx.from_numpy_array(np.abs(points[:, None] - points))


FAMILIES = {
    "grid": grid,
    "3-regular": lambda size, seed: nx.random_regular_graph(3, size, seed),
    "tree": lambda size, seed: nx.random_labeled_tree(size, seed=seed),
    "sparse": lambda size, seed: nx.gnm_random_graph(size, 2 * size, seed),
    "dense": lambda size, seed: nx.gnp_random_graph(size, 0.3, seed),
    "weighted": weighted_complete,
}
METHODS = ["auto", "align", "local", "bipartite"]


def planted_map(family, size, seed):
    """Two graphs, what the edits cost, and their map. Edges come and go, or are weighed anew."""
    graph, rng = FAMILIES[family](size, seed), random.Random(seed)
    edited, count = graph.copy(), max(1, graph.size() // 20)
    if family == "weighted":
        cost = 0
        for _, _, edge in rng.sample(list(edited.edges(data=True)), count):
            old, edge["weight"] = edge["weight"], rng.random()
            cost += abs(edge["weight"] - old)
    else:
        edited.remove_edges_from(rng.sample(list(graph.edges), count // 2))
        while edited.size() < graph.size() + count % 2:
            if not graph.has_edge(*(ends := rng.sample(range(len(graph)), 2))):
                edited.add_edge(*ends)
        cost = count
    number = rng.sample(range(len(graph)), len(graph))
    shuffled, edges = nx.empty_graph(len(graph)), list(edited.edges(data=True))
    rng.shuffle(edges)
    shuffled.add_edges_from((number[u], number[v], edge) for u, v, edge in edges)
    return graph, shuffled, cost, dict(enumerate(number))


def faq_cost(g, h):
    a, b = nx.to_numpy_array(g), nx.to_numpy_array(h)
    order = quadratic_assignment(a, b, options={"maximize": True}).col_ind
    return np.abs(a - b[order][:, order]).sum() / 2


def report(family, size, seed, methods):
    g, h, cost, _ = planted_map(family, size, seed)
    costs, cells = BY_WEIGHT if family == "weighted" else None, []
    for method in methods:
        start = time.process_time()
        try:
            found = gmatch.match(g, h, method, costs=costs, n_jobs=1)
        except ValueError:  # Past the method's limit.
            continue
        seconds = time.process_time() - start
        bounds = f"{found.lower_bound:.6g} to " * (method == "auto") + f"{found.upper_bound:.6g}"
        cells.append(f"{method} {bounds} in {seconds:.2g} s")
    if family == "weighted":
        cells.append(f"FAQ {faq_cost(g, h):.6g}")
    print(f"{family}, {len(g)} nodes, planted {cost:.6g}: {'; '.join(cells)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--families", nargs="+", choices=FAMILIES, default=list(FAMILIES))
    parser.add_argument("--sizes", nargs="+", type=int, default=SIZES)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    chosen = parser.parse_args()
    compile_everything(usable_cores())
    for family, size, seed in itertools.product(chosen.families, chosen.sizes, chosen.seeds):
        report(family, size, seed, chosen.methods)
