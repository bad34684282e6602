"""Costs that `fit_costs` learns, beside planted and published ones."""

import itertools
import tarfile
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier

import gmatch
from benchmarks.running import run_parts
from benchmarks.suites.ged import (
    LABELS,
)
from benchmarks.timing import (
    timed,
)
from gmatch import Costs, CostTable, Distance
from gmatch.learned import Classes, fit_costs

QUIET = {"n_jobs": 1, "progress": False}
NEIGHBOURS = 1, 3, 5, 7, 15, 25
BRIEF = {"method": "local", "effort": 0.03}


def iam_splits(folder, name, splits):
    with tempfile.TemporaryDirectory() as scratch:
        with tarfile.open(folder / "files/iam.tar.xz") as archive:
            archive.extractall(scratch, [m for m in archive if name in m.name], filter="data")
        return [gmatch.read_graphs(Path(scratch, name, f"{split}.cxl")) for split in splits]


def classes_of(graphs):
    return [graph.graph["class"] for graph in graphs]


def voter(k, classes):
    nearest = KNeighborsClassifier(k, metric="precomputed", weights="distance")
    return nearest.fit(np.zeros((len(classes),) * 2), classes)


def planted():
    """Every entry is drawn alone, so the table is not symmetric. Atoms and bonds are uniform."""
    for seed in range(3):
        rng = np.random.default_rng(seed)
        graphs, tables = gmatch.generate.molecules(300, (5, 10), seed=seed), []
        for graph in graphs:
            for rows, alphabet in (graph.nodes, "CNOS"), (graph.edges, "123"):
                for attributes in rows.values():
                    attributes["label"] = str(rng.choice([*alphabet]))
        for alphabet in "CNOS", "123":
            pairs = itertools.permutations(alphabet, 2)
            tables.append({pair: rng.uniform(0.3, 1.4) for pair in pairs})
            tables += [{label: rng.uniform(0.75, 2) for label in alphabet} for _ in range(2)]
        costs = Costs(*map(CostTable, tables))
        labels = gmatch.label_pairs(graphs, n_pairs=2000, costs=costs, **LABELS, **QUIET)
        found, seconds = timed(fit_costs, labels, **QUIET)
        errors = [
            abs(fitted.entries.get(key, fitted.default) / cost - 1)
            for fitted, table in zip(vars(found).values(), tables, strict=False)
            for key, cost in table.items()
        ]
        print(f"seed {seed}: worst of {len(errors)} entries {max(errors):.2%} off, {seconds:.0f} s")


def report(name, splits, seconds=0.0, **options):
    """k is chosen on the validation set."""
    training, *held_out = splits
    distances = [gmatch.pairwise(graphs, training, **options, **QUIET) for graphs in held_out]
    validation, test = zip(distances, map(classes_of, held_out), strict=True)
    voters = [voter(k, classes_of(training)) for k in NEIGHBOURS]
    best = max(voters, key=lambda each: each.score(*validation))
    scores = f"{voters[0].score(*test):.1%} | {best.score(*test):.1%} | {best.n_neighbors}"
    print(f"| {name} | {scores} | {best.score(*validation):.1%} | {seconds:.0f} |", flush=True)


def fit_and_report(name, splits, costs, node_label=None, **fitting):
    labels = Classes(splits[0], classes_of(splits[0]), node_label=node_label)
    costs, seconds = timed(fit_costs, labels, costs=costs, **fitting, **BRIEF, **QUIET)
    print(costs)
    report(name, splits, seconds, costs=costs, node_label=node_label, **BRIEF)


def with_strokes(letter):
    """Add attributes that are derived from the drawing.

    A point gets its degree, its place from the centre, and the mean offset of its neighbours. A
    stroke gets its middle and its heading, whose angle is doubled since it has no direction.
    """
    place = {u: complex(point["x"], point["y"]) for u, point in letter.nodes(data=True)}
    for u, point in letter.nodes(data=True):
        centred = place[u] - sum(place.values()) / len(place)
        pull = sum(place[v] - place[u] for v in letter[u]) / max(1, letter.degree[u])
        point.update(centred=[centred.real, centred.imag], pull=[pull.real, pull.imag])
        point["degree"] = min(letter.degree[u], 3)
    for u, v, stroke in letter.edges(data=True):
        middle, span = (place[u] + place[v]) / 2, place[u] - place[v]
        heading = span**2 / (abs(span) or 1)
        stroke.update(stroke=[middle.real, middle.imag, heading.real, heading.imag], one=1)
    return letter


def letters(folder):
    splits = iam_splits(folder, "Letter/HIGH", ("train", "validation", "test"))
    splits = [list(map(with_strokes, graphs)) for graphs in splits]
    report("published", splits, **gmatch.presets.LETTER_HIGH)
    weights = [1, 1, 0.5, 0.5, 0.3, 0.3]
    points = Distance("x", "y", "centred", "pull", scale=0.7, weights=weights, mismatch=0.1)
    whole = Distance("stroke", "one", scale=0.25, weights=[0.3, 0.3, 1, 1, 2])
    rich = Costs(points, 1.2, 1.2, Distance("stroke", scale=0.15), whole, whole)
    fit_and_report("fitted, derived attributes", splits, rich, "degree", symmetric=False, rounds=5)


def ridges(arcs):
    """Undirected, in the four classes of the published task: a tented arch is an arch."""
    graph = arcs.to_undirected()
    graph.graph["class"] = graph.graph["class"][0].replace("T", "A")
    for ridge in graph.edges.values():
        ridge["heading"] = [np.cos(2 * ridge["orient"]), np.sin(2 * ridge["orient"])]
    return graph


def turning(ours, theirs):
    angles = abs(np.subtract.outer(ours, theirs)) % np.pi
    return np.minimum(angles, np.pi - angles) / 4


def fingerprints(folder):
    """The published costs are Riesen and Bunke's, as GEDLIB has them. They read only the angles."""
    splits = iam_splits(folder, "Fingerprint/data", ("train", "valid", "test"))
    splits = [list(map(ridges, graphs)) for graphs in splits]
    published = Costs(0, 0.525, 0.525, gmatch.BulkCost(turning), 0.125, 0.125)
    report("published", splits, costs=published, edge_label="orient", **BRIEF)
    angles = replace(published, edge_sub=Distance("heading", scale=0.125))
    fit_and_report("fitted", splits, angles, rounds=5)


def best_k_by_leaving_one_out(distances, classes):
    def right(k):
        return np.sum(voter(k, classes).fit(distances, classes).predict(None) == classes)

    return max(NEIGHBOURS, key=right)


def mutag(folder):
    """Five folds, at the published costs of the Mutagenicity set. Each chooses its own k."""
    graphs = gmatch.read_graphs(folder / "files/MUTAG")
    classes = np.array(classes_of(graphs))
    distances = partial(gmatch.pairwise, graphs, **LABELS, **BRIEF, **QUIET)
    matrices = {"published": distances(costs=gmatch.presets.AIDS["costs"]), "unit": distances()}
    scores, seconds = {name: np.zeros(2) for name in (*matrices, "fitted")}, 0
    for training, test in StratifiedKFold(5, shuffle=True, random_state=0).split(classes, classes):
        known = classes[training]
        labels = Classes([graphs[at] for at in training], known, **LABELS)
        fitted, more = timed(fit_costs, labels, rounds=4, **BRIEF, **QUIET)
        seconds += more / 5
        for name, matrix in {**matrices, "fitted": distances(costs=fitted)}.items():
            best = best_k_by_leaving_one_out(matrix[training][:, training], known)
            guesses = [voter(k, known).predict(matrix[test][:, training]) for k in (1, best)]
            scores[name] += np.sum(guesses == classes[test], 1) / len(graphs)
    for name, (nearest, chosen) in scores.items():
        print(f"| {name} | {nearest:.1%} | {chosen:.1%} |")
    print(f"{seconds:.0f} CPU s a fit. The last: {fitted}")


if __name__ == "__main__":
    torch.set_num_threads(1)
    run_parts(__doc__, [planted, letters, fingerprints, mutag])
