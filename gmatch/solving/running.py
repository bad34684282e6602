"""Working through blocks of pairs, on this machine's threads or on an executor."""

from collections.abc import Generator, Iterable
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np

from gmatch.classical.jit import Ints
from gmatch.solving.options import thread_count
from gmatch.solving.solver import Answers, Solver
from gmatch.solving.threads import Progress

#: Answers come back after this long at first, then twice as long each time, up to the second.
FIRST_REPORT_SECONDS, LONGEST_REPORT_SECONDS = 2.0, 30.0


class Block(NamedTuple):
    """Pairs to answer. `rows` numbers them, and `key` tells the caller what they are part of."""

    key: Any
    rows: Ints
    first: Ints
    second: Ints

    def take(self, chosen: Any) -> "Block":
        return Block(self.key, self.rows[chosen], self.first[chosen], self.second[chosen])


def split_off_answered(block: Block, answers: Answers) -> tuple[Block, Answers, Block]:
    """The pairs that a time-limited `solve` answered, their answers, and the rest."""
    is_open = np.isnan(answers.upper)
    if not is_open.any():
        return block, answers, block.take(slice(0))
    answered = np.flatnonzero(~is_open)
    return block.take(answered), answers.take(answered), block.take(is_open)


def run_blocks(
    solver: Solver,
    blocks: Iterable[Block],
    keep_maps: bool,
    n_jobs: int | None,
    executor: Any,
    progress: Progress,
) -> "closing[Any]":
    """A context that yields `(block, answers)` for pieces of the blocks, in any order."""
    if executor is None:
        return closing(_run_here(solver, blocks, keep_maps, thread_count(n_jobs), progress))
    from gmatch.solving.executors import run_on_executor

    return closing(run_on_executor(solver, blocks, keep_maps, n_jobs, executor, progress))


def _run_here(
    solver: Solver, blocks: Iterable[Block], keep_maps: bool, threads: int, progress: Progress
) -> Generator[tuple[Block, Answers], None, None]:
    seconds = FIRST_REPORT_SECONDS
    for rest in blocks:
        while len(rest.rows):
            answers = solver.solve(rest.first, rest.second, keep_maps, threads, progress, seconds)
            answered, answers, rest = split_off_answered(rest, answers)
            yield answered, answers
            if len(rest.rows):
                seconds = min(2 * seconds, LONGEST_REPORT_SECONDS)
