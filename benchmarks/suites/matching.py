"""Listed matching problems, QAPLIB, connectomes and networks."""

import csv
import json
import lzma
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy.spatial import Delaunay


class Problem(NamedTuple):
    """Choose candidates, no two in a row or column, at the least cost of them and their links."""

    shape: tuple[int, int]
    candidates: np.ndarray
    costs: np.ndarray
    links: np.ndarray
    link_costs: np.ndarray

    def value(self, partner):
        """`partner[i]` is row i's column, or -1."""
        partner = np.asarray(partner)
        chosen = partner[self.candidates[:, 0]] == self.candidates[:, 1]
        assert chosen.sum() == len(set(partner[partner >= 0])) == (partner >= 0).sum()
        return self.costs[chosen].sum() + self.link_costs[chosen[self.links].all(1)].sum()


def _lines(path):
    return lzma.decompress(path.read_bytes()).decode().splitlines()


def dd(folder, name):
    blocks = []
    for kind, *cells in filter(None, map(str.split, _lines(folder / f"quadratic/{name}.dd.xz"))):
        if kind == "p":
            blocks.append({"p": cells, "a": [], "e": []})
        elif kind in ("a", "e"):
            blocks[-1][kind].append(cells)
    problems = []
    for block in blocks:
        a, e = np.array(block["a"], float), np.array(block["e"], float)
        a = a[a[:, 0].argsort()]
        shape = tuple(map(int, block["p"][:2]))
        problems.append(
            Problem(shape, a[:, 1:3].astype(int), a[:, 3], e[:, :2].astype(int), e[:, 2])
        )
    return problems


def landmarks(folder, sequence):
    """An array of the shape (frames, 30, 2)."""
    path = folder / f"matching/{sequence}/landmarks.csv"
    return np.loadtxt(path, delimiter=",", skiprows=1, usecols=(2, 3)).reshape(-1, 30, 2)


def _delaunay(points):
    """The edges and their lengths."""
    triangles = Delaunay(points).simplices
    edges = np.array(sorted({(a, b) for t in triangles for a in t for b in t if a < b}))
    return edges, np.linalg.norm(points[edges[:, 0]] - points[edges[:, 1]], axis=1)


def points_problem(first, second):
    """Match two sets of as many points by the lengths, in pixels, of their Delaunay edges."""
    (ours, our_lengths), (theirs, their_lengths), n = (
        _delaunay(first),
        _delaunay(second),
        len(first),
    )
    arcs = np.concatenate([theirs, theirs[:, ::-1]])
    gains = np.exp(-(np.subtract.outer(our_lengths, np.tile(their_lengths, 2)) ** 2) / 2500)
    links = (n * ours[:, None] + arcs).reshape(-1, 2)
    return Problem((n, n), np.argwhere(np.ones((n, n))), np.zeros(n * n), links, -gains.ravel())


def house_sparse(folder):
    """The 105 problems, shuffled."""
    rng, frames = np.random.default_rng(0), landmarks(folder, "cmu_house")
    rows = csv.DictReader((folder / "quadratic/house_sparse.csv").read_text().splitlines())
    pairs = ((frames[int(row["frame1"])], frames[int(row["frame2"])]) for row in rows)
    return [points_problem(first, rng.permutation(second)) for first, second in pairs]


def qaplib(folder):
    """By name, (A, B, best known): minimise the sum of A[i, j] * B[p[i], p[j]]."""
    rows = map(json.loads, _lines(folder / "quadratic/qaplib.jsonl.xz"))
    return {r["name"]: (np.array(r["A"]), np.array(r["B"]), r["best"]) for r in rows}


def table(folder, path):
    return list(csv.DictReader(_lines(folder / f"matching/{path}.csv.xz")))


def hemispheres(folder, name, seed=0):
    """The left and right adjacency matrices, shuffled, and each left neuron's partner or -1."""
    rng, nodes = np.random.default_rng(seed), table(folder, f"{name}/nodes")
    sides = [
        [nodes[k] for k in rng.permutation(len(nodes)) if nodes[k]["side"] == side] for side in "LR"
    ]
    matrices, edges = [], table(folder, f"{name}/edges")
    for side in sides:
        at, matrix = {r["node"]: k for k, r in enumerate(side)}, np.zeros((len(side), len(side)))
        for r in edges:
            if r["u"] in at and r["v"] in at:
                matrix[at[r["u"]], at[r["v"]]] = float(r["weight"])
        matrices.append(matrix)
    right = {r["pair"]: k for k, r in enumerate(sides[1]) if r["pair"]}
    return *matrices, np.array([right.get(r["pair"], -1) for r in sides[0]])


def networks(folder, name, seed=0):
    """Two shuffled graphs with a "label", empty where there is none, and the true map."""
    rng, graphs, names = np.random.default_rng(seed), [], []
    for k in "12":
        nodes = table(folder, f"{name}/nodes{k}")
        new = dict(
            zip((r["node"] for r in nodes), rng.permutation(len(nodes)).tolist(), strict=True)
        )
        graph = nx.Graph()
        graph.add_nodes_from(sorted((new[r["node"]], {"label": r["label"]}) for r in nodes))
        graph.add_edges_from(
            sorted((new[r["u"]], new[r["v"]]) for r in table(folder, f"{name}/edges{k}"))
        )
        graphs.append(graph)
        names.append(new)
    return *graphs, {names[0][r["u"]]: names[1][r["v"]] for r in table(folder, f"{name}/pairs")}


def network(folder, name):
    return nx.read_edgelist(folder / "matching" / name, nodetype=int)
