"""The table of formats, and how a file's name picks one."""

from collections.abc import Callable
from typing import NamedTuple

import networkx as nx

from gmatch.formats.edge_lists import read_csv, read_edge_list
from gmatch.formats.gxl import read_cxl, read_gxl
from gmatch.formats.json_graphs import read_json
from gmatch.formats.molecules import read_sdf, read_smiles
from gmatch.formats.source import Source
from gmatch.formats.through_networkx import read_gexf, read_gml, read_graphml
from gmatch.formats.tudataset import is_adjacency_file, read_tudataset
from gmatch.formats.tve import looks_like_tve, read_tve


class Format(NamedTuple):
    read: Callable[[Source], list[nx.Graph]]
    suffixes: tuple[str, ...]


FORMATS = {
    "gxl": Format(read_gxl, (".gxl",)),
    "cxl": Format(read_cxl, (".cxl",)),
    "tve": Format(read_tve, (".tve", ".lg")),
    "tudataset": Format(read_tudataset, ()),
    "json": Format(read_json, (".json",)),
    "graphml": Format(read_graphml, (".graphml",)),
    "gexf": Format(read_gexf, (".gexf",)),
    "gml": Format(read_gml, (".gml",)),
    "edgelist": Format(read_edge_list, (".edges", ".edgelist")),
    "csv": Format(read_csv, (".csv", ".tsv")),
    "sdf": Format(read_sdf, (".sdf", ".sd", ".mol")),
    "smiles": Format(read_smiles, (".smi", ".smiles")),
}
BY_SUFFIX = {suffix: name for name, each in FORMATS.items() for suffix in each.suffixes}


def format_of(source: Source) -> str | None:
    if source.suffix != ".txt":
        return BY_SUFFIX.get(source.suffix)
    if is_adjacency_file(source):
        return "tudataset"
    return "tve" if looks_like_tve(source) else "edgelist"


def read_file(source: Source, format: str) -> list[nx.Graph]:
    """The graphs, named after the file where it gives them no name."""
    graphs = FORMATS[format].read(source)
    if not graphs:
        raise source.error(f"it holds no graphs as {format}")
    for number, graph in enumerate(graphs):
        graph.name = graph.name or (source.stem if len(graphs) == 1 else f"{source.stem}:{number}")
    return graphs
