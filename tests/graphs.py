"""Seeded graphs and costs for the tests."""

import dataclasses
import itertools
import math
import random

import networkx as nx

import gmatch

LABELS = {"node_label": "label", "edge_label": "label"}
CLASSES = [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]


def random_graph(rng, size, kind=nx.Graph, edges=None, loops=True, alphabet="abc"):
    graph = kind()
    for node in rng.sample(range(3 * size), size):
        graph.add_node(node, label=rng.choice(alphabet), x=rng.random())
    nodes = list(graph)
    for _ in range(rng.randint(0, 2 * size) if edges is None else edges):
        u, v = rng.choice(nodes), rng.choice(nodes)
        if loops or u != v:
            graph.add_edge(u, v, label=rng.choice(alphabet[:2]), x=rng.random())
    return graph


def molecule(rng, size):
    """A tree of low degree with a few rings."""
    graph = nx.Graph()
    for node in range(size):
        graph.add_node(node, label=rng.choice("CCCCCNO"))
        if node:
            graph.add_edge(node, rng.randrange(max(0, node - 3), node), label=rng.choice([1, 1, 2]))
        if node > 5 and rng.random() < 0.15:
            graph.add_edge(node, node - 5, label=1)
    return graph


def molecules(seed, count, smallest, largest):
    rng = random.Random(seed)
    return [molecule(rng, rng.randint(smallest, largest)) for _ in range(count)]


def shuffled(graph, rng):
    """A copy with other ids, in another order."""
    nodes, edges = list(graph.nodes(data=True)), list(graph.edges(data=True))
    rng.shuffle(nodes)
    rng.shuffle(edges)
    name = {node: f"n{position}" for position, (node, _) in enumerate(nodes)}
    copy = type(graph)()
    copy.add_nodes_from((name[node], data) for node, data in nodes)
    copy.add_edges_from((name[u], name[v], data) for u, v, data in edges)
    return copy


def random_costs(rng):
    """Unit, whole, decimal, irrational or computed costs; rarely metric or symmetric."""
    style = rng.randrange(5)
    if style == 0:
        return gmatch.Costs()
    draw = [None, lambda: rng.randint(0, 5), lambda: rng.randint(0, 30) / 10][min(style, 2)]
    values = [draw() if style < 3 else 3 * rng.random() for _ in range(6)]
    for substitution in 0, 3:
        if rng.random() < 0.15:
            values[substitution] = math.inf
    if style == 4:
        values[0] = lambda a, b: math.inf if a["x"] > 4 * b["x"] else 3 * abs(a["x"] - b["x"])
        values[3] = lambda a, b: 2 * a["x"] * (a["label"] != b["label"])
        values[rng.choice([1, 2, 4, 5])] = lambda a: 2 * a["x"]
    return gmatch.Costs(*values)


def random_problem(seed, smallest=0, largest=5):
    """Two graphs of one random class, and the options to compare them with."""
    rng = random.Random(seed)
    directed = rng.random() < 0.5
    alphabet = rng.choice(["a", "ab", "abc"])
    g, h = (
        random_graph(
            rng, rng.randint(smallest, largest), rng.choice(CLASSES[directed::2]), alphabet=alphabet
        )
        for _ in range(2)
    )
    return g, h, {**LABELS, "costs": random_costs(rng)}


def varied_problem(seed, smallest=0, largest=4, directed=None):
    """Like `random_problem`, with lists of labels, tables, bulk costs and reversals too."""
    rng = random.Random(seed)
    directed = rng.random() < 0.6 if directed is None else directed
    g, h = (
        random_graph(rng, rng.randint(smallest, largest), rng.choice(CLASSES[directed::2]))
        for _ in range(2)
    )
    for attributes in (
        a for graph in (g, h) for e in (graph.nodes, graph.edges) for a in e.values()
    ):
        attributes["mark"] = rng.choice("ab")
    fields, options = dataclasses.asdict(random_costs(rng)), {}
    for element in "node", "edge":
        is_list = rng.random() < 0.3
        options[f"{element}_label"] = ["label", "mark"] if is_list else "label"
        labels = list(itertools.product("abc", "ab")) if is_list else list("abc")
        for verb in "sub", "del", "ins":
            keys = list(itertools.product(labels, labels)) if verb == "sub" else labels
            choices = [0, 0.3, 1, 2.5, *[math.inf] * (verb == "sub")]
            costs = {key: rng.choice(choices) for key in keys}
            listed = {key: costs[key] for key in rng.sample(keys, len(keys) // 2)}
            styles = gmatch.CostTable(listed, rng.choice(choices)), gmatch.BulkCost(_in_bulk(costs))
            name = f"{element}_{verb}"
            fields[name] = rng.choice([*styles, fields[name], fields[name]])
    fields["edge_rev"] = rng.choice([None, 0, 0.25, 1, 3 * rng.random()])
    return g, h, {**options, "costs": gmatch.Costs(**fields)}


def _in_bulk(costs):
    def function(ours, theirs=None):
        return [costs[a] if theirs is None else [costs[a, b] for b in theirs] for a in ours]

    return function


def random_pins(rng, g, h):
    """Up to two pairs, and perhaps deletions."""
    images = [*rng.sample(list(h), min(len(h), rng.randint(0, 2))), *[None] * rng.randint(0, 2)]
    return dict(zip(rng.sample(list(g), len(g)), images, strict=False))
