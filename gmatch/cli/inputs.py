"""The options that the commands share: which graphs to read, and how to compare them."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import networkx as nx

from gmatch import presets
from gmatch.costs import OPERATIONS, UNIT_COSTS, Costs, Distance
from gmatch.formats.reading import FORMATS, read_graphs
from gmatch.packing.graphs import all_attributes
from gmatch.solving.methods import METHODS, with_model
from gmatch.solving.options import Options

Decorator = Callable[[Any], Any]
EXISTING = click.Path(exists=True, path_type=Path)
_PRESETS = {name.lower().replace("_", "-"): getattr(presets, name) for name in presets.__all__}


def _together(*options: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


graph_options = _together(
    click.option("--node-label", help="The node attribute that holds the label."),
    click.option("--edge-label", help="The edge attribute that holds the label."),
    *(
        click.option(f"--{name.replace('_', '-')}", type=float, help="A cost; 1 by default.")
        for name in OPERATIONS
    ),
    click.option("--preset", type=click.Choice(list(_PRESETS)), help="Published labels and costs."),
    click.option("--format", type=click.Choice(list(FORMATS)), help="By default, from the name."),
    click.option("--directed", is_flag=True, help="For formats that cannot say."),
)
timeout_option = click.option("--timeout", type=float, help="Seconds for each pair.")
jobs_option = click.option("--jobs", "n_jobs", type=int, help="Threads; by default every core.")
seed_option = click.option("--seed", type=int, default=0)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
model_option = click.option("--model", type=EXISTING, help="A trained model; implies learned.")
method_options = _together(
    click.option("--method", type=click.Choice(list(METHODS)), help="auto by default."),
    timeout_option,
    click.option("--upper-bound", type=float, help="Give up on distances above this."),
    click.option("--effort", type=float, help="For local: a multiple of the default work."),
    seed_option,
)
learned_options = _together(
    model_option,
    click.option("--starts", type=int, help="For learned: the number of noisy maps."),
    click.option("--refine", is_flag=True, help="For learned: add local search."),
)


def read_inputs(
    groups: Sequence[Sequence[Path]], options: dict[str, Any]
) -> tuple[list[list[nx.Graph]], dict[str, Any]]:
    """The graphs of each group of paths, and a command's options as the library's keywords."""
    options = dict(options)
    format, directed = options.pop("format"), options.pop("directed")
    preset = _PRESETS.get(options.pop("preset"), {})
    costs = {name: cost for name in OPERATIONS if (cost := options.pop(name)) is not None}
    base = preset.get("costs")
    options["costs"] = replace(base or UNIT_COSTS, **costs) if costs else base
    for name in "node_label", "edge_label":
        options[name] = preset.get(name) if options[name] is None else options[name]
    if "method" in options:
        options["method"] = options["method"] or ("learned" if options.get("model") else "auto")
    if options.get("method") == "learned" and "model" in options:
        named = {name: options[name] for name in ("node_label", "edge_label", "costs", "model")}
        opened = with_model(Options("learned", **named))
        options.update({name: getattr(opened, name) for name in named})

    read = [
        [graph for path in paths for graph in read_graphs(path, format, directed=directed)]
        for paths in groups
    ]
    _mention_ignored_labels([graph for graphs in read for graph in graphs], options)
    return read, options


def _mention_ignored_labels(graphs: list[nx.Graph], options: dict[str, Any]) -> None:
    costs: Costs = options["costs"] or UNIT_COSTS
    for element in "node", "edge":
        is_measured = isinstance(getattr(costs, f"{element}_sub"), Distance)
        if options[f"{element}_label"] is None and not is_measured:
            names = {name for attributes in all_attributes(graphs, element) for name in attributes}
            if names := names - {"id"}:
                warnings.warn(
                    f"ignoring the {element} attributes {', '.join(sorted(map(repr, names)))}; "
                    f"name one with --{element}-label",
                    stacklevel=2,
                )
