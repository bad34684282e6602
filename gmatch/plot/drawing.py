"""One graph in one `Axes`: its edges, nodes and labels."""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch
from matplotlib.transforms import ScaledTranslation
from scipy.spatial import KDTree

from gmatch.plot.lettering import Inscription, write
from gmatch.plot.texts import text_box
from gmatch.support.arrays import FloatMatrix, Floats

MOST_NODES, MOST_EDGES = 500, 5000
GREY, DARK_GREY = "#c8c8c8", "#707070"
#: In points: a node's usual diameter, and the length of the line to what is not drawn.
NODE_SIZE, STUB_LENGTH = 20.0, 10.0
_BENDS = np.array([0, 0.1, -0.1, 0.2, -0.2, 0.3, -0.3, 0.45, -0.45])
#: Among more edges, bends confuse and thick lines hide each other.
_FEW_EDGES, _THIN = 300, 0.7

Places = Mapping[Hashable, Floats]


def is_drawable(graph: nx.Graph) -> bool:
    return len(graph) <= MOST_NODES and graph.size() <= MOST_EDGES


def check_drawable(graph: nx.Graph, advice: str) -> None:
    if not is_drawable(graph):
        raise ValueError(
            f"a graph of {len(graph):,} nodes and {graph.size():,} edges is too large to draw; "
            f"the limits are {MOST_NODES} and {MOST_EDGES:,}. {advice}"
        )


def as_points(*places: Places) -> FloatMatrix:
    return np.array([point for each in places for point in each.values()], float).reshape(-1, 2)


def usual_gap(places: Sequence[Places]) -> float:
    """A distance that most nodes keep from their nearest neighbour, leaving out any at one spot."""
    spots = (np.unique(as_points(each), axis=0) for each in places)
    gaps = [KDTree(each).query(each, 2)[0][:, 1] for each in spots if len(each) > 1]
    return float(np.quantile(np.concatenate(gaps), 0.25)) if gaps else np.inf


def node_radius(places: Sequence[Places], scale: float) -> float:
    """In points: small enough that most nodes leave a gap."""
    return float(np.clip(0.62 * usual_gap(places) * scale, 3.5, NODE_SIZE)) / 2


class GraphPanel:
    """Draws a graph whose `places` are in units of `scale` points. Text waits for `write`."""

    def __init__(
        self, axes: Axes, graph: nx.Graph, places: Places, scale: float, radius: float
    ) -> None:
        self._axes, self._graph, self._places = axes, graph, places
        self._scale, self._radius = scale, radius
        self._points = as_points({node: places[node] for node in graph})
        self._inscriptions: list[Inscription] = []

    def draw_edges(self, styles: Sequence[tuple[str, str]], avoids_nodes: bool = True) -> None:
        """`styles` has a colour and a text, which may be empty, for each of `graph.edges()`."""
        graph, are_few = self._graph, len(styles) <= max(_FEW_EDGES, 1.5 * len(self._graph))
        straight = []
        counts = Counter(map(frozenset, graph.edges()))
        seen: Counter[frozenset[Hashable]] = Counter()
        position = {node: i for i, node in enumerate(graph)}
        for (u, v), (colour, text) in zip(graph.edges(), styles, strict=True):
            ends, start, end = frozenset((u, v)), self._places[u], self._places[v]
            seen[ends] += 1
            if u == v:
                self._draw_loop(start, (seen[ends] - 1) / counts[ends], colour, text)
                continue
            # Parallel edges fan out evenly, whichever way each one points.
            bend = (seen[ends] - (counts[ends] + 1) / 2) * min(0.3, 0.9 / counts[ends])
            bend *= 1 if position[u] < position[v] else -1
            if counts[ends] == 1 and are_few and avoids_nodes:
                bend = _bend_around(start, end, self._points, 1.3 * self._radius / self._scale)
            is_kept = colour == GREY
            if is_kept and not (are_few or bend or graph.is_directed()):
                straight += [start, end, np.full(2, np.nan)]  # Thousands of patches are slow.
                continue
            line = FancyArrowPatch(
                tuple(start),
                tuple(end),
                arrowstyle="-|>" if graph.is_directed() else "-",
                connectionstyle=f"arc3,rad={bend}",
                mutation_scale=min(12, 3 + self._radius),
                shrinkA=self._radius,
                shrinkB=self._radius,
                color=colour,
                linewidth=min(2, self._radius / 3) if are_few or not is_kept else _THIN,
                zorder=1 if is_kept else 2,
                clip_on=False,
            )
            self._axes.add_artist(line)
            if text:
                across = np.array([end[1] - start[1], start[0] - end[0]])
                at = (start + end) / 2 + bend / 2 * across
                self._inscribe_beside(text, at, np.arctan2(across[1], across[0]), 1, "black")
        if straight:
            self._axes.plot(*np.transpose(straight), color=GREY, linewidth=_THIN, zorder=1)

    def _draw_loop(self, at: Floats, turn: float, colour: str, text: str) -> None:
        angle, size = np.pi / 2 + 2 * np.pi * turn, max(self._radius, 6)
        x, y = 1.3 * size / 72 * _towards(angle)
        shifted = self._axes.transData + ScaledTranslation(x, y, self._axes.figure.dpi_scale_trans)
        style: dict[str, Any] = {"facecolors": "none", "edgecolors": colour, "linewidths": 2}
        self._axes.scatter(at[0], at[1], 3 * size**2, transform=shifted, **style)
        if text:
            self._inscribe_beside(text, at, angle, 2.3 * size, "black")

    def draw_stubs(self, counts: Mapping[Hashable, int]) -> None:
        """A dotted line and a count for each node's edges that are not drawn."""
        reach = self._radius + STUB_LENGTH
        corners = []
        for node, count in counts.items():
            at, angle = self._places[node], self._freest_angle(node)
            corners += [at, at + reach / self._scale * _towards(angle), np.full(2, np.nan)]
            self._inscribe_beside(f"+{count:,}", at, angle, reach, DARK_GREY)
        if corners:
            self._axes.plot(*np.transpose(corners), ":", color=DARK_GREY, linewidth=1.2)

    def _freest_angle(self, node: Hashable) -> float:
        """Down or up if no edge goes that way, or else the middle of the widest gap."""
        at, others = self._places[node], set(nx.all_neighbors(self._graph, node))
        ways = [(0, 1) if other == node else self._places[other] - at for other in others]
        for sign in 1, -1:
            if all(sign * y > 0 for _, y in ways):
                return -sign * np.pi / 2
        angles = np.sort([np.arctan2(y, x) for x, y in ways])
        gaps = np.diff(angles, append=angles[0] + 2 * np.pi)
        return float(angles[gaps.argmax()] + gaps.max() / 2)

    def _inscribe_beside(self, text: str, at: Floats, angle: float, gap: float, ink: str) -> None:
        shift = (gap + text_box(text) / 2) * _towards(angle)
        self._inscriptions.append(Inscription(text, at, shift, ink, rank=2))

    def draw_nodes(
        self, texts: Mapping[Hashable, str], foremost: Collection[Hashable], **style: Any
    ) -> Any:
        """Where there is no room for all `texts`, those of the `foremost` nodes go first."""
        self._inscriptions += (
            Inscription(text, self._places[node], np.zeros(2), "black", int(node not in foremost))
            for node, text in texts.items()
            if text
        )
        x, y = self._points.T
        return self._axes.scatter(x, y, (2 * self._radius) ** 2, zorder=3, clip_on=False, **style)

    def write(self) -> int:
        """Returns how many texts found no room."""
        return write(self._axes, self._inscriptions, self._scale)


def _towards(angle: float) -> Floats:
    return np.array([np.cos(angle), np.sin(angle)])


def _bend_around(start: Floats, end: Floats, nodes: FloatMatrix, clearance: float) -> float:
    """The least bend that takes an edge past the other nodes, which it would seem to end at."""
    along = end - start
    length = float(np.hypot(*along)) or 1.0
    share = (nodes - start) @ along / length**2
    aside = (nodes - start) @ np.array([along[1], -along[0]]) / length
    is_between = (share > 0.02) & (share < 0.98)
    bulge = 2 * (share * (1 - share))[is_between] * length
    gaps = np.abs(aside[is_between] - _BENDS[:, None] * bulge).min(1, initial=clearance)
    return float(_BENDS[gaps.argmax()])
