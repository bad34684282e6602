"""RDKit molecules and PyTorch Geometric data as NetworkX graphs."""

import sys
from typing import Any

import networkx as nx

from gmatch.formats.draft import graph_of, one_way


def to_networkx(source: Any) -> nx.Graph:
    """An RDKit `Mol` or a PyTorch Geometric `Data` as a graph, with nodes numbered from 0.

    An atom has "label" (its symbol), "charge" and "aromatic", and a bond "label" (its type).
    `Data` keeps its attributes under their own names, such as "x" and "edge_attr". It becomes
    undirected if every edge is there both ways, with equal attributes.
    """
    # Whoever has such an object has imported its library.
    chem, geometric = sys.modules.get("rdkit.Chem"), sys.modules.get("torch_geometric.data")
    if chem is not None and isinstance(source, chem.Mol):
        return _from_molecule(source)
    if geometric is not None and isinstance(source, geometric.Data):
        return _from_data(source)
    raise TypeError(
        f"expected an RDKit Mol or a PyTorch Geometric Data, not a {type(source).__name__}"
    )


def _from_molecule(molecule: Any) -> nx.Graph:
    graph = nx.Graph()
    graph.graph.update(molecule.GetPropsAsDict(autoConvertStrings=False))
    if molecule.HasProp("_Name") and (name := molecule.GetProp("_Name").strip()):
        graph.name = name
    for atom in molecule.GetAtoms():
        about = {"charge": atom.GetFormalCharge(), "aromatic": atom.GetIsAromatic()}
        graph.add_node(atom.GetIdx(), label=atom.GetSymbol(), **about)
    for bond in molecule.GetBonds():
        kind = str(bond.GetBondType()).lower()
        graph.add_edge(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), label=kind)
    return graph


def _from_data(data: Any) -> nx.Graph:
    if getattr(data, "num_graphs", 1) > 1:
        raise TypeError("this is a Batch; convert each item of its to_data_list()")
    ends = [] if data.edge_index is None else data.edge_index.T.tolist()
    nodes: dict[Any, dict[str, Any]] = {node: {} for node in range(data.num_nodes or 0)}
    arcs: list[Any] = [(u, v, {}) for u, v in ends]
    if any(u not in nodes or v not in nodes for u, v in ends):
        raise ValueError(f"edge_index names a node outside the {len(nodes)} that there are")
    about = {}
    for name, value in data.to_dict().items():
        plain = value.tolist() if hasattr(value, "tolist") else value
        if name in ("edge_index", "num_nodes"):
            continue
        if data.is_node_attr(name) or data.is_edge_attr(name):
            owners = nodes.values() if data.is_node_attr(name) else (arc[2] for arc in arcs)
            for attributes, item in zip(owners, plain, strict=True):
                attributes[name] = item
        else:
            about[name] = plain
    edges = one_way(arcs)
    return graph_of(nodes, arcs if edges is None else edges, edges is None, about)
