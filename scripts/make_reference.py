"""Write the pages of docs/reference/ that are made from docstrings.

Run it after changing one: python scripts/make_reference.py
"""

import importlib
import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from docstring_parser import Docstring
from docstring_parser.google import DEFAULT_SECTIONS, GoogleParser, Section, SectionType

FOLDER = Path(__file__).parent.parent / "docs" / "reference"
MODULES = [
    "gmatch",
    "gmatch.generate",
    "gmatch.presets",
    "gmatch.quadratic",
    "gmatch.sklearn",
    "gmatch.plot",
]
MODULES += ["gmatch.chem"]
MODULES += ["gmatch.learned", "gmatch.learned.encoders", "gmatch.learned.sinkhorn"]
OPENING = """# Public names

`python scripts/make_reference.py` makes these pages from the docstrings.
The [glossary](glossary.md) explains the terms.
"""
PARSER = GoogleParser([*DEFAULT_SECTIONS, Section("Warns", "warns", SectionType.MULTIPLE)])
TITLES = {"param": "Args", "attribute": "Attributes", "raises": "Raises", "warns": "Warns"}


@dataclass(eq=False)
class Entry:
    """A module, a class, a function or a method, by the name that users write."""

    module: str
    name: str
    value: Any

    @property
    def path(self) -> str:
        return f"{self.module}.{self.name}".rstrip(".")

    @property
    def heading(self) -> str:
        """Anchors ignore case, so it takes the word "class" to tell `Match` from `match`."""
        return f"class {self.path}" if inspect.isclass(self.value) else self.path

    @property
    def page(self) -> str:
        return f"{self.module.rpartition('.')[2]}.md"

    def link(self, text: str) -> str:
        return f"[`{text}`]({self.page}#{self.heading.lower().replace('.', '').replace(' ', '-')})"

    @cached_property
    def docstring(self) -> Docstring:
        return PARSER.parse(inspect.getdoc(self.value))

    @property
    def sections(self) -> list[str]:
        return list(dict.fromkeys(item.args[0] for item in self.docstring.meta))

    def items(self, section: str) -> list[tuple[list[str], str]]:
        """The names and the text of each item. Names may share one, as in "G1, G2: ..."."""
        chosen = [item for item in self.docstring.meta if item.args[0] == section]
        return [("".join(item.args[1:]).split(", "), item.description or "") for item in chosen]

    @cached_property
    def signature(self) -> inspect.Signature | None:
        """How it is called, without `self`. None for a class that only gmatch makes."""
        if not inspect.isroutine(self.value) and "param" not in self.sections:
            return None
        try:
            whole = inspect.signature(self.value)
        except ValueError:  # An exception has none.
            return None
        kept = [each for each in whole.parameters.values() if each.name != "self"]
        return whole.replace(parameters=[each.replace(annotation=each.empty) for each in kept])


def members(kind: type) -> dict[str, Any]:
    """A class's public methods and properties, without those from other libraries."""
    bases = [base for base in kind.__mro__ if base.__module__.startswith("gmatch")]
    # scikit-learn adds methods set_*_request to its subclasses.
    names = [name for base in bases for name in vars(base) if not name.startswith(("_", "set_"))]
    return {name: getattr(kind, name) for name in names}


def entries(module_name: str) -> Iterator[Entry]:
    """The module, then its functions, then its classes with their methods."""
    module = importlib.import_module(module_name)
    yield Entry(module_name, "", module)
    for name in sorted(module.__all__, key=lambda name: inspect.isclass(getattr(module, name))):
        if callable(value := getattr(module, name)):
            yield Entry(module_name, name, value)
        for member, method in members(value).items() if inspect.isclass(value) else ():
            if inspect.isroutine(method) and not isinstance(method, cached_property):
                yield Entry(module_name, f"{name}.{member}", method)


def linked(text: str, entry: Entry, by_path: dict[str, Entry]) -> str:
    arguments = entry.signature.parameters if entry.signature else ()

    def link(found: re.Match[str]) -> str:
        name = found[1]
        paths = [f"{entry.module}.{name}", f"gmatch.{name}", name]
        target = next((by_path[path] for path in paths if path in by_path), entry)
        return found[0] if target is entry or name in arguments else target.link(name)

    return re.sub(r"`([\w.]+)`", link, text)


def paragraphs(entry: Entry, by_path: dict[str, Entry]) -> Iterator[str]:
    level = "#" if not entry.name else "###" if "." in entry.name else "##"
    yield f"{level} {entry.heading}"
    if entry.signature:
        call = entry.name + str(entry.signature.replace(return_annotation=inspect.Signature.empty))
        lines = re.findall(r" ?(.{1,95}(?:,|$))", call.replace("'", '"'))
        yield "```py\n" + "\n    ".join(lines) + "\n```"
    yield linked(entry.docstring.description or "", entry, by_path).strip()
    for section in entry.sections:
        items = entry.items(section)
        if section == "examples":
            yield f"```pycon\n{items[0][1]}\n```"
        elif section == "returns":
            yield f"**Returns:** {linked(items[0][1], entry, by_path)}"
        else:
            listed = [
                f"- `{'`, `'.join(names)}`: {linked(text, entry, by_path)}" for names, text in items
            ]
            yield f"**{TITLES[section]}**"
            yield "\n".join(item.replace("\n", "\n  ") for item in listed)
    for name, member in members(entry.value).items() if inspect.isclass(entry.value) else ():
        if isinstance(member, property) and inspect.getdoc(member):
            yield f"`{name}`: {inspect.getdoc(member)}"


def pages() -> dict[str, str]:
    """A page for each module and one that lists them, by file name."""
    listed = [entry for module in MODULES for entry in entries(module)]
    by_path = {entry.path: entry for entry in listed}
    contents = ["| module | names |", "|---|---|"]
    for module in MODULES:
        named = [each for each in listed if each.module == module and each.name.isidentifier()]
        links = ", ".join(each.link(each.name) for each in named)
        contents.append(f"| {by_path[module].link(module)} | {links} |")
    bodies, first_with = {"index.md": [OPENING.strip(), "\n".join(contents)]}, {}
    for entry in listed:
        body = bodies.setdefault(entry.page, [])
        # An inherited method is described once.
        first = first_with.setdefault(inspect.getdoc(entry.value), entry)
        if first is entry:
            body += paragraphs(entry, by_path)
        elif body[-1].startswith("Also has "):
            body[-1] += f", {first.link(entry.value.__name__)}"
        else:
            body.append(f"Also has {first.link(entry.value.__name__)}")
    return {name: "\n\n".join(body) + "\n" for name, body in bodies.items()}


if __name__ == "__main__":
    for name, text in pages().items():
        (FOLDER / name).write_text(text, "utf-8")
