"""Reading a folder's rows, and saving rows that were made in memory."""

import shutil
import warnings
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

import numpy as np

from gmatch.datasets.choosing import Choice
from gmatch.datasets.cost_functions import record_values
from gmatch.datasets.folder import EDITED_FUNCTIONS, Folder, only_writer, writing
from gmatch.datasets.rows import Columns, Contents, Maps, Rows
from gmatch.datasets.shards import GIVEN, Attempts, Shard
from gmatch.inputs.costs import Costs, costs_or_default, same_costs
from gmatch.solving.options import Options
from gmatch.support.atomic_files import unfinished_path

#: More rows than this stay on disk until they are asked for.
_MOST_READ_AT_ONCE = 500_000


class StoredRows:
    """A folder's rows as they are now."""

    def __init__(self, folder: Folder, count: int | None = None) -> None:
        """Without `count`, every shard is checked and counted."""
        self._folder, self._path = folder, folder.path.resolve()
        folder.path = self._path  # The working directory may change before a late read.
        self._shards = folder.shards()
        self._stamps = self._current_stamps()
        if folder.total_rows <= _MOST_READ_AT_ONCE:
            rows = Rows.join(list(self._blocks()))
            self.columns, self.maps, count = rows.columns, rows.maps, len(rows.numbers)
        self.count = sum(len(rows.numbers) for rows in self._blocks()) if count is None else count

    @cached_property
    def columns(self) -> Columns:
        return Columns.join([rows.columns for rows in self._blocks()])

    @cached_property
    def maps(self) -> Maps:
        return Maps.join([rows.maps for rows in self._blocks()])

    def leading(self, count: int) -> Columns:
        """At least the first `count` rows, without reading the whole folder."""
        if "columns" in vars(self):
            return self.columns
        pieces = []
        for rows in self._blocks():
            pieces.append(rows.columns)
            if (count := count - len(rows.numbers)) <= 0:
                break
        return Columns.join(pieces)

    def _current_stamps(self) -> list[tuple[int, int]]:
        stats = (path.stat() for paths in self._shards.values() for path in paths)
        return [(stat.st_size, stat.st_mtime_ns) for stat in stats]

    def _blocks(self) -> Iterator[Rows]:
        if self._current_stamps() != self._stamps:
            raise RuntimeError(f"{self._path} has changed since it was opened; load it again")
        return map(self._folder.read_block, self._shards.values())


def load(path: Path, costs: Costs | None) -> tuple[Contents, StoredRows]:
    folder = Folder.open(path)
    contents = folder.contents()
    if costs is not None:
        if not same_costs(costs_or_default(costs), contents.costs):
            raise ValueError(f"{path} was labelled with other costs: {contents.costs}")
        contents = contents._replace(costs=costs)
        if record_values(contents, folder.total_rows, contents.function_values) is None:
            raise ValueError(f"{path} was labelled with other {EDITED_FUNCTIONS}")
    rows = StoredRows(folder)
    if rows.count < folder.total_rows:
        warnings.warn(
            f"{path} is unfinished: it holds {rows.count:,} of {folder.total_rows:,} pairs. "
            "Repeat the label_pairs call that wrote it to label the rest",
            stacklevel=3,
        )
    return contents, rows


def save(path: Path, contents: Contents, columns: Columns, maps: Maps) -> None:
    """Write beside `path` and then rename, so that a failed save can simply be repeated."""
    path = path.resolve()
    if path.exists() and any(path.iterdir()):
        raise FileExistsError(f"{path} already holds files; choose a new or empty folder")
    choice = Choice(len(contents.graphs), listed=np.column_stack([columns.first, columns.second]))
    scratch = unfinished_path(path)
    draft = scratch / "pairs"
    scratch.mkdir(parents=True, exist_ok=True)
    with ExitStack() as afterwards, only_writer(scratch, path):
        afterwards.callback(shutil.rmtree, scratch, ignore_errors=True)
        if draft.exists():  # From a save that was killed.
            shutil.rmtree(draft)
        with writing(draft, contents, choice, {}) as folder:
            for block in choice.blocks():
                rows = Rows(block.rows, columns.take(block.rows), maps.take(block.rows))
                folder.add(
                    block.key, Shard(rows, Attempts.of(Options(method=GIVEN), len(block.rows)))
                )
        if path.exists():
            path.rmdir()
        draft.rename(path)
