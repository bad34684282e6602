"""Clock time from a new process to its first answer, with gmatch installed from a built wheel."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CALL = """
import gmatch
g, h = gmatch.generate.molecules(2, {nodes}, seed=3)
found = gmatch.match(g, h, {method!r}, node_label="label", edge_label="label")
assert found.exact or {method!r} != "auto"
"""
CALLS = [(method, nodes) for method in ("bipartite", "auto", "learned") for nodes in (8, 25)]


def seconds(arguments, folder, cache):
    environment = {**os.environ, "PYTHONPATH": folder, "NUMBA_CACHE_DIR": cache}
    start = time.perf_counter()
    command = [sys.executable, *arguments]
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as folder:
        install = "-m", "pip", "install", "--no-deps", "--target", folder, Path(__file__).parents[1]
        subprocess.run([sys.executable, *install], check=True, capture_output=True)
        whole = f"{folder}/whole"
        print(f"gmatch compile: {seconds(['-m', 'gmatch', 'compile'], folder, whole):.0f} s")
        for method, nodes in CALLS:
            call, cache = (
                ["-c", CALL.format(method=method, nodes=nodes)],
                f"{folder}/{method}{nodes}",
            )
            first = seconds(call, folder, cache)
            later, ahead = (
                sorted(seconds(call, folder, each) for _ in range(5))[2] for each in (cache, whole)
            )
            print(
                f"{method}, {nodes} nodes: {first:.1f} s with an empty cache, {later:.2f} s in a "
                f"later process, {ahead:.2f} s after gmatch compile",
                flush=True,
            )


if __name__ == "__main__":
    main()
