"""Every progress bar: redrawn on a terminal, HTML in a notebook, and a few plain lines in a log."""

import html
import importlib
import math
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

_QUIET_SECONDS = 2.0
#: A log's lines come ever further apart, from the first of these gaps to the second.
_LOG_GAPS = 30.0, 3600.0
_Item = TypeVar("_Item")


class Progress:
    """A bar that appears only once the work has proved long, or `at_once`.

    `enabled=None` shows it where someone is watching, and keeps it out of logs. A `total` of None
    is unknown. Without a `unit`, only the share that is done is shown.
    """

    def __init__(
        self,
        total: float | None,
        enabled: bool | None,
        unit: str = "pair",
        *,
        title: str = "",
        at_once: bool = False,
    ) -> None:
        self.total, self._unit, self._title = total, unit, title
        self.done: float = 0
        #: Shown after the times.
        self.remark = ""
        if enabled is None:
            enabled = _in_notebook() or _on_terminal()
        self._start = time.monotonic()
        self._due = self._start + (0 if at_once else _QUIET_SECONDS) if enabled else math.inf
        self._has_begun = False
        self._reached: float = 0
        self._screen: _Log | _Terminal | _Notebook | None = None

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._screen is not None:
            self._screen.draw(self, is_last=True)
        self._screen, self._due = None, math.inf

    def begin(self) -> None:
        """The first call marks the end of compilation, which does not make the work long."""
        if not self._has_begun and self._screen is None and self._due < math.inf:
            self._has_begun, self._start = True, time.monotonic()
            self._due = self._start + _QUIET_SECONDS

    def show(self, under_way: float = 0) -> None:
        """Show the finished work and `under_way` more."""
        self._reached = max(self._reached, self.done + under_way)
        if (now := time.monotonic()) >= self._due:
            if self._screen is None:
                kind = _Notebook if _in_notebook() else _Terminal if _on_terminal() else _Log
                self._screen = kind()
            self._due = now + self._screen.gap
            self._screen.draw(self, is_last=False)

    def advance(self, count: float) -> None:
        self.done += count
        self.show()

    def over(self, items: Iterable[_Item]) -> Iterator[_Item]:
        """The items, each counted when the next is asked for. The bar closes after them."""
        with self:
            for item in items:
                yield item
                self.advance(1)

    @property
    def share(self) -> float | None:
        return min(self._reached / self.total, 1) if self.total else None

    def text(self, width: int | None = None) -> str:
        """One line. With a width, a drawn bar fills what the words leave of it."""
        from tqdm import tqdm  # Short calls never pay for the import.

        share = "{percentage:3.0f}%" + "|{bar}|" * bool(width) if self.total else ""
        count = "{n_fmt}/{total_fmt}" if self.total else "{n_fmt}"
        times = "{elapsed}<{remaining}" if self.total else "{elapsed}"
        if self._unit:
            layout = f"{{desc}} {share} {count} [{times}, {{rate_fmt}}{{postfix}}]"
        else:
            layout = f"{{desc}} {share} [{times}{{postfix}}]"
        line = tqdm.format_meter(
            min(self._reached, self.total or math.inf),
            self.total,
            time.monotonic() - self._start,
            ncols=width,
            prefix=self._title,
            ascii=not (getattr(sys.stderr, "encoding", None) or "").lower().startswith("utf"),
            unit=self._unit,
            bar_format=layout,
            postfix=self.remark,
        )
        return line.strip() if width else " ".join(line.split())


def _on_terminal() -> bool:
    with suppress(ValueError, AttributeError):  # It may be closed, or None.
        return sys.stderr.isatty()
    return False


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _write(text: str) -> None:
    """A closed pipe or a full disk must not end the work."""
    with suppress(OSError, ValueError, AttributeError):
        sys.stderr.write(text)
        sys.stderr.flush()


class _Log:
    def __init__(self) -> None:
        self.gap, self._is_complete = _LOG_GAPS[0], False

    def draw(self, progress: Progress, is_last: bool) -> None:
        if not self._is_complete:
            _write(progress.text() + "\n")
        self.gap, self._is_complete = min(2 * self.gap, _LOG_GAPS[1]), progress.share == 1


class _Terminal:
    gap = 0.5

    def draw(self, progress: Progress, is_last: bool) -> None:
        width = 79
        with suppress(OSError, ValueError, AttributeError):
            width = max(os.get_terminal_size(sys.stderr.fileno()).columns - 1, 0) or width
        _write("\r" + progress.text(width).ljust(width) + "\n" * is_last)


class _Notebook:
    """One output that is updated in place. Unlike a widget it needs no extension, and is saved."""

    gap = 0.5
    _output: Any = None

    def draw(self, progress: Progress, is_last: bool) -> None:
        text, share = progress.text(), progress.share
        value = f' value="{share or is_last:.3f}"' if share is not None or is_last else ""
        bar = f"<div><progress{value}></progress> {html.escape(text)}</div>"
        shown = {"text/plain": text, "text/html": bar}
        if self._output is None:
            display = importlib.import_module("IPython.display").display
            self._output = display(shown, raw=True, display_id=True)
        else:
            self._output.update(shown, raw=True)
