"""GraphML, GEXF and GML. NetworkX reads them, after checks for what it would let pass."""

import codecs
import io
import re
from typing import Any

import networkx as nx

from gmatch.formats.draft import Draft
from gmatch.formats.markup.tree import Element, check_children, parse_xml, required
from gmatch.formats.source import Source

_NUMBERS = {"int": int, "integer": int, "long": int, "float": float, "double": float}
_IN_GML = re.compile(r'"[^"]*"|(#.*)|(?<![\w.])([0-9]++)([eE][-+]?[0-9]+)')


def read_graphml(source: Source) -> list[nx.Graph]:
    root = parse_xml(source, "graphml")
    kinds = {
        required(key, "id", source): key.get("attr.type", "") for key in root.iterdescendants("key")
    }
    for data in root.iterdescendants("data"):
        text = "" if len(data) else data.text or ""
        _check_value(source, kinds.get(required(data, "key", source)), text, data.sourceline)
    for element in root.iterdescendants("graph"):
        check_children(element, {"node", "edge", "data", "desc"}, source)
    drafts = _skeletons(source, root, "edgedefault")
    content, reader = _trimmed(source), nx.GraphMLReader()
    with source.errors_named("GraphML"):
        # Only `read_graphml` copes with a missing namespace, but it stops after one graph.
        graphs = list(reader(string=content)) or [nx.read_graphml(io.BytesIO(content))]
        # NetworkX passes over the defaults of keys that are for nodes and edges alike.
        declared, defaults = reader.find_graphml_keys(reader.xml)
    shared = {
        declared[key]["name"]: value
        for key, value in defaults.items()
        if declared[key]["for"] in (None, "all")
    }
    return _completed(source, graphs, drafts, shared)


def read_gexf(source: Source) -> list[nx.Graph]:
    root = parse_xml(source, "gexf")
    for tag in "node", "edge":
        kinds = {"weight": "double"}
        groups = (each for each in root.iterdescendants("attributes") if each.get("class") == tag)
        for attribute in (each for group in groups for each in group.iterdescendants("attribute")):
            kinds[required(attribute, "id", source)] = required(attribute, "type", source)
            if (tag, required(attribute, "title", source)) == ("node", "label"):
                reason = "each node's own label would overwrite this attribute; rename it"
                raise source.error(reason, attribute.sourceline)
        for group in root.iterdescendants(f"{tag}s"):
            check_children(group, {tag}, source)
            for value in group.iterdescendants("attvalue"):
                kind = kinds.get(required(value, "for", source))
                _check_value(source, kind, required(value, "value", source), value.sourceline)
    drafts = _skeletons(source, root, "defaultedgetype")
    with source.errors_named("GEXF"):
        graph = nx.read_gexf(io.BytesIO(_trimmed(source)))
    for attributes in graph.nodes.values():
        if attributes.get("label", "") is None:
            del attributes["label"]
    return _completed(source, [graph], drafts, {})


def _trimmed(source: Source) -> bytes:
    return source.content.removeprefix(codecs.BOM_UTF8).lstrip()


def _check_value(source: Source, kind: str | None, text: str, line: int) -> None:
    if kind is None:
        raise source.error("this value's attribute is not declared", line)
    try:
        if text and kind in _NUMBERS:
            _NUMBERS[kind](text)
    except ValueError:
        raise source.error(f"{text!r} is no {kind}", line) from None


def _skeletons(source: Source, root: Element, direction: str) -> list[Draft]:
    """The nodes and edges that each graph must come out with."""
    drafts = []
    for graph in root.iterdescendants("graph"):
        if (nested := next(graph.iterdescendants("graph"), None)) is not None:
            raise source.error("graphs inside graphs are not supported", nested.sourceline)
        if graph.get(direction) not in (None, "directed", "undirected", "mutual"):
            raise source.error(f"{direction} must be 'directed' or 'undirected'", graph.sourceline)
        draft = Draft(source)
        for node in graph.iterdescendants("node"):
            draft.add_node(required(node, "id", source), {}, node.sourceline)
        for edge in graph.iterdescendants("edge"):
            draft.add_edge(
                required(edge, "source", source),
                required(edge, "target", source),
                {},
                edge.sourceline,
            )
        draft.check_ends()
        drafts.append(draft)
    return drafts


def _completed(
    source: Source, graphs: list[nx.Graph], drafts: list[Draft], shared: dict[str, Any]
) -> list[nx.Graph]:
    """The graphs with their default values filled in, if nothing is missing from them."""
    if len(graphs) != len(drafts):
        raise source.error(f"only {len(graphs)} of its {len(drafts)} graphs can be read")
    for graph, draft in zip(graphs, drafts, strict=True):
        if len(graph) != len(draft.nodes) or graph.size() < len(draft.edges):
            raise source.error("some nodes or edges are out of place, or edges repeat an id")
        for tag, elements in ("node", graph.nodes), ("edge", graph.edges):
            defaults = shared | graph.graph.pop(f"{tag}_default", {})
            for attributes in elements.values():
                attributes.update(defaults | attributes)
    return graphs


def read_gml(source: Source) -> list[nx.Graph]:
    # NetworkX takes 1e-05 for a 1 and a key "e", and a quote in a comment for a string's start.
    text = _IN_GML.sub(
        lambda found: f"{found[2]}.0{found[3]}" if found[2] else "" if found[1] else found[0],
        io.StringIO(source.text, newline=None).read(),
    )
    source.check_brackets(text)
    with source.errors_named("GML"):
        try:
            return [nx.parse_gml([line.rstrip() for line in text.split("\n")], label="id")]
        except nx.NetworkXError as error:
            place = re.search(r" at \(([0-9]+), [0-9]+\)$", str(error))
            reason = str(error).removesuffix(place[0] if place else "")
            line = int(place[1]) if place else None
            raise source.error(f"it is not valid GML: {reason}", line) from error
