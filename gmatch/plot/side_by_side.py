"""Two graphs and the edits between them."""

from collections.abc import Hashable, Sequence
from numbers import Integral
from typing import Any

import networkx as nx
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gmatch.inputs.graphs import graph_pair
from gmatch.inputs.labels import Label
from gmatch.plot.colours import colour_of, cost_shades, legend_keys
from gmatch.plot.coordinates import Pos, given_places
from gmatch.plot.drawing import GraphPanel, Places, check_drawable, node_radius
from gmatch.plot.excerpts import DrawnPart, near_edits
from gmatch.plot.figures import finished
from gmatch.plot.framing import Frame, with_rows_apart
from gmatch.plot.layers import is_layered, roots_first
from gmatch.plot.layouts import node_boxes, shared_layout
from gmatch.plot.stages import Caption, Stage, checked_axes
from gmatch.plot.texts import label_text, node_texts, shown_labels, text_of
from gmatch.results.edits import Edit
from gmatch.results.match import Match, describes


def match(
    G1: nx.Graph,
    G2: nx.Graph,
    found: Match,
    *,
    context: int | None = None,
    pos: Pos | None = None,
    ax: Axes | Sequence[Axes] | None = None,
    node_label: Label = None,
    edge_label: Label = None,
    layers: bool | None = None,
) -> Figure:
    """Draw two graphs side by side, with matched nodes in the same places and the edits coloured.

    Substitutions are shaded by their cost, if their costs differ. A new figure is as large as
    the labels need, and wide graphs go one above the other. If some labels still find no room,
    the picture says how many.

    Args:
        G1, G2: The graphs that were matched, in that order.
        found: What `gmatch.match` returned for them.
        context: Draw only the nodes within so many steps of an edit, and the edges among them.
            With 0, those are the edited nodes and the ends of edited edges. Steps go either way
            along an arc. If that is too much to draw, no step is taken from a node with over 30
            neighbours, and the picture says so.
        pos: The nodes' coordinates, in place of a layout: the name of an attribute that holds
            `(x, y)`, a pair of names such as `("x", "y")`, a dict from nodes to `(x, y)`, or a
            pair of dicts for G1 and G2. If a single dict lacks some of G2's nodes, the matched
            ones lie where their partners do. Only the nodes that are drawn need coordinates.
        ax: An `Axes` to draw both graphs in, or a pair with one for each, in place of a new figure.
        node_label: The attribute, or the list of them, that nodes show in place of their ids.
            Molecules show their own labels by default.
        edge_label: Likewise for the edges that are substituted or reversed.
        layers: Whether to draw in layers, from the top down. By default that is done if both
            graphs are forests, or directed without cycles. An undirected tree hangs from its
            first node.

    Returns:
        A `Figure`: the new one, or that of `ax`.

    Raises:
        TypeError: `found` is no `Match`, a graph is no NetworkX graph, or `context`, `pos` or
            `ax` is of another type.
        ValueError: The match is of other graphs, over 500 nodes or 5,000 edges of a graph would
            be drawn, a named attribute is nowhere, a node lacks its two coordinates, `context`
            is negative, or `pos` comes with `layers=True`.
    """
    if not isinstance(found, Match):
        raise TypeError(f"found must be what gmatch.match returned, not a {type(found).__name__}")
    if pos is not None and layers:
        raise ValueError("pos and layers=True both place the nodes, so give only one of them")
    given, wholes = checked_axes(ax), graph_pair(G1, G2)
    graphs, notes = _excerpt(wholes, found, context)
    node_label, edge_label = shown_labels(wholes, node_label, edge_label)
    texts = [node_texts(graph, node_label) for graph in graphs]
    stubs = list(map(_edges_left_out, wholes, graphs))
    boxes = [node_boxes(each, any(stubs)) for each in texts]
    if pos is None:
        places = _laid_out(wholes, graphs, found, boxes, layers, given)
    else:
        places = given_places(pos, wholes, graphs, found.mapping)

    frame = Frame.of(places, [box for each in boxes for box in each.values()], pos is None)
    shades, keys = cost_shades(found.edits), legend_keys(found.edits, any(stubs))
    stage = Stage(given, frame, shades, Caption(str(found).partition("\n")[0], keys, notes))
    radius, lost = node_radius(places, stage.scale), 0
    for side, graph in enumerate(graphs):
        shifted = {node: at + stage.shifts[side] for node, at in places[side].items()}
        panel = GraphPanel(stage.axes[side], graph, shifted, stage.scale, radius)
        node_edits, edge_edits = _edits_by_element(found, side, graph.is_directed())
        styles = []
        for edge, attributes in graph.edges.items():
            edit = edge_edits.get(edge)
            is_named = edit is not None and edit.kind in ("edge_sub", "edge_rev")
            text = label_text(edge_label, attributes) if is_named else ""
            styles.append((colour_of(edit, shades), text))
        panel.draw_edges(styles, avoids_nodes=pos is None)
        panel.draw_stubs(stubs[side])
        colours = [colour_of(node_edits.get(node), shades) for node in graph]
        panel.draw_nodes(texts[side], node_edits, c=colours)
        lost += panel.write()
        stage.name(side, text_of(wholes[side].name or f"G{side + 1}", 50))
    stage.explain([_about_lost_labels(lost, context, pos is not None)] if lost else [])
    return finished(stage.axes[0])


def _excerpt(graphs: list[nx.Graph], found: Match, context: int | None) -> DrawnPart:
    if context is None:
        for graph in graphs:
            check_drawable(graph, "Use context=1 to draw only the edits and their surroundings")
    elif isinstance(context, bool) or not isinstance(context, Integral):
        raise TypeError(f"context must be a whole number of steps, not {context!r}")
    elif context < 0:
        raise ValueError(f"context must be 0 or more, not {context}")
    if not (describes(found, graphs[0], "source") and describes(found, graphs[1], "target")):
        raise ValueError("this Match is not of these two graphs, in this order")
    return DrawnPart(graphs, []) if context is None else near_edits(graphs, found, int(context))


def _edges_left_out(whole: nx.Graph, part: nx.Graph) -> dict[Hashable, int]:
    return {node: more for node, drawn in part.degree if (more := whole.degree(node) - drawn)}


def _laid_out(
    wholes: Sequence[nx.Graph],
    graphs: Sequence[nx.Graph],
    found: Match,
    boxes: Sequence[Places],
    layers: bool | None,
    given: list[Axes],
) -> list[Places]:
    is_in_layers = all(map(is_layered, wholes)) if layers is None else layers
    if is_in_layers:
        graphs = list(map(roots_first, wholes, graphs))
    source_of = {found.mapping[u]: u for u in graphs[0] if u in found.mapping}
    spots = (
        {u: (1, u) for u in graphs[0]},
        {v: (1, source_of[v]) if v in source_of else (2, v) for v in graphs[1]},
    )
    places = shared_layout(graphs, spots, boxes, is_in_layers)
    return with_rows_apart(places, given) if is_in_layers and given else places


def _edits_by_element(found: Match, side: int, is_directed: bool) -> list[dict[Any, Edit]]:
    """Those of the nodes and those of the edges of one graph."""
    nodes: dict[Any, Edit] = {}
    edges: dict[Any, Edit] = {}
    for edit in found.edits:
        if (element := (edit.source, edit.target)[side]) is None:
            continue
        if edit.kind.startswith("node"):
            nodes[element] = edit
        else:
            edges[element] = edit
            if not is_directed:
                edges[(element[1], element[0], *element[2:])] = edit
    return [nodes, edges]


def _about_lost_labels(count: int, context: int | None, has_pos: bool) -> str:
    ways = ["context" if context is None else "a smaller context"] if context != 0 else []
    ways += ["a layout in place of pos"] * has_pos + ["a larger ax"]
    return f"No room for {count:,} of the labels. Use {' or '.join(ways)}."
