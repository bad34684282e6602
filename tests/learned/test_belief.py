"""The matcher that reads gains, and the model that ships with it."""

import itertools

import networkx as nx
import numpy as np
import pytest
import torch

import gmatch
from gmatch import Costs, Distance, generate
from gmatch.learned import Classes, evaluate, load, shipped_model, train
from gmatch.learned.inputs.gains import pair_gains
from gmatch.learned.loading import SHIPPED_PATH
from gmatch.learned.matchers.propagation import Arcs, Messages
from gmatch.learned.plans.running import RunningSinkhorn
from gmatch.learned.sinkhorn import Blocks
from gmatch.packing.comparison import Comparison
from tests.learned.samples import LABELS, graph_pairs, labelled, molecule, shuffled, trained

NAMED = {"node_label": "label", "edge_label": "label"}
KINDS = [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]
COSTS = [
    Costs(),
    Costs(0.5, 2, 1, 3, 0.25, 1),
    Costs(Distance("xy"), edge_sub=Distance("length")),
    Costs(node_sub=lambda a, b: 1.5 * (a["atom"] < b["atom"])),
]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("costs", COSTS)
def test_the_gains_price_a_map_as_its_edits_do(kind, costs):
    graphs = [molecule(size, size, kind) for size in (4, 7, 6, 6)]
    graphs[1].add_edge("n0", "n0", bond=1, length=1.0)
    first, second = np.array(list(itertools.permutations(range(4), 2))).T
    gains = pair_gains(Comparison.of(graphs, graphs, "atom", "bond", costs), first, second)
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


def test_the_weights_are_small_and_hold_no_vocabulary():
    assert SHIPPED_PATH.stat().st_size < 2_000_000
    model = shipped_model()
    assert (model.node_label, model.edge_label, model.costs) == (None, None, Costs())
    a, b = generate.molecules(2, 12, seed=1001)
    before = gmatch.match(a, b, "learned", **NAMED)
    for graph in (a, b):
        for attributes in graph.nodes.values():
            attributes["label"] = ("renamed", attributes["label"])
    assert gmatch.match(a, b, "learned", **NAMED).estimate == pytest.approx(before.estimate)


@pytest.mark.parametrize(
    "costs", [Costs(), Costs(4, 2, 2, 0.5, 0.5, 0.5), Costs(100, 100, 100), Costs(np.inf, 1, 3)]
)
def test_the_shipped_model_is_close_on_new_graphs(costs):
    graphs = generate.molecules(40, (10, 16), seed=1002)
    labels = gmatch.label_pairs(graphs, np.arange(40).reshape(-1, 2), costs=costs, **NAMED)
    assert labels.exact.all()
    assert evaluate(shipped_model(), labels).mae < 1.2
    assert evaluate("learned", labels).optimal_maps > 0.6


@pytest.mark.parametrize("factor", [1e-6, 3, 1e9])
def test_scaling_the_costs_scales_the_estimate(factor):
    pair = [generate.molecules(2, 12, seed=1003)]
    scaled = shipped_model().predict(pair, costs=Costs(*[factor] * 6), **NAMED)
    assert scaled / factor == pytest.approx(shipped_model().predict(pair, **NAMED), rel=1e-3)


@pytest.mark.parametrize(
    "graph",
    [
        nx.cycle_graph(40),
        nx.grid_2d_graph(6, 7),
        nx.random_regular_graph(3, 30, seed=0),
        nx.star_graph(60),
        nx.complete_graph(20),
        nx.gn_graph(30, seed=0),
        nx.empty_graph(3),
        nx.Graph(),
    ],
    ids=str,
)
def test_a_shuffled_copy_is_at_zero(graph):
    found = gmatch.match(graph, shuffled(graph), "learned")
    assert (found.distance, found.exact, found.edits) == (0, True, ())


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("costs", [*COSTS, Costs(1, 1, 1, 0, 0, 0), Costs(*[0] * 6)])
def test_bounds_hold_for_every_class_and_cost_with_pins(kind, costs):
    a, b = molecule(6, 1, kind), molecule(8, 2, kind)
    for pinned in None, {"n0": "n5", "n3": "n1"}:
        options = {"costs": costs, "pinned": pinned, **LABELS}
        found, true = gmatch.match(a, b, "learned", **options), gmatch.ged(a, b, "exact", **options)
        assert found.lower_bound - 1e-9 <= true <= found.upper_bound + 1e-9
        assert found.estimate == pytest.approx(true, abs=0.25 * true + 0.5)
        assert (pinned or {}).items() <= found.mapping.items()
        assert sum(edit.cost for edit in found.edits) == pytest.approx(found.upper_bound)


@pytest.mark.parametrize("matcher", [None, "gdn"])
def test_more_starts_and_refining_only_help(matcher):
    options = {"model": matcher and trained(matcher), **LABELS}
    pairs = [(molecule(18, seed), molecule(20, -seed % 99)) for seed in range(1, 9)]

    def costs(**more):
        return np.array([gmatch.match(*p, "learned", **options, **more).upper_bound for p in pairs])

    one, many, refined = costs(starts=1), costs(starts=8), costs(starts=8, refine=True)
    assert (many <= one).all()
    assert many.sum() < one.sum()
    assert (refined <= many).all()
    assert refined.sum() <= sum(gmatch.ged(*pair, "exact", **LABELS) for pair in pairs) + 4
    assert (costs(starts=8, refine=True, timeout=60) == refined).all()


def test_pairwise_is_symmetric_and_the_same_on_any_number_of_threads():
    graphs = [molecule(size, seed) for size in (5, 9, 12) for seed in range(3)]
    one, two = (gmatch.pairwise(graphs, method="learned", n_jobs=n, **LABELS) for n in (1, 2))
    np.testing.assert_array_equal(one, two)
    both_ways = gmatch.pairwise(graphs, list(graphs), method="learned", **LABELS)
    np.testing.assert_allclose(both_ways, one, atol=0.02)


def test_fine_tuning_learns_and_leaves_the_base_alone(tmp_path):
    graphs = generate.random_graphs(12, 9, mean_degree=5, seed=1004)
    truth = gmatch.label_pairs(graphs, **NAMED)
    pairs = np.stack([truth.first, truth.second], 1)
    labels = gmatch.PairSet.from_distances(graphs, pairs, truth.upper + 3, **NAMED)
    base = shipped_model()
    before = evaluate(base, labels).mae
    train(labels, base=base, loss="huber", epochs=6, learning_rate=0.05).save(tmp_path / "tuned")
    assert evaluate(load(tmp_path / "tuned"), labels).mae < before / 2
    assert load(tmp_path / "tuned").node_label == "label"
    assert evaluate(base, labels).mae == before


def test_any_model_can_be_fine_tuned():
    tuned = train(labelled(), base=trained(), epochs=10)
    assert evaluate(tuned, labelled()).mae < evaluate(trained(), labelled()).mae
    with pytest.raises(ValueError, match="keeps its own parts, so encoder"):
        train(labelled(), base=trained(), encoder="gine")


def test_training_on_sets_with_different_costs():
    graphs = labelled(6).graphs
    other = gmatch.label_pairs(graphs, costs=COSTS[2], node_label="atom")
    model = train([labelled(6), other], matcher="belief", validation=other, epochs=2)
    assert (model.node_label, model.edge_label, model.costs) == ("atom", None, Costs())
    found = model.predict(graph_pairs(other), costs=COSTS[2])
    np.testing.assert_allclose(found, other.upper, atol=1.5)


def test_what_does_not_suit_is_named():
    a, b = molecule(3, 0), molecule(4, 0)
    for options, error, message in [
        ({"method": "local", "starts": 2}, ValueError, "starts is for method='learned'"),
        ({"method": "exact", "refine": True}, ValueError, "refine is for method='learned'"),
        ({"starts": 0}, ValueError, "starts must be 1 or more"),
        ({"starts": 10**9}, ValueError, "at most 1,000"),
        ({"refine": "yes"}, TypeError, "True or False"),
        ({"starts": 2, "model": trained("gmn")}, ValueError, "soft matching"),
        ({"node_label": "atmo"}, ValueError, "no node has the attribute 'atmo'"),
    ]:
        with pytest.raises(error, match=message):
            gmatch.ged(a, b, **{"method": "learned", **options})
    with pytest.raises(ValueError, match="limit is 2,000 edges"):
        gmatch.ged(a, nx.complete_graph(100), "learned")
    with pytest.raises(ValueError, match='only the matcher "belief"'):
        train([labelled(), labelled()])
    with pytest.raises(ValueError, match="only through the costs"):
        train(labelled(), matcher="belief", node_features="xy")
    with pytest.raises(TypeError, match="needs a PairSet"):
        train(Classes([a, b, a], [0, 1, 0]), matcher="belief")


def test_fine_tuning_never_returns_worse_than_its_base(tmp_path):
    labels = gmatch.label_pairs(generate.molecules(5, (5, 7), seed=1005), **NAMED)
    shipped_model().save(tmp_path / "base")
    ruined = train(labels, base=tmp_path / "base", validation=labels, learning_rate=3)
    assert evaluate(ruined, labels).mae == evaluate(shipped_model(), labels).mae


@pytest.mark.parametrize(
    "graph", [nx.les_miserables_graph(), nx.gnp_random_graph(25, 0.5, seed=1)], ids=str
)
def test_dense_near_copies_are_matched(graph):
    [copy] = generate.edited_copies([graph], 0)
    copy.remove_edge(*next(iter(copy.edges)))
    assert gmatch.match(graph, copy, "learned").upper_bound == 1


def test_it_is_never_worse_than_bipartite(monkeypatch):
    def nothing(_plan, n, _m):
        return np.full(int(n.sum()), -1)

    monkeypatch.setattr("gmatch.learned.inference.round_plans", nothing)
    pair = molecule(12, 1), molecule(14, 2)
    found = gmatch.match(*pair, "learned", model=trained("belief"))
    assert found.mapping == gmatch.match(*pair, "bipartite", **LABELS).mapping != {}


def test_double_precision_as_torchs_default():
    pair = generate.molecules(2, 8, seed=1006)
    expected = shipped_model().predict([pair])
    torch.set_default_dtype(torch.float64)
    try:
        assert shipped_model().predict([pair]) == pytest.approx(expected, rel=1e-3)
    finally:
        torch.set_default_dtype(torch.float32)


def test_a_timeout_drops_starts_and_rounds(monkeypatch):
    rounds, send = [], Messages.send
    monkeypatch.setattr(Messages, "send", lambda *arguments: rounds.append(1) or send(*arguments))
    G1, G2 = generate.molecules(2, 150, seed=1007)
    options = {"model": shipped_model(), "starts": 4}
    gmatch.match(G1, G2, "learned", **options)
    assert len(rounds) == 4 * 16
    rounds.clear()
    monkeypatch.setattr("gmatch.solving.scheduler.TICK", 0)  # Late from the very start.
    found = gmatch.match(G1, G2, "learned", timeout=0, **options)
    assert len(rounds) == 1
    assert found.lower_bound <= found.distance <= found.upper_bound
    assert nx.faster_could_be_isomorphic(found.apply(G1), G2)
