"""One edge a line: from the rows of a table to a graph."""

import re
from collections.abc import Hashable, Iterator
from itertools import takewhile
from typing import NamedTuple

import networkx as nx

from gmatch.formats.draft import Draft
from gmatch.formats.source import Source
from gmatch.formats.tables.cells import column_values, node_ids
from gmatch.formats.tables.first_row import (
    check_column_numbers,
    check_first_edge,
    counted_nodes,
    ends_in_header,
)
from gmatch.formats.tables.node_tables import listed_nodes
from gmatch.formats.tables.rows import Row, rows_of, separator_of

#: As SNAP, KONECT and people write it. But "directed by" is said of films.
_DIRECTION = re.compile(
    r"(?P<no>\b(un|non|not )-?directed\b|\bdirected\W+(false|no|0)\b|^\W*(sym|bip)\b)"
    r"|(^\W*|[:=] *|\bis )directed\b(?! (by|at|to)\b|\W+(false|no|0)\b)|^\W*asym\b"
    r"|\bdirected\W+(\w+\W+){0,2}((multi)?graph|network|edge|link)s?\b",
    re.IGNORECASE,
)


class EdgeTable(NamedTuple):
    rows: list[Row]
    separator: str | None
    ends: list[int]  # The places of the two ends in a row.
    has_header: bool
    is_directed: bool
    lone_nodes: list[int]


def read_edge_list(source: Source) -> list[nx.Graph]:
    separator = separator_of(source)
    rows = list(rows_of(source, separator))
    if (lone_nodes := counted_nodes(source, rows) if rows else None) is not None:
        rows = rows[1:]
        if separator is not None:  # They have been filled to the width of the counts.
            width = max(max(at for at, cell in enumerate(row.cells) if cell) for row in rows) + 1
            rows = [row._replace(cells=(row.cells + [""] * width)[:width]) for row in rows]
    check_shape(source, rows)
    expects_header = source.is_table or separator not in (None, "\t")
    ends = ends_in_header(source, rows, expects_header) if lone_nodes is None else None
    if ends is None:
        check_first_edge(source, rows)
        check_column_numbers(source, rows, separator)
    said = next(filter(None, map(_DIRECTION.search, _comments_above(source))), None)
    is_directed = said is not None and not said["no"]
    table = EdgeTable(rows, separator, ends or [0, 1], bool(ends), is_directed, lone_nodes or [])
    return [edge_graph(source, table)]


def _comments_above(source: Source) -> Iterator[str]:
    return takewhile(lambda line: line[:1] in "#%", map(str.strip, source.raw_lines()))


def check_shape(source: Source, rows: list[Row]) -> None:
    if not rows:
        raise source.error("it holds no edges")
    for line, cells, _ in rows:
        if len(cells) < 2:
            raise source.error(f"an edge needs two ends, not {cells!r}", line)
        if len(cells) != (width := len(rows[0].cells)):
            reason = f"there are {len(cells)} fields here, and {width} in line {rows[0].line}"
            raise source.error(reason, line)


def edge_graph(source: Source, table: EdgeTable) -> nx.Graph:
    rows, ends, first = table.rows, table.ends, table.rows[0]
    if names := first.cells if table.has_header else None:
        rows = [row for row in rows if row.cells != names]  # Joined files repeat their header.
        if not rows:
            raise source.error("it holds a header and no edges", first.line)
        if len(set(names)) < len(names) or "" in names[1:]:
            raise source.error("each column needs a name of its own", first.line)

    directions = []
    for place in (place for place in range(len(first.cells)) if place not in ends):
        cells = [(row.line, row.cells[place]) for row in rows]
        values = column_values(source, cells, table.separator)
        is_label = place < ends[1] or any(isinstance(value, str) for value in values)
        name = names[place] if names else "label" if is_label else "weight"
        words = {str(value).lower() for value in values} if name.lower() == "type" else {""}
        if words <= {"directed", "undirected"}:  # As Gephi has it.
            directions = [value.lower() == "directed" for value in values]
        elif name:  # A first column without a name holds the row numbers of pandas or R.
            for row, value in zip(rows, values, strict=True):
                row.written.update({} if value is None else {name: value})

    lines = {row.cells[end]: row.line for row in reversed(rows) for end in ends}
    if "" in lines:
        raise source.error("an end of this edge is empty", lines[""])
    listed = listed_nodes(source, lines)
    ids = node_ids(source, dict.fromkeys(listed, 0) | lines)
    # KONECT numbers each side of a bipartite graph from 1.
    has_sides = re.match(r"%\s*bip\b", next(_comments_above(source), ""))
    draft = Draft(source)
    for cell, about in listed.items():
        draft.add_node(ids[cell], about, None)
    for row in rows:
        u: Hashable = ids[row.cells[ends[0]]]
        v: Hashable = ids[row.cells[ends[1]]]
        u, v = ((0, u), (1, v)) if has_sides else (u, v)
        draft.nodes.setdefault(u, {})
        draft.nodes.setdefault(v, {})
        draft.add_edge(u, v, row.written, row.line)
    draft.nodes |= {node: {} for node in table.lone_nodes if node not in draft.nodes}
    if directions:
        draft.directions = list(directions)
        return draft.graph_as_described(False)
    return draft.graph(True) if table.is_directed else draft.graph_from_lines()
