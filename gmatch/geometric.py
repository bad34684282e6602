"""PyTorch Geometric's `Data` as a NetworkX graph. This imports no torch."""

import re
import sys
import warnings
from typing import Any

import networkx as nx

from gmatch.assembling import graph_of, one_way

#: PyTorch Geometric's own names, and then the words that others are made of.
_OWNER_OF_NAME = {
    **dict.fromkeys(("x", "pos"), "node"),
    **dict.fromkeys(("edge_attr", "edge_weight", "edge_type"), "edge"),
}
_OWNER_OF_WORD = {
    "graph": "graph",
    **dict.fromkeys(("edge", "edges", "bond", "bonds", "link", "links"), "edge"),
    **dict.fromkeys(("node", "nodes", "atom", "atoms", "atomic", "vertex"), "node"),
}
_USUALLY_OF_NODES = {"z", "batch", "n_id", "normal", "train_mask", "val_mask", "test_mask"}


def is_data(source: Any) -> bool:
    """Whoever has such an object has imported its library. A `Batch` is one too."""
    geometric = sys.modules.get("torch_geometric.data")
    return geometric is not None and isinstance(source, geometric.Data)


def from_data(data: Any, stated: dict[str, str], is_directed: bool = False) -> nx.Graph:
    """`stated` says which attributes are of each "node", each "edge" or the "graph"."""
    if getattr(data, "num_graphs", 1) > 1:
        raise TypeError("this is a Batch; convert each item of its to_data_list()")
    if data.edge_index is None and ("adj_t" in data or "adj" in data):
        raise ValueError("the edges must be in edge_index, and not in an adjacency matrix")
    ends = [] if data.edge_index is None else data.edge_index.T.tolist()
    nodes: dict[Any, dict[str, Any]] = {node: {} for node in range(data.num_nodes or 0)}
    arcs: list[Any] = [(u, v, {}) for u, v in ends]
    if any(u not in nodes or v not in nodes for u, v in ends):
        raise ValueError(f"edge_index names a node outside the {len(nodes)} that there are")
    about = {}
    owners = {"node": list(nodes.values()), "edge": [attributes for _, _, attributes in arcs]}
    for name, value in data.to_dict().items():
        if name in ("edge_index", "num_nodes"):
            continue
        plain = value.tolist() if hasattr(value, "tolist") else value
        element = stated.get(name) or _owner(data, name, plain, len(nodes), len(arcs))
        if element == "graph":
            about[name] = plain
        elif not isinstance(plain, list | tuple):
            raise ValueError(f"{name} is one value, and has no row for each {element}")
        elif len(plain) != (count := len(owners[element])):
            raise ValueError(f"{name} has {len(plain)} rows, but there are {count} {element}s")
        else:
            for attributes, item in zip(owners[element], plain, strict=True):
                attributes[name] = item
    edges = None if is_directed else one_way(arcs)
    return graph_of(nodes, arcs if edges is None else edges, edges is None, about)


def _owner(data: Any, name: str, value: Any, nodes: int, edges: int) -> str:
    """PyTorch Geometric goes by length alone, which misleads wherever two lengths agree."""
    if not isinstance(value, list | tuple) or "index" in name or name == "face":
        return "graph"
    if name in _OWNER_OF_NAME:
        return _OWNER_OF_NAME[name]
    fitting = [owner for owner, count in (("node", nodes), ("edge", edges)) if len(value) == count]
    if name == "y":
        return _owner_of_target(data, value, fitting)
    if not fitting or not value or f"{name}_index" in data:  # As edge_label has pairs of its own.
        return "graph"
    words = re.findall("[A-Z]?[a-z]+", name)
    if named := [_OWNER_OF_WORD[word] for word in map(str.lower, words) if word in _OWNER_OF_WORD]:
        return named[0] if named[0] in fitting else "graph"
    if name in _USUALLY_OF_NODES or len(fitting) == 1:
        return fitting[0]
    if name in ("weight", "weights", "e_id"):
        return "edge"
    raise ValueError(
        f"there are as many edges as nodes, so {name!r} could belong to either. "
        "Name it in node_attrs, edge_attrs or graph_attrs of gmatch.to_networkx"
    )


def _owner_of_target(data: Any, value: Any, fitting: list[str]) -> str:
    """A class or a row for each node is the nodes'. A plain vector of reals is the graph's."""
    if len(value) < 2 or not fitting:
        return "graph"
    if "node" in fitting and ("train_mask" in data or not isinstance(value[0], float)):
        return "node"
    warnings.warn(
        f"y is taken for the graph's, though it has a value for each {fitting[0]}. "
        f"Name it in {fitting[0]}_attrs or graph_attrs of gmatch.to_networkx",
        stacklevel=5,
    )
    return "graph"
