"""A loss of the user's own, which stands beside the named ones."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from torch import Tensor

from gmatch.learned.options import named_parameters

Loss = str | Callable[..., Tensor]


def name_of(loss: Loss) -> str:
    """What a checkpoint knows it by."""
    return loss if isinstance(loss, str) else getattr(loss, "__qualname__", type(loss).__name__)


def named_losses(losses: Sequence[Loss]) -> list[str]:
    return [loss for loss in losses if isinstance(loss, str)]


class OwnLoss:
    """Gets two arguments, and those of the `offered` keywords that it names."""

    def __init__(self, function: Callable[..., Tensor], offered: Sequence[str]) -> None:
        self.function, self.reads = function, named_parameters(function, *offered)

    @classmethod
    def among(cls, losses: Sequence[Loss], *offered: str) -> list[OwnLoss]:
        return [cls(loss, offered) for loss in losses if not isinstance(loss, str)]

    def __call__(self, first: Any, second: Tensor, **offered: Any) -> Tensor:
        loss = self.function(first, second, **{name: offered[name] for name in self.reads})
        name = name_of(self.function)
        if not isinstance(loss, Tensor):
            raise TypeError(f"the loss {name} must return a tensor, not a {type(loss).__name__}")
        if loss.shape not in ((), (1,), (len(second),)):
            raise ValueError(
                f"the loss {name} must return one number, or one for each of the {len(second)} "
                f"pairs, not the shape {[*loss.shape]}"
            )
        return loss.mean()
