"""Ever better edit paths, and then every optimal one, in NetworkX's format."""

import math
import time
from collections.abc import Hashable, Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from gmatch.checks import check_directions
from gmatch.classical.answers import THRESHOLD_TOLERANCE
from gmatch.classical.engine import solve_by_search
from gmatch.costs import Costs
from gmatch.edits import list_edits, mapping_of
from gmatch.integrations.cheap_maps import ROUNDING, CheapMaps, Images
from gmatch.packing.comparison import Comparison, node_positions
from gmatch.solving.answers import Need, is_beyond
from gmatch.solving.methods import method_for
from gmatch.solving.options import Options
from gmatch.solving.solver import Solver

NodePath = list[tuple[Any, Any]]
EdgePath = list[tuple[Any, Any]]
NodeMap = dict[Hashable, Hashable]


class Found(NamedTuple):
    mapping: NodeMap
    cost: float
    exact: bool


class PathSearch:
    """As in NetworkX, `timeout` is clock time from now, whatever it is spent on."""

    def __init__(
        self,
        G1: nx.Graph,
        G2: nx.Graph,
        costs: Costs,
        pinned: NodeMap,
        upper_bound: float | None,
        timeout: float | None,
    ) -> None:
        self.G1, self.G2, self.costs, self.pinned = G1, G2, costs, pinned
        self.upper_bound = math.inf if upper_bound is None else upper_bound
        self._deadline = math.inf
        if timeout is not None:
            solve_by_search.prepare(with_stages=True)  # Compiling takes no time off.
            self._deadline = time.monotonic() + timeout

    def check(self, with_costs: bool) -> None:
        """Raise what a search would, of the graphs' kinds and sizes, and perhaps of the costs."""
        check_directions({self.G1.is_directed(), self.G2.is_directed()})
        method_for(Options(method="exact")).check_size(len(self.G1), len(self.G2))
        if with_costs:
            _ = self._comparison.tables

    def best(self) -> Found | None:
        return self._solve("exact", self.G1, self.pinned, self.upper_bound)

    def improvements(self) -> Iterator[Found]:
        """A quick answer, a better one within about a second, and then the proved one."""
        least = math.inf
        for method in "local", "auto", "exact":
            found = self._solve(method, self.G1, self.pinned, self.upper_bound)
            if found is not None and is_beyond(least, found.cost):
                least = found.cost
                yield found
            if self._is_late() or (found is not None and found.exact):
                return

    def ties(self, best: Found) -> Iterator[NodeMap]:
        """The other maps that cost as little as `best`."""
        most = best.cost * (1 + THRESHOLD_TOLERANCE)
        pinned = dict(node_positions(self.G1, self.G2, self.pinned, "pinned").tolist())
        known, maps = self._as_images(best.mapping), CheapMaps(self._comparison, most, pinned)
        for images in maps.search(known, partial(self._complete, most), self._is_late):
            if images != known:
                yield self._as_mapping(images)

    def path(self, mapping: NodeMap) -> tuple[NodePath, EdgePath]:
        images = np.array(self._as_images(mapping), np.int64)
        images[images == len(self.G2)] = -1
        edits = list_edits([self.G1, self.G2], self._comparison, (0, 0), images, lists_all=True)
        listed = set(self.G2.edges)

        def as_listed(edge: Any) -> Any:
            return edge if edge is None or edge in listed else (edge[1], edge[0], *edge[2:])

        nodes: NodePath = [*self.pinned.items()]
        nodes += [(u, mapping.get(u)) for u in self.G1 if u not in self.pinned]
        nodes += [(None, edit.target) for edit in edits if edit.kind == "node_ins"]
        edges = [(e.source, as_listed(e.target)) for e in edits if e.kind.startswith("edge")]
        return nodes, edges

    @cached_property
    def _comparison(self) -> Comparison:
        return Comparison.of([self.G1], [self.G2], None, None, self.costs)

    def _is_late(self) -> bool:
        return time.monotonic() > self._deadline

    def _solve(self, method: str, G1: nx.Graph, pinned: NodeMap, most: float) -> Found | None:
        """The best map that holds these pairs, unless it costs more than `most`."""
        substitute = self.costs.node_sub
        if most < 0 or any(
            callable(substitute) and substitute(G1.nodes[u], self.G2.nodes[v]) == math.inf
            for u, v in pinned.items()
        ):
            return None
        seconds = max(0.0, self._deadline - time.monotonic())
        timeout, threshold = (None if limit == math.inf else limit for limit in (seconds, most))
        options = Options(method=method, costs=self.costs, timeout=timeout, upper_bound=threshold)
        # Not through `match`, whose list of edits would be a third of a small pair's time.
        solver = Solver.of([G1], [self.G2], options, Need.ALL, pinned or None)
        answers = solver.solve_only_pair()
        cost, mapping = float(answers.upper[0]), mapping_of(G1, self.G2, answers.maps)
        return None if is_beyond(cost, most) else Found(mapping, cost, answers.lower[0] == cost)

    def _complete(self, most: float, images: Images) -> Images | None:
        """A map that begins with `images` and costs at most `most`, or a rounding error more."""
        kept, rest = self._as_mapping(images), self.G1
        if deleted := [u for u in list(self.G1)[: len(images)] if u not in kept]:
            rest = nx.restricted_view(self.G1, deleted, [])
            whole, left = Comparison.of(
                [self.G1, rest], [], None, None, self.costs
            ).deletion_costs()
            most += whole * ROUNDING - (whole - left)
        found = self._solve("exact", rest, {**self.pinned, **kept}, most)
        return None if found is None else self._as_images(found.mapping)

    def _as_images(self, mapping: NodeMap) -> Images:
        position = {v: j for j, v in enumerate([*self.G2, None])}
        return tuple(position[mapping.get(u)] for u in self.G1)

    def _as_mapping(self, images: Images) -> NodeMap:
        targets = list(self.G2)
        return {u: targets[j] for u, j in zip(self.G1, images, strict=False) if j < len(targets)}
