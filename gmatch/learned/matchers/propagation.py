"""The fixed parts of the matcher "belief": messages along pairs of arcs, and a running Sinkhorn."""

from __future__ import annotations

import torch
from torch import Tensor

from gmatch.learned.gains import Gains
from gmatch.learned.sinkhorn import Blocks

_TINY = 1e-12
_LEAST_EXPONENT = -25.0
_SHUT_OUT = -1e6
#: Above this mean degree messages are turned down: their sum would freeze the first guess.
_LOUDEST_DEGREE = 3


def _reversed(values: Tensor, axis: int) -> Tensor:
    """Each arc's value at its reverse."""
    return values.roll(values.shape[axis] // 2, axis)


class Arcs:
    """The arcs of both graphs as incidence matrices, whose products beat gathering on a CPU."""

    def __init__(self, gains: Gains) -> None:
        def incidence(tails: Tensor, nodes: int) -> Tensor:
            return (tails[..., None] == torch.arange(nodes, device=tails.device)).to(gains.arcs)

        n, m = gains.nodes.substitute.shape[1:]
        self.gains = gains.arcs
        row_tails, column_tails = incidence(gains.row_tails, n), incidence(gains.column_tails, m)
        # Products with these take values from nodes to the arcs that leave them...
        self.from_rows, self.from_columns = row_tails, column_tails.mT.contiguous()
        # ...and with these add them up at the nodes where the arcs arrive.
        self.to_rows = _reversed(row_tails, 1).mT.contiguous()
        self.to_columns = _reversed(column_tails, 1)

    def expected_gains(self, matching: Tensor) -> Tensor:
        """What the edges of each node pair gain, if the other nodes follow the soft matching."""
        along = self.from_rows @ matching @ self.from_columns * self.gains
        return self.to_rows @ along @ self.to_columns

    def gain(self, matching: Tensor) -> Tensor:
        return (self.expected_gains(matching) * matching).sum((1, 2)) / 2


class Messages:
    """Sum-product messages, in two coupled copies.

    In one, each row node chooses a column, and each of its arcs tells its head how well every
    choice would suit. In the other the columns choose. Alone, either would let two neighbours
    count on the same partner; the geometric mean of the two discourages that.
    """

    def __init__(self, arcs: Arcs, sharpness: Tensor, row_counts: Tensor) -> None:
        self.arcs, self.bonus = arcs, (sharpness * arcs.gains).expm1()
        degree = arcs.from_rows.sum((1, 2), keepdim=True) / row_counts.clamp(min=1)[:, None, None]
        self.volume = _LOUDEST_DEGREE / degree.clamp(min=_LOUDEST_DEGREE)
        self.last: tuple[Tensor, Tensor] | None = None

    def send(self, plan: Blocks, damping: Tensor) -> tuple[Tensor, Tensor]:
        """The log-odds that the neighbours give each node pair, by each of the copies."""
        arcs = self.arcs
        ours, theirs = arcs.from_rows @ plan.substitute, plan.substitute @ arcs.from_columns
        if self.last is not None:  # A message leaves out what came the other way.
            ours, theirs = ours / _reversed(self.last[0], 1), theirs / _reversed(self.last[1], 2)
        our_total = torch.baddbmm(ours.sum(2, keepdim=True), arcs.from_rows, plan.delete[..., None])
        their_total = torch.baddbmm(theirs.sum(1, True), plan.insert[:, None], arcs.from_columns)
        ours = (ours / (our_total + _TINY) + _TINY).sqrt()
        theirs = (theirs / (their_total + _TINY) + _TINY).sqrt()
        odds = (ours @ arcs.from_columns) * (arcs.from_rows @ theirs) * self.bonus
        by_row, by_column = 1 + odds @ arcs.to_columns, 1 + arcs.to_rows @ odds
        if self.last is not None:
            by_row = by_row.lerp(self.last[0], damping)
            by_column = by_column.lerp(self.last[1], damping)
        self.last = by_row, by_column
        heard = arcs.to_rows @ by_row.log(), by_column.log() @ arcs.to_columns
        return heard[0] * self.volume, heard[1] * self.volume


class Balancer:
    """Sinkhorn for scores that keep changing: a few iterations from the last potentials.

    The deletion and insertion blocks are merged into one column and one row, whose sums are free.
    """

    def __init__(self, gains: Blocks, n: Tensor, m: Tensor, iterations: int) -> None:
        self.allowed = gains.substitute.isfinite().to(gains.delete)
        self.gains = gains._replace(substitute=gains.substitute.nan_to_num(neginf=0))
        self.shut_out = _SHUT_OUT * (1 - self.allowed)
        self.rows = torch.arange(gains.delete.shape[1], device=n.device) < n[:, None]
        self.columns = torch.arange(gains.insert.shape[1], device=m.device) < m[:, None]
        self.potential = torch.zeros_like(gains.insert[:, None])
        self.iterations = iterations

    def __call__(self, scores: Tensor, sharpness: Tensor | float) -> Blocks:
        """The plan for these substitution scores. The removals score their gains, sharpened."""
        scores = scores + self.potential + self.shut_out
        delete = sharpness * self.gains.delete[..., None]
        insert = sharpness * self.gains.insert[:, None] + self.potential
        top = torch.maximum(scores.amax(2, keepdim=True), delete).detach()
        kernel = (scores - top).clamp(min=_LEAST_EXPONENT).exp() * self.allowed
        delete = (delete - top).clamp(min=_LEAST_EXPONENT).exp()
        insert = insert.clamp(_LEAST_EXPONENT, -_LEAST_EXPONENT).exp()
        u = (kernel.sum(2, keepdim=True) + delete).reciprocal()
        for _ in range(self.iterations):
            v = torch.baddbmm(insert, u.mT, kernel).reciprocal()
            u = torch.baddbmm(delete, kernel, v.mT).reciprocal()
        self.potential = self.potential + v.log()
        deleted, inserted = (delete * u)[..., 0] * self.rows, (insert * v)[:, 0] * self.columns
        return Blocks(kernel * u * v, deleted, inserted)

    def feasible(self, plan: Blocks) -> Blocks:
        """The plan with no column over-used, since that would promise gains that no map has."""
        matching = plan.substitute / plan.substitute.sum(1, keepdim=True).clamp(min=1)
        left = (1 - matching.sum(2)) * self.rows, (1 - matching.sum(1)) * self.columns
        return Blocks(matching, *left)

    def node_gain(self, plan: Blocks) -> Tensor:
        parts = [
            (gain * share).flatten(1).sum(1) for gain, share in zip(self.gains, plan, strict=True)
        ]
        return torch.stack(parts).sum(0)
