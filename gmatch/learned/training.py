"""`train`: check what was asked, read the graphs, build the network and run the trainer."""

from __future__ import annotations

import time
import warnings
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import torch

from gmatch import PairSet
from gmatch.costs import UNIT_COSTS, Costs, Distance, same_costs
from gmatch.learned.features import AttributeNames, Featurizer
from gmatch.learned.files import PathLike, file_at
from gmatch.learned.matchers import MATCHERS
from gmatch.learned.model import Model, describe
from gmatch.learned.network import (
    Architecture,
    Network,
    OwnEncoder,
    check_sizes,
    choose_device,
    private_random_state,
)
from gmatch.learned.objectives import Classes, ClassObjective, Objective, PairObjective, has_maps
from gmatch.learned.options import check_counts, check_positive, choose
from gmatch.learned.trainer import Settings, Task, Trainer

_DEFAULT_EPOCHS = 30
_FEWEST_DEFAULT_STEPS = 500
# Batches of large graphs shrink to this many pairs of nodes, which bounds the memory.
_NODE_PAIRS_PER_BATCH = 500_000


@torch.inference_mode(False)
@torch.enable_grad()
def train(
    labels: PairSet | Classes,
    *,
    matcher: str = "gdn",
    encoder: str | OwnEncoder | None = None,
    matcher_options: Mapping[str, Any] | None = None,
    encoder_options: Mapping[str, Any] | None = None,
    node_features: AttributeNames = None,
    edge_features: AttributeNames = None,
    edge_weight: Hashable = None,
    loss: str | Sequence[str] | None = None,
    validation: PairSet | Classes | None = None,
    epochs: int | None = None,
    max_seconds: float | None = None,
    patience: int | None = None,
    batch_size: int = 128,
    learning_rate: float = 5e-3,
    weight_decay: float = 0.01,
    checkpoint: PathLike | None = None,
    progress: bool | None = None,
    device: str | torch.device | None = None,
    seed: int = 0,
) -> Model:
    """Fit a network to labelled pairs, or to graphs with classes.

    Args:
        labels: A `PairSet`, whose costs and label names the model takes over, or `Classes`.
        matcher: "gdn", "simgnn", "graphsim", "hausdorff", "gmn" or "consensus".
        encoder: A name in `gmatch.learned.encoders.ENCODERS`, a module of your own, or a function
            that makes one from the numbers of node and edge channels. By default the matcher's.
        matcher_options, encoder_options: Sizes and variants, by name.
        node_features, edge_features: Numeric attributes. By default those that the costs'
            `Distance`s read.
        edge_weight: The attribute that weights edges in Laplacians, walks and messages.
        loss: One name, or several to add up. For pairs "mse", "huber", "similarity" and
            "likelihood"; for classes "contrastive" and "triplet". By default the matcher's.
        validation: Labels like `labels`. The epoch with the least loss on them is returned.
        epochs: Passes over the labels. By default as many as `max_seconds` allows; without
            that 30, or enough for 500 steps on few labels.
        max_seconds: Clock time for this call, after which only validation is finished.
        patience: Stop after this many epochs without a better validation loss.
        batch_size, learning_rate, weight_decay: For AdamW. The rate falls to 0 over the run.
        checkpoint: A file written after each epoch. If it exists, the run resumes from it.
        progress: Whether to show a bar. By default on a terminal, for long runs.
        device: "cpu" or "cuda". By default CUDA where there is one.
        seed: Fixes the initial weights and the batches. Global random state is left alone.

    Raises:
        TrainingDiverged: The loss stopped being finite. The error holds the best model.
    """
    start = time.monotonic()
    _check_labels(labels, validation)
    _check_budget(epochs, max_seconds, patience, validation is not None)
    check_counts(batch_size=batch_size)
    check_counts(0, seed=seed)
    check_positive(learning_rate=learning_rate)
    chosen_device = choose_device(device)
    losses = _choose_losses(loss, matcher, labels, validation)
    costs = _costs_of(labels)
    objective = _objective(labels, losses)
    held_out = None if validation is None else _objective(validation, losses)
    all_graphs = objective.graphs + (held_out.graphs if held_out else [])
    check_sizes(all_graphs)

    featurizer = fit_featurizer(labels, objective.graphs, node_features, edge_features, edge_weight)
    architecture = Architecture.resolve(
        matcher,
        matcher_options or {},
        encoder,
        encoder_options or {},
        mean_degree=featurizer.mean_degree,
        symmetric_costs=_is_symmetric(costs),
        scale=objective.scale(),
    )
    with private_random_state(int(seed) % 2**63, torch.device("cpu")):
        network = Network(architecture, featurizer, encoder if callable(encoder) else None)
    if "likelihood" in losses and not network.matcher.plan_has_gradient:
        raise ValueError('the loss "likelihood" needs a soft matching: "gdn" or "consensus"')
    model = Model(network.to(chosen_device), featurizer, costs, isinstance(labels, PairSet))
    if checkpoint is None:
        _warn_if_unsavable(model)

    def task(source: Objective) -> Task:
        return Task(source, featurizer.convert(source.graphs).to(chosen_device))

    largest = max(1, *map(len, all_graphs))
    batch_size = max(1, min(batch_size, _NODE_PAIRS_PER_BATCH // largest**2))
    if epochs is None and max_seconds is None:
        steps = len(objective.batches(batch_size, np.random.default_rng(0)))
        epochs = max(_DEFAULT_EPOCHS, _FEWEST_DEFAULT_STEPS // steps)
    settings = Settings(
        losses=losses,
        epochs=epochs,
        max_seconds=max_seconds,
        patience=patience,
        batch_size=batch_size,
        learning_rate=learning_rate,
        weight_decay=weight_decay,
        seed=int(seed),
        checkpoint=None if checkpoint is None else file_at(checkpoint),
        progress=progress,
    )
    Trainer(model, task(objective), task(held_out) if held_out else None, settings, start).run()
    return model


def fit_featurizer(
    labels: PairSet | Classes,
    graphs: Sequence[Any],
    node_features: AttributeNames,
    edge_features: AttributeNames,
    edge_weight: Hashable,
) -> Featurizer:
    """Features that are not named default to the attributes that the costs measure."""
    costs = _costs_of(labels)

    def measured(*prices: object) -> list[Hashable]:
        names = (name for p in prices if isinstance(p, Distance) for name in p.attributes)
        return list(dict.fromkeys(names))

    if node_features is None:
        node_features = measured(costs.node_sub, costs.node_del, costs.node_ins)
    if edge_features is None:
        edge_features = measured(costs.edge_sub, costs.edge_del, costs.edge_ins)
    return Featurizer.fit(
        graphs,
        node_label=labels.node_label,
        edge_label=labels.edge_label,
        node_features=node_features,
        edge_features=edge_features,
        edge_weight=edge_weight,
    )


def _costs_of(labels: PairSet | Classes) -> Costs:
    return labels.costs if isinstance(labels, PairSet) else UNIT_COSTS


def _is_symmetric(costs: Costs) -> bool:
    """Known to be so: a substitution function may not be."""
    removal_is_symmetric = costs.node_del == costs.node_ins and costs.edge_del == costs.edge_ins
    return removal_is_symmetric and not callable(costs.node_sub) and not callable(costs.edge_sub)


def _objective(labels: PairSet | Classes, losses: Sequence[str]) -> Objective:
    if isinstance(labels, Classes):
        return ClassObjective(labels, losses)
    return PairObjective(labels, losses, may_swap=_is_symmetric(labels.costs))


def _check_labels(labels: object, validation: object) -> None:
    if not isinstance(labels, PairSet | Classes):
        raise TypeError(
            "labels must be a PairSet (see gmatch.label_pairs) or gmatch.learned.Classes, "
            f"not {type(labels).__name__}"
        )
    if validation is None:
        return
    if not isinstance(validation, type(labels)):
        raise TypeError(f"validation must be a {type(labels).__name__}, as the labels are")
    for name in ("node_label", "edge_label"):
        if getattr(labels, name) != getattr(validation, name):
            raise ValueError(f"the validation labels have another {name} than the training labels")
    if not same_costs(_costs_of(labels), _costs_of(validation)):
        raise ValueError("the validation labels have other costs than the training labels")


def _check_budget(
    epochs: int | None, max_seconds: float | None, patience: int | None, validated: bool
) -> None:
    if epochs is not None:
        check_counts(epochs=epochs)
    if max_seconds is not None:
        check_positive(max_seconds=max_seconds)
    if patience is not None:
        check_counts(patience=patience)
        if not validated:
            raise ValueError("patience stops on the validation loss, so it needs validation=")


def _choose_losses(
    loss: str | Sequence[str] | None,
    matcher: str,
    labels: PairSet | Classes,
    validation: PairSet | Classes | None,
) -> tuple[str, ...]:
    defaults = choose("matcher", matcher, MATCHERS).default_losses
    if loss is not None:
        if not isinstance(loss, Sequence) or not loss:
            raise ValueError(f"loss must be the name of a loss, or a list of names, not {loss!r}")
        return (loss,) if isinstance(loss, str) else tuple(loss)
    if isinstance(labels, Classes):
        return ("contrastive",)
    mapped = all(has_maps(each) for each in (labels, validation) if isinstance(each, PairSet))
    return tuple(name for name in defaults if mapped or name != "likelihood")


def _warn_if_unsavable(model: Model) -> None:
    """Such a model is of use in memory, but the user should know before waiting for it."""
    try:
        describe(model)
    except (TypeError, ValueError) as error:
        warnings.warn(f"it will not be possible to save this model: {error}", stacklevel=5)
