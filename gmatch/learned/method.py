"""What `method="learned"` calls. The caller adds the bounds and prices the maps."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import CancelledError
from dataclasses import replace

import networkx as nx
import numpy as np

from gmatch.classical.jit import Ints
from gmatch.classical.packed import Limits
from gmatch.learned.files import PathLike
from gmatch.learned.gains import Gains, gains_of
from gmatch.learned.inference import Query, compare_all
from gmatch.learned.model import Model, adapted, as_model, embed, shared_shipped_model
from gmatch.packing.batches import Part
from gmatch.solving.options import Options
from gmatch.solving.proposals import Proposals, Task


def open_model(model: Model | PathLike | None) -> Model:
    if model is None:
        return shared_shipped_model()
    model = as_model(model, "model")
    if model._output == "distance":
        raise ValueError(
            "this model was trained on classes, so its output is no edit distance; "
            "use Model.predict"
        )
    if model.network.matcher.candidates is not None:
        raise ValueError("this model keeps only candidates for each node; use Model.correspondence")
    return model


def with_open_model(options: Options) -> Options:
    """The options with a `Model`, and with its labels and costs where none were asked for."""
    model = open_model(options.model)
    model = adapted(model, options.node_label, options.edge_label, options.costs)
    if (options.starts or 1) > 1 and not model.network.matcher.has_plan:
        raise ValueError("starts is for a model with a soft matching, and this one has none")
    options = replace(options, node_label=model.node_label, edge_label=model.edge_label)
    return replace(options, model=model, costs=model.costs)


class Proposer:
    """Embeds two lists of graphs once, then answers for pairs of them, from any thread."""

    def __init__(
        self, options: Options, graphs: Sequence[nx.Graph], others: Sequence[nx.Graph]
    ) -> None:
        self._network, self._starts = options.model.network, options.starts
        self._has_estimate = options.model._output == "edit distance"
        self._offset = 0 if others is graphs else len(graphs)
        self._embedded = embed(options.model, graphs if others is graphs else [*graphs, *others])

    def __call__(self, task: Task, rows: slice, limits: Limits) -> Proposals | None:
        """Fill in the estimates. There are no maps from a matcher without a plan."""

        def gains(chosen: Ints) -> Gains:
            first, second = task.pairs.first[rows][chosen], task.pairs.second[rows][chosen]
            return gains_of([Part(task.batch, chosen, first, second)])

        matcher = self._network.matcher
        pairs = task.first[rows], task.second[rows] + self._offset
        deadline = limits.clock[0] + limits.timeout * len(pairs[0])

        def is_late() -> bool:
            if limits.clock[0] == np.inf:
                raise CancelledError
            return bool(limits.clock[0] >= deadline)

        query = Query(
            *pairs, gains if matcher.reads_gains else None, self._starts, limits.seed, is_late
        )
        task.estimate[rows], proposals = compare_all(
            self._network, self._embedded, query, maps=matcher.has_plan
        )
        # Only gains carry the pins. Without an estimate, the map's cost is reported.
        if not self._has_estimate or (len(task.batch.pinned) and not matcher.reads_gains):
            task.estimate[rows] = np.nan
        return proposals
