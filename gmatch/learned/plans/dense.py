"""Entropic assignment on batches of Riesen-Bunke matrices.

The potentials live in the log domain. A few iterations at a time run as plain products on
the kernel exp((f + g - C) / λ) and are then absorbed into them (Schmitzer 2019), which gives
the iterates of log-sum-exp updates without an exponential per entry and iteration.
Inside this file the batch is the last axis, so the CPU vectorises across small problems.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor

from gmatch.learned.plans.scaling import scale_in_turn

# Scalings stay within e^±this between absorptions, far from float32's e^±87.
_SAFE_EXPONENT = 50.0


class Blocks(NamedTuple):
    """The three blocks of a batch of padded Riesen-Bunke matrices, or of their plans.

    Args:
        substitute: For each pair of nodes, `[batch, n, m]`.
        delete: For each node of the first graph, `[batch, n]`.
        insert: For each node of the second, `[batch, m]`.
    """

    substitute: Tensor
    delete: Tensor
    insert: Tensor


class ScaledKernel(NamedTuple):
    """exp(f + g - C), as what the iteration needs of it."""

    times: Callable[[Tensor], Tensor]
    transposed_times: Callable[[Tensor], Tensor]


class SquareMatrix(Protocol):
    """A batch of square cost matrices in units of λ, in whatever form."""

    def reduce(self) -> tuple[Tensor, Tensor]:
        """Potentials that leave a zero in every row and column, and nothing below it."""

    def kernel(self, f: Tensor, g: Tensor) -> ScaledKernel: ...


class Solution(NamedTuple):
    value: Tensor
    plan: Blocks
    iterations: int
    #: Makes the largest error of a row's sum, for each problem. The columns' sums are exact.
    error: Callable[[], Tensor]


def _batch_last(costs: Blocks, rows: Tensor, columns: Tensor, strength: Tensor) -> Blocks:
    """Costs in units of λ. A padding node can only be deleted or inserted, for free."""

    def in_units(cost: Tensor, is_padding: Tensor, padding: float) -> Tensor:
        if not (strength.requires_grad and torch.is_grad_enabled()):
            return (cost.contiguous() / strength).masked_fill_(is_padding, padding)
        # Dividing an infinity, or whatever the padding holds, would spoil λ's gradient.
        cost = cost.masked_fill(is_padding, padding).contiguous()
        return torch.where(cost.isinf(), cost, cost.masked_fill(cost.isinf(), 0) / strength)

    return Blocks(
        in_units(costs.substitute.permute(1, 2, 0), ~(rows[:, None] & columns), math.inf),
        in_units(costs.delete.T, ~rows, 0),
        in_units(costs.insert.T, ~columns, 0),
    )


def _p_log_p(shares: Tensor) -> Tensor:
    return torch.xlogy(shares, shares).flatten(0, -2).sum(0)


def outer_factors(log_left: Tensor, log_right: Tensor) -> tuple[Tensor, Tensor]:
    """Two vectors with the outer product exp(left + right), shifted so that neither overflows."""
    shift = log_left.amax(0)
    return (log_left - shift.nan_to_num(neginf=0)).exp(), (log_right + shift).exp()


class _FullMatrix:
    """[[substitute, diag(delete)], [diag(insert), 0]], never built: a product costs O(nm)."""

    def __init__(self, costs: Blocks, rows: Tensor, columns: Tensor) -> None:
        self.costs = costs
        self.n, self.m = len(rows), len(columns)
        # The zero block joins only the dummies of real nodes.
        self.dummy_columns = torch.zeros_like(costs.delete).masked_fill(~rows, math.inf)
        self.dummy_rows = torch.zeros_like(costs.insert).masked_fill(~columns, math.inf)

    def reduce(self) -> tuple[Tensor, Tensor]:
        substitute, delete, insert = self.costs
        f = torch.minimum(substitute.amin(1), delete)
        f_dummy = torch.minimum(insert, self.dummy_rows + self.dummy_columns.amin(0))
        g = torch.minimum((substitute - f[:, None]).amin(0), insert - f_dummy)
        g_dummy = torch.minimum(
            delete - f, self.dummy_columns + (self.dummy_rows - f_dummy).amin(0)
        )
        return torch.cat([f, f_dummy]), torch.cat([g, g_dummy])

    def plan(self, f: Tensor, g: Tensor) -> Blocks:
        n, m = self.n, self.m
        return Blocks(
            (f[:n, None] - self.costs.substitute).add_(g[:m]).exp_(),
            (f[:n] + g[m:] - self.costs.delete).exp(),
            (f[n:] + g[:m] - self.costs.insert).exp(),
        )

    def _zero_block(self, f: Tensor, g: Tensor) -> tuple[Tensor, Tensor]:
        return outer_factors(f[self.n :] - self.dummy_rows, g[self.m :] - self.dummy_columns)

    def p_log_p(self, f: Tensor, g: Tensor) -> Tensor:
        left, right = self._zero_block(f, g)
        dummies = _p_log_p(left) * right.sum(0) + _p_log_p(right) * left.sum(0)
        return sum(map(_p_log_p, self.plan(f, g)), dummies)

    def kernel(self, f: Tensor, g: Tensor) -> ScaledKernel:
        n, m = self.n, self.m
        substitute, delete, insert = self.plan(f, g)
        left, right = self._zero_block(f, g)

        def times(v: Tensor) -> Tensor:
            top = torch.addcmul((substitute * v[:m]).sum(1), delete, v[m:])
            return torch.cat([top, torch.addcmul(insert * v[:m], left, (right * v[m:]).sum(0))])

        def transposed_times(u: Tensor) -> Tensor:
            top = torch.addcmul((substitute * u[:n, None]).sum(0), insert, u[n:])
            return torch.cat([top, torch.addcmul(delete * u[:n], right, (left * u[n:]).sum(0))])

        return ScaledKernel(times, transposed_times)


class _CroppedMatrix:
    """The square of side max(n, m): only the larger graph's surplus is deleted or inserted."""

    def __init__(self, costs: Blocks, rows: Tensor, columns: Tensor) -> None:
        self.n, self.m = len(rows), len(columns)
        side = max(self.n, self.m)

        def grow(values: Tensor) -> Tensor:
            return torch.nn.functional.pad(values, (0, 0, 0, side - len(values)))

        self.rows, self.columns = grow(rows)[:, None], grow(columns)[None]
        used = grow(rows) | grow(columns)
        square = torch.nn.functional.pad(
            costs.substitute, (0, 0, 0, side - self.m, 0, side - self.n)
        )
        square = torch.where(self.columns, square, grow(costs.delete)[:, None])
        square = torch.where(self.rows, square, grow(costs.insert))
        diagonal = torch.eye(side, dtype=torch.bool, device=rows.device)[..., None]
        self.costs = square.masked_fill(~((used[:, None] & used) | diagonal), math.inf)

    def reduce(self) -> tuple[Tensor, Tensor]:
        f = self.costs.amin(1)
        return f, (self.costs - f[:, None]).amin(0)

    def _square_plan(self, f: Tensor, g: Tensor) -> Tensor:
        return (f[:, None] - self.costs).add_(g).exp_()

    def plan(self, f: Tensor, g: Tensor) -> Blocks:
        plan = self._square_plan(f, g)
        return Blocks(
            (plan * (self.rows & self.columns))[: self.n, : self.m],
            (plan * ~self.columns).sum(1)[: self.n],
            (plan * ~self.rows).sum(0)[: self.m],
        )

    def p_log_p(self, f: Tensor, g: Tensor) -> Tensor:
        return _p_log_p(self._square_plan(f, g))

    def kernel(self, f: Tensor, g: Tensor) -> ScaledKernel:
        kernel = self._square_plan(f, g)
        return ScaledKernel(lambda v: (kernel * v).sum(1), lambda u: (kernel * u[:, None]).sum(0))


MATRICES: dict[str, type[_FullMatrix | _CroppedMatrix]] = {
    "full": _FullMatrix,
    "cropped": _CroppedMatrix,
}


def _row_error(kernel: ScaledKernel, u: Tensor, v: Tensor) -> Tensor:
    return (u * kernel.times(v) - 1).abs().amax(0)


def potentials(
    problem: SquareMatrix, iterations: int, tolerance: float | None = None
) -> tuple[Tensor, Tensor, int]:
    """Those of the rows and of the columns, and the iterations that they took."""
    f, g = problem.reduce()
    # One iteration changes a scaling by at most the matrix's side.
    stride, done = max(1, int(_SAFE_EXPONENT / math.log(len(f) + 1))), 0
    while done < iterations:
        kernel = problem.kernel(f, g)
        steps = min(stride, iterations - done)
        u, v = scale_in_turn(kernel.times, kernel.transposed_times, torch.ones_like(g), steps)
        f, g, done = f + u.log(), g + v.log(), done + steps
        if tolerance is not None and bool((_row_error(kernel, u, v) <= tolerance).all()):
            break
    return f, g, done


class _AnalyticGradient(torch.autograd.Function):
    """The envelope theorem: the minimum's slope is the plan in the costs, and Σ P log P in λ."""

    @staticmethod
    def forward(ctx: Any, value: Tensor, slopes: tuple[Tensor, ...], *_inputs: Tensor) -> Tensor:
        ctx.save_for_backward(*slopes)
        return value.clone()

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, grad: Tensor) -> Any:
        slopes = ctx.saved_tensors
        return None, None, *(s * grad.view(-1, *[1] * (s.ndim - 1)) for s in slopes)


def entropic_assignment(
    costs: Blocks,
    n: Tensor,
    m: Tensor,
    strength: Tensor,
    *,
    matrix: str,
    iterations: int,
    unroll: bool = False,
    tolerance: float | None = None,
) -> Solution:
    """`gmatch.learned.sinkhorn.sinkhorn` without its checks, which would make a GPU wait."""
    rows = torch.arange(costs.delete.shape[1], device=n.device)[:, None] < n
    columns = torch.arange(costs.insert.shape[1], device=m.device)[:, None] < m
    with torch.set_grad_enabled(unroll and torch.is_grad_enabled()):
        problem = MATRICES[matrix](_batch_last(costs, rows, columns, strength), rows, columns)
        f, g, done = potentials(problem, iterations, tolerance)
        substitute, delete, insert = problem.plan(f, g)
        plan = Blocks(substitute.permute(2, 0, 1), (delete * rows).T, (insert * columns).T)
        # The dual value: its error is of second order in that of the marginals.
        value = strength * (f + g).sum(0)
    if not unroll and strength.requires_grad:
        slopes = *plan, problem.p_log_p(f, g)
        value = _AnalyticGradient.apply(value, slopes, *costs, strength.expand(len(value)))
    elif not unroll:
        value = _AnalyticGradient.apply(value, tuple(plan), *costs)

    @torch.no_grad()
    def error() -> Tensor:
        return _row_error(problem.kernel(f, g), torch.ones_like(f), torch.ones_like(g))

    return Solution(value, plan, done, error)
