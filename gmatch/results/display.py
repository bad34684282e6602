"""Results as HTML, for notebooks. All text passes through here, to be escaped and cut.

No colour is set, so the notebook's own theme applies.
"""

import html
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from gmatch.inputs.costs import OPERATIONS, Costs, is_function
from gmatch.inputs.labels import Label, label_names
from gmatch.results.shortening import printable, shortened

MOST_ROWS = 12
_MOST_CHARACTERS = 300
#: MathJax and KaTeX read the page's text, where an entity is no disguise. But they find no
#: delimiter that is split over elements.
_STARTS_MATHS = re.compile(r"[$\\]")


class Excerpt(NamedTuple):
    """A table of `length` rows, of which only the first few are ever drawn from `rows`."""

    #: What a row is, in the plural.
    noun: str
    titles: Sequence[str]
    rows: Iterable[Sequence[Any]]
    length: int


def as_html(title: str, facts: Mapping[str, Any], *parts: Excerpt | str) -> str:
    """A title, the facts that are not None, and then tables and remarks."""
    listed = "".join(
        f'<span style="display:inline-block;margin-right:1.5em">{_escaped(name)}: '
        f"<b>{_escaped(value)}</b></span> "
        for name, value in facts.items()
        if value is not None
    )
    below = "".join(_remark(part) if isinstance(part, str) else _table(part) for part in parts)
    return (
        '<div class="gmatch tex2jax_ignore mathjax_ignore" style="overflow-x:auto">'
        f'<div style="font-size:1.1em"><b>{_escaped(title)}</b></div>'
        f'<div style="overflow-wrap:anywhere">{listed}</div>{below}</div>'
    )


def mapping_excerpt(mapping: Mapping[Any, Any], noun: str = "matched nodes") -> Excerpt:
    rows = (tuple(map(shortened, pair)) for pair in mapping.items())
    return Excerpt(noun, ["in the first graph", "in the second"], rows, len(mapping))


def comparison_facts(node_label: Label, edge_label: Label, costs: Costs) -> dict[str, str]:
    """What is compared, and those costs that are not 1."""
    prices = {name: getattr(costs, name) for name in OPERATIONS}
    unusual = [f"{name}={_price(cost)}" for name, cost in prices.items() if cost != 1]
    if costs.edge_rev is not None:
        unusual.append(f"edge_rev={costs.edge_rev:g}")
    return {
        "node label": shortened(node_label) if label_names(node_label) else "none",
        "edge label": shortened(edge_label) if label_names(edge_label) else "none",
        "costs": ", ".join(unusual) or "1 for each edit",
    }


def _price(cost: Any) -> str:
    if isinstance(cost, float):
        return f"{cost:g}"
    return "a function" if is_function(cost) else f"a {type(cost).__name__}"


def _table(excerpt: Excerpt) -> str:
    rows = list(islice(excerpt.rows, MOST_ROWS))
    if not rows:
        return _remark(f"No {excerpt.noun}.")
    sides = ["right" if _is_number(value) else "left" for value in rows[0]]

    def line(tag: str, values: Sequence[Any]) -> str:
        cells = zip(sides, map(_escaped, values), strict=True)
        return "".join(f'<{tag} style="text-align:{to}">{text}</{tag}>' for to, text in cells)

    body = "".join(f"<tr>{line('td', row)}</tr>" for row in rows)
    more = excerpt.length - len(rows)
    return (
        f'<table style="margin:0.5em 0"><thead><tr>{line("th", excerpt.titles)}</tr></thead>'
        f"<tbody>{body}</tbody></table>"
    ) + _remark(f"… and {more:,} more, of {excerpt.length:,} {excerpt.noun}." if more > 0 else "")


def _remark(text: str) -> str:
    return f'<div style="opacity:0.75">{_escaped(text)}</div>' if text else ""


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _escaped(value: Any) -> str:
    text = _text(value)
    if (more := len(text) - _MOST_CHARACTERS) > 30:
        text = f"{text[:_MOST_CHARACTERS]}… ({more:,} more characters)"
    return _STARTS_MATHS.sub(
        lambda found: f"<span>&#{ord(found[0])};</span>", html.escape(printable(text))
    )


def _text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{int(value):,}"
    if isinstance(value, Real):
        # Large bounds that differ must not look alike.
        return f"{float(value):,.6g}" if abs(float(value)) < 1e4 else f"{float(value):,.12g}"
    return "" if value is None else value if isinstance(value, str) else shortened(value)
