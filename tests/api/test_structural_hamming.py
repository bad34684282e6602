"""The manual's recipe for the structural Hamming distance, against a direct count."""

import itertools
import math
import random

import networkx as nx
import pytest

import gmatch


def random_dag(size, rng):
    order = rng.sample(range(size), size)
    dag = nx.empty_graph(order, nx.DiGraph)
    dag.add_edges_from(arc for arc in itertools.combinations(order, 2) if rng.random() < 3 / size)
    return dag


def differing_pairs(G1, G2):
    return len({frozenset(arc) for arc in set(G1.edges) ^ set(G2.edges)})


@pytest.mark.parametrize("size", [4, 8, 30])
def test_the_recipe_counts_missing_extra_and_reversed_arcs(size):
    rng = random.Random(size)
    guesses, truths = ([random_dag(size, rng) for _ in range(20)] for _ in range(2))
    costs = gmatch.Costs(node_sub=math.inf, edge_rev=1)
    found = gmatch.paired(guesses, truths, node_label=gmatch.ID, costs=costs)
    assert found.tolist() == list(map(differing_pairs, guesses, truths))
