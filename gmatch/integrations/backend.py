"""The NetworkX backend "gmatch". The functions have NetworkX's signatures and meanings."""

from collections.abc import Callable, Iterator
from typing import Any

import networkx as nx

from gmatch.costs import Costs
from gmatch.integrations.edit_paths import EdgePath, NodePath, PathSearch

Callback = Callable[..., Any] | None

_EXPECTED_FAILURES = {
    "test_symmetry_with_custom_matching": "in gmatch a loop cannot stand in for an edge",
    "test_graph_edit_distance_roots_and_timeout": "gmatch has an answer however short the timeout",
}


def convert_from_nx(graph: nx.Graph, *_args: Any, **_options: Any) -> nx.Graph:
    """The graph itself: it keeps all that the callbacks read, and it cannot go stale."""
    return graph


def convert_to_nx(result: Any, *, name: str | None = None) -> Any:
    return result


def on_start_tests(items: list[Any]) -> None:
    import pytest

    for item in items:
        if item.name in _EXPECTED_FAILURES:
            item.add_marker(pytest.mark.xfail(reason=_EXPECTED_FAILURES[item.name]))


def _search(
    G1: nx.Graph,
    G2: nx.Graph,
    callbacks: tuple[Callback, ...],
    upper_bound: float | None,
    roots: Any = None,
    timeout: float | None = None,
) -> PathSearch:
    for graph in G1, G2:  # NetworkX would warn on every use of its cached "conversion".
        (getattr(graph, "__networkx_cache__", None) or {}).get("backends", {}).pop("gmatch", None)
    pinned = {}
    if roots:
        u, v = roots
        if u not in G1 or v not in G2:
            raise nx.NodeNotFound("Root node not in graph.")
        pinned = {u: v}
    if timeout is not None and timeout <= 0:
        raise nx.NetworkXError("Timeout value must be greater than 0")

    def substitution(cost: Callback, matches: Callback) -> Any:
        if cost is None and matches is not None:
            return lambda a, b: 0 if matches(a, b) else 1
        return cost or 0

    node_match, edge_match, node_sub, node_del, node_ins, edge_sub, edge_del, edge_ins = callbacks
    nodes = substitution(node_sub, node_match), node_del or 1, node_ins or 1
    edges = substitution(edge_sub, edge_match), edge_del or 1, edge_ins or 1
    return PathSearch(G1, G2, Costs(*nodes, *edges), pinned, upper_bound, timeout)


def graph_edit_distance(
    G1: nx.Graph,
    G2: nx.Graph,
    node_match: Callback = None,
    edge_match: Callback = None,
    node_subst_cost: Callback = None,
    node_del_cost: Callback = None,
    node_ins_cost: Callback = None,
    edge_subst_cost: Callback = None,
    edge_del_cost: Callback = None,
    edge_ins_cost: Callback = None,
    roots: Any = None,
    upper_bound: float | None = None,
    timeout: float | None = None,
) -> float | None:
    costs = node_subst_cost, node_del_cost, node_ins_cost, edge_subst_cost, edge_del_cost
    callbacks = node_match, edge_match, *costs, edge_ins_cost
    best = _search(G1, G2, callbacks, upper_bound, roots, timeout).best()
    return None if best is None else best.upper_bound


def optimize_edit_paths(
    G1: nx.Graph,
    G2: nx.Graph,
    node_match: Callback = None,
    edge_match: Callback = None,
    node_subst_cost: Callback = None,
    node_del_cost: Callback = None,
    node_ins_cost: Callback = None,
    edge_subst_cost: Callback = None,
    edge_del_cost: Callback = None,
    edge_ins_cost: Callback = None,
    upper_bound: float | None = None,
    strictly_decreasing: bool = True,
    roots: Any = None,
    timeout: float | None = None,
) -> Iterator[tuple[NodePath, EdgePath, float]]:
    costs = node_subst_cost, node_del_cost, node_ins_cost, edge_subst_cost, edge_del_cost
    callbacks = node_match, edge_match, *costs, edge_ins_cost
    search = _search(G1, G2, callbacks, upper_bound, roots, timeout)
    return search.paths(all_optimal=not strictly_decreasing)


def optimize_graph_edit_distance(
    G1: nx.Graph, G2: nx.Graph, *callbacks: Any, **options: Any
) -> Iterator[float]:
    return (cost for _, _, cost in optimize_edit_paths(G1, G2, *callbacks, **options))


def optimal_edit_paths(
    G1: nx.Graph, G2: nx.Graph, *callbacks: Any, **options: Any
) -> tuple[list[tuple[NodePath, EdgePath]], float | None]:
    options["strictly_decreasing"] = False
    found = list(optimize_edit_paths(G1, G2, *callbacks, **options))
    least = found[-1][2] if found else None
    return [(nodes, edges) for nodes, edges, cost in found if cost == least], least
