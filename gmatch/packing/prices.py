"""Evaluating the costs on kinds of nodes or edges."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gmatch.arrays import Floats, Ints
from gmatch.costs import Distance, checked_cost
from gmatch.packing.kinds import Kind, Numbering, Pricing

_BLOCK_ENTRIES = 1 << 26


def price(pricing: Pricing, left: Sequence[Kind], right: Sequence[Kind]) -> Floats:
    """Substitution costs from row and column 1, deletions in column 0, insertions in row 0."""
    element = pricing.element
    cost = np.zeros((len(left) + 1, len(right) + 1))
    if left:
        cost[1:, 0] = _alone(pricing.delete, left, f"{element}_del")
    if right:
        cost[0, 1:] = _alone(pricing.insert, right, f"{element}_ins")
    if left and right:
        _substitute(pricing.substitute, left, right, f"{element}_sub", cost[1:, 1:])
    if not pricing.is_constant and np.isnan(cost.max()):
        raise ValueError(f"a Distance between {element}s overflows: the attributes are too large")
    return cost


def substitution_costs(pricing: Pricing, left: Sequence[Kind], right: Sequence[Kind]) -> Floats:
    cost = np.zeros((len(left), len(right)))
    _substitute(pricing.substitute, left, right, f"{pricing.element}_sub", cost)
    return cost


class PairPricer:
    """The gains of chosen pairs of kinds, where a table of all would be too large.

    It is for constants and `Distance`s. Kinds are numbered as in `Kinds`, from 1.
    """

    def __init__(self, pricing: Pricing, left: Sequence[Kind], right: Sequence[Kind]) -> None:
        self._cost = pricing.substitute
        self.delete, self.insert = (
            price(pricing, left[1:], [])[:, 0],
            price(pricing, [], right[1:])[0],
        )
        number = Numbering()
        self._labels = [np.array([number[kind.label] for kind in side]) for side in (left, right)]
        if isinstance(self._cost, Distance) and len(left) + len(right) > 2:
            vectors = _vectors(self._cost, [*left[1:], *right[1:]])
            self._vectors = np.split(vectors, [len(left) - 1])

    def gains(self, ours: Ints, theirs: Ints) -> Floats:
        """For arrays of kinds that broadcast."""
        return self.delete[ours] + self.insert[theirs] - self._substitutions(ours, theirs)

    def costs(self, ours: Ints, theirs: Ints) -> Floats:
        """Of the edit between each two kinds, where 0 is nothing."""
        costs, is_pair = self.delete[ours] + self.insert[theirs], (ours > 0) & (theirs > 0)
        if is_pair.any():
            costs[is_pair] = self._substitutions(ours[is_pair], theirs[is_pair])
        return costs

    def _substitutions(self, ours: Ints, theirs: Ints) -> Floats:
        differ, cost = self._labels[0][ours] != self._labels[1][theirs], self._cost
        if not isinstance(cost, Distance):
            return np.where(differ, cost, 0)
        a, b = self._vectors[0][ours - 1], self._vectors[1][theirs - 1]
        if (ours.ndim, theirs.ndim) == (2, 1):  # A whole block, which is quicker.
            measured = _measure(cost, a[:, 0], b)
        else:
            if cost.metric == "cosine":
                a, b, cost = _unit_length(cost, a), _unit_length(cost, b), _as_chord(cost)
            apart = (a - b).reshape(differ.size, a.shape[-1])
            measured = _measure(cost, apart, np.zeros((1, a.shape[-1]))).reshape(differ.shape)
        return measured + np.where(differ, self._cost.mismatch, 0)


def _alone(cost: Any, kinds: Sequence[Kind], operation: str) -> Any:
    if isinstance(cost, Distance):
        vectors = _vectors(cost, kinds)
        return _measure(cost, vectors, np.zeros((1, vectors.shape[1])))[:, 0]
    if callable(cost):
        return [checked_cost(cost(kind.example), operation) for kind in kinds]
    return cost


def _substitute(
    cost: Any, left: Sequence[Kind], right: Sequence[Kind], operation: str, table: Floats
) -> None:
    if callable(cost):
        for row, ours in zip(table, left, strict=True):
            row[:] = [checked_cost(cost(ours.example, kind.example), operation) for kind in right]
        return
    number = Numbering()
    our_labels = np.array([number[kind.label] for kind in left])
    their_labels = np.array([number[kind.label] for kind in right])
    is_distance = isinstance(cost, Distance)
    table[our_labels[:, None] != their_labels] = cost.mismatch if is_distance else cost
    if is_distance:
        vectors = _vectors(cost, [*left, *right])
        our_vectors, their_vectors = vectors[: len(left)], vectors[len(left) :]
        rows = max(1, _BLOCK_ENTRIES // max(1, their_vectors.size))  # Ctrl-C is seen in between.
        for start in range(0, len(left), rows):
            block = slice(start, start + rows)
            table[block] += _measure(cost, our_vectors[block], their_vectors)


def _vectors(distance: Distance, kinds: Sequence[Kind]) -> Floats:
    vectors = [kind.vectors[distance.attributes] for kind in kinds]
    lengths = sorted(set(map(len, vectors)))
    if len(lengths) > 1:
        raise ValueError(
            f"a Distance needs vectors of one length, but {distance.attributes} holds "
            f"{lengths[0]} numbers in one place and {lengths[-1]} in another"
        )
    return np.array(vectors)


def _measure(distance: Distance, ours: Floats, theirs: Floats) -> Floats:
    from scipy.spatial.distance import cdist  # Slow to import, and most costs never need it.

    if distance.metric == "cosine":
        ours, theirs = _unit_length(distance, ours), _unit_length(distance, theirs)
        distance = _as_chord(distance)
    return distance.scale * cdist(ours, theirs, distance.metric)


def _unit_length(distance: Distance, vectors: Floats) -> Floats:
    if not vectors.any(axis=-1).all():
        raise ValueError(f"the cosine distance is undefined, as {distance.attributes} is all zero")
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _as_chord(cosine: Distance) -> Distance:
    """On unit vectors this is 1 - cos, but never negative, and exactly 0 for equal ones."""
    return Distance(*cosine.attributes, metric="sqeuclidean", scale=cosine.scale / 2)
