import os
import warnings
from functools import reduce

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gmatch
from gmatch.formats import reading

TEXT = st.text(st.sampled_from("a1 \t\n\r<>&\"'#\xe9\x85\u2028\ufeff\U0001f600"), max_size=4)
VALUES = st.recursive(
    st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXT,
    lambda items: st.lists(items, max_size=2) | st.tuples(items, items),
    max_leaves=3,
)
LABELS = st.integers() | st.sampled_from(["C", "#", "%", "007", "1.5", "-0", "t", "\xe9", '"'])


@st.composite
def graphs(draw, kinds, ids, attributes):
    graph = draw(st.sampled_from(kinds))()
    nodes = draw(ids)
    graph.add_nodes_from((node, draw(attributes)) for node in nodes)
    for _ in range(draw(st.integers(0, 4)) if nodes else 0):
        ends = draw(st.sampled_from(nodes)), draw(st.sampled_from(nodes))
        graph.add_edges_from([(*ends, draw(attributes))])
    return graph


def content(graph):
    """By `repr`, as 1, 1.0 and True are equal."""
    ends = tuple if graph.is_directed() else sorted
    edges = sorted(repr((ends([u, v]), values)) for u, v, values in graph.edges(data=True))
    return graph.is_directed(), sorted(map(repr, graph.nodes(data=True))), edges


GXL_GRAPHS = graphs(
    [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph],
    st.lists(TEXT, max_size=4, unique=True),
    st.dictionaries(TEXT, VALUES, max_size=2),
)
TVE_GRAPHS = graphs(
    [nx.Graph, nx.MultiGraph],
    st.integers(0, 4).flatmap(lambda count: st.permutations(range(count))),
    st.fixed_dictionaries({}, optional={"label": LABELS}),
)


@pytest.mark.parametrize(
    ("name", "strategy"), [("g.gxl", GXL_GRAPHS), ("g.txt.gz", TVE_GRAPHS)], ids=["gxl", "tve"]
)
def test_round_trip(tmp_path, name, strategy):
    @settings(max_examples=80)
    @given(st.lists(strategy, min_size=1, max_size=2))
    def check(written):
        with warnings.catch_warnings(action="error"):
            gmatch.write_graphs(written, tmp_path / name)
        assert list(map(content, gmatch.read_graphs(tmp_path / name))) == list(
            map(content, written)
        )

    check()


def one_node(value, **about):
    graph = nx.Graph(**about)
    graph.add_node(0, label=value)
    return graph


def nested(depth):
    return reduce(lambda value, _: [value], range(depth), 1)


def test_gxl_keeps_graph_attributes_and_makes_ids_text(tmp_path):
    about = {"name": "first", "id": 7, "class": "a", "deep": nested(45)}
    gmatch.write_graphs([one_node(np.arange(2), **about)], tmp_path / "g.gxl")
    [graph] = gmatch.read_graphs(tmp_path / "g.gxl")
    assert (graph.graph, dict(graph.nodes)) == (about, {"0": {"label": [0, 1]}})


def test_tve_says_what_it_leaves_out(tmp_path):
    graph = nx.Graph([("a", "b", {"bond": 2, "length": 1.5})], name="m 1", kind="acid")
    graph.add_node("a", atom="C", x=0)
    with pytest.warns(UserWarning, match="node ids.*'kind'.*'x'.*'length'"):
        gmatch.write_graphs([graph], tmp_path / "g", "tve", node_label="atom", edge_label="bond")
    assert (tmp_path / "g").read_text() == "t # m 1\nv 0 C\nv 1\ne 0 1 2\n"


@pytest.mark.parametrize(
    ("name", "written", "reason"),
    [
        ("g.gxl", [one_node(None)], "NoneType"),
        ("g.gxl", [one_node("\0")], "character"),
        ("g.gxl", [one_node(nested(46))], "nests"),
        ("g.gxl", [nx.Graph([(1, "1")])], "read alike"),
        ("g.gxl", [nx.Graph([(1, 2, {3: 4})])], "names are text"),
        ("g.gxl", [], "no graphs"),
        *(("g.tve", [one_node(x)], "label") for x in ("1", "a b", "", "\0", 1.5, True)),
        ("g.tve", [one_node(1, name="-1")], "name"),
        ("g.tve", [nx.DiGraph()], "directions"),
        ("g.gml", [nx.Graph()], "'gxl' or 'tve'"),
    ],
)
def test_a_refusal_keeps_the_old_file(tmp_path, name, written, reason):
    (tmp_path / name).write_text("old")
    with pytest.raises(ValueError, match=reason):
        gmatch.write_graphs(written, tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_full_disk_keeps_the_old_file(tmp_path, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "g.gxl").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="No space"):
        gmatch.write_graphs([nx.Graph()], tmp_path / "g.gxl")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_nothing_too_large_to_read_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MOST_BYTES", 100)
    with pytest.raises(ValueError, match="cannot be read back"):
        gmatch.write_graphs([nx.path_graph(30)], tmp_path / "g.tve.gz")


def test_a_link_stays_a_link(tmp_path):
    (tmp_path / "link.tve").symlink_to("g.tve")
    gmatch.write_graphs([nx.Graph()], tmp_path / "link.tve")
    assert (tmp_path / "g.tve").read_text() == "t # 0\n"
