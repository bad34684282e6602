"""Streams, additions and files of molecules."""

import gzip
import random
import weakref
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from rdkit import Chem

import gmatch
from gmatch.classical.packed import Graphs
from gmatch.search import chunks
from gmatch.search.records import decode_records, encode_records
from tests.graphs import LABELS, molecules, varied_problem
from tests.search.helpers import scan

SMILES = [
    "CC(=O)Oc1ccccc1C(=O)O", "[Na+].[Cl-]", "C", "[2H]OC([H])([H])C#N", "C[N+](C)(C)C",
    "N->[Pt](Cl)(Cl)<-N", "C1=CC=CN=C1", "FS(F)(F)(F)(F)F", "*CC", "F/C=C/F",
]  # fmt: skip


@pytest.fixture(autouse=True)
def _small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "_CHUNK_GRAPHS", 4)


def test_a_stream_is_not_kept():
    alive, most = weakref.WeakSet(), 0

    def stream():
        nonlocal most
        for size in range(40):
            alive.add(graph := nx.Graph(name=f"g{size}"))
            graph.add_nodes_from(range(size))
            most = max(most, len(alive))
            yield graph

    index = gmatch.Index(stream())
    assert most < 15
    assert not alive
    assert index.nearest(nx.empty_graph(7)).names == ["g7"]
    assert (len(index.names), index.names[-1], index.names[1:3]) == (40, "g39", ["g1", "g2"])


@pytest.mark.parametrize("seed", range(12))
def test_additions_and_saving_keep_every_kind_of_label_and_cost(seed, tmp_path):
    options = varied_problem(seed)[2]
    options["costs"] = costs = replace(options["costs"], name="mine")
    query, *graphs = [varied_problem(50 * seed + k, 3 * (k < 2), 5, seed % 2)[0] for k in range(24)]
    index = gmatch.Index(graphs[:9], **options)
    for start in range(9, 23, 2):
        index.save(tmp_path / "index")
        index = gmatch.Index.load(tmp_path / "index", costs=costs)
        index.add(iter(graphs[start : start + 2]))
    assert len(index._buckets) <= 3
    assert dict(index.nearest(query, 23)) == pytest.approx(dict(scan(query, graphs, **options)))


def test_numeric_attributes_beside_graphs_without_any(tmp_path):
    rng, graphs = random.Random(0), [nx.Graph()] * 5 + [nx.path_graph(n) for n in range(1, 8)]
    for attributes in (each for graph in graphs for each in graph.nodes.values()):
        attributes["at"] = [rng.random(), rng.random()]
    costs = gmatch.Costs(gmatch.Distance("at"), node_ins=gmatch.Distance("at"))
    gmatch.Index(graphs, costs=costs).save(tmp_path / "index")
    index = gmatch.Index.load(tmp_path / "index")
    truth = dict(scan(graphs[8], graphs, costs=costs))
    assert dict(index.nearest(graphs[8], 12)) == pytest.approx(truth)
    longer = nx.Graph()
    longer.add_node(0, at=[1, 2, 3])
    with pytest.raises(ValueError, match="one length"):
        index.add([longer])


def test_a_failed_addition_adds_nothing():
    graphs = molecules(0, 9, 4, 6)
    index = gmatch.Index(graphs, **LABELS)
    with pytest.raises(TypeError, match=r"graphs\[9\] must be a NetworkX graph"):
        index.add([*graphs, None])
    with pytest.raises(ValueError, match="directed"):
        index.add([graphs[0].to_directed()])
    with pytest.raises(TypeError, match="list of graphs"):
        index.add(graphs[0])
    with pytest.raises(ValueError, match="5,000 nodes"):
        index.add([nx.empty_graph(5001)])
    assert len(index) == 9
    with pytest.warns(UserWarning, match="in the added graphs, no node has") as caught:
        index.add([nx.empty_graph(3)])
    assert caught[0].filename == __file__


def test_a_label_need_only_come_somewhere_in_the_stream():
    graphs = [nx.empty_graph(2)] * 9 + molecules(0, 1, 4, 4)
    assert gmatch.Index(iter(graphs), **LABELS).nearest(graphs[9]) == [(9, 0)]
    with pytest.raises(ValueError, match=r"no node has the attribute 'atom'.*'label'"):
        gmatch.Index(iter(graphs), node_label="atom")


def test_records_hold_numbers_of_any_width():
    lists = [0, 0, 2, 3, 5], [1, 255, 70_000, 256, 2], [0, 1, 2, 2, 3, 4], [1, 1, 9, 9], [1, 0] * 2
    records = encode_records(Graphs(*map(np.array, lists)))
    assert np.diff(records.start).tolist() == [0, 8, 6, 16]
    graphs = decode_records(records, np.arange(4))
    assert tuple(getattr(graphs, name).tolist() for name in Graphs.__slots__) == lists


@pytest.fixture(params=["a.smi.gz", "a.csv", "a.sdf", "folder"])
def molecule_file(request, tmp_path):
    path = tmp_path / request.param
    lines = [f"{each} é{at}" if at % 2 else each for at, each in enumerate(SMILES)]
    if request.param == "a.sdf":
        with Chem.SDWriter(str(path)) as writer:
            for at, molecule in enumerate(map(Chem.MolFromSmiles, SMILES)):
                molecule.SetProp(["name", "_Name", "other"][at % 3], f"n{at}")
                writer.write(molecule)
    elif request.param == "a.csv":
        path.write_text("id,smiles\n" + "".join(f"00{at},{e}\n" for at, e in enumerate(SMILES)))
    elif request.param == "folder":
        path.mkdir()
        (path / "a.smi").write_text("\n".join(lines), "utf-8")
    else:
        path.write_bytes(gzip.compress("\n".join(lines).encode()))
    return path


@pytest.mark.parametrize(
    "options",
    [
        {},
        LABELS,
        {"node_label": ["label", "charge", "aromatic", gmatch.ID]},
        {"costs": gmatch.Costs(gmatch.Distance("charge"), edge_del=lambda e: len(e["label"]))},
    ],
)
def test_a_file_gives_the_index_of_its_graphs(molecule_file, options):
    graphs = gmatch.read_graphs(molecule_file)
    ours, theirs = gmatch.Index.from_file(molecule_file, **options), gmatch.Index(graphs, **options)
    assert list(ours.names) == [graph.name for graph in graphs]
    assert ours.nearest_many(graphs[:4], 10) == theirs.nearest_many(graphs[:4], 10)
    [one], [other] = ours._buckets, theirs._buckets
    np.testing.assert_array_equal(one.records.content, other.records.content)
    np.testing.assert_array_equal(one.sketches, other.sketches)


def test_molecules_become_no_networkx_graphs(tmp_path, monkeypatch):
    (tmp_path / "a.smi").write_text("CCO one\nC1CC two\nCCN three\n")
    monkeypatch.setattr(nx.Graph, "add_node", pytest.fail)
    with pytest.raises(gmatch.GraphFileError, match=r"line 2: record 2 \('two'\)"):
        gmatch.Index.from_file(tmp_path / "a.smi")
    with pytest.warns(UserWarning, match="skipped .*two"):
        index = gmatch.Index.from_file(tmp_path / "a.smi", on_error="skip")
    assert list(index.names) == ["one", "three"]
    (tmp_path / "a.smi").write_text("CCO\n" * 9 + "C1CC\n")
    with pytest.raises(ValueError, match=r"no node has the attribute 'atom'.*'charge'"):
        gmatch.Index.from_file(tmp_path / "a.smi", node_label="atom")
