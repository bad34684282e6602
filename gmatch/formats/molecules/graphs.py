"""From RDKit's molecules to graphs. Every molecule in the package comes this way."""

from collections.abc import Callable
from typing import Any, TypeAlias

import networkx as nx

from gmatch.extras import require

Mol: TypeAlias = Any  # RDKit is imported only on use.
#: The symbol, the charge, whether it is aromatic, and if so its hydrogens.
Atom = tuple[str, int, bool, int]


def molecule_graph(molecule: Mol) -> nx.Graph:
    """The molecule as it is, with its atom indices as nodes."""
    graph = assembled_graph(atoms_of(molecule), bonds_of(molecule))
    graph.graph.update(properties_of(molecule))
    return graph


def assembled_graph(atoms: list[Atom], bonds: list[tuple[int, int, Any]]) -> nx.Graph:
    graph = nx.Graph()
    for index, atom in enumerate(atoms):
        graph.add_node(index, **atom_attributes(atom))
    for begin, end, kind in bonds:
        graph.add_edge(begin, end, **bond_attributes(kind))
    return graph


def properties_of(molecule: Mol) -> dict[str, Any]:
    properties = molecule.GetPropsAsDict(autoConvertStrings=False)
    if molecule.HasProp("_Name") and (name := molecule.GetProp("_Name").strip()):
        properties["name"] = name
    return properties


def atoms_of(molecule: Mol) -> list[Atom]:
    # By index, as RDKit's iterators are several times slower.
    return [_described(molecule.GetAtomWithIdx(index)) for index in range(molecule.GetNumAtoms())]


def _described(atom: Any) -> Atom:
    symbol, charge, is_aromatic = atom.GetSymbol(), atom.GetFormalCharge(), atom.GetIsAromatic()
    if symbol == "C" and not charge:
        return symbol, charge, is_aromatic, 0
    symbol = symbol if atom.GetAtomicNum() else "*"  # An SDF calls it R, or R1.
    # The bonds do not say which atoms of an aromatic ring these are on: it is the tautomer.
    return symbol, charge, is_aromatic, _hydrogens(atom) if is_aromatic else 0


def atom_attributes(atom: Atom) -> dict[str, Any]:
    attributes = {"label": atom[0], "charge": atom[1], "aromatic": atom[2]}
    return attributes | {"hydrogens": atom[3]} if atom[3] else attributes


def bonds_of(molecule: Mol) -> list[tuple[int, int, Any]]:
    """Each bond's two atoms, and its type."""
    bonds = map(molecule.GetBondWithIdx, range(molecule.GetNumBonds()))
    return [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx(), bond.GetBondType()) for bond in bonds]


def bond_attributes(kind: Any) -> dict[str, str]:
    return {"label": kind.name.lower()}


def stereo_hydrogens(molecule: Mol) -> list[int]:
    """The hydrogens that RDKit's parsers keep to define a double bond, if there are no others."""
    if molecule.GetNumHeavyAtoms() == molecule.GetNumAtoms():
        return []
    chem = require("rdkit.Chem", "rdkit")
    with require("rdkit.rdBase", "rdkit").BlockLogs():
        if chem.RemoveHs(molecule, sanitize=False).GetNumAtoms() < molecule.GetNumAtoms():
            return []
    found = molecule.GetSubstructMatches(chem.MolFromSmarts("[#1;D1;+0]-[!#1;!#0]=*"))
    return sorted({h for h, *_ in found if not molecule.GetAtomWithIdx(h).GetIsotope()})


def _hydrogens(atom: Any) -> int:
    """A molecule that was never sanitised knows only those that were written."""
    return atom.GetNumExplicitHs() if atom.NeedsUpdatePropertyCache() else atom.GetTotalNumHs()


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
