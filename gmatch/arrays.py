"""The array types that everything shares, and ragged arrays: runs laid end to end."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

# Kernels are compiled for the dtype and the number of axes that these name.
Ints = Annotated[NDArray[np.int64], 1]
Floats = Annotated[NDArray[np.float64], 1]
Singles = Annotated[NDArray[np.float32], 1]
Indices = Annotated[NDArray[np.uint32], 1]
IntMatrix = Annotated[NDArray[np.int64], 2]
FloatMatrix = Annotated[NDArray[np.float64], 2]
SingleMatrix = Annotated[NDArray[np.float32], 2]


def run_starts(lengths: Ints) -> Ints:
    """Where each run begins, and last where they all end."""
    start = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=start[1:])
    return start


def gather_runs(start: Ints, runs: Ints) -> tuple[Ints, Ints]:
    """Join the chosen runs: their new starts, and their items' old positions."""
    lengths = start[runs + 1] - start[runs]
    new_start = run_starts(lengths)
    return new_start, np.arange(new_start[-1]) + np.repeat(start[runs] - new_start[:-1], lengths)


def run_sums(values: Floats, start: Ints) -> Floats:
    runs = np.repeat(np.arange(len(start) - 1), np.diff(start))
    return np.bincount(runs, values[start[0] : start[-1]], len(start) - 1).astype(np.float64)
