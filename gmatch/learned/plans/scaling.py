"""Sinkhorn's iteration, whatever form the matrix has."""

from collections.abc import Callable

from torch import Tensor

Product = Callable[[Tensor], Tensor]


def scale_in_turn(
    one_side: Product, other_side: Product, scale: Tensor, iterations: int
) -> tuple[Tensor, Tensor]:
    """The scales of both sides, from the other side's `scale`. That side ends up balanced.

    Each function gives its own side's sums, at the scales of the opposite side.
    """
    for _ in range(iterations):
        own = one_side(scale).reciprocal()
        scale = other_side(own).reciprocal()
    return own, scale
