import gzip

import pytest

import gmatch
from tests.formats.samples import GML, GXL, TVE, save

STRAY = {
    ".DS_Store": b"\0\1",
    "._g2.gxl": b"\0\1",
    "__MACOSX/g2.gxl": b"\0\1",
    "~$table.csv": b"\0\1",
    "picture.png": b"\x89PNG",
    "README.md": "Some graphs",
    "data_readme.txt": "Some graphs",
    "LICENSE": "Public domain",
}


def names(folder, format=None):
    return [graph.name for graph in gmatch.read_graphs(folder, format)]


def listing(*entries):
    lines = "".join(f'<print file="{name}" class="{kind}"/>' for name, kind in entries)
    return f'<GraphCollection><set count="99">{lines}</set></GraphCollection>'


def test_natural_order_without_stray_files(tmp_path):
    save(tmp_path, STRAY | {"g10.gxl": GXL, "g2.gxl": GXL, "sub/a.gml": GML})
    assert names(tmp_path) == ["g2", "g10", "a"]
    assert names(tmp_path, "gxl") == ["g2", "g10"]


def test_format_claims_files_whose_names_tell_nothing(tmp_path):
    save(tmp_path, {"a.dat": "1 2\n", "b": "1 2\n", "README.md": "Some graphs", "c.gxl": GXL})
    assert names(tmp_path, "edgelist") == ["a", "b"]


def test_a_list_of_classes_does_not_pass_for_a_graph(tmp_path):
    save(tmp_path, {"a.gxl": GXL, "classes.txt": "a.gxl active\n"})
    with pytest.raises(gmatch.GraphFileError, match=r"classes\.txt: .* gxl files"):
        names(tmp_path)
    assert names(tmp_path, "gxl") == ["a"]


def test_no_graph_goes_missing_quietly(tmp_path):
    with pytest.raises(gmatch.GraphFileError, match="no graphs"):
        names(save(tmp_path, STRAY))
    with pytest.raises(gmatch.GraphFileError, match=r"b\.tve"):
        names(save(tmp_path, {"a.tve": TVE, "b.tve": ""}))
    (tmp_path / "b.tve").unlink()
    (tmp_path / "b.tve").symlink_to("gone")
    with pytest.raises(FileNotFoundError, match=r"b\.tve"):
        names(tmp_path)


def test_linked_folders_are_read_once(tmp_path):
    save(tmp_path, {"set/a.gxl": GXL, "other/b.gxl": GXL})
    (tmp_path / "set/more").symlink_to(tmp_path / "other")
    (tmp_path / "set/again").symlink_to(tmp_path / "set")
    assert names(tmp_path / "set") == ["a", "b"]


def test_cxl_gives_order_and_classes(tmp_path):
    entries = ("../b.gxl", "L "), ("..\\a.gxl", "R"), ("../c.gxl", "L"), ("../c.gxl", "R")
    files = {"a.gxl.gz": gzip.compress(GXL.encode()), "b.gxl": GXL, "c.gxl": GXL}
    save(tmp_path, files | {"lists/train.cxl": listing(*entries)})

    def classes(path):
        return [(graph.name, graph.graph.get("class")) for graph in gmatch.read_graphs(path)]

    assert classes(tmp_path / "lists/train.cxl") == [("b", "L"), ("a", "R"), ("c", "L"), ("c", "R")]
    assert classes(tmp_path) == [("a", "R"), ("b", "L"), ("c", None)]
