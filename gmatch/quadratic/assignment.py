"""What solving a matching problem gives, when that is proved, and the pins that it may be given."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np

from gmatch.classical.answers import EXACT_TOLERANCE
from gmatch.results.display import Excerpt, as_html
from gmatch.support.arrays import Floats, IntMatrix, Ints


@dataclass(frozen=True, eq=False)
class Assignment:
    """A matching of rows to columns, and how good it is. `solve` and `match_matrices` make it.

    Attributes:
        partner: An array with each row's column, or -1 for a row that has none.
        value: The objective at this matching.
        bound: No matching is better. It is below `value` if that is minimised, and else above.
    """

    partner: Ints = field(repr=False)
    value: float
    bound: float

    @property
    def exact(self) -> bool:
        """Whether `bound` meets `value`, which proves that the matching is a best one."""
        return self.value == self.bound

    def _repr_html_(self) -> str:
        facts = {"value": self.value, "exact": self.exact, "bound": self.bound}
        rows = ((row, None if column < 0 else column) for row, column in enumerate(self.partner))
        return as_html(
            "Assignment", facts, Excerpt("rows", ["row", "column"], rows, len(self.partner))
        )


def least_size(*arrays: Floats) -> float:
    return min(float(np.abs(each[each != 0]).min(initial=np.inf)) for each in arrays)


def tolerance(terms: Floats, entries: Iterable[Floats], least_term: float) -> float:
    """How far rounding may move the value of a proved matching, which adds up these terms."""
    if all(((each == each.round()) & (abs(each) < 2**53)).all() for each in entries):
        return 0.9  # A better matching would be better by 1.
    return EXACT_TOLERANCE * max(float(np.abs(terms).sum()), least_term)


def pin_rows(pinned: Any, shape: tuple[int, int]) -> IntMatrix:
    """Rows of (row, column), where the column -1 keeps a row unmatched."""
    if pinned is None:
        return np.empty((0, 2), np.int64)
    listed = list(pinned.items()) if isinstance(pinned, Mapping) else pinned
    try:
        pairs = [(row, -1 if column is None else column) for row, column in listed]
    except (TypeError, ValueError):
        pairs = [(None, None)]
    if not all(isinstance(each, Integral) for pair in pairs for each in pair):
        raise TypeError(
            f"pinned must be a dict from rows to columns, or pairs of them, not {pinned!r:.80}"
        )
    for row, column in pairs:
        if not (0 <= row < shape[0] and -1 <= column < shape[1]):
            raise ValueError(
                f"the pin of row {row} to column {column} is outside the shape {shape}"
            )
    pins = np.unique(np.array(pairs, np.int64).reshape(-1, 2), axis=0)
    for name, used in zip(("row", "column"), pins.T, strict=True):
        if (counts := np.bincount(used[used >= 0], minlength=1)).max() > 1:
            raise ValueError(f"conflicting pins: {name} {counts.argmax()} is pinned twice")
    return pins
