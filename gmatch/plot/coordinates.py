"""Reading `pos`: the places that users give to nodes."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import networkx as nx
import numpy as np

from gmatch.plot.drawing import Places
from gmatch.results.shortening import first_few, shortened
from gmatch.support.arrays import Floats

Pos = Mapping[Any, Any] | Hashable | Sequence[Any]


def given_places(
    pos: Pos, wholes: Sequence[nx.Graph], graphs: Sequence[nx.Graph], mapping: Mapping[Any, Any]
) -> list[Places]:
    """The places of the nodes of both `graphs`, which are the drawn parts of `wholes`."""
    sides = zip(graphs, ("G1", "G2"), strict=True)
    if isinstance(pos, Mapping):
        pos = pos, _for_second(pos, wholes, mapping)
    parts: list[Any] = list(pos) if isinstance(pos, list | tuple) else [pos]
    if len(parts) == 2 and all(isinstance(part, Mapping) for part in parts):
        return [_from_dict(part, *side) for part, side in zip(parts, sides, strict=True)]
    if len(parts) in (1, 2) and all(isinstance(part, Hashable) for part in parts):
        return [_from_attributes(parts, *side) for side in sides]
    raise TypeError(
        "pos must be a dict from nodes to (x, y), a pair of such dicts, the name of a node "
        f"attribute or a pair of names, not {shortened(pos)}"
    )


def _for_second(
    pos: Mapping[Any, Any], graphs: Sequence[nx.Graph], mapping: Mapping[Any, Any]
) -> Mapping[Any, Any]:
    """A dict that lacks some of G2's nodes is G1's: matched nodes lie at their partners."""
    if all(node in pos for node in graphs[1]):
        return pos
    return {**pos, **{mapping[u]: pos[u] for u in graphs[0] if u in mapping and u in pos}}


def _from_dict(pos: Mapping[Any, Any], graph: nx.Graph, name: str) -> Places:
    if missing := [node for node in graph if node not in pos]:
        nodes = first_few(map(shortened, missing))
        raise ValueError(f"pos has no place for these nodes of {name}: {nodes}")
    return {node: _point(pos[node], node, name) for node in graph}


def _from_attributes(keys: Sequence[Hashable], graph: nx.Graph, name: str) -> Places:
    places = {}
    for node, attributes in graph.nodes.items():
        if missing := [key for key in keys if key not in attributes]:
            raise ValueError(
                f"pos names the attribute {shortened(missing[0])}, which the node "
                f"{shortened(node)} of {name} lacks. "
                f"It has: {first_few(map(shortened, attributes)) or 'none'}"
            )
        values = tuple(attributes[key] for key in keys)
        places[node] = _point(values if len(keys) == 2 else values[0], node, name)
    return places


def _point(value: Any, node: Hashable, name: str) -> Floats:
    try:
        point = np.array(value.tolist() if hasattr(value, "tolist") else value, float)
    except (TypeError, ValueError, OverflowError):
        point = np.empty(0)
    if point.shape != (2,) or not np.isfinite(point).all():
        raise ValueError(
            f"pos must give each node two finite numbers, but the node {shortened(node)} "
            f"of {name} has {shortened(value)}"
        )
    return point
