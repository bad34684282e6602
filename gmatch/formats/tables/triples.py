"""Tables of subject, relation and object, which an edge list's columns would misread."""

import re
from itertools import islice

import networkx as nx

from gmatch.formats.source import Source, is_number
from gmatch.formats.tables.cells import plain_title, shape_of
from gmatch.formats.tables.edge_lists import EdgeTable, check_shape, edge_graph
from gmatch.formats.tables.first_row import END_NAMES, END_NAMES_OR_NODES, check_column_numbers
from gmatch.formats.tables.rows import Row, rows_of, separator_of
from gmatch.formats.tables.titles import could_be_titles, twin_stem

_SAMPLE_ROWS = 5000
_RELATION = re.compile("(rel(ation(ship)?)?|pred(icate)?|property|interaction|verb)(id|type|name)?")
_ROLES = [("subject", "object"), ("subj", "obj"), ("head", "tail"), ("s", "o"), ("h", "t")]
_SUFFIX = re.compile("(id|entity|name)$")
#: Such as "_hypernym", "rdf:type", "has_part", "bornIn" and "capital of".
_PHRASE = re.compile(
    r"_[a-z_]+|(rdfs?|owl|skos|foaf):\w+|(is|has|was)[-_ A-Z].*"
    r"|.*([-_ ](of|in|to|by|at|on|for|with|from)|[a-z](Of|In|To|By|At|On|For|With|From))"
)
_VERB = re.compile(rf"[a-z]{{2,}}([^sui\W]s|ed)|is|has|{_PHRASE.pattern}")


def holds_triples(source: Source) -> bool:
    rows = list(islice(rows_of(source, separator_of(source)), _SAMPLE_ROWS))
    if not rows or any(len(row.cells) != len(rows[0].cells) for row in rows):
        return False
    titles = set(map(plain_title, rows[0].cells))
    if any(set(pair) <= titles for pair in END_NAMES + END_NAMES_OR_NODES):
        return False
    if _ends(rows[0].cells) is not None:
        return True
    if len(rows[0].cells) != 3 or plain_title(rows[0].cells[0]) in ("", "id"):
        return False
    cells = [row.cells for row in rows]
    if cells[0] == ["0", "1", "2"] and source.options.header is not False:
        del cells[0]  # As pandas names columns.
    if not cells or any(is_number(row[1]) or re.fullmatch("[-<>=:]+", row[1]) for row in cells):
        return False
    if (verdict := _by_columns(cells) if cells[1:] else False) is True:
        return True
    if verdict is False and (twin_stem(*cells[0][:2]) or not _could_relate(cells)):
        return False
    reason = "the second column could hold the edges' other ends, or the relations of triples"
    raise source.error(f"{reason}. Pass format='edgelist' or format='triples'", rows[0].line)


def _by_columns(rows: list[list[str]]) -> bool | None:
    """Whether these are triples, by which columns are alike. None if that leaves it open."""
    first, middle, last = map(set, zip(*rows, strict=True))
    are_weights = _are_numbers(rows, 2) and not _are_padded_ids(rows)
    if first & last and not are_weights and len(first & last) > len(middle & (first | last)):
        return True
    # Relations are few, as labels are. Numbers are weights, unless they are the first nodes too.
    if first & middle or len(middle) > len(last) or (are_weights and not first & last):
        return False
    firsts, middles, lasts = ({shape_of(row[at]) for row in rows[1:]} for at in range(3))
    is_middle_apart = firsts.isdisjoint(middles) and (
        firsts == lasts or all("_" in x for x in middle)
    )
    if firsts == middles != lasts or (len(middle) == len(last) and not is_middle_apart):
        return False
    if firsts == lasts and is_middle_apart and len(middle) < len(last) and not are_weights:
        return True
    return None


def _could_relate(rows: list[list[str]]) -> bool:
    """Whether a middle column that has no node of the first reads like relations."""
    first, middle, last = map(set, zip(*rows, strict=True))
    if first & middle:
        return False

    def is_typical(words: re.Pattern[str]) -> bool:
        before, share, after = (
            sum(words.fullmatch(cell) is not None for cell in column) / len(column)
            for column in (first, middle, last)
        )
        return share > max(0.5, before, after)

    if _are_numbers(rows, 2):  # Weights, unless they are as long as the first column's numbers.
        ours, theirs = (max(len(row[at]) for row in rows[-1:] + rows[1:]) for at in (0, 2))
        are_ids = all(row[2].isdigit() for row in rows[1:]) and ours == theirs > 2
        are_few = 2 * len(middle) <= len(rows) < 2 * len(last)
        return _are_numbers(rows, 0) and (is_typical(_PHRASE) or (are_ids and are_few))
    if is_typical(_PHRASE) or (len(rows) > 1 and len(middle) <= len(last) and is_typical(_VERB)):
        return True
    # As edges, no two of these would meet or have the same label.
    is_scattered = len(first | middle | last) == 3 * len(rows) > 6
    is_worded = all(re.fullmatch("[a-z]{3,}", cell) for cell in middle)
    return is_scattered and is_worded and set(map(shape_of, first)) == set(map(shape_of, last))


def _are_numbers(rows: list[list[str]], place: int) -> bool:
    return all(is_number(row[place].replace(",", ".")) for row in rows[1:] or rows)


def _are_padded_ids(rows: list[list[str]]) -> bool:
    """Such as WordNet's 00260881, at both ends. No weight is written so."""
    ends = [row[at] for row in rows[1:] for at in (0, 2)]
    is_even = all(cell.isdigit() and len(cell) == len(ends[0]) for cell in ends)
    return is_even and any(re.match("0[0-9]", row[2]) for row in rows)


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
        has_header = ends is not None
        if not has_header:
            check_column_numbers(source, rows, separator)
            _check_first_triple(source, rows)
    return [edge_graph(source, EdgeTable(rows, separator, ends or [0, 2], has_header, True, []))]


def _check_first_triple(source: Source, rows: list[Row]) -> None:
    line, first, _ = rows[0]
    comes_again = any(cell in first for row in rows[1:] for cell in row.cells)
    if comes_again or not rows[1:] or any(map(is_number, first)):
        return
    below = [(row.cells[0], row.cells[2]) for row in rows[1:]]
    if source.is_table or could_be_titles((first[0], first[2]), below):
        reason = "this row could be a header or a triple. Pass header=True or header=False"
        raise source.error(reason, line)
