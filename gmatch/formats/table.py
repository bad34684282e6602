"""The table of formats, and how a file's name picks one."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import networkx as nx

from gmatch.formats.markup.gxl import read_cxl, read_gxl
from gmatch.formats.molecules.records import read_sdf
from gmatch.formats.molecules.smiles import holds_smiles, read_smiles
from gmatch.formats.source import GraphFileError, Outcome, Source
from gmatch.formats.tables.edge_lists import read_csv, read_edge_list
from gmatch.formats.text.gml import read_gexf, read_gml, read_graphml
from gmatch.formats.text.json_graphs import read_json
from gmatch.formats.text.tudataset import is_adjacency_file, read_tudataset
from gmatch.formats.text.tve import looks_like_tve, read_tve


class Format(NamedTuple):
    read: Callable[[Source], Iterable[Outcome]]
    suffixes: tuple[str, ...]
    is_streamed: bool = False  # Whether `read` needs only one record at a time.


FORMATS = {
    "gxl": Format(read_gxl, (".gxl",)),
    "cxl": Format(read_cxl, (".cxl",)),
    "tve": Format(read_tve, (".tve", ".lg"), is_streamed=True),
    "tudataset": Format(read_tudataset, ()),
    "json": Format(read_json, (".json",)),
    "graphml": Format(read_graphml, (".graphml",)),
    "gexf": Format(read_gexf, (".gexf",)),
    "gml": Format(read_gml, (".gml",)),
    "edgelist": Format(read_edge_list, (".edges", ".edgelist")),
    "csv": Format(read_csv, (".csv", ".tsv")),
    "sdf": Format(read_sdf, (".sdf", ".sd", ".mol"), is_streamed=True),
    "smiles": Format(read_smiles, (".smi", ".smiles", ".cxsmiles"), is_streamed=True),
}
BY_SUFFIX = {suffix: name for name, each in FORMATS.items() for suffix in each.suffixes}


def format_of(source: Source) -> str | None:
    if source.suffix != ".txt":
        return BY_SUFFIX.get(source.suffix)
    if is_adjacency_file(source):
        return "tudataset"
    return "tve" if looks_like_tve(source) else _table_format(source) or "edgelist"


def settled(source: Source, format: str) -> str:
    """CSV is only a way to write cells, so its format depends on what they hold."""
    return (format == "csv" and _table_format(source)) or format


def _table_format(source: Source) -> str | None:
    return "smiles" if holds_smiles(source) else None


def read_file(source: Source, format: str) -> Iterator[nx.Graph]:
    """The graphs, named after the file and their record where it gives them no name."""
    outcomes = iter(FORMATS[settled(source, format)].read(source))
    if not (first := list(islice(outcomes, 2))):
        raise source.error(f"it holds no graphs as {format}")
    for number, outcome in enumerate(chain(first, outcomes)):
        if isinstance(outcome, GraphFileError):
            raise_or_skip(source, outcome)
        else:
            outcome.name = outcome.name or source.stem + f":{number}" * (len(first) > 1)
            yield outcome


def raise_or_skip(source: Source, error: GraphFileError) -> None:
    if source.options.on_error == "raise":
        raise error
    warnings.warn(f"skipped {error}", stacklevel=4)
