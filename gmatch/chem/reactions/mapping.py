"""`map_reaction`, and what it returns."""

import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple

from gmatch.chem.reactions.costs import UNITS, TermPrices, prices_for
from gmatch.chem.reactions.search import CheapestMap, ReactionMapping
from gmatch.chem.reactions.text import Reaction
from gmatch.chem.reactions.ties import MOST_ALTERNATIVES, equally_cheap
from gmatch.chem.records import SKIPPED, RecordReader, is_one
from gmatch.results.display import Excerpt, as_html
from gmatch.solving.options import Options
from gmatch.solving.parallel.running import check_workers
from gmatch.solving.solver import InexactWarning
from gmatch.support.checks import check_flag


class _Solved(NamedTuple):
    reaction: Reaction
    prices: TermPrices
    best: CheapestMap
    timeout: float | None


@dataclass(frozen=True)
class MappedReaction:
    """A reaction with its atom map. `map_reaction` makes it.

    Attributes:
        smiles: The text that was given, with a number on each product atom and on its source.
        cost: Of this map.
        lower_bound: No map costs less.
    """

    smiles: str
    cost: float
    lower_bound: float
    _solved: _Solved = field(repr=False, compare=False)

    @property
    def exact(self) -> bool:
        """Whether the map is proved the cheapest. That does not prove it the true mechanism."""
        return self.cost == self.lower_bound

    @property
    def alternatives(self) -> tuple[str, ...]:
        """The equally cheap maps, once for each condensed graph, with `smiles` first.

        They are sought when first read. There are at most 100, and an `InexactWarning` says if
        there may be more.
        """
        return self._alternatives

    @cached_property
    def _alternatives(self) -> tuple[str, ...]:
        images, is_complete = equally_cheap(*self._solved)
        if not is_complete:
            is_full = len(images) == MOST_ALTERNATIVES
            cause = f"The limit is {MOST_ALTERNATIVES}" if is_full else "The search was cut short"
            warnings.warn(f"There may be more alternatives. {cause}.", InexactWarning, stacklevel=4)
        return tuple(map(self._solved.reaction.written, images))

    def _repr_html_(self) -> str:
        facts = {"cost": self.cost, "exact": self.exact, "lower bound": self.lower_bound}
        sides = zip(
            ("reactants", "agents", "products"), re.split("(?<!-)>", self.smiles), strict=False
        )
        rows = [(side, smiles) for side, smiles in sides if smiles]
        return as_html("MappedReaction", facts, Excerpt("sides", ["", "SMILES"], rows, len(rows)))


def map_reaction(
    reaction: str | Iterable[str],
    *,
    costs: Mapping[str, float] | None = None,
    keep_maps: bool = False,
    timeout: float | None = None,
    seed: int = 0,
    on_error: str = "raise",
    n_jobs: int | None = None,
    executor: Any = None,
    progress: bool = True,
) -> Any:
    """The atom map of a reaction with the least chemical distance, under fitted costs.

    The reaction need not be balanced. Each product atom gets a source of its element among the
    reactants, as far as there are enough, and the rest stay without a number. A mapped atom pays
    for the bonds that it loses or gains, so those inside a leaving group cost nothing.

    Args:
        reaction: A reaction SMILES or RDKit's `ChemicalReaction`, or a list of them. Agents,
            between the two ">", give no atoms.
        costs: As `reaction_costs` and `fit_reaction_costs` give them. A missing term is 0.
        keep_maps: Keep the numbers that the input has, and map the other atoms. An atom whose
            number is on one side only gets no partner. By default numbers are ignored and replaced.
        timeout: Seconds for each reaction, after which the best map so far is returned. By default
            a proof is given up after a second or two of work. Read `exact`.
        seed: Fixes the search's random choices.
        on_error: "skip" warns of each bad reaction, and gives None for it.
        n_jobs, executor, progress: For a list, as in `pairwise`.

    Returns:
        A `MappedReaction`, or for a list a list of them.

    Raises:
        TypeError: A reaction is no text, or an option has the wrong type.
        ValueError: A reaction is invalid or has over 1,000 atoms on a side, the numbers to keep
            contradict each other, or an option is out of range.

    Example:
        >>> map_reaction("CC(=O)Cl.NC>>CC(=O)NC").smiles
        '[CH3:1][C:2](=[O:3])Cl.[NH2:4][CH3:5]>>[CH3:1][C:2](=[O:3])[NH:4][CH3:5]'
    """
    check_flag(keep_maps, "keep_maps")
    check_workers(n_jobs, executor)
    options, prices = Options(timeout=timeout, seed=seed), prices_for(costs)
    reader = RecordReader(partial(Reaction.read, keeps_maps=keep_maps), on_error)
    positions = reader.positions(reaction, "reaction")
    workers = (1, None, False) if is_one(reaction) else (n_jobs, executor, progress)
    mapped = mapped_reactions(reader.records, options, prices, *workers)
    results = [None if at == SKIPPED else mapped[at] for at in positions]
    return results[0] if is_one(reaction) else results


def mapped_reactions(
    reactions: list[Reaction],
    options: Options,
    prices: TermPrices,
    n_jobs: int | None,
    executor: Any,
    progress: bool,
) -> list[MappedReaction]:
    maps = ReactionMapping(options, prices).cheapest_maps(reactions, n_jobs, executor, progress)
    return [
        MappedReaction(
            reaction.written(best.image),
            best.cost / UNITS,
            best.bound / UNITS,
            _Solved(reaction, prices, best, options.timeout),
        )
        for reaction, best in zip(reactions, maps, strict=True)
    ]
