"""The shipped model on suites that it never saw, and beside "local" at equal time."""

import time

import matplotlib.pyplot as plt
import numpy as np
import torch

import gmatch
from benchmarks.exact import label
from benchmarks.suites import Suite, run_parts, yardstick
from gmatch.solving.answers import Need
from gmatch.solving.options import Options
from gmatch.solving.solver import Solver

SAMPLES = {"aids700": 4000, "linux": 4000, "imdb": 200, "iam_aids": 75, "iam_muta": 75}
CURVES = {
    "local": [{"method": "local", "effort": effort} for effort in (0.1, 0.3, 1, 3, 10)],
    "learned": [{"method": "learned", "starts": starts} for starts in (1, 2, 6)],
    "learned, refined": [{"method": "learned", "starts": s, "refine": True} for s in (1, 2, 6)],
}


def sampled(folder, name, count):
    suite = Suite(folder, name)
    rows = np.random.default_rng(0).permutation(len(suite.pairs))[:count]
    suite.pairs, suite.upper = suite.pairs[rows], suite.upper[rows]
    if name.startswith("nci"):  # Some of these labels are not optimal.
        suite.upper = np.minimum(suite.upper, label(suite, method="auto").upper)
    return suite


def answer(suite, **options):
    """The answers as `pairwise` finds them on one thread, and CPU seconds a pair."""
    options = Options(**suite.options, **options)
    for pairs in suite.pairs[:1], suite.pairs:  # The first round compiles.
        start = time.process_time()
        solver = Solver.of(suite.graphs, suite.graphs, options, Need.UPPER)
        answers = solver.solve(*pairs.T)
    return answers, (time.process_time() - start) / len(pairs)


def excess(answers, suite):
    """The mean over the pairs, relative to each one's distance."""
    return np.mean((answers.upper - suite.upper) / suite.upper.clip(1))


def accuracy(folder):
    print("| suite | raw MAE | MAE of `ged` | optimal maps | maps' excess | yardsticks a pair |")
    names = "aids700", "linux", "nci_11_20", "nci_21_30", "nci_31_50", "imdb"
    rows = [(name, False) for name in names]
    rows += [(name, refine) for refine in (False, True) for name in ("iam_aids", "iam_muta")]
    for name, refine in rows:
        suite = sampled(folder, name, None if name.startswith("iam") else SAMPLES.get(name))
        answers, seconds = answer(suite, method="learned", refine=refine)
        raw, clamped = (
            np.abs(found - suite.upper).mean() for found in (answers.estimate, answers.distances)
        )
        print(
            f"| {name}{', refined' * refine} | {raw:.2f} | {clamped:.2f} "
            f"| {np.mean(answers.upper < suite.upper + 1e-6):.1%} | {excess(answers, suite):.1%} "
            f"| {seconds / yardstick(folder):.0f} |",
            flush=True,
        )


def copies(folder):
    suite = Suite(folder, "nci_31_50")
    shuffled = gmatch.generate.edited_copies(suite.graphs, 0)
    found = [
        gmatch.ged(*pair, "learned", **suite.options)
        for pair in zip(suite.graphs, shuffled, strict=True)
    ]
    print(f"{found.count(0)} of {len(found)} shuffled copies are at 0")


def curves(folder):
    figure, panels = plt.subplots(1, 2, figsize=(9, 3.6), layout="constrained", sharey=True)
    for name, panel in zip(("iam_aids", "iam_muta"), panels, strict=True):
        suite = sampled(folder, name, SAMPLES[name])
        for curve, settings in CURVES.items():
            answer(suite, **settings[0])  # Loads the model and the kernels.
            runs = [answer(suite, **options) for options in settings]
            points = [(seconds * 1e3, 100 * excess(found, suite)) for found, seconds in runs]
            print(name, curve, *(f"{ms:.0f} ms: {above:.1f}%," for ms, above in points), flush=True)
            panel.plot(*zip(*points, strict=True), "o-", label=curve)
        panel.set(title=name, xscale="log", xlabel="CPU ms a pair")
        panel.grid(alpha=0.3)
    panels[0].set(ylabel="% above the optimum", ylim=(0, None))
    panels[0].legend()
    figure.savefig("docs/pictures/learned_against_local.png", dpi=90)


if __name__ == "__main__":
    torch.set_num_threads(1)
    run_parts(__doc__, [accuracy, copies, curves])
