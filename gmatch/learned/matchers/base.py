"""What a matcher takes and gives."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum, auto
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from gmatch.learned.batch import GraphBatch
from gmatch.learned.sinkhorn import Blocks

# Matchers and several encoders hold a few hundred floats for each pair of nodes.
MAX_NODES = 1000


class Context(NamedTuple):
    """What a matcher needs to know of its encoder and its data."""

    widths: tuple[int, ...]
    edge_channels: int
    symmetric_costs: bool


class Want(Enum):
    """How much of a `Comparison` the caller will use."""

    DISTANCE = auto()
    PLAN = auto()
    PLAN_WITH_GRADIENT = auto()


class Comparison(NamedTuple):
    distance: Tensor  # [pairs], in units of the mean training distance per node
    plan: Blocks | None = None  # both sides as wide as the batch's padded layout


class Matcher(nn.Module):
    """Two sets of node embeddings to a distance, and a soft matching where there is one."""

    default_encoder: ClassVar[str] = "mpnn"
    encoder_defaults: ClassVar[Mapping[str, Mapping[str, Any]]] = {}  # options, by encoder
    default_losses: ClassVar[tuple[str, ...]] = ("mse",)
    symmetric = False
    has_plan = False
    plan_has_gradient = False

    def prepare(self, graphs: GraphBatch) -> Tensor:
        """The per-node work that does not depend on the other graph, done once per graph."""
        return graphs.x

    def forward(self, graphs: GraphBatch, first: Tensor, second: Tensor, want: Want) -> Comparison:
        """Compare the graphs at `first` with those at `second`; `graphs.x` is from `prepare`."""
        raise NotImplementedError


def mean_size(graphs: GraphBatch, first: Tensor, second: Tensor) -> Tensor:
    """(n + m) / 2, and 1 for two empty graphs."""
    total = graphs.sizes[first] + graphs.sizes[second]
    return torch.where(total > 0, total / 2, 1).to(graphs.x.dtype)


def pair_mask(graphs: GraphBatch, first: Tensor, second: Tensor) -> Tensor:
    """[pairs, width, width]: where both nodes are real."""
    return graphs.mask[first, :, None] & graphs.mask[second, None]


def labels_differ(graphs: GraphBatch, first: Tensor, second: Tensor) -> Tensor:
    """[pairs, width, width], as 0 and 1."""
    labels = graphs.padded(graphs.labels)
    return (labels[first, :, None] != labels[second, None]).to(graphs.x.dtype)
