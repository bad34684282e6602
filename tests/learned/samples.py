"""Small seeded graphs and labels for the tests of the learned half."""

import functools

import networkx as nx
import numpy as np

import gmatch
from gmatch import Costs, Distance
from gmatch.learned import train

LABELS = {"node_label": "atom", "edge_label": "bond"}
KINDS = [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]
COSTS = [
    Costs(),
    Costs(0.5, 2, 1, 3, 0.25, 1),
    Costs(Distance("xy"), edge_sub=Distance("length")),
    Costs(node_sub=lambda a, b: 1.5 * (a["atom"] < b["atom"])),
]


def molecule(size, seed, kind=nx.Graph):
    """A random tree with a ring or two, labels, coordinates and weights."""
    rng = np.random.default_rng(seed)
    graph = kind()
    for node in range(size):
        atom = str(rng.choice(["C", "C", "N", "O"]))
        graph.add_node(f"n{node}", atom=atom, xy=rng.random(2).tolist())
    ends = [(int(rng.integers(node)), node) for node in range(1, size)]
    ends += [rng.choice(size, 2, replace=False) for _ in range(size // 3)]
    for u, v in ends:
        graph.add_edge(f"n{u}", f"n{v}", bond=int(rng.integers(1, 3)), length=0.5 + rng.random())
    return graph


def molecules(count, seed=0, kind=nx.Graph):
    return [molecule(2 + index % 6, [seed, index], kind) for index in range(count)]


def shuffled(graph, seed=0):
    """The same graph, with other ids and in another order."""
    rng = np.random.default_rng(seed)
    nodes, edges = list(graph), list(graph.edges(data=True))
    copy = type(graph)()
    for index in rng.permutation(len(nodes)):
        copy.add_node(("copy", nodes[index]), **graph.nodes[nodes[index]])
    for index in rng.permutation(len(edges)):
        u, v, attributes = edges[index]
        copy.add_edge(("copy", u), ("copy", v), **attributes)
    return copy


@functools.cache
def labelled(count=12, seed=0):
    return gmatch.label_pairs(molecules(count, seed), method="exact", **LABELS)


@functools.cache
def trained(matcher="gdn"):
    """Barely trained, for properties that hold at any weights."""
    return train(labelled(), matcher=matcher, epochs=2, batch_size=32, device="cpu")


def graph_pairs(labels):
    return [
        (labels.graphs[a], labels.graphs[b])
        for a, b in zip(labels.first, labels.second, strict=True)
    ]
