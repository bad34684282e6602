"""Error against time for every classical method on molecules, beside the peers."""

from pathlib import Path

import numpy as np

from benchmarks.exact import label
from benchmarks.peers import riesen_bunke
from benchmarks.running import parser, run_parts
from benchmarks.suites.ged import NCI, load_suite
from benchmarks.timing import rounded, timed

METHODS = {
    "bipartite": {"method": "bipartite"},
    "local, effort 0.25": {"method": "local", "effort": 0.25},
    "local": {"method": "local"},
    "local, effort 4": {"method": "local", "effort": 4},
    "exact": {"method": "exact", "timeout": 10},
}
# Milliseconds a pair, and the mean excess over nci_pairs.csv, on the four suites. Pip installs
# neither program, so these are constants. GEDLIB 73572b3 was measured in December 2026, built with
# g++ -O3, on one core of another AMD EPYC machine: the median of three runs, with loading left out.
# There, the row "NumPy and SciPy" took about 0.09, 0.12, 0.18 and 0.3 ms.
# AStar-BMao 244d25a (`ged -m pair -p astar -l BMao -g`, g++ -O3) was measured on 31 December 2026,
# by its own clock, on the machine of docs/benchmarks/index.md.
# On GEDLIB's machine it proved 21 of 40 and 0 of 10 pairs of the larger suites, in 10 s each.
MEASURED_APART = {
    "GEDLIB BRANCH_UNIFORM": [(0.01, 6.2), (0.031, 18.2), (0.083, 30.1), (0.21, 46.5)],
    "GEDLIB BIPARTITE": [(0.052, 6.2), (0.2, 18.3), (0.4, 30.4), (0.84, 46.7)],
    "GEDLIB REFINE": [(0.14, 1.2), (0.7, 4.3), (2, 9.0), (6.6, 15.3)],
    "GEDLIB IPFP, 40 starts": [(27, 0.0), (110, 0.34), (470, 1.6), (1800, 4.1)],
    "AStar-BMao": [(0.33, 0.0), (400, 0.0), None, None],
}


def measure(folder, name):
    """By method: milliseconds a pair, and the mean excess over the best distance known."""
    suite = load_suite(folder, name)
    arrays = [list(map(riesen_bunke.to_arrays, pair)) for pair in suite.graph_pairs()]
    calls = {
        f"gmatch {method}": lambda o=options: label(suite, n_jobs=1, **o).upper
        for method, options in METHODS.items()
    }
    calls["NumPy and SciPy"] = lambda: np.array([riesen_bunke.distance(*pair) for pair in arrays])
    turns = [{row: timed(call) for row, call in calls.items()} for _ in range(5)]
    best = np.min([suite.upper, *(upper for upper, _ in turns[0].values())], axis=0)
    points = {
        row: (np.median([turn[row][1] for turn in turns]) / len(best) * 1e3, np.mean(upper - best))
        for row, (upper, _) in turns[0].items()
    }
    for peer, by_suite in MEASURED_APART.items():
        if point := by_suite[NCI.index(name)]:
            points[peer] = point[0], point[1] + np.mean(suite.upper - best)
    return points


def plot(measured, path):
    import matplotlib.pyplot as plt

    figure, panels = plt.subplots(2, 2, figsize=(10, 7), layout="constrained")
    for name, panel, points in zip(NCI, panels.flat, measured, strict=True):
        for (row, point), marker in zip(points.items(), "sv^>odx+*1p", strict=False):
            colour = "tab:blue" if row.startswith("gmatch") else "tab:red"
            panel.plot(*point, marker, color=colour, label=row, alpha=0.8, markersize=8)
        panel.set(title=name, xscale="log", xlabel="milliseconds a pair", ylabel="mean excess")
        panel.set_yscale("symlog", linthresh=1)
        panel.set_yticks([0, 0.5, 1, 3, 10, 30], ["0", "0.5", "1", "3", "10", "30"])
        panel.set_ylim(-0.1, 70)
        panel.grid(alpha=0.3)
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.savefig(path, dpi=90)


def curves(folder, picture):
    measured = [measure(folder, name) for name in NCI]
    for title, column, text in ("milliseconds", 0, rounded), ("mean excess", 1, "{:.2f}".format):
        print(f"\n| {title} | {' | '.join(NCI)} |\n{'|---' * 5}|")
        for row in measured[0]:
            cells = (text(each[row][column]) if row in each else "unfinished" for each in measured)
            print(f"| {row} | {' | '.join(cells)} |")
    if picture:
        plot(measured, picture)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--picture", type=Path, help="where to save the plot")
    run_parts(__doc__, [curves], arguments)
