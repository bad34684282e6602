"""Trees and acyclic graphs in layers, after Sugiyama: ranks, then an order, then places."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise
from statistics import fmean

import networkx as nx
import numpy as np
from scipy.optimize import isotonic_regression

from gmatch.plot.drawing import Places

_SWEEPS = 8
#: In the layout's units: a panel's usual width and height, and the most that parts two nodes.
WIDTH, _HEIGHT, _WIDEST_GAP = 2.4, 2.0, 0.6
_MOST_WIDTH, _LETTER_WIDTH = 3 * WIDTH, 0.04
_MOST_WAYPOINTS = 2000

Rows = list[list[Hashable]]


def is_layered(graph: nx.Graph) -> bool:
    """Whether it is a forest, or directed without a cycle."""
    if graph.is_directed():
        return nx.is_directed_acyclic_graph(graph)
    return len(graph) == 0 or nx.is_forest(graph)


def layered_layout(
    graphs: Sequence[nx.Graph], spots: Sequence[Mapping[Hashable, Hashable]], letters: int
) -> Places:
    """A place for each spot. `spots` gives the spot of each graph's nodes, and they may share.

    The layout widens until labels of so many `letters` fit side by side.
    """
    union = nx.DiGraph()
    for graph, spot in zip(graphs, spots, strict=True):
        arcs = graph.edges() if graph.is_directed() else _from_roots(graph, spot, union)
        union.add_nodes_from(spot.values())
        for u, v in ((spot[u], spot[v]) for u, v in arcs):
            if not nx.has_path(union, v, u):  # Else it will have to point upwards.
                union.add_edge(u, v)
    if len(union) == 0:
        return {}
    rank = _ranks(union)
    routed = _with_waypoints(union, rank)
    x = _spread(routed, _untangled(routed, _in_rows(routed, rank)))
    (left, right), depth = np.quantile([x[node] for node in union], [0, 1]), max(rank.values())
    width = np.clip((right - left) * max(5, letters) * _LETTER_WIDTH, WIDTH, _MOST_WIDTH)
    gaps = np.minimum([width / max(right - left, 1), _HEIGHT / max(depth, 1)], _WIDEST_GAP)
    return {node: gaps * [x[node] - (left + right) / 2, depth / 2 - rank[node]] for node in union}


def _from_roots(
    graph: nx.Graph, spot: Mapping[Hashable, Hashable], placed: nx.DiGraph
) -> list[tuple[Hashable, Hashable]]:
    """The edges, pointing away from each component's first node, or its highest placed one."""
    rank = _generations(placed)
    depth: dict[Hashable, int] = {}
    for root in sorted(graph, key=lambda node: rank.get(spot[node], len(rank))):
        if root not in depth:
            depth |= nx.single_source_shortest_path_length(graph, root)
    return [(u, v) if depth[u] <= depth[v] else (v, u) for u, v in graph.edges()]


def _generations(graph: nx.DiGraph) -> dict[Hashable, int]:
    return {
        node: at for at, layer in enumerate(nx.topological_generations(graph)) for node in layer
    }


def _ranks(union: nx.DiGraph) -> dict[Hashable, int]:
    """Each node below its predecessors, and next to its successors where that shortens arcs."""
    rank = _generations(union)
    for node in reversed(list(rank)):
        if union.out_degree(node) > union.in_degree(node):
            rank[node] = min(rank[other] for other in union.successors(node)) - 1
    return rank


def _with_waypoints(union: nx.DiGraph, rank: dict[Hashable, int]) -> nx.DiGraph:
    """With a node in each row that an arc passes, to keep room for it. They are added to `rank`."""
    if sum(rank[v] - rank[u] - 1 for u, v in union.edges) > _MOST_WAYPOINTS:
        return union
    routed = nx.create_empty_copy(union)
    for u, v in union.edges:
        waypoints = {object(): row for row in range(rank[u] + 1, rank[v])}
        nx.add_path(routed, [u, *waypoints, v])
        rank.update(waypoints.items())
    return routed


def _in_rows(union: nx.DiGraph, rank: dict[Hashable, int]) -> Rows:
    """In depth-first order, which keeps a tree's children as they were given."""
    rooted, top = union.copy(), object()
    rooted.add_edges_from((top, node) for node in union if union.in_degree(node) == 0)
    rows: Rows = [[] for _ in range(max(rank.values()) + 1)]
    for node in list(nx.dfs_preorder_nodes(rooted, top))[1:]:
        rows[rank[node]].append(node)
    return [row for row in rows if row]


def _untangled(union: nx.DiGraph, rows: Rows) -> Rows:
    """Sort each row by where its neighbours are, down and up in turn, and keep the best order."""
    best, share = rows, {node: (at + 0.5) / len(row) for row in rows for at, node in enumerate(row)}
    fewest = _crossings(union, rows)
    for sweep in range(_SWEEPS):
        neighbours, step = (union.succ, -1) if sweep % 2 else (union.pred, 1)
        rows = [list(row) for row in rows]
        for row in rows[::step]:
            row.sort(key=lambda u: fmean(share[v] for v in neighbours[u] or [u]))
            share |= {node: (at + 0.5) / len(row) for at, node in enumerate(row)}
        if (crossings := _crossings(union, rows)) < fewest:
            best, fewest = rows, crossings
    return best


def _crossings(union: nx.DiGraph, rows: Rows) -> int:
    """Among the arcs from one row to the next."""
    count = 0
    for upper, lower in pairwise(rows):
        position = {node: at for at, node in enumerate(lower)}
        arcs = [(at, position[v]) for at, u in enumerate(upper) for v in union[u] if v in position]
        tail, head = np.array(arcs).reshape(-1, 2).T
        count += int(((tail[:, None] < tail) & (head[:, None] > head)).sum())
    return count


def _spread(union: nx.DiGraph, rows: Rows) -> dict[Hashable, float]:
    """Each node as near its neighbours' middle as a gap of 1 allows. Parents are centred last."""
    x = {node: at - len(row) / 2 for row in rows for at, node in enumerate(row)}
    for sweep in range(_SWEEPS):
        neighbours, step = (union.succ, -1) if sweep % 2 else (union.pred, 1)
        for row in rows[::step]:
            wanted = np.array([fmean(x[v] for v in neighbours[u] or [u]) for u in row])
            weights, gaps = [len(neighbours[u]) or 0.01 for u in row], np.arange(len(row))
            placed = isotonic_regression(wanted - gaps, weights=weights).x + gaps
            x.update(zip(row, placed.tolist(), strict=True))
    return x
