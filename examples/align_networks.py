"""Recover who is who in a network whose copy has lost its names and some of its edges.

python examples/align_networks.py [PICTURE]
"""

import random
import sys

import networkx as nx

import gmatch

rng = random.Random(0)
network = nx.powerlaw_cluster_graph(2500, 3, 0.3, seed=0)
secret = dict(zip(network, rng.sample(range(len(network)), len(network)), strict=True))
copy = nx.empty_graph(len(network))
copy.add_edges_from((secret[u], secret[v]) for u, v in network.edges if rng.random() > 0.08)

found = gmatch.match(network, copy, method="align")
right = sum(secret[u] == v for u, v in found.mapping.items())
print(f"{right / len(network):.1%} of the nodes recovered;", str(found).splitlines()[0])

if len(sys.argv) > 1:  # The whole would be a hairball, so draw the surroundings of one node.
    nearby = list(nx.bfs_tree(network, 2000, depth_limit=2))[:22]
    pins = {u: found.mapping[u] for u in nearby}
    parts = network.subgraph(pins).copy(), copy.subgraph(pins.values()).copy()
    gmatch.plot.match(*parts, gmatch.match(*parts, pinned=pins)).savefig(sys.argv[1], dpi=80)
