"""Recognising a shuffled copy, for methods whose own map may fall just short of it."""

from gmatch.arrays import Ints
from gmatch.classical.allocation import ints
from gmatch.classical.answers import deadline_of, evaluate, new_node_map, store_answer
from gmatch.classical.budget import Budget, expired
from gmatch.classical.jit import allocating_step, kernel, stage
from gmatch.classical.packed import NO_BOUND, Batch, Limits, Pairs
from gmatch.classical.problem import Incumbent, Problem, new_problem, offer
from gmatch.classical.symmetry.neighbourhoods import new_neighbourhoods
from gmatch.classical.symmetry.refinement import ISOMORPHISM_WORK, guess_isomorphism


@kernel
def adopt_isomorphisms(batch: Batch, pairs: Pairs, suspects: Ints, limits: Limits) -> None:
    """Answer 0 for those of the suspects, pairs of equal size, that prove to be isomorphic."""
    for pair in suspects:
        first, second = pairs.first[pair], pairs.second[pair]
        budget = Budget(limits.clock, deadline_of(limits), ints(1, 0))
        problem, flipped = new_problem(batch, first, second, budget)
        if expired(budget):
            continue
        neighbourhoods = new_neighbourhoods(batch, problem, flipped, budget)
        image = guess_isomorphism(
            neighbourhoods.rows, neighbourhoods.columns, budget, ISOMORPHISM_WORK
        )
        node_map = new_node_map(len(image))
        for node in range(len(image)):
            node_map.partner[node] = image[node]
        if len(image) > 0 and evaluate(batch, first, second, node_map)[1] == 0:
            store_answer(batch, pairs, pair, node_map, NO_BOUND)


@stage
@allocating_step
def offer_isomorphism(
    batch: Batch, problem: Problem, flipped: bool, best: Incumbent, budget: Budget
) -> None:
    """For graphs of equal size."""
    neighbourhoods = new_neighbourhoods(batch, problem, flipped, budget)
    until = budget.spent[0] + ISOMORPHISM_WORK
    image = guess_isomorphism(neighbourhoods.rows, neighbourhoods.columns, budget, until)
    if len(image) > 0:
        offer(problem, image, best)
