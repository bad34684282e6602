"""Copies of users' graphs and values, for whatever outlives a call: they may change afterwards.

Containers, arrays, tensors and all that cannot be hashed are copied. Any other object may be
compared by its identity, so it is kept as it is.
"""

import copy
import io
import pickle
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, Generic, TypeVar

import networkx as nx

from gmatch.inputs.labels import Unhashable, is_tensor

Value = TypeVar("Value")
_CLASSES = nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph


def _kept(position: int) -> Any:
    """Stands in the stream for an object that was kept aside."""


class _Writer(pickle.Pickler):
    def __init__(self, stream: io.BytesIO, kept: list[Any]) -> None:
        super().__init__(stream, pickle.HIGHEST_PROTOCOL)
        self._kept = kept

    def reducer_override(self, value: Any) -> Any:
        """Called for all but Python's own numbers, strings and containers."""
        if value is _kept:
            return NotImplemented
        if not isinstance(value, Hashable) or isinstance(value, Unhashable) or is_tensor(value):
            with suppress(Exception):  # What cannot be copied can still be read.
                value = value.detach().clone() if hasattr(value, "detach") else copy.deepcopy(value)
        self._kept.append(value)
        return _kept, (len(self._kept) - 1,)


class _Reader(pickle.Unpickler):
    kept: list[Any]

    def find_class(self, module: str, name: str) -> Any:
        return self.kept.__getitem__


class Snapshot(Generic[Value]):
    """A value as it is now. Pickle's walk is twenty times as quick as `copy.deepcopy`'s."""

    def __init__(self, value: Value) -> None:
        stream = io.BytesIO()
        self._kept: list[Any] = []
        _Writer(stream, self._kept).dump(value)
        self._stream = stream.getvalue()

    def value(self) -> Value:
        reader = _Reader(io.BytesIO(self._stream))
        reader.kept = self._kept
        return reader.load()


class GraphSnapshots(Sequence[nx.Graph]):
    """Graphs as they are now, in their own order. Most are never read, so they are built on use."""

    #: None in what an earlier release pickled.
    _count: int | None = None

    def __init__(self, graphs: Iterable[nx.Graph]) -> None:
        contents = [_contents(graph) for graph in graphs]
        self._snapshot, self._count = Snapshot(contents), len(contents)

    @cached_property
    def graphs(self) -> list[nx.Graph]:
        graphs = []
        for kind, attributes, nodes, successors, predecessors in self._snapshot.value():
            graphs.append(graph := _CLASSES[2 * kind[0] + kind[1]]())
            graph.graph, graph._node, graph._adj = attributes, nodes, successors
            if predecessors is not None:
                graph._pred = predecessors
        return graphs

    def __len__(self) -> int:
        return len(self.graphs) if self._count is None else self._count

    def __getitem__(self, position: Any) -> Any:
        return self.graphs[position]


def _contents(graph: nx.Graph) -> tuple[Any, ...]:
    kind, nodes, successors = (graph.is_multigraph(), graph.is_directed()), graph._node, graph._adj
    predecessors = graph._pred if kind[1] else None
    if type(successors) is not dict:  # A view.
        nodes, successors = dict(nodes), _filled_in(graph, successors)
        predecessors = _filled_in(graph, predecessors) if kind[1] else None
    return kind, graph.graph, nodes, successors, predecessors


def _filled_in(view: nx.Graph, rows: Any) -> dict[Any, Any]:
    if not view.is_multigraph():
        return {u: dict(rows[u]) for u in view}
    return {u: {v: dict(edges) for v, edges in rows[u].items()} for u in view}
