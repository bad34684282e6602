"""Soft matchings of large graphs, in which each node keeps only its best few candidates."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor

from gmatch.learned.options import check_counts
from gmatch.learned.plans.scaling import scale_in_turn

DEFAULT_CANDIDATES = 10
_BLOCK_ENTRIES = 4_000_000


class SparsePlan(NamedTuple):
    """`Blocks` for one pair, with a share for each candidate in place of the whole matrix."""

    candidates: Tensor  # [n, k]
    substitute: Tensor  # [n, k]
    delete: Tensor  # [n]
    insert: Tensor  # [m]


def checked_candidates(count: int | None) -> int | None:
    if count is not None:
        check_counts(candidates=count)
    return count


@torch.no_grad()
def nearest_candidates(
    ours: Tensor, theirs: Tensor, count: int, partners: Tensor | None = None
) -> Tensor:
    """[n, k]: for each of our embeddings, the nearest of theirs.

    In training, a known partner takes the last place if it would be missing, so that the loss
    has something to raise.
    """
    offset, count = -theirs.square().sum(1) / 2, min(count, len(theirs))
    blocks = ours.split(max(1, _BLOCK_ENTRIES // len(theirs)))
    found = torch.cat([offset.addmm(block, theirs.T).topk(count)[1] for block in blocks])
    if partners is not None:
        is_missing = (partners >= 0) & (found != partners[:, None]).all(1)
        found[:, -1] = torch.where(is_missing, partners, found[:, -1])
    return found


def sparse_sinkhorn(
    candidates: Tensor, substitute: Tensor, delete: Tensor, insert: Tensor, iterations: int
) -> SparsePlan:
    """The plan for these costs, in units of λ. With no iterations it is a softmax of each row."""
    top = torch.minimum(substitute.amin(1), delete).detach()
    kernel, out = (top[:, None] - substitute).exp(), (top - delete).exp()
    v, left_over = torch.ones_like(insert), (-insert).clamp(-20, 20).exp()

    def load(u: Tensor) -> Tensor:
        return torch.zeros_like(v).index_add(
            0, candidates.flatten(), (kernel * u[:, None]).flatten()
        )

    u = 1 / (kernel.sum(1) + out)
    if iterations:
        v, u = scale_in_turn(
            lambda u: load(u) + left_over,
            lambda v: (kernel * v[candidates]).sum(1) + out,
            u,
            iterations,
        )
    shares = kernel * u[:, None] * v[candidates]
    return SparsePlan(candidates, shares, out * u, (1 - load(u) * v).clamp(min=0))
