"""Learn a distance from classes, where no edit cost tells them apart, and classify with it.

The class is the length of a ring, hidden under branches of any size.

python examples/learn_from_classes.py [PICTURE]
"""

import random
import sys

import networkx as nx
import numpy as np

import gmatch
from gmatch.learned import Classes, train

rng = random.Random(0)


def sample(count):
    rings = [rng.choice([3, 4, 5]) for _ in range(count)]
    graphs = [nx.cycle_graph(ring) for ring in rings]
    for graph in graphs:
        for node in range(len(graph), rng.randint(8, 18)):
            graph.add_edge(node, rng.randrange(node))
    return graphs, np.array(rings)


(graphs, classes), held_out, (queries, truth) = sample(90), sample(30), sample(60)
model = train(Classes(graphs, classes), validation=Classes(*held_out), loss="triplet", epochs=60)

learned = model.predict([(query, graph) for query in queries for graph in graphs])
matrices = {"edit distance": gmatch.pairwise(queries, graphs), "learned": learned.reshape(60, -1)}
for name, distances in matrices.items():
    print(f"{name}: {np.mean(classes[distances.argmin(1)] == truth):.0%} right")
if len(sys.argv) > 1:
    gmatch.plot.history(model).savefig(sys.argv[1], dpi=80)
