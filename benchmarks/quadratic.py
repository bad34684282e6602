"""General matching problems and matrices, beside pylibmgm, pygmtools and SciPy."""

import itertools

import networkx as nx
import numpy as np
from scipy.optimize import quadratic_assignment
from scipy.sparse import random_array
from scipy.spatial import Delaunay

import gmatch
from benchmarks.running import run_parts
from benchmarks.suites import matching as suites
from benchmarks.timing import (
    peak_megabytes,
    timed,
)
from gmatch.quadratic import Problem, match_matrices, solve


def by_pylibmgm(problem):
    """Its value and seconds, without building the model."""
    import pylibmgm

    (n, m), costs, links = problem.shape, problem.costs.tolist(), problem.link_costs.tolist()
    model = pylibmgm.GmModel(pylibmgm.Graph(0, n), pylibmgm.Graph(1, m), len(costs), len(links))
    for (row, column), cost in zip(problem.candidates.tolist(), costs, strict=True):
        model.add_assignment(row, column, cost)
    for ends, cost in zip(
        problem.candidates[problem.links].reshape(-1, 4).tolist(), links, strict=True
    ):
        model.add_edge(*ends, cost)
    found, seconds = timed(pylibmgm.solver.solve_gm, model)
    return problem.value(found.labeling()), seconds


def vision(folder):
    listed = {"house-sparse": suites.house_sparse(folder)}
    listed |= {name: suites.dd(folder, name) * 3 for name in ("motor1", "opengm1")}
    solve(Problem(*listed["motor1"][0]), "exact", timeout=1)
    for name, problems in listed.items():
        rows = []
        for at, problem in enumerate(problems):
            found, seconds = timed(solve, Problem(*problem), "exact", n_jobs=1)
            theirs = by_pylibmgm(problem) if at % 5 == 0 or len(problems) < 5 else (np.nan,) * 2
            assert abs(problem.value(found.partner) - found.value) < 1e-6
            assert not theirs[0] < found.bound - 1e-6
            rows.append((found.exact, seconds, theirs[1]))
        proved, (_, ours, theirs) = np.mean(rows, 0)[0], np.nanmedian(rows, 0) * 1e3
        print(f"{name}: {proved:.0%} proved, median {ours:.1f} ms; pylibmgm {theirs:.0f} ms")


def worms(folder):
    for problem in suites.dd(folder, "worms_3"):
        found, seconds = timed(solve, Problem(*problem), "exact", timeout=2, n_jobs=1)
        theirs = "%.0f in %.1f s" % by_pylibmgm(problem)  # noqa: UP031
        print(
            f"worms: {found.value:.0f}, bound {found.bound:.0f}, in {seconds:.1f} s; "
            f"pylibmgm {theirs}"
        )


def qaplib(folder):
    rows = []
    for name, (A, B, best) in suites.qaplib(folder).items():
        found = match_matrices(A, B, maximize=False, timeout=1, n_jobs=1)
        assert found.bound <= best <= found.value == (A * B[found.partner][:, found.partner]).sum()
        rows.append((found.value / best - 1, quadratic_assignment(A, B).fun / best - 1))
        print(f"{name} {rows[-1][0]:.2%}{' proved' * found.exact}", end="; ", flush=True)
    (ours, faq), first = np.mean(rows, 0), np.mean(rows[:12], 0)[0]
    print(f"\nmean gap {ours:.2%}, {first:.2%} on the first twelve; SciPy's FAQ {faq:.1%}")


def connectomes(folder):
    for name, timeout in (
        ("herm_chem", 3),
        ("male_chem", 3),
        ("maggot_subset", 3),
        ("larva_brain", 15),
    ):
        A, B, truth = suites.hemispheres(folder, name)
        found, seconds = timed(match_matrices, A, B, objective="overlap", timeout=timeout, n_jobs=1)
        print(f"{name}: {np.mean((found.partner == truth)[truth >= 0]):.1%} in {seconds:.1f} s")


def mirrors(folder):
    """With the edges across the sides."""
    for name in "herm_chem", "male_chem":
        nodes = np.random.default_rng(0).permutation(suites.table(folder, f"{name}/nodes"))
        at, whole = {row["node"]: k for k, row in enumerate(nodes)}, np.zeros((len(nodes),) * 2)
        for row in suites.table(folder, f"{name}/edges"):
            whole[at[row["u"]], at[row["v"]]] = float(row["weight"])
        side, pair = (np.array([row[key] for row in nodes]) for key in ("side", "pair"))
        options = {"objective": "overlap", "similarity": whole.sum() * (side[:, None] != side)}
        found, seconds = timed(match_matrices, whole, whole, n_jobs=1, **options)
        right = np.mean((pair[found.partner] == pair)[side == "L"])
        print(f"{name}, mirrored: {right:.1%} in {seconds:.1f} s")


def planted():
    """A copy that has lost a tenth of its arcs, and whose weights are off by up to a fifth."""
    rng, size = np.random.default_rng(0), 20_000
    A, order = (
        random_array((size, size), density=100 / size, rng=rng).tocsr(),
        rng.permutation(size),
    )
    B = A[order][:, order]
    B.data *= rng.uniform(0.8, 1.2, B.nnz) * (rng.random(B.nnz) < 0.9)
    found, seconds = timed(match_matrices, A, B, n_jobs=1)
    right = np.mean(order[found.partner] == np.arange(size))
    print(
        f"{A.nnz:,} arcs: {right:.1%} of the nodes in {seconds:.0f} s and {peak_megabytes():.0f} MB"
    )


def layer():
    """Each pair is 20 points and a noisy copy, scored by their Delaunay edges' lengths."""
    import pygmtools
    import torch

    rng, count, n = np.random.default_rng(0), 64, 20
    points = rng.random((count, n, 2))
    arcs, lengths = np.full((2, count, 6 * n, 2), -1), np.zeros((2, count, 6 * n))
    for side, at in itertools.product(range(2), range(count)):
        z = points[at] + 0.02 * side * rng.normal(size=(n, 2))
        edges = np.array(
            sorted({e for t in Delaunay(z).simplices for e in itertools.permutations(t, 2)})
        )
        arcs[side, at, : len(edges)] = edges
        lengths[side, at, : len(edges)] = np.linalg.norm(z[edges[:, 0]] - z[edges[:, 1]], axis=1)
    edges = torch.tensor(
        np.exp(-((lengths[0][:, :, None] - lengths[1][:, None]) ** 2) / 0.01)
    ).float()
    nodes, arcs, wrong = torch.zeros(count, n, n), torch.tensor(arcs), 1 - 2 * torch.eye(n)
    cells = (arcs[1][:, None] * n + arcs[0][:, :, None]).clamp(0, n * n - 1)
    edges *= (arcs[0][:, :, None, 0] >= 0) & (arcs[1][:, None, :, 0] >= 0)
    places = (cells[..., 0] * n * n + cells[..., 1]).flatten(1)
    K = torch.zeros(count, n**4).scatter_add(1, places, edges.flatten(1)).view(count, n * n, n * n)

    def ours():
        matched = gmatch.learned.matching_layer(
            nodes.requires_grad_(), edges.requires_grad_(), *arcs, n_jobs=1
        )
        (matched * wrong).sum().backward()
        return matched.detach()

    def theirs():
        sizes = torch.full((count,), n)
        soft = pygmtools.rrwm(K.requires_grad_(), sizes, sizes, backend="pytorch")
        (soft * wrong).sum().backward()
        return pygmtools.hungarian(soft.detach(), backend="pytorch")

    torch.set_num_threads(1)
    ours()
    for name, (matched, seconds) in ("matching_layer", timed(ours)), ("RRWM", timed(theirs)):
        x = matched.mT.flatten(1)
        score = torch.einsum("bi,bij,bj->", x, K.detach(), x) / count
        print(f"{name}: {seconds:.2f} s, mean score {score:.2f}")


def induced():
    for size in 10, 20, 25:
        pairs = [
            [nx.gnp_random_graph(size, 0.3, 2 * seed + k) for k in (0, 1)] for seed in range(3)
        ]
        gmatch.common_subgraph(*pairs[0], induced=True, method="exact")
        runs = [
            timed(gmatch.common_subgraph, *pair, induced=True, method="exact") for pair in pairs
        ]
        print(f"{size} nodes: median {np.median([seconds for _, seconds in runs]) * 1e3:.1f} ms")
        if size == 10:
            matchers = (nx.isomorphism.ISMAGS(*pair).largest_common_subgraph() for pair in pairs)
            theirs = [timed(next, each) for each in matchers]
            assert [len(found) for found, _ in theirs] == [found.size for found, _ in runs]
            print(f"ISMAGS: median {np.median([seconds for _, seconds in theirs]) * 1e3:.0f} ms")


if __name__ == "__main__":
    run_parts(__doc__, [vision, worms, qaplib, connectomes, mirrors, planted, layer, induced])
