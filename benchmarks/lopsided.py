"""Large pairs in which most node pairs do not matter: pins, patterns and syntax trees."""

import ast
import random
import sysconfig
import time
from pathlib import Path

import networkx as nx

import gmatch
from benchmarks.planted import FAMILIES, planted_map
from benchmarks.running import parser, run_parts
from benchmarks.suites.ged import (
    hard_costs,
)
from benchmarks.suites.matching import networks


def timed(title, g, h, method, **options):
    start = time.perf_counter()
    found = gmatch.match(g, h, method, n_jobs=1, **options)
    seconds = time.perf_counter() - start
    print(f"{title}: {found.lower_bound:g} to {found.upper_bound:g} in {seconds:.2f} s", flush=True)
    return found


def pins():
    for family in "sparse", "3-regular", "tree", "grid":
        g, h, _, truth = planted_map(family, 3000, 0)
        pinned = dict(random.Random(0).sample(sorted(truth.items()), len(g) - 100))
        for method in "exact", "auto":
            timed(f"{method}, {family}, 100 of {len(g):,} not pinned", g, h, method, pinned=pinned)


def pattern_in(graph, rng, edits):
    """15 connected nodes of the graph, with some edges added."""
    nodes = [rng.choice(sorted(max(nx.connected_components(graph), key=len)))]
    while len(nodes) < 15:
        nodes.append(rng.choice(sorted(nx.node_boundary(graph, nodes))))
    pattern = nx.convert_node_labels_to_integers(graph.subgraph(nodes))
    pattern.add_edges_from(rng.sample(sorted(nx.non_edges(pattern)), edits))
    return pattern


def patterns():
    for family in "sparse", "tree", "grid":
        graph, rng = FAMILIES[family](20_000, 0), random.Random(0)
        for labels, edits in (1, 0), (8, 0), (8, 2):
            nx.set_node_attributes(graph, {node: rng.randrange(labels) for node in graph}, "label")
            title = f"15 nodes and {edits} more edges in {family} of 20,000 with {labels} labels"
            pattern = pattern_in(graph, rng, edits)
            timed(title, pattern, graph, "exact", node_label="label", timeout=20)


def douban(folder):
    g, h, truth = networks(folder, "douban")
    costs = gmatch.Costs(lambda a, b: "" != a["label"] != b["label"] != "")
    print(f"douban, the true map: {gmatch.match_from(g, h, truth, costs=costs).upper_bound:g}")
    for method in "align", "auto":
        timed(f"{method}, douban", g, h, method, costs=costs)


def syntax_tree(path):
    tree, stack = nx.DiGraph(), [(None, ast.parse(path.read_bytes()))]
    while stack:
        parent, node = stack.pop()
        texts = (getattr(node, name, None) for name in ("name", "id", "attr", "arg", "value"))
        text = next((str(each) for each in texts if isinstance(each, str | int | float)), "")
        tree.add_node(number := len(tree), label=(type(node).__name__, text[:40]))
        tree.add_edges_from([(parent, number)] * (parent is not None))
        children = ast.iter_child_nodes(node)
        stack += [(number, each) for each in children if not isinstance(each, ast.expr_context)]
    return tree


def module_pairs(library):
    """The first four modules, by name, that differ and have 1,300 to 4,100 nodes."""
    count = 0
    for old in sorted(library.glob("[a-z]*.py")):
        if (new := Path(sysconfig.get_path("stdlib"), old.name)).exists() and count < 4:
            g, h = syntax_tree(old), syntax_tree(new)
            if len(g) != len(h) and 1300 <= min(len(g), len(h)) <= max(len(g), len(h)) <= 4100:
                count += 1
                yield old.name, g, h


def modules(library):
    if library is None:
        print("modules: give --library to compare its syntax trees with this Python's")
        return
    costs = gmatch.Costs(**hard_costs("ast"))
    for name, g, h in module_pairs(library):
        timed(f"auto, {name}, {len(g):,} and {len(h):,} nodes", g, h, "auto", costs=costs)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--library", type=Path, help="another Python's standard library")
    run_parts(__doc__, [pins, patterns, douban, modules], arguments)
