"""Range and nearest-neighbour queries, by filters that grow dearer as candidates grow fewer."""

import warnings
from collections.abc import Iterable
from dataclasses import replace

import networkx as nx
import numpy as np

from gmatch.arrays import Ints
from gmatch.checks import as_graph, check_count, check_directions, check_non_negative, graph_list
from gmatch.cores import thread_count
from gmatch.costs import Costs, costs_or_default
from gmatch.labels import Label, check_attribute_exists
from gmatch.packing.comparison import Comparison
from gmatch.packing.graphs import all_attributes, pack
from gmatch.packing.pricing import Pricing
from gmatch.search.buckets import counting_bounds, split_into_buckets
from gmatch.solving.answers import Need, is_beyond
from gmatch.solving.methods import method_for
from gmatch.solving.options import Options
from gmatch.solving.solver import Solver

#: A search for the nearest graphs widens its radius by at least this factor each time.
_LEAST_WIDENING = 1.1


class Neighbors(list[tuple[int, float]]):
    """A list of `(position, distance)`, nearest first, then by position. Each distance is proved.

    Args:
        found: The items of the list.
        undecided: The positions of the graphs that may belong here, but whose distance a timeout
            or too wide a range of costs left unproved. It is kept as an attribute, a list.
    """

    def __init__(
        self, found: Iterable[tuple[int, float]] = (), undecided: Iterable[int] = ()
    ) -> None:
        super().__init__(found)
        self.undecided = list(undecided)

    def __repr__(self) -> str:
        return f"Neighbors({super().__repr__()}, undecided={self.undecided})"


class Index:
    """Exact search in a collection, by the distance from a query to each graph.

    Args:
        graphs: The collection. It is read once, here, and `len(index)` is its size.
        node_label, edge_label, costs: As in `ged`.
        n_jobs: As in `pairwise`.

    Raises:
        TypeError, ValueError: As in `ged`, for the method "exact".

    Example:
        >>> index = Index([nx.path_graph(4), nx.cycle_graph(4), nx.complete_graph(5)])
        >>> index.within(nx.path_graph(4), 1)
        Neighbors([(0, 0.0), (1, 1.0)], undecided=[])
        >>> index.nearest(nx.complete_graph(4))
        Neighbors([(1, 2.0)], undecided=[])
    """

    def __init__(
        self,
        graphs: Iterable[nx.Graph],
        *,
        node_label: Label = None,
        edge_label: Label = None,
        costs: Costs | None = None,
        n_jobs: int | None = None,
    ) -> None:
        graphs = graph_list(graphs)
        self._threads, self._costs = thread_count(n_jobs), costs_or_default(costs)
        self._largest = max(map(len, graphs), default=0)
        method_for(Options(method="exact")).check_size(self._largest, self._largest)
        packed = Comparison.of(graphs, graphs, node_label, edge_label, self._costs).left.detached()
        self._pricings = packed.node_kinds.pricing, packed.edge_kinds.pricing
        self._directions = {graph.is_directed() for graph in graphs}
        self._buckets = list(split_into_buckets(packed, self._costs, np.arange(len(graphs))))

    def __len__(self) -> int:
        return sum(len(bucket.positions) for bucket in self._buckets)

    def within(self, query: nx.Graph, radius: float, *, timeout: float | None = None) -> Neighbors:
        """Find every graph that is at most `radius` away.

        Args:
            query: A NetworkX graph.
            radius: The greatest distance to accept. Time grows steeply with it.
            timeout: Seconds for each search of a candidate.

        Returns:
            The `Neighbors`. They are complete if none is `undecided`.

        Raises:
            TypeError: The query is no graph, or an option is no number.
            ValueError: The query is too large, differs from the collection in direction, or has
                an invalid label or cost. An option is negative.

        Warns:
            UserWarning: Nothing in the query has the attribute that holds the labels.
        """
        check_non_negative(radius, "radius")
        search = _Search(self, query, timeout)
        search.settle(radius)
        return search.neighbors(radius, len(self))

    def nearest(self, query: nx.Graph, k: int = 1, *, timeout: float | None = None) -> Neighbors:
        """Find the `k` nearest graphs.

        Args:
            query, timeout: As in `Index.within`.
            k: How many. Of graphs that tie for the last place, the earlier ones are taken.

        Returns:
            The `Neighbors`: fewer than `k` only if the collection is smaller, or if some are
            `undecided`.

        Raises:
            TypeError, ValueError: As in `Index.within`.

        Warns:
            UserWarning: As in `Index.within`.
        """
        check_count(k, "k")
        search = _Search(self, query, timeout)
        k = min(k, len(self))
        if k == 0:
            return Neighbors()
        # Ruling a graph out is far cheaper at a small radius, so start small and never overshoot.
        radius, reached = 0.0, np.inf
        while radius < reached:
            least = float(np.partition(search.lower, k - 1)[k - 1])
            radius = min(reached, max(least, _LEAST_WIDENING * radius, search.least_open_bound()))
            search.settle(radius)
            reached = float(np.partition(search.upper, k - 1)[k - 1])
        return search.neighbors(reached, k)


class _Search:
    """What is known so far of one query's distance to every graph."""

    def __init__(self, index: Index, query: nx.Graph, timeout: float | None) -> None:
        query = as_graph(query, "query", True in index._directions)
        check_directions({query.is_directed(), *index._directions})
        self._options = Options(method="exact", timeout=timeout)
        method_for(self._options).check_size(len(query), index._largest)
        for pricing in index._pricings:
            _warn_if_unlabelled(query, pricing)
        packed = pack([query], *index._pricings)
        self._threads = index._threads
        prices = Comparison(packed, index._buckets[0].packed, index._costs).prices
        self._buckets = [
            (b, Comparison(packed, b.packed, index._costs, prices=prices)) for b in index._buckets
        ]
        self.lower = np.concatenate([counting_bounds(*each) for each in self._buckets])
        self.upper = np.full(len(self.lower), np.inf)
        self._is_bounded = np.zeros(len(self.lower), bool)
        #: Proved, or given up on.
        self._is_closed = np.zeros(len(self.lower), bool)

    def least_open_bound(self) -> float:
        return float(self.lower[~self._is_closed].min(initial=np.inf))

    def settle(self, radius: float) -> None:
        """Prove the distance of every graph within `radius`, and rule out the rest."""
        candidates = np.flatnonzero(~is_beyond(self.lower, radius) & ~self._is_closed)
        self._solve(candidates[~self._is_bounded[candidates]], Options(method="bipartite"))
        self._is_bounded[candidates] = True
        candidates = candidates[~is_beyond(self.lower[candidates], radius)]
        self._solve(candidates, replace(self._options, upper_bound=radius))
        is_proved = self.lower[candidates] == self.upper[candidates]
        self._is_closed[candidates] = is_proved | ~is_beyond(self.lower[candidates], radius)

    def neighbors(self, radius: float, most: int) -> Neighbors:
        possible = np.flatnonzero(~is_beyond(self.lower, radius))
        is_proved = self.lower[possible] == self.upper[possible]
        proved = possible[is_proved]
        proved = proved[np.argsort(self.upper[proved], kind="stable")][:most]
        found = zip(proved.tolist(), self.upper[proved].tolist(), strict=True)
        return Neighbors(found, possible[~is_proved].tolist())

    def _solve(self, positions: Ints, options: Options) -> None:
        for bucket, comparison in self._buckets:
            chosen = positions[np.isin(positions, bucket.positions, kind="table")]
            if len(chosen) == 0:
                continue
            solver = Solver(method_for(options), comparison, Need.LOWER)
            ours, theirs = np.zeros_like(chosen), chosen - bucket.positions[0]
            answers = solver.solve(ours, theirs, self._threads)
            upper = self.upper[chosen] = np.minimum(self.upper[chosen], answers.upper)
            self.lower[chosen] = np.minimum(upper, np.maximum(self.lower[chosen], answers.lower))


def _warn_if_unlabelled(query: nx.Graph, pricing: Pricing) -> None:
    """Such a query is valid, but has more likely been read with another name for its labels."""
    element, label = pricing.element, pricing.label
    try:
        if label is not None:
            check_attribute_exists(label, element, all_attributes([query], element))
    except ValueError as error:
        warnings.warn(f"in the query, {error}", stacklevel=4)
