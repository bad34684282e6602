"""The answer for one pair of graphs."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import networkx as nx

from gmatch.checks import check_graph
from gmatch.edits import Edit, apply_edits


@dataclass(frozen=True)
class Match:
    """A node map, its edits, and bounds with `lower_bound <= GED <= upper_bound`.

    `match` makes it, and it cannot be changed. `str` lists the edits.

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
    _needs_multigraph: bool = field(default=False, repr=False, kw_only=True)

    @property
    def exact(self) -> bool:
        """Whether the bounds meet, which proves the distance."""
        return self.lower_bound == self.upper_bound

    def apply(self, G1: nx.Graph) -> nx.Graph:
        """Make the edits on a copy of G1.

        Kept nodes keep their ids. An inserted node takes its id in G2, or `("inserted", id)`
        if that is in use. Substituted and inserted nodes and edges take G2's attributes.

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
        check_graph(G1, "G1")
        if not describes(self, G1, "source"):
            raise ValueError("apply needs the G1 that was matched, but this graph differs from it")
        return apply_edits(G1, self.mapping, self.edits, self._needs_multigraph)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "edits": self.edits}

    def __str__(self) -> str:
        proof = "exact" if self.exact else f"between {self.lower_bound:g} and {self.upper_bound:g}"
        lines = [f"distance {self.distance:g} ({proof})", *(f"  {edit}" for edit in self.edits)]
        return "\n".join(lines)


class _ListedOnUse:
    """Takes a function in place of the edits: listing them can take longer than finding them."""

    def __get__(self, found: Match | None, _owner: type) -> Any:
        if found is None:
            return self
        if callable(edits := vars(found)["edits"]):
            edits = vars(found)["edits"] = edits()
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
