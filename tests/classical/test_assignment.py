import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from gmatch.classical.budget import Budget
from gmatch.classical.lap.dense import assignment_duals, cheapest_assignment
from gmatch.classical.lap.sparse import assign_candidates
from tests.oracles import assignment_cost


def total(cost):
    columns = cheapest_assignment(cost)
    rows = np.flatnonzero(columns >= 0)
    assert len(set(columns[rows])) == len(rows) == min(cost.shape)
    return cost[rows, columns[rows]].sum()


@given(st.integers(0, 40), st.integers(0, 40), st.sampled_from([2, 5, 10**9]), st.integers(0, 999))
def test_agrees_with_scipy(rows, columns, levels, seed):
    cost = np.random.default_rng(seed).integers(-levels, levels, (rows, columns)).astype(float)
    assert total(cost) == assignment_cost(cost)


@pytest.mark.parametrize("columns", [1, 2, 9, 30, 61, 62, 63, 64, 65])
@pytest.mark.parametrize("levels", [2, 4, 12])
def test_ties_between_kinds_of_node_end_in_optimal_duals(columns, levels):
    rng = np.random.default_rng(columns)
    for rows in [columns, max(1, columns - 2), (columns + 1) // 2] * 10:
        table = rng.integers(0, levels**2, (levels, levels))
        gain = table[rng.integers(levels, size=(rows, 1)), rng.integers(levels, size=columns)]
        profit, price = assignment_duals(gain)
        assert (profit[:, None] + price >= gain).all()
        assert profit.sum() + price.sum() == -assignment_cost(-gain) == -total(-gain)


def test_agrees_with_the_lapjv_package():
    lapjv = pytest.importorskip("lapjv").lapjv
    cost = np.random.default_rng(0).random((300, 300))
    assert cheapest_assignment(cost).tolist() == lapjv(cost, force_doubles=True)[0].tolist()


@pytest.mark.parametrize("noise", [1e-15, 1e-12, 1e-9])
def test_ends_on_near_ties(noise):
    rng = np.random.default_rng(1)
    for _ in range(50):
        cost = rng.integers(0, 3, (50, 1)) * rng.integers(0, 3, 50) + noise * rng.random((50, 50))
        assert total(cost) == pytest.approx(assignment_cost(cost), abs=1e-13)


def test_refuses_nan():
    with pytest.raises(ValueError, match="finite"):
        cheapest_assignment([[np.nan]])


@pytest.mark.parametrize("seed", range(60))
def test_sparse_assignment_agrees_with_scipy(seed):
    rng = np.random.default_rng(seed)
    n, m, width = rng.integers(1, 30, 3)
    candidates = np.array([rng.permutation(m + 3)[:width] - 3 for _ in range(n)]).clip(-1)
    gain = rng.integers(-3, rng.choice([2, 5, 1000]), candidates.shape)
    dense = np.zeros((n, m + 1), np.int64)
    np.put_along_axis(dense, candidates, gain, 1)
    dense[:, -1] = 0
    budget = Budget(np.zeros(1), np.inf, np.zeros(1, np.int64))
    partner = assign_candidates(candidates, gain, m, budget)
    best = dense[:, :m].clip(0)
    assert dense[np.arange(n), partner].sum() == best[linear_sum_assignment(-best)].sum()
    assert np.bincount(partner[partner >= 0], minlength=1).max() <= 1
