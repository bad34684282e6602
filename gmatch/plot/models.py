"""Pictures of what a model has learned."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from gmatch.plot.drawing import PLAIN, check_drawable, draw_edges, draw_nodes, layout, text_of

if TYPE_CHECKING:
    from gmatch.learned import Correspondence, Model

_MOST_CELLS, _MOST_TICKS = 4_000_000, 50


def correspondence(soft: "Correspondence") -> Figure:
    """A soft matching as a heat map, with a last column for deletion and a row for insertion."""
    n, m = len(soft.rows), len(soft.columns)
    if n * m > _MOST_CELLS:
        raise ValueError(f"{n:,} by {m:,} nodes are too many to draw; the limit is {_MOST_CELLS:,}")
    cells = np.full((n + 1, m + 1), np.nan)
    cells[:n, :m], cells[:n, m], cells[n, :m] = (
        soft.probabilities.toarray(),
        soft.deleted,
        soft.inserted,
    )
    figure, axes = plt.subplots(figsize=(6.4, 5.4), layout="constrained")
    figure.colorbar(axes.imshow(cells, cmap="Blues", vmin=0, vmax=1), label="probability")
    for axis, ids, last in (
        (axes.xaxis, soft.columns, "deleted"),
        (axes.yaxis, soft.rows, "inserted"),
    ):
        shown = range(0, len(ids), len(ids) // _MOST_TICKS + 1)
        names = [*(text_of(ids[place]) for place in shown), last]
        axis.set_ticks([*shown, len(ids)], names, size=7, **PLAIN)
    axes.tick_params("x", rotation=90)
    axes.axhline(n - 0.5, color="grey", linewidth=0.5)
    axes.axvline(m - 0.5, color="grey", linewidth=0.5)
    axes.set(xlabel="G2", ylabel="G1")
    return figure


def attention(
    weights: "Model | ArrayLike", graph: nx.Graph, node: Hashable, *, node_label: Hashable = None
) -> Figure:
    """The attention that one node pays to each, as colours on the graph.

    `weights` is a model with a SAT encoder, whose last layer is averaged over its heads, or a
    matrix of attending by attended node in the graph's order.
    """
    check_drawable(graph)
    if node not in graph:
        raise ValueError(f"the node {node!r} is not in the graph")
    if hasattr(weights, "network"):
        from gmatch.learned.model import attention_of

        weights = attention_of(weights, graph)  # type: ignore[arg-type]
    matrix = np.asarray(weights, np.float64)
    if matrix.shape != (len(graph), len(graph)):
        raise ValueError(f"the weights must be {len(graph)} by {len(graph)}, not {matrix.shape}")
    figure, axes = plt.subplots(figsize=(6.4, 5), layout="constrained")
    places = layout(graph)
    draw_edges(axes, graph, places, [("#c8c8c8", None)] * graph.size())
    rims = ["black" if other == node else "#c8c8c8" for other in graph]
    style = {"cmap": "Wistia", "vmin": 0, "edgecolors": rims, "linewidths": 2}
    dots = draw_nodes(axes, graph, places, node_label, c=matrix[list(graph).index(node)], **style)
    figure.colorbar(dots, label="attention")
    axes.set_title(f"attention of node {text_of(node, 40)}", **PLAIN)
    return figure


def history(model: "Model") -> Figure:
    """The training loss, and any validation loss, by epoch."""
    figure, axes = plt.subplots(figsize=(6.4, 4), layout="constrained")
    curves = {name: values for name, values in model.history.items() if name.endswith("_loss")}
    for name, values in curves.items():
        axes.plot(model.history["epoch"], values, ".-", label=name.removesuffix("_loss"))
    is_positive = all(value > 0 for values in curves.values() for value in values)
    axes.set(xlabel="epoch", ylabel="loss", yscale="log" if is_positive else "linear")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.3)
    axes.legend()
    return figure
