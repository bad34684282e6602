import nbformat
from nbclient import NotebookClient

SETUP = """
import networkx as nx, numpy as np, gmatch
G = nx.path_graph(3)
found = gmatch.Match(0, 0, 0, 0, None, {u: u for u in G}, ())
"""
CELLS = [
    SETUP + "gmatch.plot.match(G, G, found)",  # Nothing has imported pyplot yet.
    "gmatch.plot.attention(np.eye(3), G, 0)",
    "figure = gmatch.plot.match(G, G, found)",
    "figure",
    "import matplotlib.pyplot as plt\ngmatch.plot.match(G, G, found)\nplt.show()",
    "gmatch.plot.attention(np.eye(3), G, 0, ax=plt.subplots()[1])",
]


def test_each_cell_shows_its_picture_once(monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    NotebookClient(notebook, timeout=300).execute()
    shown = [
        ["image/png" in out.get("data", ()) for out in cell.outputs] for cell in notebook.cells
    ]
    assert list(map(sum, shown)) == [1] * len(CELLS)
