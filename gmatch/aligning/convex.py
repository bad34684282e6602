"""The start for up to a few thousand nodes: the optimum of the convex relaxation.

It minimises ‖AP - PB‖² / 4 less the node gains over doubly stochastic P. At a permutation that
is a constant less the total gain. Unlike the gain itself it has no poor local optima, and its
optimum lies near the true map wherever the graphs are alike (Lyzinski et al. 2016).
"""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from gmatch.aligning.problem import Problem
from gmatch.aligning.soft import WIDTH, Soft, has_expired, highest
from gmatch.classical.budget import Budget
from gmatch.classical.candidates import Net, Nets
from gmatch.classical.jit import Floats

MOST_NODE_PAIRS = 9_000_000
_STEPS, _STEP_SIZE, _MOMENTUM = 70, 0.05, 0.9
_MOST_FACTORS = 4
_ROWS_AT_ONCE = 64
_WORST_NODE_GAIN = -50.0


def convex_start(problem: Problem, budget: Budget) -> Soft:
    """Mirror descent with momentum. Hubs are stiff, so each row and column has its own step."""
    n, m = problem.n, problem.m
    factors = _adjacencies(problem.nets)
    gains = problem.node_gains(np.arange(n)[:, None], np.arange(m))
    gains = (gains - gains.max(1, keepdims=True).clip(0)).clip(_WORST_NODE_GAIN).astype(np.float32)
    logits, velocity = np.where(gains == _WORST_NODE_GAIN, gains, 0), np.zeros_like(gains)
    plan = _balance(logits)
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
        plan = _balance(logits)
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


def _balance(logits: np.ndarray) -> np.ndarray:
    """A few Sinkhorn iterations, which stay in `logits`. A spare row takes the surplus columns."""
    logits -= logits.max(1, keepdims=True)
    plan = np.exp(logits.clip(-20, np.inf, out=logits))
    scale = np.ones(plan.shape[1], np.float32)
    for _ in range(5):
        load = (1 / (plan @ scale)) @ plan
        scale = 1 / load if len(plan) == len(load) else 1 / np.maximum(load, 1 / scale.max())
    plan *= scale
    plan /= plan.sum(1, keepdims=True)
    logits += np.log(scale)
    return plan


def _adjacencies(nets: Nets) -> list[tuple[Any, Any]]:
    """Pairs of weighted adjacency matrices, whose products add up to about the arcs' gains."""
    shares = [
        np.sqrt(np.bincount(net.arc_class, minlength=size) / max(1, len(net.arc_class)))
        for net, size in zip(nets[:2], nets.arc_gain.shape, strict=True)
    ]
    table = shares[0][:, None] * nets.arc_gain * shares[1]
    # A randomised SVD, as only the leading factors are wanted.
    sketch = table @ np.random.default_rng(0).normal(size=(table.shape[1], 4 * _MOST_FACTORS))
    basis = np.linalg.qr(table @ (table.T @ sketch))[0]
    left, values, right = np.linalg.svd(basis.T @ table, full_matrices=False)
    count = min(_MOST_FACTORS, np.count_nonzero(values > values[0] / 20))
    ours = (basis @ left).T[:count] * np.sqrt(values[:count, None]) / shares[0].clip(1e-9)
    theirs = right[:count] * np.sqrt(values[:count, None]) / shares[1].clip(1e-9)
    return [
        (_matrix(nets.rows, a), _matrix(nets.columns, b)) for a, b in zip(ours, theirs, strict=True)
    ]


def _matrix(net: Net, weight_of_class: Floats) -> Any:
    size = len(net.colour)
    weights = weight_of_class[net.arc_class].astype(np.float32)
    matrix = csr_array((weights, net.neighbour, net.arc_start), (size, size))
    return matrix.toarray() if len(weights) > size * size / 30 else matrix
