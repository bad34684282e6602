"""`Index`: a collection of graphs, packed once and searched many times."""

import math
import os
import threading
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import networkx as nx
import numpy as np

from gmatch.formats.options import ReadOptions
from gmatch.formats.reading import stream_graphs
from gmatch.inputs.costs import (
    UNIT_COSTS,
    Costs,
    are_symmetric,
    costs_or_default,
    same_costs,
    uses_functions,
)
from gmatch.inputs.graphs import as_graph, check_directions, graph_list
from gmatch.inputs.labels import Label, own_labels
from gmatch.packing.collection import Packed
from gmatch.packing.graphs import check_label_exists, pack
from gmatch.packing.pricing import Pricing
from gmatch.results.display import MOST_ROWS, Excerpt, as_html, comparison_facts
from gmatch.search import stored
from gmatch.search.buckets import Bucket, GraphNames, extended, fill_buckets
from gmatch.search.chunks import ChunkPacker, are_molecules, in_chunks
from gmatch.search.graph.building import GraphBuilder, NeighborTable
from gmatch.search.graph.matrices import matrix_of, mirrored_matrix, warn_of_unproved
from gmatch.search.neighbors import NeighborPairs, Neighbors
from gmatch.search.query import Request, checked_request
from gmatch.search.shards import Shards, Workers, answer_all, join
from gmatch.solving.methods import method_for
from gmatch.solving.options import Options
from gmatch.solving.parallel.executors import check_executor
from gmatch.support.checks import check_count, check_flag
from gmatch.support.cpus import thread_count

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class _Holdings(NamedTuple):
    """All that changes. It is replaced whole, so a query needs no lock."""

    pricings: tuple[Pricing, Pricing]
    buckets: list[Bucket]
    #: Where the first buckets are saved.
    extents: list[stored.Extent]

    @property
    def size(self) -> int:
        return sum(map(len, self.buckets))

    @property
    def is_directed(self) -> bool | None:
        return self.buckets[0].vocabulary.is_directed if self.buckets else None


def _pricings(costs: Costs, node_label: Label, edge_label: Label) -> tuple[Pricing, Pricing]:
    return Pricing.of(costs, "node", node_label), Pricing.of(costs, "edge", edge_label)


class Index:
    """Search in a collection, by the distance from a query to each graph.

    Threads may share one. A query sees each `Index.add` either whole or not at all.

    Args:
        graphs: Any iterable of graphs. It is read once, a few at a time, and none is kept.
            `len(index)` is their number.
        node_label, edge_label, costs: As in `ged`. If no label is named, the first graphs decide
            whether it holds molecules, and later graphs and queries must be of their kind.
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
        self._is_unnamed = node_label is None and edge_label is None
        # Whether the costs suit labels that are left to the graphs shows when those come.
        pricings = _pricings(
            UNIT_COSTS if self._is_unnamed else self._costs, node_label, edge_label
        )
        self._held, self._changing = _Holdings(pricings, [], []), threading.RLock()
        self._mapped_path: Path | None = None
        self.add(graphs)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_changing"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _changing=threading.RLock())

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
        directed: bool | None = None,
        source: str | int | None = None,
        target: str | int | None = None,
        encoding: str = "utf-8",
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
            source, target, encoding, smiles_column, name_column, on_error: As in `read_graphs`.
            node_label, edge_label, costs, n_jobs: As in `Index`.

        Returns:
            The `Index`.

        Raises:
            GraphFileError, FileNotFoundError, ValueError: As in `read_graphs` and `Index`.
        """
        options = ReadOptions(
            directed=directed,
            source=source,
            target=target,
            encoding=encoding,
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
        node_label, edge_label, own, extents, is_unnamed = stored.read_header(path, content)
        if costs is None and uses_functions(own):
            raise ValueError(
                f"the costs of the index {path} use functions, which are never stored. "
                f"Pass them again as costs=gmatch.Costs(..., name={own.name!r})"
            )
        if costs is not None and not same_costs(costs_or_default(costs), own):
            raise ValueError(f"the index {path} was built with other costs: {own!r:.500}")
        index = cls([], costs=costs or own, n_jobs=n_jobs)
        if extents or not is_unnamed:
            pricings = _pricings(index._costs, node_label, edge_label)
            buckets = [stored.read_bucket(each, content, pricings) for each in extents]
            index._held = _Holdings(pricings, buckets, extents)
        index._is_unnamed, index._mapped_path = is_unnamed, path
        return index

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the index to one file. An index that is there is replaced only by a whole new one.

        Args:
            path: The file to write. If this index was loaded from it, the index is first copied
                into memory.

        Returns:
            None.

        Raises:
            OSError: The file cannot be written.
            TypeError: A label, or an attribute that a cost function may read, cannot be stored.
            ValueError: `path` holds something else, or the costs use functions and have no `name`.
        """
        path = Path(path).expanduser().resolve()  # So that a link still leads there.
        with self._changing:
            pricings, buckets, _ = self._held
            if path == self._mapped_path:
                stored.unmap(buckets, path, pricings)
                self._mapped_path = None
            extents = stored.write_index(path, pricings, self._costs, buckets, self._is_unnamed)
            self._held = _Holdings(pricings, buckets, extents)

    def add(self, graphs: Iterable[nx.Graph]) -> None:
        """Append graphs. After an error none is added, and no file changes until `Index.save`.

        Args:
            graphs: As in `Index`. Their positions begin at `len(index)`. Calls from several
                threads take turns, so each call's graphs stay together.

        Returns:
            None.

        Raises:
            TypeError, ValueError: As in `Index`.

        Warns:
            UserWarning: None of them has the attribute that holds the collection's labels.
        """
        with self._changing:
            chunks = in_chunks(graphs, bool(self._held.is_directed))
            if (first := next(chunks, None)) is None:
                return
            pricings = self._held.pricings
            if self._is_unnamed and not self._buckets:
                pricings = _pricings(self._costs, *own_labels(are_molecules(first)))
            packer = ChunkPacker(pricings, self._held.is_directed)
            checked = (self._check_kind(each, pricings) for each in chain([first], chunks))
            more = list(fill_buckets(packer.packed(checked), pricings))
            _, earlier, extents = self._held
            try:
                packer.check_labels()
            except ValueError as error:
                if not earlier:
                    raise
                warnings.warn(f"in the added graphs, {error}", stacklevel=2)
            buckets = extended(earlier, more, pricings)
            kept = sum(old is new for old, new in zip(earlier, buckets, strict=False))
            for bucket in buckets[kept:]:
                _ = bucket.insertion_costs  # Invalid ones fail now, and not at the first query.
            self._held = _Holdings(pricings, buckets, extents[:kept])

    def __len__(self) -> int:
        return self._held.size

    def __repr__(self) -> str:
        labels = ", ".join(f"{each.element}_label={each.label!r}" for each in self._held.pricings)
        return f"<Index of {len(self):,} graphs, {labels}, costs={self._costs!r:.500}>"

    def _repr_html_(self) -> str:
        nodes, edges = self._held.pricings
        facts = {"graphs": len(names := self.names), "directed": self._held.is_directed}
        about = {**facts, **comparison_facts(nodes.label, edges.label, self._costs)}
        graphs = Excerpt("graphs", ["position", "name"], enumerate(names), len(names))
        return as_html("Index", about, graphs if any(names[:MOST_ROWS]) else "")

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
            budget: Seconds for the whole query, which begins with the most alike graphs. If no
                proof comes soon, they are spread over the candidates, for `Neighbors.likely`. A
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
        graph = as_graph(query, "query", bool(self._held.is_directed))
        return self._answer(self._held, [graph], request, self._workers(None, executor, False))[0]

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
                are the likeliest ones, so a nearer graph may be left `undecided`. With no
                `timeout` or `budget`, each search has the work that the method "auto" allows.

        Returns:
            The `Neighbors`: fewer than `k` only if the collection is smaller, or if some are
            `undecided`. Then `likely` has the best so far.

        Raises:
            TypeError, ValueError: As in `Index.within`.

        Warns:
            UserWarning: As in `Index.within`.
        """
        check_count(k, "k")
        held = self._held
        request = checked_request(math.inf, min(k, held.size), timeout, shortlist, budget)
        graph = as_graph(query, "query", bool(held.is_directed))
        return self._answer(held, [graph], request, self._workers(None, executor, False))[0]

    def within_many(
        self,
        queries: Iterable[nx.Graph],
        radius: float,
        *,
        timeout: float | None = None,
        budget: float | None = None,
        n_jobs: int | None = None,
        executor: Any = None,
        progress: bool = True,
    ) -> list[Neighbors]:
        """`Index.within` for each of several queries, which are all checked first.

        Args:
            queries: NetworkX graphs.
            radius, timeout, budget, executor: As in `Index.within`. The budget is each query's.
            n_jobs, progress: As in `pairwise`. By default the threads are those of the index.

        Returns:
            The `Neighbors` of each query.

        Raises:
            TypeError, ValueError: As in `Index.within`.
        """
        request = checked_request(radius, None, timeout, None, budget)
        graphs = graph_list(queries, "queries", bool(self._held.is_directed))
        return self._answer(self._held, graphs, request, self._workers(n_jobs, executor, progress))

    def nearest_many(
        self,
        queries: Iterable[nx.Graph],
        k: int = 1,
        *,
        shortlist: int | None = None,
        budget: float | None = None,
        timeout: float | None = None,
        n_jobs: int | None = None,
        executor: Any = None,
        progress: bool = True,
    ) -> list[Neighbors]:
        """`Index.nearest` for each of several queries, which are all checked first.

        Args:
            queries: NetworkX graphs.
            k, shortlist, budget, timeout, executor: As in `Index.nearest`, for each query.
            n_jobs, progress: As in `Index.within_many`.

        Returns:
            The `Neighbors` of each query.

        Raises:
            TypeError, ValueError: As in `Index.within`.
        """
        check_count(k, "k")
        held = self._held
        request = checked_request(math.inf, min(k, held.size), timeout, shortlist, budget)
        graphs = graph_list(queries, "queries", bool(held.is_directed))
        return self._answer(held, graphs, request, self._workers(n_jobs, executor, progress))

    def pairs_within(
        self,
        radius: float,
        *,
        timeout: float | None = None,
        n_jobs: int | None = None,
        executor: Any = None,
        progress: bool = True,
    ) -> NeighborPairs:
        """Find every two graphs of the collection that are at most `radius` apart.

        Args:
            radius, timeout, n_jobs, executor, progress: As in `Index.within_many`.

        Returns:
            The `NeighborPairs`, each once, with `first < second`. If the costs are not symmetric,
            or use a function for substitutions, each direction is a pair of its own.

        Raises:
            TypeError, ValueError: An option is no number, or is negative.

        Example:
            >>> Index([nx.path_graph(3), nx.cycle_graph(5), nx.star_graph(2)]).pairs_within(0)
            NeighborPairs([(0, 2, 0.0)], undecided=[])
        """
        request, held = checked_request(radius, None, timeout, None, None), self._held
        on = self._workers(n_jobs, executor, progress)
        return join(self._shards(executor, held), held.buckets, request, on)

    def neighbor_graph(
        self,
        k: int,
        *,
        exact: bool = True,
        symmetric: bool = False,
        timeout: float | None = None,
        seed: int = 0,
        n_jobs: int | None = None,
        executor: Any = None,
        progress: bool = True,
    ) -> "csr_array":
        """Find the `k` nearest other graphs of every graph of the collection.

        Args:
            k: How many. A smaller collection gives all the others.
            exact: If False, only likely pairs are measured. Every distance is still true, but a
                nearer graph may be missed.
            symmetric: Whether to list each pair in the rows of both its graphs, as UMAP needs.
                Rows then have at least `k` entries.
            timeout: Seconds for each search of a pair.
            seed: Chooses among equally near graphs, so that no position is favoured.
            n_jobs, executor, progress: As in `Index.within_many`.

        Returns:
            A square `scipy.sparse.csr_array`. Row i has the distances from graph i to its
            neighbours, nearest first. A distance of 0 is a stored entry like any other.

        Raises:
            TypeError, ValueError: An option is of the wrong type, or is negative. `symmetric` is
                asked of costs that are not symmetric, or that use a function for substitutions.

        Warns:
            InexactWarning: Some distances were not proved, so upper bounds stand for them.

        Example:
            >>> graphs = [nx.path_graph(4), nx.cycle_graph(4), nx.complete_graph(4)]
            >>> found = Index(graphs).neighbor_graph(1)
            >>> found.indices.tolist(), found.data.tolist()
            ([1, 0, 1], [1.0, 1.0, 2.0])
        """
        check_count(k, "k")
        check_flag(exact, "exact")
        check_flag(symmetric, "symmetric")
        Options(timeout=timeout, seed=seed)
        if symmetric and not are_symmetric(self._costs):
            raise ValueError(
                "symmetric=True needs costs that are the same in both directions, and that use no "
                "function for substitutions"
            )
        held, on = self._held, self._workers(n_jobs, executor, progress)
        table = NeighborTable(np.empty((held.size, 0), np.int64), np.empty((held.size, 0)), 0)
        if (k := min(k, held.size - 1)) > 0:
            builder = GraphBuilder(self._shards(executor, held), held.buckets, timeout, on)
            table = builder.build(int(k), bool(exact), int(seed))
        warn_of_unproved(table.unproved, timeout is not None)
        return mirrored_matrix(*table[:2]) if symmetric else matrix_of(*table[:2], held.size)

    @property
    def _buckets(self) -> list[Bucket]:
        return self._held.buckets

    def _workers(self, n_jobs: int | None, executor: Any, progress: bool) -> Workers:
        check_executor(executor)
        return Workers(
            self._threads if n_jobs is None else thread_count(n_jobs), executor, progress
        )

    def _answer(
        self, held: _Holdings, graphs: list[nx.Graph], request: Request, on: Workers
    ) -> list[Neighbors]:
        queries = []
        for graph in graphs:  # A comprehension would add a frame above the warnings.
            queries.append(self._packed(graph))
        return answer_all(self._shards(on.executor, held), held.buckets, queries, request, on)

    def _packed(self, query: nx.Graph) -> Packed:
        pricings, buckets, _ = held = self._held
        if buckets:
            check_directions({query.is_directed(), bool(held.is_directed)})
            self._check_kind([query], pricings)
        method_for(Options(method="exact")).check_size(len(query), len(query))
        for element, label, *_ in pricings:
            # Such a query is valid, but has more likely been read with another name for its labels.
            try:
                if label is not None:
                    check_label_exists([query], label, element)
            except ValueError as error:
                warnings.warn(f"in the query, {error}", stacklevel=4)
        return pack([query], *pricings)

    def _check_kind(self, graphs: list[Any], pricings: tuple[Pricing, Pricing]) -> list[Any]:
        """The graphs, if they suit labels that were left to the first ones."""
        holds_molecules = pricings[0].label is not None
        if self._is_unnamed and are_molecules(graphs) - {holds_molecules}:
            raise ValueError(
                f"the index holds {'molecules' if holds_molecules else 'no molecules'} and names "
                "no labels, so it takes no graph of the other kind. Build it with the labels to "
                "compare, or with node_label=[] for structure alone"
            )
        return graphs

    def _shards(self, executor: Any, held: _Holdings | None = None) -> Shards:
        pricings, buckets, extents = held or self._held
        found: list[stored.Extent] = []
        if executor is not None and extents:
            with suppress(OSError, ValueError):  # If the file has changed, this copy is still good.
                found = stored.read_header(
                    extents[0].path, stored.map_file(extents[0].path)
                ).extents
        saved = extents if found[: len(extents)] == extents else []
        return Shards([*saved, *buckets[len(saved) :]], pricings, self._costs)
