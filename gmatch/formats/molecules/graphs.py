"""From RDKit's molecules to graphs. Every molecule in the package comes this way."""

from collections.abc import Callable
from typing import Any, TypeAlias

import networkx as nx

from gmatch.extras import require

Mol: TypeAlias = Any  # RDKit is imported only on use.


ATOM_ATTRIBUTES = "label", "charge", "aromatic"


def molecule_graph(molecule: Mol) -> nx.Graph:
    """The molecule as it is, with its atom indices as nodes."""
    graph = assembled_graph(atoms_of(molecule), bonds_of(molecule))
    graph.graph.update(properties_of(molecule))
    return graph


def assembled_graph(
    atoms: list[tuple[str, int, bool]], bonds: list[tuple[int, int, Any]]
) -> nx.Graph:
    graph = nx.Graph()
    for index, atom in enumerate(atoms):
        graph.add_node(index, **dict(zip(ATOM_ATTRIBUTES, atom, strict=True)))
    for begin, end, kind in bonds:
        graph.add_edge(begin, end, **bond_attributes(kind))
    return graph


def properties_of(molecule: Mol) -> dict[str, Any]:
    properties = molecule.GetPropsAsDict(autoConvertStrings=False)
    if molecule.HasProp("_Name") and (name := molecule.GetProp("_Name").strip()):
        properties["name"] = name
    return properties


def atoms_of(molecule: Mol) -> list[tuple[str, int, bool]]:
    """Each atom's `ATOM_ATTRIBUTES`."""
    # By index, as RDKit's iterators are several times slower.
    atoms = map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms()))
    return [(atom.GetSymbol(), atom.GetFormalCharge(), atom.GetIsAromatic()) for atom in atoms]


def bonds_of(molecule: Mol) -> list[tuple[int, int, Any]]:
    """Each bond's two atoms, and its type."""
    bonds = map(molecule.GetBondWithIdx, range(molecule.GetNumBonds()))
    return [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), bond.GetBondType()) for bond in bonds]


def bond_attributes(kind: Any) -> dict[str, str]:
    return {"label": kind.name.lower()}


def standardised(parse: Callable[[], Mol | None]) -> Mol:
    """What `parse` returns, sanitised, and without the hydrogens that only some formats draw.

    Isotopes such as deuterium stay, as do H2 and the ions of hydrogen: no format can imply them.

    Raises:
        ValueError: There is no molecule, or it is not valid. The message says why.
    """
    chem = require("rdkit.Chem", "rdkit")
    removal = chem.RemoveHsParameters()
    removal.removeDefiningBondStereo = removal.removeNontetrahedralNeighbors = True
    removal.removeDummyNeighbors = removal.removeWithQuery = True
    with require("rdkit.rdBase", "rdkit").BlockLogs():
        try:
            if (molecule := parse()) is None:
                raise ValueError("RDKit cannot read it")
            return chem.RemoveHs(molecule, removal)
        except RuntimeError as error:
            raise ValueError(" ".join(str(error).split())) from error


def parse_smiles(smiles: str) -> Mol:
    """The standardised molecule of a SMILES, which may have a CXSMILES extension, but no name."""
    return standardised(lambda: raw_smiles(smiles))


def raw_smiles(smiles: str) -> Mol:
    # RDKit would trim off strange characters, and take the rest after a space for a name.
    words = smiles.split(maxsplit=1)
    if not words:
        raise ValueError("the SMILES is empty")
    has_space = len(words) > 1 and not words[1].startswith("|")
    if has_space or not (words[0].isascii() and words[0].isprintable()):
        raise ValueError(f"{smiles!r:.200} has characters that SMILES lacks")
    if (molecule := require("rdkit.Chem", "rdkit").MolFromSmiles(smiles, False)) is None:
        raise ValueError(f"RDKit cannot read the SMILES {smiles!r:.200}")
    return molecule
