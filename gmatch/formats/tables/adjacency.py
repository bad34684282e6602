"""Adjacency matrices, with names on their rows, their columns, both or neither."""

import re
from collections.abc import Hashable, Iterable
from itertools import islice
from typing import Any, NamedTuple

import networkx as nx

from gmatch.formats.draft import Draft
from gmatch.formats.source import Source
from gmatch.formats.tables.cells import (
    NO_NUMBER,
    column_values,
    is_numeric,
    node_ids,
    number_or_text,
    plain_title,
)
from gmatch.formats.tables.first_row import END_NAMES, END_NAMES_OR_NODES
from gmatch.formats.tables.rows import Row, rows_of, separator_of

_MARKS = {"true": "1", "false": "0", "-": ""}
Cells = list[tuple[int, list[str]]]  # Each row's line, and its cells without the name.


class Matrix(NamedTuple):
    row_names: list[str]
    column_names: list[str]
    rows: Cells


def holds_matrix(source: Source) -> bool:
    """A few rows of an edge list are a square of numbers too, so that alone does not tell."""
    rows = rows_of(source, separator_of(source))
    if (first := next(rows, None)) is None or first.written:
        return False
    titles = set(map(plain_title, first.cells))
    matrix = _matrix(source, [first, *islice(rows, len(first.cells) + 1)])
    if matrix is None:
        return False
    numbers = {x: number_or_text(x) or 0 for x in {x for _, cells in matrix.rows for x in cells}}
    if not all(is_numeric(cell) or cell in NO_NUMBER for cell in numbers):
        return False
    values = [[numbers[cell] for cell in cells] for _, cells in matrix.rows]
    if matrix.row_names and matrix.column_names:
        return len(values) > 1
    if any(set(pair) <= titles for pair in END_NAMES + END_NAMES_OR_NODES):
        return False
    has_no_loops = not any(row[at] for at, row in enumerate(values))
    is_binary = all(value in (0, 1) for row in values for value in row)
    is_symmetric = values == list(map(list, zip(*values, strict=True)))
    could_be_edges = len(values) == 3 and all(isinstance(x, int) for row in values for x in row[:2])
    return len(values) > 2 and (has_no_loops or is_binary or (is_symmetric and not could_be_edges))


def _matrix(source: Source, rows: list[Row]) -> Matrix | None:
    """The first layout that makes the rows a square."""
    first, header = rows[0].cells, source.options.header
    is_ragged = separator_of(source) is not None  # Empty cells at a row's end are dropped.
    has_no_corner = any(len(row.cells) > len(first) for row in rows)  # As R writes it.
    if header is not False and (has_no_corner or not is_numeric(first[0])):
        titles = {number_or_text(title): title for title in first[not has_no_corner :]}
        names = [titles.get(number_or_text(row.cells[0]), "") for row in rows[1:]]
        if names and sorted(names) == sorted(first[not has_no_corner :]):
            cells = _square(rows[1:], True, is_ragged)
            return Matrix(names, first[not has_no_corner :], cells) if cells else None
        if (has_no_corner or not first[0]) and (
            matrix := _named_on_one_side(first[not has_no_corner :], rows[1:], is_ragged)
        ):
            return matrix
    size, are_words = len(first), not any(map(is_numeric, first))
    is_numbering = _is_numbering(first)
    if len(rows) == size + 1 and (header or (header is None and (are_words or is_numbering))):
        cells = _square(rows[1:], False, is_ragged)
        return Matrix([], first, cells) if cells else None
    has_names = not any(is_numeric(row.cells[0]) for row in rows)
    # With no header, only a first row that is whole tells the size.
    if header or not first[0] or size - has_names != len(rows):
        return None
    cells = _square(rows, has_names, is_ragged)
    return Matrix([row.cells[0] for row in rows] * has_names, [], cells) if cells else None


def _named_on_one_side(titles: list[str], rows: list[Row], is_ragged: bool) -> Matrix | None:
    """R and pandas number the side that has no names, and R puts V or X before a column's."""
    names = [row.cells[0] for row in rows]
    if len(titles) != len(rows) or not (cells := _square(rows, True, is_ragged)):
        return None
    if _is_numbering(titles):
        return None if any(map(is_numeric, names)) else Matrix(names, [], cells)
    if _is_numbering([re.sub("^[VX]", "", title) for title in titles]):
        # Rows that are called V2 and V1, or 2 and 1, are not in the columns' order.
        numbers = [re.sub("^[VX]", "", name) for name in names]
        is_in_order = _is_numbering(numbers) or not any(map(is_numeric, numbers))
        return Matrix(names, [], cells) if is_in_order else None
    has_names = _is_numbering(names) and not any(map(is_numeric, titles))
    return Matrix([], titles, cells) if has_names else None


def _is_numbering(cells: list[str]) -> bool:
    return any(cells == [str(start + at) for at in range(len(cells))] for start in (0, 1))


def _square(rows: list[Row], has_names: bool, is_ragged: bool) -> Cells | None:
    size, padded = len(rows), []
    for line, cells, _ in rows:
        cells = [_MARKS.get(cell.lower(), cell) for cell in cells[has_names:]]
        if len(cells) > size or (len(cells) < size and not is_ragged):
            return None
        padded.append((line, cells + [""] * (size - len(cells))))
    return padded


def read_adjacency(source: Source) -> list[nx.Graph]:
    separator = separator_of(source)
    rows = list(rows_of(source, separator))
    if not rows or (matrix := _matrix(source, rows)) is None:
        raise source.error("it is no square matrix, with the same names on its rows and columns")
    names = matrix.row_names or matrix.column_names or list(map(str, range(len(matrix.rows))))
    if len(set(names)) < len(names) or "" in names:
        raise source.error("each node needs a name of its own", rows[0].line)
    nodes = node_ids(source, dict.fromkeys(names, rows[0].line))
    cells = [(line, cell) for line, cells in matrix.rows for cell in cells]
    for line, cell in cells:
        if cell != "0" and cell not in NO_NUMBER and not is_numeric(cell):
            raise source.error(f"a matrix holds numbers, and {cell!r} is none", line)
    values = iter(column_values(source, cells, separator))
    columns = matrix.column_names or names
    entries = {(nodes[u], nodes[v]): next(values) for u in names for v in columns}
    filled = [ends for ends, value in entries.items() if value is not None and ends[0] != ends[1]]
    order = {node: at for at, node in enumerate(nodes.values())}
    if not source.directed and len({order[u] < order[v] for u, v in filled}) == 1:
        entries |= {(v, u): entries[u, v] for u, v in filled}  # The other half is left blank.
    weights = {ends: x for ends, x in entries.items() if x and not isinstance(x, str)}
    return [graph_of_entries(source, nodes.values(), weights, has_weights=True)]


def graph_of_entries(
    source: Source, nodes: Iterable[Hashable], entries: dict[Any, Any], has_weights: bool
) -> nx.Graph:
    """A symmetric matrix is an undirected graph. In any other, an entry leads from its row."""
    is_directed = source.directed or any(entries.get((v, u)) != x for (u, v), x in entries.items())
    draft = Draft(source)
    draft.nodes = {node: {} for node in nodes}
    order = {node: at for at, node in enumerate(draft.nodes)}
    for (u, v), value in entries.items():
        if is_directed or order[u] <= order[v]:
            draft.add_edge(u, v, {"weight": value} if has_weights else {}, None)
    return draft.graph(is_directed)
