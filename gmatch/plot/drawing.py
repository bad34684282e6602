"""What the pictures of graphs share: places, nodes, edges and plain text."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

#: Users' text is shown as it is, whatever signs it holds.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
MOST_NODES, MOST_EDGES = 500, 5000
_MOST_NAMED_NODES = 80
_LOOP_FOOT = np.array([0.04, 0])

Places = Mapping[Hashable, Any]


def text_of(value: object, width: int = 12) -> str:
    text = "".join(sign if sign.isprintable() else "?" for sign in str(value))
    return text if len(text) <= width else f"{text[: width - 1]}…"


def check_drawable(graph: nx.Graph) -> None:
    if len(graph) > MOST_NODES or graph.size() > MOST_EDGES:
        raise ValueError(
            f"a graph of {len(graph):,} nodes and {graph.size():,} edges is too large to draw; "
            f"the limits are {MOST_NODES} and {MOST_EDGES:,}"
        )


def layout(graph: nx.Graph) -> Places:
    """Kamada and Kawai's layout, with separate components held a few steps apart."""
    shape = nx.empty_graph(graph)
    shape.add_edges_from(graph.edges())
    steps = dict(nx.shortest_path_length(shape))
    apart = max([0, *(max(row.values()) for row in steps.values())]) / 2 + 1.5
    distances = {u: {v: row.get(v, apart) for v in shape} for u, row in steps.items()}
    return nx.kamada_kawai_layout(shape, distances)


def node_area(count: int) -> float:
    return float(np.clip(9000 / max(count, 1), 20, 420))


def draw_edges(
    axes: Axes, graph: nx.Graph, places: Places, styles: Sequence[tuple[str, str | None]]
) -> None:
    """`styles` has a colour, and perhaps a text, for each of `graph.edges()`."""
    seen: Counter[frozenset[Hashable]] = Counter()
    radius = node_area(len(places)) ** 0.5 / 2
    for (u, v), (colour, text) in zip(graph.edges(), styles, strict=True):
        ends = frozenset((u, v))
        start, end, bend = np.asarray(places[u]), np.asarray(places[v]), 0.25 * seen[ends]
        seen[ends] += 1
        if u == v:
            start, end, bend = start - _LOOP_FOOT, end + _LOOP_FOOT, -2.5 - 4 * bend
        shrink = 0 if u == v else radius
        line = FancyArrowPatch(
            tuple(start),
            tuple(end),
            arrowstyle="-|>" if graph.is_directed() else "-",
            connectionstyle=f"arc3,rad={bend}",
            mutation_scale=12,
            shrinkA=shrink,
            shrinkB=shrink,
            color=colour,
            linewidth=2,
        )
        axes.add_patch(line)
        if text is not None and len(graph) <= _MOST_NAMED_NODES:
            dx, dy = end - start
            x, y = (start + end) / 2 + bend / 2 * np.array([dy, -dx])
            box = {"facecolor": "white", "edgecolor": "none", "pad": 0.5}
            axes.text(x, y, text, size=7, ha="center", va="center", bbox=box, **PLAIN)


def draw_nodes(axes: Axes, graph: nx.Graph, places: Places, label: Hashable, **style: Any) -> Any:
    """Each node shows its label, or else its id."""
    x, y = np.array([places[node] for node in graph]).reshape(-1, 2).T
    dots = axes.scatter(x, y, node_area(len(places)), zorder=3, **style)
    for node, attributes in graph.nodes.items() if len(graph) <= _MOST_NAMED_NODES else ():
        text = text_of(node if label is None else attributes.get(label, ""))
        axes.text(
            places[node][0],
            places[node][1],
            text,
            size=8,
            ha="center",
            va="center",
            zorder=4,
            **PLAIN,
        )
    corners = np.array([*places.values(), (0, 0)])
    low, high = corners.min(0) - 0.15, corners.max(0) + 0.15
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    axes.set_axis_off()
    return dots
