"""A model's estimates and maps, for `method="learned"` to bound and price."""

from __future__ import annotations

import multiprocessing
from collections.abc import Sequence
from concurrent.futures import CancelledError
from typing import Any

import networkx as nx
import numpy as np
import torch

from gmatch.arrays import Ints
from gmatch.classical.lap.dense import assign_floats, assignment_duals
from gmatch.classical.packed import Limits
from gmatch.learned.files import PathLike
from gmatch.learned.inference import Query, compare_all
from gmatch.learned.inputs.gains import Gains, gains_of
from gmatch.learned.loading import as_model, shared_shipped_model
from gmatch.learned.model import Model, adapted, embed
from gmatch.packing.comparison import Part
from gmatch.solving.answers import Need
from gmatch.solving.methods.base import Task
from gmatch.solving.options import Options


def open_model(model: Model | PathLike | None) -> Model:
    if model is None:
        return shared_shipped_model()
    model = as_model(model, "model")
    if model.network.matcher.candidates is not None:
        raise ValueError("this model keeps only candidates for each node; use Model.correspondence")
    return model


class Proposer:
    """Embeds two lists of graphs once, then answers for pairs of them, from any thread."""

    kernels = assign_floats, assignment_duals

    def __init__(self, options: Options) -> None:
        named = options.node_label, options.edge_label, options.costs
        self.model, self._starts = adapted(open_model(options.model), *named), options.starts
        if (options.starts or 1) > 1 and not self.model.network.matcher.has_plan:
            raise ValueError("starts is for a model with a soft matching, and this one has none")

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if multiprocessing.parent_process() is not None:
            torch.set_num_threads(1)  # A forked worker would wait for ever on its parent's threads.

    def embed(self, graphs: Sequence[nx.Graph], others: Sequence[nx.Graph]) -> None:
        self._offset = 0 if others is graphs else len(graphs)
        self._embedded = embed(self.model, graphs if others is graphs else [*graphs, *others])

    def propose(self, task: Task, rows: slice, limits: Limits) -> tuple[Ints, Ints] | None:
        """Fill in the estimates. There are no maps from a matcher without a plan."""

        def gains(chosen: Ints) -> Gains:
            first, second = task.pairs.first[rows][chosen], task.pairs.second[rows][chosen]
            return gains_of([Part(task.comparison, chosen, first, second)])

        network, is_of_classes = self.model.network, self.model._output == "distance"
        if is_of_classes and (Need.MAPS in task.needs or task.comparison.has_pins):
            raise ValueError(
                "this model was trained on classes, so its output is no edit distance, and has no "
                "map, bounds or pins; use ged, paired, pairwise or Model.predict, without pins"
            )
        pairs = task.first[rows], task.second[rows] + self._offset
        deadline = limits.clock[0] + limits.timeout * len(pairs[0])

        def is_late() -> bool:
            if limits.clock[0] == np.inf:
                raise CancelledError
            return bool(limits.clock[0] >= deadline)

        reads_gains = network.matcher.reads_gains
        query = Query(*pairs, gains if reads_gains else None, self._starts, limits.seed, is_late)
        task.estimate[rows], proposals = compare_all(
            network, self._embedded, query, maps=network.matcher.has_plan and not is_of_classes
        )
        # Only gains carry the pins. Without an estimate, the map's cost is reported.
        is_blind = task.comparison.has_pins and not reads_gains
        if self.model._output == "matching" or is_blind:
            task.estimate[rows] = np.nan
        return proposals
