"""Whole graphs as a few bytes, in which alike graphs are near: hashed counts of short walks.

A sketch depends on labels and structure alone: not on the order of the nodes, the costs, the other
graphs or any model. Saved indexes hold sketches, so a change here needs a new format version.
"""

import zlib
from collections.abc import Hashable, Iterator
from numbers import Number

import numpy as np
from numpy.typing import NDArray

from gmatch.arrays import Ints, gather_runs, run_of_item
from gmatch.labels import MISSING
from gmatch.packing.collection import Packed
from gmatch.packing.kinds import Kinds

SKETCH_BYTES = 128
_LONGEST_WALK = 4
#: Walks end at nodes with more neighbours, or there would be too many.
_MOST_PASSED_DEGREE = 4
Hashes = NDArray[np.uint64]


def sketches_of(packed: Packed) -> NDArray[np.uint8]:
    """A row for each graph. Each feature adds 1 or -1 to one of its bytes, which begin at 128."""
    size = len(packed.sizes) * SKETCH_BYTES
    signed = np.zeros(2 * size, np.int64)
    for graph, features in _features(packed):
        place = (features >> np.uint64(32)) % np.uint64(2 * SKETCH_BYTES)
        signed += np.bincount(graph * 2 * SKETCH_BYTES + place.astype(np.int64), None, 2 * size)
    sums = (signed[::2] - signed[1::2]).clip(-128, 127) + 128
    return sums.astype(np.uint8).reshape(-1, SKETCH_BYTES)


def _features(packed: Packed) -> Iterator[tuple[Ints, Hashes]]:
    """Stars, and walks that never turn back: with their labels, and with only their degrees."""
    arrays = packed.arrays
    node, arc = _class_hashes(packed)
    node, arc = node[arrays.node_class], arc[arrays.arc_class]
    graph, tail = run_of_item(arrays.node_start), run_of_item(arrays.arc_start)
    head, degree = arrays.neighbour + arrays.node_start[graph[tail]], np.diff(arrays.arc_start)
    labelled_step = _mixed(_mixed(arc) + node[head])
    plain = _mixed(degree.astype(np.uint64))
    yield graph, _mixed(node + _run_totals(labelled_step, arrays.arc_start))

    last = np.arange(len(tail))
    labelled, shaped, owner = node[tail], plain[tail], graph[tail]
    for length in range(1, _LONGEST_WALK + 1):
        labelled, shaped = (
            _mixed(labelled + labelled_step[last]),
            _mixed(shaped) + plain[head[last]],
        )
        yield owner, labelled
        yield owner, _mixed(shaped)
        if length < _LONGEST_WALK:
            going = np.flatnonzero(degree[head[last]] <= _MOST_PASSED_DEGREE)
            start, onward = gather_runs(arrays.arc_start, head[last[going]])
            walk = going[run_of_item(start)]
            is_forward = head[onward] != tail[last[walk]]
            walk, last = walk[is_forward], onward[is_forward]
            labelled, shaped, owner = labelled[walk], shaped[walk], owner[walk]


def _class_hashes(packed: Packed) -> tuple[Hashes, Hashes]:
    classes = packed.classes
    runs = _run_totals(_kind_hashes(packed.edge_kinds)[classes.edge_kinds], classes.edge_start)
    bundle = _mixed(_mixed(runs[::2]) + runs[1::2])
    node = _kind_hashes(packed.node_kinds)[classes.nodes[:, 0]] + bundle[classes.nodes[:, 1]]
    return _mixed(node), bundle


def _kind_hashes(kinds: Kinds) -> Hashes:
    hashes = [_label_hash(label) or 0 for label in kinds.labels]
    return _mixed(np.array(hashes, np.uint64))[kinds.label]


def hashes_every_label(kinds: Kinds) -> bool:
    """Whether equal labels are sure to have equal hashes."""
    return all(_label_hash(label) is not None for label in kinds.labels[1:])


def _label_hash(label: Hashable) -> int | None:
    """The same in every process, as Python's own is for numbers alone."""
    if isinstance(label, str):
        return zlib.crc32(label.encode("utf-8", "surrogatepass"))
    if isinstance(label, Number):
        return hash(label) % (1 << 32)
    if isinstance(label, tuple):
        parts = list(map(_label_hash, label))
        return None if None in parts else zlib.crc32(repr(parts).encode())
    return 1 << 32 if label is None or label is MISSING or label is list else None


def _run_totals(hashes: Hashes, start: Ints) -> Hashes:
    totals = np.concatenate([np.zeros(1, np.uint64), hashes.cumsum()])
    return np.diff(totals[start])


def _mixed(hashes: Hashes) -> Hashes:
    hashes = (hashes ^ np.uint64(0x9E3779B97F4A7C15)) * np.uint64(0xBF58476D1CE4E5B9)
    return (hashes ^ (hashes >> np.uint64(29))) * np.uint64(0x94D049BB133111EB)
