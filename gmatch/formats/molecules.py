"""SDF and SMILES, through RDKit."""

import io
from typing import Any

import networkx as nx

from gmatch.extras import require
from gmatch.formats.source import Source
from gmatch.integrations.convert import to_networkx


def read_sdf(source: Source) -> list[nx.Graph]:
    chem = require("rdkit.Chem", "rdkit")
    graphs, lines = [], io.StringIO(source.text, newline=None).readlines()
    ends = [number for number, line in enumerate(lines, 1) if line.startswith("$$$$")]
    for start, end in zip([0, *ends], [*ends, len(lines)], strict=True):
        record = lines[start:end]
        if any(line.strip() for line in record):
            # Three lines, which may be blank, come before the counts; more are stray.
            counts = (
                at for at, line in enumerate(record) if line.rstrip().endswith(("V2000", "V3000"))
            )
            extra = max(0, next(counts, 0) - 3)
            record = record if "".join(record[:extra]).strip() else record[extra:]
            supplier = chem.SDMolSupplier()
            supplier.SetData("".join(record), sanitize=False)
            graphs.append(_graph(source, lambda s=supplier: next(iter(s), None), start + 1))
    return graphs


def read_smiles(source: Source) -> list[nx.Graph]:
    chem = require("rdkit.Chem", "rdkit")
    graphs: list[nx.Graph] = []
    for number, line in source.lines():
        if graphs or line.split()[0].lower() != "smiles":  # A header.
            graphs.append(_graph(source, lambda s=line: chem.MolFromSmiles(s, False), number))
    return graphs


def _graph(source: Source, parse: Any, line: int) -> nx.Graph:
    chem = require("rdkit.Chem", "rdkit")
    with require("rdkit.rdBase", "rdkit").BlockLogs():
        molecule = parse()
        if molecule is None:
            raise source.error("RDKit cannot read the molecule that begins here", line)
        try:
            return to_networkx(chem.RemoveHs(molecule))
        except (ValueError, RuntimeError) as error:
            raise source.error(f"RDKit refuses this molecule: {error}", line) from error
