"""Score predicted causal graphs against the true one, with a reversed arc as one error."""

from collections import Counter

import networkx as nx

import gmatch

truth = nx.DiGraph([("rain", "wet"), ("sprinkler", "wet"), ("wet", "slip")])
predictions = [
    nx.DiGraph([("rain", "wet"), ("sprinkler", "wet"), ("slip", "wet")]),
    nx.DiGraph([("rain", "wet"), ("hose", "wet"), ("wet", "slip"), ("rain", "slip")]),
    truth.copy(),
]
near_synonyms = gmatch.CostTable({("hose", "sprinkler"): 0.25}, default=2)
options = {"node_label": gmatch.ID, "costs": gmatch.Costs(node_sub=near_synonyms, edge_rev=1)}

matches = gmatch.match_pairs(predictions, [truth] * len(predictions), **options)
print("distances:", [found.distance for found in matches])
print("errors:", dict(Counter(edit.kind for found in matches for edit in found.edits)))
print(matches[1])

best, next_best = gmatch.best_matches(predictions[1], truth, 2, **options)
print(f"the next best map costs {next_best.distance - best.distance:g} more")
