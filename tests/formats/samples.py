"""One small graph in every format: the path C -1- O -2- N."""

import networkx as nx

GXL = """<?xml version="1.0"?>
<gxl>
<graph id="g" edgemode="undirected">
<node id="0"><attr name="label"><string>C</string></attr></node>
<node id="1"><attr name="label"><string>O</string></attr></node>
<node id="2"><attr name="label"><string>N</string></attr></node>
<edge from="0" to="1"><attr name="label"><int>1</int></attr></edge>
<edge from="1" to="2"><attr name="label"><int>2</int></attr></edge>
</graph>
</gxl>
"""
GRAPHML = """<?xml version="1.0"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="n" for="node" attr.name="label" attr.type="string"><default>C</default></key>
<key id="e" for="edge" attr.name="label" attr.type="int"/>
<graph edgedefault="undirected">
<node id="0"/>
<node id="1"><data key="n">O</data></node>
<node id="2"><data key="n">N</data></node>
<edge source="0" target="1"><data key="e">1</data></edge>
<edge source="1" target="2"><data key="e">2</data></edge>
</graph>
</graphml>
"""
GEXF = """<?xml version="1.0"?>
<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">
<graph defaultedgetype="undirected">
<attributes class="edge">
<attribute id="0" title="label" type="integer"><default>1</default></attribute>
</attributes>
<nodes>
<node id="0" label="C"/>
<node id="1" label="O"/>
<node id="2" label="N"/>
</nodes>
<edges>
<edge source="0" target="1"/>
<edge source="1" target="2"><attvalues><attvalue for="0" value="2"/></attvalues></edge>
</edges>
</graph>
</gexf>
"""
GML = """graph [
node [ id 0 label "C" ]
node [ id 1 label "O" ]
node [ id 2 label "N" ]
edge [ source 0 target 1 label 1 ]
edge [ source 1 target 2 label 2 ]
]
"""
JSON = """{"directed": false, "multigraph": false,
"nodes": [{"id": 0, "label": "C"}, {"id": 1, "label": "O"}, {"id": 2, "label": "N"}],
"edges": [{"source": 0, "target": 1, "label": 1}, {"source": 1, "target": 2, "label": 2}]}
"""
TVE = "t # g\nv 0 C\nv 1 O\nv 2 N\ne 0 1 1\ne 1 2 2\n"
SDF = """g
  by hand

  3  2  0  0  0  0  0  0  0  0999 V2000
    0.0000    0.0000    0.0000 C   0  0
    0.0000    0.0000    0.0000 O   0  0
    0.0000    0.0000    0.0000 N   0  0
  1  2  1  0
  2  3  1  0
M  END
> <activity>
007

$$$$
"""
SIMGNN = """{"graph_1": [[0, 1], [1, 2]], "labels_1": ["C", "O", "N"],
"graph_2": [[0, 1], [1, 0]], "labels_2": ["C", "O", "S"], "ged": 2}
"""
DOT = """graph g {
0 [label=C]; 1 [label="O"]; 2 [label=N]
0 -- 1 [label=1]
1 -- 2 [label=2]
}
"""
CYTOSCAPE = """{"elements": {"nodes": [{"data": {"id": "0", "label": "C"}},
{"data": {"id": "1", "label": "O"}}, {"data": {"id": "2", "label": "N"}}],
"edges": [{"data": {"source": "0", "target": "1", "label": 1}},
{"data": {"source": "1", "target": "2", "label": 2}}]}}
"""
PAJEK = '*Vertices 3\n1 "C"\n2 "O"\n3 "N"\n*Edges\n1 2 1 l 1\n2 3 1 l 2\n'
MTX = "%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n2 1 1\n3 2 2\n"
CT = "g\n3 2\n0.0 0.0 0.0 C\n1.0 0.0 0.0 O\n2.0 0.0 0.0 N\n1 2 1 1\n2 3 1 1\n"
TUDATASET = {
    "T_A.txt": "1, 2\n2, 1\n2, 3\n3, 2\n4, 5\n5, 4\n",
    "T_graph_indicator.txt": "1\n1\n1\n2\n2\n",
    "T_graph_labels.txt": "-1\n1\n",
    "T_node_labels.txt": "6\n8\n7\n6\n6\n",
    "T_edge_labels.txt": "1\n1\n2\n2\n3\n3\n",
}

ATOMS, BONDS = {"0": "C", "1": "O", "2": "N"}, [("0", "1", 1), ("1", "2", 2)]
SINGLE = [("0", "1", "single"), ("1", "2", "single")]
BARE = dict.fromkeys(ATOMS), [("0", "1", None), ("1", "2", None)]
#: A file's name, its text, and the `outline` of its first graph.
FILES = {
    "g.gxl": (GXL, (ATOMS, BONDS)),
    "g.graphml": (GRAPHML, (ATOMS, BONDS)),
    "g.gexf": (GEXF, (ATOMS, BONDS)),
    "g.gml": (GML, (ATOMS, BONDS)),
    "g.json": (JSON, (ATOMS, BONDS)),
    "g.txt": (TVE, (ATOMS, BONDS)),
    "pair.json": (SIMGNN, (ATOMS, [("0", "1", None), ("1", "2", None)])),
    "g.edges": ("0 1 {'label': 1}\n1 2 {'label': 2}\n", (dict.fromkeys(ATOMS), BONDS)),
    "g.csv": ("source,target,label\n0,1,1\n1,2,2\n", (dict.fromkeys(ATOMS), BONDS)),
    "g.sdf": (SDF, (ATOMS, SINGLE)),
    "g.ct": (CT, (ATOMS, SINGLE)),
    "g.dot": (DOT, (ATOMS, [("0", "1", "1"), ("1", "2", "2")])),
    "g.cyjs": (CYTOSCAPE, (ATOMS, BONDS)),
    "g.net": (PAJEK, ({"1": "C", "2": "O", "3": "N"}, [("1", "2", 1), ("2", "3", 2)])),
    "g.mtx": (MTX, (dict.fromkeys("123"), [("1", "2", None), ("2", "3", None)])),
    "g.sif": ("0 pp 1\n1 pp 2\n", BARE),
    "g.g6": ("Bg\n", BARE),
    "matrix.csv": (",0,1,2\n0,0,1,0\n1,1,0,2\n2,0,2,0\n", BARE),
    "m.csv": ("name,smiles\ng,CON\n", (ATOMS, SINGLE)),
    "g.smi": ("CON g\n", (ATOMS, SINGLE)),
}


def outline(graph: nx.Graph):
    nodes = {str(node): label for node, label in graph.nodes(data="label")}
    return nodes, [(str(u), str(v), label) for u, v, label in graph.edges(data="label")]


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
