"""Learn a table of costs from classes, read it, and search with it.

A molecule's class is whether it holds sulphur. Unit costs see that as one edit among many.

python examples/learn_costs.py
"""

import random

import networkx as nx

import gmatch
from gmatch.learned import Classes, evaluate, fit_costs

rng = random.Random(0)


def sample(count, seed):
    graphs, classes = gmatch.generate.molecules(count, nodes=(6, 9), seed=seed), []
    for graph in graphs:
        atoms = rng.choices("CCNO", k=len(graph))
        atoms[rng.randrange(len(graph))] = rng.choice("SC")
        nx.set_node_attributes(graph, dict(zip(graph, atoms, strict=True)), "label")
        classes.append("S" in atoms)
    return Classes(graphs, classes, node_label="label")


known, new = sample(40, seed=0), sample(60, seed=1)
costs = fit_costs(known, rounds=5)
print("substituting:", costs.node_sub)
print("deleting:", costs.node_del)

for name, each in ("unit costs", None), ("fitted costs", costs):
    print(f"{name}: {evaluate('exact', new, others=known, costs=each).accuracy:.0%} right")

index = gmatch.Index(known.graphs, node_label="label", costs=costs)
print("proved nearest:", index.nearest(new.graphs[0], 3))
