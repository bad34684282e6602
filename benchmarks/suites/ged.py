"""Pairs of graphs with known bounds on their edit distance, and the cost of a node map."""

import csv
import gzip
import json
import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import networkx as nx
import numpy as np

import gmatch

LABELS = {"node_label": "label", "edge_label": "label"}
NCI = "nci_02_10", "nci_11_20", "nci_21_30", "nci_31_50"
EDITS = "node_sub", "node_del", "node_ins", "edge_sub", "edge_del", "edge_ins"
UNIT_COSTS = dict.fromkeys(EDITS, 1)


@dataclass
class Suite:
    name: str
    graphs: list
    #: Positions in `graphs`, of the shape (pairs, 2).
    pairs: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    #: By the kind of edit, a number or a function of attribute dicts.
    costs: dict

    @classmethod
    def of(cls, name, pairs, lower=0, upper=math.inf, costs=UNIT_COSTS):
        """From pairs of graphs. A graph that is in several of them is listed once."""
        graphs = list(dict.fromkeys(graph for pair in pairs for graph in pair))
        position = {graph: at for at, graph in enumerate(graphs)}
        positions = np.array([[position[g], position[h]] for g, h in pairs])
        bounds = (np.full(len(pairs), np.array(each, float)) for each in (lower, upper))
        return cls(name, graphs, positions, *bounds, costs)

    @property
    def options(self):
        is_labelled = any("label" in graph.nodes[u] for graph in self.graphs[:1] for u in graph)
        return {**(LABELS if is_labelled else {}), "costs": gmatch.Costs(**self.costs)}

    def graph_pairs(self):
        return [(self.graphs[i], self.graphs[j]) for i, j in self.pairs]

    def sample(self, count):
        rows, pairs = np.random.default_rng(0).permutation(len(self.pairs))[:count], self.pairs
        chosen = [(self.graphs[i], self.graphs[j]) for i, j in pairs[rows]]
        return Suite.of(self.name, chosen, self.lower[rows], self.upper[rows], self.costs)

    def check(self, row, found):
        """That a `Match` of this pair agrees with the known bounds, and with its own map."""
        assert found.lower_bound <= self.upper[row] + 1e-6, "a bound is above a known map's cost"
        assert found.upper_bound >= self.lower[row] - 1e-6, "a map costs less than a known bound"
        cost = map_cost(*(self.graphs[at] for at in self.pairs[row]), found.mapping, self.costs)
        assert abs(cost - found.upper_bound) < 1e-6, "a map does not cost what is reported"


def map_cost(g, h, mapping, costs):
    """Of the edit path that a node map induces between two simple graphs."""

    def cost(kind, *ends):
        if callable(costs[kind]):
            return costs[kind](*ends)
        is_kept = len(ends) == 2 and ends[0].get("label") == ends[1].get("label")
        return 0 if is_kept else costs[kind]

    images = set(mapping.values())
    assert len(images) == len(mapping), "the map is not injective"
    total = sum(cost("node_ins", b) for v, b in h.nodes(data=True) if v not in images)
    for u, a in g.nodes(data=True):
        total += cost("node_sub", a, h.nodes[mapping[u]]) if u in mapping else cost("node_del", a)
    total += sum(cost("edge_ins", b) for _, _, b in h.edges(data=True))
    for u, v, a in g.edges(data=True):
        total += cost("edge_del", a)
        if u in mapping and v in mapping and h.has_edge(mapping[u], mapping[v]):
            b = h.edges[mapping[u], mapping[v]]
            total -= max(0, cost("edge_del", a) + cost("edge_ins", b) - cost("edge_sub", a, b))
    return total


def load_suite(folder, name):
    if name in HARD_COSTS:
        return hard_suite(folder / "hard", name)
    if name in NCI:
        with Path(__file__).with_name("nci_pairs.csv").open() as lines:
            rows = [row for row in csv.DictReader(lines) if row["suite"] == name]
        wanted = {row[side] for row in rows for side in ("id1", "id2")}
        return _suite_of_rows(name, nci_molecules(folder, ids=wanted), rows, UNIT_COSTS)
    files = folder / "ged" / name
    graphs = map(_listed_graph, (files / "graphs.jsonl").read_text().splitlines())
    costs = json.loads((files / "costs.json").read_text())
    with gzip.open(files / "pairs.csv.gz", "rt") as lines:
        return _suite_of_rows(name, list(graphs), list(csv.DictReader(lines)), costs)


def _suite_of_rows(name, graphs, rows, costs):
    position = {graph.graph["id"]: at for at, graph in enumerate(graphs)}
    pairs = np.array([(position[row["id1"]], position[row["id2"]]) for row in rows])
    bounds = (np.array([row[key] for row in rows], float) for key in ("lower", "upper"))
    return Suite(name, graphs, pairs, *bounds, costs)


def _listed_graph(line):
    row = json.loads(line)
    graph = nx.Graph(id=row["id"], split=row["split"])
    for node, label in enumerate(row["node_labels"] or [0] * row["n"]):
        graph.add_node(node, label=label)
    for at, (u, v) in enumerate(row["edges"]):
        graph.add_edge(u, v, label=row["edge_labels"][at] if row["edge_labels"] else 0)
    return graph


def nci_molecules(folder, count=None, ids=None):
    """The first `count` molecules of the NCI AIDS screen, or those with these ids."""
    text, graphs = gzip.decompress(Path(folder, "files/nci_aids.txt.gz").read_bytes()).decode(), []
    for record in text.split("t # ")[1:][:count]:
        name, _, lines = record.partition("\n")
        if ids is None or name.strip() in ids:
            graphs.append(graph := nx.Graph(id=name.strip()))
            for kind, *fields in map(str.split, lines.splitlines()):
                *ends, label = map(int, fields)
                (graph.add_node if kind == "v" else graph.add_edge)(*ends, label=label)
    return graphs


def _levenshtein():
    from rapidfuzz.distance import Levenshtein

    return Levenshtein


def _protein_costs():
    distance = _levenshtein().distance

    def node(a, b):
        (kind, ours), (other, theirs) = a["label"], b["label"]
        return 0.75 * distance(ours, theirs) if kind == other else 16.5

    def edge(a, b=None):
        ours, theirs = Counter(a["label"]), Counter(b["label"] if b else ())
        return 0.25 * ((ours - theirs) + (theirs - ours)).total()

    return node, 8.25, 8.25, edge, edge, edge


def _syntax_costs():
    distance = _levenshtein().normalized_distance

    def node(a, b):
        (kind, ours), (other, theirs) = a["label"], b["label"]
        return distance(ours, theirs) if kind == other else 1.0

    return node, 1, 1, 1, 1, 1


#: In the order of `EDITS`. They are made on demand, as two need rapidfuzz.
HARD_COSTS = {
    "protein": _protein_costs,
    "muta70": lambda: (5.5, 5.5, 5.5, 0, 0.825, 0.825),
    "marenco": lambda: (1, 1, 1, 1, 1, 1),
    "cfg": lambda: (math.inf, 1, 1, 1, 1, 1),
    "ast": _syntax_costs,
}


def hard_costs(name):
    return dict(zip(EDITS, HARD_COSTS[name](), strict=True))


def hard_suite(folder, name):
    def frozen(label):
        return tuple(label) if isinstance(label, list) else label

    def graph(listed):
        built = nx.DiGraph() if name in ("cfg", "ast") else nx.Graph()
        built.add_nodes_from((u, {"label": frozen(x)}) for u, x in enumerate(listed["nodes"]))
        built.add_edges_from((u, v, {"label": frozen(x)}) for u, v, x in listed["edges"])
        return built

    with gzip.open(folder / f"{name}.jsonl.gz", "rt") as lines:
        rows = list(map(json.loads, lines))
    pairs = [(graph(row["first"]), graph(row["second"])) for row in rows]
    lower, upper = zip(*((r["lower"] or 0, r["upper"] or math.inf) for r in rows), strict=True)
    return Suite.of(name, pairs, lower, upper, hard_costs(name))
