"""NetworkX graphs to flat arrays. Direction, loops and parallel edges end here, as classes."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain
from operator import contains
from typing import Any

import networkx as nx
import numpy as np

from gmatch.classical.jit import Ints
from gmatch.classical.packed import Graphs
from gmatch.classical.stars import star_radix
from gmatch.costs import Attributes
from gmatch.packing.kinds import Kinds, Memo, Numbering, Pricing

#: The kinds of the outgoing edges, and of the incoming ones. Undirected edges are outgoing.
Bundle = tuple[tuple[int, ...], tuple[int, ...]]
#: A node's kind, the bundle class of its loops, and its pin or 0.
NodeClass = tuple[int, int, int]

_MOST_STAR_CODES = 2048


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
    star_radix: Ints

    def select(self, positions: Ints) -> "Packed":
        """The graphs at `positions`, with only the classes that they use."""
        node_start, node_class, arc_start, arc_class, neighbour = self.arrays
        node_start, nodes = gather_runs(node_start, positions)
        arc_start, arcs = gather_runs(arc_start, nodes)
        used_nodes = np.union1d(node_class[nodes], [0])
        node_classes = np.array([self.node_classes[number] for number in used_nodes])
        used_bundles = np.union1d(arc_class[arcs], node_classes[:, 1])
        node_classes[:, 1] = np.searchsorted(used_bundles, node_classes[:, 1])
        arrays = Graphs(
            node_start,
            np.searchsorted(used_nodes, node_class[nodes]),
            arc_start,
            np.searchsorted(used_bundles, arc_class[arcs]),
            neighbour[arcs],
        )
        return replace(
            self,
            arrays=arrays,
            node_classes=list(map(tuple, node_classes.tolist())),
            bundles=[self.bundles[number] for number in used_bundles],
            sizes=self.sizes[positions],
            edge_counts=self.edge_counts[positions],
            star_radix=star_radix(arrays, len(used_bundles), _MOST_STAR_CODES),
        )


def gather_runs(start: Ints, runs: Ints) -> tuple[Ints, Ints]:
    """Join the chosen runs of a ragged array: their new starts, and their items' old positions."""
    lengths = start[runs + 1] - start[runs]
    new_start = np.concatenate([[0], np.cumsum(lengths)])
    return new_start, np.arange(new_start[-1]) + np.repeat(start[runs] - new_start[:-1], lengths)


def parallel_edges(graph: nx.Graph, u: Hashable, v: Hashable) -> dict[Any, Attributes]:
    """The attributes of each edge from u to v, by the tuple that names it in `graph`."""
    edges = graph._adj[u].get(v)
    if edges is None:
        return {}
    if graph.is_multigraph():
        return {(u, v, key): attributes for key, attributes in edges.items()}
    return {(u, v): edges}


def all_attributes(graphs: Sequence[nx.Graph], element: str) -> Iterator[Attributes]:
    """The attributes of every node, or of every edge."""
    for graph in graphs:
        if element == "node":
            yield from graph._node.values()
        else:
            yield from (attributes for _, _, attributes in graph.edges(data=True))


class _Packer:
    """Appends graphs to growing lists, which become arrays once, at the end."""

    def __init__(self, nodes: Pricing, edges: Pricing) -> None:
        self.node_kinds, self.edge_kinds = Kinds(nodes), Kinds(edges)
        node_classes = self.node_classes = Numbering({(0, 0, 0): 0})
        bundles = self.bundles = Numbering({((), ()): 0})
        self._plain_node = Memo(lambda kind: node_classes[kind, 0, 0]).__getitem__
        self._plain_edge = Memo(lambda kind: bundles[(kind,), ()]).__getitem__
        self.node_class: list[int] = []
        self.degrees: list[int] = []
        self.arc_class: list[int] = []
        self.neighbour: list[int] = []
        self.edge_counts: list[int] = []

    def add(self, graph: nx.Graph, pins: Mapping[Hashable, int]) -> None:
        position = dict(zip(graph._node, range(len(graph._node)), strict=True))
        kinds = self.node_kinds.numbers(graph._node.values())
        rows = list(map(graph._adj.__getitem__, position))
        if (
            pins
            or graph.is_directed()
            or graph.is_multigraph()
            or any(map(contains, rows, position))
        ):
            self._add_any(graph, position, kinds, pins)
            return
        # The common case, with no Python-level loop over the arcs but the one that reads labels.
        edges = self.edge_kinds.numbers([each for row in rows for each in row.values()])
        self.node_class += map(self._plain_node, kinds)
        self.degrees += map(len, rows)
        self.arc_class += map(self._plain_edge, edges)
        self.neighbour += map(position.__getitem__, chain.from_iterable(rows))
        self.edge_counts.append(len(edges) // 2)

    def _add_any(
        self,
        graph: nx.Graph,
        position: dict[Hashable, int],
        kinds: list[int],
        pins: Mapping[Hashable, int],
    ) -> None:
        def kinds_from(u: Hashable, v: Hashable) -> tuple[int, ...]:
            return tuple(sorted(self.edge_kinds.numbers(parallel_edges(graph, u, v).values())))

        directed = graph.is_directed()
        for u, kind in zip(position, kinds, strict=True):
            around = dict.fromkeys(chain(graph._adj[u], graph._pred[u] if directed else ()))
            around.pop(u, None)
            loops = self.bundles[kinds_from(u, u), ()]
            self.node_class.append(self.node_classes[kind, loops, pins.get(u, 0)])
            self.degrees.append(len(around))
            for v in around:
                bundle = kinds_from(u, v), kinds_from(v, u) if directed else ()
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
    arrays = Graphs(
        _ints(list(accumulate(sizes, initial=0))),
        _ints(packer.node_class),
        _ints(list(accumulate(packer.degrees, initial=0))),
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
        star_radix(arrays, len(packer.bundles), _MOST_STAR_CODES),
    )


def _ints(values: list[int]) -> Ints:
    return np.fromiter(values, np.int64, len(values))
