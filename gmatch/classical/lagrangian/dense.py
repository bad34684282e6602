"""Primal-dual hybrid gradient rounds (Chambolle and Pock) on the dense relaxation, in vectors.

Sums along one graph's arcs are operations on rows. For the other graph's, tiles are transposed.
"""

from gmatch.arrays import Singles
from gmatch.classical.budget import Budget, expired
from gmatch.classical.jit import LANES, inline_step, stage, step
from gmatch.classical.lagrangian.grid import Edges, Grid, first_slots, half
from gmatch.classical.lagrangian.relaxation import (
    OVER_RELAXATION,
    Relaxation,
    charge_links,
    cut_weight,
    move_cuts,
    move_duals,
    pay_pairs,
)
from gmatch.classical.vectors.lanes import Lanes, fill, load, maximum, minimum, splat, store
from gmatch.classical.vectors.tiles import collect, collect_twice, spread, spread_sums


@inline_step
def collect_income(lp: Relaxation, grid: Grid) -> None:
    """Leaves in `grid.by_pair` what each pair's slots pay it."""
    turned, second = grid.by_turned_pair, first_slots(grid)
    fill(turned, 0)
    collect(lp.multiplier[second:], grid.columns.tail, turned)
    spread(turned, grid.columns.in_order, grid.by_pair)
    collect(lp.multiplier[:second], grid.rows.tail, grid.by_pair)


@inline_step
def _move_pairs(lp: Relaxation, grid: Grid, size: Lanes, reach: Lanes) -> None:
    """Leaves minus the extrapolated x in both of the grid's pair matrices."""
    income, turned = grid.by_pair, grid.by_turned_pair
    rows, columns, m = grid.rows, grid.columns, len(grid.columns.in_order)
    collect_income(lp, grid)
    pay_pairs(lp.cuts, income)
    zero, one = splat(0), splat(1)
    for i in range(rows.nodes):
        row_dual = splat(lp.row_dual[i])
        for j in range(0, m, LANES):
            at = i * m + j
            slope = load(lp.pair_weight, at) + load(income, at) - row_dual - load(lp.column_dual, j)
            x = load(lp.x, at)
            moved = minimum(maximum(x + size * load(lp.pair_step, at) * slope, zero), one)
            change = moved - x
            store(lp.x, at, x + reach * change)
            store(income, at, zero - moved - change)
            store(grid.by_column, j, load(grid.by_column, j) - moved - change)
    spread(income, rows.in_order, turned)
    for i in range(0, len(rows.in_order), LANES):
        total = zero
        for j in range(columns.nodes):
            total = total + load(turned, j * len(rows.in_order) + i)
        store(grid.by_row, i, total)


@inline_step
def _move_links(lp: Relaxation, grid: Grid, size: Lanes, reach: Lanes) -> None:
    """Leaves each slot's excess in the grid, and the extrapolated y."""
    rows, price, excess, second = grid.rows, grid.by_link, grid.by_slot, first_slots(grid)
    spread(grid.by_pair, rows.tail, excess[:second])
    spread(grid.by_turned_pair, grid.columns.tail, excess[second:])
    spread_sums(lp.multiplier[:second], grid.near, grid.far, price)
    charge_links(lp.cuts, price)
    zero, one, turn, multiplier = splat(0), splat(1), half(grid.columns), lp.multiplier
    values, weight = lp.y, lp.link_weight
    for e in range(rows.count):
        tail, head = second + rows.tail[e] * 2 * turn, second + rows.tail[e + half(rows)] * 2 * turn
        for c in range(0, grid.width, LANES):
            at, near, far = (
                e * grid.width + c,
                tail + c,
                head + (c + turn if c < turn else c - turn),
            )
            charge = load(price, at) + (load(multiplier, near) + load(multiplier, far))
            y = load(values, at)
            moved = minimum(maximum(y + size * (load(weight, at) - charge), zero), one)
            change = moved - y
            ahead = moved + change
            store(values, at, y + reach * change)
            store(price, at, ahead)
            store(excess, near, load(excess, near) + ahead)
            store(excess, far, load(excess, far) + ahead)
    fill(price[rows.count * grid.width :], 0)
    collect_twice(price, grid.near, grid.far, excess[:second])


@inline_step
def _move_slots(
    multiplier: Singles, excess: Singles, others: Edges, width: int, size: float, reach: Lanes
) -> None:
    """Of one graph's arcs, at the other's nodes."""
    zero = splat(0)
    for node in range(others.nodes):
        step = splat(size / (others.degree[node] + 1))
        for at in range(node * width, (node + 1) * width, LANES):
            value = load(multiplier, at)
            store(multiplier, at, value + reach * maximum(zero - value, step * load(excess, at)))


@stage
@step
def dense_round(
    lp: Relaxation, grid: Grid, pair_size: float, link_size: float, dual_size: float, reach: float
) -> None:
    """The sizes multiply the usual steps, and `reach` is the over-relaxation."""
    reaches, second = splat(reach), first_slots(grid)
    _move_pairs(lp, grid, splat(pair_size), reaches)
    _move_links(lp, grid, splat(link_size / (4 + cut_weight(lp))), reaches)
    move_cuts(lp.cuts, grid.by_link, grid.by_pair, dual_size, reach)
    _move_slots(
        lp.multiplier[:second],
        grid.by_slot[:second],
        grid.columns,
        len(grid.rows.tail),
        dual_size,
        reaches,
    )
    _move_slots(
        lp.multiplier[second:],
        grid.by_slot[second:],
        grid.rows,
        len(grid.columns.tail),
        dual_size,
        reaches,
    )
    move_duals(lp.row_dual, lp.row_step, grid.by_row, dual_size, reaches)
    move_duals(lp.column_dual, lp.column_step, grid.by_column, dual_size, reaches)


@inline_step
def dense_work(lp: Relaxation) -> int:
    """Of one round."""
    return (
        150
        + (5 * len(lp.y) + 3 * len(lp.multiplier) + 5 * len(lp.x)) // 10
        + 2 * len(lp.cuts.members)
    )


@step
def iterate_dense(lp: Relaxation, grid: Grid, rounds: int, weight: float, budget: Budget) -> None:
    """Over-relaxed but for the last, which also keeps fading values from becoming subnormal."""
    for left in range(rounds, 0, -1):
        if expired(budget):
            return
        dense_round(lp, grid, weight, weight, 1 / weight, OVER_RELAXATION if left > 1 else 1.0)
        budget.spent[0] += dense_work(lp)
