"""One edge a line: which columns of a table are the ends, and what the others hold."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import networkx as nx

from gmatch.formats.draft import Draft
from gmatch.formats.source import Source, integer_or_text, is_number
from gmatch.formats.tables.rows import Row, separated_rows, separator_of, spaced_rows

_END_NAMES = [("source", "target"), ("from", "to"), ("src", "dst")]
_END_NAMES_OR_NODES = [("u", "v"), ("node1", "node2"), ("start", "end")]
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2}([,.\s][0-9]{3})+([.,][0-9]*)?")
_NO_NUMBER = {"", "NA", "N/A", "n/a", "#N/A", "nan", "NaN", "null", "NULL", "None"}
_ADD_A_HEADER = "Name the two ends' columns 'source' and 'target' in a header"


def read_edge_list(source: Source) -> list[nx.Graph]:
    return [_graph(source, separator_of(source, is_csv=source.is_table))]


def read_csv(source: Source) -> list[nx.Graph]:
    return [_graph(source, separator_of(source, is_csv=True))]


def _graph(source: Source, separator: str | None) -> nx.Graph:
    rows = spaced_rows(source) if separator is None else list(separated_rows(source, separator))
    _check_shape(source, rows)
    expects_header = source.suffix in (".csv", ".tsv") or separator not in (None, "\t")
    first, ends = rows[0], _ends_in_header(source, rows, expects_header)
    if ends is None:
        _check_first_edge(source, rows)
        ends, names = [0, 1], None
    else:
        names = first.cells
        rows = [row for row in rows if row.cells != names]  # Joined files repeat their header.
        if not rows:
            raise source.error("it holds a header and no edges", first.line)
        if len(set(names)) < len(names) or "" in names[1:]:
            raise source.error("each column needs a name of its own", first.line)

    stated = set()
    for place in (place for place in range(len(first.cells)) if place not in ends):
        values = _column(source, [(row.line, row.cells[place]) for row in rows], separator)
        is_text = any(isinstance(value, str) for value in values)
        name = names[place] if names else "label" if is_text else "weight"
        if name == "Type" and set(values) <= {"Directed", "Undirected"}:  # As Gephi exports.
            stated = set(values)
        elif name:  # A first column without a name holds the row numbers of pandas or R.
            for row, value in zip(rows, values, strict=True):
                row.written.update({} if value is None else {name: value})
    if len(stated) > 1:
        raise source.error("directed and undirected edges cannot be mixed", first.line)

    draft = Draft(source)
    nodes = _node_ids(source, rows, ends)
    for row in rows:
        u, v = (nodes[row.cells[end]] for end in ends)
        draft.nodes.setdefault(u, {})
        draft.nodes.setdefault(v, {})
        draft.add_edge(u, v, row.written, row.line)
    return draft.graph("Directed" in stated) if stated else draft.graph_from_lines()


def _check_shape(source: Source, rows: list[Row]) -> None:
    if not rows:
        raise source.error("it holds no edges")
    for line, cells, _ in rows:
        if len(cells) < 2:
            raise source.error(f"an edge needs two ends, not {cells!r}", line)
        if len(cells) != (width := len(rows[0].cells)):
            reason = f"there are {len(cells)} fields here, and {width} in line {rows[0].line}"
            raise source.error(reason, line)


def _ends_in_header(source: Source, rows: list[Row], is_expected: bool) -> list[int] | None:
    """The places of the two ends, or None if the first row is an edge."""
    (line, first, written), below = rows[0], [row.cells for row in rows[1:]]
    names = [re.sub(r"[\s_]", "", cell.lower()) for cell in first]
    if written or any(map(is_number, first)):
        return None
    for pair in _END_NAMES:
        if set(pair) <= set(names):
            return [names.index(name) for name in pair]
    known = [pair for pair in _END_NAMES_OR_NODES if set(pair) <= set(names)]
    ends = [names.index(name) for name in known[0]] if known else [0, 1]
    comes_again = any(cells[end] in first[:2] for cells in below for end in ends)
    heads_numbers = any(all(map(is_number, column)) for column in zip(*below, strict=True))
    if not comes_again and (heads_numbers or (known and is_expected)):
        # Among more columns, only twins such as "gene1" and "gene2" are surely the ends.
        are_twins = all(names[:2]) and names[0][:-1] == names[1][:-1]
        if known or are_twins or (len(names) == 2 and names[0] not in ("", "id", "index")):
            return ends
        raise source.error(f"which columns are the ends is unclear. {_ADD_A_HEADER}", line)
    if is_expected or (known and below and not comes_again):
        raise source.error(f"this row could be a header or an edge. {_ADD_A_HEADER}", line)
    return None


def _check_first_edge(source: Source, rows: list[Row]) -> None:
    line, first, _ = rows[0]
    if len(first) > 3:
        raise source.error(f"there are more than three columns. {_ADD_A_HEADER}", line)
    if re.fullmatch("[-<>=:]+", first[1]):
        raise source.error(f"leave out the {first[1]!r} between the two ends", line)
    size, count = integer_or_text(first[0]), integer_or_text(first[-1])
    if isinstance(size, int) and count == len(rows) - 1 > 0 and first[1] in (first[0], first[-1]):
        others = (integer_or_text(cell) for row in rows[1:] for cell in row.cells[:2])
        if all(isinstance(node, int) and node <= size for node in others):
            reason = "this could be an edge, or the numbers of nodes and edges"
            raise source.error(f"{reason}. Delete the line, or put 'source target' above it", line)


def _node_ids(source: Source, rows: list[Row], ends: list[int]) -> dict[str, int | str]:
    lines = {row.cells[end]: row.line for row in reversed(rows) for end in ends}
    if "" in lines:
        raise source.error("an end of this edge is empty", lines[""])
    numbers = {cell: _number_or_text(cell) for cell in lines}
    # pandas and NumPy write the node 1 as "1.0" in a column of floats.
    if all(not isinstance(x, str) and abs(x) < 2**53 and x == int(x) for x in numbers.values()):
        return {cell: int(number) for cell, number in numbers.items()}
    words = [cell for cell, number in numbers.items() if isinstance(number, str)]
    if 0 < len(words) < len(lines) / 2 and all(map(_is_spoilt_number, words)):
        reason = f"the other nodes are numbers, and {words[0]!r} is none; mend or delete the row"
        raise source.error(reason, lines[words[0]])
    spellings: dict[str, str] = {}
    for cell in words:
        if (other := spellings.setdefault(unicodedata.normalize("NFC", cell), cell)) != cell:
            raise source.error(f"{cell!a} and {other!a} look alike; use one spelling", lines[cell])
    return {cell: integer_or_text(cell) for cell in lines}


def _is_spoilt_number(cell: str) -> bool:
    """Such as "NA", "#REF!" or "2 #note", but not a name such as "root"."""
    return cell in _NO_NUMBER or not cell[0].isalnum() or cell.split()[0].isdigit()


def _number_or_text(cell: str) -> int | float | str:
    if re.match("0[0-9]", cell) or not (is_number(cell) or cell in ("inf", "-inf")):
        return cell
    whole = integer_or_text(cell)
    return whole if isinstance(whole, int) else float(cell)


def _column(source: Source, cells: Sequence[tuple[int, str]], separator: str | None) -> list[Any]:
    """Each number is one even among words, so that a label is the same in every file."""
    filled = [(line, cell) for line, cell in cells if cell not in _NO_NUMBER]
    if not filled or not all(
        is_number(cell.replace(",", ".")) or _THOUSANDS.fullmatch(cell) for _, cell in filled
    ):
        return [_number_or_text(cell) if cell else None for _, cell in cells]
    marks = {mark for _, cell in filled for mark in ",." if mark in cell}
    # Where semicolons separate the cells, "1.200" may be twelve hundred too.
    doubtful = "," if "," in marks or separator != ";" else "."
    marked = [(line, cell) for line, cell in filled if doubtful in cell]
    unclear = [(line, cell) for line, cell in filled if not is_number(cell.replace(",", "."))]
    if len(marks) > 1 or all(_THOUSANDS.fullmatch(cell) for _, cell in marked):
        unclear += marked
    if unclear:
        line, cell = unclear[0]
        reason = f"the marks in {cell!r} could be for decimals or thousands; write a plain number"
        raise source.error(reason, line)
    return [
        None if cell in _NO_NUMBER else _number_or_text(cell.replace(",", ".")) for _, cell in cells
    ]
