"""The entropic assignment of two large graphs, estimated from a sample of their node pairs.

Each node's nearest few would not do. Alike nodes all choose the same ones, and the rest of the
other graph, where the plan has to put them, would be out of reach. So every pair has a chance of
being kept, and counts for as many as it stands for (Duffield, Lund and Thorup's priority sampling).
"""

from __future__ import annotations

import math
from typing import NamedTuple

import torch
from torch import Tensor

from gmatch.learned.plans.dense import Blocks, ScaledKernel, outer_factors, potentials

_BLOCK_ENTRIES = 1_000_000
#: Squared distances below this share of their mean count as ties.
_TIE = 1e-3


class Sample(NamedTuple):
    """Pairs of nodes, and the logarithm of the chance that each had of being kept."""

    rows: Tensor
    columns: Tensor
    log_chance: Tensor


def _phases(z: Tensor, step: float) -> Tensor:
    """Spread evenly over [0, 1) among alike nodes, and not by the order that the nodes came in."""
    rank = z.double().sum(1).argsort(stable=True).argsort()
    return (rank.double() * step).frac().to(z.dtype)


def _remoteness(squares: Tensor, tie: Tensor) -> Tensor:
    """The odds against keeping a pair, up to a factor for its node."""
    return squares.add_(tie).square_()


def _lowest(
    ours: Tensor, theirs: Tensor, phases: tuple[Tensor, Tensor], tie: Tensor, count: int
) -> tuple[Tensor, Tensor]:
    """For each of our nodes, the `count` of theirs with the lowest draws, and the next draw."""
    if count >= len(theirs):
        every = torch.arange(len(theirs), device=ours.device).expand(len(ours), -1)
        return every, ours.new_full((len(ours),), math.inf)
    rows, lengths = max(1, _BLOCK_ENTRIES // len(theirs)), theirs.square().sum(1)
    kept, limits = [], []
    for block, phase in zip(ours.split(rows), phases[0].split(rows), strict=True):
        squares = lengths.addmm(block, theirs.T, alpha=-2).add_(block.square().sum(1)[:, None])
        draws = _remoteness(squares, tie).mul_((phase[:, None] + phases[1]).frac_())
        lowest, places = draws.topk(count + 1, largest=False)
        kept.append(places[:, :-1])
        limits.append(lowest[:, -1])
    return torch.cat(kept), torch.cat(limits)


@torch.no_grad()
def sample_pairs(ours: Tensor, theirs: Tensor, count: int) -> Sample:
    """`count` partners for each node of either graph, the near ones surely and far ones seldom."""
    n, m = len(ours), len(theirs)
    if n == 0 or m == 0:
        nothing = torch.zeros(0, dtype=torch.long, device=ours.device)
        return Sample(nothing, nothing, ours.new_zeros(0))
    both = torch.cat([ours, theirs])
    both = both - both.mean(0)
    spread = both.square().sum(1).mean().sqrt().clamp(min=1e-6)
    (ours, theirs), tie = (both / spread).split([n, m]), both.new_tensor(2 * _TIE)
    phases = _phases(ours, (math.sqrt(5) - 1) / 2), _phases(theirs, math.sqrt(2) - 1)
    columns, row_limits = _lowest(ours, theirs, phases, tie, count)
    rows, column_limits = _lowest(theirs, ours, (phases[1], phases[0]), tie, count)
    by_row = torch.arange(n, device=ours.device)[:, None] * m + columns
    by_column = rows * m + torch.arange(m, device=ours.device)[:, None]
    keys = torch.cat([by_row.flatten(), by_column.flatten()]).unique()
    rows, columns = keys // m, keys % m
    remoteness = _remoteness((ours[rows] - theirs[columns]).square().sum(1), tie)
    chance = torch.maximum(row_limits[rows], column_limits[columns]) / remoteness
    return Sample(rows, columns, chance.clamp(1 / max(n, m), 1).log())


class _SampledMatrix:
    """Listed entries, plus one block of dummies whose costs are `left[row] + right[column]`."""

    def __init__(self, sample: Sample, costs: Blocks, *, cropped: bool) -> None:
        substitute, delete, insert = costs
        n, m = len(delete), len(insert)
        self.rows, self.columns, self.costs = sample.rows, sample.columns, substitute
        self.left = delete.new_full((max(n, m) if cropped else n + m, delete.shape[1]), math.inf)
        self.right = self.left.clone()
        self.left[n:], self.right[m:] = 0, 0
        if not cropped:
            ours, theirs = (torch.arange(size, device=delete.device) for size in (n, m))
            self.rows = torch.cat([self.rows, ours, n + theirs])
            self.columns = torch.cat([self.columns, m + ours, theirs])
            self.costs = torch.cat(costs)
        elif n > m:
            self.left = delete
        elif m > n:
            self.right = insert

    def reduce(self) -> tuple[Tensor, Tensor]:
        rows, columns = (each[:, None].expand_as(self.costs) for each in (self.rows, self.columns))
        f = (self.left + self.right.amin(0)).scatter_reduce(0, rows, self.costs, "amin")
        g = self.right + (self.left - f).amin(0)
        return f, g.scatter_reduce(0, columns, self.costs - f[self.rows], "amin")

    def entries(self, f: Tensor, g: Tensor) -> Tensor:
        return (f[self.rows] + g[self.columns] - self.costs).exp()

    def kernel(self, f: Tensor, g: Tensor) -> ScaledKernel:
        entries, (left, right) = self.entries(f, g), outer_factors(f - self.left, g - self.right)

        def times(v: Tensor) -> Tensor:
            listed = entries * v.index_select(0, self.columns)
            return (left * (right * v).sum(0)).index_add_(0, self.rows, listed)

        def transposed_times(u: Tensor) -> Tensor:
            listed = entries * u.index_select(0, self.rows)
            return (right * (left * u).sum(0)).index_add_(0, self.columns, listed)

        return ScaledKernel(times, transposed_times)


def sampled_assignment(
    sample: Sample, costs: Blocks, strengths: Tensor, *, matrix: str, iterations: int
) -> Tensor:
    """What `entropic_assignment` finds for one pair, with the same analytic gradient.

    The blocks have a row for each sampled pair or node, and a column for each of `strengths`.
    """
    n, m, listed = len(costs.delete), len(costs.insert), len(sample.rows)
    if n + m == 0:
        return torch.zeros_like(strengths)
    with torch.no_grad():
        substitute, delete, insert = (cost / strengths for cost in costs)
        weighted = Blocks(substitute + sample.log_chance[:, None], delete, insert)
        problem = _SampledMatrix(sample, weighted, cropped=matrix == "cropped")
        f, g, _ = potentials(problem, iterations)
        value = strengths * (f.double() + g).sum(0).to(f.dtype)
        shares = problem.entries(f, g)[:listed]
        deleted = torch.ones_like(delete).index_add(0, sample.rows, shares, alpha=-1)
        inserted = torch.ones_like(insert).index_add(0, sample.columns, shares, alpha=-1)
        if matrix == "cropped":
            deleted, inserted = deleted * (n > m), inserted * (m > n)
    for cost, share in zip(costs, (shares, deleted.relu(), inserted.relu()), strict=True):
        value = value + ((cost - cost.detach()) * share).sum(0)
    return value
