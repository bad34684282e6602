"""Pairs of graphs with bounds on their distances."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike, NDArray

from gmatch.classical.jit import Floats, Ints
from gmatch.costs import Costs, costs_or_default
from gmatch.packing.comparison import check_comparable, graph_list
from gmatch.pairs.choosing import checked_pairs
from gmatch.pairs.rows import Maps


class PairSet:
    """Labelled pairs, made by `label_pairs`, `PairSet.load` or `PairSet.from_distances`.

    The distance from `graphs[first[r]]` to `graphs[second[r]]` lies between `lower[r]` and
    `upper[r]`, and `exact[r]` says whether those meet. `labels[rows]` selects rows by a slice,
    a mask or a list of positions, and keeps all the graphs.

    Attributes:
        graphs, costs, node_label, edge_label: What was compared, and how.
        first, second, lower, upper, exact: Read-only arrays with an entry for each pair.
    """

    def __init__(
        self,
        graphs: Sequence[nx.Graph],
        node_label: Hashable,
        edge_label: Hashable,
        costs: Costs,
        columns: tuple[Ints, Ints, Floats, Floats],
        maps: Maps | None,
    ) -> None:
        self.graphs, self.costs = graphs, costs
        self.node_label, self.edge_label = node_label, edge_label
        self.first, self.second, self.lower, self.upper = columns
        self.exact: NDArray[np.bool_] = self.lower == self.upper
        self._maps = maps
        for array in (*columns, self.exact):
            array.flags.writeable = False

    @classmethod
    def from_distances(
        cls,
        graphs: Iterable[nx.Graph],
        pairs: Any,
        distances: ArrayLike,
        *,
        lower: ArrayLike | None = None,
        node_label: Hashable = None,
        edge_label: Hashable = None,
        costs: Costs | None = None,
    ) -> "PairSet":
        """Labels from elsewhere. They count as exact, unless `lower` gives smaller lower bounds.

        >>> PairSet.from_distances([nx.path_graph(2), nx.path_graph(3)], [(0, 1)], [2])
        <PairSet: 1 pairs of 2 graphs, 1 exact>
        """
        graphs = graph_list(graphs)
        check_comparable(graphs, node_label, edge_label)
        first, second = checked_pairs(pairs, len(graphs)).T.copy()
        upper = _checked_distances(distances, len(first), "distances")
        least = upper if lower is None else _checked_distances(lower, len(first), "lower")
        if (least > upper).any():
            raise ValueError(f"lower is above the distance in row {(least > upper).argmax()}")
        columns = first, second, least, upper
        return cls(graphs, node_label, edge_label, costs_or_default(costs), columns, None)

    def mapping(self, row: int) -> dict[Hashable, Hashable] | None:
        """The node map that costs `upper[row]`, or None for labels that came without maps."""
        row = range(len(self))[row]
        if self._maps is None:
            return None
        start, partners = self._maps
        sources, targets = self.graphs[self.first[row]], list(self.graphs[self.second[row]])
        positions = partners[start[row] : start[row + 1]]
        return {u: targets[j] for u, j in zip(sources, positions, strict=True) if j >= 0}

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, rows: Any) -> "PairSet":
        chosen = np.arange(len(self))[rows]
        if chosen.ndim != 1:
            raise TypeError("select rows with a slice, a mask or a list of positions")
        columns = self.first[chosen], self.second[chosen], self.lower[chosen], self.upper[chosen]
        maps = None if self._maps is None else self._maps.take(chosen)
        return PairSet(self.graphs, self.node_label, self.edge_label, self.costs, columns, maps)

    def __repr__(self) -> str:
        exact = np.count_nonzero(self.exact)
        return f"<PairSet: {len(self):,} pairs of {len(self.graphs):,} graphs, {exact:,} exact>"


def _checked_distances(distances: ArrayLike, count: int, name: str) -> Floats:
    array = np.array(distances, np.float64)
    if array.shape != (count,):
        raise ValueError(
            f"{name} must hold one number for each of {count} pairs, not {array.shape}"
        )
    is_bad = ~(np.isfinite(array) & (array >= 0))
    if is_bad.any():
        row = is_bad.argmax()
        raise ValueError(f"{name} must be finite and not negative, but row {row} is {array[row]}")
    return array
