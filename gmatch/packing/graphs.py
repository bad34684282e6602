"""Reading NetworkX graphs into arrays, a whole collection at a time."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, chain, count
from operator import contains, methodcaller

import networkx as nx
import numpy as np

from gmatch.arrays import Ints, run_of_item
from gmatch.classical.packed import Graphs
from gmatch.classical.tables import ClassContents
from gmatch.costs import Attributes
from gmatch.packing.bundles import bundle
from gmatch.packing.collection import Packed
from gmatch.packing.kinds import Pricing, classify

_values = methodcaller("values")


def all_attributes(graphs: Sequence[nx.Graph], element: str) -> Iterator[Attributes]:
    """The attributes of every node, or of every edge: an undirected one's twice."""
    for graph in graphs:
        if element == "node":
            yield from graph._node.values()
            continue
        for row in graph._adj.values():
            for edges in row.values():
                yield from edges.values() if graph.is_multigraph() else [edges]


def pack(
    graphs: Sequence[nx.Graph],
    nodes: Pricing,
    edges: Pricing,
    pins: Mapping[Hashable, int] | None = None,
) -> Packed:
    """Read each graph once, with no Python-level loop over arcs. `pins` numbers nodes from 1."""
    node_attributes: list[Attributes] = []
    edge_attributes: list[Attributes] = []
    degrees: list[int] = []
    heads: list[int] = []
    sizes, edge_counts = [], []
    is_directed, is_plain, has_views = bool(graphs) and graphs[0].is_directed(), not pins, False
    for graph in graphs:
        position = dict(zip(graph._node, count()))
        rows = list(map(graph._adj.__getitem__, position))
        ends = map(position.__getitem__, chain.from_iterable(rows))
        is_view, arcs_before = type(graph._adj) is not dict, len(heads)
        if graph.is_multigraph():
            bundles = list(chain.from_iterable(map(_values, rows)))
            degrees += (sum(map(len, row.values())) for row in rows)
            heads += np.repeat(list(ends), list(map(len, bundles))).tolist()
            rows, is_plain = bundles, False
        else:
            degrees += map(len, rows)
            heads += ends
            is_plain = is_plain and not is_view and not any(map(contains, rows, position))
        node_attributes += graph._node.values()
        edge_attributes += chain.from_iterable(
            map(_values if is_view or not is_plain else dict.values, rows)
        )
        sizes.append(len(position))
        edge_counts.append((len(heads) - arcs_before) // 2)
        has_views |= is_view

    node_kinds, node_kind = classify(nodes, node_attributes)
    edge_kinds, edge_kind = classify(edges, edge_attributes)
    head = np.fromiter(heads, np.int64, len(heads))
    arrays, edge_list = Graphs(_starts(sizes), node_kind, _starts(degrees), edge_kind, head), None
    if is_plain and not is_directed:
        classes = _plain_classes(len(node_kinds), len(edge_kinds))
    else:
        pin = [pins.get(u, 0) for graph in graphs for u in graph] if pins else [0] * len(node_kind)
        arrays, classes, edge_list = bundle(arrays, is_directed, np.array(pin, np.int64))
        edge_counts = np.diff(edge_list.start).tolist()
        if has_views and not is_directed:
            _check_both_directions(graphs, arrays)
    return Packed(
        arrays=arrays,
        classes=classes,
        node_kinds=node_kinds,
        edge_kinds=edge_kinds,
        is_directed=is_directed,
        sizes=np.array(sizes, np.int64),
        edge_counts=np.array(edge_counts, np.int64),
        most=(max([1, *sizes]), max([1, *edge_counts])),
        edges=edge_list,
    )


def _starts(lengths: list[int]) -> Ints:
    return np.fromiter(accumulate(lengths, initial=0), np.int64, len(lengths) + 1)


def _plain_classes(node_kinds: int, edge_kinds: int) -> ClassContents:
    """Every kind of node is a class, and every kind of edge a bundle."""
    is_small = node_kinds + edge_kinds < 100
    return (_small_plain_classes if is_small else _small_plain_classes.__wrapped__)(
        node_kinds, edge_kinds
    )


@lru_cache(maxsize=256)
def _small_plain_classes(node_kinds: int, edge_kinds: int) -> ClassContents:
    nodes = np.zeros((node_kinds, 3), np.int64)
    nodes[:, 0] = np.arange(node_kinds)
    edge_start = ((np.arange(2 * edge_kinds + 1) - 1) // 2).clip(0)
    return ClassContents(edge_start, np.arange(1, edge_kinds), nodes)


def _check_both_directions(graphs: Sequence[nx.Graph], arrays: Graphs) -> None:
    tail = run_of_item(arrays.arc_start)
    graph = run_of_item(arrays.node_start)[tail]
    head = arrays.neighbour + arrays.node_start[graph]
    forwards, backwards = np.lexsort((head, tail)), np.lexsort((tail, head))
    for arc in forwards[arrays.arc_class[forwards] != arrays.arc_class[backwards]][:1]:
        nodes, first = list(graphs[graph[arc]]), arrays.node_start[graph[arc]]
        raise ValueError(
            f"the edge between {nodes[tail[arc] - first]!r} and {nodes[head[arc] - first]!r} "
            "differs by direction in this undirected view; use to_undirected() without as_view"
        )
