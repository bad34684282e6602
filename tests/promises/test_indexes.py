"""An index that an earlier release saved still opens, and still means the same."""

import json
from pathlib import Path

import numpy as np
import pytest

import gmatch
from gmatch.search.sketches import sketches_of

FOLDER = Path(__file__).parent / "index_v1"
ANSWERS = json.loads((FOLDER / "answers.json").read_text())


@pytest.mark.parametrize("name", ANSWERS)
def test_a_saved_index_gives_its_old_answers(name):
    index, [query] = (
        gmatch.Index.load(FOLDER / f"{name}.gmi"),
        gmatch.read_graphs(FOLDER / f"{name}.gxl"),
    )
    found = index.nearest(query, 5)
    assert found.names == ANSWERS[name]["names"]
    assert [distance for _, distance in found] == pytest.approx(ANSWERS[name]["distances"])
    # The query is the first graph. A new query's sketch must be comparable with the stored ones.
    np.testing.assert_array_equal(
        sketches_of(index._packed(query))[0], index._buckets[0].sketches[0]
    )
    index.add([query])
    assert (0, len(index) - 1, 0) in index.pairs_within(0)
