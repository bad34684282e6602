"""Recover a graph from noisy copies of it, as their generalised median."""

import random

import gmatch

named = {"node_label": "label", "edge_label": "label"}
[truth], rng = gmatch.generate.molecules(1, nodes=16), random.Random(0)

copies = [truth.copy() for _ in range(12)]
for copy in copies:
    copy.remove_edge(*rng.choice(list(copy.edges)))
    copy.add_edge(*rng.sample(list(copy), 2), label=1)
    copy.nodes[rng.choice(list(copy))]["label"] = "unknown"

for name, generalised in ("set median", False), ("generalised median", True):
    found = gmatch.median(copies, generalised=generalised, **named)
    print(f"{name}: {gmatch.ged(found, truth, **named):g} edits from the truth")
