"""Pairs of graphs with bounds on their distances."""

import os
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike, NDArray

from gmatch.datasets.choosing import checked_pairs
from gmatch.datasets.rows import Columns, Contents, Maps, Rows
from gmatch.datasets.splits import split_graphs
from gmatch.datasets.viewing import LabelledPair, data_frame, pairs_html
from gmatch.inputs.costs import Costs, costs_or_default
from gmatch.inputs.graphs import graph_list
from gmatch.inputs.labels import Label, labels_for
from gmatch.inputs.snapshots import GraphSnapshots
from gmatch.packing.comparison import check_comparable
from gmatch.support.arrays import Floats, Ints

if TYPE_CHECKING:  # Parquet and torch are slow to import, so they load only when they are used.
    from gmatch.datasets.stored import StoredRows


class PairSet:
    """Labelled pairs, made by `label_pairs`, `PairSet.load` or `PairSet.from_distances`.

    `len(labels)` counts the pairs. `labels[3]` is one pair, as a named tuple of `first`, `second`,
    `lower`, `upper`, `exact` and `mapping`, and a loop gives each in turn. `labels[rows]` selects
    some by a slice, a mask or a list of positions, and keeps all the graphs. `labels + more` joins
    two sets, as `PairSet.concat` does. The arrays are read-only, with an entry for each pair.

    Attributes:
        graphs, costs, node_label, edge_label: What was compared, and how.
        first, second: Arrays of positions in `graphs`. A distance is from the first to the second.
        lower, upper: Arrays of the bounds on each distance.
        exact: An array that says where those meet.
    """

    def __init__(self, contents: Contents, rows: "Rows | StoredRows") -> None:
        self._contents, self._rows, self.costs = contents, rows, contents.costs

    @cached_property
    def _labels(self) -> tuple[Label, Label]:
        """As a call on these graphs would name them: what is stored as None is structure alone."""
        labels = self._contents.node_label, self._contents.edge_label
        return labels_for(self.graphs, [], []) if labels == (None, None) else labels

    @property
    def node_label(self) -> Label:
        return self._labels[0]

    @property
    def edge_label(self) -> Label:
        return self._labels[1]

    @cached_property
    def graphs(self) -> Sequence[nx.Graph]:
        graphs = self._contents.graphs
        return graphs.graphs if isinstance(graphs, GraphSnapshots) else graphs

    @property
    def first(self) -> Ints:
        return _read_only(self._rows.columns.first)

    @property
    def second(self) -> Ints:
        return _read_only(self._rows.columns.second)

    @property
    def lower(self) -> Floats:
        return _read_only(self._rows.columns.lower)

    @property
    def upper(self) -> Floats:
        return _read_only(self._rows.columns.upper)

    @cached_property
    def exact(self) -> NDArray[np.bool_]:
        return _read_only(self.lower == self.upper)

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, costs: Costs | None = None) -> "PairSet":
        """Read a folder that `label_pairs` or `PairSet.save` wrote, and check every shard.

        Args:
            path: The folder.
            costs: Puts back cost functions, which are stored only by their name.

        Returns:
            The `PairSet`. A large one reads its arrays on first use, so leave the folder in place.

        Raises:
            FileNotFoundError: `path` is no such folder.
            ValueError: It is damaged, is from a newer gmatch, or was labelled with other costs,
                or with functions that gave other values.

        Warns:
            UserWarning: The folder is unfinished. The rows so far are returned.
        """
        from gmatch.datasets import stored

        return cls(*stored.load(Path(path).expanduser(), costs))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the pairs and their graphs to a folder that stands alone.

        Args:
            path: A new or empty folder.

        Raises:
            FileExistsError: It holds files.
            TypeError: An id, or an attribute that the costs need, cannot be stored.
            ValueError: The costs have functions but no name.
        """
        from gmatch.datasets import stored

        stored.save(Path(path).expanduser(), self._contents, self._rows.columns, self._rows.maps)

    @classmethod
    def from_distances(
        cls,
        graphs: Iterable[nx.Graph],
        pairs: Any,
        distances: ArrayLike,
        *,
        lower: ArrayLike | None = None,
        node_label: Label = None,
        edge_label: Label = None,
        costs: Costs | None = None,
    ) -> "PairSet":
        """Take labels from elsewhere.

        Args:
            graphs, pairs: As in `label_pairs`.
            distances: One for each pair. They count as exact, unless `lower` is smaller.
            lower: A lower bound for each pair.
            node_label, edge_label, costs: Those that the distances were measured with.

        Returns:
            A `PairSet` without node maps.

        Raises:
            TypeError: `graphs` are not graphs, or `pairs` not pairs of integers.
            ValueError: The graphs cannot be compared, a position is out of range, or the numbers
                are not one finite `0 <= lower <= distance` for each pair.

        Example:
            >>> PairSet.from_distances([nx.path_graph(2), nx.path_graph(3)], [(0, 1)], [2])
            <PairSet: 1 pairs of 2 graphs>
        """
        graphs = graph_list(graphs)
        node_label, edge_label = labels_for(graphs, node_label, edge_label)
        check_comparable(graphs, node_label, edge_label)
        first, second = checked_pairs(pairs, len(graphs)).T.copy()
        upper = _checked_distances(distances, len(first), "distances")
        least = upper if lower is None else _checked_distances(lower, len(first), "lower")
        if (least > upper).any():
            raise ValueError(f"lower is above the distance in row {(least > upper).argmax()}")
        rows = Rows(
            np.arange(len(first)), Columns(first, second, least, upper), Maps.none(len(first))
        )
        kept = GraphSnapshots(graphs)
        return cls(Contents.of(kept, node_label, edge_label, costs_or_default(costs)), rows)

    @classmethod
    def concat(cls, sets: Iterable["PairSet"]) -> "PairSet":
        """Join sets, with their rows in order. A pair that is in two of them comes twice.

        Sets whose lists of graphs are equal share that list. Any other list is appended, and its
        rows' positions move with it. Bounds and maps are kept, but training uses the maps only if
        every row has one.

        Args:
            sets: `PairSet`s with the same labels and costs.

        Returns:
            A new `PairSet`, in memory.

        Raises:
            TypeError: `sets` is not a list of `PairSet`s.
            ValueError: There are none, their labels or costs differ, or only some are directed.

        Example:
            >>> one = PairSet.from_distances([nx.path_graph(2), nx.path_graph(3)], [(0, 1)], [2])
            >>> two = PairSet.from_distances([nx.path_graph(3), nx.cycle_graph(3)], [(0, 1)], [1])
            >>> PairSet.concat([one, two])[-1]
            LabelledPair(first=2, second=3, lower=1.0, upper=1.0, exact=True, mapping=None)
        """
        from gmatch.datasets.concatenation import concatenated

        is_list = isinstance(sets, Iterable) and not isinstance(sets, PairSet)
        listed = list(sets) if is_list else []
        if not is_list or not all(isinstance(each, PairSet) for each in listed):
            raise TypeError("concat takes a list of PairSets, as in PairSet.concat([one, two])")
        if not listed:
            raise ValueError("concat needs at least one PairSet")
        return cls(*concatenated([(s._contents, s._rows.columns, s._rows.maps) for s in listed]))

    def to_pandas(self) -> Any:
        """The pairs as a data frame, whose index is their positions in this set.

        Returns:
            A new pandas `DataFrame` with the columns "first", "second", "lower", "upper" and
            "exact". If any graph has a name, it also has "first_name" and "second_name".

        Raises:
            ModuleNotFoundError: pandas is not installed.
        """
        return data_frame(self.graphs, self._rows.columns)

    def mapping(self, row: int) -> dict[Hashable, Hashable] | None:
        """The node map that costs `upper[row]`.

        Args:
            row: A pair's position in this set.

        Returns:
            A dict from the first graph's ids to the second's, or None for a label without a map.

        Raises:
            IndexError: There is no such row.
        """
        row = self._position(row)
        start, partners = self._rows.maps
        sources, targets = self.graphs[self.first[row]], list(self.graphs[self.second[row]])
        positions = partners[start[row] : start[row + 1]]
        if len(positions) != len(sources):
            return None
        return {u: targets[j] for u, j in zip(sources, positions, strict=True) if j >= 0}

    def split(
        self, fractions: Sequence[float] = (0.8, 0.1, 0.1), *, seed: int = 0
    ) -> tuple["PairSet", ...]:
        """Split the graphs as `split_graphs` does, and give each side the pairs within it.

        Pairs across two sides are left out. To lose none, split the graphs before labelling.

        Args:
            fractions, seed: As in `split_graphs`.

        Returns:
            A `PairSet` for each fraction.

        Raises:
            TypeError, ValueError: As in `split_graphs`.
        """
        labels = {"node_label": self.node_label, "edge_label": self.edge_label}
        sides = split_graphs(self.graphs, fractions, seed=seed, **labels)
        return tuple(self[np.isin(self.first, side) & np.isin(self.second, side)] for side in sides)

    def dataset(
        self,
        *,
        node_labels: Iterable[Any] | None = None,
        edge_labels: Iterable[Any] | None = None,
        node_features: Any = None,
        edge_features: Any = None,
        like: "PairSet | None" = None,
    ) -> Any:
        """The pairs as a PyTorch Geometric data set, for a training loop of your own.

        A graph gets the same tensors in every set and every process. A label becomes a fixed code
        that is made from its value, and features are not scaled.

        Args:
            node_labels, edge_labels: All the labels, to have them one-hot in this order instead.
                None in the list stands for a missing one.
            node_features, edge_features: As in `gmatch.learned.train`.
            like: Another set, whose label names and whose costs' attributes choose the columns.

        Returns:
            A `Dataset` with an item for each pair. docs/guides/training-loop.md lists its tensors.

        Raises:
            TypeError: A label is an object whose value cannot be read, and none are listed.
            ValueError: A label is not listed, or is listed twice. A feature is missing somewhere,
                or is not finite numbers of one length.
            ModuleNotFoundError: The extra "learned" is not installed.
        """
        from gmatch.datasets.tensors.codes import made_fixed
        from gmatch.datasets.tensors.features import Featurizer
        from gmatch.datasets.tensors.pairs import PairDataset

        source = self if like is None else like
        labels = source.node_label, source.edge_label
        fitted = Featurizer.fit(source.graphs, *labels, node_features, edge_features, source.costs)
        return PairDataset(self, made_fixed(fitted, node_labels, edge_labels), has_maps(self))

    def loader(
        self,
        batch_size: int = 128,
        *,
        shuffle: bool = False,
        seed: int = 0,
        num_workers: int = 0,
        node_labels: Iterable[Any] | None = None,
        edge_labels: Iterable[Any] | None = None,
        node_features: Any = None,
        edge_features: Any = None,
        like: "PairSet | None" = None,
    ) -> Any:
        """Batches of `PairSet.dataset`.

        Args:
            batch_size, shuffle, num_workers: As for PyTorch's `DataLoader`.
            seed: Fixes the shuffling.
            node_labels, edge_labels, node_features, edge_features, like: As in `PairSet.dataset`.

        Returns:
            A PyTorch Geometric `DataLoader`.

        Raises:
            TypeError, ValueError, ModuleNotFoundError: As in `PairSet.dataset`.
        """
        pairs = self.dataset(
            node_labels=node_labels,
            edge_labels=edge_labels,
            node_features=node_features,
            edge_features=edge_features,
            like=like,
        )
        return pairs.loader(batch_size, shuffle, seed, num_workers)

    def __len__(self) -> int:
        return len(self._rows.numbers) if isinstance(self._rows, Rows) else self._rows.count

    def _position(self, row: int) -> int:
        if not -len(self) <= row < len(self):
            raise IndexError(f"there is no row {row} among {len(self):,} pairs")
        return range(len(self))[row]

    @overload
    def __getitem__(self, rows: int | np.integer) -> LabelledPair: ...
    @overload
    def __getitem__(self, rows: slice | Sequence[int] | np.ndarray) -> "PairSet": ...
    def __getitem__(self, rows: Any) -> "PairSet | LabelledPair":
        if isinstance(rows, int | np.integer) and not isinstance(rows, bool):
            row = self._position(int(rows))
            first, second, lower, upper = (column[row].item() for column in self._rows.columns)
            return LabelledPair(first, second, lower, upper, lower == upper, self.mapping(row))
        if isinstance(rows, str | float) or (chosen := np.arange(len(self))[rows]).ndim != 1:
            raise TypeError("select rows with a position, a slice, a mask or a list of positions")
        columns, maps = self._rows.columns.take(chosen), self._rows.maps.take(chosen)
        return PairSet(self._contents, Rows(np.arange(len(chosen)), columns, maps))

    def __iter__(self) -> Iterator[LabelledPair]:
        return (self[row] for row in range(len(self)))

    def __add__(self, other: "PairSet") -> "PairSet":
        return PairSet.concat([self, other]) if isinstance(other, PairSet) else NotImplemented

    def __repr__(self) -> str:
        return f"<PairSet: {len(self):,} pairs of {len(self._contents.graphs):,} graphs>"

    def _repr_html_(self) -> str:
        return pairs_html(self._contents, self._rows, len(self))


def has_maps(labels: PairSet) -> bool:
    """Whether every row has one. A joined set may mix rows with and without."""
    sizes = np.array([len(graph) for graph in labels.graphs], np.int64)
    return len(labels) > 0 and np.array_equal(np.diff(labels._rows.maps.start), sizes[labels.first])


def _read_only(array: np.ndarray) -> np.ndarray:
    array.flags.writeable = False
    return array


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
