"""What `method="learned"` calls. The caller adds the bounds and prices the maps."""

from __future__ import annotations

import os
from collections.abc import Sequence

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from gmatch.learned.files import PathLike
from gmatch.learned.inference import Positions, compare_all
from gmatch.learned.model import Model, embed, load


def open_model(model: Model | PathLike | None) -> Model:
    if model is None:
        raise ValueError(
            'method="learned" needs model=, either a Model from gmatch.learned.train '
            "or the path of a saved one"
        )
    if isinstance(model, str | os.PathLike):
        model = load(model)
    if not isinstance(model, Model):
        raise TypeError(f"model must be a Model or a path, not {type(model).__name__}")
    if not model._estimates_ged:
        raise ValueError(
            "this model was trained on classes, so its output is no edit distance; "
            "use Model.predict"
        )
    return model


class Proposer:
    """Embeds two lists of graphs once, then answers for pairs of them, from any thread."""

    def __init__(
        self, model: Model, graphs: Sequence[nx.Graph], others: Sequence[nx.Graph]
    ) -> None:
        self._network = model.network
        self._offset = 0 if others is graphs else len(graphs)
        self._embedded = embed(model, graphs if others is graphs else [*graphs, *others])

    def __call__(
        self, first: Positions, second: Positions
    ) -> tuple[NDArray[np.float64], Positions | None]:
        """The estimates, and pair after pair each first-graph node's partner or -1.

        The maps are None for a matcher without a plan.
        """
        maps = self._network.matcher.has_plan
        return compare_all(self._network, self._embedded, first, second + self._offset, maps=maps)
