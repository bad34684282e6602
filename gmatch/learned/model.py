"""A trained model: the network, with what it needs to read graphs and to be stored."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import networkx as nx
import numpy as np
import torch
from numpy.typing import NDArray

from gmatch.costs import Costs
from gmatch.learned.batch import GraphBatch
from gmatch.learned.features import Featurizer
from gmatch.learned.files import PathLike, read_file, under_prefix, with_prefix, write_file
from gmatch.learned.inference import compare_all, embed_all
from gmatch.learned.network import (
    Architecture,
    Network,
    OwnEncoder,
    check_sizes,
    choose_device,
    private_random_state,
)
from gmatch.storage import decode_costs, decode_value, encode_costs, encode_value


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What `train` and `load` return.

    `costs`, `node_label` and `edge_label` are those of the training labels. `history` has a
    list each for "epoch", "seconds", "training_loss" and, with validation, "validation_loss".
    `network` is the `torch.nn.Module`, with the parts `encoder` and `matcher`.
    """

    network: Network
    _featurizer: Featurizer
    costs: Costs
    _estimates_ged: bool
    history: dict[str, list[float]] = field(default_factory=dict)

    @property
    def node_label(self) -> Hashable:
        return self._featurizer.nodes.label

    @property
    def edge_label(self) -> Hashable:
        return self._featurizer.edges.label

    @property
    def symmetric(self) -> bool:
        """Whether the estimate is the same with the two graphs swapped."""
        return bool(self.network.matcher.symmetric)

    def predict(self, pairs_of_graphs: Iterable[Sequence[nx.Graph]]) -> NDArray[np.float64]:
        """The network's own output for each pair of graphs, unclamped.

        A graph that stands in many pairs is converted and embedded once.
        """
        position: dict[int, int] = {}
        graphs: list[nx.Graph] = []
        flat = []
        for pair in pairs_of_graphs:
            if isinstance(pair, nx.Graph) or not hasattr(pair, "__len__") or len(pair) != 2:
                raise TypeError("predict takes pairs of graphs, as in predict([(G1, G2)])")
            for graph in pair:
                flat.append(position.setdefault(id(graph), len(graphs)))
                if len(position) > len(graphs):
                    graphs.append(graph)
        if not flat:
            return np.empty(0)
        first, second = np.array(flat, np.int64).reshape(-1, 2).T
        return compare_all(self.network, embed(self, graphs), first, second, maps=False)[0]

    def save(self, path: PathLike) -> None:
        """Write one file, of weights and JSON. It holds no code."""
        write_file(path, describe(self), with_prefix("model", self.network.state_dict()))

    def __repr__(self) -> str:
        parts = self.network.architecture
        encoder = parts.encoder or type(self.network.encoder).__name__
        count = sum(parameter.numel() for parameter in self.network.parameters())
        return f"<Model: {parts.matcher!r} on {encoder!r}, {count:,} parameters>"


def embed(model: Model, graphs: Sequence[nx.Graph]) -> GraphBatch:
    check_sizes(graphs)
    return embed_all(model.network, model._featurizer.convert(graphs))


def describe(model: Model) -> dict[str, Any]:
    """Everything but the weights, in JSON's types."""
    return {
        "architecture": encode_value(asdict(model.network.architecture)),
        "features": model._featurizer.to_json(),
        "costs": encode_costs(model.costs),
        "estimates_ged": model._estimates_ged,
        "history": model.history,
    }


def load(
    path: PathLike, *, encoder: OwnEncoder | None = None, device: str | torch.device = "cpu"
) -> Model:
    """Read a saved model, or the best model in a checkpoint.

    `encoder` is needed only for a model trained with a module of your own: pass it again.
    """
    chosen = choose_device(device)
    stored, tensors = read_file(path)
    architecture = Architecture(**decode_value(stored["architecture"]))
    if encoder is not None and architecture.encoder is not None:
        raise ValueError(f"this model has the encoder {architecture.encoder!r}; pass no other")
    featurizer = Featurizer.from_json(stored["features"])
    with private_random_state(0, torch.device("cpu")):
        network = Network(architecture, featurizer, encoder)
    try:
        network.load_state_dict(under_prefix("model", tensors))
    except RuntimeError as error:
        raise ValueError(f"the weights in {path} do not fit this network: {error}") from error
    costs = decode_costs(stored["costs"])
    network.to(chosen).eval()
    return Model(network, featurizer, costs, stored["estimates_ged"], stored["history"])
