"""The matcher "belief", which reads gains."""

import itertools

import networkx as nx
import numpy as np
import pytest
import torch

import gmatch
from gmatch import Costs, generate
from gmatch.learned import train
from gmatch.learned.inputs.gains import gains_of
from gmatch.learned.matchers.propagation import Arcs, Messages
from gmatch.learned.plans.running import RunningSinkhorn
from gmatch.learned.sinkhorn import Blocks
from gmatch.packing.comparison import Comparison
from tests.learned.samples import (
    COSTS,
    KINDS,
    LABELS,
    graph_pairs,
    labelled,
    molecule,
    trained,
)

NAMED = {"node_label": "label", "edge_label": "label"}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("costs", COSTS)
def test_the_gains_price_a_map_as_its_edits_do(kind, costs):
    graphs = [molecule(size, size, kind) for size in (4, 7, 6, 6)]
    graphs[1].add_edge("n0", "n0", bond=1, length=1.0)
    first, second = np.array(list(itertools.permutations(range(4), 2))).T
    gains = gains_of(Comparison.of(graphs, graphs, "atom", "bond", costs).parts(first, second))
    matching, expected = torch.zeros_like(gains.nodes.substitute), []
    for row, (a, b) in enumerate(zip(first, second, strict=True)):
        found = gmatch.match(graphs[a], graphs[b], "bipartite", costs=costs, **LABELS)
        expected.append(found.upper_bound)
        for u, v in found.mapping.items():
            place = list(graphs[a]).index(u), list(graphs[b]).index(v)
            matching[row][place[::-1] if gains.turned[row] else place] = 1
    sizes = torch.tensor(
        [sorted([len(graphs[a]), len(graphs[b])]) for a, b in zip(first, second, strict=True)]
    )
    running = RunningSinkhorn(gains.nodes, *sizes.T, 1)
    plan = running.feasible(Blocks(matching, None, None))
    gain = running.node_gain(plan) + Arcs(gains).gain(matching)
    np.testing.assert_allclose(gains.base - gains.unit * gain, expected, atol=1e-4)


@pytest.mark.parametrize("matcher", ["belief", "unrolled"])
def test_training_on_sets_with_different_costs(matcher):
    graphs = labelled(6).graphs
    other = gmatch.label_pairs(graphs, costs=COSTS[2], node_label="atom")
    model = train([labelled(6), other], matcher=matcher, validation=other, epochs=2)
    assert (model.node_label, model.edge_label, model.costs) == ("atom", None, Costs())
    found = model.predict(graph_pairs(other), costs=COSTS[2])
    np.testing.assert_allclose(found, other.upper, atol=1.5)


def test_it_is_never_worse_than_bipartite(monkeypatch):
    def nothing(_plan, n, _m):
        return np.full(int(n.sum()), -1)

    monkeypatch.setattr("gmatch.learned.inference.round_plans", nothing)
    pair = molecule(12, 1), molecule(14, 2)
    found = gmatch.match(*pair, "learned", model=trained("belief"))
    assert found.mapping == gmatch.match(*pair, "bipartite", **LABELS).mapping != {}


def test_a_timeout_drops_starts_and_rounds(monkeypatch):
    rounds, send = [], Messages.send
    monkeypatch.setattr(Messages, "send", lambda *arguments: rounds.append(1) or send(*arguments))
    G1, G2 = generate.molecules(2, 150, seed=1007)
    options = {"model": trained("belief"), "starts": 4, **NAMED}
    gmatch.match(G1, G2, "learned", **options)
    assert len(rounds) == 4 * 16
    rounds.clear()
    monkeypatch.setattr("gmatch.solving.scheduler.TICK", 0)  # Late from the very start.
    found = gmatch.match(G1, G2, "learned", timeout=0, **options)
    assert len(rounds) == 1
    assert found.lower_bound <= found.distance <= found.upper_bound
    assert nx.faster_could_be_isomorphic(found.apply(G1), G2)
