"""The commands `index`, `search` and `neighbors`."""

import io
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import click
import networkx as nx

import gmatch
from gmatch.cli.cost_flags import AMOUNT, TableFile
from gmatch.cli.inputs import GraphsByPath, check_writable, options_for
from gmatch.cli.options import (
    COUNT,
    EXISTING,
    graph_options,
    jobs_option,
    json_option,
    seed_option,
    timeout_option,
)
from gmatch.cli.output import note, number, print_csv, print_figures, print_json
from gmatch.cli.reading import PATH_OR_SMILES, READING_FLAGS, Input, read_input
from gmatch.formats.molecules.records import BareMolecule
from gmatch.formats.options import ReadOptions
from gmatch.formats.reading import stream_graphs
from gmatch.inputs.costs import OPERATIONS, uses_functions
from gmatch.inputs.labels import label_names
from gmatch.inputs.molecules.graphs import Constitution
from gmatch.search.stored import check_replaceable, map_file, read_header
from gmatch.solving.parallel.progress import Progress
from gmatch.support.atomic_files import is_index_file, write_atomically

#: The flags are checked against this many graphs of each path, before the rest is read.
_SAMPLE = 1000
_COST_FLAGS = (*OPERATIONS, "edge_rev")


@click.command()
@click.argument("paths", type=EXISTING, nargs=-1, required=True, metavar="PATH...")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    required=True,
    help="The file to write. Only an index is overwritten.",
)
@graph_options
@json_option
def index(paths: list[Path], out: Path, as_json: bool, **flags: Any) -> None:
    """Pack a collection, with its labels and costs, into a file for gmatch search.

    Files of SMILES, SDF and t/v/e text may be of any size. If the first PATH is an index, the
    others are added to it.
    """
    check_replaceable(out)
    if len(paths) == 1 and is_index_file(paths[0]):
        raise click.UsageError(f"{paths[0]} is an index already; name the graphs to add after it.")
    check_writable(out)
    built, _ = _index_of(paths, [], {**flags, "n_jobs": 1})
    built.save(out)
    print_figures({"graphs": len(built), "bytes": out.stat().st_size}, as_json)


@click.command()
@click.argument("collection", type=EXISTING)
@click.argument("queries", type=PATH_OR_SMILES, nargs=-1, required=True, metavar="QUERY...")
@click.option("--radius", type=AMOUNT, help="Find every graph within this distance.")
@click.option("-k", "--nearest", type=COUNT, help="Find this many nearest graphs.")
@click.option("--shortlist", type=COUNT, help="With --nearest: verify at most this many graphs.")
@click.option("--budget", type=AMOUNT, metavar="SECONDS", help="For each query; by default none.")
@graph_options
@timeout_option
@jobs_option
@json_option
def search(
    collection: Path,
    queries: list[Input],
    radius: float | None,
    nearest: int | None,
    shortlist: int | None,
    budget: float | None,
    timeout: float | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Print the graphs of a collection, or of an index, near each query, as CSV.

    Every distance is proved, which can take long for graphs that are far apart. Where a limit
    cuts that short, the best graphs so far follow with their bounds, marked as unproved. Every
    graph that --timeout leaves open is then listed as undecided. With --shortlist or --budget
    there may be very many, so they are only counted, on stderr.
    """
    if (radius is None) == (nearest is None):
        raise click.UsageError("Give either --radius or --nearest.")
    if shortlist is not None and shortlist < (nearest or shortlist + 1):
        raise click.UsageError("--shortlist goes with --nearest, and is at least as many.")
    library, asked = _index_of([collection], queries, flags)
    find: Any = library.within if nearest is None else partial(library.nearest, shortlist=shortlist)
    names = library.names

    def rows() -> Iterator[dict[str, Any]]:
        is_hidden = sys.stdout.isatty() and not as_json  # The rows would run through the bar.
        for query in Progress(len(asked), not is_hidden, "query").over(asked):
            found = find(query, nearest or radius, timeout=timeout, budget=budget)
            undecided = found.undecided if shortlist is budget is None else []
            for position, cells in _findings(found, undecided, as_json):
                where = {"query": str(query.name), "graph": names[position], "position": position}
                yield where | cells
            if found.undecided and not undecided:
                note(f"{query.name}: not proved complete; {len(found.undecided):,} undecided.")

    if as_json:
        print_json(list(rows()))
    else:
        print_csv([["query", "graph", "position", "distance"]])
        print_csv(row.values() for row in rows())  # As they come, so that Ctrl-C loses none.


def _findings(
    found: gmatch.Neighbors, undecided: list[int], as_json: bool
) -> Iterator[tuple[int, dict[str, Any]]]:
    yield from ((position, {"distance": distance}) for position, distance in found)
    likely = {position: (low, high) for position, low, high in found.likely if low < high}
    for position, (low, high) in likely.items():
        if as_json:
            yield position, {"distance": None, "unproved": True, "lower": low, "upper": high}
        else:
            yield position, {"distance": f"unproved: {number(low)} to {number(high)}"}
    for position in undecided:
        if not (as_json and position in likely):
            yield position, {"distance": None if as_json else "undecided"}


@click.command()
@click.argument("paths", type=EXISTING, nargs=-1, required=True, metavar="PATH...")
@click.option("-k", "--nearest", type=COUNT, default=5, help="For each graph; 5 by default.")
@click.option("--approximate", is_flag=True, help="Sooner, but a nearer graph may be missed.")
@click.option("--symmetric", is_flag=True, help="List each pair from both ends, as UMAP needs.")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a sparse matrix to this .npz file, for scipy.sparse.load_npz.",
)
@graph_options
@timeout_option
@seed_option
@jobs_option
@json_option
def neighbors(
    paths: list[Path],
    nearest: int,
    approximate: bool,
    symmetric: bool,
    out: Path | None,
    timeout: float | None,
    seed: int,
    as_json: bool,
    **flags: Any,
) -> None:
    """Print the nearest others of every graph of a collection, or of an index, as CSV.

    Every distance is proved, which can take long for graphs that are far apart. Where --timeout
    cuts that short, upper bounds are printed, with a warning.
    """
    if out is not None:
        if out.suffix != ".npz":
            raise click.UsageError(f"--out takes a file whose name ends in .npz, not {out}.")
        check_writable(out)
    library, _ = _index_of(paths, [], flags)
    matrix = library.neighbor_graph(
        nearest, exact=not approximate, symmetric=symmetric, timeout=timeout, seed=seed
    )
    if out is not None:
        from scipy.sparse import save_npz

        save_npz(content := io.BytesIO(), matrix)
        write_atomically(out, content.getvalue())
        print_figures({"graphs": len(library), "distances": matrix.nnz}, as_json)
        return
    names, entries = list(library.names), matrix.tocoo()
    header = ["graph", "position", "neighbor", "neighbor_position", "distance"]
    columns = (each.tolist() for each in (entries.row, entries.col, entries.data))
    rows = ([names[i], i, names[j], j, distance] for i, j, distance in zip(*columns, strict=True))
    if as_json:
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    else:
        print_csv(chain([header], rows))


def _index_of(
    paths: Sequence[Path], queries: Sequence[Input], flags: dict[str, Any]
) -> tuple[gmatch.Index, list[nx.Graph]]:
    """The paths as one index, and the queries' graphs."""
    saved = paths[0] if is_index_file(paths[0]) else None
    paths = paths[bool(saved) :]
    for path in *paths, *queries:
        if isinstance(path, Path) and is_index_file(path):
            raise ValueError(f"{path} is an index, which only the first path may be")
    reading = {name: flags[name] for name in READING_FLAGS}
    options = ReadOptions(**{name: reading[name] for name in reading if name != "format"})
    streams = [stream_graphs(path, flags["format"], options, bare_molecules=True) for path in paths]
    has_table = any(isinstance(flags[name], TableFile) for name in OPERATIONS)

    @cache
    def read() -> GraphsByPath:
        read: GraphsByPath = {}
        for at, (path, stream) in enumerate(zip(paths, streams, strict=True)):
            sample = list(islice(stream, _SAMPLE))
            if has_table and not isinstance(sample[0], BareMolecule):
                sample += stream  # Its cells are text or numbers as the labels are.
            streams[at], read[path] = chain(sample, stream), list(map(_as_graph, sample))
        return read | {path: asked(path) for path in queries}

    @cache
    def asked(path: Input) -> list[nx.Graph]:
        return read_input(path, reading)

    if saved is None:
        library = gmatch.Index([], **options_for(read, flags))
    else:
        library = _load(saved, flags, read)
    library.add(Progress(None, True, "graph").over(chain(*streams)))
    return library, [graph for path in queries for graph in asked(path)]


def _as_graph(graph: Any) -> nx.Graph:
    is_bare = isinstance(graph, BareMolecule)
    return Constitution(graph.atoms, graph.bonds).graph({}) if is_bare else graph


def _load(path: Path, flags: dict[str, Any], read: Callable[[], GraphsByPath]) -> gmatch.Index:
    """An index brings its own labels and costs. Flags may repeat them, but not change them."""
    header, flags = read_header(path, map_file(path)), dict(flags)
    if uses_functions(header.costs):
        raise ValueError(f"the costs of the index {path} use functions, so only Python can load it")
    labels = {"node_label": header.node_label, "edge_label": header.edge_label}
    if flags["preset"] is None:
        for name, label in () if flags["structure_only"] else labels.items():
            if not flags[name] and not (name == "node_label" and flags["node_ids"]):
                flags[name] = label_names(label)
        flags |= {name: getattr(header.costs, name) for name in _COST_FLAGS if flags[name] is None}
    options = options_for(read, flags, is_settled=bool(header.extents) or not header.is_unnamed)
    for name, label in labels.items():
        if label_names(options[name]) != label_names(label):
            raise ValueError(
                f"the index {path} was built with {name}={label!r}, not {options[name]!r}; "
                "leave the flag out, or build it again"
            )
    return gmatch.Index.load(path, costs=options["costs"], n_jobs=flags["n_jobs"])
