"""Riesen and Bunke's bipartite method as one would write it in NumPy and SciPy."""

import networkx as nx
import numpy as np
from scipy.optimize import linear_sum_assignment


def to_arrays(graph: nx.Graph) -> tuple[np.ndarray, np.ndarray]:
    """Node labels and the adjacency matrix of bond labels 1 to 3."""
    labels = np.array([label for _, label in graph.nodes(data="label")])
    return labels, nx.to_numpy_array(graph, weight="label", dtype=np.int64)


def distance(g: tuple[np.ndarray, np.ndarray], h: tuple[np.ndarray, np.ndarray]) -> float:
    """The cost of its map at unit costs, for two results of `to_arrays`."""
    (x, a), (y, b) = g, h
    n, m = len(x), len(y)
    bonds_a, bonds_b = ((z[:, :, None] == np.arange(1, 4)).sum(1) for z in (a, b))
    degree_a, degree_b = bonds_a.sum(1), bonds_b.sum(1)
    matrix = np.full((n + m, n + m), np.inf)
    matrix[n:, m:] = 0
    shared = np.minimum(bonds_a[:, None], bonds_b[None]).sum(2)
    matrix[:n, :m] = (x[:, None] != y) + np.maximum(degree_a[:, None], degree_b) - shared
    matrix[np.arange(n), m + np.arange(n)] = 1 + degree_a
    matrix[n + np.arange(m), np.arange(m)] = 1 + degree_b
    columns = linear_sum_assignment(matrix)[1]
    i = np.flatnonzero(columns[:n] < m)
    k = columns[i]
    kept_a, kept_b = a[np.ix_(i, i)], b[np.ix_(k, k)]
    both = (kept_a > 0) & (kept_b > 0)
    arcs = (
        np.count_nonzero(a) + np.count_nonzero(b) - both.sum() - (both & (kept_a == kept_b)).sum()
    )
    return float(n + m - 2 * len(i) + (x[i] != y[k]).sum() + arcs / 2)
