"""Which pairs to label. A choice gives any stretch of its pairs without listing the rest."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gmatch.classical.jit import Ints
from gmatch.solving.options import check_count

_SHUFFLE_ROUNDS = 6


def checked_pairs(pairs: Any, graph_count: int) -> Ints:
    """`pairs` as rows of two positions."""
    problem = "pairs must be pairs of positions in graphs, such as [(0, 1), (0, 2)]"
    try:
        listed = pairs if hasattr(pairs, "__array__") else list(pairs)
        if isinstance(listed, list) and listed and not hasattr(listed[0][0], "__index__"):
            raise TypeError
        array = np.asarray(listed)
    except (TypeError, ValueError, LookupError):
        raise TypeError(problem) from None
    if array.size == 0:
        return np.empty((0, 2), np.int64)
    if array.ndim != 2 or array.shape[1] != 2 or array.dtype.kind not in "iu":
        raise TypeError(f"{problem}, not an array of {array.dtype} with shape {array.shape}")
    is_outside = ((array < 0) | (array >= graph_count)).any(axis=1)
    if is_outside.any():
        pair = tuple(array[is_outside.argmax()].tolist())
        raise ValueError(f"the pair {pair} is out of range for {graph_count} graphs")
    return array.astype(np.int64)


@dataclass(frozen=True, eq=False)
class Choice:
    """The `listed` pairs, and then `drawn` of the pairs i < j: in order, or shuffled by `seed`."""

    graph_count: int
    listed: Ints
    drawn: int = 0
    seed: int | None = None

    def __len__(self) -> int:
        return len(self.listed) + self.drawn

    def rows(self, start: int, stop: int) -> tuple[Ints, Ints]:
        """The first and second graphs of the pairs from `start` to `stop`."""
        ranks = np.arange(max(start, len(self.listed)), stop) - len(self.listed)
        if self.seed is not None:
            ranks = _shuffled(ranks, pair_count(self.graph_count), self.seed)
        first, second = pair_at(ranks, self.graph_count)
        listed = self.listed[start:stop]
        return np.concatenate([listed[:, 0], first]), np.concatenate([listed[:, 1], second])


def choose(graph_count: int, pairs: Any, n_pairs: int | None, seed: int) -> Choice:
    if pairs is not None:
        if n_pairs is not None:
            raise ValueError("pass either pairs or n_pairs, not both")
        return Choice(graph_count, checked_pairs(pairs, graph_count))
    nothing, total = np.empty((0, 2), np.int64), pair_count(graph_count)
    if n_pairs is None:
        return Choice(graph_count, nothing, total)
    check_pair_count(n_pairs, graph_count)
    return Choice(graph_count, nothing, int(n_pairs), int(seed))


def check_pair_count(n_pairs: int, graph_count: int) -> None:
    check_count(n_pairs, "n_pairs")
    if n_pairs > pair_count(graph_count):
        raise ValueError(
            f"n_pairs is {n_pairs:,}, but {graph_count:,} graphs make only "
            f"{pair_count(graph_count):,} pairs"
        )


def pair_count(graph_count: int) -> int:
    return graph_count * (graph_count - 1) // 2


def pair_at(ranks: Ints, graph_count: int) -> tuple[Ints, Ints]:
    """The pairs at these ranks of the list (0, 1), (0, 2), ..., (1, 2), ..."""
    graphs = np.arange(graph_count)
    row_start = graphs * (2 * graph_count - graphs - 1) // 2
    first = np.searchsorted(row_start, ranks, side="right") - 1
    return first, ranks - row_start[first] + first + 1


def _shuffled(ranks: Ints, total: int, seed: int) -> Ints:
    """A seeded permutation of `range(total)`, at `ranks`.

    A Feistel network permutes the next power of four; whatever lands outside goes round again.
    Stored labels depend on this order, so it is written out and owes nothing to NumPy's streams.
    """
    half_bits = max(1, (total.bit_length() + 1) // 2)
    mask = np.uint64((1 << half_bits) - 1)
    keys = _mixed(_mixed(np.full(_SHUFFLE_ROUNDS, seed % 2**64, np.uint64)) + _round_numbers())
    values = ranks.astype(np.uint64)
    pending = np.arange(len(values))
    while len(pending):
        high, low = values[pending] >> np.uint64(half_bits), values[pending] & mask
        for key in keys:
            high, low = low, high ^ (_mixed(low + key) & mask)
        values[pending] = (high << np.uint64(half_bits)) | low
        pending = pending[values[pending] >= total]
    return values.astype(np.int64)


def _round_numbers() -> np.ndarray:
    return np.arange(1, _SHUFFLE_ROUNDS + 1, dtype=np.uint64)


def _mixed(values: np.ndarray) -> np.ndarray:
    """The finaliser of SplitMix64."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))
