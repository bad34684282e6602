import numpy as np
import ot
import pytest
import torch
from scipy.optimize import linear_sum_assignment
from scipy.special import xlogy

from gmatch.learned.plans.assignment import chamfer, hard_assignment, round_plans
from gmatch.learned.sinkhorn import Blocks, sinkhorn

SIZES = [(4, 5), (4, 2), (3, 3), (1, 1), (1, 4), (0, 3), (2, 0)]
N, M = torch.tensor(SIZES).T
FORBIDDEN = 1e6
each_matrix = pytest.mark.parametrize("matrix", ["full", "cropped"])


@pytest.fixture
def costs():
    count = len(SIZES)
    shapes = [(count, 4, 5), (count, 4), (count, 5)]
    substitute, delete, insert = (torch.rand(shape, dtype=torch.float64) for shape in shapes)
    return Blocks(2 * substitute, delete, insert)


def dense(costs, index, matrix):
    """One problem, written out in full."""
    n, m = SIZES[index]
    substitute, delete, insert = (block[index].detach().numpy() for block in costs)
    if matrix == "cropped":
        result = np.zeros((max(n, m),) * 2)
        result[:n, m:], result[n:, :m] = delete[:n, None], insert[:m]
    else:
        result = np.full((n + m, n + m), FORBIDDEN)
        result[n:, m:] = 0
        result[range(n), range(m, m + n)] = delete[:n]
        result[range(n, n + m), range(m)] = insert[:m]
    result[:n, :m] = substitute[:n, :m]
    return result


def least_costs(costs, matrix):
    matrices = [dense(costs, index, matrix) for index in range(len(SIZES))]
    return [each[linear_sum_assignment(each)].sum() for each in matrices]


@each_matrix
def test_plan_and_value_agree_with_pot(costs, matrix):
    strengths = torch.linspace(0.2, 0.6, len(SIZES), dtype=torch.float64)
    values, plan = sinkhorn(costs, N, M, strengths, matrix=matrix, iterations=1500)
    for index, (n, m) in enumerate(SIZES):
        cost, strength = dense(costs, index, matrix), float(strengths[index])
        ones = np.ones(len(cost))
        expected = ot.sinkhorn(ones, ones, cost, strength, numItermax=5000, stopThr=1e-12)
        padded = Blocks(np.zeros((4, 5)), np.zeros(4), np.zeros(5))
        padded.substitute[:n, :m] = expected[:n, :m]
        padded.delete[:n], padded.insert[:m] = expected[:n, m:].sum(1), expected[n:, :m].sum(0)
        for block, wanted in zip(plan, padded, strict=True):
            np.testing.assert_allclose(block[index], wanted, atol=1e-7)
        objective = (expected * cost).sum() + strength * xlogy(expected, expected).sum()
        assert values[index].item() == pytest.approx(objective, abs=1e-7)


@each_matrix
def test_analytic_gradient(costs, matrix):
    def value(*blocks):
        return sinkhorn(Blocks(*blocks), N, M, 0.7, matrix=matrix, iterations=100)[0]

    assert torch.autograd.gradcheck(value, [b.requires_grad_() for b in costs], fast_mode=True)


@each_matrix
def test_gradient_of_the_plan_through_the_iterations(costs, matrix):
    def plan(*blocks):
        return tuple(
            sinkhorn(Blocks(*blocks), N, M, 0.7, matrix=matrix, iterations=40, unroll=True)[1]
        )

    assert torch.autograd.gradcheck(plan, [b.requires_grad_() for b in costs], fast_mode=True)


@each_matrix
def test_small_strength_tends_to_lapjv(costs, matrix):
    exact, hard = hard_assignment(costs, N, M, cropped=matrix == "cropped")
    np.testing.assert_allclose(exact, least_costs(costs, matrix))
    single = Blocks(*(block.float() for block in costs))
    values, plan = sinkhorn(single, N, M, 0.002, matrix=matrix, iterations=3000)
    np.testing.assert_allclose(values, exact, atol=0.03)
    np.testing.assert_array_equal(round_plans(plan, N, M), round_plans(hard, N, M))


@each_matrix
def test_huge_costs_and_padding_do_no_harm(costs, matrix):
    single = Blocks(*(1e4 * block.float() for block in costs))
    expected, _ = sinkhorn(single, N, M, 0.01, matrix=matrix)
    single.substitute[1, :, 2:] = single.insert[1, 2:] = single.delete[5] = torch.nan
    values, plan = sinkhorn(single, N, M, 0.01, matrix=matrix)
    assert torch.equal(values, expected)
    assert all(block.isfinite().all() for block in plan)


@each_matrix
def test_two_empty_graphs(costs, matrix):
    values, plan = sinkhorn(costs, 0 * N, 0 * M, 0.1, matrix=matrix)
    assert not any(tensor.any() for tensor in (values, *plan))


def test_chamfer_bounds_the_assignment_from_below(costs):
    bound, exact = chamfer(costs, N, M).numpy(), np.array(least_costs(costs, "full"))
    assert (bound > 0).all()
    assert (bound <= exact + 1e-12).all()
    np.testing.assert_allclose(bound[-2:], exact[-2:])


@pytest.mark.parametrize(
    ("options", "message"),
    [({"strength": 0}, "positive"), ({"iterations": 0}, "at least 1"), ({"matrix": "x"}, "'full'")],
)
def test_bad_options(costs, options, message):
    with pytest.raises(ValueError, match=message):
        sinkhorn(costs, N, M, **{"strength": 0.1, **options})


@each_matrix
@pytest.mark.parametrize("unroll", [False, True])
@pytest.mark.parametrize("shape", [(), (len(SIZES),)])
def test_gradient_of_the_strength(costs, matrix, unroll, shape):
    costs.substitute[0, 1, 2], costs.substitute[1, :, 2:] = torch.inf, torch.nan

    def outputs(strength):
        value, plan = sinkhorn(costs, N, M, strength, matrix=matrix, iterations=80, unroll=unroll)
        return (value, *plan) if unroll else value

    strength = (0.6 + torch.rand(shape, dtype=torch.float64)).requires_grad_()
    assert torch.autograd.gradcheck(outputs, [strength], fast_mode=True)


@each_matrix
def test_the_slope_in_the_strength_is_the_entropy_of_pots_plan(costs, matrix):
    strengths = torch.full((len(SIZES),), 0.4, dtype=torch.float64, requires_grad=True)
    sinkhorn(costs, N, M, strengths, matrix=matrix, iterations=500)[0].sum().backward()
    for index, slope in enumerate(strengths.grad):
        cost = dense(costs, index, matrix)
        plan = ot.sinkhorn(*[np.ones(len(cost))] * 2, cost, 0.4, stopThr=1e-12)
        assert slope.item() == pytest.approx(xlogy(plan, plan).sum(), abs=1e-6)


@each_matrix
def test_convergence_is_reported(costs, matrix):
    _, plan, early = sinkhorn(costs, N, M, 0.05, matrix=matrix, iterations=2, report=True)
    missed = (plan.substitute.sum(2) + plan.delete - 1).abs() * (torch.arange(4) < N[:, None])
    assert (early.error >= missed.amax(1) - 1e-12).all()
    assert early.iterations == 2
    assert not early.converged[0]

    options = {"matrix": matrix, "iterations": 5000, "tolerance": 1e-8, "report": True}
    _, plan, late = sinkhorn(costs, N, M, 0.5, **options)
    assert late.converged.all()
    assert late.iterations < 1000
    np.testing.assert_allclose(plan.substitute[0].sum(1) + plan.delete[0], 1, atol=1e-8)


def test_a_problem_without_a_solution_has_not_converged(costs):
    costs.substitute[2, :, 1:] = torch.inf
    report = sinkhorn(costs, N, M, 0.5, matrix="cropped", iterations=300, report=True)[2]
    assert report.converged.tolist() == [index != 2 for index in range(len(SIZES))]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda c: (c, N + 1, M, 0.1), r"n\[0\] is 5.* from 0 to 4"),
        (lambda c: (c, N, M - 1, 0.1), r"m\[6\] is -1"),
        (lambda c: (c, N / 3, M, 0.1), "whole number"),
        (lambda c: (c, N[:3], M, 0.1), r"n must .* 7 problems.* \[3\]"),
        (lambda c: (c, N, M, torch.ones(2)), r"strength must .* \[2\]"),
        (lambda c: (c, N, M, torch.zeros(7)), "strength must be positive"),
        (lambda c: (c, N, M, torch.tensor(torch.nan)), "strength must be positive"),
        (lambda c: (c._replace(delete=c.insert), N, M, 0.1), r"delete .* \[7, 4\].* not \[7, 5\]"),
        (lambda c: (c._replace(substitute=c.delete), N, M, 0.1), r"substitute .* not \[7, 4\]"),
        (lambda c: (c._replace(delete=c.delete.long()), N, M, 0.1), "floating-point"),
        (lambda c: (c.substitute, N, M, 0.1), "three tensors"),
    ],
)
def test_bad_sizes_are_named(costs, change, message):
    with pytest.raises((TypeError, ValueError), match=message):
        sinkhorn(*change(costs))
