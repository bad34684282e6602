"""Joining sets of labelled pairs, whose distances must mean the same."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import networkx as nx
import numpy as np

from gmatch.datasets.cost_functions import are_present, record_values
from gmatch.datasets.rows import Columns, Contents, Maps, Rows
from gmatch.inputs.costs import Costs, same_costs, uses_functions
from gmatch.inputs.graphs import check_directions
from gmatch.inputs.stored_form import decode_value


def concatenated(parts: Sequence[tuple[Contents, Columns, Maps]]) -> tuple[Contents, Rows]:
    """The rows in order. A list of graphs that several parts have is kept once."""
    every = [contents for contents, _, _ in parts]
    # A loaded set may have only the names of cost functions that another set has.
    model = next(filter(are_present, every), every[0])
    kept: list[tuple[Contents, int]] = []
    graphs: list[nx.Graph] = []
    shifted = []
    for number, (contents, columns, _) in enumerate(parts):
        _check_alike(contents, model, number)
        same = (each for each in kept if _same_graphs(each[0].graphs, contents.graphs))
        if (found := next(same, None)) is None:
            kept.append(found := (contents, len(graphs)))
            graphs += contents.graphs
        twin, offset = found
        if not _same_values(contents, twin, model.costs):
            raise ValueError(
                f"the sets cannot be joined: the cost functions named {model.costs.name!r} "
                "gave other values in one than in another"
            )
        first, second = columns.first + offset, columns.second + offset
        shifted.append(columns._replace(first=first, second=second))
    check_directions({graph.is_directed() for graph in graphs})
    # What was recorded of the functions holds only for the graphs that it was taken on.
    values = model.function_values if len(kept) == 1 else None
    columns, maps = Columns.join(shifted), Maps.join([maps for _, _, maps in parts])
    rows = Rows(np.arange(len(columns.first)), columns, maps)
    return model._replace(graphs=graphs, function_values=values), rows


def _check_alike(contents: Contents, model: Contents, number: int) -> None:
    for name in "node_label", "edge_label", "costs":
        ours, theirs = getattr(contents, name), getattr(model, name)
        if not (same_costs(ours, theirs) if name == "costs" else ours == theirs):
            raise ValueError(
                f"sets with different {name} cannot be joined: "
                f"set {number} has {ours!r:.300}, and another has {theirs!r:.300}"
            )


def _same_values(contents: Contents, twin: Contents, costs: Costs) -> bool:
    """Whether functions of one name agree, as far as that can be told. `twin` has these graphs."""
    if not uses_functions(costs):
        return True
    repriced = contents._replace(costs=costs)
    if not are_present(repriced):
        ours, theirs = (
            decode_value((each.function_values or {}).get("cost_sample"))
            for each in (contents, twin)
        )
        if not (ours and theirs):
            return True
        return len(ours) == len(theirs) and np.allclose(ours, theirs, rtol=1e-9, atol=0)
    if contents.costs != costs:
        with suppress(TypeError):  # Attributes that cannot be stored cannot be surveyed.
            return record_values(repriced, 0, record_values(contents, 0)) is not None
    return True


def _same_graphs(ours: Sequence[nx.Graph], theirs: Sequence[nx.Graph]) -> bool:
    """Maps are by position, so the order of the nodes counts. That of the edges does not."""

    def parts(graph: nx.Graph) -> list[Any]:
        kind = graph.is_directed(), graph.is_multigraph()
        return [kind, graph.graph, list(graph._node.items()), graph._adj]

    return ours is theirs or (
        len(ours) == len(theirs)
        and all(a is b or _equal(parts(a), parts(b)) for a, b in zip(ours, theirs, strict=True))
    )


def _equal(a: Any, b: Any) -> bool:
    """As `==`, with arrays and NaN. In doubt they differ, which only keeps a graph twice."""
    if a is b:
        return True
    if isinstance(a, Mapping) and isinstance(b, Mapping):
        return a.keys() == b.keys() and all(_equal(a[key], b[key]) for key in a)
    if isinstance(a, list | tuple) and type(a) is type(b):
        return len(a) == len(b) and all(map(_equal, a, b))
    with suppress(Exception):
        if hasattr(a, "shape") or hasattr(b, "shape"):
            return bool(np.array_equal(a, b) or np.array_equal(a, b, equal_nan=True))
        return type(a) is type(b) and bool(a == b or (a != a and b != b))
    return False
