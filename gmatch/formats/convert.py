"""RDKit molecules and PyTorch Geometric data as NetworkX graphs."""

import sys
from typing import Any

import networkx as nx

from gmatch.formats.draft import graph_of, one_way
from gmatch.formats.molecules.graphs import molecule_graph


def to_networkx(source: Any) -> nx.Graph:
    """Convert an RDKit `Mol` or a PyTorch Geometric `Data` to a graph.

    An atom has "label" (its symbol), "charge" and "aromatic", and a bond "label" (its type).
    `Data` keeps its attributes under their own names, such as "x" and "edge_attr". It becomes
    undirected if every edge is there both ways, with equal attributes.

    Args:
        source: One molecule, which is taken with the atoms that it has, or one `Data`.

    Returns:
        A new graph, with its nodes numbered from 0 in the order of `source`.

    Raises:
        TypeError: `source` is neither, or is a `Batch` of several graphs.
        ValueError: The `Data` has no `edge_index` for its edges, or its sizes disagree.

    Example:
        >>> from rdkit import Chem
        >>> graph = to_networkx(Chem.MolFromSmiles("C=O"))
        >>> dict(graph.nodes(data="label")), graph.edges[0, 1]
        ({0: 'C', 1: 'O'}, {'label': 'double'})
    """
    # Whoever has such an object has imported its library.
    chem, geometric = sys.modules.get("rdkit.Chem"), sys.modules.get("torch_geometric.data")
    if chem is not None and isinstance(source, chem.Mol):
        return molecule_graph(source)
    if geometric is not None and isinstance(source, geometric.Data):
        return _from_data(source)
    raise TypeError(
        f"expected an RDKit Mol or a PyTorch Geometric Data, not a {type(source).__name__}"
    )


def _from_data(data: Any) -> nx.Graph:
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
        if (element := _element_of(data, name, plain)) is None:
            about[name] = plain
        elif len(plain) != (count := len(owners[element])):
            raise ValueError(f"{name} has {len(plain)} rows, but there are {count} {element}s")
        else:
            for attributes, item in zip(owners[element], plain, strict=True):
                attributes[name] = item
    edges = one_way(arcs)
    return graph_of(nodes, arcs if edges is None else edges, edges is None, about)


def _element_of(data: Any, name: str, value: Any) -> str | None:
    """PyTorch Geometric goes by length alone, which misleads in tiny graphs and broken ones."""
    if not isinstance(value, list | tuple) or "index" in name or name == "face":
        return None
    if name in ("x", "pos"):
        return "node"
    if name in ("edge_attr", "edge_weight", "edge_type"):
        return "edge"
    if name == "y" and len(value) == 1:
        return None
    return "node" if data.is_node_attr(name) else "edge" if data.is_edge_attr(name) else None
