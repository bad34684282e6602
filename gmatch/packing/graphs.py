"""NetworkX graphs to flat arrays. Direction, loops and parallel edges end here, as classes."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, chain, count
from operator import contains
from typing import Any

import networkx as nx
import numpy as np

from gmatch.arrays import Ints, gather_runs
from gmatch.classical.jit import run_soonest
from gmatch.classical.lap.stars import star_radix
from gmatch.classical.packed import Graphs
from gmatch.costs import Attributes
from gmatch.packing.kinds import Classifier, Kinds, Numbering, Pricing

#: The kinds of the outgoing edges, and of the incoming ones. Undirected edges are outgoing.
Bundle = tuple[tuple[int, ...], tuple[int, ...]]
#: A node's kind, the bundle class of its loops, and its pin or 0.
NodeClass = tuple[int, int, int]

_MOST_STAR_CODES = 2048
#: So few arcs or table entries take less time to interpret than their kernels take to compile.
MOST_INTERPRETED_ENTRIES = 100_000


@dataclass(slots=True)
class Packed:
    """A collection of graphs as arrays, with what its classes stand for."""

    arrays: Graphs
    node_classes: list[NodeClass]
    bundles: list[Bundle]
    node_kinds: Kinds
    edge_kinds: Kinds
    #: Nodes, and edges of any sort, in each graph.
    sizes: Ints
    edge_counts: Ints
    #: No graph has more nodes, or more edges.
    most: tuple[int, int]
    star_radix: Ints

    def select(self, positions: Ints) -> "Packed":
        """The graphs at `positions`, with only the classes that they use."""
        node_start, nodes = gather_runs(self.arrays.node_start, positions)
        arc_start, arcs = gather_runs(self.arrays.arc_start, nodes)
        node_class, arc_class = self.arrays.node_class[nodes], self.arrays.arc_class[arcs]
        used_nodes = np.union1d(node_class, [0])
        node_classes = np.array([self.node_classes[number] for number in used_nodes])
        used_bundles = np.union1d(arc_class, node_classes[:, 1])
        node_classes[:, 1] = np.searchsorted(used_bundles, node_classes[:, 1])
        arrays = Graphs(
            node_start,
            np.searchsorted(used_nodes, node_class),
            arc_start,
            np.searchsorted(used_bundles, arc_class),
            self.arrays.neighbour[arcs],
        )
        return replace(
            self,
            arrays=arrays,
            node_classes=list(map(tuple, node_classes.tolist())),
            bundles=[self.bundles[number] for number in used_bundles],
            sizes=self.sizes[positions],
            edge_counts=self.edge_counts[positions],
            star_radix=_star_radix(arrays, len(used_bundles)),
        )


def parallel_edges(graph: nx.Graph, u: Hashable, v: Hashable) -> dict[Any, Attributes]:
    """The attributes of each edge from u to v, by the tuple that names it in `graph`."""
    edges = graph._adj[u].get(v)
    if edges is None:
        return {}
    if graph.is_multigraph():
        return {(u, v, key): attributes for key, attributes in edges.items()}
    return {(u, v): edges}


def all_attributes(graphs: Sequence[nx.Graph], element: str) -> Iterator[Attributes]:
    """The attributes of every node, or of every edge: an undirected one's twice."""
    for graph in graphs:
        if element == "node":
            yield from graph._node.values()
            continue
        for row in graph._adj.values():
            for edges in row.values():
                yield from edges.values() if graph.is_multigraph() else [edges]


class _Packer:
    """Appends graphs to growing lists, which become arrays once, at the end."""

    def __init__(self, nodes: Pricing, edges: Pricing) -> None:
        self.node_kinds, self.edge_kinds = Kinds(nodes), Kinds(edges)
        node_classes = self.node_classes = Numbering({(0, 0, 0): 0})
        bundles = self.bundles = Numbering({((), ()): 0})
        self._plain_nodes = Classifier(self.node_kinds, lambda kind: node_classes[kind, 0, 0])
        self._plain_edges = Classifier(self.edge_kinds, lambda kind: bundles[(kind,), ()])
        self.node_class: list[int] = []
        self.degrees: list[int] = []
        self.arc_class: list[int] = []
        self.neighbour: list[int] = []
        self.edge_counts: list[int] = []

    def add(self, graph: nx.Graph, pins: Mapping[Hashable, int]) -> None:
        position = dict(zip(graph._node, count()))
        rows = list(map(graph._adj.__getitem__, position))
        has_loops = any(map(contains, rows, position))
        if pins or has_loops or graph.is_directed() or graph.is_multigraph() or _is_view(graph):
            self._add_any(graph, position, pins)
            return
        # The common case, with no Python-level loop over the arcs but the one that reads labels.
        arcs = self._plain_edges.classes(rows)
        self.node_class += self._plain_nodes.classes([graph._node])
        self.degrees += map(len, rows)
        self.arc_class += arcs
        self.neighbour += map(position.__getitem__, chain.from_iterable(rows))
        self.edge_counts.append(len(arcs) // 2)

    def _add_any(
        self, graph: nx.Graph, position: dict[Hashable, int], pins: Mapping[Hashable, int]
    ) -> None:
        def kinds_from(u: Hashable, v: Hashable) -> tuple[int, ...]:
            return tuple(sorted(map(self.edge_kinds.number, parallel_edges(graph, u, v).values())))

        directed, is_view = graph.is_directed(), _is_view(graph)
        for u, attributes in graph._node.items():
            kind = self.node_kinds.number(attributes)
            around = dict.fromkeys(chain(graph._adj[u], graph._pred[u] if directed else ()))
            around.pop(u, None)
            loops = self.bundles[kinds_from(u, u), ()]
            self.node_class.append(self.node_classes[kind, loops, pins.get(u, 0)])
            self.degrees.append(len(around))
            for v in around:
                bundle = kinds_from(u, v), kinds_from(v, u) if directed else ()
                if is_view and not directed and bundle[0] != kinds_from(v, u):
                    raise ValueError(
                        f"the edge between {u!r} and {v!r} differs by direction in this undirected "
                        "view; use to_undirected() without as_view"
                    )
                self.arc_class.append(self.bundles[bundle])
                self.neighbour.append(position[v])
        self.edge_counts.append(graph.number_of_edges())


def pack(
    graphs: Sequence[nx.Graph],
    nodes: Pricing,
    edges: Pricing,
    pins: Mapping[Hashable, int] | None = None,
) -> Packed:
    """Read each graph once. `pins` numbers the pinned nodes, from 1."""
    packer = _Packer(nodes, edges)
    for graph in graphs:
        packer.add(graph, pins or {})
    sizes = [len(graph._node) for graph in graphs]
    node_start, arc_start = accumulate(sizes, initial=0), accumulate(packer.degrees, initial=0)
    arrays = Graphs(
        np.fromiter(node_start, np.int64, len(sizes) + 1),
        _ints(packer.node_class),
        np.fromiter(arc_start, np.int64, len(packer.degrees) + 1),
        _ints(packer.arc_class),
        _ints(packer.neighbour),
    )
    return Packed(
        arrays,
        list(packer.node_classes),
        list(packer.bundles),
        packer.node_kinds,
        packer.edge_kinds,
        _ints(sizes),
        _ints(packer.edge_counts),
        (max([1, *sizes]), max([1, *packer.edge_counts])),
        _star_radix(arrays, len(packer.bundles)),
    )


def _star_radix(arrays: Graphs, classes: int) -> Ints:
    is_small = len(arrays.neighbour) + classes < MOST_INTERPRETED_ENTRIES
    return run_soonest(partial(star_radix, arrays, classes, _MOST_STAR_CODES), is_small)


def _is_view(graph: nx.Graph) -> bool:
    return type(graph._adj) is not dict


def _ints(values: list[int]) -> Ints:
    return np.fromiter(values, np.int64, len(values))
