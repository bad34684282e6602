"""Molecule files, record by record, and SDF's records. A record is parsed only when asked."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from gmatch.extras import require
from gmatch.formats.molecules.graphs import Mol, molecule_graph, standardised
from gmatch.formats.source import MOST_BYTES, Outcome, Source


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


def read_sdf(source: Source) -> Iterator[Outcome]:
    return molecule_graphs(source, sdf_records(source))


def sdf_records(source: Source) -> Iterator[MoleculeRecord]:
    lines: list[str] = []
    start, size = 1, 0
    for number, line in enumerate(source.raw_lines(), 1):
        lines.append(line.rstrip("\r\n") + "\n")
        if (size := size + len(line)) > MOST_BYTES:
            raise source.error(f"this record is over the limit of {MOST_BYTES >> 20} MiB", start)
        if line.startswith("$$$$"):
            yield from _sdf_record(lines, start)
            lines, start, size = [], number + 1, 0
    yield from _sdf_record(lines, start)


def _sdf_record(lines: list[str], start: int) -> Iterator[MoleculeRecord]:
    if not any(line.strip() for line in lines):
        return
    closings = [n for n, line in enumerate(lines, start) if line.startswith("M  END")]
    # Three lines, which may be blank, come before the counts; more are stray.
    counts = (at for at, line in enumerate(lines) if line.rstrip().endswith(("V2000", "V3000")))
    extra = max(0, next(counts, 0) - 3)
    lines = lines if "".join(lines[:extra]).strip() else lines[extra:]
    name = lines[0].strip()
    if len(closings) > 1:  # RDKit would pass over the second molecule.
        fault = unreadable("a line of $$$$ must come before the next molecule")
        yield MoleculeRecord(closings[0], name, fault, {})
    else:
        yield MoleculeRecord(start, name, partial(_from_block, "".join(lines)), {})


def _from_block(block: str) -> Mol | None:
    supplier = require("rdkit.Chem", "rdkit").SDMolSupplier()
    supplier.SetData(block, sanitize=False)
    return next(iter(supplier), None)
