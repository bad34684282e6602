"""Reading time, and published distances from the files that they were published with."""

import gzip
import json
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import gmatch
from benchmarks.running import run_parts
from benchmarks.suites.ged import (
    load_suite,
)

AIDS700_ROWS = 20
IAM_PAIRS, IAM_TIMEOUT = 25, 1.0


@contextmanager
def unpacked(folder, archive, inner):
    with tempfile.TemporaryDirectory() as scratch:
        with tarfile.open(folder / "files" / archive) as tar:
            members = (each for each in tar if Path(each.name).is_relative_to(inner))
            tar.extractall(scratch, members, filter="data")
        yield Path(scratch) / inner


def reading(folder):
    whole = folder / "files/nci_aids.txt.gz"
    text = gzip.decompress(whole.read_bytes())
    with tempfile.TemporaryDirectory() as scratch:
        for share in 0.25, 0.5, 1:
            path, size = whole, len(text)
            if share < 1:
                path, size = Path(scratch) / whole.name, text.index(b"\nt ", int(size * share))
                path.write_bytes(gzip.compress(text[:size], 1))
            start, cpu_start = time.perf_counter(), time.process_time()
            graphs = gmatch.read_graphs(path)
            seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
            counts = len(graphs), sum(map(len, graphs)), sum(graph.size() for graph in graphs)
            assert counts == tuple((b"\n" + text[:size]).count(b"\n%c " % c) for c in b"tve")
            print(
                f"{share:.0%} of nci_aids, {len(graphs):,} graphs: {seconds:.1f} s, "
                f"{cpu:.1f} s of CPU, {cpu / size * 1e6:.2f} s a MB"
            )
            del graphs


def aids700(folder):
    """Test graphs against every training graph, through the command."""
    suite = load_suite(folder, "aids700")
    ids = (frozenset(graph.graph["id"] for graph in pair) for pair in suite.graph_pairs())
    published = dict(zip(ids, suite.upper, strict=True))
    with unpacked(folder, "aids700_gexf.tar.xz", "AIDS700nef") as files:
        rows = sorted((files / "test").glob("*.gexf"))[:AIDS700_ROWS]
        command = [sys.executable, "-m", "gmatch", "pairwise", *rows, "--others", files / "train"]
        options = ["--node-label", "type", "--method", "exact", "--jobs", "1", "--json"]
        found = json.loads(subprocess.check_output([*command, *options]))
    agrees = [
        distance == published[frozenset([row, column])]
        for row, distances in zip(found["rows"], found["distances"], strict=True)
        for column, distance in zip(found["columns"], distances, strict=True)
    ]
    print(f"aids700 from GEXF: {sum(agrees):,} of {len(agrees):,} distances are the published ones")


def iam_aids(folder):
    suite = load_suite(folder, "iam_aids")
    pairs = list(zip(suite.graph_pairs(), suite.upper, strict=True))
    pairs = pairs[:: len(pairs) // IAM_PAIRS]
    enclosed = reached = proved = 0
    with unpacked(folder, "iam.tar.xz", "AIDS/data") as files:
        for pair, optimum in pairs:
            [first], [second] = (gmatch.read_graphs(files / f"{g.graph['id']}.gxl") for g in pair)
            found = gmatch.match(first, second, "exact", timeout=IAM_TIMEOUT, **gmatch.presets.AIDS)
            is_optimal = abs(found.upper_bound - optimum) < 1e-6
            enclosed += found.lower_bound - 1e-6 <= optimum <= found.upper_bound + 1e-6
            reached += is_optimal
            proved += found.exact and is_optimal
    print(
        f"iam_aids from GXL, {len(pairs)} pairs at {IAM_TIMEOUT:g} s: the bounds enclose the "
        f"optimum on {enclosed}, reach it on {reached} and prove it on {proved}"
    )


if __name__ == "__main__":
    run_parts(__doc__, [reading, aids700, iam_aids])
