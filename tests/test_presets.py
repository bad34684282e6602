import networkx as nx
import pytest

import gmatch
from gmatch import presets


def path(nodes, edges):
    graph = nx.Graph()
    graph.add_nodes_from(enumerate(nodes))
    graph.add_edges_from((at, at + 1, attributes) for at, attributes in enumerate(edges))
    return graph


def molecule(atoms, bonds):
    return path([{"chem": atom} for atom in atoms], [{"valence": bond} for bond in bonds])


def letter(*points):
    return path([{"x": x, "y": y} for x, y in points], [{}] * (len(points) - 1))


def house(*lengths):
    return path([{}] * (len(lengths) + 1), [{"dist": length} for length in lengths])


@pytest.mark.parametrize(
    ("preset", "first", "second", "distance"),
    [
        ("AIDS", molecule([1, 2], [1]), molecule([1, 3], [1]), 5.5),
        ("AIDS", molecule([1, 2], [1]), molecule([1, 2], [2]), 0.825),
        ("AIDS", molecule([1, 2], [1]), molecule([1], []), 2.75 + 0.825),
        ("LETTER_HIGH", letter((0, 0), (5, 0)), letter((0.6, 0.8), (5, 0)), 0.75),
        ("LETTER_HIGH", letter((0, 0), (5, 0)), letter((0, 0)), 0.675 + 0.425),
        ("LETTER_HIGH", letter((0, 0)), letter((3, 4)), 2 * 0.675),
        ("CMU", house(10, 20), house(20, 16), 0.5 * 6),
        ("CMU", house(10, 20), house(20), 50_000 + 0.5 * 10),
    ],
)
def test_distances_worked_out_from_the_published_costs(preset, first, second, distance):
    for pair in (first, second), (second, first):
        assert gmatch.ged(*pair, "exact", **getattr(presets, preset)) == pytest.approx(distance)
