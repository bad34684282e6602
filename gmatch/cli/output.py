"""What the commands print: JSON, CSV that is safe in a spreadsheet, and plain errors."""

import csv
import io
import json
import math
import re
import warnings
from collections.abc import Iterable
from typing import Any

import click

#: What a spreadsheet would not keep as it is: formulas, numbers, dates and truth values.
_NOT_KEPT = re.compile(
    r"(?!(0|[1-9][0-9]{0,10})$)[\W\d].*|true|false"
    r"|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/ ]?[0-9]+",
    re.IGNORECASE | re.DOTALL,
)


class Commands(click.Group):
    """Turns the library's errors and warnings into one line each on stderr."""

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_: note(f"Warning: {message}")
            try:
                return super().invoke(ctx)
            except KeyboardInterrupt:
                note("Interrupted.")
                ctx.exit(130)
            except BrokenPipeError:
                raise  # Click ends quietly on this.
            except (ValueError, TypeError, OSError, ImportError, ArithmeticError) as error:
                raise click.ClickException(printable(str(error))) from error


def printable(text: str) -> str:
    """Without the control characters that a terminal would act on."""
    return "".join(s if s.isprintable() or s == "\n" else ascii(s)[1:-1] for s in text)


def note(text: str) -> None:
    click.echo(printable(text), err=True)


def print_json(value: Any) -> None:
    click.echo(json.dumps(_finite(value), default=str))


def _finite(value: Any) -> Any:
    """JSON has no infinity or NaN, so they become null."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def number(value: float) -> str:
    return f"{value:.15g}"


def print_csv(rows: Iterable[Iterable[str | float]]) -> None:
    for row in rows:
        line = io.StringIO()
        cells = [_as_text(cell) if isinstance(cell, str) else number(cell) for cell in row]
        # Quoted also for spreadsheets that split at semicolons.
        quoting: Any = csv.QUOTE_ALL if any(";" in cell for cell in cells) else csv.QUOTE_MINIMAL
        csv.writer(line, lineterminator="\n", quoting=quoting).writerow(cells)
        click.echo(line.getvalue(), nl=False)


def _as_text(name: str) -> str:
    name = printable(name)
    return f"'{name}" if _NOT_KEPT.fullmatch(name) else name
