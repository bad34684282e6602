"""The options that the entry points share, checked once."""

import math
import os
from collections.abc import Hashable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from gmatch.costs import Costs

_MOST_STARTS = 1000


@dataclass(frozen=True, slots=True)
class Options:
    method: str = "auto"
    node_label: Hashable = None
    edge_label: Hashable = None
    costs: Costs | None = None
    timeout: float | None = None
    upper_bound: float | None = None
    effort: float | None = None
    solver: str | None = None
    seed: int = 0
    model: Any = None
    starts: int | None = None
    refine: bool = False

    def __post_init__(self) -> None:
        for name in ("timeout", "upper_bound", "effort"):
            if getattr(self, name) is not None:
                check_non_negative(getattr(self, name), name)
        if self.effort is not None and not 0 < self.effort < math.inf:
            raise ValueError(f"effort must be positive and finite, not {self.effort!r}")
        check_count(self.seed, "seed")
        if self.starts is not None:
            check_count(self.starts, "starts", 1)
            if self.starts > _MOST_STARTS:
                raise ValueError(f"starts must be at most {_MOST_STARTS:,}, not {self.starts!r}")
        if self.refine is not False and not isinstance(self.refine, bool | np.bool_):
            raise TypeError(f"refine must be True or False, not {self.refine!r}")


def check_non_negative(value: Any, name: str) -> None:
    if not isinstance(value, Real) or isinstance(value, bool):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not float(value) >= 0:
        raise ValueError(f"{name} must be 0 or more, not {value!r}")


def check_count(value: Any, name: str, least: int = 0) -> None:
    if type(value) is not int and (not isinstance(value, Integral) or isinstance(value, bool)):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if int(value) < least:
        raise ValueError(f"{name} must be {least} or more, not {value!r}")


def thread_count(n_jobs: int | None) -> int:
    """None and -1 both mean every core that this process may use."""
    if n_jobs is None or n_jobs == -1:
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
    check_count(n_jobs, "n_jobs", 1)
    return int(n_jobs)
