"""Error against time for every classical method, beside the peers: a table and a plot."""

import time
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from benchmarks.exact import NCI, label
from benchmarks.suites import Suite, parser, yardstick

METHODS = {
    "bipartite": {"method": "bipartite"},
    "local, effort 0.25": {"method": "local", "effort": 0.25},
    "local": {"method": "local"},
    "local, effort 4": {"method": "local", "effort": 4},
    "auto": {"method": "auto"},
    "exact, timeout 10": {"method": "exact", "timeout": 10},
}
# Yardsticks a pair and mean excess on the four suites, measured apart: see docs/benchmarks.md.
PEERS = {
    "GEDLIB BRANCH_UNIFORM": [(0.11, 6.2), (0.26, 18.2), (0.46, 30.1), (0.69, 46.5)],
    "GEDLIB BIPARTITE": [(0.58, 6.2), (1.7, 18.3), (2.2, 30.4), (2.8, 46.7)],
    "GEDLIB REFINE": [(1.5, 1.2), (5.8, 4.3), (11, 9.0), (22, 15.3)],
    "GEDLIB IPFP, 40 starts": [(300, 0.0), (900, 0.34), (2600, 1.6), (6100, 4.1)],
    "AStar-BMao": [(1.9, 0.0), (1250, 0.0), None, None],
}


def measure(folder, name):
    """Each method's yardsticks a pair, and its mean excess over the best distance known."""
    suite, results = Suite(folder, name), {}
    label(suite, method="bipartite")
    label(suite, method="local", effort=0.01)
    for method, options in METHODS.items():
        times, ratios = [], []
        while len(times) < 9 and sum(times) < 5:
            start = time.process_time()
            upper = label(suite, n_jobs=1, **options).upper
            times.append(time.process_time() - start)
            ratios.append(times[-1] / len(upper) / yardstick(folder, name))
        results[method] = np.median(ratios), upper
    best = np.min([suite.upper, *(upper for _, upper in results.values())], axis=0)
    # The peers were scored against the suite's own best, which we have since lowered.
    lowered = np.mean(suite.upper - best)
    ours = {method: (cost, np.mean(upper - best)) for method, (cost, upper) in results.items()}
    theirs = {peer: points[NCI.index(name)] for peer, points in PEERS.items()}
    return ours, {peer: (p[0], p[1] + lowered) for peer, p in theirs.items() if p}


def cell(point):
    return "unfinished" if point is None else f"{float(f'{point[0]:.2g}'):,g} / {point[1]:.2f}"


def plot(measured, path):
    figure, panels = plt.subplots(2, 2, figsize=(10, 7), layout="constrained")
    for name, panel, (ours, theirs) in zip(NCI, panels.flat, measured, strict=True):
        for (method, point), marker in zip(ours.items(), "sv^>Do", strict=True):
            panel.plot(*point, marker, color="tab:blue", label=f"gmatch {method}", alpha=0.8)
        for (peer, point), marker in zip(theirs.items(), "x+*1p", strict=False):
            panel.plot(*point, marker, color="tab:red", label=peer, markersize=9)
        panel.set(title=name, xscale="log", xlabel="yardsticks a pair", ylabel="mean excess")
        panel.set_yscale("symlog", linthresh=1)
        panel.set_yticks([0, 0.5, 1, 3, 10, 30], ["0", "0.5", "1", "3", "10", "30"])
        panel.set_ylim(-0.1, 70)
        panel.grid(alpha=0.3)
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument(
        "--plot", type=Path, default=Path("docs/pictures/error_against_time.png")
    )
    chosen = arguments.parse_args()
    measured = [measure(chosen.folder, name) for name in NCI]
    print(f"| method | {' | '.join(NCI)} |\n{'|---' * 5}|")
    for row in *METHODS, *PEERS:
        print(f"| {row} | {' | '.join(cell((a | b).get(row)) for a, b in measured)} |")
    plot(measured, chosen.plot)
