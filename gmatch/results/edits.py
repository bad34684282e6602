"""The edit path that a node map induces, as operations that people can read and apply."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from typing import Any, Literal

import networkx as nx

from gmatch.inputs.costs import Attributes
from gmatch.inputs.labels import attribute_names, reads_ids
from gmatch.packing.comparison import Comparison
from gmatch.packing.graphs import all_attributes
from gmatch.packing.maps import pair_edges, pair_nodes
from gmatch.packing.pricing import Pricing
from gmatch.results.shortening import first_few, quoted, shortened
from gmatch.support.arrays import Ints
from gmatch.support.frozen import FrozenDict

Operation = Literal[
    "node_sub", "node_del", "node_ins", "edge_sub", "edge_del", "edge_ins", "edge_rev"
]
_ORDER = "edge_del", "node_del", "node_sub", "edge_sub", "edge_rev", "node_ins", "edge_ins"
_VERBS = {"sub": "substitute", "del": "delete", "ins": "insert", "rev": "reverse"}


class _Attributes(FrozenDict):
    """An edit's attributes. Kept here, the rest stays out of a table made from edits' fields."""

    #: The names that the costs read. None stands for all.
    counted: list[Hashable] | None = None
    #: For an edge, the labels of its two ends, by attribute.
    ends: tuple[Attributes, ...] = ()


@dataclass(frozen=True)
class Edit:
    """One operation of an edit path. `Match.edits` holds them, and `str` describes one.

    The description has the attributes that count, and for an edge the labels of its ends too.

    Attributes:
        kind: The name of the `Costs` field that prices it, such as "edge_del". The cost of an
            "edge_rev" includes that of any change to the arc's label.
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

    def __str__(self) -> str:
        element, verb = self.kind.split("_")
        sides = [
            described(name, attributes)
            for name, attributes in ((self.source, self.before), (self.target, self.after))
            if attributes is not None
        ]
        return f"{_VERBS[verb]} {element} {' -> '.join(sides)}: {self.cost:g}"


def described(element: Any, attributes: Attributes) -> str:
    """An edit's `source` with its `before`, or its `target` with its `after`, as one line."""
    if not (ends := getattr(attributes, "ends", ())):
        return quoted(element) + _bracketed(attributes)
    nodes = map(described, element, ends)
    return f"({', '.join([*nodes, *map(quoted, element[2:])])}){_bracketed(attributes)}"


def _bracketed(attributes: Attributes) -> str:
    counted = getattr(attributes, "counted", None)
    names = attributes if counted is None else [name for name in counted if name in attributes]
    listed = first_few(f"{name}={shortened(attributes[name])}" for name in names)
    return f" [{listed}]" if listed else ""


class EditPath(tuple[Edit, ...]):
    """Edits in order, with what else it takes to make them and to report them."""

    ends_in_multigraph = is_directed = False
    #: Whether ids are labels, so that substituting a node renames it.
    renames = False
    #: By element, the attributes that the graphs have, if the costs read none at all.
    ignored: Mapping[str, list[Hashable]] = FrozenDict()


def list_edits(
    graphs: Sequence[nx.Graph],
    comparison: Comparison,
    positions: tuple[int, int],
    partner: Ints,
    *,
    lists_all: bool = False,
) -> EditPath:
    """The edits in an order in which they can be made: deletions, substitutions, insertions.

    The two graphs were packed at `positions`. `lists_all` keeps the substitutions that cost and
    change nothing.
    """
    edits: dict[str, list[Edit]] = {kind: [] for kind in _ORDER}
    mapping = mapping_of(graphs[0], graphs[1], partner)
    our_label, their_label = (_labeller(graph, comparison.prices[0].pricing) for graph in graphs)
    for prices, pair, listed in zip(
        comparison.prices, (pair_nodes, pair_edges), (_nodes, _edges), strict=True
    ):
        pairing, pricing = pair(comparison, *positions, partner), prices.pricing
        counted = None if pricing.reads_everything else pricing.named_attributes
        is_idle = (pairing.cost == 0) & (pairing.ours >= 0) & (pairing.theirs >= 0)
        is_idle &= ~pairing.is_reversed & (not lists_all)
        is_idle[is_idle] = prices.are_alike(
            pairing.our_kinds[is_idle], pairing.their_kinds[is_idle]
        )
        ours, theirs = ([*listed(graph), (None, None)] for graph in graphs)
        columns = (column[~is_idle].tolist() for column in pairing[:4])
        for i, j, cost, is_reversed in zip(*columns, strict=True):
            (source, before), (target, after) = ours[i], theirs[j]
            if listed is _edges and i >= 0 and j >= 0 and not is_reversed:
                target = mapping[source[0]], mapping[source[1]], *target[2:]
            verb = "ins" if i < 0 else "del" if j < 0 else "rev" if is_reversed else "sub"
            kind: Any = f"{pricing.element}_{verb}"
            old, new = _frozen(before, counted), _frozen(after, counted)
            if listed is _edges and old is not None:
                old.ends = our_label(source[0]), our_label(source[1])
            if listed is _edges and new is not None:
                new.ends = their_label(target[0]), their_label(target[1])
            edits[kind].append(Edit(kind, source, target, cost, old, new))
    path = EditPath(chain.from_iterable(edits.values()))
    path.ends_in_multigraph = graphs[1].is_multigraph()
    path.is_directed = graphs[0].is_directed()
    path.renames = reads_ids(comparison.prices[0].pricing.label)
    if all(prices.pricing.reads_nothing for prices in comparison.prices):
        path.ignored = _attribute_names(graphs)
    return path


def _labeller(graph: nx.Graph, pricing: Pricing) -> Callable[[Hashable], Attributes]:
    """Gives a node's label or, if none is named, whatever else the costs read of it."""
    names = attribute_names(pricing.label) or pricing.named_attributes

    @cache
    def label(node: Hashable) -> Attributes:
        attributes = graph._node[node]
        if not names and pricing.reads_everything:
            return dict(attributes)
        return {name: attributes[name] for name in names if name in attributes}

    return label


def _frozen(attributes: Attributes | None, counted: list[Hashable] | None) -> _Attributes | None:
    if attributes is None:
        return None
    frozen = _Attributes(attributes)
    frozen.counted = counted
    return frozen


def _attribute_names(graphs: Sequence[nx.Graph]) -> dict[str, list[Hashable]]:
    return {
        element: names
        for element in ("node", "edge")
        if (names := list(dict.fromkeys(chain.from_iterable(all_attributes(graphs, element)))))
    }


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


def mapping_of(first: nx.Graph, second: nx.Graph, partner: Ints) -> FrozenDict:
    targets = list(second)
    return FrozenDict(
        (u, targets[j]) for u, j in zip(first, partner.tolist(), strict=True) if j >= 0
    )


def apply_edits(graph: nx.Graph, mapping: Mapping[Hashable, Hashable], edits: EditPath) -> nx.Graph:
    """A copy of `graph` with the edits made."""
    if edits.ends_in_multigraph and not graph.is_multigraph():
        edited = nx.MultiDiGraph(graph) if graph.is_directed() else nx.MultiGraph(graph)
    else:
        edited = graph.copy()
    node_for = {target: source for source, target in mapping.items()}
    arriving = []  # Two opposite arcs may both be reversed, so each has to make room first.
    for edit in edits:
        if edit.kind.startswith("edge") and edit.source is not None:
            # In a multigraph made from a simple graph, every edge has the key 0.
            edge = (*edit.source, 0)[: 3 if edited.is_multigraph() else 2]
        match edit.kind:
            case "edge_del":
                edited.remove_edge(*edge)
            case "edge_rev":
                edited.remove_edge(*edge)
                arriving.append(edit)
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
                arriving.append(edit)
    edited.add_edges_from(
        (node_for[edit.target[0]], node_for[edit.target[1]], dict(edit.after or {}))
        for edit in arriving
    )
    if edits.renames:
        return nx.relabel_nodes(edited, {node: target for target, node in node_for.items()})
    return edited
