import random

import networkx as nx
import numpy as np
import pytest
import torch
from scipy.optimize import linear_sum_assignment

import gmatch
from gmatch.learned import Correspondence, TrueMatches, load, shipped_model, train
from gmatch.learned.plans.sparse import nearest_candidates, sparse_sinkhorn


def noisy_pair(size, rng, strays=0):
    """Nodes carry a point and a noise. The first `strays` lie far off, and have no partner."""
    shape = nx.gnm_random_graph(size, 2 * size, seed=rng)
    points = {u: np.array([rng.gauss(0, 1) for _ in range(4)]) + 6 * (u < strays) for u in shape}
    views = []
    for nodes in list(shape), rng.sample(range(strays, size), size - strays):
        name = {u: (len(views), u) for u in nodes}
        view = nx.Graph()
        for u in nodes:
            view.add_node(name[u], point=points[u] + rng.gauss(0, 0.02), noise=rng.gauss(0, 1))
        view.add_edges_from((name[u], name[v]) for u, v in shape.subgraph(nodes).edges)
        views.append(view)
    return *views, {(0, u): (1, u) for u in range(strays, size)}


FEATURES = {"node_features": ["point", "noise"]}


@pytest.fixture(scope="module", params=["gdn", "consensus"])
def model(request):
    rng = random.Random(0)
    labels = TrueMatches(
        [noisy_pair(rng.randint(6, 10), rng, rng.randint(0, 2)) for _ in range(160)]
    )
    options = {"rounds": 2} if request.param == "consensus" else {}
    budget = {"epochs": 8, "batch_size": 16, "learning_rate": 0.02}
    return train(labels, matcher=request.param, matcher_options=options, **FEATURES, **budget)


def test_new_pairs_are_matched_and_strays_deleted(model):
    rng, hits, deleted = random.Random(1), [], []
    for _ in range(10):
        G1, G2, truth = noisy_pair(9, rng, strays=2)
        soft = model.correspondence(G1, G2)
        hits.append(soft.hits(truth))
        deleted.append(soft.deleted)
        assert len(set(soft.mapping.values())) == len(soft.mapping)
    assert np.mean(hits) > 0.9
    assert np.mean(deleted, 0)[:2].min() > 0.7 > 0.3 > np.mean(deleted, 0)[2:].max()


def test_each_node_goes_somewhere(model):
    G1, G2, _ = noisy_pair(8, random.Random(2), strays=1)
    soft = model.correspondence(G1, G2)
    assert (soft.rows, soft.columns) == (list(G1), list(G2))
    assert soft.probabilities.sum(1) + soft.deleted == pytest.approx(1)
    assert soft.probabilities.sum(0) + soft.inserted == pytest.approx(1, abs=0.25)


def test_an_empty_graph_leaves_only_deletions(model):
    soft = model.correspondence(noisy_pair(5, random.Random(2))[0], nx.Graph())
    assert (soft.mapping, soft.deleted.tolist(), soft.probabilities.shape) == ({}, [1] * 5, (5, 0))


def test_it_is_saved(model, tmp_path):
    G1, G2, _ = noisy_pair(8, random.Random(3))
    model.save(tmp_path / "model")
    before, after = (m.correspondence(G1, G2) for m in (model, load(tmp_path / "model")))
    assert np.array_equal(before.probabilities.toarray(), after.probabilities.toarray())


def test_it_has_a_map_but_no_estimate(model):
    G1, G2, _ = noisy_pair(8, random.Random(3))
    found = gmatch.match(G1, G2, "learned", model=model)
    assert (found.distance, found.estimate) == (0, None)
    with pytest.raises(ValueError, match="has learned no distance"):
        model.predict([(G1, G2)])


def test_the_sparse_form_is_chosen_in_training(model):
    rng = random.Random(5)
    G1, G2, truth = noisy_pair(1001, rng)
    if model.network.architecture.matcher == "consensus":
        with pytest.raises(ValueError, match="candidates"):
            model.correspondence(G1, G2)
    small = [noisy_pair(12, rng) for _ in range(30)] + [(G1, nx.Graph(), {})]
    sparse = train(TrueMatches(small), matcher_options={"candidates": 4}, epochs=2, **FEATURES)
    assert sparse.correspondence(*small[0][:2]).probabilities.nnz == 12 * 4
    assert sparse.correspondence(G1, G2).hits(truth, 4) > 0.3
    with pytest.raises(ValueError, match="correspondence"):
        gmatch.ged(*small[0][:2], "learned", model=sparse)


@pytest.mark.parametrize("matcher", ["gdn", "consensus"])
def test_one_large_pair_with_some_known_matches(matcher):
    G1, G2, truth = noisy_pair(1100, random.Random(4))
    known, unknown = dict(list(truth.items())[:400]), dict(list(truth.items())[400:])
    options = {"matcher_options": {"rounds": 2} if matcher == "consensus" else {}, "epochs": 25}
    model = train(
        TrueMatches([(G1, G2, known)], partial=True), matcher=matcher, **options, **FEATURES
    )
    soft = model.correspondence(G1, G2)
    assert soft.probabilities.nnz == 1100 * 10
    assert soft.hits(unknown, 10) >= soft.hits(unknown) > 0.8
    assert np.mean([soft.mapping.get(u) == v for u, v in unknown.items()]) > 0.8


def test_the_shipped_model_has_a_soft_matching():
    G1, G2 = nx.path_graph("abc"), nx.path_graph("zyx")
    for graph, labels in (G1, "CNO"), (G2, "ONC"):
        nx.set_node_attributes(graph, dict(zip(graph, labels, strict=True)), "atom")
    soft = shipped_model().correspondence(G1, G2, node_label="atom")
    assert soft.mapping == {"a": "x", "b": "y", "c": "z"}


def correspondence_of(shares, left_out=0.0):
    n, m = shares.shape
    ends = np.full(n, left_out), np.full(m, left_out)
    return Correspondence([*range(n)], [*range(m)], *ends, np.tile(np.arange(m), (n, 1)), shares)


def test_hits_share_tied_places():
    soft = correspondence_of(np.array([[0.5, 0.3, 0.2], [0.4, 0.4, 0.2], [1 / 3] * 3]))
    assert [soft.hits({0: 1}, k) for k in (1, 2, 3)] == [0, 1, 1]
    assert soft.hits({1: 0}) == 0.5
    assert soft.hits({2: 0}, 2) == pytest.approx(2 / 3)
    for truth, message in ({}, "no true pairs"), ({0: 7}, "7 is not in G2"):
        with pytest.raises(ValueError, match=message):
            soft.hits(truth)


@pytest.mark.parametrize("shape", [(6, 6), (4, 9), (9, 4)])
def test_the_mapping_is_the_best_assignment(shape):
    shares = np.random.default_rng(0).random(shape)
    best = dict(zip(*linear_sum_assignment(shares, maximize=True), strict=True))
    assert correspondence_of(shares).mapping == best
    assert correspondence_of(shares, left_out=1.0).mapping == {}


def test_candidates_are_the_nearest_and_hold_known_partners():
    ours, theirs = torch.randn(2, 40, 3, generator=torch.Generator().manual_seed(0))
    order = torch.cdist(ours, theirs).argsort(1)
    assert torch.equal(nearest_candidates(ours, theirs, 10), order[:, :10])
    assert torch.equal(nearest_candidates(ours, theirs, 10, order[:, -1])[:, -1], order[:, -1])


def test_sparse_sinkhorn_with_every_candidate_is_a_balanced_scaling():
    costs = torch.rand(6, 8, generator=torch.Generator().manual_seed(0), dtype=torch.float64) * 3
    substitute, delete, insert = costs[:5, :7], costs[:5, 7], costs[5, :7]
    plan = sparse_sinkhorn(torch.arange(7).repeat(5, 1), substitute, delete, insert, 500)
    assert (plan.substitute.sum(1) + plan.delete).tolist() == pytest.approx([1] * 5)
    # The optimum's condition: a match is as likely as its two ends' absence, times its gain.
    gains = (delete[:, None] + insert - substitute).exp()
    assert torch.allclose(plan.substitute, plan.delete[:, None] * plan.insert * gains)


PATH = nx.path_graph(3)


@pytest.mark.parametrize(
    ("examples", "error", "message"),
    [
        ([(PATH, PATH)], TypeError, "triples"),
        ((PATH, PATH, {0: 0}), TypeError, "triples"),
        ([(PATH, PATH, {})], ValueError, "at least one"),
        ([(PATH, PATH, {0: 9})], ValueError, r"examples\[0\], the matched node 9"),
        ([(PATH, PATH, {0: 1, 2: 1})], ValueError, "conflicting"),
    ],
)
def test_bad_matches(examples, error, message):
    with pytest.raises(error, match=message):
        TrueMatches(examples)


def test_a_matcher_without_a_matching_is_refused():
    with pytest.raises(ValueError, match="soft matching"):
        train(TrueMatches([(PATH, PATH, {0: 0})]), matcher="simgnn")
