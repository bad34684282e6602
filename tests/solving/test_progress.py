"""Bars in a log and on a terminal. tests/project/test_notebook.py has those of notebooks."""

import io
import sys
from types import SimpleNamespace

import pytest

from gmatch.solving.parallel import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def run(monkeypatch):
    """What a job of so many steps, a second each, writes to a stream."""
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now)
    monkeypatch.setattr(progress, "time", clock)

    def run(stream, steps, enabled=True, is_counted=True):
        monkeypatch.setattr(sys, "stderr", stream)
        for _ in progress.Progress(steps if is_counted else None, enabled).over(range(steps)):
            clock.now += 1
        return stream

    return run


def test_a_day_of_work_is_a_few_plain_lines_in_a_log(run):
    text = run(io.StringIO(), 86_400).getvalue()
    lines = text.split("\n")[:-1]
    assert 24 < len(lines) < 36
    assert all(line.isprintable() and line.isascii() for line in lines)
    assert lines[-1].startswith("100% 86400/86400 [24:00:00")


def test_a_terminal_has_one_line_that_is_redrawn(run):
    text = run(Terminal(), 10).getvalue()
    assert text.count("\n") == 1
    assert text.count("\r") >= 8
    assert "100%|####" in text.split("\r")[-1]


def test_short_or_unwatched_work_is_silent(run):
    assert run(Terminal(), 1).getvalue() == ""
    assert run(Terminal(), 10, False).getvalue() == ""
    assert run(io.StringIO(), 10, None).getvalue() == ""
    assert "10/10" in run(Terminal(), 10, None).getvalue()


def test_an_unknown_total_is_counted(run):
    assert run(io.StringIO(), 10, is_counted=False).getvalue().splitlines()[-1].startswith("10 [")


def test_the_work_goes_on_without_stderr(run):
    closed = io.StringIO()
    closed.close()
    assert run(closed, 10) is closed
    assert run(None, 10) is None
