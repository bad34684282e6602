"""The columns of a set of labelled pairs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gmatch.classical.jit import Floats, Ints
from gmatch.packing.graphs import gather_runs


class Maps(NamedTuple):
    """Row r's map is `partners[start[r]:start[r + 1]]`: node positions, -1 for a deletion."""

    start: Ints
    partners: NDArray[np.int32]

    def take(self, rows: Ints) -> "Maps":
        start, positions = gather_runs(self.start, rows)
        return Maps(start, self.partners[positions])

    @staticmethod
    def join(pieces: Sequence["Maps"]) -> "Maps":
        start = np.cumsum(np.concatenate([[0], *(np.diff(piece.start) for piece in pieces)]))
        return Maps(start, np.concatenate([np.empty(0, np.int32), *(p.partners for p in pieces)]))


class Rows(NamedTuple):
    first: Ints
    second: Ints
    lower: Floats
    upper: Floats
    maps: Maps

    def take(self, rows: Ints) -> "Rows":
        first, second, lower, upper, maps = self
        return Rows(first[rows], second[rows], lower[rows], upper[rows], maps.take(rows))

    @staticmethod
    def join(pieces: Sequence["Rows"]) -> "Rows":
        no_ints, no_floats = np.empty(0, np.int64), np.empty(0)
        return Rows(
            np.concatenate([no_ints, *(piece.first for piece in pieces)]),
            np.concatenate([no_ints, *(piece.second for piece in pieces)]),
            np.concatenate([no_floats, *(piece.lower for piece in pieces)]),
            np.concatenate([no_floats, *(piece.upper for piece in pieces)]),
            Maps.join([piece.maps for piece in pieces]),
        )
