"""Compare two molecules, label pairs of them, train a model on the labels, and ask it."""

import gmatch

LABELS = {"node_label": "label", "edge_label": "label"}

graphs = gmatch.generate.molecules(150, nodes=(6, 12))
training, test = (
    [graphs[i] for i in side] for side in gmatch.split_graphs(graphs, (0.9, 0.1), **LABELS)
)
first, second = test[:2]

print("bipartite:", gmatch.ged(first, second, method="bipartite", **LABELS))
print("exact:", gmatch.match(first, second, method="exact", **LABELS))

labels = gmatch.label_pairs(training, n_pairs=3000, **LABELS)
print(f"labelled {len(labels)} pairs, {labels.exact.mean():.0%} of them proved")

model = gmatch.learned.train(labels, epochs=8)
print(f"learned: {gmatch.ged(first, second, method='learned', model=model):.2f}")
