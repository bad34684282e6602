"""Ever better edit paths, and then every optimal one, in NetworkX's format."""

import math
import time
from collections.abc import Hashable, Iterator
from typing import Any

import networkx as nx

from gmatch.compare import match
from gmatch.costs import Costs
from gmatch.edits import list_edits
from gmatch.packing.comparison import Comparison
from gmatch.result import Match

NodePath = list[tuple[Any, Any]]
EdgePath = list[tuple[Any, Any]]
NodeMap = dict[Hashable, Hashable]

#: Two costs this close, relatively, tie.
_TOLERANCE = 1e-9


class PathSearch:
    """`timeout` covers everything, from the first solve on."""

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
        self._seconds_left = math.inf if timeout is None else timeout
        self._has_solved = False

    def best(self) -> Match | None:
        return self._solve("exact", self.G1, self.pinned, self.upper_bound)

    def paths(self, all_optimal: bool) -> Iterator[tuple[NodePath, EdgePath, float]]:
        best = None
        for method in "local", "auto", "exact":
            found = self._solve(method, self.G1, self.pinned, self.upper_bound)
            if found is not None and (best is None or found.upper_bound < best.upper_bound):
                best = found
                yield *self._path(best.mapping), best.upper_bound
            if self._seconds_left <= 0 or (found is not None and found.exact):
                break
        if all_optimal and best is not None:
            for mapping in self._other_optima(best):
                yield *self._path(mapping), best.upper_bound

    def _solve(self, method: str, G1: nx.Graph, pinned: NodeMap, most: float) -> Match | None:
        """The best map that holds these pairs, unless it costs more than `most`."""
        substitute = self.costs.node_sub
        if most < 0 or any(
            callable(substitute) and substitute(G1.nodes[u], self.G2.nodes[v]) == math.inf
            for u, v in pinned.items()
        ):
            return None
        if self._seconds_left < math.inf and not self._has_solved:  # Compiling takes no time off.
            self._has_solved = bool(match(nx.path_graph(1), nx.path_graph(2), "local"))
        start = time.monotonic()
        found = match(
            G1,
            self.G2,
            method,
            costs=self.costs,
            pinned=pinned or None,
            upper_bound=None if most == math.inf else most,
            timeout=None if self._seconds_left == math.inf else max(0.0, self._seconds_left),
        )
        self._seconds_left -= time.monotonic() - start
        return found if found.upper_bound <= most * (1 + 1e-12) else None

    def _other_optima(self, best: Match) -> Iterator[NodeMap]:
        """Lawler's partition: each other optimum first differs from a known one at some node."""
        nodes = [u for u in self.G1 if u not in self.pinned]
        most = best.upper_bound * (1 + _TOLERANCE)
        known: list[tuple[NodeMap, int]] = [(best.mapping, 0)]
        while known:
            mapping, settled = known.pop()
            for depth in range(settled, len(nodes)):
                fixed = {**self.pinned, **{u: mapping.get(u) for u in nodes[:depth]}}
                node, taken = nodes[depth], set(fixed.values()) - {None}
                for target in [*self.G2, None]:
                    if self._seconds_left <= 0:
                        return
                    if target not in taken and target != mapping.get(node):
                        other = self._complete({**fixed, node: target}, most)
                        if other is not None:
                            known.append((other, depth + 1))
                            yield other

    def _complete(self, fixed: NodeMap, most: float) -> NodeMap | None:
        """A map that costs at most `most` and agrees with `fixed`, where None means deleted."""
        deleted, rest = [u for u, v in fixed.items() if v is None], self.G1
        if deleted:
            rest = self.G1.copy()
            rest.remove_nodes_from(deleted)
            whole = Comparison.of([self.G1, rest], [], None, None, self.costs).deletion_costs()
            most -= whole[0] - whole[1]
        found = self._solve("exact", rest, {u: v for u, v in fixed.items() if v is not None}, most)
        return None if found is None else found.mapping

    def _path(self, mapping: NodeMap) -> tuple[NodePath, EdgePath]:
        comparison = Comparison.of([self.G1], [self.G2], None, None, self.costs)
        edits = list_edits(self.G1, self.G2, mapping, comparison, lists_all=True)
        listed = set(self.G2.edges)

        def as_listed(edge: Any) -> Any:
            return edge if edge is None or edge in listed else (edge[1], edge[0], *edge[2:])

        nodes: NodePath = [(u, mapping.get(u)) for u in self.G1]
        nodes += [(None, edit.target) for edit in edits if edit.kind == "node_ins"]
        edges = [(e.source, as_listed(e.target)) for e in edits if e.kind.startswith("edge")]
        return nodes, edges
