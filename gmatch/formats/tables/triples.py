"""Tables of subject, relation and object, which an edge list's columns would misread."""

import re
from itertools import islice

import networkx as nx

from gmatch.formats.source import Source, is_number
from gmatch.formats.tables.cells import plain_title
from gmatch.formats.tables.edge_lists import EdgeTable, check_shape, edge_graph
from gmatch.formats.tables.first_row import END_NAMES, END_NAMES_OR_NODES
from gmatch.formats.tables.rows import Row, rows_of, separator_of

_SAMPLE_ROWS = 5000
_RELATION = re.compile("(rel(ation(ship)?)?|pred(icate)?|property|interaction|verb)(id|type|name)?")
_ROLES = [("subject", "object"), ("subj", "obj"), ("head", "tail"), ("s", "o"), ("h", "t")]
_SUFFIX = re.compile("(id|entity|name)$")


def holds_triples(source: Source) -> bool:
    rows = list(islice(rows_of(source, separator_of(source)), _SAMPLE_ROWS))
    if not rows or any(len(row.cells) != len(rows[0].cells) for row in rows):
        return False
    titles = set(map(plain_title, rows[0].cells))
    if any(set(pair) <= titles for pair in END_NAMES + END_NAMES_OR_NODES):
        return False
    if _ends(rows[0].cells) is not None:
        return True
    if len(rows[0].cells) != 3 or len(rows) < 2 or plain_title(rows[0].cells[0]) in ("", "id"):
        return False
    first, middle, last = map(set, zip(*(row.cells for row in rows), strict=True))
    if any(is_number(cell) or re.fullmatch("[-<>=:]+", cell) for cell in middle):
        return False
    are_numbers = all(is_number(row.cells[2].replace(",", ".")) for row in rows[1:])
    if first & last and not are_numbers and len(first & last) > len(middle & (first | last)):
        return True
    # Relations are few, as labels are. Numbers are weights, unless they are the first nodes too.
    if first & middle or len(middle) > len(last) or (are_numbers and not first & last):
        return False
    firsts, middles, lasts = ({_shape(row.cells[at]) for row in rows[1:]} for at in range(3))
    is_middle_apart = firsts.isdisjoint(middles) and (
        firsts == lasts or all("_" in x for x in middle)
    )
    if firsts == middles != lasts or (len(middle) == len(last) and not is_middle_apart):
        return False
    if firsts == lasts and is_middle_apart and len(middle) < len(last) and not are_numbers:
        return True
    reason = "the second column could hold the edges' other ends, or the relations of triples"
    raise source.error(f"{reason}. Pass format='edgelist' or format='triples'", rows[0].line)


def _shape(cell: str) -> str:
    """Nodes of one kind are named alike: "n7" and "n12" are both "a9"."""
    return re.sub("[0-9]+", "9", re.sub("[A-Z]+", "A", re.sub("[a-z]+", "a", cell)))


def _ends(header: list[str]) -> list[int] | None:
    """The places of the subject and the object, if the row is a header of triples."""
    titles = [_SUFFIX.sub("", title) for title in map(plain_title, header)]
    if any(_RELATION.fullmatch(title) or title in ("p", "r") for title in titles):
        for pair in _ROLES:
            if set(pair) <= set(titles):
                return [titles.index(title) for title in pair]
    return [0, 2] if len(header) == 3 and _RELATION.fullmatch(titles[1]) else None


def read_triples(source: Source) -> list[nx.Graph]:
    separator = separator_of(source)
    rows = list(rows_of(source, separator))
    check_shape(source, rows)
    ends = _ends(rows[0].cells)
    if ends is None and len(rows[0].cells) != 3:
        reason = "a header must name the columns 'subject', 'relation' and 'object'"
        raise source.error(f"there are not three columns, so {reason}", rows[0].line)
    if (has_header := source.options.header) is None:
        has_header = ends is not None or _is_header(source, rows)
    return [edge_graph(source, EdgeTable(rows, separator, ends or [0, 2], has_header, True, []))]


def _is_header(source: Source, rows: list[Row]) -> bool:
    line, first, _ = rows[0]
    comes_again = any(cell in first for row in rows[1:] for cell in row.cells)
    if source.is_table and rows[1:] and not comes_again and not any(map(is_number, first)):
        reason = "this row could be a header or a triple. Pass header=True or header=False"
        raise source.error(reason, line)
    return False
