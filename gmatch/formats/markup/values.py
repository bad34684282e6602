"""The typed values of GraphML and GEXF, whose types are Java's."""

import re
from collections.abc import Callable
from typing import Any

from gmatch.formats.source import Source

_TRUTH = {"true": True, "false": False, "1": True, "0": False}
_ITEM = re.compile(r"""\s*+(?:"((?:[^"\\]|\\.)*+)"\s*|'((?:[^'\\]|\\.)*+)'\s*|([^,]*+))(?:,|\Z)""")


def _real(text: str) -> float:
    return float.fromhex(text) if "x" in text else float(text)  # As graph-tool writes it.


_PARSERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("byte", "short", "int", "integer", "long", "biginteger"), int),
    **dict.fromkeys(("float", "double", "bigdecimal"), _real),
    "boolean": lambda text: _TRUTH[text.strip().lower()],
}


def typed_value(source: Source, kind: str, text: str, line: int) -> Any:
    """None stands for an empty or null number or truth value. A type that is not known is text."""
    try:
        if kind.lower().startswith("list"):
            parse = _PARSERS.get(kind.lower().removeprefix("list"), str)
            return [parse(item) for item in _items(text.strip())]
        if kind.lower() not in _PARSERS:
            return text
        return _PARSERS[kind.lower()](text) if text.strip() not in ("", "null") else None
    except (KeyError, ValueError, OverflowError):
        raise source.error(f"{text!r} is no {kind}", line) from None


def _items(text: str) -> list[str]:
    """GEXF 1.3 writes "[a, 'b, c']", and earlier versions "a|b", "a;b" or "a,b"."""
    if text in ("", "<empty>"):
        return []
    if text[0] + text[-1] not in ("[]", "()"):
        return [item.strip() for item in text.split(next((x for x in "|;" if x in text), ","))]
    return [
        found[3].strip()
        if found[3] is not None
        else re.sub(r"\\(.)", r"\1", found[1] or found[2] or "")
        for found in _ITEM.finditer(text[1:-1].strip())
        if found[0]
    ]
