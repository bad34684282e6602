"""The method "align": a map from soft matchings, then the search wherever that fits."""

import importlib
import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gmatch.arrays import Ints
from gmatch.classical.budget import Budget, claim
from gmatch.classical.engine import Allowance
from gmatch.classical.jit import Kernel
from gmatch.classical.large.candidates import cost_maps
from gmatch.classical.large.soft import share_of
from gmatch.classical.packed import Limits, Pairs
from gmatch.classical.tables import TABLE_KERNELS
from gmatch.costs import Costs, uses_functions
from gmatch.packing.comparison import Comparison
from gmatch.packing.large import MOST_QUICK_ENTRIES, has_table, large_problem
from gmatch.packing.maps import bound_by_sizes, map_cost
from gmatch.solving.answers import is_beyond
from gmatch.solving.methods.base import Task
from gmatch.solving.methods.local import LOCAL_ALLOWANCE
from gmatch.solving.methods.proposals import pairs_holding
from gmatch.solving.methods.search import Search, search_on


class _Answer(NamedTuple):
    lower: float
    upper: float
    partner: Ints

    def tightened(self, other: "_Answer") -> "_Answer":
        best = other if other.upper < self.upper else self
        return best._replace(lower=min(max(self.lower, other.lower), best.upper))


class Align(Search):
    seconds = 0.05
    allowance = LOCAL_ALLOWANCE
    most_nodes = 100_000
    #: Smaller pairs are only searched.
    fewest_aligned_nodes = 50
    most_searched_nodes = 3000
    #: A search that comes before the alignment, and may settle the pair.
    opening: ClassVar[Allowance | None] = None

    def takes_alone(self, comparison: Comparison, first: Ints, second: Ints) -> NDArray[np.bool_]:
        sizes = np.maximum(comparison.left.sizes[first], comparison.right.sizes[second])
        is_large = sizes >= self.fewest_aligned_nodes
        if comparison.most_entries() > MOST_QUICK_ENTRIES:
            is_large |= comparison.entries_by_pair(first, second) > MOST_QUICK_ENTRIES
        return is_large

    def needs_tables(self, costs: Costs) -> bool:
        return uses_functions(costs)

    def kernels(self, task: Task) -> Iterable[Kernel[..., Any]]:
        if not task.is_alone:
            return super().kernels(task)
        aligning = importlib.import_module("gmatch.classical.large.steps").ALIGNING_KERNELS
        searching = super().kernels(task) if self._may_search(task.comparison) else []
        return [*TABLE_KERNELS, cost_maps, *aligning, *searching]

    def solve(self, task: Task, limits: Limits) -> None:
        if not task.is_alone:
            super().solve(task, limits)
        elif claim(task.pairs.cursor, 1) == 0:
            pairs = task.pairs
            pairs.lower[0], pairs.upper[0], partner = self._align(task.comparison, limits)
            pairs.maps[:] = partner[: len(pairs.maps)]

    def _may_search(self, pair: Comparison) -> bool:
        return max(pair.left.sizes[0], pair.right.sizes[0]) <= self.most_searched_nodes

    def _align(self, pair: Comparison, limits: Limits) -> _Answer:
        # Imported here, as SciPy's modules take longer to load than most calls take to finish.
        from gmatch.classical.large.steps import Aligner

        budget = Budget(limits.clock, limits.clock[0] + limits.timeout, np.zeros(1, np.int64))
        is_tabulated = has_table(pair, self._may_search(pair))
        is_searched = is_tabulated and self._may_search(pair)
        answer = _Answer(bound_by_sizes(pair), math.inf, np.full(pair.left.sizes[0], -1))

        def searched(allowance: Allowance, share: float) -> _Answer:
            left = replace(limits, timeout=max(0.0, share * (budget.deadline - limits.clock[0])))
            pairs = _holding(answer.partner)
            search_on(allowance, pair.batch, pairs, left)
            return answer.tightened(_Answer(pairs.lower[0], pairs.upper[0], pairs.maps))

        def is_settled() -> bool:
            is_proved = answer.lower == answer.upper or is_beyond(answer.lower, limits.threshold)
            return is_proved or limits.clock[0] == np.inf

        if is_searched and self.opening is not None:
            answer = searched(self.opening, 0.25)
            if is_settled():
                return answer
        problem = large_problem(pair, is_tabulated)
        share = 0.7 if is_searched else 1.0
        # A pair that is settled by its sizes still needs some map.
        time = replace(budget, deadline=-np.inf) if is_settled() else share_of(budget, share)
        partner = problem.unflipped(Aligner(problem, time, limits.seed).run())
        if limits.clock[0] == np.inf:
            return answer
        if not is_tabulated:
            return answer.tightened(_Answer(0.0, map_cost(pair, partner), partner))
        pairs = _holding(partner)
        cost_maps(pair.batch, pairs)
        answer = answer.tightened(_Answer(pairs.lower[0], pairs.upper[0], pairs.maps))
        return searched(self.allowance, 1.0) if is_searched and not is_settled() else answer


def _holding(partner: Ints) -> Pairs:
    """The only pair of a batch, with a copy of this map."""
    zero = np.zeros(1, np.int64)
    return pairs_holding(zero, zero, np.array([len(partner)]), partner.copy())
