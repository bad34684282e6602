"""Molecule files, record by record. A record is parsed only when asked."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from gmatch.formats.molecules.graphs import Mol, molecule_graph, standardised
from gmatch.formats.source import Outcome, Source


class MoleculeRecord(NamedTuple):
    line: int
    name: str
    parse: Callable[[], Mol | None]  # Unsanitised. It may raise a ValueError that says why not.
    properties: dict[str, str]


def molecule_graphs(source: Source, records: Iterable[MoleculeRecord]) -> Iterator[Outcome]:
    for number, record in enumerate(records, 1):
        try:
            graph = molecule_graph(standardised(record.parse))
        except ValueError as error:
            yield source.record_error(number, record.name, str(error), record.line)
            continue
        graph.graph.update(record.properties)
        graph.graph.update({"name": record.name} if record.name else {})
        yield graph


def unreadable(reason: str) -> Callable[[], Mol]:
    """The `parse` of a record whose fault is known without RDKit."""

    def parse() -> Mol:
        raise ValueError(reason)

    return parse
