"""The shipped model on graphs that are unlike molecules: generated families, and real graphs.

Errors are those of `ged`, as a share of the best known distance or of 20, if that is more.
"""

import functools
import random
import sys
from pathlib import Path

import networkx as nx
import numpy as np

import gmatch
from benchmarks.families import families
from benchmarks.running import parser, run_parts
from benchmarks.shipped import answer, best_at, calibrated, load
from benchmarks.suites.ged import (
    Suite,
)
from benchmarks.suites.matching import network
from gmatch.datasets import estimators

RIVALS = [
    [estimators.ESTIMATORS["bipartite, linear fit"]],
    list(map(estimators.local_with_offset, (0.003, 0.01, 0.03, 0.1, 0.4))),
    list(map(estimators.rounds_with_fit, (4, 12))),
]


def with_auto(suite):
    suite.upper = np.minimum(suite.upper, answer(suite, repeats=1, method="auto")[0].upper)
    return suite


@functools.cache
def family_suites():
    return [with_auto(Suite.of(name, pairs, upper=best)) for name, pairs, best in families("")]


def error(suite, found):
    return np.mean(np.abs(found - suite.upper) / suite.upper.clip(20))


def report(suite):
    cells, rivals = [], [[calibrated(suite, each) for each in line] for line in RIVALS]
    for effort in 0, 1:
        found, seconds = answer(suite, method="learned", effort=effort)
        ours = np.abs(found.distances - suite.upper).mean()
        cells.append(
            f"{error(suite, found.distances):.1%} | {seconds * 1e3:.2g} "
            f"| {ours:.2f} | {best_at(seconds, rivals):.2f}"
        )
    print(f"| {suite.name} | {suite.upper.mean():.1f} | {' | '.join(cells)} |", flush=True)


def generated():
    print("| family | distance | effort 0 | ms | edits | rival | effort 1 | ms | edits | rival |")
    for suite in family_suites():
        report(suite)


def left_out(training):
    """The review is trained again without the family. The network saw none of them at this size."""
    sys.path.insert(0, str(Path(__file__).parents[1] / "scripts"))
    from train_shipped_model import Searches, fit_review

    from gmatch.learned.training.building import with_probe

    seen, models = Searches(**np.load(training / "searches.npz")), {}
    for suite in family_suites():
        if (kind := suite.name.split("_")[1]) not in models:
            models[kind] = with_probe(gmatch.learned.shipped_model(), True)
            fit_review(models[kind].network.matcher, seen, without=kind, steps=4000)
        options = {"repeats": 1, "method": "learned", "model": models[kind]}
        errors = [error(suite, answer(suite, effort=e, **options)[0].distances) for e in (0, 1)]
        print(f"{suite.name}, left out: {errors[0]:.1%} at the effort 0, {errors[1]:.1%} at 1")


def neighbourhoods(folder, name, path):
    """Pairs of the 15 to 60 nodes that lie nearest to a random one."""
    graph, rng = network(folder, path), random.Random(0)
    centres = sorted(max(nx.connected_components(graph), key=len))
    cuts = [
        graph.subgraph(list(nx.bfs_tree(graph, rng.choice(centres)))[: rng.randint(15, 60)]).copy()
        for _ in range(60)
    ]
    return with_auto(Suite.of(name, list(zip(cuts[::2], cuts[1::2], strict=True))))


def real(folder):
    for name, count in ("imdb", 300), ("protein", 60), ("cfg", None), ("marenco", None):
        report(load(folder, name, count))
    report(neighbourhoods(folder, "yeast", "yeast/yeast0_Y2H1.txt"))
    report(neighbourhoods(folder, "arenas", "arenas/in-arenas.txt"))


if __name__ == "__main__":
    arguments = parser(__doc__)
    remark = "the folder that scripts/train_shipped_model.py filled"
    arguments.add_argument("--training", type=Path, default="build/shipped", help=remark)
    run_parts(__doc__, [generated, left_out, real], arguments)
