"""The reference is current, and the docstrings that it is made from are whole."""

import inspect
import re

import pytest

from scripts import make_reference as reference
from tests.promises import surface

ENTRIES = {each.path: each for module in reference.MODULES for each in reference.entries(module)}
#: These check nothing, so they have no section Raises.
RAISE_NOTHING = {"encode", "laplacian_encoding", "make_layer", "random_walk_encoding"}
RAISE_NOTHING |= {"reaction_costs"}
#: Constants by which a subclass of an encoder picks its layers.
SWITCHES = {"kind", "in_subgraphs"}


def described(entry, *sections):
    items = [item for section in sections for item in entry.items(section)]
    return [name.lstrip("*") for names, _ in items for name in names]


def each_entry(is_wanted):
    chosen = {path: entry for path, entry in ENTRIES.items() if is_wanted(entry)}
    return pytest.mark.parametrize("entry", chosen.values(), ids=chosen)


def test_the_pages_are_current():
    pages = reference.pages().items()
    stale = [name for name, text in pages if (reference.FOLDER / name).read_text("utf-8") != text]
    assert not stale, "run: python scripts/make_reference.py"


def test_the_parser_loses_no_word():
    for entry in ENTRIES.values():
        shown = re.findall(r"\w+", " ".join(reference.paragraphs(entry, {})))
        assert {*re.findall(r"\w+", inspect.getdoc(entry.value))} <= {*shown, "Example"}


def test_every_public_name_is_described():
    missing = []
    for path in surface.names().keys() - ENTRIES.keys():
        owner_path, _, name = path.rpartition(".")
        owner = ENTRIES[owner_path]
        member = getattr(owner.value, name, None)
        is_switch = owner.module == "gmatch.learned.encoders" and name in SWITCHES
        is_documented = isinstance(member, property) and inspect.getdoc(member)
        is_listed = name in described(owner, "param", "attribute")
        if not (is_switch or is_documented or is_listed or name in ("__len__", "__getitem__")):
            missing.append(path)
    assert missing == []
    assert [path for path, entry in ENTRIES.items() if not entry.docstring.description] == []


@each_entry(lambda entry: entry.signature)
def test_args_lists_each_parameter_once(entry):
    assert sorted(described(entry, "param")) == sorted(entry.signature.parameters)


@each_entry(lambda entry: inspect.isroutine(entry.value))
def test_a_function_says_what_it_returns_and_raises(entry):
    assert "returns" in entry.sections or entry.signature.return_annotation in (None, "None")
    assert "raises" in entry.sections or entry.value.__name__ in RAISE_NOTHING


@each_entry(lambda entry: inspect.isclass(entry.value))
def test_a_class_that_users_call_has_args(entry):
    results = {"Edit", "Match", "Scores", *surface.NOT_CONSTRUCTED}
    results |= {"CommonCore", "CommonSubgraph", "CorpusSmatch", "Smatch"}
    results |= {"Assignment", "MappedReaction", "SeriesCore"}
    assert entry.signature or entry.name in results or issubclass(entry.value, Exception)
