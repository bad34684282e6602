"""Slow, plain implementations of the definition, which share no code with gmatch."""

import itertools
import math

import networkx as nx
import numpy as np
from scipy.optimize import Bounds, LinearConstraint, linear_sum_assignment, milp
from scipy.sparse import coo_array

ABSENT, BACKWARDS = object(), object()


class Prices:
    """The six costs as functions of attribute dicts."""

    def __init__(self, costs=None, node_label=None, edge_label=None):
        self.edge_rev = getattr(costs, "edge_rev", None)
        for element, label in ("node", node_label), ("edge", edge_label):
            for verb in "sub", "del", "ins":
                cost = getattr(costs, f"{element}_{verb}", 1)
                setattr(self, f"{element}_{verb}", self._as_function(cost, verb, label))

    @staticmethod
    def _as_function(cost, verb, label):
        if callable(cost):
            return cost
        if hasattr(cost, "metric"):  # A Distance, of one number.
            [name], mismatch = cost.attributes, Prices._as_function(cost.mismatch, verb, label)
            return lambda a, b: cost.scale * abs(a[name] - b[name]) + mismatch(a, b)

        def of(a):
            return tuple(map(a.get, label)) if isinstance(label, list) else a.get(label, ABSENT)

        if hasattr(cost, "function"):  # A BulkCost.
            return lambda *sides: np.asarray(cost.function(*([of(a)] for a in sides))).item()
        if hasattr(cost, "entries") and verb == "sub":
            return lambda a, b: cost.entries.get((of(a), of(b)), (of(a) != of(b)) and cost.default)
        if hasattr(cost, "entries"):
            return lambda a: cost.entries.get(of(a), cost.default)
        if verb == "sub":
            return lambda a, b: 0 if of(a) == of(b) else cost
        return lambda a: cost

    def bundle(self, ours, theirs):
        """The least cost of turning one list of edges into another."""
        if not ours:
            return sum(map(self.edge_ins, theirs))
        first, *rest = ours
        options = [self.edge_del(first) + self.bundle(rest, theirs)]
        for k, other in enumerate(theirs):
            turning = self.edge_rev if first.get(BACKWARDS) != other.get(BACKWARDS) else 0
            others = self.bundle(rest, theirs[:k] + theirs[k + 1 :])
            options.append(self.edge_sub(first, other) + turning + others)
        return min(options)


def edges_between(graph, u, v):
    if not graph.has_edge(u, v):
        return []
    return list(graph[u][v].values()) if graph.is_multigraph() else [graph[u][v]]


def map_cost(g, h, mapping, prices):
    assert len(set(mapping.values())) == len(mapping)
    source_of = {v: u for u, v in mapping.items()}
    terms = [prices.node_del(g.nodes[u]) for u in g if u not in mapping]
    terms += [prices.node_ins(h.nodes[v]) for v in h if v not in source_of]
    terms += [prices.node_sub(g.nodes[u], h.nodes[v]) for u, v in mapping.items()]
    if prices.edge_rev is not None and g.is_directed():
        return math.fsum(terms + arc_costs(g, h, mapping, prices))
    for u, v in set(g.edges()):
        theirs = edges_between(h, mapping.get(u), mapping.get(v))
        terms.append(prices.bundle(edges_between(g, u, v), theirs))
    for u, v in set(h.edges()):
        if not g.has_edge(source_of.get(u), source_of.get(v)):
            terms.append(prices.bundle([], edges_between(h, u, v)))
    return math.fsum(terms)


def arc_costs(g, h, mapping, prices):
    """Where an arc may be reversed, all those between two nodes are paired with one another."""
    places = {}
    for side, graph, image in (0, g, lambda u: mapping.get(u, (ABSENT, u))), (1, h, lambda v: v):
        for u, v, data in graph.edges(data=True):
            ends = image(u), image(v)
            forwards, *sides = places.setdefault(frozenset(ends), (ends, [], []))
            sides[side].append({**data, BACKWARDS: ends != forwards})
    return [prices.bundle(ours, theirs) for _, ours, theirs in places.values()]


def all_maps(g, h, pinned=None):
    pinned = pinned or {}
    held = {u: v for u, v in pinned.items() if v is not None}
    ours, theirs = [u for u in g if u not in pinned], [v for v in h if v not in pinned.values()]
    for size in range(min(len(ours), len(theirs)) + 1):
        for kept in itertools.combinations(ours, size):
            for images in itertools.permutations(theirs, size):
                yield {**held, **dict(zip(kept, images, strict=True))}


def brute_force(g, h, prices, pinned=None):
    return min(map_cost(g, h, mapping, prices) for mapping in all_maps(g, h, pinned))


def integer_program(g, h, prices):
    """The distance by HiGHS: a variable for each node pair and for each pair of bundles."""

    def saving(ours, theirs):
        return prices.bundle(ours, []) + prices.bundle([], theirs) - prices.bundle(ours, theirs)

    savings, variable, limits = [], {}, {}
    for u, v in itertools.product(g, h):
        a, b = g.nodes[u], h.nodes[v]
        if prices.node_sub(a, b) < math.inf:
            variable[u, v] = len(savings)
            loops = saving(edges_between(g, u, u), edges_between(h, v, v))
            savings.append(prices.node_del(a) + prices.node_ins(b) - prices.node_sub(a, b) + loops)
            for key in ("row", u), ("column", v):
                limits.setdefault(key, {})[variable[u, v]] = 1
    our_edges = [(u, w) for u, w in dict.fromkeys(g.edges()) if u != w]
    their_edges = [(v, x) for v, x in dict.fromkeys(h.edges()) if v != x]
    for (u, w), edge in itertools.product(our_edges, their_edges):
        for v, x in [edge] if h.is_directed() else [edge, edge[::-1]]:
            if (u, v) in variable and (w, x) in variable:
                for end in (u, v), (w, x):
                    for key in ("ours", u, w, end), ("theirs", edge, end):
                        limits.setdefault(key, {variable[end]: -1})[len(savings)] = 1
                savings.append(saving(edges_between(g, u, w), edges_between(h, v, x)))
    if not variable:
        return map_cost(g, h, {}, prices)
    entries = [(r, c, x) for r, row in enumerate(limits.values()) for c, x in row.items()]
    rows, columns, values = zip(*entries, strict=True)
    most = [key[0] in ("row", "column") for key in limits]
    solution = milp(
        -np.array(savings, float),
        constraints=LinearConstraint(coo_array((values, (rows, columns))), ub=most),
        integrality=np.arange(len(savings)) < len(variable),
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": 0},
    )
    return map_cost(g, h, dict(p for p, k in variable.items() if solution.x[k] > 0.5), prices)


def assignment_cost(matrix):
    return matrix[linear_sum_assignment(matrix)].sum()


def is_isomorphic(g, h, node_label=None, edge_label=None):
    """Whether the graphs are the same but for node ids, as far as the labels go."""
    multigraph = nx.MultiDiGraph if g.is_directed() else nx.MultiGraph

    def labels(edges):
        return sorted(repr(each.get(edge_label)) for each in edges.values())

    return nx.is_isomorphic(
        multigraph(g),
        multigraph(h),
        lambda a, b: a.get(node_label, ABSENT) == b.get(node_label, ABSENT),
        lambda a, b: labels(a) == labels(b),
    )
