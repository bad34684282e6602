"""Addition, subtraction and multiplication of vectors, lane by lane."""

import operator
from functools import cache
from typing import Any

from numba import types
from numba.extending import lower_builtin, type_callable

from gmatch.classical.jit.signatures import LanesType


def _define(operation: Any, for_floats: str, for_integers: str) -> None:
    @type_callable(operation)
    def typer(_context: Any) -> Any:
        return lambda a, b: a if isinstance(a, LanesType) and a == b else None

    @lower_builtin(operation, LanesType, LanesType)
    def emit(_context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        is_float = isinstance(signature.return_type.scalar, types.Float)
        return getattr(builder, for_floats if is_float else for_integers)(*arguments)


@cache
def define_operators() -> None:
    _define(operator.add, "fadd", "add")
    _define(operator.sub, "fsub", "sub")
    _define(operator.mul, "fmul", "mul")
