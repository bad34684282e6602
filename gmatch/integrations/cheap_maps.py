"""Listing every node map up to a cost, where the solvers give only one."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from gmatch.arrays import Floats, Ints
from gmatch.classical.packed import Graphs
from gmatch.packing.comparison import Comparison

#: The positions of the first nodes' images. The second graph's size stands for a deletion.
Images = tuple[int, ...]

#: With so few nodes left to place, trying them all is quicker than asking the solver.
_MOST_TRIED_BLINDLY = 5
#: Of a difference of two sums, relative to the sums.
ROUNDING = 1e-13


class _Branch(NamedTuple):
    images: Images
    spent: float
    #: The second graph's unused nodes, and last its size.
    free: Ints
    #: The cost of each unplaced node on each free one, with their edges to the placed nodes.
    #: The last row holds the insertions, and the last column the deletions.
    costs: Floats
    #: A whole map that was cheap enough, and perhaps begins with `images`.
    witness: Images


class CheapMaps:
    """A depth-first search that places the first graph's nodes in their order."""

    def __init__(self, comparison: Comparison, most: float, pinned: Mapping[int, int]) -> None:
        tables = comparison.tables
        left, right = comparison.left.arrays, comparison.right.arrays
        self._most, self._pinned = most, pinned
        self._ours, self._theirs = _bundle_classes(left), _bundle_classes(right)
        self._size = len(left.node_class)
        classes = np.append(left.node_class, 0), np.append(right.node_class, 0)
        self._node_costs = tables.nodes.cost[np.ix_(*classes)]
        self._bundle_costs = costs = tables.bundles.cost
        self._cheapest = [each.min() if len(each) else 0 for each in (costs[1:, 0], costs[0, 1:])]

    def search(
        self,
        known: Images,
        complete: Callable[[Images], Images | None],
        is_late: Callable[[], bool],
    ) -> Iterator[Images]:
        """`complete` finds a cheap map that begins as given, or None if there is none."""
        root = _Branch((), 0.0, np.arange(len(self._theirs)), self._node_costs, known)
        open_branches = [iter([root])]
        while open_branches and not is_late():
            branch = next(open_branches[-1], None)
            if branch is None:
                open_branches.pop()
            elif (depth := len(branch.images)) == self._size:
                if branch.spent + self._insertions(branch) <= self._most:
                    yield branch.images
            elif branch.witness[:depth] == branch.images or depth == self._size - 1:
                open_branches.append(self._children(branch))
            elif branch.spent + self._bound(branch) <= self._most:
                if self._size - depth <= _MOST_TRIED_BLINDLY:
                    open_branches.append(self._children(branch))
                elif (witness := complete(branch.images)) is not None:
                    open_branches.append(self._children(branch._replace(witness=witness)))

    def _children(self, branch: _Branch) -> Iterator[_Branch]:
        node, last = len(branch.images), len(branch.free) - 1
        pin, arcs = self._pinned.get(node), self._ours[node, node + 1 :, None]
        for column, image in enumerate(branch.free.tolist()):
            spent = branch.spent + branch.costs[0, column]
            is_allowed = image not in self._pinned.values() if pin is None else image == pin
            if is_allowed and spent <= self._most:
                kept = [other for other in range(last + 1) if other != column or other == last]
                free = branch.free[kept]
                costs = branch.costs[1:, kept] + self._bundle_costs[arcs, self._theirs[image, free]]
                yield _Branch((*branch.images, image), spent, free, costs, branch.witness)

    def _insertions(self, branch: _Branch) -> float:
        arcs = self._theirs[branch.free[:, None], branch.free]
        return branch.costs.sum() + self._bundle_costs[0, arcs].sum() / 2

    def _bound(self, branch: _Branch) -> float:
        """One assignment, in which each end of a surplus edge pays half of the cheapest."""
        from scipy.optimize import linear_sum_assignment  # Slow to import, and seldom needed.

        depth, free = len(branch.images), branch.free
        ours, theirs = self._ours[depth:, depth:], self._theirs[free[:, None], free]
        surplus = (ours > 0).sum(1)[:, None] - (theirs > 0).sum(1)
        deletion, insertion = self._cheapest
        costs = branch.costs + np.maximum(surplus * deletion, -surplus * insertion) / 2
        gains = np.maximum(costs[:-1, -1:] + costs[-1:, :-1] - costs[:-1, :-1], 0)
        whole = costs[:, -1].sum() + costs[-1].sum()
        return whole * (1 - ROUNDING) - gains[linear_sum_assignment(gains, maximize=True)].sum()


def _bundle_classes(graph: Graphs) -> Ints:
    """The adjacency matrix, with one more node that has no edges."""
    size = len(graph.node_class)
    classes = np.zeros((size + 1, size + 1), np.int64)
    classes[np.repeat(np.arange(size), np.diff(graph.arc_start)), graph.neighbour] = graph.arc_class
    return classes
