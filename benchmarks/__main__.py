"""Run the quick comparison on generated graphs, or list the full benchmarks."""

import argparse
import ast
from pathlib import Path

NOT_FULL = {"__init__", "__main__", "quick", "running", "timing"}


def full_benchmarks():
    """Each one's name and first line. None is imported, as some need extras."""
    paths = sorted(Path(__file__).parent.glob("*.py"))
    return {
        path.stem: ast.get_docstring(ast.parse(path.read_bytes())).partition("\n")[0]
        for path in paths
        if path.stem not in NOT_FULL
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one table, within five minutes")
    if parser.parse_args().quick:
        from benchmarks.quick import main

        main()
    else:
        print("python -m benchmarks --quick       one table, on generated graphs")
        print("python -m benchmarks.NAME [DATA]   one of these; see docs/benchmarks/index.md\n")
        for name, summary in full_benchmarks().items():
            print(f"{name:19}{summary}")
