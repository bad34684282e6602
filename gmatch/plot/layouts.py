"""Places in points for graphs without coordinates, with room for each node's label."""

from collections.abc import Hashable, Iterator, Mapping, Sequence

import networkx as nx
import numpy as np
from scipy.sparse.csgraph import shortest_path
from scipy.spatial import KDTree

from gmatch.plot.drawing import NODE_SIZE, STUB_LENGTH, Places, as_points
from gmatch.plot.layers import downward_arcs, layered_layout
from gmatch.plot.texts import text_box
from gmatch.support.arrays import FloatMatrix

#: In points: the air around a node, and that around a component.
_AIR, _COMPONENT_AIR = (8, 14), 30
_MOST_PUSHES = 300

#: For each graph, each node's spot. Matched nodes share one.
Spots = Sequence[Mapping[Hashable, Hashable]]


def node_boxes(texts: Mapping[Hashable, str], has_stubs: bool) -> Places:
    """The width and height that each node keeps to itself."""
    air = np.add(_AIR, 1.5 * STUB_LENGTH * has_stubs)
    return {node: np.maximum(text_box(text), NODE_SIZE) + air for node, text in texts.items()}


def shared_layout(
    graphs: Sequence[nx.Graph], spots: Spots, boxes: Sequence[Places], is_in_layers: bool
) -> list[Places]:
    """The places of each graph's nodes, which are the same for those that share a spot."""
    union, room = nx.Graph(), dict[Hashable, FloatMatrix]()
    for graph, spot, box in zip(graphs, spots, boxes, strict=True):
        union.add_nodes_from(spot.values())
        union.add_edges_from((spot[u], spot[v]) for u, v in graph.edges())
        room |= {at: np.maximum(box[node], room.get(at, 0)) for node, at in spot.items()}
    if is_in_layers:
        parts = _components(downward_arcs(graphs, spots))
        shared = _on_shelves([layered_layout(part, room) for part in parts], room)
    else:
        shared = spring_layout(union, room)
    return [{node: shared[at] for node, at in spot.items()} for spot in spots]


def spring_layout(graph: nx.Graph, boxes: Places) -> Places:
    """Kamada and Kawai's layout of each component."""
    shape = nx.empty_graph(graph)
    shape.add_edges_from((u, v) for u, v in graph.edges() if u != v)
    return _on_shelves([_springs(part, boxes) for part in _components(shape)], boxes)


def _components(graph: nx.Graph) -> Iterator[nx.Graph]:
    """Unlike `subgraph`, this keeps the order of the nodes, on which a layout depends."""
    for nodes in nx.connected_components(graph.to_undirected(as_view=True)):
        part = nx.empty_graph([node for node in graph if node in nodes], type(graph))
        part.add_edges_from(graph.edges(list(part)))
        yield part


def _springs(graph: nx.Graph, boxes: Places) -> Places:
    if len(graph) == 1:
        return dict.fromkeys(graph, np.zeros(2))
    places = nx.kamada_kawai_layout(graph, pos=dict(zip(graph, _start(graph), strict=True)))
    sizes = np.array([boxes[node] for node in places])
    length = np.median([np.hypot(*(places[u] - places[v])) for u, v in graph.edges])
    points = as_points(places) * 1.3 * sizes.max(1).mean() / length
    return dict(zip(places, _pushed_apart(points, sizes), strict=True))


def _start(graph: nx.Graph) -> FloatMatrix:
    """Classical scaling of the distances. From a circle, the springs often stay twisted."""
    squares = shortest_path(nx.to_numpy_array(graph), "D", unweighted=True) ** 2
    centring = np.eye(len(graph)) - 1 / len(graph)
    values, vectors = np.linalg.eigh(-centring @ squares @ centring / 2)
    points: FloatMatrix = vectors[:, :-3:-1] * values[:-3:-1].clip(0) ** 0.5
    return points + np.random.default_rng(0).normal(0, 0.05, points.shape)  # Twins coincide.


def _pushed_apart(points: FloatMatrix, sizes: FloatMatrix) -> FloatMatrix:
    """Boxes that overlap move away from each other, and the whole grows while any still do."""
    for _ in range(_MOST_PUSHES):
        i, j = KDTree(points / sizes.max(0)).query_pairs(1, np.inf, output_type="ndarray").T
        apart = points[i] - points[j]
        overlap = ((sizes[i] + sizes[j]) / 2 - np.abs(apart)).min(1).clip(0)
        if overlap.max(initial=0) < 2:
            break
        push = apart * (0.6 * overlap / np.hypot(*apart.T))[:, None]
        np.add.at(points, i, push)
        np.add.at(points, j, -push)
        points *= 1.002
    return points


def _on_shelves(parts: Sequence[Places], boxes: Places) -> Places:
    """The parts in rows, tallest first, in a block that is about square."""
    corners, sizes = [], []
    for part in parts:
        points, reach = as_points(part), np.array([boxes[node] for node in part]) / 2
        low, high = (points - reach).min(0), (points + reach).max(0)
        corners.append(np.array([low[0], high[1]]))
        sizes.append(high - low + _COMPONENT_AIR)
    width = max([1.3 * sum(map(np.prod, sizes)) ** 0.5, *(size[0] for size in sizes)])
    places: dict[Hashable, FloatMatrix] = {}
    left = top = bottom = 0.0
    for i in sorted(range(len(parts)), key=lambda i: -round(sizes[i][1])):
        if left + sizes[i][0] > width:
            left, top = 0.0, bottom
        places |= {node: at - corners[i] + (left, top) for node, at in parts[i].items()}
        left, bottom = left + sizes[i][0], min(bottom, top - sizes[i][1])
    return places
