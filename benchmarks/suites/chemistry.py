"""Molecules, series and reactions, and judges of a core and of an atom map."""

import csv
import lzma
from collections import defaultdict

import networkx as nx
from rdkit import Chem
from rdkit.Chem import rdFMCS


def _lines(folder, name):
    return lzma.decompress((folder / "molecules" / name).read_bytes()).decode().splitlines()


def natural_pairs(folder):
    return list(csv.reader(_lines(folder, "natural_pairs.csv.xz")))[1:]


def drug_like(folder):
    """The SMILES of the test split of MOSES."""
    return _lines(folder, "moses_test.smi.xz")


def series(folder):
    """Lists of molecules, by name."""
    found = defaultdict(list)
    for row in csv.DictReader(_lines(folder, "series.csv.xz")):
        found[row["series"]].append(Chem.MolFromSmiles(row["smiles"]))
    return dict(found)


def find_mcs(molecules, threshold=1.0, seconds=15):
    """RDKit's answer, with exact bond orders and complete rings."""
    options = rdFMCS.MCSParameters()
    options.BondTyper = rdFMCS.BondCompare.CompareOrderExact
    options.Threshold, options.Timeout = threshold, seconds
    bonds = options.BondCompareParameters
    bonds.RingMatchesRingOnly = bonds.CompleteRingsOnly = True
    return rdFMCS.FindMCS(molecules, options)


def holds_core(molecule, smarts):
    """Whether the pattern is in one piece, and occurs with its bridges outside rings."""
    pattern = Chem.MolFromSmarts(smarts)
    graph = nx.Graph((b.GetBeginAtomIdx(), b.GetEndAtomIdx()) for b in pattern.GetBonds())
    bridges = list(nx.bridges(graph))
    return nx.is_connected(graph) and any(
        not any(molecule.GetBondBetweenAtoms(at[u], at[v]).IsInRing() for u, v in bridges)
        for at in molecule.GetSubstructMatches(pattern, uniquify=False)
    )


def reactions(folder):
    """Reaction SMILES with their curated maps."""
    return [row["mapped_reaction"] for row in csv.DictReader(_lines(folder, "reactions.csv.xz"))]


def _sides(reaction):
    left, agents, right = reaction.split()[0].split(">")
    return [Chem.MolFromSmiles(side) for side in (".".join(filter(None, (left, agents))), right)]


def unmapped(reaction):
    """Canonical, so that the order of the atoms gives nothing away."""
    sides = _sides(reaction)
    for atom in (atom for side in sides for atom in side.GetAtoms()):
        atom.SetAtomMapNum(0)
    return ">>".join(Chem.CanonSmiles(Chem.MolToSmiles(side)) for side in sides)


def condensed(reaction):
    """The condensed graph as canonical text. Two maps of a reaction agree if these are equal."""
    sides, atoms, bonds = _sides(reaction), {}, defaultdict(lambda: [0, 0])
    kept = set.intersection(*({a.GetAtomMapNum() for a in side.GetAtoms()} for side in sides)) - {0}
    for k, side in enumerate(sides):
        names = [
            a.GetAtomMapNum() if a.GetAtomMapNum() in kept else (k, a.GetIdx())
            for a in side.GetAtoms()
        ]
        atoms |= {
            name: (a.GetAtomicNum(), 1 if name in kept else 2 + k)
            for name, a in zip(names, side.GetAtoms(), strict=True)
        }
        for bond in side.GetBonds():
            ends = frozenset((names[bond.GetBeginAtomIdx()], names[bond.GetEndAtomIdx()]))
            bonds[ends][k] = int(2 * bond.GetBondTypeAsDouble())
    graph = Chem.RWMol()

    def add(element, mark):
        atom = Chem.Atom(element)
        atom.SetIsotope(mark)
        atom.SetNoImplicit(True)
        return graph.AddAtom(atom)

    at = {name: add(*kind) for name, kind in atoms.items()}
    for ends, (before, after) in bonds.items():
        middle = add(0, 100 + 10 * before + after)
        for end in ends:
            graph.AddBond(at[end], middle, Chem.BondType.SINGLE)
    return Chem.MolToSmiles(graph)
