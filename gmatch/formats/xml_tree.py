"""XML as a tree with line numbers. No DTD is fetched, and no entity is expanded."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from xml.parsers import expat

from gmatch.formats.source import MOST_DEPTH, GraphFileError, Source

_ENTITY_IN_TAG = re.compile(rb"<\w[^<>]*?&(?!(?:amp|lt|gt|quot|apos);)([\w.:-]+);")


@dataclass(slots=True)
class Element:
    tag: str  # In lower case, without a prefix.
    attributes: dict[str, str]
    line: int
    children: list["Element"]
    pieces: list[str]

    def walk(self, tag: str | None) -> Iterator["Element"]:
        for child in self.children:
            if tag in (None, child.tag):
                yield child
            yield from child.walk(tag)

    def need(self, name: str, source: Source) -> str:
        if name not in self.attributes:
            raise source.error(f"<{self.tag}> lacks its {name!r}", self.line)
        return self.attributes[name]


def check_children(element: Element, allowed: set[str], source: Source) -> None:
    for child in element.children:
        if child.tag not in allowed:
            raise source.error(f"<{child.tag}> inside <{element.tag}> is not supported", child.line)


def trimmed(source: Source) -> tuple[bytes, int]:
    """The content without the blank lines that XML forbids before it, and their number."""
    content = source.content.removeprefix(codecs.BOM_UTF8).lstrip()
    return content, source.content.count(b"\n", 0, len(source.content) - len(content))


def parse_xml(source: Source, root: str) -> Element:
    parser, (content, skipped) = expat.ParserCreate(), trimmed(source)
    open_elements = [Element("", {}, 0, [], [])]

    def start(tag: str, attributes: dict[str, str]) -> None:
        line = parser.CurrentLineNumber + skipped
        if len(open_elements) > MOST_DEPTH:
            raise source.error(f"elements nest deeper than the limit of {MOST_DEPTH}", line)
        element = Element(tag.rpartition(":")[2].lower(), attributes, line, [], [])
        open_elements[-1].children.append(element)
        open_elements.append(element)

    def refuse_entity(name: str, *_: object, line: int | None = None) -> None:
        line = (line or parser.CurrentLineNumber) + skipped
        raise source.error(f"the entity {name!r} is never expanded; write its text out", line)

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _tag: open_elements.pop()
    parser.CharacterDataHandler = lambda text: open_elements[-1].pieces.append(text)
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        reason = f"it is not well-formed XML: {expat.ErrorString(error.code)}"
        raise source.error(reason, error.lineno + skipped) from error
    except GraphFileError:
        raise
    except (LookupError, ValueError) as error:
        raise source.error(f"its encoding cannot be read ({error}); save it as UTF-8", 1) from error
    # After a DOCTYPE, expat drops an unknown entity from an attribute's value without a word.
    if b"&" in content and b"<!DOCTYPE" in content and (found := _ENTITY_IN_TAG.search(content)):
        refuse_entity(found[1].decode(), line=content.count(b"\n", 0, found.end()) + 1)
    [top] = open_elements[0].children
    if top.tag != root:
        raise source.error(f"it begins with <{top.tag}>, and not with <{root}>", top.line)
    return top
