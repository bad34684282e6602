"""The largest substructure that many molecules share."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gmatch.chem.branching import CorePair
from gmatch.chem.core import Atoms
from gmatch.chem.core_method import ring_colours
from gmatch.chem.criteria import CoreCriteria, LabelledMolecule
from gmatch.chem.cycles import Ends
from gmatch.chem.records import SKIPPED, RecordReader, is_one
from gmatch.chem.skeletons import Molecule
from gmatch.chem.smarts import Holder, core_smarts
from gmatch.classical.budget import UNLIMITED
from gmatch.classical.common.series import solve_series
from gmatch.classical.packed import Graphs, Limits
from gmatch.jit import Kernel
from gmatch.packing.comparison import Comparison
from gmatch.results.display import Excerpt, as_html
from gmatch.results.shared_part import SharedPart
from gmatch.solving.answers import Need
from gmatch.solving.methods.base import Method, Task
from gmatch.solving.methods.overlap import COUNTING
from gmatch.solving.options import Options
from gmatch.solving.scheduler import Scheduler
from gmatch.support.arrays import IntMatrix, Ints
from gmatch.support.checks import check_non_negative

MOST_MOLECULES = 1000
_MOST_INTERPRETED_ARCS = 2000


@dataclass(frozen=True)
class SeriesCore(SharedPart):
    """What a series of molecules shares. `series_core` makes it.

    Attributes:
        size: The number of bonds.
        upper_bound: No core of the kind that was asked for has more.
        smarts: A pattern that the molecules with the core match. It has no stereo.
        matches: For each molecule, the indices of its atoms in the order of those of `smarts`; or
            None if it lacks the core, or was skipped.
    """

    size: int
    upper_bound: int
    smarts: str
    matches: tuple[tuple[int, ...] | None, ...]

    def _repr_html_(self) -> str:
        facts = {"bonds": self.size, "exact": self.exact, "upper bound": self.upper_bound}
        rows = (
            (position, "none" if atoms is None else ", ".join(map(str, atoms)))
            for position, atoms in enumerate(self.matches)
        )
        matches = Excerpt("molecules", ["molecule", "atoms of the core"], rows, len(self.matches))
        return as_html("SeriesCore", {**facts, "SMARTS": self.smarts}, matches)

    def _repr_pretty_(self, printer: Any, _is_cycle: bool) -> None:
        """A notebook stores this text beside the HTML, so it must be short too."""
        printer.text(f"<SeriesCore of {len(self.matches):,} molecules: {self.smarts}>")


class _PackedSeries(NamedTuple):
    graphs: Graphs
    is_ring: Ints
    #: One row: the graphs in ascending order of their bonds.
    members: IntMatrix
    needed: int
    most_atoms: int


class _PatternGrowth(Method[_PackedSeries]):
    """The whole series is one problem."""

    def kernels(self, task: Task[_PackedSeries]) -> Iterable[Kernel[..., Any]]:
        return [solve_series]

    def solve(self, task: Task[_PackedSeries], limits: Limits) -> None:
        graphs, is_ring, members, needed, _ = task.problems
        solve_series(graphs, is_ring, members, needed, task.pairs, limits, UNLIMITED)

    def map_lengths(self, problems: _PackedSeries, first: Ints) -> Ints:
        return np.full(len(first), problems.members.size * problems.most_atoms)

    def is_small(self, problems: _PackedSeries, first: Ints, second: Ints) -> bool:
        arcs = len(problems.graphs.neighbour)
        return self.options.timeout is None and arcs <= _MOST_INTERPRETED_ARCS


def series_core(
    molecules: Iterable[Molecule],
    *,
    threshold: float = 1.0,
    complete_rings: bool = True,
    ring_matches_ring: bool = False,
    atoms: Atoms = "element",
    bonds: str = "order",
    charges: bool = False,
    isotopes: bool = False,
    timeout: float | None = None,
    on_error: str = "raise",
) -> SeriesCore:
    """The connected core with the most bonds that occurs in all of a series, or in a share of it.

    Args:
        molecules: From 2 to 1,000 of them.
        threshold: The least share of the molecules that must hold the core, above 0 and up to 1.
        complete_rings, ring_matches_ring, atoms, bonds, charges, isotopes: As in `common_core`,
            but rings are whole by default.
        timeout: Seconds in all, after which the best core so far is returned. Read its `exact`.
        on_error: "skip" warns of each bad molecule, and leaves it out of the share.

    Returns:
        A `SeriesCore`. Where several are largest, it is any one.

    Raises:
        TypeError: A molecule is neither a SMILES nor a `Mol`, or an option has the wrong type.
        ValueError: A molecule is invalid or has over 5,000 atoms, there are too few or too many,
            or an option is out of range.

    Example:
        >>> core = series_core(["OCC1CC1", "NCC1CC1", "CC1CC1O", "CCO"], threshold=0.75)
        >>> core.size, core.exact, core.matches[3]
        (4, True, None)
    """
    rings = ring_matches_ring, complete_rings, False
    criteria = CoreCriteria(True, *rings, charges, isotopes, atoms=atoms, bonds=bonds)
    check_non_negative(threshold, "threshold")
    if not 0 < threshold <= 1:
        raise ValueError(f"threshold must be a share, above 0 and up to 1, not {threshold!r}")
    options, reader = Options(timeout=timeout), RecordReader(criteria.read, on_error)
    if is_one(molecules):
        raise TypeError(f"molecules must be a list of SMILES or of Mols, not {molecules!r:.80}")
    _check_count(len(given := list(molecules)))
    positions = reader.positions(given, "molecules")
    kept = [at for at in positions if at != SKIPPED]
    _check_count(len(kept))
    read = reader.records
    members = sorted(kept, key=lambda at: len(read[at].skeleton.bonds))
    graphs = [each.coloured_graph() for each in read]
    packed = Comparison.of_labelled(graphs, graphs, COUNTING).left
    needed = max(1, math.ceil(threshold * len(kept) - 1e-9))
    is_ring = ring_colours(packed, complete_rings)
    series = _PackedSeries(packed.arrays, is_ring, np.array([members]), needed, packed.most[0])
    only = np.zeros(1, np.int64)
    answers = Scheduler(_PatternGrowth(options), series, Need.ALL).solve(only, only)
    size, bound = -int(answers.upper.item()), -int(answers.lower.item())
    if size == 0:
        return SeriesCore(0, bound, "", tuple(None if at == SKIPPED else () for at in positions))
    rows = answers.maps.reshape(len(members), -1)
    seed = read[members[int((rows.max(axis=1) >= 0).argmax())]]
    images = ({u: v for u, v in enumerate(row) if v >= 0} for row in rows.tolist())
    holders = {at: image for at, image in zip(members, images, strict=True) if image}
    placed = [(read[at], image) for at, image in holders.items()]
    smarts, order = core_smarts(core := _common_bonds(seed, placed, criteria), placed)
    matches = {at: tuple(map(image.__getitem__, order)) for at, image in holders.items()}
    return SeriesCore(len(core), bound, smarts, tuple(map(matches.get, positions)))


def _check_count(count: int) -> None:
    if not 2 <= count <= MOST_MOLECULES:
        raise ValueError(f"a series has from 2 to {MOST_MOLECULES:,} molecules, not {count:,}")


def _common_bonds(
    seed: LabelledMolecule, holders: Sequence[Holder], criteria: CoreCriteria
) -> list[Ends]:
    """The seed's bonds that every holder has at its match."""
    pairs = [(CorePair(seed, each, criteria), image) for each, image in holders]
    bonds = set.intersection(*(pair.shared(dict(image)) for pair, image in pairs))
    return sorted(bonds - pairs[0][0].loose(bonds))
