import io

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pytest
from matplotlib.colors import to_hex

import gmatch

NAMED = {"node_label": "label", "edge_label": "label"}


@pytest.fixture(scope="module")
def molecules():
    return gmatch.generate.molecules(8, nodes=(5, 8))


@pytest.fixture(scope="module")
def model(molecules):
    labels = gmatch.label_pairs(molecules, **NAMED)
    return gmatch.learned.train(labels, validation=labels, encoder="sat_subtree", epochs=2)


def drawn(figure):
    figure.savefig(io.BytesIO(), format="png", dpi=30)
    return figure


def colour_counts(figure):
    """For each panel: how many nodes and edges have each colour of the legend."""
    legend = figure.legends[0]
    names = {
        to_hex(patch.get_facecolor()): text.get_text()
        for patch, text in zip(legend.get_patches(), legend.get_texts(), strict=True)
    }
    return [
        [names[to_hex(c)] for dots in axes.collections for c in dots.get_edgecolors()]
        + [names[to_hex(line.get_edgecolor())] for line in axes.patches]
        for axes in figure.axes
    ]


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_every_edit_is_coloured_and_partners_share_a_place(kind):
    rng, graphs = np.random.default_rng(1), [kind(), kind()]
    for graph, size in zip(graphs, (6, 5), strict=True):
        graph.add_nodes_from((u, {"label": rng.choice(list("CN"))}) for u in range(size))
        for u, v, label in rng.integers(size, size=(9, 3)).tolist():
            graph.add_edge(u, v, label=label % 2)
    found = gmatch.match(*graphs, **NAMED)
    figure = drawn(gmatch.plot.match(*graphs, found, **NAMED))

    left, right = colour_counts(figure)
    verbs = [edit.kind[5:] for edit in found.edits]
    assert (left.count("deleted"), left.count("inserted")) == (verbs.count("del"), 0)
    assert (right.count("deleted"), right.count("inserted")) == (0, verbs.count("ins"))
    assert left.count("substituted") == right.count("substituted") == verbs.count("sub")
    ours, theirs = (axes.collections[-1].get_offsets() for axes in figure.axes)
    assert np.array_equal(ours[list(found.mapping)], theirs[list(found.mapping.values())])


def test_users_text_stays_text():
    graph = nx.path_graph([r"$\nope{$", "a_b%", "5\u00a0km"])
    graph.name = r"$\frac{$ price"
    figure = drawn(gmatch.plot.match(graph, nx.Graph(), gmatch.match(graph, nx.Graph())))
    assert [text.get_text() for text in figure.axes[0].texts] == list(graph)
    assert figure.axes[0].get_title() == graph.name


def test_what_cannot_be_drawn_is_refused():
    G1, G2 = nx.path_graph("ab"), nx.path_graph(3)
    found = gmatch.match(G1, G2)
    with pytest.raises(ValueError, match="in this order"):
        gmatch.plot.match(G2, G1, found)
    with pytest.raises(ValueError, match="in this order"):
        gmatch.plot.match(G1, nx.path_graph(4), found)
    with pytest.raises(TypeError, match="Correspondence, not a Match"):
        gmatch.plot.correspondence(found)
    with pytest.raises(ValueError, match=r"too large to draw.*context=1"):
        gmatch.plot.match(nx.path_graph(501), G2, found)
    with pytest.raises(TypeError, match="float"):
        gmatch.plot.match(G1, G2, 2.0)


def test_the_heat_map_holds_the_soft_matching(model, molecules):
    soft = model.correspondence(*molecules[:2])
    cells = drawn(gmatch.plot.correspondence(soft)).axes[0].images[0].get_array()
    assert np.array_equal(cells[:-1, :-1], soft.probabilities.toarray())
    assert np.array_equal(cells[:-1, -1], soft.deleted)
    assert np.array_equal(cells[-1, :-1], soft.inserted)


def test_a_large_matching_stays_visible():
    nodes, nothing = list(range(5000)), np.zeros(5000)
    best = np.arange(5000)[:, None], np.ones((5000, 1))
    soft = gmatch.learned.Correspondence(nodes, nodes, nothing, nothing, *best)
    cells = drawn(gmatch.plot.correspondence(soft)).axes[0].images[0].get_array()
    assert np.array_equal(cells[:-1, :-1], np.eye(200))


def test_attention(model, molecules):
    def colours(*arguments):
        return drawn(gmatch.plot.attention(*arguments)).axes[0].collections[0].get_array()

    assert colours(model, molecules[0], 1).sum() == pytest.approx(1)
    assert colours(np.arange(4).reshape(2, 2), nx.path_graph("ab"), "b").tolist() == [2, 3]
    with pytest.raises(ValueError, match="sat_subtree"):
        colours(gmatch.learned.shipped_model(), molecules[0], 1)


def test_a_model_s_pictures_go_into_given_axes(model, molecules):
    figure, (first, second, third) = plt.subplots(1, 3)
    assert gmatch.plot.history(model, ax=first) is figure
    assert gmatch.plot.correspondence(model.correspondence(*molecules[:2]), ax=second) is figure
    assert gmatch.plot.attention(model, molecules[0], 1, ax=third) is figure
    assert (len(first.lines), len(second.images), len(third.collections)) == (2, 1, 1)
    assert plt.get_fignums() == [figure.number]
    with pytest.raises(TypeError, match="ax must be"):
        gmatch.plot.history(model, ax=figure)


def test_history(model):
    lines = drawn(gmatch.plot.history(model)).axes[0].lines
    assert {f"{line.get_label()}_loss": list(line.get_ydata()) for line in lines} == {
        name: model.history[name] for name in ("training_loss", "validation_loss")
    }


def places_in(figure):
    return [np.asarray(axes.collections[-1].get_offsets()) for axes in figure.axes]


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_trees_hang_from_their_root_without_crossings(kind):
    G1, G2 = nx.balanced_tree(2, 3, kind), nx.balanced_tree(2, 3, kind)
    G2.add_edges_from([(4, 15), (15, 16)])
    found = gmatch.match_from(G1, G2, {node: node for node in G1})
    ours, theirs = places_in(gmatch.plot.match(G1, G2, found))
    assert np.array_equal(ours, theirs[:15])
    heights = sorted(set(theirs[:, 1]), reverse=True)
    assert {u: heights.index(theirs[u, 1]) for u in G2} == nx.shortest_path_length(G2, 0)
    for row in nx.bfs_layers(G2, 0):
        assert (np.diff(theirs[row, 0]) > 0.1).all()
    assert len(set(places_in(gmatch.plot.match(G1, G2, found, layers=False))[0][:, 1])) > 10


def test_arcs_point_down_but_for_the_reversed():
    G1 = nx.DiGraph((u, v) for u, v in nx.gnp_random_graph(12, 0.3, 0).edges)
    G2 = G1.copy()
    u, v = next((u, v) for u, v in nx.transitive_reduction(G1).edges)
    G2.remove_edge(u, v)
    G2.add_edge(v, u)
    found = gmatch.match(G1, G2, node_label=gmatch.ID, costs=gmatch.Costs(edge_rev=1))
    figure = drawn(gmatch.plot.match(G1, G2, found))
    height = dict(zip(G1, places_in(figure)[0][:, 1], strict=True))
    assert all(height[tail] > height[head] for tail, head in G1.edges)
    assert [panel.count("reversed") for panel in colour_counts(figure)] == [1, 1]


def test_a_list_of_labels_takes_a_line_each_and_layers_take_any_graph():
    graph = nx.MultiDiGraph([(0, 1), (1, 0), (1, 1)])
    graph.nodes[0].update(kind="Call", text="f")
    label = [gmatch.ID, "kind", "text"]
    found = gmatch.match(graph, graph)
    figure = drawn(gmatch.plot.match(graph, graph, found, node_label=label, layers=True))
    assert [text.get_text() for text in figure.axes[0].texts] == ["0\nCall\nf", "1"]
    drawn(gmatch.plot.match(nx.Graph(), nx.Graph(), gmatch.match(nx.Graph(), nx.Graph())))
