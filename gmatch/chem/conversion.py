"""From a graph back to a molecule."""

from collections.abc import Hashable
from numbers import Integral
from typing import Any

import networkx as nx
from rdkit import Chem, rdBase

from gmatch.checks import as_graph
from gmatch.costs import Attributes
from gmatch.formats.molecules.graphs import Mol

_TABLE = Chem.GetPeriodicTable()
_ELEMENTS = {_TABLE.GetElementSymbol(number): number for number in range(119)}
_BOND_TYPES = {name.lower(): kind for name, kind in Chem.BondType.names.items()}
#: An edge has no direction, so a dative bond is taken to begin at one of these.
_DONORS = frozenset(["C", "N", "O", "F", "P", "S", "Cl", "As", "Se", "Br", "I"])
#: How much an aromatic atom wants a double bond. A neutral carbon cannot do without one.
_NEEDS, _WANTS, _SHUNS = 10, 1, -2


def to_mol(graph: nx.Graph) -> Mol:
    """The molecule of a graph such as `to_networkx` and `read_graphs` make, or of an edited one.

    Hydrogens fill the valences that are left, and aromaticity is perceived afresh from the bonds.
    Stereo, isotopes and radicals are not in the graph, and so not in the molecule.

    Args:
        graph: A simple undirected graph. A node's "label" is its element, and it may have a
            "charge" and, if aromatic, "hydrogens". An edge's "label" is its type, such as "double".

    Returns:
        A sanitised RDKit `Mol`, with its atoms in the order of the nodes.

    Raises:
        TypeError: `graph` is no NetworkX graph.
        ValueError: It is directed, has a loop or parallel edges, has an unknown label, or is no
            valid molecule. The message names the node or the edge.

    Example:
        >>> import gmatch
        >>> graph = gmatch.to_networkx(Chem.MolFromSmiles("Cc1ccc[nH]1"))
        >>> graph.nodes[0]["label"] = "Cl"
        >>> Chem.MolToSmiles(to_mol(graph))
        'Clc1ccc[nH]1'
    """
    graph = as_graph(graph, "graph")
    if graph.is_directed():
        raise ValueError("a molecule is an undirected graph; convert it with to_undirected()")
    molecule, nodes = Chem.RWMol(), list(graph)
    index = {node: molecule.AddAtom(_atom(node, graph.nodes[node])) for node in nodes}
    aromatic = nx.Graph()
    for u, v, label in graph.edges(data="label"):
        if u == v or graph.number_of_edges(u, v) > 1:
            raise ValueError(f"the edge {u, v} is a loop or has a parallel one, as no bond does")
        if not isinstance(label, str) or label not in _BOND_TYPES:
            raise ValueError(
                f"the edge {u, v} has the label {label!r}, which is no type of bond, such as "
                "'single', 'double', 'triple' or 'aromatic'"
            )
        begin, end = index[u], index[v]
        if label == "aromatic":
            aromatic.add_edge(begin, end)
        if label == "dative" and graph.nodes[u]["label"] not in _DONORS:
            begin, end = end, begin
        molecule.AddBond(begin, end, _BOND_TYPES["single" if label == "aromatic" else label])
    hydrogens = {index[node]: graph.nodes[node].get("hydrogens") or 0 for node in nodes}
    found = _finished(molecule, aromatic, hydrogens, nodes)
    if not _is_aromatic(found, aromatic):
        # An atom that an edit kept has its old count, as pyrrole's nitrogen has in pyrazine.
        guesses = (dict.fromkeys(hydrogens, count) for count in (0, 1))
        afresh = (_finished(molecule, aromatic, guess, nodes) for guess in guesses)
        found = next((each for each in afresh if _is_aromatic(each, aromatic)), found)
    if graph.name:
        found.SetProp("_Name", str(graph.name))
    return found


def _is_aromatic(molecule: Mol, aromatic: nx.Graph) -> bool:
    return all(molecule.GetBondBetweenAtoms(u, v).GetIsAromatic() for u, v in aromatic.edges)


def _finished(
    draft: Mol, aromatic: nx.Graph, hydrogens: dict[int, int], nodes: list[Hashable]
) -> Mol:
    """A kekulised and sanitised copy."""
    molecule = Chem.RWMol(draft)
    _kekulise(molecule, aromatic, hydrogens, nodes)
    with rdBase.BlockLogs():
        try:
            Chem.SanitizeMol(molecule)
        except Chem.AtomValenceException as error:
            atom = molecule.GetAtomWithIdx(error.cause.GetAtomIdx())  # type: ignore[attr-defined]
            raise ValueError(
                f"the node {nodes[atom.GetIdx()]!r} has too many bonds for {atom.GetSymbol()} "
                f"with the charge {atom.GetFormalCharge()}"
            ) from None
    return molecule.GetMol()


def _atom(node: Hashable, attributes: Attributes) -> Any:
    label, charge = attributes.get("label"), attributes.get("charge", 0)
    if not isinstance(label, str) or label not in _ELEMENTS:
        raise ValueError(f"the node {node!r} has the label {label!r}, which is no element's symbol")
    for name in "charge", "hydrogens":
        if not isinstance(value := attributes.get(name, 0), Integral) or abs(int(value)) > 20:
            raise ValueError(f"the node {node!r} has {name}={value!r}, which is no small integer")
    atom = Chem.Atom(_ELEMENTS[label])
    atom.SetFormalCharge(int(charge))
    return atom


def _kekulise(
    molecule: Mol, aromatic: nx.Graph, hydrogens: dict[int, int], nodes: list[Hashable]
) -> None:
    """Double some of the aromatic bonds, which are all single so far.

    RDKit's own way needs to be told which atoms bear a hydrogen, and an edit may have moved one.
    """
    for u, v in aromatic.edges:
        if not molecule.GetBondBetweenAtoms(u, v).IsInRing():
            raise ValueError(f"the edge {nodes[u], nodes[v]} is aromatic, but is in no ring")
    desire = {at: _desire(molecule.GetAtomWithIdx(at), hydrogens[at]) for at in aromatic}
    choices = nx.Graph()
    choices.add_weighted_edges_from(
        (u, v, desire[u] + desire[v]) for u, v in aromatic.edges if desire[u] and desire[v]
    )
    for u, v in nx.max_weight_matching(choices):
        molecule.GetBondBetweenAtoms(u, v).SetBondType(Chem.BondType.DOUBLE)
        del desire[u], desire[v]
    for at in (at for at in desire if desire[at] == _NEEDS):
        raise ValueError(
            f"the aromatic bonds around the node {nodes[at]!r} cannot be made single and double "
            "in turn"
        )


def _desire(atom: Any, hydrogens: int) -> int:
    """0 if the atom has no room for a double bond."""
    if atom.GetAtomicNum() == 0:
        return _WANTS
    # An ion has the valence of the element with as many electrons.
    like = min(max(atom.GetAtomicNum() - atom.GetFormalCharge(), 1), 118)
    used = sum(bond.GetValenceContrib(atom) for bond in atom.GetBonds())
    room = _TABLE.GetDefaultValence(like) - used
    if room < 1:
        return 0
    if atom.GetSymbol() == "C" and atom.GetFormalCharge() == 0:
        return _NEEDS
    return _WANTS if room > hydrogens else _SHUNS
