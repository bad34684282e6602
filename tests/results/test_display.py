"""Results as HTML, read back with an HTML parser."""

import pickle
import tracemalloc

import networkx as nx
import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from lxml import html

import gmatch
from gmatch.results.display import MOST_ROWS

AWKWARD = "<b onclick=x>&amp; $a$ \\(b\\)\x1b\n"
TAGS = {"div", "span", "b", "table", "thead", "tbody", "tr", "th", "td"}


def shown(value):
    """The page's text and its tables' rows. No form of it may be long."""
    forms, _ = DisplayFormatter().format(value)
    assert max(map(len, forms.values())) < 20_000
    page = html.fromstring(forms["text/html"])
    assert {each.tag for each in page.iter()} <= TAGS
    assert {name for each in page.iter() for name in each.attrib} <= {"class", "style"}
    assert all(len(text) == 1 for text in page.itertext() if "$" in text or "\\" in text)
    assert page.text_content().isprintable()
    rows = [[cell.text_content() for cell in row] for row in page.findall(".//tbody/tr")]
    return page.text_content(), rows


def peak_bytes(value):
    tracemalloc.start()
    try:
        DisplayFormatter().format(value)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def named(name, count=3):
    graph = nx.path_graph(count)
    graph.name = name
    return graph


def test_a_match_lists_its_edits_in_their_own_words():
    G1, G2 = nx.Graph([("a", AWKWARD)]), nx.Graph([("a", "b"), ("b", "c")])
    found = gmatch.match(G1, G2, node_label=gmatch.ID)
    text, rows = shown(found)
    assert f"distance: {found.distance:g} exact: yes" in text
    assert [": ".join(row) for row in rows] == [str(edit) for edit in found.edits]
    assert "<b onclick=x>&amp; $a$" in text
    assert shown(pickle.loads(pickle.dumps(found))) == (text, rows)
    assert "No edits" in shown(gmatch.match(G1, G1))[0]


def test_a_match_says_that_attributes_were_ignored():
    graph = nx.Graph([(0, 1, {"colour": "red"})])
    assert "edge_label: 'colour'" in shown(gmatch.match(graph, graph))[0]


def test_a_large_match_is_cut_and_not_listed_for_show():
    found = gmatch.match_from(nx.path_graph(20_000), nx.path_graph(1), {0: 0})
    assert peak_bytes(found) < 200_000
    assert "Read .edits" in shown(found)[0]
    assert len(found.edits) == 39_998
    text, rows = shown(found)
    assert len(rows) == MOST_ROWS
    assert f"{39_998 - MOST_ROWS:,} more, of 39,998 edits" in text
    assert peak_bytes(found) < 200_000


def test_searches_show_names_as_text():
    index = gmatch.Index([named(AWKWARD), named("x" * 100_000, 4)])
    escaped = "<b onclick=x>&amp; $a$ \\(b\\)\\x1b\\n"
    text, rows = shown(index)
    assert rows[0] == ["0", escaped]
    assert "99,700 more characters" in text
    found = index.nearest(nx.path_graph(3), 2)
    assert shown(found)[1][0] == ["0", "0", escaped]
    assert shown(index.pairs_within(2))[1][0][:4] == ["0", "1", "2", escaped]
    found.reverse()  # The names no longer line up.
    assert shown(found)[1] == [["1", "2"], ["0", "0"]]
    assert "graphs: 0" in shown(gmatch.Index([]))[0]


def test_unproved_neighbours_show_their_bounds():
    text, rows = shown(gmatch.Neighbors([], [7], [], [(7, 2.0, 5.0)]))
    assert "complete: no undecided: 1" in text
    assert rows == [["7", "2", "5"]]


def test_long_lists_are_cut():
    count = 300_000
    pairs = np.zeros((count, 2), int)
    labels = gmatch.PairSet.from_distances([nx.path_graph(2)] * 5000, pairs, np.zeros(count))
    for value in labels, gmatch.Neighbors([(0, 1.0)] * count, range(count)):
        assert peak_bytes(value) < 200_000
        assert f"{count - MOST_ROWS:,} more" in shown(value)[0]


def test_a_large_stored_set_stays_on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr("gmatch.datasets.stored._MOST_READ_AT_ONCE", 0)
    gmatch.label_pairs([named("", 2), named("", 3)], costs=gmatch.Costs(node_ins=2), out=tmp_path)
    labels = gmatch.PairSet.load(tmp_path)
    text, rows = shown(labels)
    assert "costs: node_ins=2" in text
    assert rows == [["0", "0", "1", "3", "3", "yes"]]
    assert "columns" not in vars(labels._rows)
    next(tmp_path.glob("*.parquet")).unlink()
    assert "cannot be read" in shown(labels)[0]


def test_shared_parts_and_assignments():
    common = gmatch.common_subgraph(nx.Graph([(AWKWARD, "b")]), nx.path_graph(3))
    assert "size: 1 exact: yes" in shown(common)[0]
    triples = [(AWKWARD, ":instance", "cat")]
    assert "F1: 1 " in shown(gmatch.smatch(triples, triples))[0]
    assert shown(gmatch.smatch_corpus([triples], [triples]))[1] == [["0", "1.0000", "1", "yes"]]
    found = gmatch.quadratic.Assignment(np.array([1, -1]), 12345678.0, 12345677.0)
    text, rows = shown(found)
    assert "value: 12,345,678 exact: no bound: 12,345,677" in text
    assert rows == [["0", "1"], ["1", ""]]


def test_chemistry():
    assert "bonds: 2 exact: yes" in shown(gmatch.chem.common_core("CCO", "CCCO"))[0]
    series = gmatch.chem.series_core(["CCO", "CCCO"])
    assert series.smarts in shown(series)[0]
    mapped = gmatch.chem.map_reaction("CC=O>>CCO")
    assert ">>".join(row[1] for row in shown(mapped)[1]) == mapped.smiles
    assert "_alternatives" not in vars(mapped)


def test_learned_results():
    model, graphs = gmatch.learned.shipped_model(), [nx.path_graph(n) for n in (2, 3, 5)]
    assert "matcher: unrolled" in shown(model)[0]
    assert "graphs: 3" in shown(model.embed(graphs))[0]
    soft = model.correspondence(graphs[1], graphs[2])
    likeliest = [float(row[2]) for row in shown(soft)[1]]
    assert likeliest == pytest.approx(soft.probabilities.toarray().max(1), abs=1e-3)
    assert "mapping" not in vars(soft)
    assert len(shown(model.correspondence(graphs[0], nx.Graph()))[1]) == 2

    labels = gmatch.label_pairs(graphs)
    scores = gmatch.learned.evaluate(labels.upper + 0.5, labels)
    assert shown(scores)[1][0][:2] == ["scored", "0.5"]
    assert shown(scores.table) == shown(pickle.loads(pickle.dumps(scores.table))) == shown(scores)
    assert DisplayFormatter().format(scores.table)[0]["text/plain"] == f"{scores.table}"
    assert scores.table.splitlines()[2].split()[:4] == ["|", "scored", "|", "0.5"]
