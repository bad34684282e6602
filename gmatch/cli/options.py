"""The flags that the commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from gmatch import presets
from gmatch.cli.cost_flags import AMOUNT, CostFlag
from gmatch.cli.reading import MOLECULE_OPTIONS, READING_OPTIONS
from gmatch.inputs.costs import OPERATIONS
from gmatch.solving.methods import METHODS

Decorator = Callable[[Any], Any]
EXISTING = click.Path(exists=True, path_type=Path)
NEW = click.Path(path_type=Path)
COUNT = click.IntRange(min=1)
PRESETS = {name.lower().replace("_", "-"): getattr(presets, name) for name in presets.__all__}
_VERBS = {"sub": "changing the label of", "del": "deleting", "ins": "inserting"}


class _Jobs(click.types.IntParamType):
    def convert(self, value: Any, param: Any, ctx: Any) -> int:
        if (count := super().convert(value, param, ctx)) == 0:
            self.fail(
                "0 is no number of jobs. -1 means every core, and -2 all but one.", param, ctx
            )
        return int(count)


JOBS = _Jobs()


def _together(*options: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _cost_option(operation: str) -> Decorator:
    element, verb = operation.split("_")
    what = f"{_VERBS[verb]} {'a node' if element == 'node' else 'an edge'}"
    flag = f"--{element}-{verb}"
    forms = " A COST is a number, distance:NAMES or table:FILE." * (operation == "node_sub")
    return click.option(flag, type=CostFlag(), help=f"Of {what}; 1 by default.{forms}")


def _label_option(element: str) -> Decorator:
    flag, what = f"--{element}-label", f"The {element} attribute to compare; may be repeated."
    return click.option(flag, metavar="NAME", multiple=True, help=what)


graph_options = _together(
    *map(_label_option, ("node", "edge")),
    click.option("--node-ids", is_flag=True, help="Compare the nodes' ids, as labels."),
    click.option("--structure-only", is_flag=True, help="Compare no labels, even of molecules."),
    *map(_cost_option, OPERATIONS),
    click.option("--edge-rev", type=AMOUNT, help="The cost of reversing an arc, as one edit."),
    click.option(
        "--preset", type=click.Choice(list(PRESETS)), help="Published costs, or containment."
    ),
    *READING_OPTIONS,
)
molecule_options = _together(*MOLECULE_OPTIONS)
timeout_option = click.option(
    "--timeout", type=AMOUNT, metavar="SECONDS", help="For each pair or problem; by default none."
)
jobs_option = click.option("--jobs", "n_jobs", type=JOBS, help="Threads; by default one a core.")
seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=0, help="Fixes the random choices; 0 by default."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


_CHOICES = "auto, the default, gives up on a proof after about a second. exact goes on."
method_options = _together(
    click.option("--method", type=click.Choice(list(METHODS)), help=_CHOICES),
    timeout_option,
    click.option("--upper-bound", type=AMOUNT, help="Give up on distances above this."),
    click.option(
        "--effort", type=float, help="For local and learned: a multiple of the default work."
    ),
    seed_option,
)


distance_options = _together(
    method_options,
    click.option("--model", type=EXISTING, help="A trained model; implies --method learned."),
    click.option("--refine", is_flag=True, help="For learned: add local search."),
    click.option("--normalize", is_flag=True, help="Divide by the cost of replacing everything."),
)
