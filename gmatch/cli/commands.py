"""The subcommands, each a thin call into the library."""

import importlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

import gmatch
from gmatch.cli.inputs import (
    EXISTING,
    graph_options,
    jobs_option,
    json_option,
    learned_options,
    method_options,
    model_option,
    read_inputs,
    seed_option,
    timeout_option,
)
from gmatch.cli.output import Commands, note, number, print_csv, print_json, printable
from gmatch.solving.methods import METHODS
from gmatch.solving.solver import is_beyond

_NEW = click.Path(path_type=Path)


@click.group(cls=Commands)
@click.version_option(gmatch.__version__, prog_name="gmatch")
def main() -> None:
    """Graph edit distance, with bounds. A PATH is a graph file or a folder of them."""


@main.command()
@click.argument("paths", type=EXISTING, nargs=-1, required=True, metavar="PATH [PATH]")
@graph_options
@method_options
@learned_options
@click.option("--normalize", is_flag=True, help="Divide by the cost of replacing everything.")
@click.option("--edits", is_flag=True, help="List the edits too.")
@click.option("--plot", type=_NEW, help="Draw the edits into this picture file.")
@json_option
def ged(
    paths: list[Path], normalize: bool, edits: bool, plot: Path | None, as_json: bool, **given: Any
) -> None:
    """Print the distance between two graphs, in two files or in one."""
    drawing = plot and importlib.import_module("gmatch.plot")
    [graphs], options = read_inputs([paths], given)
    if len(graphs) != 2:
        raise ValueError(f"ged compares two graphs, and found {len(graphs):,}; see gmatch pairwise")
    found = gmatch.match(graphs[0], graphs[1], **options)
    distance = found.normalized if normalize else found.distance
    if options["upper_bound"] is not None and is_beyond(found.lower_bound, options["upper_bound"]):
        distance = float("inf")
    if as_json:
        names = "lower_bound", "upper_bound", "exact", "normalized", "estimate"
        steps = [
            {n: getattr(e, n) for n in ("kind", "source", "target", "cost")} for e in found.edits
        ]
        about = {name: getattr(found, name) for name in names}
        print_json(
            {"distance": distance, **about, "mapping": [*found.mapping.items()], "edits": steps}
        )
    else:
        lines = [number(distance), *(str(edit) for edit in found.edits if edits)]
        click.echo(printable("\n".join(lines)))
        if not found.exact:
            note(
                f"Not proved: between {number(found.lower_bound)} and {number(found.upper_bound)}."
            )
    if drawing:
        labels = {name: options[name] for name in ("node_label", "edge_label")}
        drawing.match(*graphs, found, **labels).savefig(plot, dpi=150)


@main.command()
@click.argument("paths", type=EXISTING, nargs=-1, required=True, metavar="PATH...")
@click.option("--others", type=EXISTING, multiple=True, help="The graphs of the columns.")
@graph_options
@method_options
@learned_options
@click.option("--normalize", is_flag=True, help="Divide by the cost of replacing everything.")
@jobs_option
@json_option
def pairwise(paths: list[Path], others: list[Path], as_json: bool, **given: Any) -> None:
    """Print the matrix of distances, as CSV."""
    (rows, columns), options = read_inputs([paths, others], given)
    matrix = gmatch.pairwise(rows, columns or None, **options)
    ours, theirs = ([str(graph.name) for graph in graphs] for graphs in (rows, columns or rows))
    if as_json:
        print_json({"rows": ours, "columns": theirs, "distances": matrix.tolist()})
    else:
        print_csv([["", *theirs]])
        print_csv([name, *row.tolist()] for name, row in zip(ours, matrix, strict=True))


@main.command()
@click.argument("collection", type=EXISTING)
@click.argument("queries", type=EXISTING, nargs=-1, required=True, metavar="QUERY...")
@click.option("--radius", type=float, help="Find every graph within this distance.")
@click.option("-k", "--nearest", type=int, help="Find this many nearest graphs.")
@graph_options
@timeout_option
@jobs_option
@json_option
def search(
    collection: Path,
    queries: list[Path],
    radius: float | None,
    nearest: int | None,
    timeout: float | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Find the graphs of a collection that are near each query, as CSV."""
    if (radius is None) == (nearest is None):
        raise click.UsageError("Give either --radius or --nearest.")
    (graphs, asked), options = read_inputs([[collection], queries], given)
    index = gmatch.Index(graphs, **options)
    rows: list[list[Any]] = []
    find: Any = index.within if nearest is None else index.nearest
    for query in tqdm(asked, unit="query", delay=2, mininterval=1):
        found = find(query, radius if nearest is None else nearest, timeout=timeout)
        for position, distance in [*found, *((position, None) for position in found.undecided)]:
            rows.append([str(query.name), str(graphs[position].name), int(position), distance])
    header = ["query", "graph", "position", "distance"]
    if as_json:
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    else:
        print_csv([header, *([*row[:3], "undecided"] if row[3] is None else row for row in rows)])


@main.command()
@click.argument("paths", type=EXISTING, nargs=-1, required=True, metavar="PATH...")
@click.option("--out", type=_NEW, required=True, help="The folder to write, or to resume.")
@click.option("--pairs", "n_pairs", type=int, help="A sample of this many; by default all.")
@click.option("--near", type=float, default=0.0, help="The sample's share of near pairs.")
@graph_options
@method_options
@jobs_option
@json_option
def label(paths: list[Path], as_json: bool, **given: Any) -> None:
    """Label pairs of graphs with their distances, into a folder."""
    [graphs], options = read_inputs([paths], given)
    labels = gmatch.label_pairs(graphs, **options)
    _report(
        {"graphs": len(graphs), "pairs": len(labels), "exact": int(labels.exact.sum())}, as_json
    )


@main.command()
@click.argument("labels", type=EXISTING)
@click.option("--out", type=_NEW, required=True, help="The model file to write.")
@click.option("--matcher", default="gdn", show_default=True)
@click.option("--encoder", help="By default the matcher's own.")
@click.option("--validation", type=EXISTING, help="Labels that choose the best epoch.")
@click.option("--epochs", type=int)
@click.option("--max-seconds", type=float)
@click.option("--checkpoint", type=_NEW, help="A file to write after each epoch, and resume from.")
@click.option("--device", help="cpu or cuda.")
@seed_option
@json_option
def train(labels: Path, out: Path, validation: Path | None, as_json: bool, **options: Any) -> None:
    """Train a model on a folder of labels."""
    learned = importlib.import_module("gmatch.learned")
    held_out = validation and gmatch.PairSet.load(validation)
    training = gmatch.PairSet.load(labels)
    out.parent.mkdir(parents=True, exist_ok=True)  # A bad path should fail before the work.
    model = learned.train(training, validation=held_out, progress=True, **options)
    model.save(out)
    _report({name: values[-1] for name, values in model.history.items()}, as_json)


@main.command()
@click.argument("labels", type=EXISTING)
@click.option("--method", type=click.Choice(list(METHODS)), help="Score what ged returns.")
@model_option
@click.option("-k", type=int, default=10, show_default=True, help="For the precision at k.")
@timeout_option
@jobs_option
@json_option
def evaluate(
    labels: Path, method: str | None, model: Path | None, as_json: bool, **options: Any
) -> None:
    """Score a method, or a model's own output, against a folder of labels."""
    if method is None and model is None:
        raise click.UsageError("Give --method, --model or both.")
    learned = importlib.import_module("gmatch.learned")
    subject, model = (method, model) if method else (learned.load(model), None)
    scores = learned.evaluate(subject, gmatch.PairSet.load(labels), model=model, **options)
    _report(asdict(scores), as_json)


def _report(figures: dict[str, float], as_json: bool) -> None:
    if as_json:
        print_json(figures)
    for name, value in () if as_json else figures.items():
        click.echo(f"{name}: {value if isinstance(value, int) else format(value, '.4g')}")
