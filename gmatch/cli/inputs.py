"""From paths and flags to graphs and the library's keywords."""

import tempfile
import warnings
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import networkx as nx

from gmatch.cli.options import PRESETS
from gmatch.cli.reading import READING_FLAGS, Input, read_input
from gmatch.costs import OPERATIONS, UNIT_COSTS, Costs, Distance
from gmatch.packing.graphs import all_attributes
from gmatch.solving.methods import method_for
from gmatch.solving.options import Options

_MOST_NAMES_SHOWN = 8


def read_inputs(
    groups: Sequence[Sequence[Input]], flags: dict[str, Any]
) -> tuple[list[list[nx.Graph]], dict[str, Any]]:
    """The graphs of each group of paths, and a command's flags as the library's keywords."""
    reading = {name: flags[name] for name in READING_FLAGS}
    options = _keywords({name: flags[name] for name in flags if name not in reading})
    read = {
        path: read_input(path, reading)
        for path in dict.fromkeys(path for paths in groups for path in paths)
    }
    _check_directions(read)
    for element in "node", "edge":
        substitution = getattr(options["costs"] or UNIT_COSTS, f"{element}_sub")
        label = options[f"{element}_label"]
        if label is not None or not isinstance(substitution, Distance):
            _mention_ignored_labels(read, element, label)
    return [[graph for path in paths for graph in read[path]] for paths in groups], options


def check_writable(file: Path) -> None:
    """A bad path should fail before the work, and leave a file that is there as it is."""
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=file if file.is_dir() else file.parent).close()
    except OSError as error:
        raise OSError(f"cannot write {file}: {error.strerror}") from error


def _keywords(flags: dict[str, Any]) -> dict[str, Any]:
    options = dict(flags)
    preset = PRESETS.get(options.pop("preset"), {})
    costs = {name: cost for name in OPERATIONS if (cost := options.pop(name)) is not None}
    base: Costs | None = preset.get("costs")
    options["costs"] = replace(base or UNIT_COSTS, **costs) if costs else base
    for name in "node_label", "edge_label":
        options[name] = preset.get(name) if options[name] is None else options[name]
    if "method" in options:
        options["method"] = options["method"] or ("learned" if options.get("model") else "auto")
        completed = method_for(Options.among(options)).options  # A model brings its own labels.
        options |= {name: getattr(completed, name) for name in Options.__slots__ if name in options}
    return options


def _check_directions(read: dict[Input, list[nx.Graph]]) -> None:
    example = {graph.is_directed(): path for path, graphs in read.items() for graph in graphs}
    if len(example) > 1:
        raise ValueError(
            f"cannot compare a directed graph, in {example[True]}, with an undirected one, in "
            f"{example[False]}. --directed is for files whose format cannot say"
        )


def _mention_ignored_labels(
    read: dict[Input, list[nx.Graph]], element: str, label: Hashable
) -> None:
    found = {
        path: set().union(*all_attributes(graphs, element)) - ({"id"} - {label})
        for path, graphs in read.items()
    }
    everywhere = set().union(*found.values())
    every = (each for graphs in read.values() for each in all_attributes(graphs, element))
    if label is None and all(each.get("weight", 1) == 1 for each in every):
        everywhere.discard("weight")  # As in GEXF and matrices, whose edges always have one.
    if label is None and everywhere:
        message = f"ignoring the {element} attributes {_listed(everywhere)}"
        warnings.warn(f"{message}; name one with --{element}-label", stacklevel=2)
    # A name that no file has is the library's error. Here the files name their labels differently.
    lacking = [path for path, names in found.items() if names and label not in names]
    if label in everywhere and lacking:
        message = f"no {element} in {lacking[0]} has the attribute {label!r}"
        warnings.warn(f"{message}; ignoring {_listed(found[lacking[0]])}", stacklevel=2)


def _listed(names: set[Hashable]) -> str:
    shown = ", ".join(sorted(map(repr, names))[:_MOST_NAMES_SHOWN])
    more = len(names) - _MOST_NAMES_SHOWN
    return f"{shown} and {more:,} more" if more > 0 else shown
