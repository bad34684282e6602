import functools

import gmatch
from tests.graphs import LABELS


@functools.cache
def library():
    """Families of alike molecules, each with its position as its name, and three queries."""
    parents = gmatch.generate.molecules(100, (8, 14))
    graphs = gmatch.generate.edited_copies(parents * 8, edits=2, **LABELS)
    for position, graph in enumerate(graphs):
        graph.name = f"m{position}"
    return graphs, parents[:3]


def scan(query, graphs, **options):
    distances = gmatch.pairwise([query], graphs, method="exact", **options)[0]
    return sorted(enumerate(distances.tolist()), key=lambda item: (round(item[1], 9), item[0]))
