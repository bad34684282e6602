"""The edit path that a node map induces, as operations that people can read and apply."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NoReturn

import networkx as nx

from gmatch.arrays import Floats
from gmatch.costs import Attributes, Distance
from gmatch.packing.comparison import Comparison
from gmatch.packing.graphs import parallel_edges
from gmatch.packing.kinds import Kinds
from gmatch.packing.maps import pair_edges
from gmatch.packing.prices import price, substitution_costs

Operation = Literal["node_sub", "node_del", "node_ins", "edge_sub", "edge_del", "edge_ins"]
_VERBS = {"sub": "substitute", "del": "delete", "ins": "insert"}
_MOST_PRICED_AT_ONCE = 250_000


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
    """Prices the nodes, or the edges. It needs no table, which large graphs may not have."""

    def __init__(self, left: Kinds, right: Kinds, lists_all: bool) -> None:
        self.left, self.right, self.lists_all = left, right, lists_all
        self._delete = self._prices(range(1, len(left.kinds)), [])[:, 0].tolist()
        self._insert = self._prices([], range(1, len(right.kinds)))[0].tolist()
        self._table = None
        is_small = 0 < (len(left.kinds) - 1) * (len(right.kinds) - 1) <= _MOST_PRICED_AT_ONCE
        if is_small and not callable(left.pricing.substitute):
            self._table = substitution_costs(left.pricing, left.kinds[1:], right.kinds[1:])
        pricing = left.pricing
        names = [] if pricing.label is None else [pricing.label]
        names += [
            n for cost in pricing.costs if isinstance(cost, Distance) for n in cost.attributes
        ]
        self.shown = None if any(map(callable, pricing.costs)) else tuple(dict.fromkeys(names))

    def _prices(self, ours: Iterable[int], theirs: Iterable[int]) -> Floats:
        kinds = [self.left.kinds[k] for k in ours], [self.right.kinds[k] for k in theirs]
        return price(self.left.pricing, *kinds)

    def _cost(self, ours: int, theirs: int) -> float:
        """Of the edit between two kinds, where 0 is nothing."""
        if not ours or not theirs:
            return self._delete[ours] + self._insert[theirs]
        if self._table is not None:
            return float(self._table[ours - 1, theirs - 1])
        kinds = [self.left.kinds[ours]], [self.right.kinds[theirs]]
        return float(substitution_costs(self.left.pricing, *kinds)[0, 0])

    def edit(
        self, source: Any, before: Attributes | None, target: Any, after: Attributes | None
    ) -> Iterator[Edit]:
        """The edit, unless it is free and changes nothing that counts."""
        ours = 0 if before is None else self.left.number(before)
        cost = self._cost(ours, 0 if after is None else self.right.number(after))
        verb = "ins" if before is None else "del" if after is None else "sub"
        if (
            cost
            or self.lists_all
            or before is None
            or after is None
            or self.left.key(before) != self.right.key(after)
        ):
            kind: Any = f"{self.left.pricing.element}_{verb}"
            old, new = (None if each is None else FrozenDict(each) for each in (before, after))
            yield Edit(kind, source, target, cost, old, new, _shown=self.shown)

    def _pair_up(self, ours: list[Attributes], theirs: list[Attributes]) -> list[int]:
        """The position in `theirs` that replaces each of `ours` at least cost, or -1."""
        if not ours or not theirs:
            return [-1] * len(ours)
        if len(ours) == len(theirs) == 1:
            a, b = self.left.number(ours[0]), self.right.number(theirs[0])
            return [0 if self._cost(a, b) <= self._delete[a] + self._insert[b] else -1]
        kinds = list(map(self.left.number, ours)), list(map(self.right.number, theirs))
        return pair_edges(self.left, self.right, *kinds)

    def bundle(self, ours: dict[Any, Attributes], theirs: dict[Any, Attributes]) -> Iterator[Edit]:
        sources, targets = list(ours), list(theirs)
        partners = self._pair_up(list(ours.values()), list(theirs.values()))
        for source, partner in zip(sources, partners, strict=True):
            target = targets[partner] if partner >= 0 else None
            yield from self.edit(source, ours[source], target, theirs.get(target))
        for position in sorted(set(range(len(targets))).difference(partners)):
            yield from self.edit(None, None, targets[position], theirs[targets[position]])


def list_edits(
    first: nx.Graph,
    second: nx.Graph,
    mapping: Mapping[Hashable, Hashable],
    comparison: Comparison,
    *,
    lists_all: bool = False,
) -> tuple[Edit, ...]:
    """The edits in an order in which they can be made: deletions, substitutions, insertions.

    `lists_all` keeps the substitutions that cost and change nothing.
    """
    left, right = comparison.left, comparison.right
    nodes = _Lister(left.node_kinds, right.node_kinds, lists_all)
    edges = _Lister(left.edge_kinds, right.edge_kinds, lists_all)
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
