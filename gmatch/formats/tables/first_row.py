"""Whether the first row of an edge list is an edge, a header, or the numbers of nodes and edges."""

import re

from gmatch.formats.source import Source, integer_or_text, is_number
from gmatch.formats.tables.cells import plain_title
from gmatch.formats.tables.rows import Row
from gmatch.formats.tables.titles import could_be_column_numbers, could_be_titles

END_NAMES = [("source", "target"), ("from", "to"), ("src", "dst")]
END_NAMES_OR_NODES = [("u", "v"), ("node1", "node2"), ("start", "end")]
_ADD_A_HEADER = "Name the two ends' columns 'source' and 'target' in a header"
_OR_A_MATRIX = ", or pass format='adjacency' if this is a matrix"
_SAY_WHICH = "Pass header=True if it is no edge, and header=False if it is"


def counted_nodes(source: Source, rows: list[Row]) -> list[int] | None:
    """If the first row holds counts, the nodes that it adds to those of the edges."""
    counts = " ".join(rows[0].cells).split()
    is_counts = all(re.fullmatch("0|[1-9][0-9]{0,17}", word) for word in counts)
    if source.options.header is False or rows[0].written or not (is_counts and rows[1:]):
        return None
    line, edges = rows[0].line, [row.cells[:2] for row in rows[1:]]
    nodes = {integer_or_text(cell) for ends in edges for cell in ends}
    widths = {sum(map(bool, row.cells)) for row in rows[1:]}
    has_numbers = any(isinstance(node, int) for node in nodes)
    size = _size(list(map(int, counts)), nodes, edges)
    if source.options.header is None:
        # A row of another shape than all the others, or of another kind, is hardly an edge.
        is_apart = len(counts) not in widths or not has_numbers
        is_near = not has_numbers and {len(nodes), len(edges)} & set(map(int, counts[:2]))
        if size is None and not is_near:
            return None
        if size is None or not is_apart or (len(counts) == 1 and size > len(nodes)):
            reason = "this could be an edge, or the numbers of nodes and edges"
            raise source.error(f"{reason}. {_SAY_WHICH}", line)
    if size is None:
        return []
    source.check_implied(size, "nodes", line)
    first = 0 if 0 in nodes else 1
    return [] if size == len(nodes) else [x for x in range(first, first + size) if x not in nodes]


def _size(counts: list[int], nodes: set[int | str], edges: list[list[str]]) -> int | None:
    """The number of nodes, if the counts agree with the edges."""

    def holds(size: int) -> bool:
        numbers = range(size) if 0 in nodes else range(1, size + 1)
        return len(nodes) == size or all(isinstance(x, int) and x in numbers for x in nodes)

    def is_edge_count(count: int) -> bool:
        if 2 * count != len(edges):
            return count == len(edges)
        return sorted(edges) == sorted(ends[::-1] for ends in edges)  # Each is listed both ways.

    match counts:
        case [size] if holds(size):
            return size
        case [count] if is_edge_count(count):
            return len(nodes)
        case [size, count] | [size, _, count] if size in counts[-2:-1] and is_edge_count(count):
            if holds(size):
                return size
    is_swapped = len(counts) == 2 and counts[0] > counts[1] == len(nodes) and counts[0] not in nodes
    return len(nodes) if is_swapped and is_edge_count(counts[0]) else None


def ends_in_header(source: Source, rows: list[Row], is_expected: bool) -> list[int] | None:
    """The places of the two ends, or None if the first row is an edge."""
    (line, first, written), below = rows[0], [row.cells for row in rows[1:]]
    names, is_header = list(map(plain_title, first)), source.options.header
    if is_header is False or written or (any(map(is_number, first)) and not is_header):
        return None
    for pair in END_NAMES:
        if set(pair) <= set(names):
            return [names.index(name) for name in pair]
    known = [pair for pair in END_NAMES_OR_NODES if set(pair) <= set(names)]
    ends = [names.index(name) for name in known[0]] if known else [0, 1]
    comes_again = any(cells[end] in first[:2] for cells in below for end in ends)
    heads_numbers = any(all(map(is_number, column)) for column in zip(*below, strict=True))
    if is_header or (not comes_again and (heads_numbers or (known and is_expected))):
        # Among more columns, only twins such as "gene1" and "gene2" are surely the ends.
        are_twins = all(names[:2]) and names[0][:-1] == names[1][:-1]
        are_first = (len(names) == 2 or is_header) and names[0] not in ("", "id", "index")
        if known or are_twins or are_first:
            return ends
        advice = _ADD_A_HEADER + _OR_A_MATRIX * (len(names) > 2)
        raise source.error(f"which columns are the ends is unclear. {advice}", line)
    if (
        is_expected
        or (known and below and not comes_again)
        or could_be_titles((first[0], first[1]), [(cells[0], cells[1]) for cells in below])
    ):
        raise source.error(f"this row could be a header or an edge. {_SAY_WHICH}", line)
    return None


def check_column_numbers(source: Source, rows: list[Row], separator: str | None) -> None:
    if source.options.header is not None or rows[0].cells[0] != "0":
        return
    line = next(source.lines())[1]
    is_spaced = separator is None and "\t" not in line
    if "{" not in line and could_be_column_numbers([row.cells for row in rows], is_spaced):
        reason = "this row could be an edge, or the numbers that pandas gives to unnamed columns"
        raise source.error(f"{reason}. {_SAY_WHICH}", rows[0].line)


def check_first_edge(source: Source, rows: list[Row]) -> None:
    row = rows[0]
    is_binary = all(cell in ("0", "1") for each in rows for cell in each.cells)
    if is_binary and source.options.header is not False and any(x.cells[2:] == ["0"] for x in rows):
        reason = "these zeros and ones are no square matrix. Pass header=False if they are edges"
        raise source.error(reason, row.line)
    if len(row.cells) > 3:
        reason = f"there are more than three columns. {_ADD_A_HEADER}{_OR_A_MATRIX}"
        raise source.error(reason, row.line)
    if re.fullmatch("[-<>=:]+", row.cells[1]):
        raise source.error(f"leave out the {row.cells[1]!r} between the two ends", row.line)
