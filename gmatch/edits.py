"""The edit path that a node map induces, as operations that people can read and apply."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NoReturn

import networkx as nx
import numpy as np

from gmatch.classical.stars import pair_parallel_edges
from gmatch.costs import Attributes, Distance
from gmatch.packing.comparison import Comparison
from gmatch.packing.graphs import parallel_edges
from gmatch.packing.kinds import Kinds
from gmatch.packing.tables import Prices

Operation = Literal["node_sub", "node_del", "node_ins", "edge_sub", "edge_del", "edge_ins"]
_VERBS = {"sub": "substitute", "del": "delete", "ins": "insert"}


class FrozenDict(dict[Any, Any]):
    """A dict that refuses changes. `dict(frozen)` gives an ordinary copy."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("this dict is read-only; change a copy made with dict(...)")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (dict(self),)


@dataclass(frozen=True)
class Edit:
    """One operation, of the kind that the `Costs` field of that name prices.

    `source` is the node or edge in G1 and `target` the one in G2, or None where there is none.
    An edge is `(u, v)`, or `(u, v, key)` in a multigraph. `before` and `after` are their
    attributes.
    """

    kind: Operation
    source: Any
    target: Any
    cost: float
    before: Attributes | None = field(repr=False, hash=False)
    after: Attributes | None = field(repr=False, hash=False)
    _shown: tuple[Hashable, ...] | None = field(
        default=None, repr=False, compare=False, kw_only=True
    )

    def __str__(self) -> str:
        element, verb = self.kind.split("_")
        sides = [
            f"{name!r}{self._describe(attributes)}"
            for name, attributes in ((self.source, self.before), (self.target, self.after))
            if attributes is not None
        ]
        return f"{_VERBS[verb]} {element} {' -> '.join(sides)}: {self.cost:g}"

    def _describe(self, attributes: Attributes) -> str:
        names = attributes if self._shown is None else [n for n in self._shown if n in attributes]
        listed = ", ".join(f"{name}={attributes[name]!r}" for name in names)
        return f" [{listed}]" if listed else ""


class _Lister:
    """Prices the nodes, or the edges, from the tables that the solver used."""

    def __init__(self, left: Kinds, right: Kinds, prices: Prices) -> None:
        self.left, self.right, self.prices = left, right, prices
        pricing = left.pricing
        names = [] if pricing.label is None else [pricing.label]
        names += [
            n for cost in pricing.costs if isinstance(cost, Distance) for n in cost.attributes
        ]
        self.shown = None if any(map(callable, pricing.costs)) else tuple(dict.fromkeys(names))

    def row(self, attributes: Attributes | None) -> int:
        return 0 if attributes is None else self.prices.row_of_kind[self.left.number(attributes)]

    def column(self, attributes: Attributes | None) -> int:
        return (
            0 if attributes is None else self.prices.column_of_kind[self.right.number(attributes)]
        )

    def edit(
        self, source: Any, before: Attributes | None, target: Any, after: Attributes | None
    ) -> Iterator[Edit]:
        """The edit, unless it is free and changes nothing that counts."""
        cost = float(self.prices.table.cost[self.row(before), self.column(after)])
        verb = "ins" if before is None else "del" if after is None else "sub"
        if (
            cost
            or before is None
            or after is None
            or self.left.key(before) != self.right.key(after)
        ):
            kind: Any = f"{self.left.pricing.element}_{verb}"
            old, new = (None if each is None else FrozenDict(each) for each in (before, after))
            yield Edit(kind, source, target, cost, old, new, _shown=self.shown)

    def bundle(self, ours: dict[Any, Attributes], theirs: dict[Any, Attributes]) -> Iterator[Edit]:
        """Pair parallel edges as the tables did, which list them by kind."""
        sources = sorted(ours, key=lambda edge: self.left.number(ours[edge]))
        targets = sorted(theirs, key=lambda edge: self.right.number(theirs[edge]))
        rows = np.array([self.row(ours[edge]) for edge in sources], np.int64)
        columns = np.array([self.column(theirs[edge]) for edge in targets], np.int64)
        partners = pair_parallel_edges(self.prices.table, rows, columns).tolist()
        for source, partner in zip(sources, partners, strict=True):
            target = targets[partner] if partner >= 0 else None
            yield from self.edit(source, ours[source], target, theirs.get(target))
        for position in sorted(set(range(len(targets))).difference(partners)):
            yield from self.edit(None, None, targets[position], theirs[targets[position]])


def list_edits(
    first: nx.Graph, second: nx.Graph, mapping: Mapping[Hashable, Hashable], comparison: Comparison
) -> tuple[Edit, ...]:
    """The edits in an order in which they can be made: deletions, substitutions, insertions."""
    left, right, (tables, _) = comparison.left, comparison.right, comparison.whole()
    nodes = _Lister(left.node_kinds, right.node_kinds, tables.node_kinds)
    edges = _Lister(left.edge_kinds, right.edge_kinds, tables.edge_kinds)
    source_of = {target: source for source, target in mapping.items()}
    edits: list[Edit] = []
    for u, attributes in first._node.items():
        v = mapping.get(u)
        edits += nodes.edit(u, attributes, v, second._node.get(v))
    for v, attributes in second._node.items():
        if v not in source_of:
            edits += nodes.edit(None, None, v, attributes)
    for u, v in dict.fromkeys(first.edges()):
        theirs = parallel_edges(second, mapping[u], mapping.get(v)) if u in mapping else {}
        edits += edges.bundle(parallel_edges(first, u, v), theirs)
    for u, v in dict.fromkeys(second.edges()):
        if not first.has_edge(source_of.get(u), source_of.get(v)):
            edits += edges.bundle({}, parallel_edges(second, u, v))
    order = ["edge_del", "node_del", "node_sub", "edge_sub", "node_ins", "edge_ins"]
    return tuple(sorted(edits, key=lambda edit: order.index(edit.kind)))


def apply_edits(
    graph: nx.Graph, mapping: Mapping[Hashable, Hashable], edits: Iterable[Edit], multigraph: bool
) -> nx.Graph:
    """A copy of `graph` with the edits made."""
    if multigraph and not graph.is_multigraph():
        edited = nx.MultiDiGraph(graph) if graph.is_directed() else nx.MultiGraph(graph)
    else:
        edited = graph.copy()
    node_for = {target: source for source, target in mapping.items()}
    for edit in edits:
        if edit.kind.startswith("edge") and edit.source is not None:
            # In a multigraph made from a simple graph, every edge has the key 0.
            edge = (*edit.source, 0)[: 3 if edited.is_multigraph() else 2]
        match edit.kind:
            case "edge_del":
                edited.remove_edge(*edge)
            case "node_del":
                edited.remove_node(edit.source)
            case "node_sub" | "edge_sub":
                is_node = edit.kind == "node_sub"
                attributes = edited.nodes[edit.source] if is_node else edited.edges[edge]
                attributes.clear()
                attributes.update(edit.after)
            case "node_ins":
                node = edit.target
                while node in edited:
                    node = ("inserted", node)
                node_for[edit.target] = node
                edited.add_nodes_from([(node, dict(edit.after or {}))])
            case "edge_ins":
                u, v = node_for[edit.target[0]], node_for[edit.target[1]]
                edited.add_edges_from([(u, v, dict(edit.after or {}))])
    return edited
