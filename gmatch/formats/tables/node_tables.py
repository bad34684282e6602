"""A table of nodes beside a table of edges, as Gephi, igraph and Neo4j have them."""

import os
import re
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

from gmatch.formats.source import GraphFileError, Source, plain_or_compressed
from gmatch.formats.tables.cells import column_values, number_or_text, plain_title
from gmatch.formats.tables.rows import ENDS_NAMED, rows_of, separator_of

_NODE_WORDS, _EDGE_WORDS = ("nodes", "node", "vertices"), ("edges", "edge", "links")
_ID_TITLES = ("id", "nodeid", "node", "vertex", "name", "key", "label")
_HOLDS_GRAPHS = re.compile(rf"{ENDS_NAMED.pattern}|t #", re.IGNORECASE)
_ENDINGS = (".csv", ".tsv", ".txt", ".edges", ".nodes")


def _partner(source: Source, ours: tuple[str, ...], theirs: tuple[str, ...]) -> Path | None:
    """The file with the other word in its name, as "a_nodes.csv" is to "a_edges.csv"."""
    name = source.path.stem if source.compression else source.path.name
    words = list(re.finditer(f"(?<![a-z])({'|'.join(ours)})", name, re.IGNORECASE))
    if not words or source.suffix not in _ENDINGS:
        return None
    found = words[-1]
    for word in theirs:
        word = word.upper() if found[0].isupper() else word.title() if found[0].istitle() else word
        other = source.path.with_name(name[: found.start()] + word + name[found.end() :])
        if os.path.isfile(other := plain_or_compressed(other)):
            return other
    return None


def edge_table_of(source: Source) -> Path | None:
    """The table of edges that goes with `source`, if that is a table of nodes."""
    if source.options.node_table is False:
        return None
    edges = _partner(source, _NODE_WORDS, _EDGE_WORDS)
    # "10_nodes.txt" beside "10_edges.txt" may be two files of graphs.
    return None if edges and _HOLDS_GRAPHS.match(next(source.lines(), (0, ""))[1]) else edges


def listed_nodes(source: Source, ends: dict[str, int]) -> dict[str, dict[str, Any]]:
    """The attributes of each node that is listed for the edges in `source`, by its cell."""
    if (given := source.options.node_table) is False:
        return {}
    path = _partner(source, _EDGE_WORDS, _NODE_WORDS) if given is None else Path(given).expanduser()
    if path is None:
        return {}
    try:
        nodes = _nodes(Source(path, replace(source.options, header=None)), ends)
    except GraphFileError as error:
        if given is not None:
            raise
        warnings.warn(f"left out {error}. Pass node_table=False to ignore it", stacklevel=2)
        return {}
    known = set(map(number_or_text, nodes))
    if missing := [cell for cell in ends if number_or_text(cell) not in known]:
        reason = f"{len(missing):,} nodes, such as {missing[0]!r}, are not in {path.name}"
        warnings.warn(str(source.error(reason, ends[missing[0]])), stacklevel=2)
    return nodes


def _nodes(source: Source, ends: dict[str, int]) -> dict[str, dict[str, Any]]:
    separator = separator_of(source)
    if separator is None and source.is_table and len(next(source.lines(), (0, ""))[1].split()) < 2:
        separator = ","  # One column, whose names may have spaces.
    rows = list(rows_of(source, separator))
    if not rows:
        raise source.error("it holds no nodes")
    for line, cells, _ in rows:
        if len(cells) != (width := len(rows[0].cells)):
            raise source.error(f"there are {len(cells)} fields here, and {width} above", line)
    titles, wanted = list(map(plain_title, rows[0].cells)), set(map(number_or_text, ends))

    def fit(place: int) -> tuple[int, int]:
        shared = wanted & {number_or_text(row.cells[place]) for row in rows}
        return len(shared), -_ID_TITLES.index(titles[place]) if titles[place] in _ID_TITLES else -99

    # A column called "id" is the one, unless the edges name their nodes by another.
    place = max(range(width), key=fit)
    if "id" in titles and 2 * fit(titles.index("id"))[0] > fit(place)[0]:
        place = titles.index("id")
    if not fit(place)[0]:
        raise source.error("no column has the nodes that the edges name")
    first = rows[0].cells
    is_edge_end = number_or_text(first[place]) in wanted and titles[place] not in _ID_TITLES
    if is_edge_end or not isinstance(number_or_text(first[place]), str):
        names = ["label" if width == 2 else f"column {at}" for at in range(width)]
    else:
        names, rows = first, [row for row in rows if row.cells != first]
        if len(set(names)) < len(names):
            raise source.error("each column needs a name of its own", 1)
    nodes: dict[str, dict[str, Any]] = {}
    for line, cells, about in rows:
        if not cells[place] or nodes.setdefault(cells[place], about) is not about:
            raise source.error(f"the node {cells[place]!r} is empty, or declared twice", line)
    for at in (at for at, name in enumerate(names) if name and at != place):
        values = column_values(source, [(row.line, row.cells[at]) for row in rows], separator)
        for row, value in zip(rows, values, strict=True):
            row.written.update({} if value is None else {names[at]: value})
    return nodes
