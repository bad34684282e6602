"""`fit_costs`: find the best maps at the present costs, then better costs for those maps."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import torch
from scipy.optimize import minimize

from gmatch.datasets.pairset import PairSet
from gmatch.inputs.costs import OPERATIONS, Costs, are_symmetric, costs_or_default
from gmatch.inputs.labels import label_pair
from gmatch.learned.fitting.criteria import Criterion, criterion_for
from gmatch.learned.fitting.factors import Factors
from gmatch.learned.fitting.paths import Paths, doubles
from gmatch.learned.options import check_counts, check_positive, choose
from gmatch.learned.training.classes import Classes
from gmatch.learned.training.matches import TrueMatches
from gmatch.solving.options import Options
from gmatch.solving.parallel.progress import Progress
from gmatch.support.arrays import Floats

#: The paths found so far say little of costs further off than this, as a logarithm.
_LONGEST_STEP = 0.5
#: A gain in log-likelihood that is not worth another round.
_SETTLED = 0.3


@torch.inference_mode(False)
@torch.enable_grad()
def fit_costs(
    labels: PairSet | Classes | TrueMatches,
    *,
    costs: Costs | None = None,
    fields: str | Sequence[str] = OPERATIONS,
    tables: bool = True,
    symmetric: bool | None = None,
    regularization: float = 1.0,
    rounds: int | None = None,
    method: str = "local",
    effort: float | None = None,
    timeout: float | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Costs:
    """Learn edit costs that people can read, and that every classical method and `Index` accept.

    Args:
        labels: A `PairSet`, for costs that give its distances; its own costs are not read.
            `Classes`, for costs that make a graph's nearest neighbours its classmates.
            Or `TrueMatches`, for costs that make the true maps the cheapest.
        costs: Where to start, by default at 1. A `Distance` stays one, and its `scale`, `weights`
            and `mismatch` are learned. Functions, `edge_rev`, zeros and infinities are kept.
        fields: The names of those to fit. The others are kept.
        tables: Whether a number becomes a `CostTable`, where a label is named. Its `default`, for
            unseen labels, is fitted too.
        symmetric: Whether an edit and its reverse change together. By default they do if they
            start equal, except for a `PairSet`.
        regularization: How firmly each label is held to its field's default, and each field and
            weight to its start.
        rounds: The most times to solve the pairs and fit again: 8, or 25 for a `PairSet`.
        method, effort, timeout: As in `ged`, for solving the pairs. "local" gets an effort of 0.1,
            which for a `PairSet` rises to 1 and 10 as the fit settles, while pairs are unproved.
        seed: Fixes the searches and any sampling.
        n_jobs: As in `pairwise`.
        progress: Whether to show a bar. By default on a terminal or in a notebook, for long runs.

    Returns:
        The `Costs` of the best round, to four digits. The fit is local, so another start may give
        other costs.

    Raises:
        TypeError: `labels` is of none of those kinds, or an option has the wrong type.
        ValueError: A field is unknown, an option is out of range, or there are too few labels to
            learn from. Otherwise as in `ged`.

    Example:
        >>> import gmatch
        >>> labels = gmatch.label_pairs(gmatch.generate.trees(6, (3, 7)), costs=Costs(edge_del=3))
        >>> round(fit_costs(labels, fields="edge_del").edge_del, 1)
        3.0
    """
    if not isinstance(labels, PairSet | Classes | TrueMatches):
        raise TypeError(
            f"labels must be a PairSet, Classes or TrueMatches, not {type(labels).__name__}"
        )
    start, fields = costs_or_default(costs), [fields] if isinstance(fields, str) else list(fields)
    if not fields:
        raise ValueError("fields names no field to fit")
    for name in fields:
        choose("field", name, dict.fromkeys(OPERATIONS))
    choose("method", method, dict.fromkeys(["local", "bipartite", "exact", "auto", "align"]))
    for name, flag in ("tables", tables), ("symmetric", symmetric):
        if not isinstance(flag, bool | np.bool_ | None):
            raise TypeError(f"{name} must be True or False, not {flag!r}")
    rounds = (25 if isinstance(labels, PairSet) else 8) if rounds is None else rounds
    check_counts(rounds=rounds)
    check_counts(0, seed=seed)
    check_positive(regularization=regularization)
    if symmetric is None:
        symmetric = are_symmetric(start) and not isinstance(labels, PairSet)
    factors = Factors(start, fields, *label_pair(labels), symmetric, tables)
    named = labels.node_label, labels.edge_label
    options = Options(method, *named, timeout=timeout, effort=effort, seed=seed)
    criterion = criterion_for(labels, Paths(factors), options, n_jobs)

    least, best, is_last = math.inf, start, False
    with Progress(rounds + 1, progress, "", title="fitting costs", at_once=bool(progress)) as bar:
        for done in range(rounds + 1):
            bar.show(done)
            error = criterion.explore(factors.costs())
            objective = _Objective(criterion, regularization)
            before = objective.at_present()
            if (error := before if error is None else error) <= least:
                least, best = error, factors.costs()
            if is_last or done == rounds:
                break
            after, factors.logs[:] = objective.least_nearby()
            factors.centre()
            is_last = before - after < _SETTLED and not criterion.searches_harder()
        bar.show(rounds + 1)
    return best


class _Objective:
    """The misfit plus a normal prior on the factors' logarithms.

    Position 0 stands for no factor, so the optimiser keeps the criterion's sharpness there.
    """

    def __init__(self, criterion: Criterion, regularization: float) -> None:
        factors = criterion.paths.factors
        self.path_costs, self.misfit = criterion.paths.pricing(), criterion.misfit()
        self.logs, self.firmness = (
            np.array(factors.logs),
            regularization / doubles(factors.spreads) ** 2,
        )

    def _with_slope(self, point: Floats) -> tuple[float, Floats]:
        free = doubles(point).requires_grad_()
        logs = torch.cat([free.new_zeros(1), free[1:]])
        value = self.misfit(self.path_costs(logs), free[0]) + self.firmness @ logs.square() / 2
        return value.item(), torch.autograd.grad(value, free)[0].numpy()

    def at_present(self) -> float:
        return self._with_slope(self.logs)[0]

    def least_nearby(self) -> tuple[float, list[float]]:
        bounds = self.logs[:, None] + [-_LONGEST_STEP, _LONGEST_STEP]
        bounds[0] = -3, 3
        options = {"maxfun": 300, "maxcor": 30}
        found = minimize(self._with_slope, self.logs, jac=True, bounds=bounds, options=options)
        return found.fun, found.x.tolist()
