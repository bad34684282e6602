"""Compiled kernels and stages on disk, in the folder that Numba chooses for them."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

_PACKAGE = Path(__file__).parents[2]


class DiskCache(caching.FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Numba's own stamp covers the function's file alone, and so misses edits to its steps.
        self._cache_file._source_stamp = _source_stamp(), self._cache_file._source_stamp

    def _index_key(self, _signature: Any, target: Any) -> Any:
        return target.magic_tuple(), bool(numba.config.BOUNDSCHECK)  # type: ignore[attr-defined]

    @global_compiler_lock
    def load(self) -> Any:
        """Unlike Numba's own way, this does not spend half a second setting up the compiler."""
        if not self._cache_file._load_index():
            return None
        rtsys.initialize(cpu_target.target_context)
        return self._load_overload(None, cpu_target.target_context)

    def save(self, compiled: Any) -> None:
        with suppress(OSError):  # A full disk costs only the cache.
            self.save_overload(None, compiled)

    def lock(self) -> Any:
        """Held by the process that is compiling the function."""
        from filelock import FileLock  # Only needed while compiling.

        return FileLock(Path(self.cache_path, f"{self._impl.filename_base}.lock"))


@cache
def disk_cache(function: Callable[..., Any]) -> DiskCache | None:
    """None where no folder can be written, so that each process compiles."""
    try:
        return DiskCache(function)
    except RuntimeError:
        return None


@cache
def _source_stamp() -> bytes:
    paths = [_PACKAGE / "arrays.py", *sorted(_PACKAGE.glob("classical/**/*.py"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).digest()
