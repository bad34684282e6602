"""The JSON of Cytoscape and Cytoscape.js, whose elements are in two lists or in one."""

from typing import Any

import networkx as nx

from gmatch.formats.draft import Draft
from gmatch.formats.source import Source


def is_element(value: Any) -> bool:
    """A whole network has "data" too."""
    return (
        isinstance(value, dict)
        and isinstance(value.get("data"), dict)
        and not {"elements", "nodes", "id", "source"} & set(value)
    )


def has_elements(record: dict[str, Any]) -> bool:
    if "nodes" not in record:
        return "elements" in record
    nodes, edges = record["nodes"], record.get("edges", [])
    if not (isinstance(nodes, list) and isinstance(edges, list) and nodes) or "links" in record:
        return False
    return all(map(is_element, nodes + edges)) and all("id" in node["data"] for node in nodes)


def cytoscape_graph(source: Source, record: dict[str, Any]) -> nx.Graph:
    if not isinstance(is_directed := record.get("directed", source.directed), bool):
        raise source.error("'directed' must be true or false")
    elements = record.get("elements", record)
    if isinstance(elements, dict):
        elements = [
            {**each, "group": group}
            for group in ("nodes", "edges")
            for each in elements.get(group, [])
        ]
    draft = Draft(source)
    draft.attributes = dict(record.get("data") or {})
    for element in elements:
        about = dict(element["data"])
        group = element.get("group", "edges" if {"source", "target"} <= set(about) else "nodes")
        # Ids are text, but NetworkX writes the ends of edges as they were.
        if group == "edges":
            about.pop("id", None)
            key = about.pop("key", None) if record.get("multigraph") else None
            draft.add_edge(_id(about.pop("source")), _id(about.pop("target")), about, None)
            draft.describe_edge(is_directed, key)
        else:
            draft.add_node(_id(about.pop("id")), element.get("position", {}) | about, None)
    return draft.graph_as_described(is_directed)


def _id(value: Any) -> str:
    return str(tuple(value) if isinstance(value, list) else value)
