"""One edge a line: fields apart by white space, or CSV."""

import ast
import csv
import io
import re
from collections.abc import Sequence
from typing import Any

import networkx as nx

from gmatch.formats.draft import Draft
from gmatch.formats.source import Source, integer_or_text, is_number

_END_NAMES = [
    ("source", "target"),
    ("from", "to"),
    ("u", "v"),
    ("src", "dst"),
    ("node1", "node2"),
    ("start", "end"),
]
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?")
Rows = list[tuple[int, list[str]]]


def read_edge_list(source: Source) -> list[nx.Graph]:
    first = next(source.lines(), (0, ""))[1].partition("{")[0]
    if "," in first or ";" in first:
        return read_csv(source)
    rows, written = [], []
    for number, line in source.lines():
        fields, brace, rest = line.partition(" {")
        rows.append((number, re.split(r"\s#", fields)[0].split()))
        written.append(_written_attributes(source, brace + rest, number) if brace else {})
    return [_graph(source, rows, written, needs_header=False)]


def read_csv(source: Source) -> list[nx.Graph]:
    skipped, first = next(source.lines(), (1, ""))
    separator = max(",;\t", key=re.sub('"[^"]*"', "", first).count)
    lines = io.StringIO(source.text, newline="").readlines()
    skipped -= first.lower() != f"sep={separator}"
    reader = csv.reader(lines[skipped:], delimiter=separator, skipinitialspace=True, strict=True)
    try:
        rows = [(reader.line_num + skipped, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise source.error(f"it is not valid CSV: {error}", reader.line_num + skipped) from error
    rows = [(line, cells) for line, cells in rows if any(cells)]
    # Spreadsheets add empty columns, and leave out empty cells at the end of a row.
    for _, cells in rows:
        while not cells[-1]:
            cells.pop()
    width = len(rows[0][1]) if rows else 0
    rows = [(line, cells + [""] * (width - len(cells))) for line, cells in rows]
    return [_graph(source, rows, [{} for _ in rows], needs_header=True)]


def _written_attributes(source: Source, text: str, line: int) -> dict[Any, Any]:
    """A dict, as `networkx.write_edgelist` writes it."""
    try:
        return {**ast.literal_eval(text)}
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError) as error:
        raise source.error(f"{text.strip()!r} is no dict of plain values", line) from error


def _header(source: Source, rows: Rows, is_needed: bool) -> tuple[list[str] | None, list[int]]:
    """The columns' names, if the first row has them, and the places of the two ends."""
    line, first = rows[0]
    names = [re.sub(r"[\s_]", "", cell.lower()) for cell in first]
    for ends in _END_NAMES[: None if is_needed else 2]:
        if set(ends) <= set(names):
            return first, [names.index(end) for end in ends]
    are_numbers = [[is_number(cell) for cell in cells[:2]] for _, cells in rows]
    if not any(are_numbers[0]):
        if len(rows) > 1 and all(map(all, are_numbers[1:])):
            return first, [0, 1]
        if is_needed:
            raise source.error(
                "this row could be a header or an edge. Name the two ends' columns "
                "'source' and 'target'",
                line,
            )
    return None, [0, 1]


def _graph(
    source: Source, rows: Rows, written: list[dict[Any, Any]], needs_header: bool
) -> nx.Graph:
    if not rows:
        raise source.error("it holds no edges")
    for line, cells in rows:
        if len(cells) < 2:
            raise source.error(f"an edge needs two ends, not {cells!r}", line)
        if len(cells) != len(rows[0][1]):
            reason = (
                f"there are {len(cells)} fields here, and {len(rows[0][1])} in line {rows[0][0]}"
            )
            raise source.error(reason, line)
    (line, first), (names, ends) = rows[0], _header(source, rows, needs_header)
    if names is not None:
        if len(set(filter(None, names))) < len(list(filter(None, names))):
            raise source.error("two columns have the same name", line)
        rows, written = rows[1:], written[1:]
    elif len(first) > 3:
        raise source.error("so many columns need a header, such as 'source target weight'", line)
    for place in (place for place in range(len(first)) if place not in ends):
        values = _column(source, [(line, cells[place]) for line, cells in rows])
        is_text = any(isinstance(value, str) for value in values)
        name = names[place] if names else "label" if is_text else "weight"
        for attributes, value in zip(written, values, strict=True):
            attributes.update({} if value is None else {name: value})

    draft = Draft(source)
    for (line, cells), attributes in zip(rows, written, strict=True):
        if not all(cells[end] for end in ends):
            raise source.error("an end of this edge is empty", line)
        u, v = (integer_or_text(cells[end]) for end in ends)
        draft.nodes.setdefault(u, {})
        draft.nodes.setdefault(v, {})
        draft.add_edge(u, v, attributes, line)
    return draft.graph_from_lines()


def _column(source: Source, cells: Sequence[tuple[int, str]]) -> list[Any]:
    """Numbers if every filled cell is one, with a point or a comma, and otherwise text."""
    filled = [(line, cell) for line, cell in cells if cell]
    is_numeric = all(is_number(c.replace(",", ".")) or _GROUPED.fullmatch(c) for _, c in filled)
    if not is_numeric or any(re.match("0[0-9]", cell) for _, cell in filled):
        return [cell or None for _, cell in cells]
    with_comma = [(line, cell) for line, cell in filled if "," in cell]
    has_points = any("." in cell for _, cell in filled)
    if (
        with_comma and (has_points or all(_GROUPED.fullmatch(cell) for _, cell in with_comma))
    ) or any(cell.count(",") > 1 for _, cell in with_comma):
        line, cell = with_comma[0]
        reason = f"the comma in {cell!r} could mark decimals or thousands; write a plain number"
        raise source.error(reason, line)
    values = (integer_or_text(cell.replace(",", ".")) for _, cell in cells)
    return [
        value if isinstance(value, int) else float(value) if value else None for value in values
    ]
