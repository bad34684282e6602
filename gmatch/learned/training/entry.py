"""`train`: check what was asked, read the graphs, build the network and run the trainer."""

from __future__ import annotations

import time
import warnings
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import torch

from gmatch.datasets.pairset import PairSet
from gmatch.datasets.tensors.features import AttributeNames
from gmatch.learned.files import PathLike, file_at
from gmatch.learned.loading import as_model, shipped_model
from gmatch.learned.matchers.base import MAX_NODES, Want
from gmatch.learned.matchers.own import MatcherModule
from gmatch.learned.model import Model, adapted_to, describe, priced
from gmatch.learned.network import Network, OwnEncoder, check_size, choose_device, largest_size
from gmatch.learned.options import check_counts, check_positive
from gmatch.learned.training.building import Parts, copy_for, output_of, with_probe
from gmatch.learned.training.defaults import are_other_distances, starts_from_shipped
from gmatch.learned.training.label_sets import (
    Labels,
    Objective,
    check_target,
    choose_losses,
    label_sets,
    lacks_labels,
    objective_for,
)
from gmatch.learned.training.matches import MatchObjective
from gmatch.learned.training.own_losses import Loss
from gmatch.learned.training.trainer import Callback, Settings, Trainer, TrainingSet
from gmatch.learned.training.unlabelled import Unlabelled
from gmatch.support.checks import check_non_negative

_FINE_TUNING_RATE = 0.2
_FEWEST_DEFAULT_STEPS = 500
# Batches of large graphs shrink to this many pairs of nodes, which bounds the memory.
_NODE_PAIRS_PER_BATCH = 500_000


@torch.inference_mode(False)
@torch.enable_grad()
def train(
    labels: Labels | Unlabelled | Sequence[PairSet | Unlabelled],
    *,
    matcher: str | MatcherModule | None = None,
    encoder: str | OwnEncoder | None = None,
    matcher_options: Mapping[str, Any] | None = None,
    encoder_options: Mapping[str, Any] | None = None,
    node_features: AttributeNames = None,
    edge_features: AttributeNames = None,
    edge_weight: Hashable = None,
    loss: Loss | Sequence[Loss] | None = None,
    target: str | None = None,
    validation: Labels | Unlabelled | Sequence[PairSet | Unlabelled] | None = None,
    base: Model | PathLike | None = None,
    epochs: int | None = None,
    max_seconds: float | None = None,
    patience: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    weight_decay: float = 0.01,
    checkpoint: PathLike | None = None,
    callbacks: Callback | Sequence[Callback] = (),
    progress: bool | None = None,
    device: str | torch.device | None = None,
    seed: int = 0,
) -> Model:
    """Fit a network to labelled pairs, to graphs with classes, or to true node pairs.

    With labelled pairs or `Unlabelled` graphs, and no matcher, encoder, options of those, features
    or `edge_weight`, it fine-tunes the shipped model, whose matcher is "unrolled". Otherwise it
    makes a new model, whose matcher is by default "gdn", unless there is a `base`.

    Args:
        labels: A `PairSet`, whose costs and label names the model takes over, `Classes` or
            `TrueMatches`. "unrolled" and "belief" also take a list of `PairSet`s, each with its
            own costs, and "unrolled" takes `Unlabelled` graphs.
        matcher: "gdn", "unrolled", "simgnn", "graphsim", "hausdorff", "gmn", "consensus" or
            "belief". Or a module of your own, or a function that makes one from the embeddings'
            width. It is called as `matcher(x1, x2, mask1, mask2)`, and returns the distances.
        encoder: A name in `gmatch.learned.encoders.ENCODERS`, a module of your own, or a function
            that makes one from the numbers of node and edge channels. By default the matcher's.
        matcher_options, encoder_options: Dicts of sizes and variants.
        node_features, edge_features: Names of numeric attributes, numbers or arrays, which every
            node or edge must have. They are standardised. By default those that the costs'
            `Distance`s read.
        edge_weight: The attribute that weights edges in Laplacians, walks and messages.
        loss: One name, or several to add up. For pairs "mse", "huber", "similarity",
            "likelihood", "edit_cost" and "gap"; for classes "contrastive" and "triplet"; for
            matches "likelihood". By default the matcher's. A function of your own is called as
            `loss(predicted, target)`, `loss(same, other)` or `loss(plan, partners)`, in that order.
        target: For labels whose bounds differ. With "interval", the default, any estimate between
            them is right. "upper" takes the upper bounds for the distances.
        validation: Labels like `labels`. The epoch with the least loss on them is returned.
        base: A model to fine-tune, or its path, in place of a matcher and an encoder. It is
            not changed, and it is returned as it was if no epoch does better on `validation`.
        epochs: Passes over the labels. By default as many as `max_seconds` allows. Without that
            30 ("unrolled": 2, "belief": 1), or for a new model enough for 500 steps.
        max_seconds: Clock time for this call, after which only validation is finished.
        patience: Stop after this many epochs without a better validation loss.
        batch_size: By default 128 ("unrolled": 16, "belief": 4). Batches of large graphs shrink,
            to bound memory.
        learning_rate: For AdamW. By default 0.005 ("unrolled": 0.004, "belief": 0.008), and a
            fifth of that with `base`. It falls to 0 over the run.
        weight_decay: For AdamW.
        checkpoint: A file written after each epoch. If it exists, the run resumes from it.
        callbacks: Functions to call after each epoch, as `callback(model, record)`, with the
            epoch's entries of `Model.history`. One that returns True ends the run.
        progress: Whether to show a bar. By default on a terminal or in a notebook, for long runs.
        device: "cpu" or "cuda". By default CUDA where there is one.
        seed: Fixes the initial weights and the batches. Global random state is left alone.

    Returns:
        The trained `Model`.

    Raises:
        TypeError: The labels are of a kind that the matcher does not take, or an option has the
            wrong type.
        ValueError: A name is unknown, or options are out of range or do not go together. There
            are too few labels, a graph is too large, a feature is missing or not numeric, or the
            checkpoint is of another run.
        TrainingDiverged: The loss stopped being finite. The error holds the best model.

    Warns:
        UserWarning: The model will not be savable, as when cost functions have no name. Or the
            labels' bounds are over 10% apart, and no `target` is given. Or no part is named, and
            the labels do not suit the shipped model.

    Example:
        >>> import gmatch
        >>> labels = gmatch.label_pairs(gmatch.generate.trees(4, nodes=(3, 6)))
        >>> train(labels, epochs=2).history["epoch"]
        [1, 2]
    """
    start = time.monotonic()
    _check_budget(epochs, max_seconds, patience, validation is not None)
    check_counts(0, seed=seed)
    chosen_device = choose_device(device)
    parts = Parts(
        matcher,
        encoder,
        matcher_options,
        encoder_options,
        node_features,
        edge_features,
        edge_weight,
    )
    checkpoint = None if checkpoint is None else file_at(checkpoint)
    is_default = base is None and not parts.are_named()
    if is_default and starts_from_shipped(labels, validation, checkpoint):
        base = shipped_model()
    base = None if base is None else as_model(base, "base")
    kind = parts.matcher_kind(base)
    sets, held_out = label_sets(labels, validation, kind, int(seed))
    losses = choose_losses(loss, kind, sets + held_out)
    batch_size = kind.default_batch_size if batch_size is None else batch_size
    if learning_rate is None:
        # The shipped model has seen no graph of the user's, and does better at the full rate.
        share = 1 if is_default or base is None else _FINE_TUNING_RATE
        learning_rate = kind.default_learning_rate * share
    check_counts(batch_size=batch_size)
    check_positive(learning_rate=learning_rate)
    check_non_negative(weight_decay, "weight_decay")
    if target is None and lacks_labels(labels):
        target = "upper"
    check_target(target, sets, losses)
    callbacks = _listed_callbacks(callbacks)
    objectives = [objective_for(each, losses, target) for each in sets + held_out]
    all_graphs = [graph for objective in objectives for graph in objective.graphs]
    check_size(largest_size(all_graphs))

    output = output_of(sets[0], losses, kind)
    if base is None:
        model = parts.build(sets, objectives[0], output, int(seed))
    else:
        model = copy_for(base, sets, output)
    model.network.check_graphs(all_graphs)
    for objective in objectives:
        _check_suits(model.network, objective, losses)
    has_probe = model.network.architecture.matcher_options.get("probe")
    if has_probe and any(map(are_other_distances, sets)):
        model = with_probe(model, False)  # Its estimates could not leave the proved bounds.
    if is_sparse := model.network.matcher.candidates is not None:
        batch_size = 1
    model.network.to(chosen_device)
    if checkpoint is None:
        _warn_if_unsavable(model)
    datasets = [
        _training_set(model, *each) for each in zip(sets + held_out, objectives, strict=True)
    ]

    largest = max(int(model.network.matcher.work_sizes(data.graphs).max()) for data in datasets)
    batch_size = max(1, min(batch_size, _NODE_PAIRS_PER_BATCH // max(1, largest) ** 2))
    if epochs is None and max_seconds is None:
        rng = np.random.default_rng(0)
        steps = sum(len(each.batches(batch_size, rng)) for each in objectives[: len(sets)])
        fewest_steps = _FEWEST_DEFAULT_STEPS // (4 if is_sparse else 1)
        epochs = max(kind.default_epochs, fewest_steps // steps if base is None else 1)
    settings = Settings(
        losses=losses,
        epochs=epochs,
        max_seconds=max_seconds,
        patience=patience,
        batch_size=batch_size,
        learning_rate=learning_rate,
        weight_decay=weight_decay,
        seed=int(seed),
        checkpoint=checkpoint,
        callbacks=callbacks,
        progress=progress,
        is_fine_tuning=base is not None,
    )
    Trainer(model, datasets[: len(sets)], datasets[len(sets) :], settings, start).run()
    return model


def _training_set(model: Model, labels: Labels, objective: Objective) -> TrainingSet:
    graphs = model._featurizer.convert(objective.graphs).to(model.network.device)
    if isinstance(labels, PairSet) and model.network.matcher.reads_gains:
        comparison = priced(adapted_to(model, labels, labels.costs), objective.graphs)
        return TrainingSet(objective, graphs, objective.scale(), comparison)
    return TrainingSet(objective, graphs, model.network.architecture.scale, None)


def _check_suits(network: Network, objective: Objective, losses: Sequence[Loss]) -> None:
    matcher, judges_plans = network.matcher, objective.want is Want.PLAN_WITH_GRADIENT
    if judges_plans and not matcher.plan_has_gradient:
        raise ValueError('a loss such as "likelihood" needs a soft matching, such as that of "gdn"')
    if matcher.candidates is None:
        if judges_plans and largest_size(objective.graphs) > MAX_NODES:
            raise ValueError(
                f"past {MAX_NODES:,} nodes, a loss on the soft matching needs TrueMatches and the "
                'matcher option "candidates"'
            )
    elif not isinstance(objective, MatchObjective) or any(map(callable, losses)):
        raise ValueError(
            'a matcher with the option candidates learns from TrueMatches alone, by "likelihood"'
        )


def _listed_callbacks(given: Any) -> tuple[Callback, ...]:
    callbacks = tuple(given) if isinstance(given, list | tuple) else (given,) * (given is not None)
    if not all(map(callable, callbacks)):
        raise TypeError(f"callbacks must be functions of (model, record), not {given!r}")
    return callbacks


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


def _warn_if_unsavable(model: Model) -> None:
    """Such a model is of use in memory, but the user should know before waiting for it."""
    try:
        describe(model)
    except (TypeError, ValueError) as error:
        warnings.warn(f"it will not be possible to save this model: {error}", stacklevel=5)
