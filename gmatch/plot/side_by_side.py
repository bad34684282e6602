"""Two graphs and the edits between them."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from gmatch.inputs.graphs import graph_pair
from gmatch.inputs.labels import Label
from gmatch.plot.drawing import (
    GREY,
    PLAIN,
    Places,
    check_drawable,
    draw_edges,
    draw_nodes,
    label_text,
    layout,
    node_text,
    shown_labels,
    text_of,
)
from gmatch.plot.figures import finished
from gmatch.plot.layers import WIDTH, is_layered, layered_layout
from gmatch.results.match import Match, describes

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = {"kept": GREY, "sub": "#f0c432", "del": "#e8743b", "ins": "#56b4e9", "rev": "#cc79a7"}
_LEGEND = {
    "kept": "kept",
    "sub": "substituted",
    "del": "deleted",
    "ins": "inserted",
    "rev": "reversed",
}


def match(
    G1: nx.Graph,
    G2: nx.Graph,
    found: Match,
    *,
    node_label: Label = None,
    edge_label: Label = None,
    layers: bool | None = None,
) -> Figure:
    """Draw two graphs side by side, with matched nodes in the same places and the edits coloured.

    Args:
        G1, G2: The graphs that were matched, in that order.
        found: What `gmatch.match` returned for them.
        node_label: The attribute, or the list of them, that nodes show in place of their ids.
            Molecules show their own labels by default.
        edge_label: Likewise for the edges that are substituted or reversed.
        layers: Whether to draw in layers, from the top down. By default that is done if both
            graphs are forests, or directed without cycles. An undirected tree hangs from its
            first node.

    Returns:
        A `Figure`.

    Raises:
        TypeError: `found` is no `Match`, or a graph is no NetworkX graph.
        ValueError: The match is of other graphs, a graph is too large to draw, or a named
            attribute is nowhere.
    """
    if not isinstance(found, Match):
        raise TypeError(f"found must be what gmatch.match returned, not a {type(found).__name__}")
    G1, G2 = graph_pair(G1, G2)
    check_drawable(G1)
    check_drawable(G2)
    node_label, edge_label = shown_labels([G1, G2], node_label, edge_label)
    if not (describes(found, G1, "source") and describes(found, G2, "target")):
        raise ValueError("this Match is not of these two graphs, in this order")
    source_of = {v: u for u, v in found.mapping.items()}
    spots = (
        {u: (1, u) for u in G1},
        {v: (1, source_of[v]) if v in source_of else (2, v) for v in G2},
    )
    if is_layered(G1) and is_layered(G2) if layers is None else layers:
        texts = (node_text(node_label, *each) for g in (G1, G2) for each in g.nodes.items())
        letters = max(map(len, "\n".join(texts).split("\n")))
        shared = layered_layout((G1, G2), spots, letters)
    else:
        shared = _spring_layout((G1, G2), spots)
    widening = max(1.0, np.ptp([0, *(x for x, _ in shared.values())]) / WIDTH)

    figure, panels = plt.subplots(1, 2, figsize=(10 * widening, 4.8), layout="constrained")
    sides = zip((G1, G2), ("source", "target"), spots, panels, ("G1", "G2"), strict=True)
    for graph, side, spot, axes, default_name in sides:
        verbs = {(edit.kind[:4], getattr(edit, side)): edit.kind[5:] for edit in found.edits}
        styles = []
        for edge, attributes in graph.edges.items():
            back = None if graph.is_directed() else verbs.get(("edge", (*edge[1::-1], *edge[2:])))
            verb = verbs.get(("edge", edge)) or back or "kept"
            text = label_text(edge_label, attributes) if verb in ("sub", "rev") else ""
            styles.append((_COLOURS[verb], text or None))
        # The other graph's places are there too, so that both panels have one scale.
        places: dict[Hashable, Any] = {object(): shared[at] for at in {*shared} - {*spot.values()}}
        places.update({node: shared[at] for node, at in spot.items()})
        draw_edges(axes, graph, places, styles)
        colours = [_COLOURS[verbs.get(("node", node), "kept")] for node in graph]
        draw_nodes(axes, graph, places, node_label, c=colours)
        axes.set_title(text_of(graph.name or default_name, 50), **PLAIN)
    figure.suptitle(str(found).partition("\n")[0])
    has_reversal = any(edit.kind == "edge_rev" for edit in found.edits)
    shown = [verb for verb in _LEGEND if verb != "rev" or has_reversal]
    patches = [Patch(color=_COLOURS[verb], label=_LEGEND[verb]) for verb in shown]
    figure.legend(handles=patches, loc="outside lower center", ncols=len(patches), frameon=False)
    return finished(panels[0])


def _spring_layout(
    graphs: Sequence[nx.Graph], spots: Sequence[Mapping[Hashable, Hashable]]
) -> Places:
    union = nx.Graph()
    for graph, spot in zip(graphs, spots, strict=True):
        union.add_nodes_from(spot.values())
        union.add_edges_from((spot[u], spot[v]) for u, v in graph.edges())
    return layout(union)
