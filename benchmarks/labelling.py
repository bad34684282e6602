"""Labelling to disk: its speed, its memory, and what survives a kill."""

import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

import gmatch
from benchmarks.running import run_parts
from benchmarks.suites.ged import (
    LABELS,
    load_suite,
    nci_molecules,
)
from benchmarks.timing import (
    in_new_process,
    peak_megabytes,
    run_apart,
)


def small_molecules(folder):
    graphs = [graph for graph in nci_molecules(folder) if len(graph) <= 10]
    gmatch.label_pairs(graphs[:2], method="exact")
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        labels = gmatch.label_pairs(
            graphs, method="exact", out=out, n_jobs=2, progress=False, **LABELS
        )
        seconds = time.perf_counter() - start
    print(
        f"{labels.exact.sum():,} exact labels of {len(labels):,} pairs of {len(graphs)} molecules: "
        f"{seconds:.1f} s"
    )


def label_many(folder, count, out):
    graphs, start = nci_molecules(folder, 5000), time.perf_counter()
    options = {"method": "bipartite", "progress": False, **LABELS}
    gmatch.label_pairs(graphs, n_pairs=int(count), out=out, **options)
    size = sum(file.stat().st_size for file in Path(out).iterdir())
    print(
        f"{int(count):,} bipartite labels: {time.perf_counter() - start:.0f} s, peak "
        f"{peak_megabytes():.0f} MB of memory, {size / 1e6:.0f} MB on disk"
    )


def all_distances(folder):
    graphs, start = nci_molecules(folder, 10_000), time.perf_counter()
    matrix = gmatch.pairwise(graphs, method="bipartite", progress=False, **LABELS)
    print(
        f"pairwise over {len(graphs):,} molecules: {time.perf_counter() - start:.0f} s, peak "
        f"{peak_megabytes():.0f} MB for a matrix of {matrix.nbytes / 1e6:.0f} MB"
    )


def memory(folder):
    for count in 1_000_000, 10_000_000:
        with tempfile.TemporaryDirectory() as out:
            run_apart(label_many, folder, count, out)


def matrix_memory(folder):
    run_apart(all_distances, folder)


def label_until_killed(out):
    graphs = gmatch.generate.molecules(600, (5, 9))
    gmatch.ged(*graphs[:2], "bipartite")
    print(flush=True)
    gmatch.label_pairs(graphs, method="bipartite", out=out, progress=False, **LABELS)


def kills():
    import pandas as pd

    def run(out, seconds=None):
        with subprocess.Popen(
            in_new_process(label_until_killed, out), stdout=subprocess.PIPE
        ) as child:
            child.stdout.readline()
            start = time.perf_counter()
            try:
                assert child.wait(seconds) == 0
            except subprocess.TimeoutExpired:
                child.kill()
        return time.perf_counter() - start

    def table(out):
        rows = pd.read_parquet(out).sort_values("row", ignore_index=True)
        return rows.assign(mapping=rows["mapping"].map(bytearray))

    rng, same = random.Random(0), 0
    with tempfile.TemporaryDirectory() as scratch:
        whole, broken = Path(scratch, "whole"), Path(scratch, "broken")
        seconds, expected = run(whole), table(whole)
        for _ in range(20):
            for _ in range(2):
                run(broken, rng.uniform(0, 0.6 * seconds))
            run(broken)
            same += table(broken).equals(expected)
            shutil.rmtree(broken)
    print(f"killed twice at random moments: the same rows in {same} of 20 trials")


def relabel(folder):
    """Kept in build/relabelled, where a second run resumes them and other benchmarks read them."""
    # "auto" would take an hour over pref_att, so it gets a sample, below.
    for name, how in ("aids30", {}), ("pref_att", {"method": "local", "effort": 3}):
        suite, out = load_suite(folder, name), Path("build/relabelled", name)
        labels = gmatch.label_pairs(suite.graphs, suite.pairs, out=out, **suite.options, **how)
        excess = suite.upper - labels.upper
        print(
            f"{name}: {labels.exact.mean():.1%} of {len(labels):,} pairs proved; mean distance "
            f"{labels.upper.mean():.1f}. The published label is too high on "
            f"{np.mean(excess > 0):.1%}, "
            f"by {excess.mean():.1f} on average over all pairs "
            f"(RMSE {np.sqrt(np.mean(excess**2)):.1f}), "
            f"and below our lower bound on {np.count_nonzero(suite.upper < labels.lower)}"
        )
    sample = np.random.default_rng(0).choice(len(labels), 300, replace=False)
    harder = gmatch.label_pairs(suite.graphs, suite.pairs[sample], **suite.options)
    lowered = np.mean(labels.upper[sample] - harder.upper)
    print(
        f"pref_att, 300 pairs by auto: {harder.exact.mean():.0%} proved, {lowered:.2f} lower still"
    )


if __name__ == "__main__":
    run_parts(__doc__, [small_molecules, memory, matrix_memory, kills, relabel])
