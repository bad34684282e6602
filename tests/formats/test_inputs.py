"""Files as users have them. inputs/expected.json says what each holds."""

import json
from pathlib import Path

import pytest

import gmatch

FOLDER = Path(__file__).parent / "inputs"
EXPECTED = json.loads((FOLDER / "expected.json").read_text("utf-8"))


def count(wanted, values):
    """1 is 1.0, but not True."""
    return sum(x == wanted and isinstance(x, bool) == isinstance(wanted, bool) for x in values)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_file_holds_what_it_should(name):
    graphs, expected = gmatch.read_graphs(FOLDER / name), EXPECTED[name]
    nodes = [node for graph in graphs for node in graph.nodes(data=True)]
    edges = [about for graph in graphs for *_, about in graph.edges(data=True)]
    assert [len(graphs), len(nodes), len(edges)] == [
        expected[what] for what in ("graphs", "nodes", "edges")
    ]
    if "directed" in expected:
        assert {graph.is_directed() for graph in graphs} == {expected["directed"]}
    on_nodes = [value for _, about in nodes for value in about.values()]
    on_edges = [value for about in edges for value in about.values()]
    for value in expected.get("node_values", []):
        assert count(value, [*dict(nodes), *on_nodes])
    for value in expected.get("edge_values", []):
        assert count(value, on_edges) >= count(value, expected["edge_values"])
    for value in expected.get("absent_values", []):
        assert not count(value, on_nodes + on_edges)
    for u, v in expected.get("alike_nodes", []):
        assert dict(nodes)[u] == dict(nodes)[v]
