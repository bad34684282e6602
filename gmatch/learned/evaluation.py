"""One set of scores for a model, a classical method or anyone's predictions."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike

from gmatch.datasets.estimators import ESTIMATORS, calibrated_estimates, graphs_in_pairs
from gmatch.datasets.pairset import PairSet
from gmatch.inputs.costs import Costs
from gmatch.inputs.labels import label_pair
from gmatch.jit import compiled_only
from gmatch.learned.files import PathLike
from gmatch.learned.loading import as_model
from gmatch.learned.model import Model, adapted_to
from gmatch.learned.options import check_counts
from gmatch.learned.proposer import measures_edits, method_of
from gmatch.learned.scores import Scores, score, score_classes
from gmatch.learned.training.classes import Classes, class_numbers
from gmatch.solving.answers import Need
from gmatch.solving.methods import METHODS
from gmatch.solving.options import Options
from gmatch.solving.parallel.progress import Progress
from gmatch.solving.solver import Solver
from gmatch.support.arrays import Floats, Ints
from gmatch.support.cpus import thread_count

Predict = Callable[[list[tuple[nx.Graph, nx.Graph]]], ArrayLike]


class _Estimates(NamedTuple):
    distances: Floats
    seconds: float = math.nan
    map_costs: Floats | None = None
    are_edit_distances: bool = True


def evaluate(
    method: Model | str | ArrayLike | Predict,
    labels: PairSet | Classes,
    *,
    k: int = 10,
    baselines: bool | PairSet | None = None,
    others: Classes | None = None,
    costs: Costs | None = None,
    model: Model | PathLike | None = None,
    timeout: float | None = None,
    effort: float | None = None,
    starts: int | None = None,
    refine: bool = False,
    n_jobs: int | None = None,
) -> Scores:
    """Score a model, a method or your own predictions against labelled pairs, or against classes.

    Args:
        method: A `Model`, to judge the network's own output, or the name of a method, to judge
            what `ged` returns. So "learned" judges a model's output clamped into the bounds.
            Or predictions from anywhere: an array with one for each pair, or a function that makes
            it from a list of pairs of graphs. For classes the array has a row for each query.
        labels: A `PairSet`, whose costs and label names are used, or `Classes`, whose graphs are
            the queries. Against a `PairSet`, a model of classes gets only the ranking scores.
        k: For `precision_at_k`.
        baselines: Whether to score the calibrated classical estimates too, each pair's fitted on
            other pairs of `labels`; or a `PairSet` to fit them on. By default they are scored
            beside predictions from elsewhere.
        others: The `Classes` that the queries are ranked against. By default, each other.
        costs: For a method that is scored against classes.
        model, timeout, effort, starts, refine: As in `ged`.
        n_jobs: As in `pairwise`.

    Returns:
        The `Scores`.

    Raises:
        TypeError: `labels` is of neither kind, the predictions are not numbers, or an option has
            the wrong type.
        ValueError: There are no pairs. The predictions have the wrong shape or are not finite. An
            option does not suit the labels. A model is passed twice, or was trained with other
            labels or costs. Otherwise as in `ged`.

    Example:
        >>> import gmatch
        >>> labels = gmatch.label_pairs(gmatch.generate.trees(4, nodes=5))
        >>> evaluate("exact", labels).mae, evaluate(labels.upper + 1, labels).mae
        (0.0, 1.0)
    """
    if not isinstance(labels, PairSet | Classes):
        raise TypeError(f"labels must be a PairSet or Classes, not {type(labels).__name__}")
    if not isinstance(baselines, bool | PairSet | None):
        raise TypeError(f"baselines must be True, False or a PairSet, not {baselines!r:.80}")
    check_counts(k=k)
    threads, is_ours = thread_count(n_jobs), isinstance(method, Model | str)
    options = Options(timeout=timeout, effort=effort, starts=starts, refine=refine, model=model)
    if isinstance(method, Model) and model is not None:
        raise ValueError("pass a model as the first argument or as model=, not as both")
    if not is_ours and (given := options.given_for_some_methods() + ["costs"] * bool(costs)):
        raise ValueError(f"{given[0]} is for a method, and not for predictions from elsewhere")
    options = replace(options, node_label=labels.node_label, edge_label=labels.edge_label)
    if isinstance(labels, Classes):
        if baselines not in (None, False):
            raise ValueError("the baselines estimate edit distances, so they need a PairSet")
        return _against_classes(method, labels, others, replace(options, costs=costs), k, threads)
    if others is not None or costs is not None:
        raise ValueError("others and costs are for Classes; a PairSet has its own pairs and costs")
    if len(labels) == 0:
        raise ValueError("there are no labelled pairs")

    options = replace(options, costs=labels.costs)
    found = _estimates(method, labels, *graphs_in_pairs(labels), options, threads)
    scores = score(found.distances, labels, k=k, map_costs=found.map_costs, seconds=found.seconds)
    if not found.are_edit_distances:
        scores = replace(scores, mae=math.nan, rmse=math.nan, similarity_mse=math.nan)
    if baselines is False or (baselines is None and is_ours):
        return scores
    beside, calibration = {}, baselines if isinstance(baselines, PairSet) else None
    graphs = [g for each in (labels, calibration or labels) for g in graphs_in_pairs(each)[0]]
    for name, estimator in ESTIMATORS.items():
        if estimator.suits(graphs):
            estimates, seconds = calibrated_estimates(estimator, labels, calibration, threads)
            beside[name] = score(estimates, labels, k=k, map_costs=None, seconds=seconds)
    return replace(scores, baselines=beside)


def _against_classes(
    method: Any, queries: Classes, others: Classes | None, options: Options, k: int, threads: int
) -> Scores:
    if not isinstance(others, Classes | None):
        raise TypeError(f"others must be Classes, not {type(others).__name__}")
    sets = [queries] if others is None else [queries, others]
    if label_pair(sets[-1]) != label_pair(queries):
        raise ValueError("others name other labels than the queries do")
    graphs = [graph for each in sets for graph in each.graphs]
    classes = class_numbers([name for each in sets for name in each.classes])
    rows, columns = len(queries.graphs), len(sets[-1].graphs)
    is_pair = ~np.eye(rows, dtype=bool) if others is None else np.ones((rows, columns), bool)
    if not is_pair.any():
        raise ValueError("there are no pairs of graphs to compare")
    first, second = is_pair.nonzero()
    second = second + len(graphs) - columns
    if not isinstance(method, Model | str) and not callable(method):
        method = _checked(method, is_pair.shape)[is_pair]
    found = _estimates(method, queries, graphs, first, second, options, threads)
    is_classmate = (classes[first] == classes[second]).reshape(rows, -1)
    distances = found.distances.reshape(rows, -1)
    return score_classes(distances, is_classmate, k=k, seconds=found.seconds)


def _estimates(
    method: Any,
    labels: PairSet | Classes,
    graphs: Sequence[nx.Graph],
    first: Ints,
    second: Ints,
    options: Options,
    threads: int,
) -> _Estimates:
    def predicted(predict: Predict) -> _Estimates:
        pairs = [(graphs[a], graphs[b]) for a, b in zip(first, second, strict=True)]
        start = time.process_time()
        found = predict(pairs)
        return _Estimates(_checked(found, first.shape), time.process_time() - start)

    def solved(count: int) -> _Estimates:
        start = time.process_time()
        solver = Solver.of(graphs, graphs, method_of(options), Need.UPPER)
        with Progress(count, None) as bar:
            answers = solver.solve(first[:count], second[:count], threads, bar)
        seconds, is_ged = time.process_time() - start, solver.method.measures_edits
        return _Estimates(solver.distances(answers), seconds, answers.upper if is_ged else None)

    if not isinstance(method, Model | str):
        return predicted(method) if callable(method) else _Estimates(_checked(method, first.shape))
    name, model = ("learned", method) if isinstance(method, Model) else (method, options.model)
    if model is not None and name in METHODS and "model" in METHODS[name].takes:
        model = adapted_to(as_model(model, "model"), labels, options.costs)
        options = replace(options, costs=model.costs)
    options = replace(options, method=name, model=model)
    if isinstance(method, str):
        with compiled_only():  # Compilation is no part of a method's time.
            solved(1)
        found = solved(len(first))
    elif isinstance(model, Model):
        found = predicted(model.predict)
        is_known = isinstance(labels, PairSet) and labels.exact.any()
        if is_known and model.network.matcher.has_plan and measures_edits(model):
            found = found._replace(map_costs=solved(len(first)).map_costs)
    return found._replace(are_edit_distances=measures_edits(model))


def _checked(predictions: Any, shape: tuple[int, ...]) -> Floats:
    if isinstance(predictions, os.PathLike):
        raise TypeError("open a saved model with gmatch.learned.load, or pass it as model=")
    if hasattr(predictions, "detach"):
        predictions = predictions.detach().cpu().double()
    if (array := np.asarray(predictions)).dtype.kind not in "iuf":
        raise TypeError(
            "method must be a Model, the name of a method, predicted distances or a function that "
            f"returns them, not {predictions!r:.80}"
        )
    if array.shape not in (shape, (*shape, 1)):
        raise ValueError(f"the predictions must have the shape {shape}, not {array.shape}")
    if not (is_finite := np.isfinite(array)).all():
        place = np.argwhere(~is_finite)[0]
        raise ValueError(f"the prediction at {place.tolist()} is {array[tuple(place)]}")
    return array.reshape(shape).astype(np.float64)
