"""Entropic assignment on batches of Riesen-Bunke matrices.

The potentials live in the log domain. A few iterations at a time run as plain products on
the kernel exp((f + g - C) / λ) and are then absorbed into them (Schmitzer 2019), which gives
the iterates of log-sum-exp updates without an exponential per entry and iteration.
Inside this file the batch is the last axis, so the CPU vectorises across small problems.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor

from gmatch.learned.options import choose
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


class _Kernel(NamedTuple):
    """exp(f + g - C), as what the iteration needs of it."""

    times: Callable[[Tensor], Tensor]
    transposed_times: Callable[[Tensor], Tensor]


def _batch_last(costs: Blocks, rows: Tensor, columns: Tensor, strength: Tensor) -> Blocks:
    """Costs in units of λ. A padding node can only be deleted or inserted, for free."""
    substitute = costs.substitute.permute(1, 2, 0).contiguous() / strength
    return Blocks(
        substitute.masked_fill_(~(rows[:, None] & columns), math.inf),
        (costs.delete.T / strength).masked_fill(~rows, 0).contiguous(),
        (costs.insert.T / strength).masked_fill(~columns, 0).contiguous(),
    )


class _FullMatrix:
    """[[substitute, diag(delete)], [diag(insert), 0]], never built: a product costs O(nm)."""

    def __init__(self, costs: Blocks, rows: Tensor, columns: Tensor) -> None:
        self.costs = costs
        self.n, self.m = len(rows), len(columns)
        # The zero block joins only the dummies of real nodes.
        self.dummy_columns = torch.zeros_like(costs.delete).masked_fill(~rows, math.inf)
        self.dummy_rows = torch.zeros_like(costs.insert).masked_fill(~columns, math.inf)

    def reduce(self) -> tuple[Tensor, Tensor]:
        """Potentials that leave a zero in every row and column, and nothing below it."""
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

    def kernel(self, f: Tensor, g: Tensor) -> _Kernel:
        n, m = self.n, self.m
        substitute, delete, insert = self.plan(f, g)
        # The zero block is the outer product of these two, shifted so that neither overflows.
        log_left = f[n:] - self.dummy_rows
        shift = log_left.amax(0)
        left = (log_left - shift.nan_to_num(neginf=0)).exp()
        right = (g[m:] - self.dummy_columns + shift).exp()

        def times(v: Tensor) -> Tensor:
            top = torch.addcmul((substitute * v[:m]).sum(1), delete, v[m:])
            return torch.cat([top, torch.addcmul(insert * v[:m], left, (right * v[m:]).sum(0))])

        def transposed_times(u: Tensor) -> Tensor:
            top = torch.addcmul((substitute * u[:n, None]).sum(0), insert, u[n:])
            return torch.cat([top, torch.addcmul(delete * u[:n], right, (left * u[n:]).sum(0))])

        return _Kernel(times, transposed_times)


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

    def kernel(self, f: Tensor, g: Tensor) -> _Kernel:
        kernel = self._square_plan(f, g)
        return _Kernel(lambda v: (kernel * v).sum(1), lambda u: (kernel * u[:, None]).sum(0))


MATRICES: dict[str, type[_FullMatrix | _CroppedMatrix]] = {
    "full": _FullMatrix,
    "cropped": _CroppedMatrix,
}


def _solve(
    costs: Blocks, n: Tensor, m: Tensor, strength: Tensor, matrix: str, iterations: int
) -> tuple[Tensor, Blocks]:
    rows = torch.arange(costs.delete.shape[1], device=n.device)[:, None] < n
    columns = torch.arange(costs.insert.shape[1], device=m.device)[:, None] < m
    problem = choose("matrix", matrix, MATRICES)(
        _batch_last(costs, rows, columns, strength), rows, columns
    )
    f, g = problem.reduce()
    # One iteration changes a scaling by at most the matrix's side.
    stride = max(1, int(_SAFE_EXPONENT / math.log(len(f) + 1)))
    for done in range(0, iterations, stride):
        kernel = problem.kernel(f, g)
        steps = min(stride, iterations - done)
        u, v = scale_in_turn(kernel.times, kernel.transposed_times, torch.ones_like(g), steps)
        f, g = f + u.log(), g + v.log()
    plan = problem.plan(f, g)
    # The dual value: its error is of second order in that of the marginals.
    value = strength * (f + g).sum(0)
    return value, Blocks(
        plan.substitute.permute(2, 0, 1), (plan.delete * rows).T, (plan.insert * columns).T
    )


class _AnalyticGradient(torch.autograd.Function):
    """By the envelope theorem, the objective's gradient with respect to the costs is the plan."""

    @staticmethod
    def forward(ctx: Any, solve: Callable[[], tuple[Tensor, Blocks]], *costs: Tensor) -> Any:
        value, plan = solve()
        ctx.save_for_backward(*plan)
        ctx.mark_non_differentiable(*plan)
        ctx.set_materialize_grads(False)
        return value, *plan

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, grad: Tensor | None, *_: None) -> Any:
        if grad is None:
            return None, None, None, None
        substitute, delete, insert = ctx.saved_tensors
        grad = grad[:, None]
        return None, substitute * grad[:, None], delete * grad, insert * grad


def sinkhorn(
    costs: Blocks,
    n: Tensor,
    m: Tensor,
    strength: Tensor | float,
    *,
    matrix: str = "full",
    iterations: int = 50,
    unroll: bool = False,
) -> tuple[Tensor, Blocks]:
    """Minimise ⟨P, C⟩ + λ Σ P log P over doubly stochastic P, for each matrix C of a batch.

    Args:
        costs: The matrices, as `Blocks` padded to at least one row and column.
        n, m: Tensors of each problem's sizes. The rest is padding, whatever it holds.
        strength: λ: one positive number, or a tensor with one for each problem.
        matrix: "full" has side n + m, and lets any node be deleted or inserted. "cropped" has
            side max(n, m), and lets only the surplus be.
        iterations: How many times the rows and columns are scaled.
        unroll: Differentiate through the iterations, for a loss on the plans. Otherwise only the
            minima have a gradient, the analytic one, which needs no memory per iteration.

    Returns:
        A tensor of the minima, and the plans P as `Blocks`.

    Raises:
        ValueError: `strength` or `iterations` is not positive, `matrix` is unknown, or the blocks
            have no row or no column.

    Example:
        >>> costs = Blocks(torch.tensor([[[0.0, 5.0]]]), torch.ones(1, 1), torch.ones(1, 2))
        >>> _, plan = sinkhorn(costs, torch.tensor([1]), torch.tensor([2]), 0.1)
        >>> plan.substitute.round(), plan.insert.round()
        (tensor([[[1., 0.]]]), tensor([[0., 1.]]))
    """
    if iterations < 1:
        raise ValueError(f"iterations must be at least 1, not {iterations}")
    if 0 in costs.substitute.shape[1:]:
        raise ValueError("pad the blocks to at least one row and column; n and m may be 0")
    strengths = torch.as_tensor(strength).detach().to(costs.delete)
    if not isinstance(strength, Tensor):
        if not strength > 0:
            raise ValueError(f"strength must be positive, not {strength}")
        strengths = costs.delete.new_tensor(strength)
    if unroll:
        return _solve(costs, n, m, strengths, matrix, iterations)
    value, *plan = _AnalyticGradient.apply(
        lambda: _solve(costs, n, m, strengths, matrix, iterations), *costs
    )
    return value, Blocks(*plan)
