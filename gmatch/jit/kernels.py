"""Kernels: the compiled functions that Python calls, and when to interpret them instead."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property, update_wrapper
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from gmatch.jit.declarations import (
    StageUnavailable,
    array_annotations,
    check_array,
    stages_of,
)
from gmatch.support.cpus import usable_cores

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

#: Every kernel whose module has been imported.
KERNELS: list["Kernel[..., Any]"] = []
_log = logging.getLogger("gmatch")


class _Interpreter(threading.local):
    #: The CPU time that a process may interpret for, in all, before compiling is the better bet.
    seconds_left = 3.0
    #: Set once this thread has begun to interpret, as reading its clock is a system call.
    deadline: float | None = None
    is_allowed = is_forbidden = False


class _TooSlow(Exception):
    pass


_interpreter = _Interpreter()


class Kernel(Generic[Parameters, Result]):
    """Compiled on first use and cached on disk. It releases the GIL."""

    def __init__(self, function: Callable[Parameters, Result]) -> None:
        update_wrapper(self, function)
        self.function = function
        self._entry: Callable[..., Result] | None = None
        self._is_uncached = self._has_stages = False
        KERNELS.append(self)

    def __call__(self, *arguments: Parameters.args, **_: Parameters.kwargs) -> Result:
        for position, name, dtype, axes in self._arrays:
            check_array(arguments[position], name, dtype, axes)  # type: ignore[arg-type]
        if self._entry is None and _interpreter.is_allowed and not self.is_ready():
            if _interpreter.deadline is None:
                _interpreter.deadline = time.thread_time() + _Interpreter.seconds_left
            return self._interpret(*arguments)
        if self._entry is None:
            self.prepare()
        try:
            return self._entry(*arguments)  # type: ignore[misc]
        except StageUnavailable:
            from gmatch.jit.units import stage_failure

            raise stage_failure() from None

    def is_ready(self) -> bool:
        """Whether a call can begin at once. This loads the kernel, if the cache has it."""
        from gmatch.jit import units

        if self._entry is None and not self._is_uncached:
            self._is_uncached = not units.IS_DISABLED and not units.load(self.function)
            if not self._is_uncached:
                self.prepare()
        return self._entry is not None

    def prepare(self, with_stages: bool = False) -> None:
        """Compile the kernel if need be. Its stages wait for a pair to reach them, unless asked."""
        if self._has_stages or (self._entry is not None and not with_stages):
            return
        from gmatch.jit import units

        if units.IS_DISABLED:
            self._entry, self._has_stages = self._interpret, True
            return
        stages = stages_of(self.function)
        if not units.load(self.function):
            _announce_compilation()
            units.start_helpers([self.function, *stages], usable_cores() - 1)
        self._entry = units.obtain(self.function).entry_point
        if with_stages:
            units.obtain_all(stages)
            self._has_stages = True

    def _interpret(self, *arguments: Any) -> Result:
        with np.errstate(all="ignore"):
            return self.function(*arguments)  # type: ignore[call-arg]

    @cached_property
    def _arrays(self) -> list[tuple[int, str, np.dtype[Any], int]]:
        names = self.function.__code__.co_varnames
        return [(names.index(each[0]), *each) for each in array_annotations(self.function)]


kernel = Kernel


@cache
def _announce_compilation() -> None:
    _log.warning(
        "gmatch is compiling, which takes about half a minute, once for each installation."
    )


def run_soonest(call: Callable[[], Result], is_small: bool) -> Result:
    """Make a call that can be repeated. If it is small, kernels not yet compiled are interpreted.

    Should that prove slow after all, the call starts again with them compiled.
    """
    may_interpret = is_small and _Interpreter.seconds_left > 0 and not _interpreter.is_forbidden
    if not may_interpret or _interpreter.is_allowed:
        return call()
    _interpreter.is_allowed = True
    try:
        return call()
    except _TooSlow:
        pass
    finally:
        if _interpreter.deadline is not None:
            _Interpreter.seconds_left = _interpreter.deadline - time.thread_time()
        _interpreter.deadline, _interpreter.is_allowed = None, False
    return call()


def check_allowance() -> None:
    """Interpreted kernels call this often, which lets `run_soonest` give up on them."""
    if time.thread_time() > (_interpreter.deadline or math.inf):
        raise _TooSlow


def would_interpret(kernels: Iterable[Kernel[..., Any]]) -> bool:
    """Whether a call of these kernels, from here and now, would interpret any of them."""
    return _interpreter.is_allowed and not all(each.is_ready() for each in kernels)


@contextmanager
def compiled_only() -> Iterator[None]:
    """Interpret nothing meanwhile, so that a small call warms up for a large one."""
    was_forbidden, _interpreter.is_forbidden = _interpreter.is_forbidden, True
    try:
        yield
    finally:
        _interpreter.is_forbidden = was_forbidden
