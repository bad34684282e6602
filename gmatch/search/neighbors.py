"""What a search returns, and how it follows from bounds."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from gmatch.results.display import MOST_ROWS, Excerpt, as_html
from gmatch.solving.answers import is_beyond
from gmatch.support.arrays import Floats, Ints

_MOST_SHOWN = 20
_Item = TypeVar("_Item")


class _Found(list[_Item]):
    _first_found: Sequence[Any] = ()

    def __init__(
        self, found: Iterable[_Item] = (), undecided: Iterable[Any] = (), names: Iterable[Any] = ()
    ) -> None:
        super().__init__(found)
        self.undecided, self.names = list(undecided), list(names)
        self._first_found = self[:MOST_ROWS]

    @property
    def complete(self) -> bool:
        """Whether it is proved that nothing is missing: none is `undecided`."""
        return not self.undecided

    def __repr__(self) -> str:
        shown = repr(self.undecided[: _MOST_SHOWN + 1])
        if len(self.undecided) > _MOST_SHOWN:
            shown = f"[{repr(self.undecided[:3])[1:-1]} and {len(self.undecided) - 3:,} more]"
        return f"{type(self).__name__}({super().__repr__()}, undecided={shown})"

    def _repr_pretty_(self, printer: Any, _is_cycle: bool) -> None:
        """A notebook stores this text beside the HTML, so it must be short too."""
        if len(self) <= _MOST_SHOWN:
            printer.text(repr(self))
        else:
            found = f"{repr(self[:_MOST_SHOWN])[:-1]} and {len(self) - _MOST_SHOWN:,} more]"
            printer.text(f"{type(self).__name__}({found}, {len(self.undecided):,} undecided)")

    def _html(self, titles: list[str], rows: Iterable[Sequence[Any]], *more: Excerpt) -> str:
        facts = {
            "found": len(self),
            "complete": self.complete,
            "undecided": len(self.undecided) or None,
        }
        found = Excerpt("proved neighbours", titles, rows, len(self))
        return as_html(type(self).__name__, facts, found, *more)

    def _first_names(self) -> list[Any]:
        """Empty if the list has been sorted or changed in length, as the names then do not fit."""
        is_intact = len(self.names) == len(self) and self[:MOST_ROWS] == self._first_found
        return self.names[:MOST_ROWS] if is_intact else []


class Neighbors(_Found[tuple[int, float]]):
    """A list of `(position, distance)`, nearest first, then by position. Each distance is proved.

    Args:
        found: The items of the list.
        undecided: The positions of the graphs that may belong here, but whose distance a timeout,
            a budget, a shortlist or too wide a range of costs left unproved. It is kept as an
            attribute, a list.
        names: The `name` of each graph that was found, likewise kept as a list.
        likely: The best answer so far, proved or not, likewise kept as a list. It has
            `(position, lower, upper)`, in order of the upper bounds: for `Index.nearest` the k
            least of those, and for `Index.within` all that are within the radius.
    """

    def __init__(
        self,
        found: Iterable[tuple[int, float]] = (),
        undecided: Iterable[int] = (),
        names: Iterable[str] = (),
        likely: Iterable[tuple[int, float, float]] = (),
    ) -> None:
        super().__init__(found, undecided, names)
        self.likely = list(likely)

    def _repr_html_(self) -> str:
        bounds = ["best so far: position", "lower bound", "upper bound"]
        likely = Excerpt("likely neighbours", bounds, self.likely, len(self.likely))
        more = [likely] if self.undecided and self.likely else []
        if not any(names := self._first_names()):
            return self._html(["position", "distance"], self, *more)
        rows = ((*found, name) for found, name in zip(self, names, strict=False))
        return self._html(["position", "distance", "name"], rows, *more)


class NeighborPairs(_Found[tuple[int, int, float]]):
    """A list of `(first, second, distance)`, in order of position. Each distance is proved.

    Args:
        found: The items of the list.
        undecided: The pairs `(first, second)` that may belong here, as in `Neighbors`.
        names: The names of the two graphs of each pair that was found, kept as a list.
    """

    def _repr_html_(self) -> str:
        titles = ["first", "second", "distance"]
        if not any(map(any, names := self._first_names())):
            return self._html(titles, self)
        rows = ((*found, *both) for found, both in zip(self, names, strict=False))
        return self._html([*titles, "first name", "second name"], rows)


class Findings(NamedTuple):
    """Bounds on a query's distance to some graphs. A `k` of None asks for a whole radius."""

    position: Ints
    lower: Floats
    upper: Floats

    @classmethod
    def none(cls) -> "Findings":
        return cls(np.empty(0, np.int64), np.empty(0), np.empty(0))

    def take(self, rows: Any) -> "Findings":
        return Findings(self.position[rows], self.lower[rows], self.upper[rows])

    def joined(self, more: "Findings") -> "Findings":
        return Findings._make(map(np.concatenate, zip(self, more, strict=True)))

    def reach(self, k: int | None) -> float:
        """A radius that is sure to hold k graphs."""
        if k is None or len(self.upper) < k:
            return np.inf
        return float(np.partition(self.upper, k - 1)[k - 1])

    def nearest_proved(self, radius: float, k: int | None) -> "Findings":
        proved = self.take((self.lower == self.upper) & ~is_beyond(self.upper, radius))
        return proved.take(np.lexsort((proved.position, proved.upper))[:k])

    def may_belong(
        self, position: Ints, lower: Floats, radius: float, k: int | None
    ) -> NDArray[np.bool_]:
        """Whether graphs with these bounds could still come into the answer."""
        radius = min(radius, self.reach(k))
        found, may = self.nearest_proved(radius, k), ~is_beyond(lower, radius)
        if len(found.position) == k:  # A tie for the last place goes to the earlier graph.
            may &= (lower < found.upper[-1]) | (position < found.position[-1])
        return may

    def neighbors(self, radius: float, k: int | None, names: Sequence[str]) -> Neighbors:
        """Every graph that is not ruled out must be among these."""
        found = self.nearest_proved(min(radius, self.reach(k)), k)
        is_open = (self.lower < self.upper) & self.may_belong(self.position, self.lower, radius, k)
        is_seen = is_open & (self.upper < np.inf) & ~is_beyond(self.upper, radius)
        best, positions = found.joined(self.take(is_seen)), found.position.tolist()
        best = best.take(np.lexsort((best.position, best.lower, best.upper))[:k])
        return Neighbors(
            zip(positions, found.upper.tolist(), strict=True),
            np.sort(self.position[is_open], kind="stable").tolist(),
            [names[position] for position in positions],
            zip(*(each.tolist() for each in best), strict=True),
        )
