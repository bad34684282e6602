"""Labelled pairs as single rows, as a data frame, and in a notebook."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import networkx as nx
import numpy as np

from gmatch.datasets.rows import Columns, Contents, Rows
from gmatch.results.display import MOST_ROWS, Excerpt, as_html, comparison_facts
from gmatch.support.extras import require

if TYPE_CHECKING:
    from gmatch.datasets.stored import StoredRows


class LabelledPair(NamedTuple):
    """One row of a `PairSet`."""

    first: int
    second: int
    lower: float
    upper: float
    exact: bool
    mapping: dict[Hashable, Hashable] | None


def data_frame(graphs: Sequence[nx.Graph], columns: Columns) -> Any:
    pandas = require("pandas", "pandas")
    table = {**columns._asdict(), "exact": columns.lower == columns.upper}
    if any("name" in graph.graph for graph in graphs):
        names = np.fromiter((graph.name for graph in graphs), object, len(graphs))
        table |= {"first_name": names[columns.first], "second_name": names[columns.second]}
    return pandas.DataFrame(table, copy=True)


def pairs_html(contents: Contents, rows: "Rows | StoredRows", count: int) -> str:
    facts = {"pairs": count, "graphs": len(contents.graphs)}
    about = facts | comparison_facts(contents.node_label, contents.edge_label, contents.costs)
    try:
        columns = rows.columns if isinstance(rows, Rows) else rows.leading(MOST_ROWS)
    except (OSError, RuntimeError, ValueError) as error:
        return as_html("PairSet", about, f"The rows cannot be read: {error}")
    listed = (
        (row, *each, each[2] == each[3]) for row, each in enumerate(zip(*columns, strict=True))
    )
    titles = ["row", *Columns._fields, "exact"]
    return as_html("PairSet", about, Excerpt("pairs", titles, listed, count))
