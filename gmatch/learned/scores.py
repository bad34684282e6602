"""The field's metrics, of estimated distances against labelled pairs or against classes."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from gmatch.datasets.pairset import PairSet
from gmatch.results.display import Excerpt, as_html
from gmatch.support.arrays import FloatMatrix, Floats, Ints

_COLUMNS = {
    "mae": "MAE",
    "rmse": "RMSE",
    "similarity_mse": "similarity MSE",
    "spearman": "Spearman",
    "kendall": "Kendall",
    "accuracy": "accuracy",
    "mean_average_precision": "mAP",
    "precision_at_k": "p@k",
    "optimal_maps": "optimal maps",
    "seconds_per_pair": "s a pair",
}


class _TableText(str):
    """Text that a prompt shows on its lines, without quotes, and a notebook as HTML."""

    html: str

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return self.html


@dataclass(frozen=True)
class Scores:
    """What `evaluate` returns. A score is NaN where it is not defined.

    The rankings treat each first graph as a query, and are means over the queries.

    Attributes:
        mae, rmse: Errors against each label's `upper`, the best distance known.
        similarity_mse: The mean squared error of exp(-2d / (n + m)).
        spearman, kendall: Rank correlations; Kendall's is tau-b.
        precision_at_k: The share of the k ranked nearest that are no farther than the true k-th
            nearest or, for classes, that have the query's class.
        optimal_maps: The share of the exactly labelled pairs whose map costs the distance.
        seconds_per_pair: CPU time, with the conversion of the graphs.
        exact_labels: The share of the labels that are exact.
        accuracy: For classes, the share of the queries whose nearest graph has their class.
        mean_average_precision: For classes, that of retrieving the query's classmates.
        baselines: A dict with the `Scores` of each calibrated classical estimate, by its name.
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
    accuracy: float = math.nan
    mean_average_precision: float = math.nan
    baselines: Mapping[str, Scores] = field(default_factory=dict, hash=False)

    @property
    def table(self) -> str:
        """These scores above their baselines', as Markdown that reads as plain text too.

        A notebook shows it as a table.
        """
        columns = self._columns()
        widths = [max(map(len, column)) for column in columns]
        lines = [" | ".join(map(str.ljust, row, widths)) for row in zip(*columns, strict=True)]
        lines.insert(1, " | ".join("-" * width for width in widths))
        text = _TableText("\n".join(f"| {line} |" for line in lines))
        text.html = self._repr_html_()
        return text

    def _repr_html_(self) -> str:
        titles, *rows = zip(*self._columns(), strict=True)
        share = None if math.isnan(self.exact_labels) else f"{self.exact_labels:.1%}"
        return as_html("Scores", {"exact labels": share}, Excerpt("rows", titles, rows, len(rows)))

    def _columns(self) -> list[list[str]]:
        rows = [("scored", self), *self.baselines.items()]
        columns = [["", *(title for title, _ in rows)]]
        for score, title in _COLUMNS.items():
            values = [getattr(each, score) for _, each in rows]
            if not np.isnan(values).all():
                columns.append([title, *("" if math.isnan(v) else f"{v:.3g}" for v in values)])
        return columns


_UNDEFINED = Scores(*[math.nan] * 9)  # type: ignore[arg-type]


def score(
    found: Floats, labels: PairSet, *, k: int, map_costs: Floats | None, seconds: float
) -> Scores:
    if np.isnan(found).any():
        return _UNDEFINED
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


def score_classes(
    found: FloatMatrix, is_classmate: NDArray[np.bool_], *, k: int, seconds: float
) -> Scores:
    """For a row of distances from each query. Graphs that tie share their places."""
    first, last = (stats.rankdata(found, method, axis=1) for method in ("min", "max"))

    def precision(places: int) -> float:
        within = ((places - first + 1) / (last - first + 1)).clip(0, 1)
        return float((within * is_classmate).sum(1).mean() / places)

    average_precisions = [
        float(np.mean(stats.rankdata(ranks[mates], "max") / ranks[mates]))
        for ranks, mates in zip(last, is_classmate, strict=True)
        if mates.any()
    ]
    return replace(
        _UNDEFINED,
        accuracy=precision(1),
        precision_at_k=precision(k) if found.shape[1] > k else math.nan,
        mean_average_precision=_mean(average_precisions),
        seconds_per_pair=seconds / found.size,
    )


def _mean(values: list[float]) -> float:
    return float(np.mean(values)) if values else math.nan
