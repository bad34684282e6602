"""Twins: nodes that can be swapped without changing the graph, as a star's leaves can."""

from gmatch.classical.jit import Ints, allocating_step, ints, step
from gmatch.classical.problem import Side, degree


@step
def _are_twins(side: Side, u: int, v: int) -> bool:
    if side.node_class[u] != side.node_class[v] or degree(side, u) != degree(side, v):
        return False
    for arc in range(side.arc_start[u], side.arc_start[u + 1]):
        other = side.neighbour[arc]
        if side.between[v, u if other == v else other] != side.arc_class[arc]:
            return False
    return True


@allocating_step
def twin_rings(side: Side) -> Ints:
    """Each node's next twin. Following these goes round all its twins and back to it."""
    size = len(side.node_class)
    following = ints(size, -1)
    for node in range(size):
        following[node] = node
        if degree(side, node) == 0:
            candidates = node
            first = 0
        else:  # A twin is the first neighbour itself, or lies next to it.
            hub = side.neighbour[side.arc_start[node]]
            candidates = degree(side, hub) + 1
            first = side.arc_start[hub]
        for position in range(candidates):
            if degree(side, node) == 0:
                other = node - 1 - position
            else:
                other = side.neighbour[first + position] if position < candidates - 1 else hub
            if other < node and _are_twins(side, node, other):
                following[node], following[other] = following[other], node
                break
    return following
