"""How a kernel learns that it must stop, and how threads share a list of pairs.

Kernels cannot read the time portably, so Python publishes it in a one-element array, the
clock. Setting the clock to infinity stops every kernel that reads it: that is Ctrl-C.
"""

from typing import Any, NamedTuple

from numba import types
from numba.extending import intrinsic

from gmatch.classical.jit import Floats, Ints, kernel, step

UNLIMITED = 1 << 62


class Budget(NamedTuple):
    """One pair's time, and its count of work: the same on every machine, about 1 ns a unit."""

    clock: Floats
    deadline: float
    spent: Ints


@intrinsic
def _atomic_read(_context: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        return builder.load_atomic(data, "monotonic", 8)

    return array.dtype(array), generate


@intrinsic
def _atomic_add(_context: Any, array: Any, _amount: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        return builder.atomic_rmw("add", data, arguments[1], "monotonic")

    return types.int64(array, types.int64), generate


@step
def read_clock(clock: Floats) -> float:
    """The published time. A plain read would be hoisted out of the loop that waits for it."""
    return _atomic_read(clock)  # type: ignore[call-arg]


@step
def expired(budget: Budget) -> bool:
    return read_clock(budget.clock) >= budget.deadline


@step
def may_continue(budget: Budget, work_limit: int) -> bool:
    return budget.spent[0] < work_limit and not expired(budget)


@kernel
def claim(cursor: Ints, count: int) -> int:
    """Reserve the next `count` pairs for this thread, and return the first one's position."""
    return _atomic_add(cursor, count)  # type: ignore[call-arg]
