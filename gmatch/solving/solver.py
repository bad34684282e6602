"""A method bound to packed graphs, ready to answer lists of pairs."""

import time
import warnings
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from gmatch.classical.answers import THRESHOLD_TOLERANCE
from gmatch.classical.budget import claim
from gmatch.classical.jit import Floats, Ints
from gmatch.classical.packed import Batch, Limits, Pairs
from gmatch.costs import costs_or_default
from gmatch.packing.batches import Part
from gmatch.packing.comparison import Comparison
from gmatch.packing.graphs import gather_runs
from gmatch.solving.alignment import answer_by_alignment, warm_up
from gmatch.solving.methods import (
    Request,
    check_size,
    is_too_large_to_search,
    method_for,
    with_model,
)
from gmatch.solving.options import Options
from gmatch.solving.proposals import Task
from gmatch.solving.threads import TICK, Clock, Progress, run_on_threads

_NONE, _FIRST = np.empty(0, np.int64), np.zeros(1, np.int64)


class InexactWarning(UserWarning):
    """The method "exact" or "auto" stopped before it had proved a distance."""


class Answers(NamedTuple):
    """Bounds by pair. `estimate` is empty but for a model, and the maps unless asked for."""

    lower: Floats
    upper: Floats
    estimate: Floats
    map_start: Ints
    maps: Ints

    def take(self, rows: Ints) -> "Answers":
        estimate = self.estimate[rows] if len(self.estimate) else self.estimate
        start, positions = (
            gather_runs(self.map_start, rows) if len(self.map_start) else (_NONE, _NONE)
        )
        return Answers(self.lower[rows], self.upper[rows], estimate, start, self.maps[positions])


class Solver:
    def __init__(
        self,
        graphs: Sequence[nx.Graph],
        others: Sequence[nx.Graph],
        options: Options,
        *,
        needs_bounds: bool = True,
        needs_maps: bool = True,
        pinned: Mapping[Hashable, Hashable] | None = None,
        comparison: Comparison | None = None,
    ) -> None:
        """Check everything, and pack the graphs unless `comparison` holds them already."""
        self.method = method_for(options)
        self.options = options = with_model(options) if options.method == "learned" else options
        if comparison is None:
            n, m = max(map(len, graphs), default=0), max(map(len, others), default=0)
            check_size(options, self.method, n, m)
            costs = costs_or_default(options.costs)
            labels = options.node_label, options.edge_label
            comparison = Comparison.of(graphs, others, *labels, costs, pinned)
        self.comparison = comparison
        self.request = Request(options, graphs, others, needs_bounds, needs_maps)
        self._worker = self.method.make_worker(self.request)
        self._threshold = np.inf if options.upper_bound is None else float(options.upper_bound)

    def is_symmetric(self) -> bool:
        model = self.options.model
        return (model is None or model.symmetric) and self.comparison.is_symmetric()

    def solve_only_pair(self, keep_maps: bool) -> Answers:
        """The first left graph against the last right one, with no thread if that is instant."""
        left, right = self.comparison.left, self.comparison.right
        first, second = _FIRST, np.array([len(right.sizes) - 1], np.int64)
        if sum(left.most) * sum(right.most) >= self.method.instant_size:
            return self.solve(first, second, keep_maps, 1, Progress(1, False))
        answers = self._blank_answers(first, keep_maps)
        task = _task(self.comparison.whole()[1], first, second, first, second, answers)
        self._worker(task, self._limits(np.zeros(1)))
        return answers

    def solve(
        self,
        first: Ints,
        second: Ints,
        keep_maps: bool,
        threads: int,
        progress: Progress,
        seconds: float = np.inf,
    ) -> Answers:
        """Answer the pairs. After `seconds` no more are begun, and their `upper` is left NaN."""
        # A read-only or strided array is another type to Numba, which would compile again.
        first, second = (np.require(each, np.int64, ["C", "W"]) for each in (first, second))
        answers = self._blank_answers(first, keep_maps)
        if len(first) == 0:
            return answers
        clock = Clock(ticking=self.options.timeout is not None)
        limits, shift = self._limits(clock.now), _Shift(seconds)
        pieces: list[tuple[Ints, Answers]] = []
        is_aligned = self._is_aligned(first, second)

        def calls() -> Iterator[Callable[[], None]]:
            for batch, rows, ours, theirs in self._parts(first, second, ~is_aligned):
                piece = answers
                if len(rows) < len(first):
                    piece = self._blank_answers(first[rows], keep_maps)
                    pieces.append((rows, piece))
                if not shift.has_begun:  # Compile here, where Ctrl-C is seen and no timeout runs.
                    self._worker(_task(batch, _NONE, _NONE, _NONE, _NONE, piece), limits)
                    progress.begin()
                task = _task(batch, ours, theirs, first[rows], second[rows], piece)
                shift.add(task.pairs)
                yield from [partial(self._worker, task, limits)] * min(threads, len(rows))
                if shift.is_over:
                    return
            if len(rows := np.flatnonzero(is_aligned)):
                if not shift.has_begun:
                    self._compile_alignment(first[rows], second[rows])
                    progress.begin()
                queue = Pairs(rows, rows, np.zeros(1, np.int64), *answers[:2], *answers[3:])
                shift.add(queue)
                align = partial(self._align, queue, first, second, limits)
                yield from [align] * min(threads, len(rows))

        run_on_threads(
            calls(), threads, clock, lambda: progress.show(max(0, shift.check() - threads))
        )
        for rows, piece in pieces:
            _scatter(piece, rows, answers)
        progress.advance(len(first) - int(np.isnan(answers.upper).sum()))
        return answers

    def _is_aligned(self, first: Ints, second: Ints) -> np.ndarray:
        plan, left, right = self.method.alignment, self.comparison.left, self.comparison.right
        if plan is None or max(left.most[0], right.most[0]) < plan.fewest_nodes:
            return np.zeros(len(first), bool)
        return np.maximum(left.sizes[first], right.sizes[second]) >= plan.fewest_nodes

    def _parts(self, first: Ints, second: Ints, is_chosen: np.ndarray) -> Iterator[Part]:
        if is_chosen.all():
            yield from self.comparison.parts(first, second)
        elif len(rows := np.flatnonzero(is_chosen)):
            for part in self.comparison.parts(first[rows], second[rows]):
                yield part._replace(rows=rows[part.rows])

    def _compile_alignment(self, first: Ints, second: Ints) -> None:
        assert self.method.alignment is not None
        sizes = np.maximum(self.comparison.left.sizes[first], self.comparison.right.sizes[second])
        warm_up(
            self.method.alignment, bool(sizes.min() <= self.method.alignment.most_searched_nodes)
        )

    def _align(self, queue: Pairs, first: Ints, second: Ints, limits: Limits) -> None:
        """Answer the rows that `queue.first` lists, until none is left."""
        assert self.method.alignment is not None
        while (place := claim(queue.cursor, 1)) < len(queue.first) and limits.clock[0] < np.inf:
            row = queue.first[place]
            graphs = self.request.graphs[first[row]], self.request.others[second[row]]
            pair = self.comparison.only(first[row], second[row])
            answer = answer_by_alignment(self.method.alignment, pair, graphs, limits)
            queue.lower[row], queue.upper[row] = answer.lower, answer.upper
            if len(queue.map_start):
                queue.maps[queue.map_start[row] : queue.map_start[row + 1]] = answer.partner

    def distances(self, answers: Answers) -> Floats:
        """What `ged` returns for each pair, before any scaling."""
        distances = reported_distances(answers)
        if self._threshold == np.inf:
            return distances
        return np.where(is_beyond(answers.lower, self._threshold), np.inf, distances)

    def count_unproved(self, answers: Answers, distances: Floats) -> int:
        if not self.method.aims_for_proof:
            return 0
        return int(np.count_nonzero((answers.lower < answers.upper) & (distances < np.inf)))

    def warn_unproved(self, subject: str) -> None:
        """Warn the caller of the entry point that calls this."""
        if is_too_large_to_search([*self.request.graphs, *self.request.others]):
            advice = "Graphs this large are aligned, not searched. Use"
        elif self.options.timeout is not None:
            advice = "Allow a longer timeout, or use"
        elif self.options.method == "auto":
            advice = 'Use method="exact" to search on, or'
        else:
            advice = "The costs span too wide a range for a proof. Use"
        message = f"{subject}. {advice} gmatch.match for both bounds without this warning."
        warnings.warn(message, InexactWarning, stacklevel=3)

    def _limits(self, clock: Floats) -> Limits:
        options = self.options
        # The published time lags by up to a tick.
        timeout = np.inf if options.timeout is None else float(options.timeout) + 2 * TICK
        effort = 1.0 if options.effort is None else float(options.effort)
        return Limits(clock, timeout, self._threshold, effort, int(options.seed) % (1 << 63))

    def _blank_answers(self, first: Ints, keep_maps: bool) -> Answers:
        count, map_start, maps = len(first), _NONE, _NONE
        if keep_maps:
            map_start = np.zeros(count + 1, np.int64)
            np.cumsum(self.comparison.left.sizes[first], out=map_start[1:])
            maps = np.empty(map_start[-1], np.int64)
        estimate = np.empty(0 if self.options.model is None else count)
        upper = np.empty(count)
        upper.fill(np.nan)
        return Answers(np.empty(count), upper, estimate, map_start, maps)


class _Shift:
    """Counts the pairs that threads have begun, and lets them begin no more once time is up."""

    def __init__(self, seconds: float) -> None:
        self.has_begun = self.is_over = False
        self._seconds, self._end = seconds, np.inf
        self._open: list[Pairs] = []
        self._closed_count = 0

    def add(self, pairs: Pairs) -> None:
        if not self.has_begun:
            self.has_begun, self._end = True, time.monotonic() + self._seconds
        self._open.append(pairs)

    def check(self) -> int:
        """How many pairs have been begun."""
        lists, self._open, begun = self._open, [], 0
        self.is_over = time.monotonic() > self._end
        for pairs in lists:
            count = len(pairs.first)
            # A list that is not yet begun is left to begin, so that every call gets something done.
            is_closing = self.is_over and pairs.cursor[0] > 0
            claimed = claim(pairs.cursor, count if is_closing else 0)
            if is_closing or claimed >= count:
                self._closed_count += min(claimed, count)
            else:
                self._open.append(pairs)
                begun += claimed
        return self._closed_count + begun


def reported_distances(answers: Answers) -> Floats:
    if len(answers.estimate) == 0:
        return answers.upper
    return np.fmax(np.fmin(answers.estimate, answers.upper), answers.lower)


def is_beyond(distances: Floats | float, threshold: float) -> Any:
    return distances > threshold * (1 + THRESHOLD_TOLERANCE)


def _task(batch: Batch, ours: Ints, theirs: Ints, first: Ints, second: Ints, to: Answers) -> Task:
    pairs = Pairs(ours, theirs, np.zeros(1, np.int64), to.lower, to.upper, to.map_start, to.maps)
    return Task(batch, pairs, first, second, to.estimate)


def _scatter(piece: Answers, rows: Ints, answers: Answers) -> None:
    answers.lower[rows], answers.upper[rows] = piece.lower, piece.upper
    if len(piece.estimate):
        answers.estimate[rows] = piece.estimate
    if len(piece.map_start):
        answers.maps[gather_runs(answers.map_start, rows)[1]] = piece.maps
