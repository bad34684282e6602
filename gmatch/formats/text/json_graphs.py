"""NetworkX's node-link JSON, Cytoscape's, and SimGNN's pairs."""

import json
from collections import Counter
from typing import Any

import networkx as nx

from gmatch.formats.draft import Draft
from gmatch.formats.source import Source
from gmatch.formats.text.cytoscape import cytoscape_graph, has_elements, is_element


def read_json(source: Source) -> list[nx.Graph]:
    source.check_brackets()
    with source.errors_named("node-link, Cytoscape or SimGNN JSON"):
        try:
            found = json.loads(source.text, object_pairs_hook=without_repeats)
        except json.JSONDecodeError as error:
            raise source.error(f"it is not valid JSON: {error.msg}", error.lineno) from error
        records = found if isinstance(found, list) else [found]
        if records and all(map(is_element, records)):
            records = [{"elements": records}]
        graphs = []
        for number, record in enumerate(records):
            name = source.stem if len(records) == 1 else f"{source.stem}:{number}"
            graphs += graphs_in(source, record, name)
        return graphs


def is_graph(record: Any) -> bool:
    return isinstance(record, dict) and ("nodes" in record or has_elements(record))


def graphs_in(source: Source, record: Any, name: str) -> list[nx.Graph]:
    """One graph, or the two of a SimGNN pair, which are named after `name`."""
    if isinstance(record, dict) and has_elements(record):
        return [cytoscape_graph(source, record)]
    if not isinstance(record, dict) or not {"graph_1", "nodes"} & set(record):
        raise source.error("expected an object with 'nodes', 'elements', or SimGNN's 'graph_1'")
    return _pair(source, record, name) if "graph_1" in record else [_node_link(source, record)]


def without_repeats(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    if len(found := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"an object has the key {key!r} twice")
    return found


def _field(source: Source, record: dict[str, Any], key: str, kind: type) -> Any:
    if not isinstance(record.get(key), kind):
        raise source.error(f"{key!r} must be {'a list' if kind is list else 'true or false'}")
    return record[key]


def node_id(value: Any) -> Any:
    return tuple(map(node_id, value)) if isinstance(value, list) else value


def _node_link(source: Source, record: dict[str, Any]) -> nx.Graph:
    if ("links" in record) == ("edges" in record):
        raise source.error("the edges must be in either 'edges' or 'links'")
    flags = {
        key: _field(source, record, key, bool) for key in {"directed", "multigraph"} & set(record)
    }
    draft = Draft(source)
    draft.attributes = dict(record.get("graph") or {})
    for position, node in enumerate(_field(source, record, "nodes", list)):
        draft.add_node(node_id(node.pop("id", position)), node, None)
    for edge in _field(source, record, "links" if "links" in record else "edges", list):
        if flags.get("multigraph"):
            edge.pop("key", None)
        draft.add_edge(node_id(edge.pop("source")), node_id(edge.pop("target")), edge, None)
    graph = (
        draft.graph(flags.get("directed", source.directed)) if flags else draft.graph_from_lines()
    )
    if graph.is_multigraph() and not flags.get("multigraph", True):
        u, v = next((u, v) for u, v, key in graph.edges(keys=True) if key)
        raise source.error(f"the edge from {u!r} to {v!r} is repeated, but 'multigraph' is false")
    return graph


def _pair(source: Source, record: dict[str, Any], name: str) -> list[nx.Graph]:
    graphs = []
    for side in 1, 2:
        draft = Draft(source, name=f"{name}:{side}")
        draft.attributes.update({"ged": record["ged"]} if "ged" in record else {})
        for node, label in enumerate(_field(source, record, f"labels_{side}", list)):
            draft.add_node(node, {"label": label}, None)
        for u, v in _field(source, record, f"graph_{side}", list):
            draft.add_edge(u, v, {}, None)
        graphs.append(draft.graph_from_lines())
    return graphs
