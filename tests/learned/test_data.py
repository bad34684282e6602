import networkx as nx
import numpy as np
import pytest
import torch

from gmatch.learned.inputs.features import Featurizer
from gmatch.learned.training.data import pair_dataset, pair_loader
from tests.learned.samples import LABELS, graph_pairs, labelled, molecule


def test_batches_hold_the_pairs_graphs_and_labels():
    labels = labelled(6)
    (batch,) = pair_loader(labels, batch_size=100, node_features="xy")
    assert batch.y.tolist() == labels.upper.tolist()
    assert batch.exact.all()
    for side, graphs in zip(
        ("first", "second"), zip(*graph_pairs(labels), strict=True), strict=True
    ):
        union = nx.disjoint_union_all(graphs)
        assert set(map(tuple, batch[f"edge_index_{side}"].T.tolist())) == set(
            nx.DiGraph(union).edges
        )
        assert batch[f"x_{side}_batch"].bincount().tolist() == list(map(len, graphs))
    for row, (a, b) in enumerate(graph_pairs(labels)):
        partners = batch.partner[batch.x_first_batch == row].tolist()
        found = {u: list(b)[p] for u, p in zip(a, partners, strict=True) if p >= 0}
        assert found == labels.mapping(row)


def test_shuffling_is_seeded():
    def order(seed):
        return torch.cat([b.y for b in pair_loader(labelled(), shuffle=True, seed=seed)]).tolist()

    assert order(0) == order(0) != order(1)
    assert sorted(order(0)) == sorted(labelled().upper)


def test_like_shares_the_columns():
    training = labelled()
    small = labelled(2, seed=4)
    width = pair_dataset(training).num_node_features
    assert pair_dataset(small, like=training)[0].x_first.shape[1] == width
    assert len(pair_dataset(training)) == len(training.first)


def test_loops_parallel_edges_and_direction():
    graph = nx.MultiDiGraph([("a", "b"), ("a", "b"), ("b", "b")])
    batch = Featurizer.fit([graph]).convert([graph])
    assert batch.edge_index.T.tolist() == [[0, 1], [1, 0], [0, 1], [1, 0], [1, 1]]
    assert batch.edge_attr[:, -1].tolist() == [1, -1, 1, -1, 1]
    np.testing.assert_allclose(batch.x * 3, [[2, 0, 0], [1, 3, 1]], rtol=1e-6)


@pytest.mark.parametrize(
    ("xy", "message"),
    [([np.nan, 0], "NaN"), ([1, 2, 3], "varies in length"), (None, "one lacks it")],
)
def test_bad_features_are_named(xy, message):
    graph = molecule(3, 0)
    featurizer = Featurizer.fit([graph], node_features="xy", **LABELS)
    graph.add_node("new", **({} if xy is None else {"xy": xy}))
    with pytest.raises(ValueError, match=message):
        featurizer.convert([graph])
