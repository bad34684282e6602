"""The answer for one pair of graphs."""

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from gmatch.inputs.graphs import as_graph
from gmatch.inputs.snapshots import GraphSnapshots
from gmatch.packing.comparison import Comparison
from gmatch.results.display import Excerpt, as_html
from gmatch.results.edits import Edit, EditPath, apply_edits, list_edits, mapping_of
from gmatch.results.shortening import first_few, shortened
from gmatch.solving.pair_lists import PairList
from gmatch.support.arrays import Floats, Ints

#: The edits of a pair with more nodes and arcs than this are not listed merely to be shown.
_MOST_ELEMENTS_SHOWN = 50_000


@dataclass(frozen=True)
class Match:
    """A node map, its edits, and bounds with `lower_bound <= GED <= upper_bound`.

    `match` makes it, and it cannot be changed. `str` lists the edits, and says so if the graphs
    have attributes and only their structure was compared.

    Attributes:
        distance: `upper_bound`, or a model's estimate clamped into the bounds. `ged` returns it,
            unless a threshold has been passed.
        lower_bound: No edit path costs less.
        upper_bound: The cost of `edits`.
        normalized: `distance` over the cost of deleting G1 and inserting G2, or 0 where that is 0.
        estimate: The network's own output, if the method is "learned" and the model has one.
            Otherwise None.
        mapping: A read-only dict from G1's nodes to G2's. Deleted nodes are absent.
        edits: An `Edit` for every operation that costs or changes something, in an order in which
            they can be made.
    """

    distance: float
    lower_bound: float
    upper_bound: float
    normalized: float
    estimate: float | None
    mapping: dict[Hashable, Hashable] = field(repr=False, hash=False)
    edits: tuple[Edit, ...] = field(repr=False)

    @property
    def exact(self) -> bool:
        """Whether the bounds meet, which proves the distance."""
        return self.lower_bound == self.upper_bound

    def apply(self, G1: nx.Graph) -> nx.Graph:
        """Make the edits on a copy of G1.

        Kept nodes keep their ids. An inserted node takes its id in G2, or `("inserted", id)`
        if that is in use. Substituted and inserted nodes and edges take G2's attributes.
        Where ids are labels, every node ends with its id in G2.

        Args:
            G1: The first of the graphs that were matched.

        Returns:
            A new graph, which is isomorphic to G2 in all that the costs read.

        Raises:
            TypeError: `G1` is no NetworkX graph.
            ValueError: It has other nodes than the matched graph, or lacks an edge to be edited.

        Example:
            >>> import gmatch
            >>> path, ring = nx.path_graph(3), nx.cycle_graph(4)
            >>> nx.is_isomorphic(gmatch.match(path, ring).apply(path), ring)
            True
        """
        G1 = as_graph(G1, "G1", self._path.is_directed)
        if not describes(self, G1, "source"):
            raise ValueError("apply needs the G1 that was matched, but this graph differs from it")
        return apply_edits(G1, self.mapping, self._path)

    @property
    def _path(self) -> EditPath:
        return self.edits if isinstance(self.edits, EditPath) else EditPath(self.edits)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "edits": self.edits}

    def _repr_html_(self) -> str:
        facts = {
            "distance": self.distance,
            "exact": self.exact,
            "lower bound": self.lower_bound,
            "upper bound": self.upper_bound,
            "estimate": self.estimate,
            "matched nodes": len(self.mapping),
        }
        held = vars(self)["edits"]
        if isinstance(held, _UnlistedEdits) and held.element_count() > _MOST_ELEMENTS_SHOWN:
            return as_html("Match", facts, "The graphs are large. Read .edits to list the edits.")
        rows = ((str(edit).removesuffix(f": {edit.cost:g}"), edit.cost) for edit in self.edits)
        edits = Excerpt("edits", ["edit", "cost"], rows, len(self.edits))
        return as_html("Match", facts, edits, *self._remarks())

    def __str__(self) -> str:
        proof = "exact" if self.exact else f"between {self.lower_bound:g} and {self.upper_bound:g}"
        lines = [f"distance {self.distance:g} ({proof})", *(f"  {edit}" for edit in self.edits)]
        return "\n".join([*lines, *self._remarks()])

    def _remarks(self) -> Iterator[str]:
        if ignored := self._path.ignored:
            lists = (f"{key}_label: {first_few(map(shortened, ignored[key]))}" for key in ignored)
            yield f"Only structure was compared. Attributes count when named ({'; '.join(lists)})."


class _UnlistedEdits(NamedTuple):
    """What it takes to list a pair's edits, which can be slower than finding them."""

    kept: GraphSnapshots
    comparison: Comparison
    #: Where the second collection begins in `kept`.
    offset: int
    first: int
    second: int
    partner: Ints

    def listed(self) -> EditPath:
        graphs = [self.kept[self.first], self.kept[self.offset + self.second]]
        return list_edits(graphs, self.comparison, (self.first, self.second), self.partner)

    def element_count(self) -> int:
        """Of the nodes and arcs of both graphs."""
        count = 0
        for side, at in (self.comparison.left, self.first), (self.comparison.right, self.second):
            start, end = side.arrays.node_start[at : at + 2]
            count += end - start + side.arrays.arc_start[end] - side.arrays.arc_start[start]
        return int(count)


class _ListedOnUse:
    """Takes `_UnlistedEdits` in place of the edits."""

    def __get__(self, found: Match | None, _owner: type) -> Any:
        if found is None:
            return self
        if isinstance(edits := vars(found)["edits"], _UnlistedEdits):
            edits = vars(found)["edits"] = edits.listed()
        return edits

    def __set__(self, found: Match, edits: Any) -> None:
        vars(found)["edits"] = edits


Match.edits = _ListedOnUse()  # type: ignore[assignment]


def describes(found: Match, graph: nx.Graph, side: str) -> bool:
    """Whether the graph has just the nodes, and all the edges, of a "source" or a "target"."""
    nodes = set(found.mapping if side == "source" else found.mapping.values())
    for edit in found.edits:
        if (element := getattr(edit, side)) is None:
            continue
        if edit.kind.startswith("node"):
            nodes.add(element)
        elif not graph.has_edge(*element):
            return False
    return nodes == set(graph)


class MatchMaker:
    """Makes the `Match`es of one call, which share a copy of its graphs."""

    def __init__(
        self, graphs: Sequence[nx.Graph], others: Sequence[nx.Graph], comparison: Comparison
    ) -> None:
        self._graphs, self._others = graphs, others
        self._offset = 0 if others is graphs else len(graphs)
        self._kept = GraphSnapshots([*graphs[: self._offset], *others]), comparison.detached()
        self._deletion = comparison.deletion_costs().tolist()
        self._insertion = comparison.insertion_costs().tolist()

    def match(
        self,
        first: int,
        second: int,
        partner: Ints,
        lower: float,
        upper: float,
        estimate: float = math.nan,
    ) -> Match:
        has_estimate = not math.isnan(estimate)
        distance = max(min(estimate, upper), lower) if has_estimate else upper
        edits: Any = _UnlistedEdits(*self._kept, self._offset, first, second, partner)
        return Match(
            distance=distance,
            lower_bound=lower,
            upper_bound=upper,
            normalized=normalized(distance, self._deletion[first] + self._insertion[second]),
            estimate=estimate if has_estimate else None,
            mapping=mapping_of(self._graphs[first], self._others[second], partner),
            edits=edits,
        )


def matches_of(pairs: PairList, n_jobs: int | None, executor: Any, progress: bool) -> list[Match]:
    maker = MatchMaker(pairs.graphs, pairs.others, pairs.solver.comparison)
    answers = pairs.solve(n_jobs, executor, progress)
    maps = np.split(answers.maps, answers.map_start[1:-1])
    estimates = answers.estimate.tolist() or [math.nan] * len(pairs.first)
    columns = pairs.first.tolist(), pairs.second.tolist(), maps
    return list(
        map(maker.match, *columns, answers.lower.tolist(), answers.upper.tolist(), estimates)
    )


def normalized(distance: float, whole: float) -> float:
    """`whole` is the cost of deleting one graph and inserting the other."""
    return distance / whole if whole else (distance if distance == math.inf else 0.0)


def scaled(distances: Floats, whole: Floats) -> Floats:
    """`normalized`, for arrays."""
    return np.divide(distances, whole, np.where(distances < np.inf, 0.0, np.inf), where=whole > 0)
