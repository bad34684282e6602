"""GML, through NetworkX."""

import re

import networkx as nx

from gmatch.formats.source import Source

_PARTS = re.compile(
    r'("[^"]*")|(#.*)|(?<![\w.])(?:([0-9]++)([eE][-+]?[0-9]+)'
    r"|(?P<name>(?:id|label|source|target)\s++[A-Za-z]\w*+)"
    r"|(?P<key>[A-Za-z]\w*+\s++)(?i:[-+]?nan|(?P<infinity>[-+]?inf)(?:inity)?)\b)"
)
_OPENING = re.compile(r'"[^"]*"|\b(graph\s*\[)')


def read_gml(source: Source) -> list[nx.Graph]:
    text = _PARTS.sub(_mended, re.sub(r"\r\n?", "\n", source.text))
    source.check_brackets(text)
    with source.errors_named("GML"):
        try:
            return [_parse(text)]
        except nx.NetworkXError as error:
            place = re.search(r" at \(([0-9]+), [0-9]+\)$", str(error))
            reason = str(error).removesuffix(place[0] if place else "")
            line = int(place[1]) if place else None
            raise source.error(f"it is not valid GML: {reason}", line) from error


def _mended(found: re.Match[str]) -> str:
    """NetworkX trips over 1e-05, NaN, Inf, quotes in comments, and some multi-line strings."""
    if found[1]:
        lines = found[1].split("\n")
        return " ".join(map(str.strip, lines)) + "\n" * (len(lines) - 1)
    if found["name"]:  # A word without quotes is text here, whichever it is.
        return found[0]
    if found["key"]:
        return found["key"] + (found["infinity"] or "nan").upper()
    return "" if found[2] else f"{found[3]}.0{found[4]}"


def _parse(text: str) -> nx.Graph:
    try:
        return nx.parse_gml(text.split("\n"), label="id")
    except nx.NetworkXError as error:
        if not re.match("edge .* is duplicated", str(error)):
            raise
    # GML allows parallel edges. Only NetworkX wants to be told of them.
    at = next(found.end() for found in _OPENING.finditer(text) if found[1])
    return nx.parse_gml(f"{text[:at]} multigraph 1 {text[at:]}".split("\n"), label="id")
