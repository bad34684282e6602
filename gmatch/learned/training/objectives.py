"""What training asks of a network: batches of pairs, and a loss on their comparison."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from gmatch.datasets.estimators import graphs_in_pairs
from gmatch.datasets.pairset import PairSet, has_maps
from gmatch.learned.matchers.base import Prediction, Want
from gmatch.learned.options import choose
from gmatch.learned.plans.dense import Blocks
from gmatch.learned.training.own_losses import Loss, OwnLoss, named_losses
from gmatch.support.arrays import Ints

#: The losses that judge a soft matching.
PLAN_LOSSES = ("likelihood", "edit_cost")

#: In place of a partner's position. -1 means that there is none.
UNKNOWN = -2

#: Weights that make these losses pull about as hard as the others.
_EDIT_COST_WEIGHT, _DRAFT_WEIGHT, _GAP_WEIGHT = 10.0, 0.1, 0.5
#: The share of "edit_cost" that looks at a pair's best start only, which lets the starts differ.
_BEST_START_SHARE = 0.8


class PairBatch(NamedTuple):
    """Pairs of positions in an objective's `graphs`, and the rows that they came from."""

    first: Ints
    second: Ints
    rows: Ints


def _similarity_error(distance: Tensor, target: Tensor, size: Tensor) -> Tensor:
    # The floor keeps a wildly negative estimate from overflowing.
    return ((-distance / size).clamp(max=5).exp() - (-target / size).exp()).square()


# Of the estimate, the nearest point of its label's interval, and (n + m) / 2.
_REGRESSION: dict[str, Callable[[Tensor, Tensor, Tensor], Tensor]] = {
    "mse": lambda distance, target, _size: (distance - target).square(),
    "huber": lambda distance, target, _size: functional.smooth_l1_loss(
        distance, target, reduction="none", beta=0.3
    ),
    "similarity": _similarity_error,
}


def negative_log_likelihood(plan: Blocks, partners: Tensor, n: Tensor) -> Tensor:
    """Per node of the first graphs, for going to its true partner or, at -1, being deleted."""
    matched = plan.substitute.gather(2, partners.clamp(min=0)[..., None])[..., 0]
    chance = torch.where(partners >= 0, matched, plan.delete)
    real = torch.arange(chance.shape[1], device=n.device) < n[:, None]
    real &= partners != UNKNOWN
    return -((chance + 1e-12).log() * real).sum() / real.sum().clamp(min=1)


def without_padding(partners: Tensor, n: Tensor) -> Tensor:
    is_real = torch.arange(partners.shape[1], device=n.device) < n[:, None]
    return partners.masked_fill(~is_real, UNKNOWN)


def pair_batches(
    first: Ints, second: Ints, size: int, rng: np.random.Generator, *, may_swap: bool
) -> list[PairBatch]:
    """Every pair once, in batches that share few graphs, so that little is encoded.

    The graphs fall into random groups, so large that about `size` pairs join two of them.
    """
    count = int(max(first.max(), second.max())) + 1
    density = 2 * len(first) / count**2
    group = rng.permutation(count) // max(1, round(math.sqrt(size / density)))
    a, b = group[first], group[second]
    order = np.lexsort((rng.random(len(a)), np.maximum(a, b), np.minimum(a, b)))
    swap = (rng.random(len(a)) < 0.5) & may_swap
    first, second = np.where(swap, second, first), np.where(swap, first, second)
    parts = np.array_split(order, math.ceil(len(order) / size))
    shuffled = (parts[index] for index in rng.permutation(len(parts)))
    return [PairBatch(first[rows], second[rows], rows) for rows in shuffled]


class PairObjective:
    """Distances, as intervals, and node maps. Only graphs that stand in a pair are kept."""

    def __init__(
        self, labels: PairSet, losses: Sequence[Loss], *, may_swap: bool, is_upper: bool = False
    ) -> None:
        self.own_losses = OwnLoss.among(losses, "lower", "upper", "size", "plan", "partners")
        reads = {name for own in self.own_losses for name in own.reads}
        losses = named_losses(losses)
        for name in losses:
            choose(
                "loss for labelled pairs", name, dict.fromkeys([*_REGRESSION, *PLAN_LOSSES, "gap"])
            )
        self.narrows_gap, self.is_upper, self.lower = "gap" in losses, is_upper, labels.lower
        self.graphs, self.first, self.second = graphs_in_pairs(labels)
        self.bounds = np.stack([labels.upper if is_upper else labels.lower, labels.upper], 1)
        self.sizes = np.array([len(graph) for graph in self.graphs], np.int64)
        self.regressions = [_REGRESSION[name] for name in losses if name in _REGRESSION]
        self.has_likelihood = "likelihood" in losses
        needs_maps = self.has_likelihood or "partners" in reads
        self.partners = self._read_maps(labels) if needs_maps else None
        self.minimises_cost = "edit_cost" in losses
        judges_plans = "plan" in reads or bool({*losses} & {*PLAN_LOSSES})
        self.want = Want.PLAN_WITH_GRADIENT if judges_plans else Want.DISTANCE
        self.may_swap = may_swap and self.partners is None

    def _read_maps(self, labels: PairSet) -> NDArray[np.int32]:
        if not has_maps(labels):
            raise ValueError("a loss on true partners needs node maps, and some labels have none")
        positions = [{node: i for i, node in enumerate(graph)} for graph in self.graphs]
        partners = np.full((len(self.first), max(1, self.sizes.max())), -1, np.int32)
        for row, (a, b) in enumerate(zip(self.first.tolist(), self.second.tolist(), strict=True)):
            for u, v in (labels.mapping(row) or {}).items():
                partners[row, positions[a][u]] = positions[b][v]
        return partners

    def scale(self) -> float:
        """The mean distance per node."""
        nodes = (self.sizes[self.first] + self.sizes[self.second]).mean() / 2
        return float(self.bounds.mean() / max(nodes, 1)) or 1.0

    def targets(self) -> list[NDArray[Any]]:
        return [self.first, self.second, self.bounds]

    def batches(self, size: int, rng: np.random.Generator) -> list[PairBatch]:
        return pair_batches(self.first, self.second, size, rng, may_swap=self.may_swap)

    def loss(self, batch: PairBatch, result: Prediction, size: Tensor, scale: float) -> Tensor:
        distance = result.distance / scale
        lower, upper = distance.new_tensor(self.bounds[batch.rows] / scale).T
        estimates = [distance]
        if result.search is not None:  # Its bounds are proven, and may narrow a loose label.
            least, most, reviewed = (each / scale for each in result.search)
            upper = most.clamp(upper.new_tensor(self.lower[batch.rows] / scale), upper)
            lower = upper if self.is_upper else lower.maximum(least).minimum(upper)
            estimates.append(reviewed)
        terms = [
            error(estimate, estimate.detach().clamp(lower, upper), size).mean()
            for estimate in estimates
            for error in self.regressions
        ]
        if self.narrows_gap and result.lower is not None:
            terms.append(_GAP_WEIGHT * (upper - result.lower / scale).mean())
        partners = None
        if self.partners is not None:
            n = torch.tensor(self.sizes[batch.first], device=size.device)
            width = None if result.plan is None else result.plan.delete.shape[1]
            partners = without_padding(n.new_tensor(self.partners[batch.rows, :width]), n)
        for own in self.own_losses:
            least, most = distance.new_tensor(self.bounds[batch.rows]).T
            target = result.distance.detach().clamp(least, most)
            more = {"lower": least, "upper": most, "size": size, "plan": result.plan}
            terms.append(own(result.distance, target, partners=partners, **more))
        if self.has_likelihood and partners is not None:
            plans = result.drafts or [p for p in (result.plan, result.first_plan) if p is not None]
            weight = _DRAFT_WEIGHT / len(plans) if result.drafts else 1
            terms += [weight * negative_log_likelihood(plan, partners, n) for plan in plans]
        if self.minimises_cost and result.expected_gain is not None:
            by_start = (-result.expected_gain / size).view(len(set(batch.rows)), -1)
            cost = by_start.mean(1).lerp(by_start.amin(1), _BEST_START_SHARE)
            terms.append(_EDIT_COST_WEIGHT * cost.mean())
        return torch.stack(terms).sum()
