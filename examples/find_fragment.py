"""Find the graphs that contain a fragment, or would after one edit."""

from collections import Counter

import networkx as nx

import gmatch

graphs = gmatch.generate.molecules(2000, nodes=(12, 20))
fragment = nx.ego_graph(graphs[42], 0, radius=4)

index = gmatch.Index(graphs, node_label="label", edge_label="label", **gmatch.presets.CONTAINMENT)
found = index.within(fragment, radius=1)
print(f"a fragment of {len(fragment)} nodes from graph 42")
print("graphs by the edits needed:", dict(Counter(distance for _, distance in found)))
print("graph 42 is among them:", (42, 0) in found)
