"""`Index`: a collection of graphs, packed once and searched many times."""

import math
import os
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, Self

import networkx as nx

from gmatch.checks import as_graph, check_count, check_directions, graph_list
from gmatch.cores import thread_count
from gmatch.costs import Costs, costs_or_default, same_costs, uses_functions
from gmatch.formats.options import ReadOptions
from gmatch.formats.reading import stream_graphs
from gmatch.labels import Label, check_attribute_exists
from gmatch.packing.collection import Packed
from gmatch.packing.graphs import all_attributes, pack
from gmatch.packing.pricing import Pricing
from gmatch.parallel.executors import check_executor
from gmatch.search import stored
from gmatch.search.bounds import Effort
from gmatch.search.buckets import Bucket, GraphNames, extended, fill_buckets
from gmatch.search.chunks import ChunkPacker
from gmatch.search.neighbors import NeighborPairs, Neighbors
from gmatch.search.query import Request, answer, checked_request
from gmatch.search.shards import Shards, answer_on, join
from gmatch.solving.methods import method_for
from gmatch.solving.options import Options


class Index:
    """Search in a collection, by the distance from a query to each graph.

    Args:
        graphs: Any iterable of graphs. It is read once, a few at a time, and none is kept.
            `len(index)` is their number.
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
        self._threads, self._costs = thread_count(n_jobs), costs_or_default(costs)
        self._pricings = (
            Pricing.of(self._costs, "node", node_label),
            Pricing.of(self._costs, "edge", edge_label),
        )
        self._buckets: list[Bucket] = []
        #: Where the first buckets are saved.
        self._extents: list[stored.Extent] = []
        self.add(graphs)

    @classmethod
    def from_file(
        cls,
        path: str | os.PathLike[str],
        *,
        format: str | None = None,
        node_label: Label = None,
        edge_label: Label = None,
        costs: Costs | None = None,
        n_jobs: int | None = None,
        directed: bool = False,
        delimiter: str | None = None,
        decimal: str | None = None,
        header: bool | None = None,
        node_table: str | os.PathLike[str] | Literal[False] | None = None,
        smiles_column: str | int | None = None,
        name_column: str | int | None = None,
        on_error: str = "raise",
    ) -> Self:
        """Index the graphs of `read_graphs`. SMILES, SDF and `t/v/e` files may be of any size.

        Args:
            path, format, directed, delimiter, decimal, header, node_table: As in `read_graphs`.
            smiles_column, name_column, on_error: As in `read_graphs`.
            node_label, edge_label, costs, n_jobs: As in `Index`.

        Returns:
            The `Index`.

        Raises:
            GraphFileError, FileNotFoundError, ValueError: As in `read_graphs` and `Index`.
        """
        options = ReadOptions(
            directed=directed,
            delimiter=delimiter,
            decimal=decimal,
            header=header,
            node_table=node_table,
            smiles_column=smiles_column,
            name_column=name_column,
            on_error=on_error,
        )
        graphs = stream_graphs(path, format, options, bare_molecules=True)
        return cls(graphs, node_label=node_label, edge_label=edge_label, costs=costs, n_jobs=n_jobs)

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], *, costs: Costs | None = None, n_jobs: int | None = None
    ) -> Self:
        """Check a saved index against its checksums, and map it into memory, read-only.

        Args:
            path: The file that `Index.save` wrote.
            costs: The costs that it was built with. They are needed only if they use functions.
            n_jobs: As in `pairwise`.

        Returns:
            The `Index`.

        Raises:
            FileNotFoundError: There is nothing at `path`.
            ValueError: The file is no index, is damaged, or has a later format. `costs` are
                missing, or are not its own.
        """
        path = Path(path).expanduser().resolve()
        content = stored.map_file(path)
        node_label, edge_label, own, extents = stored.read_header(path, content)
        if costs is None and uses_functions(own):
            raise ValueError(
                f"the costs of the index {path} use functions, which are never stored. "
                f"Pass them again as costs=gmatch.Costs(..., name={own.name!r})"
            )
        if costs is not None and not same_costs(costs_or_default(costs), own):
            raise ValueError(f"the index {path} was built with other costs: {own!r:.500}")
        index = cls(
            [], node_label=node_label, edge_label=edge_label, costs=costs or own, n_jobs=n_jobs
        )
        index._buckets = [stored.read_bucket(each, content, index._pricings) for each in extents]
        index._extents = extents
        return index

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the index to one file. An index that is there is replaced only by a whole new one.

        Args:
            path: The file to write. It may be the one that this index was loaded from.

        Returns:
            None.

        Raises:
            OSError: The file cannot be written.
            TypeError: A label, or an attribute that a cost function may read, cannot be stored.
            ValueError: `path` holds something else, or the costs use functions and have no `name`.
        """
        path = Path(path).expanduser().resolve()  # So that a link still leads there.
        self._extents = stored.write_index(path, self._pricings, self._costs, self._buckets)

    def add(self, graphs: Iterable[nx.Graph]) -> None:
        """Append graphs. After an error none is added, and no file changes until `Index.save`.

        Args:
            graphs: As in `Index`. Their positions begin at `len(index)`.

        Returns:
            None.

        Raises:
            TypeError, ValueError: As in `Index`.

        Warns:
            UserWarning: None of them has the attribute that holds the collection's labels.
        """
        packer = ChunkPacker(self._pricings, self._is_directed)
        more = list(fill_buckets(packer.chunks(graphs), self._pricings))
        try:
            packer.check_labels()
        except ValueError as error:
            if not self._buckets:
                raise
            warnings.warn(f"in the added graphs, {error}", stacklevel=2)
        buckets = extended(self._buckets, more, self._pricings) if more else self._buckets
        kept = sum(old is new for old, new in zip(self._buckets, buckets, strict=False))
        for bucket in buckets[kept:]:
            _ = bucket.insertion_costs  # Invalid ones fail now, and not at the first query.
        self._buckets, self._extents = buckets, self._extents[:kept]

    def __len__(self) -> int:
        return sum(map(len, self._buckets))

    def __repr__(self) -> str:
        labels = ", ".join(f"{each.element}_label={each.label!r}" for each in self._pricings)
        return f"<Index of {len(self):,} graphs, {labels}, costs={self._costs!r:.500}>"

    @property
    def names(self) -> Sequence[str]:
        """Each graph's `name`, by position."""
        return GraphNames(self._buckets)

    def within(
        self,
        query: nx.Graph,
        radius: float,
        *,
        timeout: float | None = None,
        budget: float | None = None,
        executor: Any = None,
    ) -> Neighbors:
        """Find every graph that is at most `radius` away.

        Args:
            query: A NetworkX graph.
            radius: The greatest distance to accept. Time grows steeply with it.
            timeout: Seconds for each search of a candidate.
            budget: Seconds for the whole query, which begins with the most alike graphs. A
                `BulkCost`, or a function for deletions or insertions, may overrun it.
            executor: As in `pairwise`. The workers map a saved index from its path, and are sent
                any other.

        Returns:
            The `Neighbors`. They are `complete` if none is `undecided`.

        Raises:
            TypeError: The query is no graph, or an option is no number.
            ValueError: The query is too large, differs from the collection in direction, or has
                an invalid label or cost. An option is negative.

        Warns:
            UserWarning: Nothing in the query has the attribute that holds the labels.
        """
        request = checked_request(radius, None, timeout, None, budget)
        return self._answer([as_graph(query, "query", bool(self._is_directed))], request, executor)[
            0
        ]

    def nearest(
        self,
        query: nx.Graph,
        k: int = 1,
        *,
        shortlist: int | None = None,
        budget: float | None = None,
        timeout: float | None = None,
        executor: Any = None,
    ) -> Neighbors:
        """Find the `k` nearest graphs.

        Args:
            query, budget, timeout, executor: As in `Index.within`.
            k: How many. Of graphs that tie for the last place, the earlier ones are taken.
            shortlist: The most candidates to verify with the exact solver, at least `k`. They
                are the likeliest ones, so a nearer graph may be left `undecided`.

        Returns:
            The `Neighbors`: fewer than `k` only if the collection is smaller, or if some are
            `undecided`.

        Raises:
            TypeError, ValueError: As in `Index.within`.

        Warns:
            UserWarning: As in `Index.within`.
        """
        check_count(k, "k")
        request = checked_request(math.inf, min(k, len(self)), timeout, shortlist, budget)
        return self._answer([as_graph(query, "query", bool(self._is_directed))], request, executor)[
            0
        ]

    def within_many(
        self,
        queries: Iterable[nx.Graph],
        radius: float,
        *,
        timeout: float | None = None,
        budget: float | None = None,
        executor: Any = None,
    ) -> list[Neighbors]:
        """`Index.within` for each of several queries, which are all checked first.

        Args:
            queries: NetworkX graphs.
            radius, timeout, budget, executor: As in `Index.within`. The budget is each query's.

        Returns:
            The `Neighbors` of each query.

        Raises:
            TypeError, ValueError: As in `Index.within`.
        """
        request = checked_request(radius, None, timeout, None, budget)
        return self._answer(
            graph_list(queries, "queries", bool(self._is_directed)), request, executor
        )

    def nearest_many(
        self,
        queries: Iterable[nx.Graph],
        k: int = 1,
        *,
        shortlist: int | None = None,
        budget: float | None = None,
        timeout: float | None = None,
        executor: Any = None,
    ) -> list[Neighbors]:
        """`Index.nearest` for each of several queries, which are all checked first.

        Args:
            queries: NetworkX graphs.
            k, shortlist, budget, timeout, executor: As in `Index.nearest`, for each query.

        Returns:
            The `Neighbors` of each query.

        Raises:
            TypeError, ValueError: As in `Index.within`.
        """
        check_count(k, "k")
        request = checked_request(math.inf, min(k, len(self)), timeout, shortlist, budget)
        return self._answer(
            graph_list(queries, "queries", bool(self._is_directed)), request, executor
        )

    def pairs_within(
        self, radius: float, *, timeout: float | None = None, executor: Any = None
    ) -> NeighborPairs:
        """Find every two graphs of the collection that are at most `radius` apart.

        Args:
            radius, timeout, executor: As in `Index.within`.

        Returns:
            The `NeighborPairs`, each once, with `first < second`. If the costs are not symmetric,
            or use a function for substitutions, each direction is a pair of its own.

        Raises:
            TypeError, ValueError: An option is no number, or is negative.

        Example:
            >>> Index([nx.path_graph(3), nx.cycle_graph(5), nx.star_graph(2)]).pairs_within(0)
            NeighborPairs([(0, 2, 0.0)], undecided=[])
        """
        checked_request(radius, None, timeout, None, None)
        check_executor(executor)
        shards = self._shards(executor)
        return join(executor, shards, self._buckets, float(radius), Effort(self._threads, timeout))

    @property
    def _is_directed(self) -> bool | None:
        return self._buckets[0].vocabulary.is_directed if self._buckets else None

    def _answer(self, graphs: list[nx.Graph], request: Request, executor: Any) -> list[Neighbors]:
        check_executor(executor)
        buckets, queries = self._buckets, []
        for graph in graphs:
            queries.append(self._packed(graph))
        if executor is None or not buckets or not queries or request.k == 0:
            return [answer(each, buckets, self._costs, request, self._threads) for each in queries]
        return answer_on(executor, self._shards(executor), buckets, queries, request)

    def _packed(self, query: nx.Graph) -> Packed:
        if self._is_directed is not None:
            check_directions({query.is_directed(), self._is_directed})
        method_for(Options(method="exact")).check_size(len(query), 0)
        for element, label, *_ in self._pricings:
            # Such a query is valid, but has more likely been read with another name for its labels.
            try:
                if label is not None:
                    check_attribute_exists(label, element, all_attributes([query], element))
            except ValueError as error:
                warnings.warn(f"in the query, {error}", stacklevel=4)
        return pack([query], *self._pricings)

    def _shards(self, executor: Any) -> Shards:
        extents: list[stored.Extent] = []
        if executor is not None and self._extents:
            path = self._extents[0].path
            with suppress(OSError, ValueError):  # If the file has changed, this copy is still good.
                extents = stored.read_header(path, stored.map_file(path)).extents
        saved = self._extents if extents[: len(self._extents)] == self._extents else []
        return Shards([*saved, *self._buckets[len(saved) :]], self._pricings, self._costs)
