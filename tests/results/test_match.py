import copy
import dataclasses
import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import gmatch
from tests.graphs import LABELS, molecules
from tests.oracles import is_isomorphic


@pytest.fixture
def ethanol_and_amine():
    g, h = nx.Graph(["ab", "bc"]), nx.Graph(["xy", "yz", "za"])
    nx.set_node_attributes(g, {"a": "C", "b": "C", "c": "O"}, "atom")
    nx.set_node_attributes(h, {"x": "C", "y": "C", "z": "N", "a": "H"}, "atom")
    nx.set_node_attributes(g, "ignored", "note")
    return g, h


def test_edits_read_as_sentences(ethanol_and_amine):
    assert str(gmatch.match(*ethanol_and_amine, node_label="atom")).splitlines() == [
        "distance 3 (exact)",
        "  substitute node 'c' [atom='O'] -> 'z' [atom='N']: 1",
        "  insert node 'a' [atom='H']: 1",
        "  insert edge ('z' [atom='N'], 'a' [atom='H']): 1",
    ]


def test_the_ends_of_an_edge_show_their_labels_in_their_own_graph():
    g, h = nx.MultiDiGraph([(0, 1, {"w": 1})]), nx.MultiDiGraph([("y", "x", {"w": 1})])
    nx.set_node_attributes(g, {0: {"kind": "If", "line": 3}, 1: {"kind": "Call"}})
    nx.set_node_attributes(h, {"x": {"kind": "While"}})

    def last_edit(**options):
        found = gmatch.match_from(g, h, {0: "x", 1: "y"}, **options)
        return str(pickle.loads(pickle.dumps(found)).edits[-1])

    assert last_edit(node_label="kind", edge_label="w", costs=gmatch.Costs(edge_rev=1)) == (
        "reverse edge (0 [kind='If'], 1 [kind='Call'], 0) [w=1]"
        " -> ('y', 'x' [kind='While'], 0) [w=1]: 1"
    )
    by_function = gmatch.Costs(node_sub=lambda a, b: 1)
    assert last_edit(costs=by_function) == "insert edge ('y', 'x' [kind='While'], 0): 1"
    assert last_edit() == "insert edge ('y', 'x', 0): 1"


def test_apply_keeps_ids_and_renames_a_clash(ethanol_and_amine):
    g, h = ethanol_and_amine
    edited = gmatch.match(g, h, node_label="atom").apply(g)
    assert list(edited) == ["a", "b", "c", ("inserted", "a")]
    assert edited.nodes["a"] == {"atom": "C", "note": "ignored"}
    assert is_isomorphic(edited, h, "atom")


def test_a_match_is_immutable_and_can_be_copied(ethanol_and_amine):
    found = gmatch.match(*ethanol_and_amine, node_label="atom")
    with pytest.raises(dataclasses.FrozenInstanceError):
        found.distance = 0
    with pytest.raises(TypeError, match="read-only"):
        found.mapping["a"] = "y"
    assert found.mapping == {"a": "x", "b": "y", "c": "z"}
    assert found.estimate is None
    assert copy.deepcopy(found) == found


def test_inputs_are_left_as_they_were():
    g, h = molecules(0, 2, 8, 12)
    before = copy.deepcopy((g, h))
    for method in "exact", "local", "bipartite":
        gmatch.match(g, h, method, **LABELS).apply(g)
    assert all(map(nx.utils.graphs_equal, (g, h), before))


def test_views_are_graphs_too():
    g, h = molecules(1, 2, 12, 12)
    view = g.subgraph([9, 3, 4, 5, 0])
    assert gmatch.ged(view, nx.freeze(h), **LABELS) == gmatch.ged(view.copy(), h, **LABELS)


def test_an_unproved_distance_warns_with_its_bounds():
    g, h = (nx.gnp_random_graph(40, 0.4, seed) for seed in range(2))
    with pytest.warns(gmatch.InexactWarning, match="lies between") as caught:
        gmatch.ged(g, h, "exact", timeout=0.01)
    assert caught[0].filename == __file__
    with pytest.warns(gmatch.InexactWarning, match="1 of 1 distances"):
        gmatch.pairwise([g], [h], timeout=0.01)


def test_a_match_says_when_only_structure_was_compared(ethanol_and_amine):
    g, h = ethanol_and_amine
    h.edges["x", "y"]["order"] = 2
    note = (
        "Only structure was compared. Attributes count when named "
        "(node_label: 'atom', 'note'; edge_label: 'order')."
    )
    found = gmatch.match(g, h)
    for each in found, pickle.loads(pickle.dumps(found)), *gmatch.match_pairs([g], [h]):
        assert str(each).splitlines()[-1] == note
    for options in (
        {"edge_label": "order"},
        {"node_label": gmatch.ID},
        {"costs": gmatch.Costs(node_del=len)},
    ):
        assert "structure" not in str(gmatch.match(g, h, **options))
    assert "structure" not in str(gmatch.match(nx.path_graph(2), nx.path_graph(3)))


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (np.zeros(384, np.float32), "<384 values>"),
        (np.eye(3), "<3 x 3 values>"),
        ([0.5] * 384, "<384 values>"),
        (np.array([[1], [2]]), "[[1], [2]]"),
        ((1.5, np.int8(2)), "(1.5, 2)"),
        ("a" * 40 + "b" * 40, f"'{'a' * 27}...{'b' * 28}'"),
    ],
)
def test_long_values_are_shortened(value, shown):
    g = nx.Graph()
    g.add_node(0, text=value)
    found = gmatch.match(g, nx.Graph(), node_label="text")
    assert str(found.edits[0]) == f"delete node 0 [text={shown}]: 1"
    assert repr(found.edits[0].before["text"]) == repr(value)


def test_tables_of_matches_and_edits_have_only_the_public_fields(ethanol_and_amine):
    found = gmatch.match(*ethanol_and_amine, node_label="atom")
    columns = ["kind", "source", "target", "cost", "before", "after"]
    assert list(pd.DataFrame(found.edits)) == list(vars(found.edits[0])) == columns
    assert [name for name in [*pd.DataFrame([found]), *vars(found)] if name[0] == "_"] == []
    assert str(pickle.loads(pickle.dumps(found))) == str(found)
