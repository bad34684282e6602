"""The shipped model on suites that it never saw, beside calibrated classical estimates."""

import copy
import time
from functools import partial
from pathlib import Path

import numpy as np

import gmatch
from benchmarks.running import parser, run_parts
from benchmarks.suites.ged import (
    load_suite,
)
from benchmarks.timing import (
    best_time,
    duration,
)
from gmatch.api.methods import chosen_method
from gmatch.datasets import estimators
from gmatch.solving.answers import Need
from gmatch.solving.options import Options
from gmatch.solving.solver import Solver

HARD = "protein", "cfg", "muta70", "marenco"
CURVES = "nci_11_20", "nci_21_30", "nci_31_50", "imdb", "protein", "cfg"
#: Errors below this are shown as this.
FLOOR = 0.01
EFFORTS = 0, 0.1, 0.3, 1, 3, 10
CLASSICAL = {
    "bipartite, linear fit": [estimators.ESTIMATORS["bipartite, linear fit"]],
    "local, fitted offset": list(map(estimators.local_with_offset, (0.03, 0.1, 0.2, 0.4, 1, 3))),
    "hand-set rounds, linear fit": list(map(estimators.rounds_with_fit, (4, 12, 40, 120, 400))),
}


def load(folder, name, count=None):
    """A suite, or a sample of it, with the best distances that it or "exact" knows."""
    suite = load_suite(folder, name).sample(count)
    if not name.startswith(("aids", "iam", "linux")):  # The others have labels that are too high.
        suite.upper = np.minimum(
            suite.upper, answer(suite, repeats=1, method="exact", timeout=1)[0].upper
        )
    return suite


def answer(suite, needs=Need.UPPER, repeats=7, build=chosen_method, **options):
    """The answers as `pairwise` finds them, and its CPU seconds a pair once graphs are read."""
    method = build(Options(**suite.options, **options))
    solver = Solver.of(suite.graphs, suite.graphs, method, needs)
    solver.solve(*suite.pairs[:1].T)
    times = []
    while len(times) < repeats and sum(times) < 0.3:
        start = time.process_time()
        answers = solver.solve(*suite.pairs.T)
        times.append(time.process_time() - start)
    return answers, min(times) / len(suite.pairs)


def calibrated(suite, estimator):
    """Seconds a pair and the error, with each fifth of the pairs fitted on the rest."""
    seconds = []

    def solve(needs, **options):
        answers, each = answer(suite, needs, **options)
        seconds.append(each)
        return answers

    rows = estimator.measure(solve, estimators.sizes_of(suite.graphs, *suite.pairs.T))
    errors, fold = np.empty(len(rows)), np.arange(len(rows)) % 5
    for held in (fold == each for each in range(5)):
        errors[held] = estimator.fit(rows[~held], suite.upper[~held])(rows[held])
    return seconds[0], np.abs(errors - suite.upper).mean()


def learned(suite, effort):
    answers, seconds = answer(suite, method="learned", effort=effort)
    return seconds, np.abs(answers.distances - suite.upper).mean()


def best_at(seconds, curves):
    """The least classical error at this time. A curve is a line on log scales between its runs."""
    reached = [
        np.log(np.array(sorted(c)).clip([0, FLOOR])).T for c in curves if min(c)[0] <= seconds
    ]
    least = (np.interp(np.log(seconds), times, np.minimum.accumulate(e)) for times, e in reached)
    return np.exp(min(least, default=np.nan))


def speed(folder):
    """Through `pairwise` on one thread, with reading and embedding, over each suite's graphs."""
    for name in "nci_21_30", "nci_31_50":
        suite = load_suite(folder, name)
        for effort, count in (0, 140), (None, 50):
            graphs = suite.graphs[:count]
            run = partial(
                gmatch.pairwise, graphs, method="learned", effort=effort, n_jobs=1, progress=False
            )
            seconds = best_time(partial(run, **suite.options), 2) / (count * (count - 1) / 2)
            print(f"{name}, effort={effort}: {duration(seconds)} a pair")


def accuracy(folder):
    print("| suite | effort | MAE of `ged` | proved | optimal maps | excess | time a pair |")
    counts = {"aids700": 10_000, "linux": 4000, "nci_11_20": None, "nci_21_30": None}
    for name, count in {**counts, "nci_31_50": None, "iam_aids": None, "iam_muta": None}.items():
        suite = load(folder, name, count)
        for effort in 0, 1:
            found, seconds = answer(suite, method="learned", effort=effort)
            error = np.abs(found.distances - suite.upper).mean()
            excess = np.mean((found.upper - suite.upper) / suite.upper.clip(1))
            print(
                f"| {name} | {effort} | {error:.2f} "
                f"| {np.mean(found.lower == found.upper):.0%} "
                f"| {np.mean(found.upper < suite.upper + 1e-6):.1%} | {excess:.1%} "
                f"| {duration(seconds)} |",
                flush=True,
            )


def copies(folder):
    suite = load_suite(folder, "nci_31_50")
    shuffled = gmatch.generate.edited_copies(suite.graphs, 0)
    found = gmatch.paired(suite.graphs, shuffled, method="learned", effort=0, **suite.options)
    print(f"{np.sum(found == 0)} of {len(found)} shuffled copies are at 0")


def curves(folder, picture):
    import matplotlib.pyplot as plt

    figure, panels = plt.subplots(2, 3, figsize=(11, 6), layout="constrained")
    print("| suite | effort | time a pair | mean error | the best rival's in that time |")
    for name, panel in zip(CURVES, panels.flat, strict=True):
        suite = load(folder, name, 300 if name == "imdb" else None)
        lines = {key: [calibrated(suite, each) for each in CLASSICAL[key]] for key in CLASSICAL}
        ours, rivals = [learned(suite, effort) for effort in EFFORTS], list(lines.values())
        for effort, (seconds, error) in zip(EFFORTS, ours, strict=True):
            errors = f"{error:.2f} | {best_at(seconds, rivals):.2f}"
            print(f"| {name} | {effort} | {duration(seconds)} | {errors} |")
        for label, points in {**lines, "learned": ours}.items():
            seconds, errors = np.array(points).T
            panel.loglog(seconds * 1e3, errors.clip(FLOOR), "o-", label=label)
        panel.set(title=name, xlabel="milliseconds a pair", ylabel="mean error")
        panel.tick_params(which="minor", labelbottom=False, labelleft=False)
        panel.grid(alpha=0.3)
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    if picture:
        figure.savefig(picture, dpi=80)


def proofs(folder):
    """The time to a proof from the learned start and steps, over that of "exact"."""
    for name in "nci_11_20", "nci_21_30", "nci_31_50", "imdb", *HARD:
        suite, seconds = load(folder, name, 30 if name in HARD else 150), []
        for row in range(len(suite.pairs)):
            one = copy.copy(suite)
            one.graphs, one.pairs = [suite.graphs[k] for k in suite.pairs[row]], np.array([[0, 1]])
            both = {"method": "exact"}, {"method": "learned", "effort": 1e6}
            seconds.append([answer(one, repeats=1, timeout=0.5, **options)[1] for options in both])
        exact, guided = np.array(seconds).T
        typical, total = np.exp(np.log(guided / exact).mean()), guided.sum() / exact.sum()
        print(f"{name}: geometric mean {typical:.2f}, total {total:.2f}", flush=True)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--picture", type=Path, help="where to save the curves")
    run_parts(__doc__, [speed, accuracy, copies, curves, proofs], arguments)
