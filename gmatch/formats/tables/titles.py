"""Signs that a table's first row holds titles, where nothing else leads one to expect a header."""

import re
from collections import Counter

from gmatch.formats.source import integer_or_text
from gmatch.formats.tables.cells import plain_title, shape_of

_ROLE = re.compile(
    "(source|target|src|dst|dest(ination)?|origin|from|to|head|tail|subject|object|node|vertex"
    "|parent|child|ancestor|descendant|predecessor|successor|call(er|ee)|follow(er|ee|ed)"
    "|sender|receiver|recipient|cit(ing|ed)|employ(er|ee)|manager|package|dependency"
    "|user|item|product|author|paper|actor|movie|person|name|id"
    "|tf|regulator|gene|protein|bait|prey|ligand|receptor|drug|disease)+"
)
_TWIN_MARKS = [("1", "2"), ("0", "1"), ("a", "b"), ("x", "y"), ("i", "j")]
#: A letter that tells twins apart stands out, unlike those of "max" and "may".
_MARK = re.compile(r"[12]|[a-z][BYJ]|[-_. ][BYJbyj](?![a-z])")
#: With fewer rows below it, a first row may well differ from all of them by chance.
_ROWS_FOR_KIND, _ROWS_FOR_SHAPE, _ROWS_FOR_LONE_EDGE = 3, 10, 30


def could_be_titles(first: tuple[str, str], below: list[tuple[str, str]]) -> bool:
    """Whether the first ends stand out. Titles name no node of another edge."""
    below = [ends for ends in below if ends != first]  # Joined files repeat their header.
    degrees = Counter(cell for ends in below for cell in ends)
    if not below or any(cell in degrees for cell in first):
        return False
    if all(_ROLE.fullmatch(plain_title(cell)) for cell in first):
        return True
    if stem := twin_stem(*first):
        is_a_name = any(plain_title(cell).startswith(stem) for cell in degrees)
        if not is_a_name and 2 * sum(bool(twin_stem(*ends)) for ends in below) < len(below):
            return True
    shapes, own = set(map(shape_of, degrees)), set(map(shape_of, first))
    if any("9" in shape for shape in own):
        return False
    if len(below) >= _ROWS_FOR_KIND and all("9" in shape for shape in shapes):
        return True
    if len(below) >= _ROWS_FOR_SHAPE * len(shapes) and own.isdisjoint(shapes):
        return True
    is_only_lone_edge = all(degrees[u] + degrees[v] > 2 for u, v in below)
    return len(below) >= _ROWS_FOR_LONE_EDGE and is_only_lone_edge


def twin_stem(first: str, second: str) -> str:
    """What "gene1" and "gene2" share, or "Protein A name" and "Protein B name"."""
    if not _MARK.search(second):
        return ""
    first, second = plain_title(first), plain_title(second)
    places = [at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b]
    if len(first) != len(second) or len(places) != 1:
        return ""
    stem, marks = first[: places[0]], (first[places[0]], second[places[0]])
    return stem if marks in _TWIN_MARKS and stem.rstrip("-.")[-1:].isalpha() else ""


def could_be_column_numbers(rows: list[list[str]], is_spaced: bool) -> bool:
    """pandas calls unnamed columns 0, 1, 2. But many a graph's first edge is 0, 1 too."""
    first, *below = rows
    if not below or first != list(map(str, range(len(first)))):
        return False
    are_whole = [
        any(isinstance(integer_or_text(cell), int) for cell in column)
        for column in zip(*below, strict=True)
    ]
    if not any(are_whole[:2]) or (len(below) >= _ROWS_FOR_KIND and not all(are_whole)):
        return True
    if is_spaced:  # As NetworkX and people write edges, and pandas hardly does.
        return False
    nodes = {cell for cells in rows for cell in cells[:2]}
    if not any(cell in ("0", "1") for cells in below for cell in cells[:2]):
        return nodes != set(map(str, range(len(nodes))))
    # Or it is all that would make this a multigraph.
    edges = [(cells[0], cells[1]) for cells in below]
    return ("0", "1") in edges and len(set(edges)) == len(edges)
