"""SDF and SMILES, through RDKit."""

import io
from collections.abc import Callable
from functools import partial
from typing import Any

import networkx as nx

from gmatch.extras import require
from gmatch.formats.convert import to_networkx
from gmatch.formats.source import Source


def read_sdf(source: Source) -> list[nx.Graph]:
    graphs, lines = [], io.StringIO(source.text, newline=None).readlines()
    ends = [number for number, line in enumerate(lines, 1) if line.startswith("$$$$")]
    for start, end in zip([0, *ends], [*ends, len(lines)], strict=True):
        record = lines[start:end]
        closings = [n for n, line in enumerate(record, start + 1) if line.startswith("M  END")]
        if len(closings) > 1:  # RDKit would pass over the second molecule.
            raise source.error("a line of $$$$ must come before the next molecule", closings[0])
        if any(line.strip() for line in record):
            graphs.append(_graph(source, partial(_molecule, record), start + 1))
    return graphs


def _molecule(record: list[str]) -> Any:
    # Three lines, which may be blank, come before the counts; more are stray.
    counts = (at for at, line in enumerate(record) if line.rstrip().endswith(("V2000", "V3000")))
    extra = max(0, next(counts, 0) - 3)
    record = record if "".join(record[:extra]).strip() else record[extra:]
    supplier = require("rdkit.Chem", "rdkit").SDMolSupplier()
    supplier.SetData("".join(record), sanitize=False)
    return next(iter(supplier), None)


def read_smiles(source: Source) -> list[nx.Graph]:
    chem = require("rdkit.Chem", "rdkit")
    graphs: list[nx.Graph] = []
    for number, line in source.lines():
        smiles = line.split()[0]
        if not (smiles.isascii() and smiles.isprintable()):  # RDKit would trim them off.
            raise source.error(f"{smiles!r} has characters that SMILES lacks", number)
        if smiles.lower() not in ("smiles", "canonical_smiles"):  # A header.
            graphs.append(_graph(source, partial(chem.MolFromSmiles, line, False), number))
    return graphs


def _graph(source: Source, parse: Callable[[], Any], line: int) -> nx.Graph:
    chem = require("rdkit.Chem", "rdkit")
    with require("rdkit.rdBase", "rdkit").BlockLogs():
        try:
            if (molecule := parse()) is not None:
                return to_networkx(chem.RemoveHs(molecule))
        except (ValueError, RuntimeError) as error:
            raise source.error(f"this molecule is not valid: {error}", line) from error
    raise source.error("RDKit cannot read the molecule that begins here", line)
