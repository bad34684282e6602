"""Graphs that look like organic molecules. They make no claim to exist."""

import random

import networkx as nx

_VALENCE = {"C": 4, "N": 3, "O": 2, "S": 2, "F": 1, "Cl": 1}
_ABUNDANCE = {"C": 68, "N": 11, "O": 16, "S": 2, "F": 1.5, "Cl": 1.5}
_MOST_NEIGHBOURS = 4


def new_molecule(size: int, rng: random.Random) -> nx.Graph:
    """Grow a skeleton, double some of its bonds, then pick atoms that can hold them."""
    graph = _skeleton(size, rng)
    bonds = dict(graph.degree)
    has_double = set[int]()
    for u, v, attributes in graph.edges(data=True):
        chance = attributes.pop("doubling")
        is_free = has_double.isdisjoint((u, v)) and max(bonds[u], bonds[v]) < _MOST_NEIGHBOURS
        attributes["label"] = 2 if is_free and rng.random() < chance else 1
        if attributes["label"] == 2:
            has_double.update((u, v))
            bonds[u], bonds[v] = bonds[u] + 1, bonds[v] + 1
    for node, attributes in graph.nodes(data=True):
        atoms = [atom for atom, valence in _VALENCE.items() if valence >= bonds[node]]
        # Most of a molecule's oxygen sits at its ends.
        weights = [
            _ABUNDANCE[a] * (3 if a != "C" and graph.degree[node] == 1 else 1) for a in atoms
        ]
        attributes["label"] = rng.choices(atoms, weights)[0]
    return graph


def _skeleton(size: int, rng: random.Random) -> nx.Graph:
    graph = nx.empty_graph(1)
    while len(graph) < size:
        # The newest node always has room, and favouring recent ones makes chains.
        recent = range(max(0, len(graph) - rng.choice([1, 3, 8, size])), len(graph))
        most = _MOST_NEIGHBOURS if rng.random() < 0.15 else _MOST_NEIGHBOURS - 1
        site = rng.choice([node for node in recent if graph.degree[node] < most] or [recent[-1]])
        ring = rng.choice([5, 6, 6, 6])
        mates = [node for node in graph[site] if graph.degree[node] == 2 == graph.degree[site]]
        if rng.random() > 0.25 or len(graph) + ring > size:
            graph.add_edge(site, len(graph), doubling=0.2)
            continue
        doubling = rng.choice([0.0, 1.0, 1.0])  # Saturated, or aromatic.
        if mates and rng.random() < 0.5:
            fused = [site, *range(len(graph), len(graph) + ring - 2), rng.choice(mates)]
            nx.add_path(graph, fused, doubling=doubling)
        else:
            members = range(len(graph), len(graph) + ring)
            graph.add_edge(site, members[0], doubling=0.0)
            nx.add_cycle(graph, members, doubling=doubling)
    return graph
