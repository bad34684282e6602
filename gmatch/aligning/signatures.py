"""The start for larger graphs: for each row, the columns whose surroundings look most alike."""

import numpy as np
from scipy.sparse import csr_array

from gmatch.aligning.problem import Problem
from gmatch.aligning.soft import WIDTH, Soft, has_expired, highest
from gmatch.classical.budget import Budget
from gmatch.classical.candidates import Nets
from gmatch.classical.jit import Floats
from gmatch.classical.spreading import Looks

_BLOCK_ENTRIES = 2_000_000
_FEATURES, _HOPS = 16, 4
_SHARPNESS = 3.0


def signature_start(problem: Problem, looks: Looks, budget: Budget) -> Soft:
    """Time grows with the product of the sizes, but only a block of scores is ever held."""
    (ours, theirs), n, m = looks, problem.n, problem.m
    lengths = (theirs**2).sum(1)
    columns, weights = np.full((n, min(m, WIDTH)), -1), np.zeros((n, min(m, WIDTH)))
    height = max(1, _BLOCK_ENTRIES // m)
    for start in range(0, n, height):
        if has_expired(budget):
            break
        rows = np.arange(start, min(start + height, n))
        scores = 2 * ours[rows] @ theirs.T
        scores -= lengths
        if problem.has_node_preferences or len(problem.pinned):
            gains = problem.node_gains(rows[:, None], np.arange(m))
            scores += (gains - gains.max(1, keepdims=True).clip(0)).clip(-1e3)
        columns[rows] = highest(scores, WIDTH)
        best = np.take_along_axis(scores, columns[rows], 1)
        weights[rows] = np.exp(_SHARPNESS * (best - best.max(1, keepdims=True)))
    return Soft(columns, weights / weights.sum(1, keepdims=True).clip(1))


def signatures(graphs: Nets, seed: int) -> Looks:
    """An untrained graph network, the same for both: smooth, so that a few edits move it little."""
    nets, rng = graphs[:2], np.random.default_rng(seed)
    colours = rng.normal(size=(max(net.colour.max() for net in nets) + 1, _FEATURES))
    sizes = [len(net.colour) for net in nets]
    adjacencies = [
        csr_array((np.ones(len(net.neighbour)), net.neighbour, net.arc_start), (size, size))
        for net, size in zip(nets, sizes, strict=True)
    ]
    degree = np.concatenate([np.diff(net.arc_start) for net in nets])[:, None]
    spread = np.sqrt(degree) / max(np.sqrt(degree).std(), 1e-9)
    waves = np.sin(spread * rng.normal(size=_FEATURES) * 1.5 + rng.uniform(0, 7, _FEATURES))
    state = waves + colours[np.concatenate([net.colour for net in nets])]
    state += _edge_features(graphs, rng)
    layers = [2 * np.sqrt(degree)]
    for _ in range(_HOPS):
        state = (state - state.mean(0)) / state.std(0).clip(1e-9)
        halves = np.split(state, sizes[:1])
        state = np.concatenate([a @ half for a, half in zip(adjacencies, halves, strict=True)])
        state /= np.sqrt(degree.clip(1))
        state /= state.std(0).clip(1e-9)
        layers.append(state / np.sqrt(_FEATURES) * 2)
        state = np.tanh(state @ rng.normal(size=(_FEATURES, _FEATURES)) / np.sqrt(_FEATURES))
    ours, theirs = np.split(np.hstack(layers).astype(np.float32), sizes[:1])
    return ours, theirs


def _edge_features(nets: Nets, rng: np.random.Generator) -> Floats | float:
    """What each node's edges are like. A column arc passes for the row arc that suits it best."""
    by_class = nets.arc_gain @ rng.normal(size=(nets.arc_gain.shape[1], _FEATURES))
    used = by_class[nets.rows.arc_class]
    if len(used) == 0 or (spread := float(np.std(used, 0).mean())) < 1e-6:
        return 0.0
    by_class = (by_class - used.mean(0)) / spread
    sums = []
    for net, features in (nets.rows, by_class), (nets.columns, by_class[nets.arc_gain.argmax(0)]):
        arcs = np.ones(len(net.arc_class)), net.arc_class, net.arc_start
        degree = np.diff(net.arc_start).clip(1)[:, None]
        sums.append(csr_array(arcs, (len(degree), len(features))) @ features / np.sqrt(degree))
    return np.concatenate(sums)
