"""Find a molecule's neighbours in a collection, and see how the nearest one differs."""

import gmatch

LABELS = {"node_label": "label", "edge_label": "label"}

collection = gmatch.generate.molecules(5000, nodes=(12, 24))
index = gmatch.Index(collection, **LABELS)
[query] = gmatch.generate.edited_copies([collection[42]], edits=3, **LABELS)

print("within 5 edits:", index.within(query, 5))
nearest = index.nearest(query, 3, timeout=1)
print("nearest three:", nearest)

position, _ = nearest[0]
print(gmatch.match(query, collection[position], **LABELS))
