"""A trained model: the network, with what it needs to read graphs and to be stored."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

import networkx as nx
import numpy as np
import torch
from numpy.typing import NDArray

from gmatch.costs import Costs, are_symmetric, costs_or_default, same_costs
from gmatch.labels import Label
from gmatch.learned.correspondence import Correspondence
from gmatch.learned.encoders import SubtreeSAT
from gmatch.learned.files import PathLike, read_file, under_prefix, with_prefix, write_file
from gmatch.learned.inference import Query, compare_all, embed_all
from gmatch.learned.inputs.batch import GraphBatch
from gmatch.learned.inputs.features import Featurizer
from gmatch.learned.inputs.gains import pair_gains
from gmatch.learned.inputs.skeletons import Skeletons
from gmatch.learned.matchers import MATCHERS
from gmatch.learned.matchers.base import Want
from gmatch.learned.network import (
    Architecture,
    Network,
    OwnEncoder,
    check_sizes,
    choose_device,
    private_random_state,
)
from gmatch.learned.options import choose
from gmatch.learned.plans.sparse import SparsePlan
from gmatch.packing.comparison import Comparison
from gmatch.pairs.pairset import PairSet
from gmatch.storage import decode_costs, decode_value, encode_costs, encode_value, version_needed

SHIPPED_PATH = Path(__file__).with_name("shipped.safetensors")

#: What a model was trained to give. A model of edit distances may have a matching too.
Output = Literal["edit distance", "distance", "matching"]


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A trained network with its vocabulary and costs: what `train` and `load` return.

    Attributes:
        costs, node_label, edge_label: Those of the training labels.
        history: A dict of lists with an entry for each epoch: "epoch", "seconds",
            "training_loss" and, with validation, "validation_loss".
        network: A `torch.nn.Module` whose `encoder` may be used alone; the rest may change.
    """

    network: Network
    _featurizer: Featurizer | Skeletons
    costs: Costs
    _output: Output
    history: dict[str, list[float]] = field(default_factory=dict)

    @property
    def node_label(self) -> Label:
        return self._featurizer.node_label

    @property
    def edge_label(self) -> Label:
        return self._featurizer.edge_label

    @property
    def symmetric(self) -> bool:
        """Whether the estimate is the same with the two graphs swapped."""
        matcher = self.network.matcher
        return bool(matcher.symmetric and (not matcher.reads_gains or are_symmetric(self.costs)))

    def predict(
        self,
        pairs_of_graphs: Iterable[Sequence[nx.Graph]],
        *,
        node_label: Label = None,
        edge_label: Label = None,
        costs: Costs | None = None,
    ) -> NDArray[np.float64]:
        """Estimate distances. A graph that stands in many pairs is converted and embedded once.

        Args:
            pairs_of_graphs: Pairs `(G1, G2)` of NetworkX graphs.
            node_label, edge_label, costs: By default the model's. Only "belief" takes others.

        Returns:
            An array of the network's own output for each pair, unclamped. It can be negative.

        Raises:
            TypeError: An item is not a pair of graphs.
            ValueError: The model learned only to match. The labels, costs, features or direction
                do not suit it, or a graph is too large.
            FloatingPointError: The output is not finite.
        """
        if self._output == "matching":
            raise ValueError(
                "this model was trained to match nodes, and has learned no distance; "
                'use Model.correspondence, or gmatch.match with method="learned"'
            )
        model = adapted(self, node_label, edge_label, costs)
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
        embedded, query = embed(model, graphs), Query(first, second)
        if comparison := priced(model, graphs):
            query = query._replace(gains=lambda r: pair_gains(comparison, first[r], second[r]))
        return compare_all(self.network, embedded, query, maps=False)[0]

    @torch.no_grad()
    def correspondence(
        self,
        G1: nx.Graph,
        G2: nx.Graph,
        *,
        node_label: Label = None,
        edge_label: Label = None,
        costs: Costs | None = None,
    ) -> Correspondence:
        """Compute the soft matching of two graphs.

        Args:
            G1, G2: NetworkX graphs.
            node_label, edge_label, costs: As in `Model.predict`.

        Returns:
            A `Correspondence`.

        Raises:
            TypeError: One is no NetworkX graph.
            ValueError: The matcher has no soft matching, or the input does not suit the model.
        """
        model, network = adapted(self, node_label, edge_label, costs), self.network
        if not network.matcher.has_plan:
            raise ValueError(
                'this model has no soft matching; "gdn", "consensus" and "belief" have one'
            )
        check_sizes([G1, G2], sparse=network.matcher.candidates is not None)
        pair = model._featurizer.convert([G1, G2]).to(network.device)
        n, m = len(G1), len(G2)
        if n == 0 or m == 0:
            nothing = np.empty((n, 0), np.int64), np.empty((n, 0))
            return Correspondence(list(G1), list(G2), np.ones(n), np.ones(m), *nothing)
        if network.matcher.candidates is not None:
            plan = network.matcher.sparse_plans(network.embed(pair), None)[-1]
        else:
            ends, gains = pair.sizes.new_tensor([[0], [1]]), None
            if comparison := priced(model, [G1, G2]):
                gains = pair_gains(comparison, *ends.cpu().numpy()).to(network.device)
            dense = network.compare(network.embed(pair), ends[0], ends[1], Want.PLAN, gains).plan
            assert dense is not None
            blocks = dense.substitute[0, :n, :m], dense.delete[0, :n], dense.insert[0, :m]
            plan = SparsePlan(torch.arange(m).repeat(n, 1), *blocks)
        shares, deleted, inserted = (block.cpu().double().numpy() for block in plan[1:])
        # A few Sinkhorn iterations balance only one side exactly, and not always this one.
        total = (shares.sum(1) + deleted).clip(np.finfo(float).tiny)
        candidates, shares = plan.candidates.cpu().numpy(), shares / total[:, None]
        return Correspondence(list(G1), list(G2), deleted / total, inserted, candidates, shares)

    def save(self, path: PathLike) -> None:
        """Write one safetensors file, of weights and JSON, in one step. It holds no code.

        Args:
            path: The file. A folder stands for model.safetensors in it.

        Raises:
            TypeError: A label is of a type that cannot be stored.
            ValueError: The costs have functions but no name.
        """
        write_file(path, describe(self), with_prefix("model", self.network.state_dict()))

    def __repr__(self) -> str:
        parts = self.network.architecture
        encoder = parts.encoder or type(self.network.encoder).__name__
        count = sum(parameter.numel() for parameter in self.network.parameters())
        return f"<Model: {parts.matcher!r} on {encoder!r}, {count:,} parameters>"


def embed(model: Model, graphs: Sequence[nx.Graph]) -> GraphBatch:
    check_sizes(graphs)
    return embed_all(model.network, model._featurizer.convert(graphs))


@torch.no_grad()
def attention_of(model: Model, graph: nx.Graph) -> NDArray[np.float32]:
    """[attending node, attended node]: the encoder's last layer, averaged over its heads."""
    encoder = model.network.encoder
    if not isinstance(encoder, SubtreeSAT):
        raise ValueError('attention is for the encoders "sat_subtree" and "sat_subgraph"')
    one = model._featurizer.convert([graph]).to(model.network.device)
    weights = encoder.attention(one.x, one.edge_index, one.edge_attr, None, one.edge_weight)
    return weights[-1, 0].mean(0).cpu().numpy()


def priced(model: Model, graphs: Sequence[nx.Graph]) -> Comparison | None:
    """The graphs packed under the model's labels and costs, if it reads their gains."""
    if not model.network.matcher.reads_gains:
        return None
    return Comparison.of(graphs, graphs, model.node_label, model.edge_label, model.costs)


def adapted(model: Model, node_label: Label, edge_label: Label, costs: Costs | None) -> Model:
    """The model for these labels and costs, where None stands for its own."""
    asked = {"node_label": node_label, "edge_label": edge_label}
    asked = {name: label for name, label in asked.items() if label is not None}
    costs = model.costs if costs is None else costs_or_default(costs)
    if isinstance(model._featurizer, Skeletons):
        return replace(model, _featurizer=replace(model._featurizer, **asked), costs=costs)
    if not same_costs(costs, model.costs):
        raise ValueError(f"the model was trained on other costs: {model.costs}, not {costs}")
    for name, label in asked.items():
        if label != getattr(model, name):
            raise ValueError(
                f"the model was trained with {name}={getattr(model, name)!r}, not {label!r}"
            )
    return replace(model, costs=costs)


def adapted_to(model: Model, labels: PairSet) -> Model:
    """The model for just the labels and costs of these pairs."""
    names = labels.node_label, labels.edge_label
    if isinstance(model._featurizer, Skeletons):
        return replace(model, _featurizer=Skeletons(*names), costs=labels.costs)
    if names != (model.node_label, model.edge_label):
        raise ValueError(
            f"the model was trained with the node and edge labels {model.node_label!r} and "
            f"{model.edge_label!r}, but these pairs have {names[0]!r} and {names[1]!r}"
        )
    return adapted(model, *names, labels.costs)


def describe(model: Model) -> dict[str, Any]:
    """Everything but the weights, in JSON's types."""
    version = version_needed(model.node_label, model.edge_label, model.costs)
    return {
        "architecture": encode_value(asdict(model.network.architecture)),
        "features": model._featurizer.to_json(),
        "costs": encode_costs(model.costs),
        "output": model._output,
        "history": model.history,
        **({"version": version} if version > 1 else {}),
    }


def load(
    path: PathLike, *, encoder: OwnEncoder | None = None, device: str | torch.device = "cpu"
) -> Model:
    """Read a saved model, or the best model in a checkpoint.

    Args:
        path: As in `Model.save`.
        encoder: Only for a model trained with a module of your own: pass it again.
        device: "cpu" or "cuda".

    Returns:
        The `Model`.

    Raises:
        FileNotFoundError: There is no such file.
        ValueError: It is damaged or from a newer gmatch, `encoder` is lacking or does not fit, or
            there is no such device.
    """
    chosen = choose_device(device)
    stored, tensors = read_file(path)
    architecture = Architecture(**decode_value(stored["architecture"]))
    if encoder is not None and architecture.encoder is not None:
        raise ValueError(f"this model has the encoder {architecture.encoder!r}; pass no other")
    reads_gains = choose("matcher", architecture.matcher, MATCHERS).reads_gains
    featurizer = (Skeletons if reads_gains else Featurizer).from_json(stored["features"])
    with private_random_state(0, torch.device("cpu")):
        network = Network(architecture, featurizer, encoder)
    try:
        network.load_state_dict(under_prefix("model", tensors))
    except RuntimeError as error:
        raise ValueError(f"the weights in {path} do not fit this network: {error}") from error
    costs = decode_costs(stored["costs"])
    network.to(chosen).eval()
    return Model(network, featurizer, costs, stored["output"], stored["history"])


def as_model(given: Model | PathLike, name: str) -> Model:
    model = load(given) if isinstance(given, str | os.PathLike) else given
    if not isinstance(model, Model):
        raise TypeError(f"{name} must be a Model or a path, not {type(model).__name__}")
    return model


def shipped_model(*, device: str | torch.device = "cpu") -> Model:
    """Read the model in the package, which takes any labels and costs.

    Args:
        device: As in `load`.

    Returns:
        A new `Model` on each call.

    Raises:
        ValueError: There is no such device.

    Example:
        >>> shipped_model().predict([(nx.path_graph(3), nx.cycle_graph(4))]).shape
        (1,)
    """
    return load(SHIPPED_PATH, device=device)


shared_shipped_model = cache(shipped_model)
