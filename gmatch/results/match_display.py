"""A `Match` in a notebook."""

from typing import TYPE_CHECKING

from gmatch.results.display import Excerpt, as_html
from gmatch.results.shortening import first_few, shortened

if TYPE_CHECKING:
    from gmatch.results.match import Match

#: The edits of a pair with more nodes and arcs than this are not listed merely to be shown.
_MOST_ELEMENTS = 50_000


def match_html(found: "Match") -> str:
    facts = {
        "distance": found.distance,
        "exact": found.exact,
        "lower bound": found.lower_bound,
        "upper bound": found.upper_bound,
        "estimate": found.estimate,
        "matched nodes": len(found.mapping),
    }
    if _unlisted_elements(found) > _MOST_ELEMENTS:
        return as_html("Match", facts, "The graphs are large. Read .edits to list the edits.")
    rows = ((str(edit).removesuffix(f": {edit.cost:g}"), edit.cost) for edit in found.edits)
    parts: list[Excerpt | str] = [Excerpt("edits", ["edit", "cost"], rows, len(found.edits))]
    if ignored := found._path.ignored:
        lists = (f"{key}_label: {first_few(map(shortened, each))}" for key, each in ignored.items())
        parts += [f"Only structure was compared. Attributes count when named ({'; '.join(lists)})."]
    return as_html("Match", facts, *parts)


def _unlisted_elements(found: "Match") -> int:
    """How many nodes and arcs it would take to list the edits: none, once they are listed."""
    if not callable(pending := vars(found)["edits"]):
        return 0
    _, comparison, _, first, second, _ = pending.args
    count = 0
    for arrays, position in (comparison.left.arrays, first), (comparison.right.arrays, second):
        start, end = arrays.node_start[position : position + 2]
        count += end - start + arrays.arc_start[end] - arrays.arc_start[start]
    return int(count)
