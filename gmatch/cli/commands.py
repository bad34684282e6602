"""The subcommands, each a thin call into the library."""

import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

import gmatch
from gmatch.cli.core import core
from gmatch.cli.errors import Commands
from gmatch.cli.inputs import check_writable, read_inputs
from gmatch.cli.mapping import map_reactions
from gmatch.cli.mces import mces
from gmatch.cli.options import (
    COUNT,
    EXISTING,
    JOBS,
    NEW,
    distance_options,
    graph_options,
    jobs_option,
    json_option,
    method_options,
    seed_option,
    timeout_option,
)
from gmatch.cli.output import note, number, print_csv, print_figures, print_json
from gmatch.cli.picture import check_picture, write_picture
from gmatch.cli.reading import PATH_OR_SMILES, Input
from gmatch.cli.score import score
from gmatch.cli.search import index, neighbors, search
from gmatch.cli.smatch import smatch
from gmatch.cli.solve import solve
from gmatch.results.shortening import printable
from gmatch.solving.answers import is_beyond
from gmatch.solving.methods import METHODS
from gmatch.support.cpus import thread_count


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(gmatch.__version__, prog_name="gmatch")
def main() -> None:
    """Graph edit distance, with bounds.

    A PATH is a graph file, a folder of them, or a SMILES. Molecules bring their own labels.
    Those of other graphs count only when you name them:

    \b
      gmatch ged a.gxl b.gxl --node-label chem
    """


main.add_command(score)
main.add_command(index)
main.add_command(search)
main.add_command(neighbors)
main.add_command(mces)
main.add_command(core)
main.add_command(map_reactions)
main.add_command(smatch)
main.add_command(solve)


@main.command()
@click.argument("paths", type=PATH_OR_SMILES, nargs=-1, required=True, metavar="PATH [PATH]")
@graph_options
@distance_options
@click.option("--edits", is_flag=True, help="List the edits too.")
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw the edits into this picture, such as out.png.",
)
@click.option(
    "--context",
    type=click.IntRange(min=0),
    help="With --plot, draw only what is within so many steps of an edit.",
)
@click.option(
    "--pos",
    metavar="NAME[,NAME]",
    help="With --plot, the node attribute that holds the coordinates, or two such as x,y.",
)
@json_option
def ged(
    paths: list[Input],
    normalize: bool,
    edits: bool,
    plot: Path | None,
    context: int | None,
    pos: str | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Print the distance between two graphs, in two files or in one."""
    if plot:
        check_picture(plot)
    elif context is not None or pos is not None:
        raise click.UsageError("--context and --pos are for a picture, so they need --plot.")
    [graphs], options = read_inputs([paths], flags)
    if len(graphs) != 2:
        raise ValueError(f"ged compares two graphs, and found {len(graphs):,}; see gmatch pairwise")
    found = gmatch.match(graphs[0], graphs[1], **options)
    most = options["upper_bound"]
    is_far = most is not None and is_beyond(found.lower_bound, most)
    distance = math.inf if is_far else found.normalized if normalize else found.distance
    if as_json:
        unscaled = math.inf if is_far else found.distance
        scales = {"scaled": ["distance", "normalized"], "unscaled_distance": unscaled}
        print_json({"distance": distance, **(scales if normalize else {}), **_details(found)})
    else:
        for line in number(distance), *map(str, found.edits if edits and not is_far else ()):
            click.echo(printable(line))
        if is_far:
            note(f"The distance is above {number(most)}.")
        elif not found.exact:
            bounds = f"between {number(found.lower_bound)} and {number(found.upper_bound)}"
            note(f"Not proved: {bounds}{', before normalizing' if normalize else ''}.")
    if plot:
        labels = {name: options[name] for name in ("node_label", "edge_label")}
        names = pos.split(",") if pos and "," in pos else pos
        write_picture(plot, *graphs, found, context=context, pos=names, **labels)


def _details(found: gmatch.Match) -> dict[str, Any]:
    def fields(holder: object, *names: str) -> dict[str, Any]:
        return {name: getattr(holder, name) for name in names}

    return {
        **fields(found, "lower_bound", "upper_bound", "exact", "normalized", "estimate"),
        "mapping": list(found.mapping.items()),
        "edits": [fields(edit, "kind", "source", "target", "cost") for edit in found.edits],
    }


@main.command()
@click.argument("paths", type=PATH_OR_SMILES, nargs=-1, required=True, metavar="PATH...")
@click.option(
    "--others",
    type=PATH_OR_SMILES,
    multiple=True,
    help="Other graphs for the columns; may be repeated.",
)
@graph_options
@distance_options
@jobs_option
@json_option
def pairwise(paths: list[Input], others: list[Input], as_json: bool, **flags: Any) -> None:
    """Print the matrix of distances, as CSV."""
    (rows, columns), options = read_inputs([paths, others], flags)
    matrix = gmatch.pairwise(rows, columns or None, **options)
    ours, theirs = ([str(graph.name) for graph in graphs] for graphs in (rows, columns or rows))
    if as_json:
        print_json({"rows": ours, "columns": theirs, "distances": matrix.tolist()})
    else:
        print_csv([["", *theirs]])
        print_csv([name, *row.tolist()] for name, row in zip(ours, matrix, strict=True))


@main.command()
@click.argument("paths", type=EXISTING, nargs=-1, required=True, metavar="PATH...")
@click.option("--out", type=NEW, required=True, help="The folder to write, or to resume.")
@click.option("--pairs", "n_pairs", type=COUNT, help="A sample of this many; by default all.")
@click.option(
    "--near",
    type=click.FloatRange(0, 1),
    default=0.0,
    help="The share of that sample to pick among graphs that look alike.",
)
@graph_options
@method_options
@jobs_option
@json_option
def label(paths: list[Path], as_json: bool, **flags: Any) -> None:
    """Label pairs of graphs with their distances, into a folder.

    Labels are written as they are made. After an interruption, the same command resumes.
    """
    [graphs], options = read_inputs([paths], flags)
    labels = gmatch.label_pairs(graphs, **options)
    counts = {"graphs": len(graphs), "pairs": len(labels), "exact": int(labels.exact.sum())}
    print_figures(counts, as_json)


@main.command()
@click.argument("labels", type=EXISTING)
@click.option("--out", type=NEW, required=True, help="The model file to write.")
@click.option(
    "--matcher",
    metavar="NAME",
    help="For a new model: gdn, unrolled, simgnn, graphsim, hausdorff, gmn, consensus or belief.",
)
@click.option("--encoder", metavar="NAME", help="For a new model, such as gine.")
@click.option("--validation", type=EXISTING, help="Labels that choose the best epoch.")
@click.option("--epochs", type=COUNT, help="Passes over the labels.")
@click.option("--max-seconds", type=float, metavar="SECONDS", help="Stop after this long.")
@click.option("--checkpoint", type=NEW, help="A file to write after each epoch, and resume from.")
@click.option("--device", metavar="NAME", help="cpu or cuda; by default cuda where there is one.")
@seed_option
@json_option
def train(labels: Path, out: Path, validation: Path | None, as_json: bool, **options: Any) -> None:
    """Train a model on a folder that gmatch label wrote.

    It fine-tunes the shipped model, unless you name a matcher or an encoder.
    """
    from gmatch import learned  # It needs an extra.
    from gmatch.learned.training.defaults import has_shipped_weights

    training = gmatch.PairSet.load(labels)
    held_out = gmatch.PairSet.load(validation) if validation else None
    check_writable(out)
    try:
        model = learned.train(training, validation=held_out, progress=True, **options)
    except learned.TrainingDiverged as error:
        error.model.save(spare := Path(f"{out}.diverged"))  # `out` may hold a better one.
        cause = str(error).partition(";")[0]
        raise ArithmeticError(f"{cause}. The best model so far is in {spare}") from error
    model.save(out)
    history, losses = model.history, model.history.get("validation_loss")
    kept = losses.index(min(losses)) if losses else -1
    figures = {name: values[kept] for name, values in history.items()}
    if losses and has_shipped_weights(model):
        note("No epoch did better on the validation labels, so the shipped weights are kept.")
        figures = {**dict.fromkeys(history, math.nan), "epoch": 0, "seconds": 0.0}
    print_figures(figures, as_json)


@main.command()
@click.argument("labels", type=EXISTING)
@click.option("--method", type=click.Choice(list(METHODS)), help="Score what ged returns.")
@click.option("--model", type=EXISTING, help="Without --method, score this model's own output.")
@click.option("-k", type=COUNT, default=10, help="For the precision at k; 10 by default.")
@click.option("--effort", type=float, help="For local and learned: a multiple of the default work.")
@timeout_option
@jobs_option
@json_option
def evaluate(
    labels: Path, method: str | None, model: Path | None, as_json: bool, **options: Any
) -> None:
    """Score a method or a model on a folder that gmatch label wrote."""
    if method is None and model is None:
        raise click.UsageError("Give --method, --model or both.")
    from gmatch import learned  # It needs an extra.

    subject: Any = method
    if model and not method:
        subject, model = learned.load(model), None
    scores = learned.evaluate(subject, gmatch.PairSet.load(labels), model=model, **options)
    figures = asdict(scores)
    for name in "accuracy", "mean_average_precision", "baselines":  # Never scored here.
        del figures[name]
    print_figures(figures, as_json)


@main.command("compile")
@click.option("--jobs", "n_jobs", type=JOBS, help="Processes; by default one a core.")
def compile_kernels(n_jobs: int | None) -> None:
    """Compile every kernel now, so that no later call has to.

    Run it where the work will run: the code is made for this kind of processor. It is kept
    beside the package, or in NUMBA_CACHE_DIR if that is set.
    """
    from gmatch.solving.precompiling import compile_everything  # Imports Numba.

    click.echo(printable(f"The kernels are in {compile_everything(thread_count(n_jobs))}"))
