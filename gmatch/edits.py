"""The edit path that a node map induces, as operations that people can read and apply."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Literal, NoReturn

import networkx as nx

from gmatch.arrays import Ints
from gmatch.costs import Attributes, Distance
from gmatch.packing.comparison import Comparison
from gmatch.packing.kinds import Pricing
from gmatch.packing.maps import pair_edges, pair_nodes

Operation = Literal["node_sub", "node_del", "node_ins", "edge_sub", "edge_del", "edge_ins"]
_ORDER = "edge_del", "node_del", "node_sub", "edge_sub", "node_ins", "edge_ins"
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
    """One operation of an edit path. `Match.edits` holds them, and `str` describes one.

    Attributes:
        kind: The name of the `Costs` field that prices it, such as "edge_del".
        source, target: The node or edge in G1 and the one in G2, or None where there is none.
            An edge is `(u, v)`, or `(u, v, key)` in a multigraph.
        cost: What it adds to the path's cost.
        before, after: The attributes of `source` and of `target`, read-only, or None.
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


def list_edits(
    graphs: Sequence[nx.Graph],
    comparison: Comparison,
    positions: tuple[int, int],
    partner: Ints,
    *,
    lists_all: bool = False,
) -> tuple[Edit, ...]:
    """The edits in an order in which they can be made: deletions, substitutions, insertions.

    The two graphs were packed at `positions`. `lists_all` keeps the substitutions that cost and
    change nothing.
    """
    edits: dict[str, list[Edit]] = {kind: [] for kind in _ORDER}
    mapping = mapping_of(graphs[0], graphs[1], partner)
    for prices, pair, listed in zip(
        comparison.prices, (pair_nodes, pair_edges), (_nodes, _edges), strict=True
    ):
        pairing, shown = pair(comparison, *positions, partner), _counted_names(prices.pricing)
        is_idle = (
            (pairing.cost == 0) & (pairing.ours >= 0) & (pairing.theirs >= 0) & (not lists_all)
        )
        is_idle[is_idle] = prices.are_alike(
            pairing.our_kinds[is_idle], pairing.their_kinds[is_idle]
        )
        ours, theirs = ([*listed(graph), (None, None)] for graph in graphs)
        for i, j, cost in zip(*(column[~is_idle].tolist() for column in pairing[:3]), strict=True):
            (source, before), (target, after) = ours[i], theirs[j]
            if listed is _edges and i >= 0 and j >= 0:
                target = mapping[source[0]], mapping[source[1]], *target[2:]
            kind: Any = f"{prices.pricing.element}_{'ins' if i < 0 else 'del' if j < 0 else 'sub'}"
            old, new = (None if each is None else FrozenDict(each) for each in (before, after))
            edits[kind].append(Edit(kind, source, target, cost, old, new, _shown=shown))
    return tuple(chain.from_iterable(edits.values()))


def _nodes(graph: nx.Graph) -> Iterable[tuple[Any, Attributes]]:
    return graph._node.items()


def _edges(graph: nx.Graph) -> Iterator[tuple[Any, Attributes]]:
    """In the order of packing."""
    done: set[Hashable] = set()
    for u in graph._node:
        for v, edges in graph._adj[u].items():
            if v in done:
                continue
            if graph.is_multigraph():
                yield from (((u, v, key), attributes) for key, attributes in edges.items())
            else:
                yield (u, v), edges
        if not graph.is_directed():
            done.add(u)


def _counted_names(pricing: Pricing) -> tuple[Hashable, ...] | None:
    """The attributes that the costs read. None stands for all."""
    names = [] if pricing.label is None else [pricing.label]
    names += [n for cost in pricing.costs if isinstance(cost, Distance) for n in cost.attributes]
    return None if any(map(callable, pricing.costs)) else tuple(dict.fromkeys(names))


def mapping_of(first: nx.Graph, second: nx.Graph, partner: Ints) -> FrozenDict:
    targets = list(second)
    return FrozenDict(
        (u, targets[j]) for u, j in zip(first, partner.tolist(), strict=True) if j >= 0
    )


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
