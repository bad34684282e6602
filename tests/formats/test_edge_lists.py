import networkx as nx
import pytest

PATH = [(1, 2, {}), (2, 5, {})]
WEIGHTED = [(1, 2, {"weight": 0.5}), (2, 5, {"weight": 3})]
CITIES = [("New York", "Rome", {}), ("Rome", "Los Angeles", {})]

READ = [
    ("g.txt", "% from a survey\n1 2\n\n2\t5 # the last, {so far}\n", PATH),
    ("g.txt", "1 2\n2 1\n2 5\n5 2\n", PATH),
    ("g.txt", "1;2\n2;5\n", PATH),
    ("g.txt", "1 , 2\n2 , 5\n", PATH),
    ("g.txt", "From To\n1 2\n2 5\n", PATH),
    ("g.txt", "1.000e+00 2.000e+00\n2.000e+00 5.000e+00\n", PATH),
    ("g.txt", "1 2 0.5\n2 5 3\n", WEIGHTED),
    ("g.txt", "1 2 0,5\n2 5 3\n", WEIGHTED),
    ("g.txt", "1\t2\t0,5\n2\t5\t3\n", WEIGHTED),
    ("g.txt", "1 2\t0.5\n2 5\t3\n", WEIGHTED),
    ("g.txt", "1\t2\t{'weight': 0.5}\n2\t5\t{'weight': 3}\n", WEIGHTED),
    ("g.txt", "gene1 gene2 weight\na b 2\n", [("a", "b", {"weight": 2})]),
    ("g.txt", "New York\tRome\nRome\tLos Angeles\n", CITIES),
    ("g.txt", '"New York" "Rome"\nRome "Los Angeles"\n', CITIES),
    ("g.txt", "from\tto\nRome\tFlat #2\n", [("Rome", "Flat #2", {})]),
    ("g.txt", "1\t2 0.5\n2\t5 3\n", WEIGHTED),
    ("g.txt", "a b x\nb c 1\n", [("a", "b", {"label": "x"}), ("b", "c", {"label": 1})]),
    (
        "g.txt",
        "New York\tRome\t3\nRome\tBern\t1\n",
        [("New York", "Rome", {"weight": 3}), ("Rome", "Bern", {"weight": 1})],
    ),
    ("g.txt", "u v\nv w\n", [("u", "v", {}), ("v", "w", {})]),
    ("g.txt", "t a\na b\n", [("t", "a", {}), ("a", "b", {})]),
    ("g.txt", "007 7\n", [("007", 7, {})]),
    (
        "g.txt",
        "a b 1\nb c NA\nc d x\n",
        [(*e, {"label": x}) for e, x in zip(["ab", "bc", "cd"], [1, "NA", "x"], strict=True)],
    ),
    ("g.csv", "1,2\n2,5\n", PATH),
    ("g.csv", "1 2\n2 5\n", PATH),
    ("g.csv", "parent,child\n1,2\n2,5\n", PATH),
    ("g.csv", "source,target\n1,2.0\n2,5.0\n", PATH),
    ("g.csv", ",source,target\n0,1,2\n1,2,5\n", PATH),
    ("g.csv", "source,target\n1,2\n# 7,8\n\ufeffsource,target\n2,5\n", PATH),
    ("g.csv", "My graph,,\n,,\nsource,target,\n1,2,\n,,\n2,5,\n", PATH),
    ("g.csv", "# Edges from Ann, sent to Bob\nsource,target\n1,2\n2,5\n", PATH),
    ("g.csv", "weight,Target,Source\n0.5,2,1\n3,5,2\n", WEIGHTED),
    ("g.csv", "# source,target,weight\n1,2,0.5\n2,5,3\n", WEIGHTED),
    ("g.csv", "sep=;\nsource;target;weight\n1;2;0,5\n2;5;3\n", WEIGHTED),
    ("g.csv", '"id_1", "id_2", "weight"\n"1", "2", "0.5"\n"2", "5", "3"\n', WEIGHTED),
    ("g.csv", "u|v|weight\n1|2|0.5\n2|5|3\n", WEIGHTED),
    ("g.csv", "#,from,to\n9,1,2\n", PATH[:1]),
    ("g.csv", "from,to,weight\n1,2,NA\n2,5,3\n", [PATH[0], WEIGHTED[1]]),
    ("g.csv", 'from,to\n#python,"a, b"\n', [("#python", "a, b", {})]),
    ("g.tsv", "from\tto\nNew York\tRome\nRome\tLos Angeles\n", CITIES),
]
REFUSED = [
    ("g.txt", "1 2\n3\n", 2, "two ends"),
    ("g.txt", "1 2\n2 3 4\n", 2, "3 fields"),
    ("g.txt", "1 2 3 4\n", 1, "more than three"),
    ("g.txt", "3 2\n0 1\n1 2\n", 1, "numbers of nodes and edges"),
    ("g.txt", "3 3 2\n1 2 1\n2 3 1\n", 1, "numbers of nodes and edges"),
    ("g.txt", "1\t2\n2\t3 #note\n", 2, "'3 #note'"),
    ("g.txt", "a -> b\n", 1, "'->'"),
    ("g.txt", "node1 node2\na b\n", 1, "header or an edge"),
    ("g.txt", '"a b\n', 1, "never closed"),
    ("g.txt", "1 2 {'w': print(1)}\n", 1, "plain values"),
    ("g.txt", "1 2\n2 1\n2 3\n", 2, "the other way"),
    ("g.csv", "ann,bob\nbob,cy\n", 1, "header or an edge"),
    ("g.csv", "u,v\nv,w\n", 1, "header or an edge"),
    ("g.csv", "id,head,tail\n0,1,2\n", 1, "which columns"),
    ("g.csv", ",a,b\n0,1,2\n", 1, "which columns"),
    ("g.csv", "id,class\n1,0\n", 1, "which columns"),
    ("g.csv", "source,target\n", 1, "no edges"),
    ("g.csv", "source,target,w,w\n1,2,3,4\n", 1, "name of its own"),
    ("g.csv", "source,target,w\n1,2,3\nTotal,,3\n", 3, "empty"),
    ("g.csv", "source,target\n1,2\n2,3\n3,NA\n", 4, "'NA'"),
    ("g.csv", "#1,2\n2,3\n3,4\n", 1, "'#1'"),
    ("g.csv", "source,target\nzo\xe9,a\nzoe\u0301,b\n", 2, "look alike"),
    ("g.csv", 'source,target\n1,"2\n3,4\n', 2, "not valid CSV"),
    ("g.csv", 'source,target,w\n1,2,"1,200"\n', 2, "thousands"),
    ("g.csv", "source;target;w\n1;2;1.200\n", 2, "thousands"),
    ("g.csv", "source;target;w\n1;2;0,5\n2;3;1.234,5\n", 3, "thousands"),
    ("g.csv", "source;target;w\n1;2;1 200\n", 2, "thousands"),
    ("g.csv", "Source,Target,Type\n1,2,Directed\n2,3,Undirected\n", 1, "mixed"),
]


@pytest.mark.parametrize(("name", "text", "edges"), READ, ids=[case[1] for case in READ])
def test_ordinary_tables(read, name, text, edges):
    [graph] = read(name, text)
    assert (type(graph), list(graph.edges(data=True))) == (nx.Graph, edges)


@pytest.mark.parametrize("case", REFUSED, ids=lambda case: case[1])
def test_doubtful_tables(refused, case):
    refused(*case)


def test_a_header_settles_a_first_line_that_could_be_counts(read):
    assert read("g.txt", "source target\n3 2\n0 1\n1 2\n")[0].size() == 3


def test_directions_and_repeats(read):
    assert type(read("g.txt", "1 2\n1 2\n")[0]) is nx.MultiGraph
    assert list(read("g.txt", "1 2\n2 1\n", directed=True)[0].edges) == [(1, 2), (2, 1)]
    [gephi] = read("g.csv", "Source,Target,Type\n2,1,Directed\n")
    assert (type(gephi), list(gephi.edges(data=True))) == (nx.DiGraph, [(2, 1, {})])


def test_a_delimiter_settles_the_cells(read):
    [graph] = read("g.csv", "from,to,a;b\n1,2,x;y\n", delimiter=",")
    assert list(graph.edges(data=True)) == [(1, 2, {"a;b": "x;y"})]
    assert list(read("g.txt", "a,b c\n", delimiter=" ")[0]) == ["a,b", "c"]
    with pytest.raises(ValueError, match="one character"):
        read("g.txt", "1::2\n", delimiter="::")
