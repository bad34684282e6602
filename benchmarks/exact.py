"""Proofs: how often the search ends in one, and how soon."""

import itertools
import time

import numpy as np

import gmatch
from benchmarks.peers import integer_program
from benchmarks.running import run_parts
from benchmarks.suites.ged import (
    HARD_COSTS,
    LABELS,
    NCI,
    hard_suite,
    load_suite,
)
from benchmarks.timing import (
    report,
    timed,
)


def label(suite, **options):
    return gmatch.label_pairs(suite.graphs, suite.pairs, progress=False, **suite.options, **options)


def each_timed(suite, **options):
    """Seconds by the clock, and both bounds, by pair. Every answer is checked on the way."""
    gmatch.match(*suite.graph_pairs()[0], "local")
    rows = []
    for row, (g, h) in enumerate(suite.graph_pairs()):
        start = time.perf_counter()
        found = gmatch.match(g, h, n_jobs=1, **suite.options, **options)
        rows.append((time.perf_counter() - start, found.lower_bound, found.upper_bound))
        suite.check(row, found)
    return np.array(rows).T


def published(folder):
    for name in "aids700", "linux", "aids_bonds":
        suite = load_suite(folder, name)
        labels = label(suite, method="exact")
        right = np.count_nonzero(labels.exact & (labels.upper == suite.upper))
        print(f"{name}: {right:,} of {len(labels):,} published distances reproduced")


def nci(folder):
    for name in NCI:
        seconds, lower, upper = each_timed(load_suite(folder, name), method="exact", timeout=10)
        report(name, seconds, f"{np.mean(lower == upper):.0%} proved")


def beside_highs(folder):
    """On the first pairs alone, as the integer program is slow. It is stopped after 10 s."""
    for name, count in zip(NCI, (20, 20, 11, 5), strict=True):
        suite = load_suite(folder, name)
        pairs = suite.graph_pairs()[:count]
        ours = [timed(gmatch.ged, *pair, "exact", n_jobs=1, **LABELS) for pair in pairs]
        theirs = [timed(integer_program.distance, *pair, 10) for pair in pairs]
        ends = [
            (a, b) for (a, _), ((b, is_proved), _) in zip(ours, theirs, strict=True) if is_proved
        ]
        assert all(a == b for a, b in ends)
        print(f"{name}, the first {count} pairs")
        report("gmatch", [seconds for _, seconds in ours])
        report("HiGHS", [seconds for _, seconds in theirs], f"{len(ends)} proved")


def hard(folder):
    """The pairs in hard/more were not used in tuning."""
    for name, part in itertools.product(HARD_COSTS, ("hard", "hard/more")):
        seconds, lower, upper = each_timed(
            hard_suite(folder / part, name), method="exact", timeout=2
        )
        gap = np.mean((upper - lower) / np.where(upper > 0, upper, 1))
        remark = f"{np.mean(lower == upper):.1%} of {len(upper)} proved, mean gap {gap:.2%}"
        report(f"{part}/{name}", seconds, remark)


def iam(folder):
    for name in "iam_aids", "iam_muta":
        suite = load_suite(folder, name)
        seconds, lower, upper = each_timed(suite, method="exact", timeout=2)
        proved = lower == upper
        found = np.mean(upper < suite.upper + 1e-6)
        print(
            f"exact in 2 s, {name}: {found:.1%} found, "
            f"{proved.mean():.1%} proved, median {np.median(seconds):.3f} s"
        )


def imdb(folder):
    suite = load_suite(folder, "imdb")
    seconds, lower, upper = each_timed(suite, method="auto")
    proved = lower == upper
    print(
        f"auto, imdb: as good on {np.mean(upper <= suite.upper):.2%}, better on "
        f"{np.mean(upper < suite.upper):.2%}, "
        f"{proved.mean():.1%} proved, slowest {seconds.max():.1f} s"
    )


def near_copies():
    graphs = gmatch.generate.molecules(100, 200, seed=11)
    gmatch.match(graphs[0], graphs[1], "local")
    rows = []
    for g, h in zip(
        graphs, gmatch.generate.edited_copies(graphs, 5, seed=11, **LABELS), strict=True
    ):
        start = time.perf_counter()
        found = gmatch.match(g, h, n_jobs=1, **LABELS)
        rows.append((time.perf_counter() - start, found.upper_bound <= 5, found.exact))
    seconds, is_near, proved = np.array(rows).T
    print(
        f"auto, 200 nodes and 5 edits: {is_near.mean():.0%} at most 5, {proved.mean():.0%} proved, "
        f"median {np.median(seconds) * 1e3:.0f} ms, slowest {seconds.max():.2f} s"
    )


if __name__ == "__main__":
    run_parts(__doc__, [published, nci, beside_highs, iam, imdb, hard, near_copies])
