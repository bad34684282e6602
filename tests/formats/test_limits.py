"""Damaged and oversized files end in our own error, and reach nothing outside themselves."""

import gc
import gzip
import pickle
import tracemalloc

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gmatch
from gmatch.formats import source
from tests.formats.samples import FILES, GXL, TUDATASET, outline, save

XML = ["g.gxl", "g.graphml", "g.gexf"]
PIECES = [b"", b"\0", b"\xff", b"-1", b"9" * 5000, b"1e999", b"nan", b"null", b"[]", b"{}", b"&x;"]
PIECES += [bytes([byte]) for byte in b"\n\r\t ,;.#\"'<>/{}[]0tve"]
DAMAGE = st.lists(
    st.tuples(st.integers(0, 999), st.sampled_from([0, 1, 2, 9, 40]), st.sampled_from(PIECES)),
    min_size=1,
    max_size=3,
)
LISTING = '<GraphCollection><print file="g.gxl" class="a"/></GraphCollection>'


@pytest.mark.parametrize("name", [*FILES, "g.cxl", "T_A.txt", "T_graph_indicator.txt"])
def test_damaged_files_give_only_our_error(tmp_path, name):
    files = {each: text for each, (text, _) in FILES.items()} | TUDATASET | {"g.cxl": LISTING}
    save(tmp_path, files)

    @settings(max_examples=50)
    @given(DAMAGE)
    def check(damage):
        content = bytearray(files[name].encode())
        for place, length, piece in damage:
            place %= len(content) + 1
            content[place : place + length] = piece
        save(tmp_path, {name: content})
        try:
            found = gmatch.read_graphs(tmp_path / ("T_A.txt" if name in TUDATASET else name))
        except gmatch.GraphFileError as error:
            found = str(error)
        assert str(tmp_path) in found or isinstance(found[0], nx.Graph)

    check()
    assert gc.isenabled()


def with_doctype(name, doctype):
    return FILES[name][0].replace("?>\n", f"?>\n<!DOCTYPE x {doctype}>")


@pytest.mark.parametrize("name", XML)
def test_a_dtd_is_not_opened(tmp_path, read, refused, name):
    dtd = save(tmp_path, {"x.dtd": '<!ENTITY e "N"> and this is no DTD'}) / "x.dtd"
    text = with_doctype(name, f'SYSTEM "{dtd.as_uri()}"')
    assert outline(read(name, text)[0]) == FILES[name][1]
    for used in text.replace('id="2"', 'id="2&e;"'), text.replace("</graph>", "&e;</graph>"):
        refused(name, used, used[: used.index("&")].count("\n") + 1, "never expanded")


@pytest.mark.parametrize("name", XML)
def test_entities_are_not_expanded(tmp_path, refused, name):
    local = save(tmp_path, {"local": "N"}) / "local"
    for entity in 'e "N"', f'e SYSTEM "{local.as_uri()}"', f'% e SYSTEM "{local.as_uri()}"':
        refused(name, with_doctype(name, f"[<!ENTITY {entity}>]"), 2, "never expanded")


def test_the_standard_entities_work(read):
    text = with_doctype("g.gxl", 'SYSTEM "x.dtd"').replace('"2"', '"&lt;&#50;"')
    assert "<2" in read("g.gxl", text)[0]


@pytest.mark.parametrize(
    ("name", "opening"),
    [
        *((name, "<a>") for name in XML),
        ("g.cyjs", "["),
        ("g.json", "["),
        ("g.gml", "a ["),
        ("g.dot", "{"),
    ],
)
def test_deep_nesting(refused, name, opening):
    refused(name, f"{opening}\n" * 100_000, 51, "limit of 50")


def test_brackets_in_strings_do_not_nest(read):
    for name in "g.json", "g.gml":
        [graph] = read(name, FILES[name][0].replace('"C"', f'"{"[" * 99}"'))
        assert graph.nodes[0]["label"] == "[" * 99


def test_a_long_run_of_digits_is_read_in_linear_time(read):
    assert len(read("g.txt", f"{'1' * 200_000}x 2\n")[0]) == 2


def test_a_large_file_is_refused_unread(tmp_path):
    with (tmp_path / "g.gxl").open("wb") as file:
        file.truncate(256 * 2**20 + 1)
    with pytest.raises(gmatch.GraphFileError, match="limit of 256 MiB"):
        gmatch.read_graphs(tmp_path / "g.gxl")


def test_gzip_is_unpacked_only_up_to_the_limit(refused, monkeypatch):
    monkeypatch.setattr(source, "MOST_BYTES", 2**20)
    content = gzip.compress(b" " * 2**20) * 200
    tracemalloc.start()
    try:
        refused("g.txt.gz", content, None, "limit of 1 MiB")
        assert tracemalloc.get_traced_memory()[1] < 10 * 2**20
    finally:
        tracemalloc.stop()


def test_pickles_are_not_read(tmp_path, refused):
    refused("g.gpickle", pickle.dumps(nx.path_graph(2)), None, "does not tell its format")
    assert len(gmatch.read_graphs(save(tmp_path, {"g.gxl": GXL}))) == 1


@pytest.mark.parametrize("use", ['<gxl a="&e9;"/>', "<gxl>&e9;</gxl>"])
def test_entities_of_entities_are_refused_at_once(read, use):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(gmatch.GraphFileError, match="entity"):
        read("g.gxl", f'<!DOCTYPE gxl [<!ENTITY e0 "text">{entities}]>{use}')


def test_an_undeclared_prefix_is_let_pass_and_hides_no_fault(read, refused):
    text = with_doctype("g.gxl", 'SYSTEM "x.dtd"')
    text = text.replace('"0"><attr', '"0">' + '<type xlink:href="a"/>' * 300 + "<attr")
    assert outline(read("g.gxl", text)[0]) == FILES["g.gxl"][1]
    refused("g.gxl", text.replace("</graph>", "</grahp>"), 9, "not well-formed")
    refused("g.gxl", text.replace('id="2"', 'id="2&e;"'), 6, "never expanded")


MANY = "{" + " ".join(map(str, range(1100))) + "}"


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("g.net", "*Vertices 999999999\n", 1),
        ("g.mtx", "%%MatrixMarket matrix coordinate real general\n999999999 999999999 0\n", 2),
        ("g.s6", ":~~~~~~~~\n", 1),
        ("g.dot", f"graph {{ {MANY} -- {MANY} }}", 1),
    ],
    ids=lambda value: str(value)[:8],
)
def test_a_few_bytes_cannot_fill_the_memory(refused, name, text, line):
    refused(name, text, line, "limit of 1,000,000")


def test_subgraphs_nest_up_to_the_limit(read):
    assert read("g.dot", "graph" + "{" * 50 + "a -- b" + "}" * 50)[0].size() == 1
