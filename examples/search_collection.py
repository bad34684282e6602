"""Index a collection once, find a molecule's neighbours, and see how the nearest one differs."""

import tempfile
from pathlib import Path

import gmatch

LABELS = {"node_label": "label", "edge_label": "label"}

collection = gmatch.generate.molecules(5000, nodes=(12, 24))
[query] = gmatch.generate.edited_copies([collection[42]], edits=3, **LABELS)

with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
    # For a file of molecules: gmatch.Index.from_file("library.smi", **LABELS)
    gmatch.Index(collection, **LABELS).save(Path(folder, "library.gmi"))
    index = gmatch.Index.load(Path(folder, "library.gmi"))

    print("within 5 edits:", index.within(query, 5))
    nearest = index.nearest(query, 3, timeout=1)
    print("nearest three:", nearest)
    quick = index.nearest(query, 3, shortlist=100)
    print("from a shortlist:", list(quick), "proved" if quick.complete else "not proved")
    print("duplicates:", index.pairs_within(0))

position, _ = nearest[0]
print(gmatch.match(query, collection[position], **LABELS))
