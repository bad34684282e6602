"""The library's errors and warnings, as one line each in the command's own terms."""

import re
import warnings
from typing import Any

import click

from gmatch.cli.output import note, prepare_stdout
from gmatch.results.shortening import printable

#: The library's messages name its keywords and functions, where the user has flags.
_REWORDINGS = {
    r"^(\w+) is for method='(\w+)', not '(\w+)'": r"--\1 is for --method \2, not \3",
    r"^effort is for method='(\w+)' or '(\w+)', not '(\w+)'": (
        r"--effort is for --method \1 or \2, not \3"
    ),
    r"^(effort must|near is) ": r"--\1 ",
    r"^max_seconds must ": "--max-seconds must ",
    r"^shortlist must ": "--shortlist must ",
    r"\bn_pairs\b": "--pairs",
    r"\bnode_label=\[\]": "--structure-only",
    r"\b(node|edge)_label=": r"--\1-label ",
    r'\bmatcher="(\w+)"': r"--matcher \1",
    r"use device='cpu'": "use --device cpu",
    r'Use method="exact" to search on.*': "Use --method exact to search on.",
    r"Allow a longer timeout, or use gmatch.*": "Allow a longer --timeout.",
    r"Allow a longer timeout\.$": "Allow a longer --timeout.",
    r"^symmetric=True ": "--symmetric ",
    r" Use gmatch.match for both bounds.*": "",
    r"\b(smiles|name)_column(?= )": r"--\1-column",
    r"\b(smiles_column)=(\d)": r"--smiles-column \2",
    r"\b(format|decimal|delimiter|encoding)='([^']+)'": r"--\1 \2",
    r"\bsource=(\d+), target=(\d+)": r"--source \1 --target \2",
    r"\bdirected=False": "--undirected",
    r"\b(header|directed)=True": r"--\1",
    r"\bheader=False": "--no-header",
    r"\bnode_table=False": "--node-table none",
    r"^(delimiter|encoding) must ": r"--\1 must ",
    r"\bcontext=(\d)": r"--context \1",
    r"^pos (must|names) ": r"--pos \1 ",
    r"^\[Errno \d+\] ": "",
}
#: What bad input, a missing extra or the machine can cause. Anything else is a bug.
_EXPECTED = ValueError, TypeError, OSError, ImportError, ArithmeticError, RuntimeError


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        prepare_stdout()
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_: note(f"Warning: {_reworded(message)}")
            try:
                return super().invoke(ctx)
            except KeyboardInterrupt:
                note("Interrupted.")
                ctx.exit(130)
            except (BrokenPipeError, click.exceptions.Exit):
                raise  # Click ends quietly on these.
            except MemoryError as error:
                raise click.ClickException("there is not enough memory for this") from error
            except _EXPECTED as error:
                raise click.ClickException(printable(_reworded(error))) from error


def _reworded(problem: object) -> str:
    text = str(problem)
    for pattern, replacement in _REWORDINGS.items():
        text = re.sub(pattern, replacement, text)
    return text
