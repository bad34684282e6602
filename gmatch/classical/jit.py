"""The ways in which this project compiles a function, and its array aliases."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.types import unliteral
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Function = TypeVar("Function", bound=Callable[..., Any])

# Numba stamps a cached function with its own file alone, and so misses edits to its callees.
_SOURCE_STAMP = hashlib.sha256(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
).digest()
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_INTERNAL = {**_OPTIONS, "no_cpython_wrapper": True}
_entry_points: dict[Any, Any] = {}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    compiled: Any = numba.njit(function, nogil=True, **_OPTIONS)
    if compiled is not function:  # NUMBA_DISABLE_JIT leaves it as it is.
        with suppress(RuntimeError):  # No writable folder: compile in each process instead.
            compiled.enable_caching()
            compiled._cache._cache_file._source_stamp = _SOURCE_STAMP
    return cast(Function, compiled)


def unchecked(compiled: Function) -> Function:
    """A kernel's only compiled form, for arguments that are sure to have its types.

    Working out the types of nested tuples takes Numba longer than a small pair takes to solve.
    """
    if compiled not in _entry_points and len(getattr(compiled, "overloads", ())) == 1:
        [form] = cast(Any, compiled).overloads.values()
        _entry_points[compiled] = form.entry_point
    return _entry_points.get(compiled, compiled)


def is_compiled(compiled: Any) -> bool:
    """Whether a kernel is in memory or in the cache, so that calling it will not take long."""
    if getattr(compiled, "overloads", True):
        return True
    index = getattr(compiled._cache, "_cache_file", None)
    return index is not None and bool(index._load_index())


def _internal(function: Function, **options: Any) -> Function:
    """Compile a function that only kernels may call, once for each list of argument types."""
    compiled: Any = numba.njit(function, **_INTERNAL, **options)
    if compiled is not function:
        # Numba would otherwise compile a copy for each constant that it is called with.
        typed = compiled.get_call_template
        compiled.get_call_template = lambda types, keywords: typed(
            tuple(map(unliteral, types)), keywords
        )
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """Compile a part of a kernel that neither makes nor returns arrays.

    It skips reference counting, which would cost more than most steps do.
    """
    return _internal(function, _nrt=False, forceinline=False)


def inline_step(function: Function) -> Function:
    """Compile a `step` into its callers: a call copies every field of every tuple it is given."""
    return _internal(function, _nrt=False, forceinline=True)


def allocating_step(function: Function) -> Function:
    """Compile a part of a kernel that makes or returns arrays."""
    return _internal(function, _nrt=True, forceinline=False)


def merged_step(function: Function) -> Function:
    """Paste a function into its caller's source.

    Numba optimises a function again with each caller, so every level near the top of a large
    kernel costs as much compilation as all that lies below it.
    """
    return cast(Function, numba.njit(function, inline="always"))


@allocating_step
def ints(size: int, value: int) -> Ints:
    """A filled vector. Sharing this one allocator keeps compilation short."""
    return np.full(size, value, np.int64)


@allocating_step
def int_matrix(rows: int, columns: int) -> Ints:
    """An uninitialised matrix, whose pages cost nothing until they are written."""
    return np.empty((rows, columns), np.int64)
