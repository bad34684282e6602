"""Sinkhorn's algorithm for scores that are revised round after round."""

from __future__ import annotations

import torch
from torch import Tensor

from gmatch.learned.plans.dense import Blocks
from gmatch.learned.plans.scaling import scale_in_turn

_LEAST_EXPONENT = -25.0
_SHUT_OUT = -1e6


class RunningSinkhorn:
    """Sinkhorn for scores that keep changing: a few iterations from the last potentials.

    The deletion and insertion blocks are merged into one column and one row, whose sums are free.
    """

    def __init__(self, gains: Blocks, n: Tensor, m: Tensor, iterations: int) -> None:
        self.allowed = gains.substitute.isfinite().to(gains.delete)
        self.gains = gains._replace(substitute=gains.substitute.nan_to_num(neginf=0))
        self.shut_out = _SHUT_OUT * (1 - self.allowed)
        self.rows = torch.arange(gains.delete.shape[1], device=n.device) < n[:, None]
        self.columns = torch.arange(gains.insert.shape[1], device=m.device) < m[:, None]
        self.potential = torch.zeros_like(gains.insert[:, None])
        self.iterations = iterations

    def __call__(self, scores: Tensor, sharpness: Tensor | float) -> Blocks:
        """The plan for these substitution scores. The removals score their gains, sharpened."""
        scores = scores + self.potential + self.shut_out
        delete = sharpness * self.gains.delete[..., None]
        insert = sharpness * self.gains.insert[:, None] + self.potential
        top = torch.maximum(scores.amax(2, keepdim=True), delete).detach()
        kernel = (scores - top).clamp(min=_LEAST_EXPONENT).exp() * self.allowed
        delete = (delete - top).clamp(min=_LEAST_EXPONENT).exp()
        insert = insert.clamp(_LEAST_EXPONENT, -_LEAST_EXPONENT).exp()
        u = (kernel.sum(2, keepdim=True) + delete).reciprocal()
        v, u = scale_in_turn(
            lambda u: torch.baddbmm(insert, u.mT, kernel),
            lambda v: torch.baddbmm(delete, kernel, v.mT),
            u,
            self.iterations,
        )
        self.potential = self.potential + v.log()
        deleted, inserted = (delete * u)[..., 0] * self.rows, (insert * v)[:, 0] * self.columns
        return Blocks(kernel * u * v, deleted, inserted)

    def feasible(self, plan: Blocks) -> Blocks:
        """The plan with no column over-used, since that would promise gains that no map has."""
        matching = plan.substitute / plan.substitute.sum(1, keepdim=True).clamp(min=1)
        left = (1 - matching.sum(2)) * self.rows, (1 - matching.sum(1)) * self.columns
        return Blocks(matching, *left)

    def node_gain(self, plan: Blocks) -> Tensor:
        parts = [
            (gain * share).flatten(1).sum(1) for gain, share in zip(self.gains, plan, strict=True)
        ]
        return torch.stack(parts).sum(0)
