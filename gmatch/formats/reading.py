"""`read_graphs` and `write_graphs`, and the table of formats."""

import gc
import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from gzip import compress
from pathlib import Path
from typing import NamedTuple

import networkx as nx

from gmatch.files import write_atomically
from gmatch.formats import through_networkx
from gmatch.formats.edge_lists import read_csv, read_edge_list
from gmatch.formats.gxl import gxl_text, listed_files, read_cxl, read_gxl
from gmatch.formats.molecules import read_sdf, read_smiles
from gmatch.formats.source import GraphFileError, Source
from gmatch.formats.tudataset import is_adjacency_file, read_tudataset
from gmatch.formats.tve import read_tve, tve_text
from gmatch.packing.comparison import graph_list


class Format(NamedTuple):
    read: Callable[[Source], list[nx.Graph]]
    suffixes: tuple[str, ...]


FORMATS = {
    "gxl": Format(read_gxl, (".gxl",)),
    "cxl": Format(read_cxl, (".cxl",)),
    "tve": Format(read_tve, (".tve", ".lg")),
    "tudataset": Format(read_tudataset, ()),
    "json": Format(through_networkx.read_json, (".json",)),
    "graphml": Format(through_networkx.read_graphml, (".graphml",)),
    "gexf": Format(through_networkx.read_gexf, (".gexf",)),
    "gml": Format(through_networkx.read_gml, (".gml",)),
    "edgelist": Format(read_edge_list, (".edges", ".edgelist")),
    "csv": Format(read_csv, (".csv", ".tsv")),
    "sdf": Format(read_sdf, (".sdf", ".sd", ".mol")),
    "smiles": Format(read_smiles, (".smi", ".smiles")),
}
_BY_SUFFIX = {suffix: name for name, each in FORMATS.items() for suffix in each.suffixes}
_NOTES = re.compile(r"(readme|licen[cs]e|copying|notes?|changes)\b", re.IGNORECASE)


@contextmanager
def _without_collection() -> Iterator[None]:
    """Python's collector would go through the millions of new dicts again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collection()
def read_graphs(
    path: str | os.PathLike[str], format: str | None = None, *, directed: bool = False
) -> list[nx.Graph]:
    """The graphs in a file, a gzipped file, or a folder and its subfolders.

    Args:
        format: "gxl", "cxl", "tve", "tudataset", "json", "graphml", "gexf", "gml", "edgelist",
            "csv", "sdf" or "smiles". By default it follows from the name of each file.
        directed: Whether edges have directions, in the formats that cannot say.

    Raises:
        GraphFileError: A file is broken, ambiguous or too large.
    """
    if format is not None and format not in FORMATS:
        raise ValueError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    path = Path(path).expanduser()
    if path.is_dir():
        graphs = _read_folder(path, format, directed)
    elif path.exists():
        source = Source(path, directed)
        if (name := format or _format_of(source)) is None:
            raise source.error(
                f"its name does not tell its format; give one of {', '.join(FORMATS)}"
            )
        graphs = _read(source, name)
    else:
        raise FileNotFoundError(f"there is no file or folder at {path}")
    if not graphs:
        raise GraphFileError(f"{path} holds no graphs{f' as {format}' if format else ''}")
    return graphs


def _format_of(source: Source) -> str | None:
    if source.suffix != ".txt":
        return _BY_SUFFIX.get(source.suffix)
    if is_adjacency_file(source):
        return "tudataset"
    # One line does not tell, as an edge list may have a node called "t".
    lines = source.lines()
    first, second = (next(lines, (0, ""))[1].lower().split() for _ in range(2))
    is_tve = first[:2] == ["t", "#"] or (first[:1] == ["t"] and second[:1] == ["v"])
    return "tve" if is_tve or (first[:1] == second[:1] == ["v"] and len(first) == 3) else "edgelist"


def _read(source: Source, name: str) -> list[nx.Graph]:
    graphs = FORMATS[name].read(source)
    for number, graph in enumerate(graphs):
        graph.name = graph.name or (source.stem if len(graphs) == 1 else f"{source.stem}:{number}")
    return graphs


def _natural_order(path: Path) -> list[int | str]:
    return [
        int(part) if at % 2 else part for at, part in enumerate(re.split("([0-9]+)", str(path)))
    ]


def _read_folder(folder: Path, format: str | None, directed: bool) -> list[nx.Graph]:
    paths = [
        path
        for path in sorted(folder.rglob("*"), key=_natural_order)
        if path.is_file()
        and not any(part.startswith((".", "__")) for part in path.relative_to(folder).parts)
        and not (path.suffix.lower() in ("", ".txt") and _NOTES.match(path.name))
    ]
    sources = [Source(path) for path in paths]
    data_sets = {s.path.parent for s in sources if is_adjacency_file(s)}
    classes = defaultdict(set)
    for listing in (source for source in sources if source.suffix == ".cxl"):
        for path, kind, _ in listed_files(listing):
            classes[path].add(kind)

    graphs = []
    for path in paths:
        source = Source(path, directed)  # Made afresh, so that its content is not kept.
        if path.parent in data_sets and not is_adjacency_file(source):
            continue
        name = _format_of(source)
        if format is not None and name != format:
            name = format if source.suffix not in _BY_SUFFIX and name != "tudataset" else None
        if name is None or (name == "cxl" and format is None):
            continue
        found = _read(source, name)
        if len(kinds := classes[path] - {None}) == 1:
            found[0].graph["class"] = kinds.pop()
        graphs += found
    return graphs


def write_graphs(
    graphs: Iterable[nx.Graph],
    path: str | os.PathLike[str],
    format: str | None = None,
    *,
    node_label: Hashable = "label",
    edge_label: Hashable = "label",
) -> None:
    """Write graphs to one file, as "gxl" or "tve", gzipped if its name ends in .gz.

    GXL keeps every attribute. `t/v/e` text keeps the two named ones, and numbers the nodes from 0.
    What a format cannot hold is refused before anything is written.
    """
    graphs, target = graph_list(graphs), Source(Path(path).expanduser())
    name = format or ("tve" if target.suffix == ".txt" else _BY_SUFFIX.get(target.suffix))
    if name not in ("gxl", "tve"):
        raise ValueError(f"graphs are written as 'gxl' or 'tve', not as {name or target.suffix!r}")
    text = gxl_text(graphs) if name == "gxl" else tve_text(graphs, node_label, edge_label)
    is_gzipped = target.path.suffix.lower() == ".gz"
    write_atomically(target.path, compress(text.encode(), mtime=0) if is_gzipped else text.encode())
