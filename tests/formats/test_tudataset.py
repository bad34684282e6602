import gzip

import pytest

import gmatch
from tests.formats.samples import TUDATASET, outline, save

EXPECTED = [
    ({"0": 6, "1": 8, "2": 7}, [("0", "1", 1), ("1", "2", 2)]),
    ({"0": 6, "1": 6}, [("0", "1", 3)]),
]
ARCS = TUDATASET["T_A.txt"]
CHANGES = {
    "clean": {},
    "windows": {name: "\ufeff" + x.replace("\n", "\r\n\r\n") for name, x in TUDATASET.items()},
    "semicolons": {"T_A.txt": ARCS.replace(", ", ";")},
    "floats": {"T_A.txt": ARCS.replace(", ", ".0 ")},
    "from 0": {
        "T_A.txt": "0,1\n1,0\n1,2\n2,1\n3,4\n4,3\n",
        "T_graph_indicator.txt": "0\n0\n0\n1\n1\n",
    },
    "one way": {"T_A.txt": "1, 2\n2, 3\n4, 5\n", "T_edge_labels.txt": "1\n2\n3\n"},
    "notes": {"README.txt": "Two graphs.", "sources.txt": "made up"},
}


@pytest.mark.parametrize("change", CHANGES)
def test_reads_the_folder_or_its_main_file(tmp_path, change):
    save(tmp_path, TUDATASET | CHANGES[change])
    for path in tmp_path, tmp_path / "T_A.txt":
        graphs = gmatch.read_graphs(path)
        assert list(map(outline, graphs)) == EXPECTED
        assert [graph.graph["class"] for graph in graphs] == [-1, 1]


@pytest.mark.parametrize("name", TUDATASET)
def test_one_gzipped_file_is_still_found(tmp_path, name):
    files = dict(TUDATASET)
    files[f"{name}.gz"] = gzip.compress(files.pop(name).encode())
    assert list(map(outline, gmatch.read_graphs(save(tmp_path, files)))) == EXPECTED


def test_values_that_differ_by_direction_are_both_kept(tmp_path):
    save(tmp_path, TUDATASET | {"T_edge_attributes.txt": "1.5,2\n-1.5,2\n0,nan\n0,nan\n0,0\n0,0\n"})
    graph = gmatch.read_graphs(tmp_path)[0]
    assert graph.edges[0, 1] == {"label": 1, "attributes": (1.5, 2), "attributes_back": (-1.5, 2)}
    assert list(graph.edges[1, 2]) == ["label", "attributes"]
    assert gmatch.read_graphs(tmp_path, directed=True)[0].edges[1, 0]["attributes"] == (-1.5, 2)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"T_A.txt": ARCS.replace("4, 5", "3, 5")}, "T_A.txt, line 5: .* one graph"),
        ({"T_A.txt": ARCS.replace("4, 5", "4, 5.5")}, "T_A.txt, line 5: .* whole"),
        ({"T_A.txt": ""}, "T_A.txt: .* no edges"),
        ({"T_node_labels.txt": "6\n8\n"}, "T_node_labels.txt, line 2: .* 5 nodes"),
        ({"T_node_attributes.txt": "0,5\t1,5\n" * 5}, "T_node_attributes.txt, line 1"),
        ({"T_graph_indicator.txt": "1\n1\n1\n2\n999999999\n"}, "indicator.txt, line 5"),
        ({"T_graph_indicator.txt": "0\n0\n0\n0\n0\n0\n"}, "T_A.txt, line 1: .* 0 or 1"),
    ],
)
def test_broken_data_sets(tmp_path, files, message):
    with pytest.raises(gmatch.GraphFileError, match=message):
        gmatch.read_graphs(save(tmp_path, TUDATASET | files))
