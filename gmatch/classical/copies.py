"""Recognising a shuffled copy, for methods whose own map may fall just short of it."""

from gmatch.classical.answers import deadline_of, evaluate, new_node_map, record
from gmatch.classical.budget import Budget, expired
from gmatch.classical.jit import Ints, ints, kernel
from gmatch.classical.likeness import new_likeness
from gmatch.classical.packed import NO_BOUND, Batch, Limits, Pairs
from gmatch.classical.problem import new_problem
from gmatch.classical.symmetry import ISOMORPHISM_WORK, guess_isomorphism


@kernel
def adopt_isomorphisms(batch: Batch, pairs: Pairs, suspects: Ints, limits: Limits) -> None:
    """Answer 0 for those of the suspects, pairs of equal size, that prove to be isomorphic."""
    for pair in suspects:
        first, second = pairs.first[pair], pairs.second[pair]
        budget = Budget(limits.clock, deadline_of(limits), ints(1, 0))
        problem, flipped = new_problem(batch, first, second, budget)
        if expired(budget):
            continue
        likeness = new_likeness(batch, problem, flipped, budget)
        image = guess_isomorphism(likeness.rows, likeness.columns, budget, ISOMORPHISM_WORK)
        node_map = new_node_map(len(image))
        for node in range(len(image)):
            node_map.partner[node] = image[node]
        if len(image) > 0 and evaluate(batch, first, second, node_map)[1] == 0:
            record(batch, pairs, pair, node_map, NO_BOUND)
