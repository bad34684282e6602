"""A `PairSet` as single rows, as a data frame, and joined to others."""

import networkx as nx
import numpy as np
import pytest

import gmatch
from gmatch import PairSet


def paths(*sizes):
    graphs = [nx.path_graph([f"n{size}-{i}" for i in range(size)]) for size in sizes]
    for graph in graphs:
        graph.name = f"path {len(graph)}"
        nx.set_node_attributes(graph, "x", "kind")
    return graphs


def check_rows(labels):
    """Two paths differ by a node and an edge for each step in length."""
    for pair in labels:
        G1, G2 = labels.graphs[pair.first], labels.graphs[pair.second]
        assert pair.lower == pair.upper == 2 * abs(len(G1) - len(G2))
        if pair.mapping is not None:
            assert gmatch.match_from(G1, G2, pair.mapping).upper_bound == pair.upper


def priced(price):
    return gmatch.Costs(node_ins=lambda node: price, name="ours")


def test_single_rows():
    labels = gmatch.label_pairs(paths(2, 3, 5))
    assert labels[1] == labels[-2] == labels[np.int64(1)] == (0, 2, 6, 6, True, labels.mapping(1))
    assert [pair.upper for pair in labels] == [2, 6, 4]
    assert list(labels[[2, 0]]) == [labels[2], labels[0]]
    for row in 3, -4:
        with pytest.raises(IndexError, match="among 3 pairs"):
            labels[row]
    for wrong in True, "upper", 1.0, None:
        with pytest.raises(TypeError, match="select rows"):
            labels[wrong]


def test_the_data_frame_is_a_copy_that_selects_rows():
    labels = gmatch.label_pairs(paths(2, 3, 5))
    frame = labels.to_pandas()
    assert frame.loc[1].tolist() == [0, 2, 6, 6, True, "path 2", "path 5"]
    assert labels[frame.upper > 3].upper.tolist() == [6, 4]
    frame.loc[0, "upper"] = 99
    assert labels.upper[0] == 2
    assert labels[:0].to_pandas().shape == (0, 7)
    assert gmatch.label_pairs([nx.Graph()] * 2).to_pandas().shape == (1, 5)


def test_equal_lists_of_graphs_are_shared_and_others_appended(tmp_path):
    one, other = gmatch.label_pairs(paths(2, 3, 5), [(0, 1)]), gmatch.label_pairs(paths(4, 7))
    gmatch.label_pairs(paths(2, 3, 5), [(2, 0)], out=tmp_path / "two")
    joined = PairSet.concat(iter([one, other, PairSet.load(tmp_path / "two"), other[:0]]))
    assert [pair[:2] for pair in joined] == [(0, 1), (3, 4), (2, 0)]
    assert len(joined.graphs) == 5
    assert len(one.graphs) == 3
    check_rows(joined)
    joined.save(tmp_path / "joined")
    assert list(PairSet.load(tmp_path / "joined")) == list(joined)


def test_graphs_that_differ_in_order_or_an_attribute_are_kept_apart():
    def with_features(value):
        graphs = paths(2, 3)
        graphs[0].nodes["n2-0"]["x"] = np.array([value, np.nan])
        return gmatch.label_pairs(graphs)

    assert len((with_features(1) + with_features(1)).graphs) == 2
    assert len((with_features(1) + with_features(2)).graphs) == 4
    path, reordered = nx.path_graph(3), nx.Graph([(1, 0), (1, 2)])
    joined = gmatch.label_pairs([path, path]) + gmatch.label_pairs([reordered, path])
    assert len(joined.graphs) == 4
    check_rows(joined)


def test_a_split_keeps_copies_from_different_sets_together():
    joined = gmatch.label_pairs(paths(*range(2, 8))) + gmatch.label_pairs(paths(*range(8, 1, -1)))
    one, two = (
        {len(joined.graphs[at]) for at in (*side.first, *side.second)}
        for side in joined.split((0.5, 0.5))
    )
    assert one
    assert two
    assert not one & two


def test_rows_without_maps_never_pass_for_deletions(tmp_path):
    mapped = gmatch.label_pairs(paths(2, 3, 5))
    (mapped + PairSet.from_distances(paths(4, 6), [(0, 1)], [4])).save(tmp_path / "mixed")
    mixed = PairSet.load(tmp_path / "mixed")
    assert [pair.mapping is None for pair in mixed] == [False, False, False, True]
    assert "partner" not in mixed.dataset()[0]
    assert "partner" in (mapped + mapped).dataset()[5]
    assert len(gmatch.learned.train(mixed, matcher="gdn", epochs=1).history["epoch"]) == 1
    with pytest.raises(ValueError, match="some labels have none"):
        gmatch.learned.train(mixed, matcher="gdn", loss="likelihood", epochs=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"node_label": "kind"}, "node_label"), ({"costs": gmatch.Costs(edge_ins=2)}, "costs")],
)
def test_sets_that_measure_different_things_are_refused(options, message):
    with pytest.raises(ValueError, match=f"different {message}"):
        gmatch.label_pairs(paths(2, 3)) + gmatch.label_pairs(paths(2, 3), **options)


def test_bad_input():
    labels = gmatch.label_pairs(paths(2, 3))
    with pytest.raises(ValueError, match="directed"):
        labels + gmatch.label_pairs([nx.DiGraph([(0, 1)])] * 2)
    with pytest.raises(ValueError, match="at least one"):
        PairSet.concat([])
    for wrong in labels, [labels, 1], None:
        with pytest.raises(TypeError, match="list of PairSets"):
            PairSet.concat(wrong)


def test_cost_functions_of_one_name_must_agree(tmp_path):
    def stored(name, price, *sizes):
        gmatch.label_pairs(paths(*sizes), costs=priced(price), out=tmp_path / name)
        return PairSet.load(tmp_path / name)

    one, two, dearer = stored("a", 2, 2, 3), stored("b", 2, 4, 6), stored("c", 3, 2, 3)
    fresh = gmatch.label_pairs(paths(3, 4), costs=priced(2))
    for pair in (
        (one, dearer),
        (fresh, dearer),
        (fresh, gmatch.label_pairs(paths(2, 3), costs=priced(3))),
    ):
        with pytest.raises(ValueError, match="other values"):
            PairSet.concat(pair)
    for name, joined in ("loaded", one + two), ("mixed", one + fresh), ("twice", one + one):
        joined.save(tmp_path / name)
        assert list(PairSet.load(tmp_path / name, costs=priced(2))) == list(joined)
    for name in "mixed", "twice":
        with pytest.raises(ValueError, match="other values"):
            PairSet.load(tmp_path / name, costs=priced(3))
