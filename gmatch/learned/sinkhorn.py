"""Entropic assignment as a differentiable layer, on batches of Riesen-Bunke matrices."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple, overload

import torch
from torch import Tensor

from gmatch.learned.options import check_counts, check_positive, choose
from gmatch.learned.plans.dense import MATRICES, Blocks, entropic_assignment

__all__ = ["Blocks", "Convergence", "sinkhorn"]

_DEFAULT_TOLERANCE = 1e-3


class Convergence(NamedTuple):
    """How near to doubly stochastic the plans of `sinkhorn` are.

    Args:
        converged: For each problem, whether `error` is within the tolerance.
        error: For each problem, the most by which a row's sum misses 1. The columns' do not.
        iterations: How many were run.
    """

    converged: Tensor
    error: Tensor
    iterations: int


@overload
def sinkhorn(
    costs: Blocks, n: Any, m: Any, strength: Any, *, report: Literal[True], **options: Any
) -> tuple[Tensor, Blocks, Convergence]: ...
@overload
def sinkhorn(
    costs: Blocks, n: Any, m: Any, strength: Any, **options: Any
) -> tuple[Tensor, Blocks]: ...
def sinkhorn(  # type: ignore[misc]
    costs: Blocks,
    n: Tensor,
    m: Tensor,
    strength: Tensor | float,
    *,
    matrix: str = "full",
    iterations: int = 50,
    unroll: bool = False,
    tolerance: float | None = None,
    report: bool = False,
) -> tuple[Tensor, Blocks] | tuple[Tensor, Blocks, Convergence]:
    """Minimise ⟨P, C⟩ + λ Σ P log P over doubly stochastic P, for each matrix C of a batch.

    Args:
        costs: The matrices, as `Blocks` padded to at least one row and column. An infinite
            substitution cost forbids that pair.
        n, m: Tensors of each problem's sizes. The rest is padding, whatever it holds.
        strength: The temperature λ: one positive number, or a tensor with one for each problem.
            A tensor gets its gradient, so it can be learned.
        matrix: "full" has side n + m, and lets any node be deleted or inserted. "cropped" has
            side max(n, m), and lets only the surplus be.
        iterations: The most times that the rows and columns are scaled.
        unroll: Differentiate through the iterations, for a loss on the plans. Otherwise only the
            minima have a gradient, the analytic one, which needs no memory per iteration and is
            exact at convergence.
        tolerance: Stop once every row's sum in the batch is this near to 1. By default all the
            iterations run, and the report judges by 0.001.
        report: Also return a `Convergence`.

    Returns:
        A tensor of the minima, and the plans P as `Blocks`. With `report`, that follows them.

    Raises:
        TypeError: `costs` are not three floating-point tensors.
        ValueError: The shapes disagree, or the blocks have no row or no column. A size is beyond
            the padding or no whole number. `strength`, `iterations` or `tolerance` is not
            positive, or `matrix` is unknown.

    Example:
        >>> costs = Blocks(torch.tensor([[[0.0, 5.0]]]), torch.ones(1, 1), torch.ones(1, 2))
        >>> _, plan = sinkhorn(costs, torch.tensor([1]), torch.tensor([2]), 0.1)
        >>> plan.substitute.round(), plan.insert.round()
        (tensor([[[1., 0.]]]), tensor([[0., 1.]]))
    """
    if iterations < 1:
        raise ValueError(f"iterations must be at least 1, not {iterations}")
    check_counts(iterations=iterations)
    choose("matrix", matrix, MATRICES)
    if tolerance is not None:
        check_positive(tolerance=tolerance)
    costs = _checked_blocks(costs)
    n, m = _checked_sizes(n, "n", costs.delete), _checked_sizes(m, "m", costs.insert)
    strength = _for_each_problem(strength, "strength", costs.delete)
    if not bool((is_valid := (strength > 0) & strength.isfinite()).all()):
        raise ValueError(f"strength must be positive and finite, not {strength[~is_valid][0]:g}")
    found = entropic_assignment(
        costs,
        n,
        m,
        strength,
        matrix=matrix,
        iterations=iterations,
        unroll=unroll,
        tolerance=tolerance,
    )
    if not report:
        return found.value, found.plan
    error = found.error()
    is_converged = error <= (tolerance or _DEFAULT_TOLERANCE)
    return found.value, found.plan, Convergence(is_converged, error, found.iterations)


def _checked_blocks(costs: Any) -> Blocks:
    is_three = isinstance(costs, tuple | list) and len(costs) == 3
    if not is_three or not all(isinstance(block, Tensor) for block in costs):
        raise TypeError("costs must be three tensors, as in Blocks(substitute, delete, insert)")
    substitute, delete, insert = costs
    if not all(block.is_floating_point() for block in costs):
        types = ", ".join(str(block.dtype) for block in costs)
        raise TypeError(f"the blocks must be floating-point tensors, not {types}")
    if substitute.ndim != 3:
        raise ValueError(f"substitute must have the shape [batch, n, m], not {[*substitute.shape]}")
    count, n, m = substitute.shape
    for name, block, shape in ("delete", delete, [count, n]), ("insert", insert, [count, m]):
        if [*block.shape] != shape:
            raise ValueError(
                f"{name} must have the shape {shape}, since substitute has {[count, n, m]}, "
                f"not {[*block.shape]}"
            )
    if 0 in (n, m):
        raise ValueError("pad the blocks to at least one row and column; n and m may be 0")
    return Blocks(*costs)


def _for_each_problem(given: Any, name: str, block: Tensor) -> Tensor:
    values = torch.as_tensor(given, dtype=block.dtype, device=block.device)
    if values.shape not in ((), (1,), (len(block),)):
        raise ValueError(
            f"{name} must be one number, or one for each of the {len(block)} problems, "
            f"but has the shape {[*values.shape]}"
        )
    return values.expand(len(block))


def _checked_sizes(given: Any, name: str, block: Tensor) -> Tensor:
    sizes, width = _for_each_problem(given, name, block.detach().float()), block.shape[1]
    if bool((is_wrong := (sizes < 0) | (sizes > width) | (sizes != sizes.round())).any()):
        row = int(is_wrong.nonzero()[0])
        raise ValueError(
            f"{name}[{row}] is {sizes[row]:g}, but must be a whole number from 0 to {width}, "
            "the size that the blocks are padded to"
        )
    return sizes.long()
