"""GraphML, with the labels and groups of yEd. NetworkX's reader loses or changes some of these."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import networkx as nx

from gmatch.formats.draft import Draft
from gmatch.formats.markup.tree import Element, check_children, parse_xml, required
from gmatch.formats.markup.values import typed_value
from gmatch.formats.source import Source, integer_or_text

_IS_DIRECTED = {"directed": True, "undirected": False}


class Key(NamedTuple):
    name: str
    kind: str
    owners: str
    default: Any


def read_graphml(source: Source) -> list[nx.Graph]:
    root = parse_xml(source, "graphml")
    check_children(root, {"key", "graph", "data", "desc"}, source)
    keys: dict[str, Key] = {}
    for element in *root.iterfind("key"), *root.iterfind("graph/key"):
        key, id_ = _key(source, element), required(element, "id", source)
        if keys.setdefault(id_, key) != key:
            raise source.error(f"the key {id_!r} is declared twice", element.sourceline)
    return [_graph(source, keys, element) for element in root.iterchildren("graph")]


def _key(source: Source, element: Element) -> Key:
    name = element.get("attr.name") or element.get("yfiles.type") or required(element, "id", source)
    kind, default = element.get("attr.type", "string").strip(), element.find("default")
    if default is not None:  # One with elements in it is a drawing's style.
        text = default.text or ""
        default = None if len(default) else typed_value(source, kind, text, default.sourceline)
    return Key(name, kind, element.get("for", "all").strip(), default)


def _graph(source: Source, keys: dict[str, Key], top: Element) -> nx.Graph:
    """The nodes of graphs inside nodes, such as groups, are nodes of the whole."""
    defaults = {
        tag: {
            key.name: key.default
            for owners in (("graph",) if tag == "graph" else ("all", tag))
            for key in keys.values()
            if key.owners == owners and key.default is not None
        }
        for tag in ("graph", "node", "edge")
    }

    def attributes(element: Element) -> dict[str, Any]:
        return defaults[element.tag] | _data(source, keys, element)

    draft = Draft(source)
    draft.attributes = attributes(top)
    for element, is_directed, parent in _members(source, top, False, None):
        line, about = element.sourceline, attributes(element)
        if element.tag == "node":
            about = about if parent is None else {"parent": parent} | about
            draft.add_node(required(element, "id", source), about, line)
            continue
        own = typed_value(source, "boolean", element.get("directed", ""), line)
        ends = required(element, "source", source), required(element, "target", source)
        draft.add_edge(*ends, about, line)
        key = integer_or_text(element.get("id")) if element.get("id") else about.get("key")
        draft.describe_edge(is_directed if own is None else own, key)
    return draft.graph_as_described(_is_directed(source, top, False))


def _members(
    source: Source, graph: Element, is_directed: bool, parent: str | None
) -> Iterator[tuple[Element, bool, str | None]]:
    """Each node and edge, the default direction where it stands, and the node that holds it."""
    check_children(graph, {"node", "edge", "data", "desc", "key"}, source)
    is_directed = _is_directed(source, graph, is_directed)
    for element in graph.iterchildren("node", "edge"):
        for misplaced in element.iterchildren("node", "edge", "locator"):
            reason = f"<{misplaced.tag}> inside <{element.tag}> is not supported"
            raise source.error(reason, misplaced.sourceline)
        yield element, is_directed, parent
        for inner in element.iterchildren("graph"):
            yield from _members(source, inner, is_directed, element.get("id"))


def _is_directed(source: Source, graph: Element, otherwise: bool) -> bool:
    if (stated := graph.get("edgedefault")) is None:
        return otherwise
    if stated.strip() not in _IS_DIRECTED:
        raise source.error("edgedefault must be 'directed' or 'undirected'", graph.sourceline)
    return _IS_DIRECTED[stated.strip()]


def _data(source: Source, keys: dict[str, Key], element: Element) -> dict[str, Any]:
    drawn: dict[str, Any] = {}
    declared: dict[str, Any] = {}
    for data in element.iterchildren("data"):
        if (key := keys.get(required(data, "key", source))) is None:
            raise source.error("this value's attribute is not declared", data.sourceline)
        if len(data):
            drawn |= _drawing(data)
        elif (value := typed_value(source, key.kind, data.text or "", data.sourceline)) is not None:
            declared[key.name] = value
    return drawn | declared


def _drawing(data: Element) -> dict[str, Any]:
    """What yEd shows of a node or an edge, whichever of its many kinds that is."""
    if (looks := next(data.iter("realizers"), None)) is not None:  # A group, open and closed.
        data = next((x for at, x in enumerate(looks) if str(at) == looks.get("active")), looks)
    found: dict[str, Any] = {}
    for part in data.iter("genericnode", "geometry", "shape"):
        if part.tag == "geometry":
            found |= {"x": part.get("x"), "y": part.get("y")}
        else:
            found["shape_type"] = part.get("type" if part.tag == "shape" else "configuration")
    texts = map(_label_text, data.iter("nodelabel", "edgelabel", "label", "label.text"))
    if labels := [text for text in texts if text]:
        found |= {"label": labels[0]} | ({"other_labels": labels[1:]} if labels[1:] else {})
    return found


def _label_text(label: Element) -> str:
    pieces = [label.get("Text"), label.text, *(child.tail for child in label)]
    return "".join(filter(None, pieces)).strip()
