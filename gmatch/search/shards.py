"""Queries and the self-join as tasks. They hold no state, so a lost worker's is just run again.

On an executor an exact query is cut by shard, and its radius widens here, between rounds of tasks.
A shortlist or a budget belongs to the whole query, so such queries are dealt out whole.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from gmatch.inputs.costs import Costs
from gmatch.packing.collection import Packed
from gmatch.packing.pricing import Pricing
from gmatch.search.bounds import Effort
from gmatch.search.buckets import Bucket, GraphNames, first_positions
from gmatch.search.joining import Joiner, JoinTask
from gmatch.search.listed import PairBounds
from gmatch.search.neighbors import Findings, NeighborPairs, Neighbors
from gmatch.search.query import QuerySearch, Request, answer, wider
from gmatch.search.stored import Extent, open_bucket
from gmatch.solving.answers import is_beyond
from gmatch.solving.parallel.progress import Progress
from gmatch.solving.parallel.tasks import run_tasks
from gmatch.support.arrays import Ints


class Shards(Sequence[Bucket]):
    """A collection as it travels to workers: saved buckets go as their place in the file."""

    def __init__(
        self, sources: Sequence[Bucket | Extent], pricings: tuple[Pricing, Pricing], costs: Costs
    ) -> None:
        self._sources, self._pricings, self.costs = sources, pricings, costs
        self._opened: dict[int, Bucket] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Shards, (self._sources, self._pricings, self.costs)

    def __len__(self) -> int:
        return len(self._sources)

    def __getitem__(self, number: Any) -> Any:
        if isinstance(source := self._sources[number], Bucket):
            return source
        if number not in self._opened:
            self._opened[number] = open_bucket(source, self._pricings)
        return self._opened[number]


class _ShardTask(NamedTuple):
    query: int
    shard: int
    radius: float
    #: The shard's graphs that earlier rounds have closed.
    closed: Ints


def _answer_whole(
    shards: Shards, queries: list[Packed], request: Request, query: int, threads: int
) -> Neighbors:
    return answer(queries[query], list(shards), shards.costs, request, threads)


def _search_shard(
    shards: Shards, queries: list[Packed], request: Request, task: _ShardTask, threads: int
) -> tuple[Findings, float]:
    effort = Effort(threads, request.timeout)
    search = QuerySearch(queries[task.query], [shards[task.shard]], shards.costs, effort, request.k)
    search.skip(task.closed)
    search.open_all()
    search.settle_at(task.radius)
    return search.closed(), search.least_bound(task.radius)


class _Rounds:
    """One exact query's progress over the shards."""

    def __init__(self, query: int, request: Request, first: list[int]) -> None:
        self._query, self._request, self._first = query, request, first
        self._radius, self.running = -1.0, 0
        self._least_bounds, self.found = np.zeros(len(first) - 1), Findings.none()

    def next_tasks(self) -> Iterator[_ShardTask]:
        """Those of the next round, once this one is over and unless it was the last."""
        radius, k = self._request[:2]
        reach, least = min(radius, self.found.reach(k)), float(self._least_bounds.min())
        if self.running or self._radius >= reach or least == math.inf:
            return
        self._radius = radius if k is None else wider(self._radius, least, reach)
        for shard in np.flatnonzero(~is_beyond(self._least_bounds, self._radius)).tolist():
            closed = self.found.position - self._first[shard]
            closed = closed[(closed >= 0) & (self.found.position < self._first[shard + 1])]
            self.running += 1
            yield _ShardTask(self._query, shard, self._radius, closed)

    def take(self, shard: int, closed: Findings, least_bound: float) -> None:
        self.found = self.found.joined(
            closed._replace(position=closed.position + self._first[shard])
        )
        self._least_bounds[shard] = least_bound
        self.running -= 1


class Workers(NamedTuple):
    threads: int
    executor: Any
    progress: bool


def answer_all(
    shards: Shards, buckets: list[Bucket], queries: list[Packed], request: Request, on: Workers
) -> list[Neighbors]:
    is_cut = request.shortlist is None and request.budget is None and request.k != 0
    with Progress(len(queries), on.progress, unit="query") as bar:
        if on.executor is None or not buckets or not is_cut:
            whole, numbers = partial(_answer_whole, shards, queries, request), range(len(queries))
            found = dict(run_tasks(whole, deque(numbers), on.threads, on.executor, bar))
            return [found[query] for query in numbers]
        first, run = first_positions(buckets), partial(_search_shard, shards, queries, request)
        rounds = [_Rounds(query, request, first) for query in range(len(queries))]
        tasks = deque(task for each in rounds for task in each.next_tasks())
        for task, result in run_tasks(run, tasks, on.threads, on.executor, Progress(0, False)):
            (own := rounds[task.query]).take(task.shard, *result)
            tasks.extend(own.next_tasks())
            bar.advance(own.running == 0)
    names = GraphNames(buckets)
    return [each.found.neighbors(request.radius, request.k, names) for each in rounds]


def _join_task(
    shards: Shards, joiner: Joiner, timeout: float | None, task: JoinTask, threads: int
) -> PairBounds:
    return joiner.near_pairs(task, shards, Effort(threads, timeout))


def join(shards: Shards, buckets: list[Bucket], request: Request, on: Workers) -> NeighborPairs:
    joiner, found = Joiner(buckets, shards.costs, request.radius), NeighborPairs()
    run = partial(_join_task, shards, joiner, request.timeout)
    with Progress(len(tasks := deque(joiner.tasks(buckets))), on.progress, "task") as bar:
        results = list(run_tasks(run, tasks, on.threads, on.executor, bar))
    for _, (first, second, lower, upper) in results:
        proved = lower == upper
        found += zip(*(each[proved].tolist() for each in (first, second, upper)), strict=True)
        found.undecided += zip(first[~proved].tolist(), second[~proved].tolist(), strict=True)
    found.sort()
    found.undecided.sort()
    name = cache(GraphNames(buckets).__getitem__)  # A graph may be in many pairs.
    names = [(name(one), name(other)) for one, other, _ in found]
    return NeighborPairs(found, found.undecided, names)
