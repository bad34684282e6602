"""The largest substructure that two molecules share."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from gmatch.chem.branching import CorePair
from gmatch.chem.core_method import Cores
from gmatch.chem.criteria import CoreCriteria, LabelledMolecule
from gmatch.chem.cycles import Ends, ends_of
from gmatch.chem.records import SKIPPED, RecordReader, is_one, side_by_side
from gmatch.chem.similarity import johnson, least_sizes
from gmatch.chem.skeletons import Molecule
from gmatch.chem.smarts import core_smarts
from gmatch.results.display import Excerpt, as_html
from gmatch.results.shared_part import SharedPart
from gmatch.solving.answers import Answers
from gmatch.solving.options import Options
from gmatch.solving.parallel.running import check_workers
from gmatch.support.checks import check_non_negative

Atoms = str | Iterable[Collection[str | int]]


@dataclass(frozen=True)
class CommonCore(SharedPart):
    """What two molecules share. `common_core` makes it.

    For a SMILES, the indices are those of `Chem.MolFromSmiles`.

    Attributes:
        atoms: Pairs of atom indices, in the first molecule and in the second.
        bonds: Likewise, pairs of bond indices.
        upper_bound: No core of the kind that was asked for has more bonds.
        similarity: Johnson's, as RASCAL reports it: the square of the core's count of atoms and
            bonds, over the product of the molecules' counts. It is 0 if no bond is shared.
    """

    atoms: tuple[tuple[int, int], ...]
    bonds: tuple[tuple[int, int], ...]
    upper_bound: int
    similarity: float
    _molecules: tuple[LabelledMolecule, LabelledMolecule] = field(repr=False, compare=False)

    @property
    def size(self) -> int:
        """The number of bonds."""
        return len(self.bonds)

    @property
    def smarts(self) -> str:
        """A pattern that both molecules match, with "." between pieces. It has no stereo."""
        (ours, theirs), image, kept = self._molecules, dict(self.atoms), dict(self.bonds)
        bonds = [ends for ends, (at, _) in ours.bond_at.items() if at in kept]
        return core_smarts(bonds, [(ours, {u: u for u in image}), (theirs, image)])[0]

    def _repr_html_(self) -> str:
        facts = {"bonds": self.size, "exact": self.exact, "upper bound": self.upper_bound}
        titles = ["atom of the first molecule", "atom of the second"]
        atoms = Excerpt("shared atoms", titles, self.atoms, len(self.atoms))
        return as_html("CommonCore", facts | {"similarity": round(self.similarity, 4)}, atoms)


def common_core(
    a: Molecule | Iterable[Molecule],
    b: Molecule | Iterable[Molecule],
    *,
    connected: bool = False,
    ring_matches_ring: bool = False,
    complete_rings: bool = False,
    equal_aromatic_rings: bool = False,
    atoms: Atoms = "element",
    bonds: str = "order",
    charges: bool = False,
    isotopes: bool = False,
    stereo: bool = False,
    containing: str | None = None,
    min_similarity: float | None = None,
    timeout: float | None = None,
    on_error: str = "raise",
    n_jobs: int | None = None,
    executor: Any = None,
    progress: bool = True,
) -> Any:
    """The most bonds that two molecules share, in type and in the elements at their ends.

    An aromatic bond matches only another. Where several cores are largest, any one is returned.

    Args:
        a, b: Two molecules; or two lists, each molecule against the one beside it; or one
            molecule and a list. A molecule is read once, however often it comes.
        connected: Ask for the largest core in one piece, as RDKit's `FindMCS` does. By default it
            may have several, as with RASCAL.
        ring_matches_ring: A bond in a ring matches only a bond in a ring.
        complete_rings: That, and each ring bond of the core lies on a cycle of the core.
        equal_aromatic_rings: An aromatic bond matches only one in an equal ring, as RASCAL's
            default `completeAromaticRings` has it.
        atoms: "element", "any", or a list of sets of elements that count as one.
        bonds: "order", or "any" to let a bond match one of any type.
        charges, isotopes: Atoms must agree in their formal charges, or in their isotopes.
        stereo: A centre with three matched neighbours, or a double bond with one at each end, must
            keep its handedness under the map, where both molecules give one.
        containing: A SMARTS that the core must hold, at the same place in both molecules. If no
            core does, the core is empty.
        min_similarity: A pair whose core is proved less similar than this gives None. Most such
            pairs need no search.
        timeout: Seconds for each pair, after which the best core so far is returned. Read its
            `exact`.
        on_error: "skip" warns of each bad molecule, and gives None for its pairs.
        n_jobs, executor, progress: For lists, as in `pairwise`.

    Returns:
        A `CommonCore`, or for lists a list of them.

    Raises:
        TypeError: A molecule is neither a SMILES nor a `Mol`, or an option has the wrong type.
        ValueError: A molecule is invalid or has over 5,000 atoms, the lists differ in length,
            `containing` is no SMARTS, or an option is out of range.

    Example:
        >>> core = common_core("NCCCCO", "NCSCCCCSCO", connected=True)
        >>> core.size, core.smarts
        (3, '[#6]-[#6]-[#6]-[#6]')
        >>> common_core("CC1CCCCC1", "CC1CCCC1", complete_rings=True).smarts
        '[#6]-&!@[#6]'
    """
    rings = ring_matches_ring, complete_rings, equal_aromatic_rings
    criteria = CoreCriteria(connected, *rings, charges, isotopes, stereo, atoms, bonds, containing)
    if min_similarity is not None:
        check_non_negative(min_similarity, "min_similarity")
        if min_similarity > 1:
            raise ValueError(f"min_similarity must be from 0 to 1, not {min_similarity!r}")
    check_workers(n_jobs, executor)
    options, reader = Options(timeout=timeout), RecordReader(criteria.read, on_error)
    first, second = side_by_side(a, b, reader.positions(a, "a"), reader.positions(b, "b"))
    molecules, is_single = reader.records, is_one(a) and is_one(b)
    pairs = list(zip(first, second, strict=True))
    wanted = dict.fromkeys((pair for pair in pairs if SKIPPED not in pair), 0)
    if min_similarity and wanted:
        least = least_sizes(molecules, *_columns(wanted), min_similarity, connected).tolist()
        wanted = {pair: size for pair, size in zip(wanted, least, strict=True) if size >= 0}
    cores = {}
    if wanted:
        solver = Cores(options, criteria, molecules, wanted if min_similarity else {}).solver()
        if is_single:
            answers = solver.solve_only_pair()
        else:
            answers = solver.solve_list(*_columns(wanted), n_jobs, executor, progress)
        for row, ((i, j), size) in enumerate(wanted.items()):
            core = _core(CorePair(molecules[i], molecules[j], criteria), answers, row, size)
            if core and not (core.exact and core.similarity < (min_similarity or 0)):
                cores[i, j] = core
    return cores.get(pairs[0]) if is_single else list(map(cores.get, pairs))


def _columns(pairs: Iterable[tuple[int, int]]) -> tuple[Any, Any]:
    first, second = np.array(list(pairs), np.int64).T.copy()
    return first, second


def _core(pair: CorePair, answers: Answers, row: int, least: int) -> CommonCore | None:
    """None if it is proved to have fewer bonds than `least`."""
    ours, theirs, _ = pair
    counts = len(ours.skeleton.bonds), len(theirs.skeleton.bonds)
    if (bound := min(int(sum(counts) - answers.lower[row]) // 2, *counts)) < least:
        return None
    partner = answers.maps[answers.map_start[row] : answers.map_start[row + 1]].tolist()
    shared: set[Ends] = pair.core({u: v for u, v in enumerate(partner) if v >= 0})
    bonds = sorted(
        (ours.bond_at[u, v][0], theirs.bond_at[ends_of(partner[u], partner[v])][0])
        for u, v in shared
    )
    atoms = tuple((u, partner[u]) for u in sorted(set(chain(*shared))))
    similarity = johnson(len(atoms), len(bonds), ours, theirs)
    return CommonCore(atoms, tuple(bonds), bound, similarity, (ours, theirs))
