"""Running kernels on threads while the calling thread stays free to see Ctrl-C."""

import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from typing import Any

import numpy as np

#: How often the clock is published while a timeout is set.
TICK = 0.001
_POLL = 0.1
_QUIET_SECONDS = 2.0


class Clock:
    """Publishes the time to kernels. Leaving the context stops all that still read it."""

    def __init__(self, ticking: bool) -> None:
        self.now = np.zeros(1)
        self._ticking = ticking

    def __enter__(self) -> "Clock":
        if self._ticking:
            self._stopped = threading.Event()
            self._ticker = threading.Thread(target=self._tick, args=[time.monotonic()], daemon=True)
            self._ticker.start()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if self._ticking:
                self._stopped.set()
                self._ticker.join()
        finally:
            self.now[0] = np.inf

    def _tick(self, start: float) -> None:
        while not self._stopped.wait(TICK):
            self.now[0] = time.monotonic() - start


class Progress:
    """A bar on stderr that appears only once the work has proved long."""

    def __init__(self, total: int, enabled: bool, done: int = 0) -> None:
        self.total, self.done = total, done
        self._show_after = time.monotonic() + _QUIET_SECONDS if enabled else np.inf
        self._has_begun = False
        self._bar: Any = None

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def begin(self) -> None:
        """The first call marks the end of compilation, which does not make the work long."""
        if not self._has_begun and self._show_after < np.inf:
            self._has_begun, self._show_after = True, time.monotonic() + _QUIET_SECONDS

    def show(self, under_way: int = 0) -> None:
        """Show the finished pairs and `under_way` more."""
        if self._bar is not None:
            self._bar.update(max(0, self.done + under_way - self._bar.n))
        elif time.monotonic() > self._show_after:
            from tqdm import tqdm  # Short calls never pay for the import.

            count = self.done + under_way
            self._bar = tqdm(total=self.total, initial=count, unit="pair", mininterval=1)

    def advance(self, count: int) -> None:
        self.done += count
        self.show()


def run_on_threads(
    calls: Iterable[Callable[[], None]], threads: int, clock: Clock, report: Callable[[], None]
) -> None:
    """Make the calls, drawing only a few ahead. The first error, or Ctrl-C, stops them all."""
    running: set[Future[None]] = set()

    def wait_until_at_most(count: int) -> None:
        while len(running) > count:
            until = FIRST_EXCEPTION if count == 0 else "FIRST_COMPLETED"
            for future in wait(running, _POLL, until).done:
                running.remove(future)
                future.result()
            report()

    with ThreadPoolExecutor(threads, "gmatch") as pool, clock:
        for call in calls:
            running.add(pool.submit(call))
            wait_until_at_most(2 * threads)
        wait_until_at_most(0)
