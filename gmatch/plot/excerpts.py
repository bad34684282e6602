"""What `context` keeps of two graphs: the edits, and all within some steps of them."""

import math
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import networkx as nx

from gmatch.plot.drawing import MOST_EDGES, MOST_NODES
from gmatch.results.match import Match

#: Where there is too much to draw, no step is taken from a node that has more neighbours.
_HUB_NEIGHBOURS = 30

#: Some nodes of G1, and some of G2.
NodeSets = list[set[Hashable]]


class DrawnPart(NamedTuple):
    """The part of each graph that is drawn, and the sentences that say what is not."""

    graphs: Sequence[nx.Graph]
    notes: list[str]


def near_edits(graphs: Sequence[nx.Graph], found: Match, context: int) -> DrawnPart:
    """Raises a ValueError that names a smaller `context`, if this one keeps too much."""
    for most_neighbours in math.inf, _HUB_NEIGHBOURS:
        growing = _growing(graphs, found, most_neighbours)
        for steps, nodes in zip(range(context + 1), growing, strict=False):
            if not all(map(_fits, graphs, nodes)):
                most_steps = steps - 1
                break
        else:
            drawn = list(map(_induced, graphs, nodes))
            notes = [] if found.edits else ["There are no edits."]
            notes.append(_summary(graphs[0], drawn[0], context))
            if most_neighbours < math.inf:
                notes.append(
                    f"To fit, no step is taken from a node with over {most_neighbours} neighbours."
                )
            return DrawnPart(drawn, notes)
    limits = f"the limits are {MOST_NODES} nodes and {MOST_EDGES:,} edges of each graph"
    if most_steps < 0:
        raise ValueError(
            f"the part that the {len(found.edits):,} edits touch is too large to draw, even with "
            f"context=0; {limits}. Match and draw subgraphs instead"
        )
    raise ValueError(
        f"what context={context} keeps is too large to draw; {limits}. "
        f"Use context={most_steps} or less"
    )


def _growing(
    graphs: Sequence[nx.Graph], found: Match, most_neighbours: float
) -> Iterator[NodeSets]:
    """The nodes within 0, 1, 2 and more steps of an edit, until no step finds a new one.

    An edge that only one graph has is an edit, so its ends are there from the start. All others
    are in both graphs, and so a node and its partner are always reached together.
    """
    reached: NodeSets = [set(), set()]
    for edit in found.edits:
        for nodes, element in zip(reached, (edit.source, edit.target), strict=True):
            if element is not None:
                nodes.update([element] if edit.kind.startswith("node") else element[:2])
    partners: Any = found.mapping, {v: u for u, v in found.mapping.items()}
    inner: NodeSets = [set(), set()]
    while True:
        for side in 0, 1:
            partner = partners[side]
            reached[1 - side] |= {partner[node] for node in reached[side] if node in partner}
        yield reached
        newest = [nodes - old for nodes, old in zip(reached, inner, strict=True)]
        inner, reached = reached, [set(nodes) for nodes in reached]
        for graph, nodes, rim in zip(graphs, reached, newest, strict=True):
            for node in rim:
                if len(around := set(nx.all_neighbors(graph, node))) <= most_neighbours:
                    nodes |= around
        if reached == inner:
            return


def _fits(graph: nx.Graph, nodes: set[Hashable]) -> bool:
    if len(nodes) > MOST_NODES:
        return False
    pairs = [(u, v) for u in nodes for v in graph._adj[u].keys() & nodes]
    edges = pairs if graph.is_directed() else {frozenset(pair): pair for pair in pairs}.values()
    return sum(graph.number_of_edges(*edge) for edge in edges) <= MOST_EDGES


def _induced(graph: nx.Graph, nodes: set[Hashable]) -> nx.Graph:
    """In the graph's own order, which `subgraph` loses."""
    part = nx.MultiDiGraph() if graph.is_directed() else nx.MultiGraph()
    if not graph.is_multigraph():
        part = nx.DiGraph() if graph.is_directed() else nx.Graph()
    part.add_nodes_from((node, graph.nodes[node]) for node in graph if node in nodes)
    keys = {"keys": True} if graph.is_multigraph() else {}
    part.add_edges_from(e for e in graph.edges(list(part), data=True, **keys) if e[1] in nodes)
    return part


def _summary(whole: nx.Graph, part: nx.Graph, context: int) -> str:
    """All that is left out is unchanged, so the counts hold for both graphs."""
    nodes, edges = len(whole) - len(part), whole.size() - part.size()
    return (
        f"Only what is within {_counted(context, 'step')} of an edit is drawn. "
        f"Left out of each graph: {_counted(nodes, 'node')} and {_counted(edges, 'edge')}."
    )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
