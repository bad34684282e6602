"""Graphs to precomputed distances, for scikit-learn."""

from collections.abc import Hashable, Iterable
from typing import Any

import networkx as nx

from gmatch.classical.jit import Floats
from gmatch.costs import Costs
from gmatch.extras import require
from gmatch.matrices import pairwise
from gmatch.packing.comparison import graph_list

require("sklearn", "sklearn")

from sklearn.base import BaseEstimator, TransformerMixin  # noqa: E402
from sklearn.utils.validation import check_is_fitted  # noqa: E402

__all__ = ["GraphDistances"]


class GraphDistances(TransformerMixin, BaseEstimator):
    """Turns a list of graphs into their distances to the graphs that it was fitted on.

    Put it before an estimator with `metric="precomputed"`. The parameters are `pairwise`'s.
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        node_label: Hashable = None,
        edge_label: Hashable = None,
        costs: Costs | None = None,
        normalize: bool = False,
        timeout: float | None = None,
        effort: float | None = None,
        model: Any = None,
        seed: int = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.method, self.node_label, self.edge_label = method, node_label, edge_label
        self.costs, self.normalize, self.timeout, self.effort = costs, normalize, timeout, effort
        self.model, self.seed, self.n_jobs = model, seed, n_jobs

    def fit(self, X: Iterable[nx.Graph], y: object = None) -> "GraphDistances":
        self.graphs_ = graph_list(X, "X")
        return self

    def transform(self, X: Iterable[nx.Graph]) -> Floats:
        check_is_fitted(self)
        return pairwise(graph_list(X, "X"), self.graphs_, **self.get_params(deep=False))

    def fit_transform(self, X: Iterable[nx.Graph], y: object = None) -> Floats:
        """With symmetric costs, each pair is solved once and the matrix is symmetric."""
        return pairwise(self.fit(X).graphs_, **self.get_params(deep=False))
