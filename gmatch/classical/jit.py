"""The ways in which this project compiles a function, and its array aliases."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable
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


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    compiled: Any = numba.njit(function, nogil=True, **_OPTIONS)
    if compiled is not function:  # NUMBA_DISABLE_JIT leaves it as it is.
        with suppress(RuntimeError):  # No writable folder: compile in each process instead.
            compiled.enable_caching()
            compiled._cache._cache_file._source_stamp = _SOURCE_STAMP
    return cast(Function, compiled)


def is_compiled(compiled: Any) -> bool:
    """Whether a kernel is in memory or in the cache, so that calling it will not take long."""
    if getattr(compiled, "overloads", True):
        return True
    index = getattr(compiled._cache, "_cache_file", None)
    return index is not None and bool(index._load_index())


def step(function: Function) -> Function:
    """Compile a part of a kernel that neither makes nor returns arrays.

    It skips reference counting, which would cost more than most steps do.
    """
    return register_jitable(_nrt=False, **_INTERNAL)(function)


def inline_step(function: Function) -> Function:
    """Compile a `step` into its callers: a call copies every field of every tuple it is given."""
    return register_jitable(_nrt=False, forceinline=True, **_INTERNAL)(function)


def allocating_step(function: Function) -> Function:
    """Compile a part of a kernel that makes or returns arrays."""
    return register_jitable(_nrt=True, **_INTERNAL)(function)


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
