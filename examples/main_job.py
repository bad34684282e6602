"""Compare two molecules, label pairs of a collection, and search it."""

import gmatch

LABELS = {"node_label": "label", "edge_label": "label"}

graphs = gmatch.generate.molecules(150, nodes=(6, 12))
first, second = graphs[:2]

print("exact:", gmatch.match(first, second, method="exact", **LABELS))
print("bipartite:", gmatch.ged(first, second, method="bipartite", **LABELS))

labels = gmatch.label_pairs(graphs, n_pairs=3000, **LABELS)
print(f"labelled {len(labels)} pairs, {labels.exact.mean():.0%} of them proved")

for position, distance in gmatch.Index(graphs, **LABELS).nearest(first, 3):
    print(f"near graph 0: graph {position}, at {distance:g}")
