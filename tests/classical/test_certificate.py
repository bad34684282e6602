"""Poor multipliers may make the Lagrangian bound weak, but never wrong."""

import itertools

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from gmatch.classical.budget import Budget
from gmatch.classical.heuristics.annealing import typical_gain
from gmatch.classical.lagrangian.branching import new_branching
from gmatch.classical.lagrangian.certificate import certify
from gmatch.classical.lagrangian.relaxation import PAIR_ALIVE, VALUE
from gmatch.classical.problem import map_gain, new_problem
from gmatch.packing.comparison import Comparison
from tests.graphs import random_problem

WILD = [0, 1e-30, 1e30, -5, np.nan, np.inf, -np.inf]


def all_maps(n, m):
    return (np.array(each) for each in set(itertools.permutations([*range(m), *[-1] * n], n)))


@settings(max_examples=60)
@given(st.integers(0, 2**32), st.sampled_from([0.0, 0.1, 1.0]), st.sampled_from([0.1, 1, 20]))
def test_any_multipliers_certify_a_true_bound(seed, wild_share, spread):
    g, h, options = random_problem(seed, 2, 4)
    batch, rng = Comparison.of([g], [h], **options).batch, np.random.default_rng(seed)
    budget = Budget(np.zeros(1), np.inf, np.zeros(1, np.int64))
    with np.errstate(all="ignore"):
        problem = new_problem(batch, 0, 0, budget)[0]
        gains = {
            tuple(each): map_gain(problem, each) for each in all_maps(*problem.node_gain.shape)
        }
        best = max(gains.values())
        search = new_branching(problem, typical_gain(problem), budget)
        [lp] = search.stack
        for values in lp.slot_state[VALUE], lp.node_state[VALUE]:
            values[:] = rng.exponential(spread, len(values))
            is_wild = rng.random(len(values)) < wild_share
            values[is_wild] = rng.choice(WILD, is_wild.sum())
        bound = certify(lp, search.certifier, best, search.guess, budget)[0]
    assert bound >= best
    alive = {tuple(pair) for pair in lp.pairs[:2, lp.pairs[PAIR_ALIVE] > 0].T}
    optimal = (each for each, gain in gains.items() if gain == best)
    assert any({(i, j) for i, j in enumerate(each) if j >= 0} <= alive for each in optimal)
