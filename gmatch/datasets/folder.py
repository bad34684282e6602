"""A folder of labelled pairs: a manifest, the graphs, and shards.

docs/reference/stored-labels.md describes it.
"""

import hashlib
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, count, zip_longest
from pathlib import Path
from typing import Any

import filelock

from gmatch.datasets.choosing import Choice
from gmatch.datasets.cost_functions import maps_keep_their_costs, record_values
from gmatch.datasets.graph_files import GraphEncoder, decode_graphs
from gmatch.datasets.rows import BLOCK_ROWS, Contents, Rows
from gmatch.datasets.shards import DamagedShard, Shard, read_shard, write_shard
from gmatch.inputs.origins import ORIGIN
from gmatch.inputs.stored_form import (
    VERSIONS,
    decode_costs,
    decode_value,
    encode_costs,
    encode_value,
)
from gmatch.support.atomic_files import UNFINISHED, write_atomically
from gmatch.version import __version__

FORMAT = "gmatch-pairs"
EDITED_FUNCTIONS = "costs: the functions of that name now give other values"
# Readers of a Parquet folder skip names that start with an underscore.
_MANIFEST, _GRAPHS, _LOCK = "_manifest.json", "_graphs.jsonl", "_lock"
_SET_ASIDE = "_damaged"
_SHARD_NAME = re.compile(r"part-(\d{6,})-(\d{5,})\.parquet")
_DESCRIBING = ("graphs", "node_label", "edge_label", "costs", "pairs")


class Folder:
    def __init__(self, path: Path, manifest: dict[str, Any]) -> None:
        self.path, self._manifest = path, manifest
        self.total_rows: int = manifest["rows"]
        described = json.dumps([manifest[name] for name in _DESCRIBING], sort_keys=True)
        self._fingerprint = _digest(described.encode())

    @classmethod
    def open(cls, path: Path) -> "Folder":
        file = path / _MANIFEST
        if not file.is_file():
            raise FileNotFoundError(
                f"{path} is not a folder of labelled pairs: it has no {_MANIFEST}"
            )
        try:
            manifest = json.loads(file.read_bytes())
            if manifest["format"] != FORMAT:
                raise ValueError(f"its format is {manifest['format']!r}")
            if manifest["version"] in VERSIONS:
                return cls(path, manifest)
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{file} is damaged: {error!r}") from error
        raise ValueError(
            f"{path} has format version {manifest['version']!r}, and this gmatch reads "
            f"versions up to {VERSIONS[-1]}. Upgrade gmatch"
        )

    @staticmethod
    def lacks_text(path: Path, text: str) -> bool:
        """Whether a folder is there, with sound graphs that nowhere have this text."""
        if not (path / _MANIFEST).is_file() or not (path / _GRAPHS).is_file():
            return False
        stored = (path / _GRAPHS).read_bytes()
        is_sound = _graphs_digest(stored) == Folder.open(path)._manifest["graphs"]
        return is_sound and text.encode() not in stored

    def contents(self) -> Contents:
        text = (self.path / _GRAPHS).read_bytes()
        if _graphs_digest(text) != self._manifest["graphs"]:
            raise ValueError(
                f"{self.path / _GRAPHS} is damaged. "
                "If label_pairs wrote the folder, repeating that call writes it again"
            )
        try:
            labels = (decode_value(self._manifest[name]) for name in ("node_label", "edge_label"))
            node_label, edge_label = labels
            costs = decode_costs(self._manifest["costs"])
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{self.path / _MANIFEST} is damaged: {error!r}") from error
        graphs = decode_graphs(_lines(text))
        return Contents(graphs, node_label, edge_label, costs, self._function_values())

    def _function_values(self) -> dict[str, Any]:
        return {name: value for name, value in self._manifest.items() if name.startswith("cost_")}

    def _checked_function_values(self, contents: Contents) -> dict[str, Any]:
        before = self._function_values()
        now = record_values(contents, self.total_rows, before)
        if now is None or not (
            now.keys() == before.keys() or maps_keep_their_costs(contents, self._sound_rows())
        ):
            raise _other_job(self.path, EDITED_FUNCTIONS)
        return now

    def _sound_rows(self) -> Iterator[Rows]:
        for path in chain(*self.shards().values()):
            with suppress(DamagedShard):
                yield self.read(path).rows

    def shards(self) -> dict[int, list[Path]]:
        """The shards of each block that has any, in order."""
        found: dict[int, list[Path]] = {}
        for path in sorted(self.path.iterdir()):
            if name := _SHARD_NAME.fullmatch(path.name):
                found.setdefault(int(name[1]), []).append(path)
        return found

    def read(self, path: Path) -> Shard:
        return read_shard(path, self._fingerprint)

    def read_block(self, paths: Sequence[Path]) -> Rows:
        rows = Rows.join([self.read(path).rows for path in paths]).in_order()
        if (rows.numbers[1:] == rows.numbers[:-1]).any():
            names = ", ".join(path.name for path in paths)
            raise ValueError(f"rows are repeated among the shards {names} of {self.path}")
        return rows

    def write(self, path: Path, shard: Shard) -> None:
        write_shard(path, shard, self._fingerprint)

    def set_aside(self, path: Path) -> Path:
        """Move a shard to where no reader looks, and return its new path."""
        (self.path / _SET_ASIDE).mkdir(exist_ok=True)
        places = (self.path / _SET_ASIDE / f"{path.name}.{number}" for number in count(1))
        return path.rename(next(place for place in places if not place.exists()))

    def add(self, block: int, shard: Shard) -> None:
        """Name the shard after its first row, which no other shard can hold."""
        offset = shard.rows.numbers[0] - block * BLOCK_ROWS
        self.write(self.path / f"part-{block:06d}-{offset:05d}.parquet", shard)


@contextmanager
def writing(
    path: Path, contents: Contents, choice: Choice, notes: dict[str, Any]
) -> Iterator[Folder]:
    """Create the folder or check that it holds the same job, and keep other writers out.

    `notes` are kept in the manifest for people to read.
    """
    encoder = GraphEncoder(contents.node_label, contents.edge_label, contents.costs)
    costs, graphs = encode_costs(contents.costs), encoder.encode(contents.graphs)
    manifest = {
        "format": FORMAT,
        "version": VERSIONS[-1],
        "rows": len(choice),
        "graphs": _graphs_digest(graphs),
        "node_label": encode_value(contents.node_label),
        "edge_label": encode_value(contents.edge_label),
        "costs": costs,
        "pairs": choice.description(),
        "notes": {"gmatch": __version__, **notes},
    }
    # Before the folder is made, as a function may fail.
    values = None if (path / _MANIFEST).exists() else record_values(contents, len(choice))
    path.mkdir(parents=True, exist_ok=True)
    names = {file.name for file in path.iterdir() if not file.name.startswith(".")}
    if names - {_GRAPHS, _LOCK} and _MANIFEST not in names:
        raise FileExistsError(f"{path} already holds other files; choose a new or empty folder")
    with only_writer(path, path):
        old = Folder.open(path) if (path / _MANIFEST).exists() else None
        if old is not None:
            if old._manifest["graphs"] != manifest["graphs"]:
                # Edited copies may have been stored before they named their origins.
                earlier = encoder.encode(contents.graphs, without=ORIGIN)
                if _graphs_digest(earlier) == old._manifest["graphs"]:
                    graphs, manifest["graphs"] = earlier, old._manifest["graphs"]
            _check_same_job(path, old._manifest, manifest, graphs, choice)
            manifest, values = old._manifest, old._checked_function_values(contents)
        manifest = manifest | (values or {})
        for leftover in path.glob(UNFINISHED):
            leftover.unlink()
        if not (path / _GRAPHS).exists() or (path / _GRAPHS).read_bytes() != graphs:
            write_atomically(path / _GRAPHS, graphs)
        if old is None or manifest != old._manifest:
            write_atomically(path / _MANIFEST, json.dumps(manifest, indent=1).encode())
        if old is None and encoder.left_out:
            listed = ", ".join(sorted(encoder.left_out))
            message = f"attributes that cannot be stored, and do not count, are left out: {listed}"
            warnings.warn(message, stacklevel=5)
        yield Folder(path, manifest)


@contextmanager
def only_writer(folder: Path, name: Path) -> Iterator[None]:
    lock = filelock.FileLock(folder / _LOCK)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise RuntimeError(f"another writer is already labelling into {name}") from None
    try:
        yield
    finally:
        lock.release()


def _check_same_job(
    path: Path, old: dict[str, Any], new: dict[str, Any], graphs: bytes, choice: Choice
) -> None:
    difference = None
    for name in "node_label", "edge_label", "costs":
        if old[name] != new[name]:
            difference = f"{name}: {old[name]!r}"
    if old["graphs"] != new["graphs"]:
        lines = zip_longest(_lines((path / _GRAPHS).read_bytes()), _lines(graphs))
        first = next((number for number, (a, b) in enumerate(lines) if a != b), 0)
        difference = f"graphs: graphs[{first}] differs, in its nodes, edges, order or any attribute"
    elif old["rows"] != new["rows"] or not choice.fits(old["pairs"]):
        difference = f"pairs: {old['rows']:,} of them, chosen with {old['notes']}"
    if difference:
        raise _other_job(path, difference)


def _other_job(path: Path, difference: str) -> ValueError:
    return ValueError(
        f"{path} holds labels made with other {difference}. "
        "Repeat the first call to resume it, or choose another folder"
    )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _lines(text: bytes) -> list[bytes]:
    """Line endings and blank lines do not count, since Git and editors change them."""
    return [line for line in text.splitlines() if line]


def _graphs_digest(text: bytes) -> str:
    return _digest(b"\n".join(_lines(text)))
