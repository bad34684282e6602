"""From a soft start to a map: entropic steps, Frank-Wolfe steps, grown maps, then swaps.

Every step looks for new candidates next to where each node's neighbours have gone, so right
matches spread through the graphs.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gmatch.arrays import Floats, Ints
from gmatch.classical.budget import Budget
from gmatch.classical.lap.sparse import assign_candidates
from gmatch.classical.large.candidates import edge_support, make_swaps
from gmatch.classical.large.convex import MOST_NODE_PAIRS, convex_start
from gmatch.classical.large.problem import LargeProblem
from gmatch.classical.large.signatures import new_signatures, signature_start
from gmatch.classical.large.sinkhorn import candidate_plan
from gmatch.classical.large.soft import Soft, has_expired, share_of
from gmatch.classical.large.spreading import Signatures, grow_from_seeds

_ENTROPIC_STEPS = 40
#: In each of those: the weight of the gains, first and last, and of the last step's weights.
_FIRST_SHARPNESS, _LAST_SHARPNESS, _MEMORY = 0.3, 1.0, 0.9
_NEW_WEIGHT = 1e-3
_NEW_CANDIDATES = 12
_FRANK_WOLFE_STEPS, _SWEEPS = 20, 30
#: Dense graphs make every step dear, so each stage ends after this much work.
_STAGE_WORK = 20_000_000_000
_SPREADS, _SPREADING_WORK = 6, 3_000_000_000
_LEAST_WEIGHT = 0.01
_ROUNDING = 1 << 20


class Aligner:
    """Holds the best map so far, by row."""

    def __init__(self, problem: LargeProblem, budget: Budget, seed: int) -> None:
        self.problem, self.budget, self.seed = problem, budget, seed
        self.rows = np.arange(problem.n)
        self.partner, self.gain = np.full(problem.n, -1), -np.inf

    def run(self) -> Ints:
        problem = self.problem
        self._offer(self._filled(self.partner))
        if problem.n == 0 or has_expired(self.budget):
            return self.partner
        budget, signatures = share_of(self.budget, 0.5), new_signatures(problem.graphs, self.seed)
        if problem.n * problem.m <= MOST_NODE_PAIRS:
            start = convex_start(problem, budget)
            self._frank_wolfe(start)
        else:
            start = signature_start(problem, signatures, budget)
            self._frank_wolfe(self._sharpen(start))
        self._spread(start, signatures)
        self._swap()
        return self.partner

    def _scores(self, soft: Soft, listed: Ints, more: int) -> tuple[Ints, Floats, Floats]:
        """The listed candidates and some more, with their node gains and their edges' support."""
        weights = np.where(soft.weights >= _LEAST_WEIGHT, soft.weights, 0)
        graphs = self.problem.graphs
        columns, support = edge_support(graphs, soft.columns, weights, listed, more, self.budget)
        return columns, self.problem.node_gains(self.rows[:, None], columns), support

    def _gains(self, partner: Ints) -> tuple[float, float]:
        """What a map's nodes gain, and its edges. The clock does not cut this short."""
        soft, budget = Soft.of_map(partner), replace(self.budget, deadline=np.inf)
        support = edge_support(self.problem.graphs, *soft, soft.columns, 0, budget)[1]
        nodes = self.problem.node_gains(self.rows, partner)[partner >= 0]
        return float(nodes.sum()), float(support.sum()) / 2

    def _offer(self, partner: Ints) -> None:
        if (gain := sum(self._gains(partner))) > self.gain + 1e-9:
            self.partner, self.gain = partner, gain

    def _filled(self, partner: Ints) -> Ints:
        """The map with its pins, and spare nodes paired by label and degree where that gains."""
        problem, partner = self.problem, partner.copy()
        partner[problem.pinned[:, 0]] = problem.pinned[:, 1]
        for by_label in True, False:
            spare = np.flatnonzero(partner < 0), np.setdiff1d(np.arange(problem.m), partner)
            keys = []
            for nodes, graph in zip(spare, problem.sides, strict=True):
                colour = graph.colour[nodes] * by_label
                order = np.lexsort((-np.diff(graph.arc_start)[nodes], colour))
                nodes[:], colour = nodes[order], colour[order]
                rank = np.arange(len(nodes)) - np.searchsorted(colour, colour)
                keys.append(colour * problem.m + rank)
            _, ours, theirs = np.intersect1d(keys[0], keys[1], return_indices=True)
            rows, columns = spare[0][ours], spare[1][theirs]
            partner[rows] = np.where(problem.node_gains(rows, columns) > 0, columns, -1)
        return partner

    def _stage(self, steps: int, share: float = 1.0) -> Iterator[int]:
        """Counts up to `steps`, while this share of the time and a stage's work last."""
        budget, limit = share_of(self.budget, share), self.budget.spent[0] + _STAGE_WORK
        for step in range(steps):
            if has_expired(budget) or budget.spent[0] > limit:
                return
            yield step

    def _sharpen(self, soft: Soft) -> Soft:
        """Graduated assignment (Gold and Rangarajan 1996), so slow that the surest regions win."""
        ours, theirs = (np.sqrt(np.diff(graph.arc_start)) for graph in self.problem.sides)
        sharpness = np.linspace(_FIRST_SHARPNESS, _LAST_SHARPNESS, _ENTROPIC_STEPS)
        for step in self._stage(_ENTROPIC_STEPS, 0.6):
            columns, nodes, support = self._scores(soft, soft.columns, _NEW_CANDIDATES)
            weights = np.pad(soft.weights, [(0, 0), (0, _NEW_CANDIDATES)]) + _NEW_WEIGHT
            logits = sharpness[step] * (nodes + support) + _MEMORY * np.log(weights)
            logits -= np.abs(ours[:, None] - theirs[columns])
            soft = Soft.heaviest(columns, candidate_plan(columns, logits, self.problem.m))
        return soft

    def _frank_wolfe(self, soft: Soft) -> None:
        """Each step solves an assignment on the gradient, and goes the best way towards it."""
        for _ in self._stage(_FRANK_WOLFE_STEPS, 0.8):
            columns, nodes, support = self._scores(soft, soft.columns, _NEW_CANDIDATES)
            weights = np.pad(soft.weights, [(0, 0), (0, _NEW_CANDIDATES)])
            columns[np.isinf(nodes)], nodes = -1, nodes.clip(-1e9) * (columns >= 0)
            weights[columns < 0] = 0
            # Ties go to the heavier candidate, so that the start's knowledge is not lost.
            scores = np.rint((nodes + support + weights / 100) * _ROUNDING).astype(np.int64)
            partner = assign_candidates(columns, scores, self.problem.m, self.budget)
            self._offer(self._filled(partner))
            vertex = (columns == partner[:, None]) & (columns >= 0)
            slope = ((vertex - weights) * (nodes + support)).sum()
            if slope < 1e-3:
                return
            curve = self._gains(partner)[1] - (support * (vertex - weights / 2)).sum()
            length = 1.0 if curve >= 0 else min(1.0, -slope / (2 * curve))
            soft = Soft.heaviest(columns, weights + length * (vertex - weights))

    def _spread(self, start: Soft, signatures: Signatures) -> None:
        """Grow maps from the start's surest pairs."""
        order = np.argsort(-start.weights.max(1), kind="stable")
        columns = np.take_along_axis(start.columns, np.argsort(-start.weights, 1), 1)[order]
        seeds = np.stack([order.repeat(columns.shape[1]), columns.ravel()], 1)
        seeds = seeds[np.isfinite(self.problem.node_gains(*seeds.T))]
        pinned, before = np.ascontiguousarray(self.problem.pinned), self.gain
        limit = self.budget.spent[0] + _SPREADING_WORK
        for attempt in self._stage(1 if len(pinned) else _SPREADS, 0.7):
            ours = seeds[attempt * columns.shape[1] :]
            partner = grow_from_seeds(
                self.problem.graphs, signatures, pinned, ours, self.budget, limit
            )
            partner[self.problem.node_gains(self.rows, partner) == -np.inf] = -1
            self._offer(self._filled(partner))
        if self.gain > before:
            self._frank_wolfe(Soft.of_map(self.partner))

    def _swap(self) -> None:
        """Move a row to a candidate, and its holder to the row's old place, while that gains."""
        problem, rows = self.problem, self.rows[:, None]
        partner = np.append(self.partner, -1)
        for _ in self._stage(_SWEEPS):
            now = Soft.of_map(partner[:-1])
            columns, nodes, _ = self._scores(now, now.columns, _NEW_CANDIDATES)
            if has_expired(self.budget):
                break
            owner = np.full(problem.m + 1, -1)
            owner[partner] = np.append(self.rows, -1)
            holder, held = owner[columns], np.append(np.where(now.columns < 0, 0, nodes[:, :1]), 0)
            in_return = self.problem.node_gains(holder, np.broadcast_to(now.columns, holder.shape))
            stays_in = (holder >= 0) & (in_return > -1)
            change = nodes - held[rows] - held[holder] + np.where(stays_in, in_return, 0)
            refuge = np.where(stays_in, now.columns, -1)
            if not make_swaps(
                problem.graphs, partner, columns, holder, refuge, change, self.budget
            ):
                break
        self._offer(self._filled(partner[:-1]))


ALIGNING_KERNELS = edge_support, assign_candidates, grow_from_seeds, make_swaps
