"""A benchmark's command line: the folder of data, and the parts to run."""

import argparse
import inspect
import sys
from contextlib import contextmanager
from pathlib import Path

from gmatch.solving.precompiling import compile_everything
from gmatch.support.cpus import usable_cores

DATA_PAGE = "docs/benchmarks/data.md"


def data_folder(text):
    """The folder itself, or the one named data within it."""
    folder = Path(text)
    if not folder.is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return folder / "data" if (folder / "data").is_dir() else folder


def parser(description):
    arguments = argparse.ArgumentParser(description=description)
    remark = f"the suites of others, laid out as {DATA_PAGE} says"
    arguments.add_argument("folder", metavar="DATA", type=data_folder, nargs="?", help=remark)
    return arguments


@contextmanager
def skipped_if_lacking(name, skipped):
    """Few will have every suite and peer, so a part that lacks one does not stop the others."""
    try:
        yield
    except FileNotFoundError as error:
        skipped.append(f"{name}: {error.filename or error} is missing; see {DATA_PAGE}")
    except ModuleNotFoundError as error:
        skipped.append(f"{name}: it needs {error.name or error}; see docs/benchmarks/index.md")


def run_parts(description, parts, arguments=None):
    """Call the functions that the command line names, or all of them.

    Each is given the values that its parameters name: `folder`, and any options in `arguments`.
    """
    by_name, skipped = {part.__name__: part for part in parts}, []
    arguments = arguments or parser(description)
    arguments.add_argument("--only", nargs="+", choices=by_name, default=list(by_name))
    chosen = vars(arguments.parse_args())
    sys.stdout.reconfigure(line_buffering=True)
    compile_everything(usable_cores())
    for name in chosen["only"]:
        wanted = {each: chosen[each] for each in inspect.signature(by_name[name]).parameters}
        if wanted.get("folder", True) is None:
            skipped.append(f"{name}: it needs the folder DATA; see {DATA_PAGE}")
            continue
        with skipped_if_lacking(name, skipped):
            by_name[name](**wanted)
    if skipped:
        sys.exit("\n".join(f"Skipped {each}" for each in skipped))
