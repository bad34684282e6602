"""One table: gmatch beside the peers that pip installs, on generated graphs and one thread.

Each job returns its title and two `Side`s. It imports its own peer, so that a missing one costs
only that row.
"""

import random
import sys
import time
from functools import partial
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy.optimize import linear_sum_assignment, quadratic_assignment

import gmatch
from benchmarks import matching, shipped
from benchmarks.peers import annealer, integer_program, riesen_bunke
from benchmarks.suites.families import family_pairs
from benchmarks.suites.ged import LABELS, Suite
from benchmarks.suites.matching import points_problem
from benchmarks.timing import duration, rounded, timed
from gmatch.classical.lap.dense import cheapest_assignment
from gmatch.solving.precompiling import compile_everything
from gmatch.support.cpus import usable_cores

#: Where a peer might run for hours, it is stopped after this long on a pair.
PEER_SECONDS = 4
ALONE = {"n_jobs": 1, **LABELS}


class Side(NamedTuple):
    name: str
    seconds: float
    result: str


def side(name, call, inputs, summary):
    """The median time of `call`, after a first call that loads what it needs."""
    call(*inputs[0])
    results, seconds = zip(*(timed(call, *each) for each in inputs), strict=True)
    return Side(name, np.median(seconds), summary(results))


def mean(word, digits=".1f"):
    return lambda results: f"{word} {np.mean(results):{digits}}"


def with_proofs(word):
    """For results that are a value and whether it is proved."""

    def summary(results):
        values, are_proved = zip(*results, strict=True)
        return f"{word} {np.mean(values):.1f}, {sum(are_proved)} of {len(values)} proved"

    return summary


def molecule_pairs(count, atoms):
    graphs = gmatch.generate.molecules(2 * count, atoms, seed=1)
    return list(zip(graphs[::2], graphs[1::2], strict=True))


def proof(g, h):
    found = gmatch.match(g, h, "exact", timeout=PEER_SECONDS, **ALONE)
    return found.distance, found.exact


def small_distances(count):
    def networkx(g, h):
        same, start = nx.isomorphism.categorical_node_match("label", None), time.monotonic()
        found = nx.graph_edit_distance(g, h, same, same, timeout=PEER_SECONDS, backend="networkx")
        return found, time.monotonic() - start < PEER_SECONDS

    run = partial(side, inputs=molecule_pairs(count, 8), summary=with_proofs("distance"))
    return "Exact distance, 8 atoms", run("", proof), run("NetworkX", networkx)


def larger_distances(count):
    run = partial(side, inputs=molecule_pairs(count, 18), summary=with_proofs("distance"))
    highs = partial(integer_program.distance, seconds=PEER_SECONDS)
    return "Exact distance, 18 atoms", run("", proof), run("Integer program, HiGHS", highs)


def bipartite_matrix(count):
    graphs = gmatch.generate.molecules(10 * count, 25, seed=1)
    rows, columns = graphs[::2], graphs[1::2]

    def ours():
        return gmatch.pairwise(rows, columns, method="bipartite", progress=False, **ALONE)

    def theirs():
        a, b = (list(map(riesen_bunke.to_arrays, each)) for each in (rows, columns))
        return [[riesen_bunke.distance(g, h) for h in b] for g in a]

    run = partial(side, inputs=[()] * 3, summary=mean("distance"))
    title = f"Bipartite, {len(rows)} x {len(columns)} molecules"
    return title, run("", ours), run("NumPy and SciPy", theirs)


def estimates(count):
    """The rival is fitted on other pairs of the same kind."""
    suite = Suite.of("molecules", molecule_pairs(10 * count, 25))
    suite.upper = shipped.answer(suite, repeats=1, method="auto")[0].upper
    seconds, error = shipped.learned(suite, effort=0)
    curves = [
        [shipped.calibrated(suite, e) for e in line[:3]] for line in shipped.CLASSICAL.values()
    ]
    rival = Side(
        "Our best classical, calibrated", seconds, f"error {shipped.best_at(seconds, curves):.2f}"
    )
    return "Learned estimate, 25 atoms", Side("", seconds, f"error {error:.2f}"), rival


def unlabelled_maps(count):
    pairs = family_pairs("far_cubic_60", count, seed=1)
    ours = side("", partial(gmatch.ged, method="local", n_jobs=1), pairs, mean("distance"))
    distance, seconds = annealer.annealed(pairs, ours.seconds)
    rival = Side("Plain annealer", seconds, f"distance {distance:.1f}")
    return "Quick map, 3-regular, 60 nodes", ours, rival


def recovering(solve):
    return lambda g, h: matching.recovered(g, h, solve(g, h))


def alignment(count):
    graph, rng = nx.powerlaw_cluster_graph(50 * count, 3, 0.3, seed=1), random.Random(1)
    pairs = [(matching.disguised(graph, rng), matching.disguised(graph, rng, 0.05))]
    run = partial(side, inputs=pairs, summary=mean("recovered", ".0%"))
    ours, theirs = run("", recovering(matching.align)), run("SciPy's FAQ", recovering(matching.faq))
    return f"Alignment, {len(graph)} nodes", ours, theirs


def keypoints(count):
    import pygmtools  # noqa: F401

    rng, numbers, pairs = random.Random(1), np.random.default_rng(1), []
    for points in numbers.random((count, 30, 2)):
        views = points, points + numbers.normal(0, 0.01, points.shape)
        part, whole = (list(enumerate(each @ [1, 1j])) for each in views)
        pairs.append([matching.point_graph(each, rng, True) for each in (part[:20], whole)])
    run = partial(side, inputs=pairs, summary=mean("recovered", ".0%"))
    ours = run("", recovering(matching.by_lengths))
    return "Keypoints, 20 into 30", ours, run("pygmtools' RRWM", recovering(matching.rrwm))


def listed_problems(count):
    import pylibmgm  # noqa: F401

    from benchmarks.quadratic import by_pylibmgm

    rng = np.random.default_rng(1)
    problems = [
        points_problem(points, rng.permutation(points + rng.normal(0, 5, points.shape)))
        for points in 400 * rng.random((count, 30, 2))
    ]

    def ours(*problem):
        found = gmatch.quadratic.solve(gmatch.quadratic.Problem(*problem), n_jobs=1)
        return found.value, found.exact

    values, seconds = zip(*map(by_pylibmgm, problems), strict=True)
    rival = Side("pylibmgm", np.median(seconds), mean("cost")(values))
    return "Quadratic problem, 30 points", side("", ours, problems, with_proofs("cost")), rival


def linear_assignment(count):
    def cost_by(solve):
        return lambda costs: costs[np.arange(len(costs)), solve(costs)].sum()

    matrices = np.random.default_rng(1).random((count, 1, 300, 300))
    run = partial(side, inputs=matrices, summary=mean("cost", ".3f"))
    theirs = run("SciPy", cost_by(lambda costs: linear_sum_assignment(costs)[1]))
    return "Linear assignment, 300 rows", run("", cost_by(cheapest_assignment)), theirs


def quadratic_assignments(count):
    def ours(A, B):
        return gmatch.quadratic.match_matrices(A, B, "local", maximize=False, n_jobs=1).value

    def restarted(A, B):
        end, costs, rng = time.process_time() + found.seconds, [], np.random.default_rng(1)
        while time.process_time() < end:
            costs.append(quadratic_assignment(A, B, options={"P0": "randomized", "rng": rng}).fun)
        return min(costs)

    matrices = np.random.default_rng(1).integers(0, 10, (count, 2, 30, 30)).astype(float)
    run = partial(side, inputs=matrices, summary=mean("cost", ",.0f"))
    found = run("", ours)
    return "Quadratic assignment, 30 rows", found, run("SciPy's FAQ, restarted", restarted)


def induced_subgraphs(count):
    def ours(g, h):
        return gmatch.common_subgraph(g, h, induced=True, method="exact").size

    def theirs(g, h):
        return len(next(nx.isomorphism.ISMAGS(g, h).largest_common_subgraph()))

    pairs = [[nx.gnp_random_graph(10, 0.3, 2 * seed + k) for k in (0, 1)] for seed in range(count)]
    run = partial(side, inputs=pairs, summary=mean("nodes"))
    return "Induced subgraph, 10 nodes", run("", ours), run("NetworkX's ISMAGS", theirs)


def common_cores(count):
    from rdkit import Chem

    from benchmarks.cores import rascal

    def molecule(graph):
        """Hydrocarbons, so that every valence is allowed."""
        built = Chem.RWMol()
        atoms = {node: built.AddAtom(Chem.Atom("C")) for node in graph}
        for u, v in graph.edges:
            built.AddBond(atoms[u], atoms[v], Chem.BondType.SINGLE)
        Chem.SanitizeMol(built)
        return built

    def ours(a, b):
        core = gmatch.chem.common_core(a, b, timeout=1)
        return core.size, core.exact

    def theirs(a, b):
        size, is_stopped = rascal(a, b, at_our_definition=True)
        return size, not is_stopped

    pairs = [list(map(molecule, pair)) for pair in molecule_pairs(count, 14)]
    run = partial(side, inputs=pairs, summary=with_proofs("bonds"))
    return "Common core, 14 carbons", run("", ours), run("RDKit's RASCAL", theirs)


JOBS = [
    *(small_distances, larger_distances, bipartite_matrix, estimates, unlabelled_maps, alignment),
    *(keypoints, listed_problems, linear_assignment, quadratic_assignments, induced_subgraphs),
    common_cores,
]
TITLES = "job", "our time", "our result", "peer", "its time", "its result", "ratio of times"


def table(rows):
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def main(count=10):
    print("Compiling, if that is still to do, then measuring.", file=sys.stderr)
    compile_everything(usable_cores())
    rows, missing = [TITLES], []
    for job in JOBS:
        try:
            title, ours, peer = job(count)
        except ModuleNotFoundError as error:
            missing.append(error.name)
            continue
        theirs = peer.name, duration(peer.seconds), peer.result
        ratio = rounded(peer.seconds / ours.seconds)
        rows.append((title, duration(ours.seconds), ours.result, *theirs, ratio))
    print(table(rows))
    print(f"\nMedian CPU times, and mean results. Slow peers are stopped after {PEER_SECONDS} s.")
    if missing:
        print(f"Left out for want of {', '.join(missing)}: run `bash scripts/setup peers`.")
