"""`context`, `pos` and `ax`, and the labels and shades of a match."""

import re
from itertools import combinations

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.text import Text

import gmatch


def by_id(G1, G2, **options):
    return gmatch.match_from(G1, G2, {u: u for u in G1 if u in G2}, **options)


def texts(axes):
    return [text.get_text() for text in axes.texts]


def labels(axes):
    return {text for text in texts(axes) if text[0] != "+"}


def stubs(axes):
    return sorted(int(text.replace(",", "")) for text in texts(axes) if text[0] == "+")


def words(figure):
    return " ".join(text.get_text() for text in figure.findobj(Text)).replace("\n", " ")


def places(axes):
    return np.asarray(axes.collections[-1].get_offsets()).tolist()


def overlaps(axes):
    axes.figure.draw_without_rendering()
    boxes = [text.get_window_extent().padded(-0.5) for text in axes.texts]
    return sum(a.overlaps(b) for a, b in combinations(boxes, 2))


@pytest.mark.parametrize("context", [0, 1, 2])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_context_draws_what_is_within_so_many_steps(kind, context):
    G1 = nx.empty_graph(600, kind)
    G1.add_edges_from(np.random.default_rng(0).integers(600, size=(500, 2)).tolist())
    G1.add_edges_from([(1, 2), (2, 1), (3, 3), (9, 10)])
    same = G1.copy()
    same.remove_node(9)
    same.add_edges_from([(1, 3), (20, "new")])
    same.nodes[30]["kind"] = "changed"
    G2 = nx.relabel_nodes(same, lambda u: f"v{u}")
    found = gmatch.match_from(G1, G2, {u: f"v{u}" for u in G1 if u != 9}, node_label="kind")
    figure = gmatch.plot.match(G1, G2, found, context=context)

    both, edited = (
        nx.Graph(nx.compose(G1, same)),
        {9, *nx.all_neighbors(G1, 9), 1, 3, 20, "new", 30},
    )
    near = set(nx.multi_source_dijkstra_path_length(both, edited, context))
    for axes, graph, prefix in zip(figure.axes, (G1, same), ("", "v"), strict=True):
        part = graph.subgraph(near)
        assert labels(axes) == {f"{prefix}{u}" for u in part}
        assert len(axes.patches) == part.size() - nx.number_of_selfloops(part)
        assert stubs(axes) == sorted(filter(None, (graph.degree(u) - part.degree(u) for u in part)))
        left_out = f"{len(graph) - len(part)} nodes and {graph.size() - part.size()} edges"
        assert left_out in words(figure)


def test_a_hub_is_not_opened_where_it_would_not_fit():
    G1 = nx.star_graph(5000)
    G2 = nx.Graph([*G1.edges, (1, "new")])
    found = by_id(G1, G2)
    for context in 1, 2:
        figure = gmatch.plot.match(G1, G2, found, context=context)
        assert (labels(figure.axes[1]), stubs(figure.axes[1])) == ({"0", "1", "new"}, [4999])
        assert ("over 30 neighbours" in words(figure)) == (context == 2)


def test_too_much_context_names_what_fits():
    G1, G2 = nx.path_graph(2000), nx.path_graph(2001)
    with pytest.raises(ValueError, match=r"too large to draw.*context=498 or less"):
        gmatch.plot.match(G1, G2, by_id(G1, G2), context=10**30)
    with pytest.raises(ValueError, match="even with context=0"):
        gmatch.plot.match(G1, nx.Graph(), by_id(G1, nx.Graph()), context=1)
    figure = gmatch.plot.match(G1, G1, by_id(G1, G1), context=3)
    assert "no edits" in words(figure)
    assert places(figure.axes[0]) == []


def test_a_part_of_a_tree_hangs_as_in_the_whole():
    G1 = nx.path_graph([0, 5, 4, 3, 2, 1])
    G1 = nx.compose(nx.empty_graph(6), G1)
    G2 = nx.Graph([*G1.edges, (2, "new")])
    axes = gmatch.plot.match(G1, G2, by_id(G1, G2), context=1).axes[0]
    height = {text.get_text(): text.get_position()[1] for text in axes.texts}
    assert height["3"] > height["2"] > height["1"]


@pytest.mark.parametrize("layers", [True, False])
def test_a_large_tree_keeps_its_labels(layers):
    tree = nx.relabel_nodes(nx.balanced_tree(5, 3), lambda u: f"Name{'_' * (u % 7)}{u}")
    axes = gmatch.plot.match(tree, tree, by_id(tree, tree), layers=layers).axes[0]
    assert texts(axes) == list(tree)
    assert {text.get_fontsize() for text in axes.texts} == {8}
    assert overlaps(axes) == 0


def test_labels_without_room_are_counted_and_those_of_edits_stay():
    G1, G2 = nx.balanced_tree(3, 4), nx.balanced_tree(3, 4)
    G2.add_edge(100, "new")
    figure, pair = plt.subplots(1, 2, figsize=(4, 2.5))
    gmatch.plot.match(G1, G2, by_id(G1, G2), ax=pair)
    lost = int(re.search(r"No room for (\d+) of the labels. Use context", words(figure))[1])
    assert lost + len(pair[0].texts) + len(pair[1].texts) - 1 == len(G1) + len(G2)
    assert "new" in texts(pair[1])
    assert overlaps(pair[0]) == 0


@pytest.fixture
def drawings():
    G1, G2 = nx.path_graph("ab"), nx.path_graph("cde")
    at = {"a": (0, 0), "b": (4, 1), "c": (0, 1), "d": (4, 2), "e": (9, 2)}
    for graph in G1, G2:
        nx.set_node_attributes(
            graph, {u: {"x": x, "y": y, "at": (x, y)} for u, (x, y) in at.items()}
        )
    return G1, G2, gmatch.match_from(G1, G2, {"a": "c", "b": "d"}), at


def test_every_form_of_pos(drawings):
    *pair, at = drawings
    for pos in at, (at, at), "at", ("x", "y"), ["x", "y"]:
        first, second = gmatch.plot.match(*pair, pos=pos).axes
        assert places(first) + places(second) == [list(point) for point in at.values()]
        assert first.get_aspect() == second.get_aspect() == 1
        assert first.axis() == second.axis()
    second = gmatch.plot.match(*pair, pos={u: at[u] for u in "abe"}).axes[1]
    assert places(second) == [[0, 0], [4, 1], [9, 2]]
    second = gmatch.plot.match(*pair, pos=dict.fromkeys(at, (1, 1))).axes[1]
    assert (texts(second), overlaps(second)) == (list("cde"), 0)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"pos": {"a": (0, 0), "b": (1, 1)}}, ValueError, "nodes of G2: 'e'"),
        ({"pos": ("x", "z")}, ValueError, "'z', which the node 'a' of G1 lacks"),
        ({"pos": "x"}, ValueError, "two finite numbers"),
        ({"pos": dict.fromkeys("abcde", (0, np.nan))}, ValueError, "two finite numbers"),
        ({"pos": dict.fromkeys("abcde", "far")}, ValueError, "two finite numbers"),
        ({"pos": np.zeros((2, 2))}, TypeError, "pos must be"),
        ({"pos": "at", "layers": True}, ValueError, "only one"),
        ({"context": -1}, ValueError, "0 or more"),
        ({"context": 1.5}, TypeError, "whole number"),
        ({"context": True}, TypeError, "whole number"),
        ({"ax": "left"}, TypeError, "ax must be"),
        ({"ax": []}, ValueError, "one Axes or two"),
    ],
)
def test_bad_options_are_refused_before_a_figure_is_made(drawings, options, error, message):
    with pytest.raises(error, match=message):
        gmatch.plot.match(*drawings[:3], **options)
    assert plt.get_fignums() == []


def test_one_axes_holds_both_graphs_and_two_hold_one_each(drawings):
    figure, (both, left, right, other) = plt.subplots(4, figsize=(6, 12))
    assert gmatch.plot.match(*drawings[:3], ax=both) is figure
    assert gmatch.plot.match(*drawings[:3], ax=(left, right)) is figure
    assert set(texts(both)) == {*"abcde", "G1", "G2"}
    assert overlaps(both) == 0
    for dots in both.collections:
        assert all(both.viewLim.contains(*point) for point in dots.get_offsets())
    assert (texts(left), texts(right)[:3]) == (list("ab"), list("cde"))
    assert plt.get_fignums() == [figure.number]
    assert (other.has_data(), figure.legends, figure.texts) == (False, [], [])


def test_dearer_substitutions_are_darker():
    G1, G2 = nx.path_graph(4), nx.path_graph(4)
    for graph, factor in (G1, 0), (G2, 1):
        nx.set_node_attributes(graph, {u: factor * (u + 1) for u in graph}, "w")
        nx.set_edge_attributes(graph, {edge: factor * (edge[0] + 1) for edge in graph.edges}, "w")
    costs = gmatch.Costs(node_sub=gmatch.Distance("w"), edge_sub=gmatch.Distance("w"), edge_del=9)
    first, _, bar = gmatch.plot.match(G1, G2, by_id(G1, G2, costs=costs)).axes
    nodes = [to_rgb(colour) for colour in first.collections[-1].get_facecolors()]
    assert (np.diff(np.sum(nodes, 1)) < 0).all()
    assert [to_rgb(line.get_edgecolor()) for line in first.patches] == nodes[:3]
    assert bar.get_ylim() == (0, 4)
    assert len(gmatch.plot.match(G1, G2, by_id(G1, G2, node_label="w")).axes) == 2


def node_points(axes):
    return np.asarray(axes.collections[-1].get_offsets())


def test_context_does_not_change_whose_coordinates_a_dict_holds():
    first = nx.path_graph(6)
    mapping = {0: 1, 1: 0, 2: 2, 3: 3, 4: 4, 5: "far"}
    second = nx.relabel_nodes(first, mapping)
    second.remove_edge(0, 1)
    found = gmatch.match_from(first, second, mapping)
    figure = gmatch.plot.match(first, second, found, context=0, pos={u: (u, 0) for u in first})
    # In both graphs' own order, the partners come at the same positions.
    assert [node_points(axes).tolist() for axes in figure.axes] == [[[0, 0], [1, 0]]] * 2


def test_a_wide_tree_uses_the_height_of_the_given_axes():
    tree = nx.balanced_tree(4, 3, nx.DiGraph)
    found = by_id(tree, tree)
    _, both = plt.subplots(1, 2, figsize=(10, 5))
    gmatch.plot.match(tree, tree, found, ax=both)
    for axes in both:
        assert 0.3 < np.ptp(node_points(axes)[:, 1]) / np.ptp(axes.get_ylim()) < 0.9


def test_a_label_that_moves_aside_stays_nearest_to_its_own_node():
    tree = nx.relabel_nodes(nx.balanced_tree(4, 3, nx.DiGraph), "node {}".format)
    _, both = plt.subplots(1, 2, figsize=(10, 5))
    figure = gmatch.plot.match(tree, tree, by_id(tree, tree), ax=both)
    figure.draw_without_rendering()
    pixels = both[0].transData.transform(node_points(both[0]))
    assert len(both[0].texts) > 20
    for text in both[0].texts:
        gaps = np.hypot(*(pixels - text.get_window_extent().get_points().mean(0)).T)
        assert gaps[list(tree).index(text.get_text())] <= gaps.min() + 1
