"""Telling whether cost functions have been edited, which their name cannot show.

A manifest keeps a few of their values as `cost_sample`, and as `cost_checksums` a sum over all
that they give for the graphs' distinct attributes. Both depend on the orders that are chosen here.
"""

import base64
import json
import math
import zlib
from collections.abc import Hashable, Iterable, Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gmatch.datasets.colours import mixed
from gmatch.datasets.rows import Contents, Rows
from gmatch.inputs.costs import OPERATIONS, Attributes, is_function
from gmatch.inputs.label_costs import BulkCost
from gmatch.inputs.labels import label_names, read_labels
from gmatch.inputs.stored_form import AbsentFunction, decode_value, encode_value
from gmatch.packing.by_label import call_in_bulk
from gmatch.packing.comparison import Comparison
from gmatch.packing.maps import map_cost
from gmatch.support.arrays import Floats, number_rows
from gmatch.support.checks import checked_cost

_SAMPLED = 16
#: A substitution is priced between each two of so many distinct elements, by the size of the job.
_FEWEST_CROSSED, _MOST_CROSSED = 128, 2000
#: Any further ones are each priced to and from so many of the commonest.
_COMMONEST = 4
_REPRICED_ROWS_PER_GRAPH = 8


class _Function(NamedTuple):
    operation: str
    cost: Any
    #: For each node or edge: what the function is given, and that as a dict.
    arguments: list[Any]
    attributes: list[Attributes]

    @property
    def sides(self) -> int:
        return 2 if self.operation.endswith("sub") else 1

    def values(self, *sides: Iterable[int], may_fail: bool = True) -> Floats:
        """For each element at these positions, or each two. NaN stands for an error.

        The job may never need such a value, and one that it does need can be mended.
        """
        lists = [[self.arguments[at] for at in side] for side in sides]
        size, errors = math.prod(map(len, lists)), (Exception,) if may_fail else ()

        def price(arguments: tuple[Any, ...]) -> float:
            try:
                return checked_cost(self.cost(*arguments), self.operation, is_computed=True)
            except errors:
                return math.nan

        if not (size and isinstance(self.cost, BulkCost)):
            return np.fromiter(map(price, product(*lists)), float, size)
        try:
            return call_in_bulk(self.cost, self.operation, *lists).ravel()
        except errors:
            return np.full(size, math.nan)

    def sample(self) -> list[float]:
        count = len(self.arguments)
        chosen = range(0, count, max(1, count // _SAMPLED))
        return self.values(*[chosen] * self.sides, may_fail=False).tolist()

    def survey(self, crossed: int) -> Floats:
        distinct, commonest = _distinct(self.attributes)
        if self.sides == 1:
            return self.values(distinct)
        first, rest = distinct[:crossed], distinct[crossed:]
        blocks = (first, first), (rest, commonest), (commonest, rest)
        return np.concatenate([self.values(*block) for block in blocks])


def _functions(contents: Contents) -> Iterator[_Function]:
    for operation in OPERATIONS:
        if not is_function(cost := getattr(contents.costs, operation)):
            continue
        is_node = operation.startswith("node")
        views = [graph.nodes if is_node else graph.edges for graph in contents.graphs]
        attributes = [each for view in views for each in view.values()]
        if not isinstance(cost, BulkCost):
            yield _Function(operation, cost, attributes, attributes)
            continue
        label = contents.node_label if is_node else contents.edge_label
        labels = read_labels(label, attributes, (n for view in views for n in view), missing=None)
        parts = labels if len(label_names(label)) > 1 else zip(labels)
        yield _Function(operation, cost, labels, [dict(enumerate(each)) for each in parts])


def _distinct(elements: list[Attributes]) -> tuple[list[int], list[int]]:
    """The positions of the first elements with each set of attributes, and of the commonest.

    Those that show a new value of an attribute with few values come first, so that a rare label
    is among them even where every node also has a name or a position of its own.
    """
    names = dict.fromkeys(name for attributes in elements for name in attributes)
    columns = [np.zeros(len(elements), np.int64)]
    for name in names:
        numbers: dict[Hashable, int] = {}
        keys = (_key(each[name]) if name in each else None for each in elements)
        columns.append(np.array([numbers.setdefault(key, len(numbers)) for key in keys]))
    columns.sort(key=lambda column: column.max(initial=0))
    together, lists = columns[0], []
    for column in columns:
        firsts, together = number_rows(np.column_stack([together, column]))
        lists += [np.unique(column, return_index=True)[1].tolist(), firsts.tolist()]
    commonest = firsts[np.argsort(-np.bincount(together), kind="stable")[:_COMMONEST]].tolist()
    return list(dict.fromkeys(at for each in sorted(lists, key=len) for at in each)), commonest


def _key(value: Any) -> Hashable:
    """A function can tell 1 from 1.0 and from True."""
    return value if type(value) in (str, int) else (json.dumps(encode_value(value)),)


def _checksum(values: Floats, is_left_out: NDArray[np.bool_]) -> float:
    """Unlike a hash, it bears the last digits in which machines differ."""
    bits = mixed(np.arange(1, len(values) + 1))
    weights = np.where(bits % 2, 1, -1) * (1 + bits / 2.0**64)
    return float((weights * np.log(np.minimum(values, 1e300) + 1e-4))[~is_left_out].sum())


def _packed(flags: NDArray[np.bool_]) -> str:
    content = zlib.compress(np.packbits(flags).tobytes())
    return base64.b64encode(content).decode() if flags.any() else ""


def _unpacked(text: str, count: int) -> NDArray[np.bool_]:
    content = zlib.decompress(base64.b64decode(text)) if text else b"\0"
    return np.unpackbits(np.frombuffer(content, np.uint8), count=count).astype(bool)


def are_present(contents: Contents) -> bool:
    """Whether there are functions to call, and not only the names of some."""
    costs = [getattr(contents.costs, operation) for operation in OPERATIONS]
    return any(map(is_function, costs)) and not any(isinstance(e, AbsentFunction) for e in costs)


def record_values(
    contents: Contents, rows: int, before: dict[str, Any] | None = None
) -> dict[str, Any] | None:
    """The manifest's entries for a job of so many rows. None if those `before` show an edit."""
    if not are_present(contents):
        return before or contents.function_values or {"cost_sample": []}
    functions = list(_functions(contents))
    sample = [value for function in functions for value in function.sample()]
    before = before or {}
    old_sample, old = decode_value(before.get("cost_sample")), before.get("cost_checksums")
    if old_sample and not (
        len(old_sample) == len(sample) and np.allclose(old_sample, sample, rtol=1e-9, atol=0)
    ):
        return None
    # Enough to cross all the nodes, if the job has all the pairs of its graphs.
    enough = 2 * np.mean([len(graph) for graph in contents.graphs] or 0) * math.sqrt(rows)
    crossed = old["crossed"] if old else int(np.clip(enough, _FEWEST_CROSSED, _MOST_CROSSED))
    checksums: dict[str, Any] = {"crossed": crossed}
    for function in functions:
        values = function.survey(crossed)
        if old:
            checksum, failures = old[function.operation]
            if not abs(_checksum(values, _unpacked(failures, len(values))) - checksum) < 1e-8:
                return None
        has_failed = np.isnan(values)
        checksums[function.operation] = [_checksum(values, has_failed), _packed(has_failed)]
    return {"cost_sample": encode_value(sample), "cost_checksums": checksums}


def maps_keep_their_costs(contents: Contents, pieces: Iterable[Rows]) -> bool:
    """For a folder without checksums: price some of each graph's stored maps again."""
    graphs, node_label, edge_label, costs, _ = contents
    comparison = Comparison.of(graphs, graphs, node_label, edge_label, costs)
    wanted = np.full(len(graphs), _REPRICED_ROWS_PER_GRAPH)
    for _numbers, (first, second, _lower, upper), (start, partners) in pieces:
        for row in np.flatnonzero((wanted[first] > 0) | (wanted[second] > 0)).tolist():
            ends, partner = [first[row], second[row]], partners[start[row] : start[row + 1]]
            if wanted[ends].max() > 0 and len(partner) == len(graphs[ends[0]]):
                wanted[ends] -= 1
                cost = map_cost(comparison.only(*ends), partner.astype(np.int64))
                if not math.isclose(cost, upper[row], rel_tol=1e-5, abs_tol=1e-5):
                    return False
    return True
