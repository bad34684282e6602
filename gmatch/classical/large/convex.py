"""The start for up to a few thousand nodes: the optimum of the convex relaxation.

It minimises ‖AP - PB‖² / 4 less the node gains over doubly stochastic P. At a permutation that
is a constant less the total gain. Unlike the gain itself it has no poor local optima, and its
optimum lies near the true map wherever the graphs are alike (Lyzinski et al. 2016).
"""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import svds

from gmatch.arrays import Floats
from gmatch.classical.budget import Budget
from gmatch.classical.large.candidates import Adjacencies, Adjacency
from gmatch.classical.large.problem import LargeProblem
from gmatch.classical.large.sinkhorn import dense_plan
from gmatch.classical.large.soft import WIDTH, Soft, has_expired, highest

MOST_NODE_PAIRS = 9_000_000
_STEPS, _STEP_SIZE, _MOMENTUM = 70, 0.05, 0.9
_MOST_FACTORS = 4
#: Past this, finding only the leading factors is quicker than finding them all.
_MOST_DENSE_SIDE = 50
_ROWS_AT_ONCE = 64
_WORST_NODE_GAIN = -50.0


def convex_start(problem: LargeProblem, budget: Budget) -> Soft:
    """Mirror descent with momentum. Hubs are stiff, so each row and column has its own step."""
    n, m = problem.n, problem.m
    factors = _adjacencies(problem.graphs)
    gains = problem.node_gains(np.arange(n)[:, None], np.arange(m))
    gains = (gains - gains.max(1, keepdims=True).clip(0)).clip(_WORST_NODE_GAIN).astype(np.float32)
    logits, velocity = np.where(gains == _WORST_NODE_GAIN, gains, 0), np.zeros_like(gains)
    plan = dense_plan(logits)
    began, allowed = budget.clock[0], budget.deadline - budget.clock[0]
    for step in range(_STEPS):
        if has_expired(budget):
            break
        descent = 2 * gains
        for ours, theirs in factors:
            _descend(descent, plan, ours, theirs)
        for _ in range(2):  # The balancing would undo any shift of a row or a column.
            descent -= np.einsum("ij,ij->i", plan, descent)[:, None]
            descent -= np.einsum("ij,ij->j", plan, descent)
        squares = np.square(descent)
        by_row, by_column = (np.einsum(f"ij,ij->{a}", plan, squares) for a in "ij")
        descent *= (by_row[:, None] + 1e-12) ** -0.25
        descent *= (by_column + 1e-12) ** -0.25
        velocity *= _MOMENTUM
        velocity += descent.clip(-5, 5, out=descent)
        done = max(step / _STEPS, (budget.clock[0] - began) / allowed if allowed < np.inf else 0)
        logits += velocity * np.float32(_STEP_SIZE * np.clip(2 - 2 * done, 0, 1))
        plan = dense_plan(logits)
    columns = highest(plan, WIDTH)
    return Soft(columns, np.take_along_axis(plan, columns, 1).astype(np.float64))


def _descend(descent: np.ndarray, plan: np.ndarray, ours: Any, theirs: Any) -> None:
    """Subtract the gradient of ‖ours @ plan - plan @ theirs‖² / 2."""
    residual, transposed = ours @ plan, theirs.T
    # A sparse product from the right transposes its rows, which is quick while they fit the cache.
    for first in range(0, len(plan), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        residual[rows] -= (transposed @ plan[rows].T).T
        descent[rows] += (theirs @ residual[rows].T).T
    descent -= ours.T @ residual


def _adjacencies(graphs: Adjacencies) -> list[tuple[Any, Any]]:
    """Pairs of weighted adjacency matrices, whose products add up to about the arcs' gains."""
    shares = [
        np.sqrt(np.bincount(graph.arc_class, minlength=size) / max(1, len(graph.arc_class)))
        for graph, size in zip((graphs.rows, graphs.columns), graphs.arc_gain.shape, strict=True)
    ]
    table = shares[0][:, None] * graphs.arc_gain * shares[1]
    if min(table.shape) > _MOST_DENSE_SIDE and table.any():
        left, values, right = svds(table, _MOST_FACTORS, v0=np.ones(min(table.shape)))
        left, values, right = left[:, ::-1], values[::-1], right[::-1]
    else:
        left, values, right = np.linalg.svd(table, full_matrices=False)
    count = min(_MOST_FACTORS, np.count_nonzero(values > values[0] / 20))
    ours = left.T[:count] * np.sqrt(values[:count, None]) / shares[0].clip(1e-9)
    theirs = right[:count] * np.sqrt(values[:count, None]) / shares[1].clip(1e-9)
    return [
        (_matrix(graphs.rows, a), _matrix(graphs.columns, b))
        for a, b in zip(ours, theirs, strict=True)
    ]


def _matrix(graph: Adjacency, weight_of_class: Floats) -> Any:
    size = len(graph.colour)
    weights = weight_of_class[graph.arc_class].astype(np.float32)
    matrix = csr_array((weights, graph.neighbour, graph.arc_start), (size, size))
    return matrix.toarray() if len(weights) > size * size / 30 else matrix
