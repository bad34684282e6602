"""Pictures of what a model has learned."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

import gmatch
from gmatch.inputs.graphs import as_graph
from gmatch.inputs.labels import Label
from gmatch.plot.drawing import GREY, GraphPanel, check_drawable, node_radius
from gmatch.plot.figures import axes_for, finished
from gmatch.plot.framing import Frame
from gmatch.plot.layouts import node_boxes, spring_layout
from gmatch.plot.texts import PLAIN, node_texts, shown_labels, text_of

if TYPE_CHECKING:
    from gmatch.learned import Correspondence, Model

_MOST_CELLS, _MOST_TICKS = 200, 50


def _check_type(value: object, name: str) -> None:
    if not isinstance(value, getattr(gmatch.learned, name)):
        raise TypeError(f"this picture is of a gmatch.learned.{name}, not a {type(value).__name__}")


def correspondence(soft: "Correspondence", *, ax: Axes | None = None) -> Figure:
    """Draw a soft matching as a heat map, with a last column for deletion and row for insertion.

    Args:
        soft: What `gmatch.learned.Model.correspondence` returned.
        ax: The `Axes` to draw in, in place of a new figure.

    Returns:
        A `Figure`. Past 200 nodes a side, a cell shows the highest probability of several nodes.

    Raises:
        TypeError: `soft` or `ax` is something else.
    """
    _check_type(soft, "Correspondence")
    steps = [-(-len(ids) // _MOST_CELLS) or 1 for ids in (soft.rows, soft.columns)]
    row, column = np.arange(len(soft.rows)) // steps[0], np.arange(len(soft.columns)) // steps[1]
    n, m, entries = row.max(initial=-1) + 1, column.max(initial=-1) + 1, soft.probabilities.tocoo()
    cells = np.zeros((n + 1, m + 1))
    np.maximum.at(cells, (row[entries.row], column[entries.col]), entries.data)
    np.maximum.at(cells[:, m], row, soft.deleted)
    np.maximum.at(cells[n], column, soft.inserted)
    axes = axes_for(ax, (6.4, 5.4))
    image = axes.imshow(cells, cmap="Blues", vmin=0, vmax=1)
    axes.figure.colorbar(image, ax=axes, label="probability")
    for axis, ids, last in (
        (axes.xaxis, soft.columns[:: steps[1]], "deleted"),
        (axes.yaxis, soft.rows[:: steps[0]], "inserted"),
    ):
        shown = range(0, len(ids), len(ids) // _MOST_TICKS + 1)
        names = [*(text_of(ids[place]) for place in shown), last]
        axis.set_ticks([*shown, len(ids)], names, size=7, **PLAIN)
    axes.tick_params("x", rotation=90)
    axes.axhline(n - 0.5, color="grey", linewidth=0.5)
    axes.axvline(m - 0.5, color="grey", linewidth=0.5)
    axes.set(xlabel="G2", ylabel="G1")
    return finished(axes)


def attention(
    model: "Model | ArrayLike",
    graph: nx.Graph,
    node: Hashable,
    *,
    node_label: Label = None,
    ax: Axes | None = None,
) -> Figure:
    """Draw the attention that one node pays to each, as colours on the graph.

    Args:
        model: One with a SAT encoder, whose last layer is averaged over its heads. A matrix of
            attending by attended node, in the graph's order, may stand in for it.
        graph: A NetworkX graph.
        node: The id of the attending node.
        node_label: The attribute that nodes show, in place of their ids.
        ax: The `Axes` to draw in, in place of a new figure.

    Returns:
        A `Figure`.

    Raises:
        TypeError: `graph` is no NetworkX graph, or `ax` no `Axes`.
        ValueError: The graph is too large to draw, or lacks the node or the label. The model has
            another encoder, or the matrix another shape.
    """
    check_drawable(graph := as_graph(graph, "a graph to draw"), "Draw a subgraph")
    node_label, _ = shown_labels([graph], node_label, None)
    if node not in graph:
        raise ValueError(f"the node {node!r} is not in the graph")
    if hasattr(model, "network"):
        from gmatch.learned.model import attention_of

        model = attention_of(model, graph)  # type: ignore[arg-type]
    matrix = np.asarray(model, np.float64)
    if matrix.shape != (len(graph), len(graph)):
        raise ValueError(f"the weights must be {len(graph)} by {len(graph)}, not {matrix.shape}")
    texts = node_texts(graph, node_label)
    boxes = node_boxes(texts, has_stubs=False)
    places = spring_layout(graph, boxes)
    frame = Frame.of([places], boxes.values(), are_points=True)
    width, height = frame.wanted_size() / 72
    axes = axes_for(ax, (1.3 * width, height + 1))
    weights = matrix[list(graph).index(node)]
    shades = ScalarMappable(Normalize(0, weights.max()), "Wistia")
    axes.figure.colorbar(shades, ax=axes, label="attention")
    if ax is None:
        axes.figure.figure.draw_without_rendering()  # The layout decides how much room there is.
    scale = frame.fill(axes)
    panel = GraphPanel(axes, graph, places, scale, node_radius([places], scale))
    panel.draw_edges([(GREY, "")] * graph.size())
    rims = ["black" if other == node else GREY for other in graph]
    style = {"cmap": shades.cmap, "norm": shades.norm, "edgecolors": rims, "linewidths": 2}
    panel.draw_nodes(texts, [node], c=weights, **style)
    title = f"attention of node {text_of(node, 40)}"
    if lost := panel.write():
        title += f"\nNo room for {lost:,} of the labels: use a larger ax."
    axes.set_title(title, **PLAIN)
    return finished(axes)


def history(model: "Model", *, ax: Axes | None = None) -> Figure:
    """Draw the training loss, and any validation loss, by epoch.

    Args:
        model: A `gmatch.learned.Model`.
        ax: The `Axes` to draw in, in place of a new figure.

    Returns:
        A `Figure`.

    Raises:
        TypeError: `model` or `ax` is something else.
    """
    _check_type(model, "Model")
    axes = axes_for(ax, (6.4, 4))
    curves = {name: values for name, values in model.history.items() if name.endswith("_loss")}
    for name, values in curves.items():
        axes.plot(model.history["epoch"], values, ".-", label=name.removesuffix("_loss"))
    is_positive = all(value > 0 for values in curves.values() for value in values)
    axes.set(xlabel="epoch", ylabel="loss", yscale="log" if is_positive else "linear")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.3)
    axes.legend()
    return finished(axes)
