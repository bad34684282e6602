"""Trees and acyclic graphs in layers, after Sugiyama: ranks, then an order, then places."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import pairwise
from statistics import fmean

import networkx as nx
import numpy as np
from scipy.optimize import isotonic_regression

from gmatch.plot.drawing import Places

_SWEEPS = 8
#: In points: the room for an arc that passes a row, and the least and most between two rows.
_WAYPOINT_WIDTH, _ROW_GAPS = 12.0, (12.0, 60.0)
_MOST_WAYPOINTS = 2000

Rows = list[list[Hashable]]


def is_layered(graph: nx.Graph) -> bool:
    """Whether it is a forest, or directed without a cycle."""
    if graph.is_directed():
        return nx.is_directed_acyclic_graph(graph)
    return graph.size() == len(graph) - nx.number_connected_components(graph)


def roots_first(whole: nx.Graph, part: nx.Graph) -> nx.Graph:
    """The part, in an order that makes it hang as it does in the whole."""
    if part is whole or whole.is_directed():
        return part
    depth = _depths(whole, whole)
    ordered = nx.empty_graph(sorted(part, key=depth.__getitem__))
    ordered.add_edges_from(part.edges())
    return ordered


def downward_arcs(
    graphs: Sequence[nx.Graph], spots: Sequence[Mapping[Hashable, Hashable]]
) -> nx.DiGraph:
    """An acyclic graph of spots. `spots` gives that of each graph's nodes, and they may share."""
    union = nx.DiGraph()
    for graph, spot in zip(graphs, spots, strict=True):
        arcs = graph.edges() if graph.is_directed() else _from_roots(graph, spot, union)
        union.add_nodes_from(spot.values())
        for u, v in ((spot[u], spot[v]) for u, v in arcs):
            # An arc that would close a cycle has to point upwards.
            if not union.has_edge(u, v) and not nx.has_path(union, v, u):
                union.add_edge(u, v)
    return union


def layered_layout(union: nx.DiGraph, boxes: Places) -> Places:
    """Places in points for a connected acyclic graph, at which the nodes' `boxes` are apart."""
    rank = _ranks(union)
    routed = _with_waypoints(union, rank)
    widths = {node: boxes[node][0] if node in union else _WAYPOINT_WIDTH for node in routed}
    x = _spread(routed, _untangled(routed, _in_rows(routed, rank)), widths)
    # The arcs of a wide graph would lie flat in low rows.
    gap = np.clip(np.ptp([x[node] for node in union]) / 100, *_ROW_GAPS)
    height = max(boxes[node][1] for node in union) + gap
    return {node: np.array([x[node], -height * rank[node]]) for node in union}


def _from_roots(
    graph: nx.Graph, spot: Mapping[Hashable, Hashable], placed: nx.DiGraph
) -> list[tuple[Hashable, Hashable]]:
    """The edges, pointing away from each component's first node, or its highest placed one."""
    rank = _generations(placed)
    depth = _depths(graph, sorted(graph, key=lambda node: rank.get(spot[node], len(rank))))
    return [(u, v) if depth[u] <= depth[v] else (v, u) for u, v in graph.edges()]


def _depths(graph: nx.Graph, roots: Iterable[Hashable]) -> dict[Hashable, int]:
    """The steps from the first of the `roots` in each component."""
    depth: dict[Hashable, int] = {}
    for root in roots:
        if root not in depth:
            depth |= nx.single_source_shortest_path_length(graph, root)
    return depth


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


def _spread(
    union: nx.DiGraph, rows: Rows, widths: Mapping[Hashable, float]
) -> dict[Hashable, float]:
    """Each node as near its neighbours' middle as the widths allow. Parents are centred last."""
    packed, x = [], dict[Hashable, float]()
    for row in rows:
        sizes = np.array([widths[node] for node in row])
        packed.append(sizes.cumsum() - sizes / 2 - sizes.sum() / 2)
        x.update(zip(row, packed[-1].tolist(), strict=True))
    for sweep in range(_SWEEPS):
        neighbours, step = (union.succ, -1) if sweep % 2 else (union.pred, 1)
        for row, gaps in zip(rows[::step], packed[::step], strict=True):
            wanted = np.array([fmean(x[v] for v in neighbours[u] or [u]) for u in row])
            weights = [len(neighbours[u]) or 0.01 for u in row]
            placed = isotonic_regression(wanted - gaps, weights=weights).x + gaps
            x.update(zip(row, placed.tolist(), strict=True))
    return x
