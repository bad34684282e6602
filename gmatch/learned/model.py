"""A trained model: the network, with what it needs to read graphs and to be stored."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, NamedTuple, Protocol

import networkx as nx
import numpy as np
import torch
from numpy.typing import NDArray

from gmatch.datasets.tensors.batch import GraphBatch
from gmatch.datasets.tensors.features import Featurizer
from gmatch.inputs.costs import Costs, are_symmetric, costs_or_default, same_costs
from gmatch.inputs.graphs import graph_list, graph_pair, is_graph
from gmatch.inputs.labels import Label, checked_label, label_pair, labels_for
from gmatch.inputs.stored_form import encode_costs, encode_value
from gmatch.learned.correspondence import Correspondence
from gmatch.learned.encoders import SubtreeSAT
from gmatch.learned.files import PathLike, with_prefix, write_file
from gmatch.learned.inference import Query, compare_all, embed_all
from gmatch.learned.inputs.skeletons import Skeletons
from gmatch.learned.matchers.base import MAX_NODES, Want
from gmatch.learned.network import Network
from gmatch.learned.plans.sparse import SparsePlan
from gmatch.packing.comparison import Comparison
from gmatch.results.display import as_html, comparison_facts
from gmatch.support.arrays import Ints

#: What a model was trained to give. A model of edit distances may have a matching too.
Output = Literal["edit distance", "distance", "matching"]


class Embeddings(NamedTuple):
    """What `Model.embed` returns.

    Args:
        nodes: For each graph, an array with a row for each of its nodes, in its own order.
        graphs: An array with a row for each graph: the sum of its nodes' rows.
    """

    nodes: list[NDArray[np.float32]]
    graphs: NDArray[np.float32]

    def _repr_html_(self) -> str:
        facts = {"graphs": len(self.graphs), "dimensions": self.graphs.shape[-1]}
        return as_html("Embeddings", facts, "The arrays are .nodes and .graphs.")

    def _repr_pretty_(self, printer: Any, _is_cycle: bool) -> None:
        printer.text(f"<Embeddings of {len(self.graphs):,} graphs>")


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
            node_label, edge_label, costs: By default the model's. Only "unrolled" and "belief"
                take others.

        Returns:
            An array of the network's own output for each pair. Unless the model has a probe, as
            the shipped one does, that is unclamped and can be negative.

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
        graphs, first, second = _distinct_graphs(pairs_of_graphs, model._featurizer.directed)
        if not graphs:
            return np.empty(0)
        embedded, query = embed(model, graphs), Query(first, second)
        if comparison := priced(model, graphs):
            read = self.network.matcher.read_gains
            query = query._replace(gains=lambda r: read(comparison.parts(first[r], second[r])))
        return compare_all(self.network, embedded, query, maps=False)[0]

    def embed(self, graphs: Iterable[nx.Graph]) -> Embeddings:
        """The encoder's embeddings of nodes and of whole graphs.

        They are what the matcher compares. The distance between two is not the model's estimate.

        Args:
            graphs: A list of graphs.

        Returns:
            The `Embeddings`.

        Raises:
            TypeError: `graphs` are not graphs.
            ValueError: As in `Model.predict`, for the labels, features, direction and sizes.

        Example:
            >>> import gmatch
            >>> nodes, graphs = gmatch.learned.shipped_model().embed([nx.path_graph(3)])
            >>> len(nodes[0]), len(graphs)
            (3, 1)
        """
        graphs = graph_list(graphs, is_directed=self._featurizer.directed)
        self.network.check_graphs(graphs)
        batch = embed_all(self.network, self._featurizer.convert(graphs), prepared=False)
        nodes = batch.x.cpu().split(batch.sizes.tolist()) if graphs else ()
        return Embeddings([x.numpy() for x in nodes], batch.pooled(batch.x).cpu().numpy())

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
                'this model has no soft matching; "unrolled", "gdn", "consensus" and "belief" do'
            )
        G1, G2 = graph_pair(G1, G2, model._featurizer.directed)
        network.check_graphs([G1, G2])
        pair = model._featurizer.convert([G1, G2]).to(network.device)
        n, m = len(G1), len(G2)
        if n == 0 or m == 0:
            nothing = np.empty((n, 0), np.int64), np.empty((n, 0))
            return Correspondence(list(G1), list(G2), np.ones(n), np.ones(m), *nothing)
        if network.matcher.candidates is not None or max(n, m) > MAX_NODES:
            plan = network.matcher.sparse_plans(network.embed(pair), None)[-1]
        else:
            ends, gains = pair.sizes.new_tensor([[0], [1]]), None
            if comparison := priced(model, [G1, G2]):
                parts = comparison.parts(*ends.cpu().numpy())
                gains = network.matcher.read_gains(parts).to(network.device)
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

    def _parts(self) -> tuple[str, str, int]:
        parts = self.network.architecture
        encoder = parts.encoder or type(self.network.encoder).__name__
        matcher = parts.matcher or type(self.network.matcher.module).__name__
        count = sum(parameter.numel() for parameter in self.network.parameters())
        return matcher, encoder, count

    def __repr__(self) -> str:
        return "<Model: {!r} on {!r}, {:,} parameters>".format(*self._parts())

    def _repr_html_(self) -> str:
        facts = dict(zip(("matcher", "encoder", "parameters"), self._parts(), strict=True))
        facts |= comparison_facts(self.node_label, self.edge_label, self.costs)
        return as_html("Model", facts | {"epochs": len(self.history.get("epoch", ())) or None})


def _distinct_graphs(pairs: Iterable[Any], is_directed: bool) -> tuple[list[nx.Graph], Ints, Ints]:
    """Each graph once, and the pairs as positions among those."""
    position: dict[int, int] = {}
    graphs: list[Any] = []
    flat = []
    for pair in pairs:
        if is_graph(pair) or not hasattr(pair, "__len__") or len(pair) != 2:
            raise TypeError("predict takes pairs of graphs, as in predict([(G1, G2)])")
        for graph in pair:
            flat.append(position.setdefault(id(graph), len(graphs)))
            if len(position) > len(graphs):
                graphs.append(graph)
    first, second = np.array(flat, np.int64).reshape(-1, 2).T
    return graph_list(graphs, "the pairs' graphs", is_directed), first, second


def embed(model: Model, graphs: Sequence[nx.Graph]) -> GraphBatch:
    model.network.check_graphs(graphs)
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
    return Comparison.of(graphs, graphs, *labels_for(graphs, *labels_to_name(model)), model.costs)


def _is_open(model: Model) -> bool:
    return isinstance(model._featurizer, Skeletons) and model._featurizer.is_open


def labels_to_name(model: Model) -> tuple[Label, Label]:
    """As a call would name them. A model that learned from structure alone keeps to that."""
    labels = label_pair(model)
    return ([], []) if labels == (None, None) and not _is_open(model) else labels


def adapted(model: Model, node_label: Label, edge_label: Label, costs: Costs | None) -> Model:
    """The model for these labels and costs, where None stands for its own."""
    given = {"node": node_label, "edge": edge_label}
    asked: dict[str, Any] = {
        f"{key}_label": checked_label(each, key) for key, each in given.items() if each is not None
    }
    if set(map(type, asked.values())) == {type(None)}:  # One empty list asks for structure alone.
        asked = {"node_label": None, "edge_label": None}
    costs = model.costs if costs is None else costs_or_default(costs)
    if isinstance(model._featurizer, Skeletons):
        featurizer = replace(model._featurizer, is_open=_is_open(model) and not asked, **asked)
        return replace(model, _featurizer=featurizer, costs=costs)
    if not same_costs(costs, model.costs):
        raise ValueError(f"the model was trained on other costs: {model.costs}, not {costs}")
    for name, label in asked.items():
        if label != getattr(model, name):
            raise ValueError(
                f"the model was trained with {name}={getattr(model, name)!r}, not {label!r}"
            )
    return replace(model, costs=costs)


class _Labelled(Protocol):
    @property
    def node_label(self) -> Label: ...
    @property
    def edge_label(self) -> Label: ...


def adapted_to(model: Model, labels: _Labelled, costs: Costs | None) -> Model:
    """The model for just these costs, and the labels that these pairs or classes name."""
    names = label_pair(labels)
    if costs is None or model._output == "distance":  # A model of classes knows no costs.
        costs = model.costs
    if isinstance(model._featurizer, Skeletons):
        return replace(model, _featurizer=Skeletons(*names), costs=costs)
    if names != (model.node_label, model.edge_label):
        raise ValueError(
            f"the model was trained with the node and edge labels {model.node_label!r} and "
            f"{model.edge_label!r}, but these pairs have {names[0]!r} and {names[1]!r}"
        )
    return adapted(model, *names, costs)


def describe(model: Model) -> dict[str, Any]:
    """Everything but the weights, in JSON's types."""
    return {
        "architecture": encode_value(asdict(model.network.architecture)),
        "features": model._featurizer.to_json(),
        "costs": encode_costs(model.costs),
        "output": model._output,
        "history": model.history,
        **({"open_labels": True} if _is_open(model) else {}),
    }
