"""Two graphs and the edits between them."""

from collections.abc import Hashable
from typing import Any

import matplotlib.pyplot as plt
import networkx as nx
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from gmatch.packing.comparison import check_comparable
from gmatch.plot.drawing import GREY, PLAIN, check_drawable, draw_edges, draw_nodes, layout, text_of
from gmatch.result import Match, describes

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = {"kept": GREY, "sub": "#f0c432", "del": "#e8743b", "ins": "#56b4e9"}
_LEGEND = {"kept": "kept", "sub": "substituted", "del": "deleted", "ins": "inserted"}


def match(
    G1: nx.Graph,
    G2: nx.Graph,
    found: Match,
    *,
    node_label: Hashable = None,
    edge_label: Hashable = None,
) -> Figure:
    """Draw two graphs side by side, with matched nodes in the same places and the edits coloured.

    Args:
        G1, G2: The graphs that were matched, in that order.
        found: What `gmatch.match` returned for them.
        node_label: The attribute that nodes show, in place of their ids.
        edge_label: The attribute that substituted edges show.

    Returns:
        A `Figure`.

    Raises:
        TypeError: `found` is no `Match`, or a graph is no NetworkX graph.
        ValueError: The match is of other graphs, a graph is too large to draw, or a named
            attribute is nowhere.
    """
    if not isinstance(found, Match):
        raise TypeError(f"found must be what gmatch.match returned, not a {type(found).__name__}")
    check_drawable(G1)
    check_drawable(G2)
    check_comparable([G1, G2], node_label, edge_label)
    if not (describes(found, G1, "source") and describes(found, G2, "target")):
        raise ValueError("this Match is not of these two graphs, in this order")
    source_of = {v: u for u, v in found.mapping.items()}
    spots = (
        {u: (1, u) for u in G1},
        {v: (1, source_of[v]) if v in source_of else (2, v) for v in G2},
    )
    union = nx.Graph()
    for graph, spot in zip((G1, G2), spots, strict=True):
        union.add_nodes_from(spot.values())
        union.add_edges_from((spot[u], spot[v]) for u, v in graph.edges())
    shared = layout(union)

    figure, panels = plt.subplots(1, 2, figsize=(10, 4.8), layout="constrained")
    sides = zip((G1, G2), ("source", "target"), spots, panels, ("G1", "G2"), strict=True)
    for graph, side, spot, axes, default_name in sides:
        verbs = {(edit.kind[:4], getattr(edit, side)): edit.kind[5:] for edit in found.edits}
        styles = []
        for edge, attributes in graph.edges.items():
            back = None if graph.is_directed() else verbs.get(("edge", (*edge[1::-1], *edge[2:])))
            verb = verbs.get(("edge", edge)) or back or "kept"
            is_named = verb == "sub" and edge_label in attributes
            styles.append((_COLOURS[verb], text_of(attributes[edge_label]) if is_named else None))
        # The other graph's places are there too, so that both panels have one scale.
        places: dict[Hashable, Any] = {object(): shared[at] for at in {*shared} - {*spot.values()}}
        places.update({node: shared[at] for node, at in spot.items()})
        draw_edges(axes, graph, places, styles)
        colours = [_COLOURS[verbs.get(("node", node), "kept")] for node in graph]
        draw_nodes(axes, graph, places, node_label, c=colours)
        axes.set_title(text_of(graph.name or default_name, 50), **PLAIN)
    figure.suptitle(str(found).partition("\n")[0])
    patches = [Patch(color=_COLOURS[verb], label=name) for verb, name in _LEGEND.items()]
    figure.legend(handles=patches, loc="outside lower center", ncols=4, frameon=False)
    return figure
