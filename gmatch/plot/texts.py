"""Users' labels as short plain text, and the room that it takes."""

from collections.abc import Hashable
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from gmatch.inputs.costs import Attributes
from gmatch.inputs.labels import (
    ID,
    Label,
    is_molecule,
    label_names,
    labels_for,
    molecule_labels,
    read_labels,
)
from gmatch.packing.comparison import check_comparable
from gmatch.results.shortening import printable
from gmatch.support.arrays import Floats

#: Users' text is shown as it is, whatever signs it holds.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
FONT_SIZE, _MOST_PARTS = 8, 3


def text_of(value: object, width: int = 16) -> str:
    text = printable(str(value))
    return text if len(text) <= width else f"{text[: width - 1]}…"


def label_text(label: Label, attributes: Attributes, node: Hashable = None) -> str:
    """With a line for each attribute of a list, and for each part of a short tuple."""
    if label == molecule_labels()[0]:
        return _atom_text(attributes)
    lines: list[object] = []
    for name in label_names(label):
        [value] = read_labels(name, [attributes], [node], missing="")
        is_split = name is not ID and isinstance(value, tuple) and len(value) <= _MOST_PARTS
        lines += value if is_split else [value]
    return "\n".join(filter(None, map(text_of, lines)))


def _atom_text(atom: Attributes) -> str:
    """As chemists write it, such as 13C or NH+, with its stereo below."""

    def times(sign: str, count: Any) -> str:
        return "" if not count else sign if count == 1 else f"{sign}{count}"

    charge = atom.get("charge") or 0
    parts = [atom.get("isotope", ""), atom.get("label", ""), times("H", atom.get("hydrogens"))]
    parts += times("+" if charge > 0 else "-", abs(charge)), times("•", atom.get("radicals"))
    lines = "".join(map(str, parts)), atom.get("stereo", "")
    return "\n".join(filter(None, map(text_of, lines)))


def shown_labels(
    graphs: list[nx.Graph], node_label: Label, edge_label: Label
) -> tuple[Label, Label]:
    """Those that are named, or else the molecules' own. They are checked."""
    if node_label is not None or edge_label is not None or all(map(is_molecule, graphs)):
        node_label, edge_label = labels_for(graphs, node_label, edge_label)
    check_comparable(graphs, node_label, edge_label)
    return node_label, edge_label


def node_texts(graph: nx.Graph, label: Label) -> dict[Hashable, str]:
    """Each node's label, or else its id."""
    label = label if label_names(label) else ID
    return {node: label_text(label, attributes, node) for node, attributes in graph.nodes.items()}


def text_box(text: str) -> Floats:
    """Its width and height in points at `FONT_SIZE`, with a little air."""
    font, lines = FontProperties(size=FONT_SIZE), text.split("\n")
    width = max(text_to_path.get_text_width_height_descent(line, font, False)[0] for line in lines)
    return np.array([1.08 * width + 2, 1.2 * FONT_SIZE * len(lines) + 1])
