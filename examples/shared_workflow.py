"""Find the hand-overs that two workflows share, by their count and by the cases that take them."""

import networkx as nx

import gmatch

before, after = nx.DiGraph(), nx.DiGraph()
before.add_weighted_edges_from(
    [("order", "check", 90), ("check", "pack", 80), ("pack", "ship", 80), ("ship", "bill", 9)]
)
after.add_weighted_edges_from(
    [("order", "check", 95), ("check", "pay", 85), ("pack", "ship", 70), ("ship", "bill", 5)]
)

for options in {}, {"connected": True}, {"connected": True, "weight": "weight"}:
    core = gmatch.common_subgraph(before, after, node_label=gmatch.ID, **options)
    print(f"{options}: size {core.size:g}, {', '.join(f'{u} > {v}' for u, v in core.edges)}")
