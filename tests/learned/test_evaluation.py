import math

import networkx as nx
import numpy as np
import pytest

import gmatch
from gmatch.learned import evaluate
from gmatch.learned.evaluation import score
from tests.learned.samples import LABELS, graph_pairs, labelled, trained


def test_scores_worked_by_hand():
    graphs = [nx.path_graph(2)] * 6
    pairs = [(0, 2), (0, 3), (1, 2), (0, 4), (0, 5), (1, 3)]
    labels = gmatch.PairSet.from_distances(
        graphs, pairs, [1, 2, 5, 3, 4, 6], lower=[1, 2, 5, 3, 4, 0]
    )
    found, map_costs = np.array([1.0, 3, 5, 2, 4, 6]), np.array([1.0, 2, 9, 3, 4, 6])
    scores = score(found, labels, k=2, map_costs=map_costs, seconds=3)
    assert scores.mae == pytest.approx(1 / 3)
    assert scores.rmse == pytest.approx(math.sqrt(1 / 3))
    assert scores.similarity_mse == pytest.approx((math.exp(-1) - math.exp(-1.5)) ** 2 / 3)
    assert scores.spearman == pytest.approx((0.8 + 1) / 2)
    assert scores.kendall == pytest.approx((2 / 3 + 1) / 2)
    assert (scores.precision_at_k, scores.optimal_maps, scores.seconds_per_pair) == (0.5, 0.8, 0.5)
    assert scores.exact_labels == pytest.approx(5 / 6)


def test_the_exact_method_scores_perfectly():
    scores = evaluate("exact", labelled(), k=3)
    assert (scores.mae, scores.precision_at_k, scores.optimal_maps) == (0, 1, 1)
    assert scores.spearman == pytest.approx(1)


@pytest.mark.parametrize("method", ["bipartite", "learned"])
def test_a_method_is_scored_on_what_ged_returns(method):
    labels, model = labelled(7, seed=1)[3:], trained() if method == "learned" else None
    found = [gmatch.ged(a, b, method, model=model, **LABELS) for a, b in graph_pairs(labels)]
    expected = np.abs(found - labels.upper).mean()
    assert evaluate(method, labels, model=model).mae == pytest.approx(expected, abs=1e-4)


def test_a_model_is_scored_on_its_own_output_and_maps():
    labels, model = labelled(7, seed=1), trained()
    pairs, scores = graph_pairs(labels), evaluate(model, labels)
    assert scores.mae == pytest.approx(np.abs(model.predict(pairs) - labels.upper).mean())
    paths = [gmatch.match(a, b, "learned", model=model).upper_bound for a, b in pairs]
    assert scores.optimal_maps == pytest.approx(np.mean(paths == labels.upper), abs=0.1)
    assert math.isnan(evaluate(trained("simgnn"), labels).optimal_maps)


def test_labels_with_other_costs_are_refused():
    other = gmatch.PairSet.from_distances(
        labelled().graphs, [(0, 1)], [1], costs=gmatch.Costs(2), **LABELS
    )
    with pytest.raises(ValueError, match="other costs"):
        evaluate(trained(), other)
