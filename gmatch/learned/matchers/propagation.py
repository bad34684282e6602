"""The fixed parts of the matcher "belief": messages along pairs of arcs."""

from __future__ import annotations

import torch
from torch import Tensor

from gmatch.learned.inputs.gains import Gains
from gmatch.learned.plans.dense import Blocks

_TINY = 1e-12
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
