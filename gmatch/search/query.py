"""One query, by filters that grow dearer as the candidates grow fewer."""

import math
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gmatch.arrays import Floats, Ints
from gmatch.classical.engine import solve_by_search
from gmatch.classical.heuristics.bipartite import solve_bipartite
from gmatch.classical.screening.scan import scan_sketches
from gmatch.classical.screening.sweeps import sweep_candidates
from gmatch.costs import Costs
from gmatch.packing.collection import Packed
from gmatch.search.bounds import Bounder, CountedGraphs, Effort
from gmatch.search.buckets import Bucket, GraphNames, first_positions
from gmatch.search.neighbors import Findings, Neighbors
from gmatch.search.sketches import sketches_of
from gmatch.solving.answers import is_beyond

#: A search for the nearest graphs widens its radius by at least this factor each time.
_LEAST_WIDENING = 1.1
_FIRST_BATCH = 64
#: For each place on a shortlist, this many graphs are screened, and this many are estimated.
_POOL_PER_PLACE, _ESTIMATES_PER_PLACE = 10, 3
#: The pool grows with the root of a collection's size beyond this.
_USUAL_SIZE = 200_000
#: With a budget, the most alike graphs are searched first.
_FIRST_POOL = 4000
_COUNTS_WEIGHT = 0.6


class Request(NamedTuple):
    """`k` is None where all the graphs within `radius` are wanted."""

    radius: float
    k: int | None
    timeout: float | None = None
    shortlist: int | None = None
    budget: float | None = None


def answer(
    query: Packed, buckets: Sequence[Bucket], costs: Costs, request: Request, threads: int
) -> Neighbors:
    radius, k, timeout, shortlist, budget = request
    if k == 0 or not buckets:
        return Neighbors()
    if budget is not None:  # As with a timeout, compiling does not count.
        for kernel in solve_by_search, solve_bipartite, sweep_candidates, scan_sketches:
            kernel.prepare(with_stages=True)
    deadline = math.inf if budget is None else time.monotonic() + budget
    search = QuerySearch(query, buckets, costs, Effort(threads, timeout, deadline), k, shortlist)
    size, pool = (
        sum(map(len, buckets)),
        math.inf if budget is None else max(_FIRST_POOL, _POOL_PER_PLACE * (k or 0)),
    )
    if shortlist is not None:
        pool = _POOL_PER_PLACE * shortlist * max(1, math.sqrt(size / _USUAL_SIZE))
    if pool < size:
        search.keep_most_alike(int(pool))
        search.settle(radius)
    # A proof is worth as much work again.
    if pool >= size or shortlist is None or len(search.left_out().position) <= pool / 2:
        search.keep_all()
        search.settle(radius)
    return search.findings(radius).neighbors(radius, k, GraphNames(buckets))


def wider(radius: float, least_bound: float, reach: float) -> float:
    """Ruling a graph out is far cheaper at a small radius, so start small and never overshoot."""
    return min(reach, max(least_bound, _LEAST_WIDENING * radius))


class QuerySearch:
    """What is known so far of one query's distance to every graph.

    A graph is *open* while a filter may yet rule it out, and is then *held* for the solver.
    It is *aside* while the search leaves it out. Either array of bounds has infinity for the rest.
    """

    def __init__(
        self,
        query: Packed,
        buckets: Sequence[Bucket],
        costs: Costs,
        effort: Effort,
        k: int | None,
        shortlist: int | None = None,
    ) -> None:
        self._query, self._buckets, self._effort = query, buckets, effort
        self._k, self._shortlist, self._first = k, shortlist, first_positions(buckets)
        self._open, self._aside = np.zeros(self._first[-1]), np.empty(0)
        self._bounders: list[Bounder] = []
        for bucket, first in zip(buckets, self._first, strict=False):
            if effort.is_over:
                break
            self._bounders.append(bounder := Bounder(query, bucket, costs, effort))
            self._open[first : first + len(bucket)] = bounder.by_counts(0, CountedGraphs.of(bucket))
        self._held = Findings.none()
        #: By held graph. One that is closed has been proved, or given up on.
        self._is_tried, self._is_closed = np.zeros(0, bool), np.zeros(0, bool)
        self._has_shortlisted = False

    def settle(self, radius: float) -> None:
        """Prove the distances that the answer needs, and rule out the other open graphs."""
        if self._k is None:
            self.settle_at(radius)
            return
        radius = -1.0
        while radius < self._held.reach(self._k) and not self._effort.is_over:
            radius = wider(radius, self.least_bound(radius), self._held.reach(self._k))
            self._screen(np.flatnonzero(~is_beyond(self._open, _finite(radius))), radius)
            # With too few candidates the radius must widen anyway, and the solver would start anew.
            is_enough = np.count_nonzero(~is_beyond(self._held.lower, radius)) >= self._k
            if is_enough or radius == math.inf or self._effort.deadline < math.inf:
                self._verify(radius)

    def settle_at(self, radius: float) -> None:
        self._screen(np.flatnonzero(~is_beyond(self._open, _finite(radius))), radius)
        self._verify(radius)

    def least_bound(self, radius: float) -> float:
        """Of the graphs that `radius` left for later."""
        waiting = self._held.lower[~self._is_closed & is_beyond(self._held.lower, radius)]
        return float(min(self._open.min(), waiting.min(initial=np.inf)))

    def skip(self, positions: Ints) -> None:
        self._open[positions] = np.inf

    def closed(self) -> Findings:
        return self._held.take(self._is_closed)

    def left_out(self) -> Findings:
        """The graphs that are aside, and may belong in the answer."""
        return self._unruled(self._aside, np.inf)

    def findings(self, radius: float) -> Findings:
        unscreened = self._unruled(self._open, radius).joined(self._unruled(self._aside, radius))
        return self._held.joined(unscreened)

    def keep_most_alike(self, count: int) -> None:
        """Set all the other graphs aside."""
        if self._effort.is_over:
            return
        sketch, apart = sketches_of(self._query)[0], np.empty(len(self._open), np.int64)
        for bucket, first in zip(self._buckets, self._first, strict=False):
            scan_sketches(bucket.sketches.ravel(), sketch, apart[first : first + len(bucket)])
        kept = _least(_blended(apart, self._open), count)
        self._aside, self._open = self._open, np.full(len(self._open), np.inf)
        self._open[kept], self._aside[kept] = self._aside[kept], np.inf

    def keep_all(self) -> None:
        if len(self._aside) and not self._has_shortlisted:
            self._open, self._aside = np.minimum(self._open, self._aside), np.empty(0)

    def _unruled(self, lower: Floats, radius: float) -> Findings:
        radius = _finite(min(radius, self._held.reach(self._k)))
        position = np.flatnonzero(~is_beyond(lower, radius))
        return Findings(position, lower[position], np.full(len(position), np.inf))

    def _by_bucket(self, positions: Ints) -> Iterator[tuple[Bounder, Ints, Ints, Ints]]:
        """Each bucket's share: its places in `positions`, in order, and its pairs."""
        bucket = np.searchsorted(self._first, positions, "right") - 1
        for at in np.flatnonzero(np.bincount(bucket)):
            if not self._effort.is_over:
                rows = np.flatnonzero(bucket == at)
                yield self._bounders[at], rows, 0 * rows, positions[rows] - self._first[at]

    def _screen(self, positions: Ints, radius: float) -> None:
        for bounder, rows, first, second in self._by_bucket(positions):
            lower, near = bounder.screen(first, second, radius)
            self._open[positions[rows]] = np.maximum(self._open[positions[rows]], lower)
            self._hold(positions[rows[near]])

    def _hold(self, positions: Ints) -> None:
        count = len(positions)
        self._held = self._held.joined(
            Findings(positions, self._open[positions], np.full(count, np.inf))
        )
        self._is_tried = np.append(self._is_tried, np.zeros(count, bool))
        self._is_closed = np.append(self._is_closed, np.zeros(count, bool))
        self._open[positions] = np.inf

    def _due(self, radius: float) -> Ints:
        """The held graphs that the solver has yet to decide, the likeliest first."""
        held = self._held
        may_belong = held.may_belong(held.position, held.lower, radius, self._k)
        rows = np.flatnonzero(may_belong & ~self._is_closed)
        return rows[np.lexsort((held.position[rows], held.lower[rows]))]

    def _verify(self, radius: float) -> None:
        """In growing batches, since each may shrink the radius for the next."""
        size = max(_FIRST_BATCH, 2 * self._k) if self._k else len(self._open)
        while len(rows := self._due(radius)[:size]) and not self._effort.is_over:
            tried = np.count_nonzero(self._is_tried) + np.count_nonzero(~self._is_tried[rows])
            if self._shortlist and not self._has_shortlisted and 2 * tried > self._shortlist:
                self._fill_shortlist(self._shortlist, radius)
                continue
            self._solve(rows, min(radius, self._held.reach(self._k)))
            size *= 4

    def _solve(self, chosen: Ints, radius: float) -> None:
        position, lower, upper = self._held
        for bounder, rows, first, second in self._by_bucket(position[chosen]):
            answers, rows = bounder.verify(first, second, radius), chosen[rows]
            upper[rows] = np.minimum(upper[rows], answers.upper)
            lower[rows] = np.minimum(upper[rows], np.maximum(lower[rows], answers.lower))
            self._is_tried[rows] = True
            self._is_closed[rows] = (lower[rows] == upper[rows]) | ~is_beyond(lower[rows], radius)

    def _fill_shortlist(self, shortlist: int, radius: float) -> None:
        """Half is spent on the least bounds. The estimates choose the rest, once and for all."""
        most = _ESTIMATES_PER_PLACE * shortlist
        self._screen(np.flatnonzero(self._open < np.inf), radius)
        best = _least(self._open, min(most, len(self._open)))
        self._hold(best[self._open[best] < np.inf])
        held, untried = self._held, np.flatnonzero(~self._is_tried)
        untried = untried[np.lexsort((held.position[untried], held.lower[untried]))]
        ranked, places = untried[:most], shortlist - np.count_nonzero(self._is_tried)
        if len(ranked) > places:
            estimate = np.full(len(ranked), np.inf)
            for bounder, rows, first, second in self._by_bucket(held.position[ranked]):
                estimate[rows] = bounder.estimate(first, second)
            ranked = ranked[np.argsort(np.fmax(estimate, held.lower[ranked]), kind="stable")]
        self._is_closed[np.setdiff1d(untried, ranked[:places])] = True
        self._aside = np.minimum(self._aside, self._open) if len(self._aside) else self._open
        self._open, self._has_shortlisted = np.full(len(self._open), np.inf), True


def _finite(radius: float) -> float:
    """So that no radius reaches the infinite bounds, which stand for graphs that are elsewhere."""
    return min(radius, 1e305)


def _blended(apart: Ints, lower: Floats) -> Floats:
    """Sketches miss small differences in size and in labels, which the counts see."""
    sample = slice(None, None, 1 + len(lower) // 1000)
    if (usual := math.fsum(lower[sample].tolist())) == 0:
        return apart.astype(float)
    blend = lower * (_COUNTS_WEIGHT * max(1, int(apart[sample].sum())) / usual)
    blend += apart
    return blend


def _least(values: Floats, count: int) -> Ints:
    """The positions of the least values. Ties go to the earlier, on every machine."""
    last = np.partition(values, count - 1)[count - 1]
    below = np.flatnonzero(values < last)
    return np.concatenate([below, np.flatnonzero(values == last)[: count - len(below)]])
