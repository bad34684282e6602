"""One Parquet file of labelled pairs."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from gmatch.classical.jit import Floats
from gmatch.files import write_atomically
from gmatch.pairs.rows import Columns, Maps, Rows
from gmatch.solving.options import Options

_FINGERPRINT = b"gmatch.fingerprint"
#: A method does all that those before it do. "given" marks labels from elsewhere.
_BY_STRENGTH = ["given", "bipartite", "learned", "local", "auto", "exact"]
_ALLOWANCES = ("effort", "timeout", "upper_bound")


class DamagedShard(ValueError):
    pass


class Attempts(NamedTuple):
    """How hard each row was last tried, so that only a harder try takes it up again."""

    strength: NDArray[np.int8]
    #: A row for each pair: its effort, timeout and upper_bound.
    allowances: Floats

    @staticmethod
    def of(options: Options, rows: int) -> "Attempts":
        given = options.effort, options.timeout, options.upper_bound
        allowances = [
            default if value is None else float(value)
            for value, default in zip(given, (1.0, math.inf, math.inf), strict=True)
        ]
        strength = np.full(rows, _BY_STRENGTH.index(options.method), np.int8)
        return Attempts(strength, np.tile(allowances, (rows, 1)))

    def fall_short_of(self, options: Options) -> NDArray[np.bool_]:
        strength, allowances = Attempts.of(options, 1)
        return (self.strength < strength) | (self.allowances < allowances).any(axis=1)


class Shard(NamedTuple):
    rows: Rows
    attempts: Attempts


def write_shard(path: Path, shard: Shard, fingerprint: str) -> None:
    (numbers, columns, maps), attempts = shard
    table = pa.table(
        {
            "row": numbers,
            **columns._asdict(),
            "exact": columns.lower == columns.upper,
            "mapping": pa.LargeListArray.from_arrays(maps.start, maps.partners),
            "method": pa.array(_BY_STRENGTH).take(attempts.strength),
            **dict(zip(_ALLOWANCES, attempts.allowances.T, strict=True)),
        },
        metadata={_FINGERPRINT: fingerprint},
    )
    content = pa.BufferOutputStream()
    pq.write_table(table, content, compression="zstd", write_page_checksum=True)
    write_atomically(path, memoryview(content.getvalue()))


def read_shard(path: Path, fingerprint: str) -> Shard:
    content = path.read_bytes()  # Outside the `try`: a file that cannot be opened is not damaged.
    try:
        file = pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True)
        table = file.read(use_threads=False)
        if table.schema.metadata[_FINGERPRINT].decode() != fingerprint:
            raise ValueError("it belongs to other graphs, pairs or costs")
        lists = table["mapping"].combine_chunks()
        start = lists.offsets.to_numpy()
        maps = Maps(start - start[0], lists.flatten().to_numpy())
        columns = Columns(*(table[name].to_numpy() for name in Columns._fields))
        methods = table["method"].combine_chunks().dictionary_encode()
        strengths = np.array(list(map(_BY_STRENGTH.index, methods.dictionary.to_pylist())), np.int8)
        allowances = np.column_stack([table[name].to_numpy() for name in _ALLOWANCES])
        attempts = Attempts(strengths[methods.indices.to_numpy()], allowances)
        return Shard(Rows(table["row"].to_numpy(), columns, maps), attempts)
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise DamagedShard(
            f"the shard {path} is damaged ({error}). "
            "Repeat the label_pairs call that wrote the folder, and it is made again"
        ) from error
