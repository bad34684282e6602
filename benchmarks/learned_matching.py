"""Learning from true node pairs and from classes. Ids and order are shuffled throughout."""

import random

import networkx as nx
import numpy as np
import pandas as pd
import torch
from scipy.spatial import KDTree
from sklearn.neighbors import KNeighborsClassifier

import gmatch
from benchmarks.learned_costs import iam_splits
from benchmarks.matching import by_lengths, compare, disguised, keypoint_pairs, point_graph
from benchmarks.running import run_parts
from benchmarks.timing import (
    peak_megabytes,
    timed,
)
from gmatch.learned import Classes, TrueMatches, train


def true_map(g, h):
    node_of = {own: node for node, own in h.nodes(data="id")}
    return {u: node_of[own] for u, own in g.nodes(data="id") if own in node_of}


def noisy_pairs(count, rng):
    """Random graphs of 30 nodes, against copies that lack 2 nodes and a tenth of the edges."""
    graphs = [nx.gnm_random_graph(30, 75, rng) for _ in range(count)]
    pairs = [(disguised(g, rng), disguised(g.subgraph(range(28)), rng, 0.1)) for g in graphs]
    return [(g, h, true_map(g, h)) for g, h in pairs]


def consensus():
    rng = random.Random(0)
    training, test = TrueMatches(noisy_pairs(1600, rng)), noisy_pairs(200, rng)
    rows = {
        "gdn": ("gdn", {}),
        "no consensus, Sinkhorn": ("consensus", {"rounds": 0}),
        "no consensus, softmax": ("consensus", {"rounds": 0, "normalize": "softmax"}),
        "consensus, Sinkhorn": ("consensus", {}),
        "consensus, softmax": ("consensus", {"normalize": "softmax"}),
    }
    for name, (matcher, options) in rows.items():
        parts = {"matcher": matcher, "matcher_options": options, "encoder_options": {"walks": 6}}
        model, seconds = timed(train, training, epochs=4, batch_size=16, **parts)
        found = [(model.correspondence(g, h), truth) for g, h, truth in test]
        hits = (np.mean([soft.hits(truth, k) for soft, truth in found]) for k in (1, 10))
        print(f"| {name} | {' | '.join(f'{h:.1%}' for h in hits)} | {seconds:.0f} |", flush=True)


def random_views(rng, numbers):
    """20 of 30 random points, against all of them after a shear and some noise."""
    points = numbers.uniform(-1, 1, (30, 2)) * numbers.uniform(120, 220, 2)
    moved = points @ (np.eye(2) + numbers.normal(0, 0.06, (2, 2)))
    moved += numbers.normal(0, numbers.uniform(1, 10), (30, 2))
    part, whole = (list(enumerate(each @ [1, 1j])) for each in (points, moved))
    g, h = point_graph(rng.sample(part, 20), rng, False), point_graph(whole, rng, False)
    return g, h, true_map(g, h)


def keypoints(folder):
    """The model sees random points alone, and no frame of either sequence."""
    rng, numbers = random.Random(1), np.random.default_rng(0)
    labels = TrueMatches([random_views(rng, numbers) for _ in range(4000)])
    parts = {"matcher_options": {"rounds": 6, "round_width": 24}, "encoder_options": {"walks": 0}}
    model, seconds = timed(train, labels, edge_features="length", epochs=3, batch_size=16, **parts)
    print(f"trained in {seconds:.0f} CPU s", flush=True)
    methods = {"local": by_lengths, "gdn": lambda g, h: model.correspondence(g, h).mapping}
    for name in "cmu_house", "cmu_hotel":
        compare(name, keypoint_pairs(folder, name, False, repeats=32), methods)


def authors(folder, side, rng):
    """Features are the logarithms of counts of papers."""
    counts = pd.read_csv(folder / f"features{side}.csv").to_numpy()
    graph = nx.Graph()
    graph.add_nodes_from((node, {"papers": np.log1p(row)}) for node, row in enumerate(counts))
    graph.add_edges_from(pd.read_csv(folder / f"edges{side}.csv").to_numpy().tolist())
    return disguised(graph, rng)


def acm_dblp(folder):
    folder, rng = folder / "matching/acm_dblp", random.Random(0)
    g, h = authors(folder, 1, rng), authors(folder, 2, rng)
    ours, theirs = ({own: node for node, own in graph.nodes(data="id")} for graph in (g, h))
    known, test = (
        {ours[u]: theirs[v] for u, v, _ in rows.to_numpy()}
        for _, rows in list(pd.read_csv(folder / "pairs.csv").groupby("split"))[::-1]
    )

    def report(name, hits, seconds):
        figures = " | ".join("" if share is None else f"{share:.1%}" for share in hits)
        print(f"| {name} | {figures} | {seconds:.0f} | {peak_megabytes():.0f} |", flush=True)

    features = [np.array([row for _, row in graph.nodes(data="papers")]) for graph in (g, h)]
    (_, nearest), seconds = timed(KDTree(features[1]).query, features[0][list(test)], 10, p=1)
    is_true = nearest == np.array(list(test.values()))[:, None]
    report("features alone", [is_true[:, :k].any(1).mean() for k in (1, 10)], seconds)
    costs = gmatch.Costs(gmatch.Distance("papers", metric="cityblock"), 2, 2)
    for name, pinned in ("align", None), ("align, pinned", known):
        found, seconds = timed(gmatch.match, g, h, "align", costs=costs, pinned=pinned)
        report(name, [np.mean([found.mapping.get(u) == v for u, v in test.items()]), None], seconds)
    for matcher in "gdn", "consensus":
        labels = TrueMatches([(g, h, known)], partial=True)
        model, seconds = timed(train, labels, matcher=matcher, node_features="papers", epochs=60)
        soft = model.correspondence(g, h)
        report(matcher, [soft.hits(test, k) for k in (1, 10)], seconds)


def redrawn(letter, rng):
    """A copy that is slightly sheared and shifted, with a shaky hand."""
    copy, centre = letter.copy(), 1.5
    linear, shift = np.eye(2) + rng.normal(0, 0.05, (2, 2)), rng.normal(0, 0.05, 2)
    for point in copy.nodes.values():
        moved = linear @ (np.array([point["x"], point["y"]]) - centre) + centre + shift
        point["x"], point["y"] = moved + rng.normal(0, 0.15, 2)
    return copy


def letters(folder):
    splits = iam_splits(folder, "Letter/HIGH", ("train", "validation", "test"))
    classes = [[graph.graph["class"] for graph in graphs] for graphs in splits]

    def report(name, distances, seconds=0.0):
        """k is chosen on the validation set."""
        (validation, _), (test, more) = (timed(distances, graphs) for graphs in splits[1:])
        voters = [
            KNeighborsClassifier(k, metric="precomputed", weights="distance").fit(
                np.zeros((len(splits[0]),) * 2), classes[0]
            )
            for k in (1, 3, 5, 7, 15)
        ]
        best = max(voters, key=lambda voter: voter.score(validation, classes[1]))
        scores = " | ".join(f"{v.score(test, classes[2]):.1%}" for v in (voters[0], best))
        figures = f"{best.n_neighbors} | {best.score(validation, classes[1]):.1%}"
        print(f"| {name} | {scores} | {figures} | {seconds:.0f} | {more:.0f} |", flush=True)

    def exact(graphs):
        options = {"method": "exact", "progress": False, **gmatch.presets.LETTER_HIGH}
        return gmatch.pairwise(graphs, splits[0], n_jobs=1, **options)

    def learned(graphs):
        found = model.predict([(graph, other) for graph in graphs for other in splits[0]])
        return found.reshape(len(graphs), -1).clip(0)

    report("exact GED", exact)
    rng = np.random.default_rng(0)
    for loss, copies, epochs in ("contrastive", 1, 150), ("triplet", 1, 150), ("triplet", 240, 12):
        graphs = splits[0] + [redrawn(g, rng) for _ in range(copies - 1) for g in splits[0]]
        options = {"node_features": ["x", "y"], "encoder_options": {"walks": 0}, "epochs": epochs}
        model, seconds = timed(train, Classes(graphs, classes[0] * copies), loss=loss, **options)
        report(f"gdn, {loss}, {len(graphs):,} graphs", learned, seconds)


if __name__ == "__main__":
    torch.set_num_threads(1)
    run_parts(__doc__, [consensus, keypoints, acm_dblp, letters])
