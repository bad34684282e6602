"""GraphML, GEXF, GML and JSON. NetworkX reads them, after checks for what it would let pass."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import networkx as nx

from gmatch.formats.draft import Draft
from gmatch.formats.source import GraphFileError, Source
from gmatch.formats.xml_tree import parse_xml, trimmed
from gmatch.labels import label_key


@contextmanager
def _errors_named(source: Source, kind: str) -> Iterator[None]:
    try:
        yield
    except GraphFileError:
        raise
    except RecursionError as error:
        raise source.error("it nests too deeply") from error
    except json.JSONDecodeError as error:
        raise source.error(f"it is not valid JSON: {error.msg}", error.lineno) from error
    except Exception as error:  # These readers raise whatever a broken file leads them into.
        raise source.error(f"it is not valid {kind} ({type(error).__name__}: {error})") from error


def _checked_xml(source: Source, root: str) -> tuple[bytes, list[int]]:
    """The content, and the number of edges that each graph must come out with."""
    counts = []
    for graph in parse_xml(source, root).walk("graph"):
        if (nested := next(graph.walk("graph"), None)) is not None:
            raise source.error("graphs inside graphs are not supported", nested.line)
        draft = Draft(source)
        for node in graph.walk("node"):
            draft.add_node(node.need("id", source), {}, node.line)
        for edge in graph.walk("edge"):
            draft.add_edge(edge.need("source", source), edge.need("target", source), {}, edge.line)
        draft.check_ends()
        counts.append(len(draft.edges))
    return trimmed(source)[0], counts


def _complete(source: Source, graphs: list[nx.Graph], counts: list[int]) -> list[nx.Graph]:
    if len(graphs) != len(counts) or any(g.size() < n for g, n in zip(graphs, counts, strict=True)):
        raise source.error("some graphs or edges cannot be read; do edges repeat an id?")
    return graphs


def read_graphml(source: Source) -> list[nx.Graph]:
    content, counts = _checked_xml(source, "graphml")
    with _errors_named(source, "GraphML"):
        # Only `read_graphml` copes with a missing namespace, but it stops after one graph.
        graphs = list(nx.GraphMLReader()(string=content)) or [nx.read_graphml(io.BytesIO(content))]
    for graph in graphs:
        defaults = (graph.graph.pop(f"{each}_default", {}) for each in ("node", "edge"))
        for elements, default in zip((graph.nodes, graph.edges), defaults, strict=True):
            for attributes in elements.values():
                attributes.update({**default, **attributes})
    return _complete(source, graphs, counts)


def read_gexf(source: Source) -> list[nx.Graph]:
    content, counts = _checked_xml(source, "gexf")
    with _errors_named(source, "GEXF"):
        graph = nx.read_gexf(io.BytesIO(content))
    return _complete(source, [graph], counts)


def read_gml(source: Source) -> list[nx.Graph]:
    with _errors_named(source, "GML"):
        return [nx.parse_gml(source.text, label="id")]


def read_json(source: Source) -> list[nx.Graph]:
    with _errors_named(source, "node-link or SimGNN JSON"):
        found = json.loads(source.text)
        records = found if isinstance(found, list) else [found]
        return [
            graph
            for record in records
            for graph in (_simgnn_pair if "graph_1" in record else _node_link)(source, record)
        ]


def _node_link(source: Source, record: dict[str, Any]) -> list[nx.Graph]:
    key = "links" if "links" in record else "edges"
    draft = Draft(source)
    for position, node in enumerate(record["nodes"]):
        draft.add_node(label_key(node.get("id", position)), {}, None)
    for edge in record[key]:
        draft.add_edge(label_key(edge["source"]), label_key(edge["target"]), {}, None)
    has_repeats = draft.graph(bool(record.get("directed", source.directed))).is_multigraph()
    graph = nx.node_link_graph(record, source.directed, has_repeats, edges=key)
    return _complete(source, [graph], [len(draft.edges)])


def _simgnn_pair(source: Source, record: dict[str, Any]) -> list[nx.Graph]:
    graphs = []
    for side in 1, 2:
        draft = Draft(source, name=f"{source.stem}:{side}")
        draft.attributes.update({"ged": record["ged"]} if "ged" in record else {})
        for node, label in enumerate(record[f"labels_{side}"]):
            draft.add_node(node, {"label": label}, None)
        for u, v in record[f"graph_{side}"]:
            draft.add_edge(u, v, {}, None)
        graphs.append(draft.graph_from_lines())
    return graphs
