"""The worker's side of an executor: graphs that arrive once, and serve many small tasks."""

import multiprocessing
import os
import socket
import threading
import time
from typing import NamedTuple

from gmatch.classical.jit import Ints
from gmatch.extras import require
from gmatch.solving.methods import Request
from gmatch.solving.solver import Answers, Solver
from gmatch.solving.threads import Progress

#: A task returns what it has after this long, and the rest is handed out again.
_TASK_SECONDS = 5.0
#: A plain executor cannot tell its workers that a call has ended, so they forget old jobs.
_MOST_JOBS = 3


class Reply(NamedTuple):
    worker: tuple[str, int]
    #: None if this worker has not been sent the job.
    answers: Answers | None
    seconds: float


_jobs: dict[str, Request | Solver] = {}
_lock = threading.Lock()


def remember(token: str, job: Request) -> None:
    with _lock:
        _jobs.setdefault(token, job)


def forget(token: str) -> None:
    with _lock:
        _jobs.pop(token, None)


def answer(token: str, job: Request | None, first: Ints, second: Ints, keep_maps: bool) -> Reply:
    """Answer some pairs on one thread. `job` may be None once the worker has it."""
    worker = socket.gethostname(), os.getpid()
    with _lock:
        if job is not None and token not in _jobs:
            for old in list(_jobs)[: 1 - _MOST_JOBS]:
                del _jobs[old]
            _jobs[token] = job
        solver = _jobs.get(token)
        if solver is None:
            return Reply(worker, None, 0.0)
        if isinstance(solver, Request):
            options, graphs, others, needs_bounds, _ = solver
            if options.method == "learned" and multiprocessing.parent_process() is not None:
                # In a forked worker, torch would wait for ever on the parent's threads.
                require("torch", "learned").set_num_threads(1)
            solver = _jobs[token] = Solver(graphs, others, options, needs_bounds=needs_bounds)
    start = time.monotonic()
    answers = solver.solve(first, second, keep_maps, 1, Progress(0, False), _TASK_SECONDS)
    return Reply(worker, answers, time.monotonic() - start)
