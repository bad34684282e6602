"""One set of scores for a model or a classical method, against labelled pairs."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import stats

from gmatch.arrays import Floats, Ints
from gmatch.classical.jit import compiled_only
from gmatch.cores import thread_count
from gmatch.learned.files import PathLike
from gmatch.learned.model import Model, adapted_to
from gmatch.learned.options import check_counts
from gmatch.learned.proposer import open_model
from gmatch.learned.training.objectives import graphs_in_pairs
from gmatch.pairs.pairset import PairSet
from gmatch.parallel.progress import Progress
from gmatch.solving.answers import Answers, Need
from gmatch.solving.methods import METHODS
from gmatch.solving.options import Options
from gmatch.solving.solver import Solver


@dataclass(frozen=True)
class Scores:
    """What `evaluate` returns. A score is NaN where it is not defined.

    The rankings treat each first graph as a query, and are means over the queries.

    Attributes:
        mae, rmse: Errors against each label's `upper`, the best distance known.
        similarity_mse: The mean squared error of exp(-2d / (n + m)).
        spearman, kendall: Rank correlations; Kendall's is tau-b.
        precision_at_k: The share of the k ranked nearest that are no farther than the true k-th
            nearest.
        optimal_maps: The share of the exactly labelled pairs whose map costs the distance.
        seconds_per_pair: CPU time, with the conversion of the graphs.
        exact_labels: The share of the labels that are exact.
    """

    mae: float
    rmse: float
    similarity_mse: float
    spearman: float
    kendall: float
    precision_at_k: float
    optimal_maps: float
    seconds_per_pair: float
    exact_labels: float


def evaluate(
    method: Model | str,
    labels: PairSet,
    *,
    k: int = 10,
    model: Model | PathLike | None = None,
    timeout: float | None = None,
    starts: int | None = None,
    refine: bool = False,
    n_jobs: int | None = None,
) -> Scores:
    """Score a model or a classical method against labelled pairs.

    Args:
        method: A `Model`, to judge the network's own output, or the name of a method, to judge
            what `ged` returns. So "learned" judges a model's output clamped into the bounds.
        labels: A `PairSet`, whose costs and label names are used.
        k: For `precision_at_k`.
        model, timeout, starts, refine: As in `ged`.
        n_jobs: As in `pairwise`.

    Returns:
        The `Scores`.

    Raises:
        TypeError: `labels` is no `PairSet`, or an option has the wrong type.
        ValueError: There are no pairs, a model is passed twice, or it was trained with other
            labels or costs. Otherwise as in `ged`.

    Example:
        >>> import gmatch
        >>> evaluate("exact", gmatch.label_pairs(gmatch.generate.trees(4, nodes=5))).mae
        0.0
    """
    if not isinstance(labels, PairSet):
        raise TypeError(f"labels must be a PairSet, not {type(labels).__name__}")
    if len(labels) == 0:
        raise ValueError("there are no labelled pairs")
    check_counts(k=k)
    threads = thread_count(n_jobs)
    graphs, first, second = graphs_in_pairs(labels)

    if isinstance(method, Model) and model is not None:
        raise ValueError("pass a model as the first argument or as model=, not as both")
    name, given = ("learned", method) if isinstance(method, Model) else (method, model)
    if isinstance(name, str) and name in METHODS and "model" in METHODS[name].takes:
        given = adapted_to(open_model(given), labels)
    options = Options(
        method=name,
        node_label=labels.node_label,
        edge_label=labels.edge_label,
        costs=labels.costs,
        timeout=timeout,
        model=given,
        starts=starts,
        refine=refine,
    )

    def solve(count: int) -> Answers:
        solver = Solver.of(graphs, graphs, options, Need.UPPER)
        with Progress(count, sys.stderr.isatty()) as bar:
            return solver.solve(first[:count], second[:count], threads, bar)

    if isinstance(method, Model) and isinstance(given, Model):
        pairs = [(graphs[a], graphs[b]) for a, b in zip(first, second, strict=True)]
        start = time.process_time()
        found = given.predict(pairs)
        seconds = time.process_time() - start
        has_maps = method.network.matcher.has_plan and labels.exact.any()
        map_costs = solve(len(labels)).upper if has_maps else None
    else:
        with compiled_only():  # Compilation is no part of a method's time.
            solve(1)
        start = time.process_time()
        answers = solve(len(labels))
        seconds = time.process_time() - start
        found, map_costs = answers.distances, answers.upper
    return score(found, labels, k=k, map_costs=map_costs, seconds=seconds)


def score(
    found: Floats, labels: PairSet, *, k: int, map_costs: Floats | None, seconds: float
) -> Scores:
    true, error = labels.upper, found - labels.upper
    nodes = np.array([len(graph) for graph in labels.graphs])
    size = np.maximum(nodes[labels.first] + nodes[labels.second], 1) / 2
    order = np.argsort(labels.first, kind="stable")
    queries = np.split(order, np.flatnonzero(np.diff(labels.first[order])) + 1)

    def correlation(measure: Callable[[Floats, Floats], tuple[float, float]]) -> float:
        # A constant answer ranks nothing, and scores 0.
        rankable = (rows for rows in queries if np.ptp(true[rows]) > 0)
        return _mean([measure(found[r], true[r])[0] if np.ptp(found[r]) else 0 for r in rankable])

    def precision(rows: Ints) -> float:
        nearest = rows[np.argsort(found[rows], kind="stable")[:k]]
        return float(np.mean(true[nearest] <= np.sort(true[rows])[k - 1]))

    optimal = [] if map_costs is None else (map_costs <= true * (1 + 1e-9))[labels.exact].tolist()
    return Scores(
        mae=float(np.abs(error).mean()),
        rmse=float(np.sqrt(np.mean(error**2))),
        similarity_mse=float(np.mean((np.exp(-found / size) - np.exp(-true / size)) ** 2)),
        spearman=correlation(stats.spearmanr),
        kendall=correlation(stats.kendalltau),
        precision_at_k=_mean([precision(rows) for rows in queries if len(rows) > k]),
        optimal_maps=_mean(optimal),
        seconds_per_pair=seconds / len(labels),
        exact_labels=float(labels.exact.mean()),
    )


def _mean(values: list[float]) -> float:
    return float(np.mean(values)) if values else float("nan")
