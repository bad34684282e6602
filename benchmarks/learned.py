"""Accuracy and speed of models that are trained here, on aids700, aids30 and pref_att."""

import math
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import torch

import gmatch
from benchmarks.running import parser, run_parts
from benchmarks.suites.ged import (
    LABELS,
    load_suite,
)
from benchmarks.timing import duration
from gmatch.learned import evaluate, train
from gmatch.learned.encoders import ENCODERS
from gmatch.learned.matchers import MATCHERS
from gmatch.learned.scores import score

CLASSICAL = "bipartite", "local", "exact"
VALIDATION_PAIRS, MAPPED_PAIRS = 5_000, 2_000
ROUNDS = {"matcher_options": {"rounds": 6}, "batch_size": 64}
HEADLINES = {
    "gdn": {"epochs": 40},
    "gdn, 6 rounds": {**ROUNDS, "loss": "similarity", "epochs": 6},
    "unrolled": {"matcher": "unrolled", "loss": ["mse", "gap"], "batch_size": 64, "epochs": 1},
    "simgnn": {"matcher": "simgnn", "epochs": 30},
}
MAPPERS = {
    "gdn": {"loss": "mse"},
    "gdn, likelihood": {"loss": ["mse", "likelihood"]},
    "gdn, 6 rounds, likelihood": {**ROUNDS, "loss": ["mse", "likelihood"]},
}
GDN_VARIANTS = [
    {"norm": "l2"},
    {"norm": "mlp", "width": 32},
    {"matrix": "full"},
    {"heads": 1},
    {"divergence": False},
    {"solver": "hard"},
    {"solver": "chamfer"},
]
TABLE = {
    **{name: {"matcher": name} for name in MATCHERS if name not in ("belief", "unrolled")},
    "belief": {"matcher": "belief", "max_seconds": 60},
    "consensus, mse alone": {"matcher": "consensus", "loss": "mse"},
    "consensus, softmax": {"matcher": "consensus", "matcher_options": {"normalize": "softmax"}},
    **{f"gdn on {name}": {"encoder": name} for name in ENCODERS if name != "mpnn"},
    "gdn on mpnn, walks=0": {"encoder_options": {"walks": 0}},
    **{
        "gdn, " + ", ".join(f"{key}={value}" for key, value in options.items()): {
            "matcher_options": options
        }
        for options in GDN_VARIANTS
    },
}


def published(folder, name):
    suite = load_suite(folder, name)
    return gmatch.PairSet.from_distances(suite.graphs, suite.pairs, suite.upper, **suite.options)


def with_maps(labels):
    """The same labels, with the optimal maps that the loss "likelihood" needs."""
    pairs = np.stack([labels.first, labels.second], 1)
    ours = gmatch.label_pairs(labels.graphs, pairs, method="exact", n_jobs=1, **LABELS)
    assert np.array_equal(ours.upper, labels.upper)
    return ours


def between(labels, queries, others):
    """The pairs of a graph of one split and one of another, with the query first."""
    split = np.array([graph.graph["split"] for graph in labels.graphs])
    pairs = np.stack([labels.first, labels.second], 1)
    pairs = np.where((split[labels.first] == queries)[:, None], pairs, pairs[:, ::-1])
    rows = (split[pairs] == [queries, others]).all(1)
    if queries == others:
        return labels[rows]
    return gmatch.PairSet.from_distances(
        labels.graphs, pairs[rows], labels.upper[rows], costs=labels.costs, **LABELS
    )


class Aids700:
    """Test graphs against training graphs; `leak_free` drops those with a copy in another split."""

    def __init__(self, folder):
        labels = published(folder, "aids700")
        self.training, self.test = (
            between(labels, "train", "train"),
            between(labels, "test", "train"),
        )
        validation = between(labels, "val", "train")
        sample = np.random.default_rng(0).choice(len(validation), VALIDATION_PAIRS, replace=False)
        self.validation = self.calibration = validation[sample]
        seen = [graph for graph in labels.graphs if graph.graph["split"] != "test"]
        same = nx.isomorphism.categorical_node_match("label", None)
        new = [
            index
            for index in np.unique(self.test.first)
            if not any(nx.is_isomorphic(labels.graphs[index], graph, same) for graph in seen)
        ]
        self.leak_free = np.isin(self.test.first, new)
        print(f"{len(new)} of {len(np.unique(self.test.first))} test graphs have no copy\n")
        columns = "MSE x 10⁻³ | MAE | leak-free MAE | Spearman | Kendall | p@10 | optimal maps"
        print(f"| | {columns} | µs a pair | training CPU s |\n" + "|---" * 10 + "|")

    def report(self, name, scores, leak_free, seconds=math.nan):
        cells = [
            (scores.similarity_mse * 1e3, ".2f"),
            (scores.mae, ".3f"),
            (leak_free.mae, ".3f"),
            (scores.spearman, ".3f"),
            (scores.kendall, ".3f"),
            (scores.precision_at_k, ".2f"),
            (scores.optimal_maps, ".0%"),
            (scores.seconds_per_pair * 1e6, ",.0f"),
            (seconds, ".0f"),
        ]
        row = " | ".join("" if math.isnan(value) else format(value, spec) for value, spec in cells)
        print(f"| {name} | {row} |", flush=True)

    def method(self, name, method, seconds=math.nan, model=None):
        scores = evaluate(method, self.test, model=model, n_jobs=1, baselines=self.calibration)
        without_maps = getattr(method, "predict", method)
        new = self.test[self.leak_free]
        leak_free = evaluate(without_maps, new, model=model, n_jobs=1, baselines=False)
        self.report(name, scores, leak_free, seconds)
        for estimator, beside in scores.baselines.items():
            self.report(estimator, beside, replace(beside, mae=math.nan))
        self.calibration = False  # Once is enough.

    def model(self, name, options):
        model, seconds = timed_training(self.training, self.validation, options)
        self.method(name, model, seconds)
        return model

    def counts(self):
        fit = count_fit(self.training)
        both = self.test, self.test[self.leak_free]
        scores = [score(fit(each), each, k=10, map_costs=None, seconds=math.nan) for each in both]
        self.report("fit on node and edge counts", *scores)


def count_fit(training):
    """Least squares on a quadratic in the sums and differences of the node and edge counts."""

    def features(labels):
        counts = np.array([(len(graph), graph.size()) for graph in labels.graphs])
        a, b = counts[labels.first], counts[labels.second]
        linear = np.column_stack([np.ones(len(a)), a + b, abs(a - b)])
        return (linear[:, :, None] * linear[:, None]).reshape(len(a), -1)

    weights = np.linalg.lstsq(features(training), training.upper)[0]
    return lambda labels: features(labels) @ weights


def timed_training(training, validation, options):
    start = time.process_time()
    model = train(training, validation=validation, device="cpu", **{"matcher": "gdn", **options})
    return model, time.process_time() - start


def aids700(folder, rows, seed):
    """The published protocol."""
    data = Aids700(folder)
    for name in rows or HEADLINES:
        model = data.model(name, {**HEADLINES[name], "seed": seed})
        if name == "gdn":
            data.method('gdn as method="learned"', "learned", model=model)


def maps(folder, rows, seed):
    """The soft matching alone, rounded: `match` would also try the bipartite map."""
    labels = published(folder, "aids700")
    training, test = with_maps(between(labels, "train", "train")), between(labels, "test", "train")
    test = test[np.random.default_rng(0).choice(len(test), MAPPED_PAIRS, replace=False)]
    sides = [[test.graphs[at] for at in side] for side in (test.first, test.second)]

    def report(name, matches, seconds=0.0):
        excess = np.array([match.upper_bound for match in matches]) - test.upper
        figures = f"{excess.mean():.2f} | {np.mean(excess == 0):.0%} | {seconds:.0f}"
        print(f"| {name} | {figures} |", flush=True)

    def rounded(model, g, h):
        return gmatch.match_from(g, h, model.correspondence(g, h).mapping, **LABELS)

    print("| maps | mean excess | optimal | training CPU s |\n" + "|---" * 4 + "|")
    for method in CLASSICAL:
        report(method, gmatch.match_pairs(*sides, method=method, n_jobs=1, **LABELS))
    for name in rows or MAPPERS:
        options = {**MAPPERS[name], "epochs": 1, "seed": seed}
        model, seconds = timed_training(training, None, options)
        report(name, map(partial(rounded, model), *sides), seconds)


def table(folder, rows, seed):
    """Every matcher and encoder, at one short budget."""
    data = Aids700(folder)
    data.training, data.validation = with_maps(data.training), with_maps(data.validation)
    data.counts()
    for method in CLASSICAL:
        data.method(method, method)
    for name in rows or TABLE:
        data.model(name, {**TABLE[name], "epochs": 2, "seed": seed})


def speed(folder, rows):
    """It does not depend on the weights, so each model trains only briefly."""
    labels = published(folder, "aids700")
    training, test = between(labels, "train", "train"), between(labels, "test", "train")
    training = with_maps(training[np.random.default_rng(0).choice(len(training), 2560)])
    test = test[np.isin(test.first, np.unique(test.first)[:20])]
    print("| model | training, a pair | predicting, a pair |\n" + "|---" * 3 + "|")
    every = {**TABLE, **HEADLINES}
    timed_training(training[:64], None, {"epochs": 1})
    for name in rows or every:
        step = 20 if name == "belief" else 1
        model, seconds = timed_training(training[::step], None, {**every[name], "epochs": 1})
        scores = evaluate(model.predict, test[::step], n_jobs=1, baselines=False)
        each = seconds / len(training[::step]), scores.seconds_per_pair
        print(f"| {name} | {' | '.join(map(duration, each))} |")
    for name, beside in evaluate("exact", test, n_jobs=1, baselines=training).baselines.items():
        print(f"| {name} | | {duration(beside.seconds_per_pair)} |")


def larger(folder, rows, seed, relabelled, upper):
    print("| suite | exact labels | count fit RMSE | test RMSE | test MAE | training CPU s |")
    print("|---" * 6 + "|")
    for name in rows or ("aids30", "pref_att"):
        labels = gmatch.PairSet.load(relabelled / name) if relabelled else published(folder, name)
        exact = f"{labels.exact.mean():.0%}" if relabelled else "published"
        if upper:
            pairs, named = np.stack([labels.first, labels.second], 1), LABELS
            labels = gmatch.PairSet.from_distances(labels.graphs, pairs, labels.upper, **named)
        training, validation, test = (between(labels, s, s) for s in ("train", "val", "test"))
        options = {"epochs": 20, "batch_size": 36, "seed": seed}
        model, seconds = timed_training(training, validation, options)
        scores = evaluate(model, test, n_jobs=1)
        baseline = np.sqrt(np.mean((count_fit(training)(test) - test.upper) ** 2))
        figures = f"{baseline:.2f} | {scores.rmse:.2f} | {scores.mae:.2f} | {seconds:.0f}"
        print(f"| {name} | {exact} | {figures} |", flush=True)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--rows", nargs="+", help="of the one part in --only, by name")
    arguments.add_argument("--relabelled", type=Path, help="holds a PairSet folder for each suite")
    arguments.add_argument("--upper", action="store_true", help="take upper bounds as distances")
    arguments.add_argument("--seed", type=int, default=0)
    torch.set_num_threads(1)
    run_parts(__doc__, [aids700, maps, table, speed, larger], arguments)
