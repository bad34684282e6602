"""Make the shipped model again, from gmatch's own generators and solvers alone.

    python scripts/train_shipped_model.py [--out FILE] [--checkpoint FILE]

Every random choice is seeded, and it runs on one thread, in about half an hour.
"""

import argparse
import random
from pathlib import Path

import networkx as nx
import torch

import gmatch
from gmatch import Costs, Distance, generate
from gmatch.learned import train
from gmatch.learned.loading import SHIPPED_PATH

PAIRS_PER_SET = 48
#: Graph sizes, and the share of the sets that each gets.
SIZES = {(3, 8): 6, (6, 11): 30, (10, 16): 14, (15, 22): 17, (21, 30): 22, (29, 40): 8, (40, 56): 3}
VALENCE = {"C": 4, "N": 3, "O": 2, "S": 2, "F": 1, "Cl": 1}


def molecules(count, nodes, rng):
    return generate.molecules(count, nodes, seed=rng.getrandbits(32))


def molecules_with_hydrogen(count, nodes, rng):
    graphs = molecules(count, [max(1, size // 2) for size in nodes], rng)
    for graph in graphs:
        for node, atom in list(graph.nodes(data="label")):
            for _ in range(VALENCE[atom] - graph.degree(node, weight="label")):
                graph.add_node(len(graph), label="H")
                graph.add_edge(node, len(graph) - 1, label=1)
    return graphs


def alphabets(rng):
    sizes = {"node_labels": rng.choice([1, 2, 4, 12]), "edge_labels": rng.choice([1, 2, 4])}
    return {**sizes, "seed": rng.getrandbits(32)}


def trees(count, nodes, rng):
    return generate.trees(count, nodes, **alphabets(rng))


def programs(count, nodes, rng):
    graphs = generate.control_flow(count, nodes, seed=rng.getrandbits(32))
    return graphs if rng.random() < 0.5 else [nx.Graph(graph) for graph in graphs]


def preferential(count, nodes, rng):
    per_node = rng.choice([1, 1, 2] if nodes[1] <= 30 else [1])
    return generate.preferential_attachment(count, nodes, edges_per_node=per_node, **alphabets(rng))


def random_graphs(count, nodes, rng):
    degree = rng.choice([1.5, 2.2, 3, 4, 7] if nodes[1] <= 22 else [1.5, 2.2, 3])
    shape = {"mean_degree": degree, "directed": rng.random() < 0.2}
    return generate.random_graphs(count, nodes, **shape, **alphabets(rng))


FAMILIES = {
    molecules: 50,
    molecules_with_hydrogen: 10,
    trees: 8,
    programs: 10,
    preferential: 9,
    random_graphs: 13,
}


def random_costs(rng):
    """Unit costs, costs that weigh nodes against edges, any constants, or measured ones."""
    kind = rng.random()
    if kind < 0.5:
        return Costs()
    if kind < 0.78:
        node = rng.choice([0.5, 1, 2, 3, 4, 8])
        return Costs(node * rng.choice([1, 2, 2]), node, node, rng.choice([0.5, 1, 1, 2]), 1, 1)
    if kind < 0.92:
        return Costs(*(rng.choice([0.25, 0.5, 1, 1, 2, 3, 5]) for _ in range(6)))
    node_sub = Distance("xy", scale=rng.choice([0.5, 1, 3]))
    edge_sub = Distance("length", scale=2)
    return Costs(
        *rng.choice([(node_sub, 1, 1, 1), (1, 1, 1, edge_sub), (node_sub, 1, 1, edge_sub)])
    )


def labelled_set(seed):
    """Pairs of one family, size and costs: some unrelated, some edited copies."""
    rng = random.Random(seed)
    [family], [nodes] = (rng.choices(list(t), list(t.values())) for t in (FAMILIES, SIZES))
    graphs = family(2 * PAIRS_PER_SET, nodes, rng)
    for graph in graphs:
        for attributes in graph.nodes.values():
            attributes["xy"] = rng.random(), rng.random()
        for attributes in graph.edges.values():
            attributes["length"] = rng.random()
    named = {
        "node_label": "label" if rng.random() < 0.82 else None,
        "edge_label": "label" if rng.random() < 0.65 else None,
    }
    near = PAIRS_PER_SET // 6
    edits = 0, nodes[1] // 2
    copies = generate.edited_copies(graphs[:near], edits, seed=rng.getrandbits(32), **named)
    graphs[PAIRS_PER_SET : PAIRS_PER_SET + near] = copies
    # Shuffled, so that node order says nothing of the labelled maps.
    graphs = generate.edited_copies(graphs, 0, seed=rng.getrandbits(32))
    pairs = [(row, PAIRS_PER_SET + row) for row in range(PAIRS_PER_SET)]
    options = {"method": "local", "effort": 4, "n_jobs": 1, "progress": False, **named}
    return gmatch.label_pairs(graphs, pairs, costs=random_costs(rng), **options)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=SHIPPED_PATH)
    parser.add_argument("--checkpoint", type=Path, help="a file to resume from")
    parser.add_argument("--sets", type=int, default=400)
    parser.add_argument("--epochs", type=int, default=3)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    sets = [labelled_set(seed) for seed in range(arguments.sets)]
    proved = sum(labels.exact.sum() for labels in sets) / sum(map(len, sets))
    print(f"{sum(map(len, sets)):,} pairs, {proved:.0%} proved", flush=True)
    options = {"epochs": arguments.epochs, "checkpoint": arguments.checkpoint, "device": "cpu"}
    train(sets, matcher="belief", **options).save(arguments.out)


if __name__ == "__main__":
    main()
