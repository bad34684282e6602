"""The optimisation loop: epochs, the schedule, validation and checkpoints."""

from __future__ import annotations

import json
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from gmatch.datasets.tensors.batch import GraphBatch
from gmatch.inputs.stored_form import decode_value
from gmatch.learned.files import digest, read_file, under_prefix, with_prefix, write_file
from gmatch.learned.inference import embed_all
from gmatch.learned.matchers.base import mean_size
from gmatch.learned.model import Model, describe
from gmatch.learned.network import Architecture, private_random_state
from gmatch.learned.training.classes import ClassObjective
from gmatch.learned.training.label_sets import Objective
from gmatch.learned.training.matches import MatchObjective
from gmatch.learned.training.objectives import PairBatch
from gmatch.learned.training.own_losses import Loss, name_of
from gmatch.packing.comparison import Comparison
from gmatch.solving.parallel.progress import Progress

_WARM_UP_STEPS = 40

Callback = Callable[[Model, dict[str, float]], object]


class TrainingDiverged(FloatingPointError):
    """A `FloatingPointError`: the loss or its gradient stopped being finite.

    Attributes:
        model: The best `Model` from before that.
    """

    model: Model


class TrainingSet(NamedTuple):
    objective: Objective
    graphs: GraphBatch
    #: The regression losses' unit: the mean training distance per node.
    scale: float
    #: The packed graphs, for a matcher that reads gains.
    comparison: Comparison | None


@dataclass(frozen=True)
class Settings:
    losses: tuple[Loss, ...]
    epochs: int | None
    max_seconds: float | None
    patience: int | None
    batch_size: int
    learning_rate: float
    weight_decay: float
    seed: int
    checkpoint: Path | None
    callbacks: tuple[Callback, ...]
    progress: bool | None
    is_fine_tuning: bool


def _comparable(description: dict[str, Any]) -> tuple[Architecture, str]:
    rest = {k: v for k, v in description.items() if k not in ("architecture", "version")}
    return Architecture.read(decode_value(description["architecture"])), json.dumps(rest)


def _contents(data: TrainingSet) -> list[Tensor]:
    """All that tells one training set from another."""
    arrays = data.objective.targets()
    if data.comparison is not None:
        packed = data.comparison.left.arrays
        arrays += [packed.node_start, packed.node_class, packed.arc_start, packed.arc_class]
        arrays += [packed.neighbour, data.comparison.deletion_costs()]
    graphs = data.graphs
    return [graphs.x, graphs.edge_index, graphs.edge_attr, graphs.sizes, *map(torch.tensor, arrays)]


class Trainer:
    """Each epoch has its own seed, so a run that resumes goes on exactly as it would have."""

    def __init__(
        self,
        model: Model,
        training: Sequence[TrainingSet],
        validation: Sequence[TrainingSet],
        settings: Settings,
        start: float,
    ) -> None:
        self.model, self.network, self.history = model, model.network, model.history
        self.training, self.validation, self.settings = training, validation, settings
        self.start = self.epoch_start = start
        self.optimizer = torch.optim.AdamW(
            self.network.parameters(), weight_decay=settings.weight_decay, fused=True
        )
        self.steps = 0
        self.best_weights = self._weights()
        names = ["epoch", "seconds", "training_loss"] + ["validation_loss"] * bool(validation)
        self.history.update({name: [] for name in names})
        # What an epoch has to beat, so that fine-tuning never returns a worse model.
        self.base_loss = self._validate() if settings.is_fine_tuning and validation else math.inf
        if settings.checkpoint is not None:
            self.fingerprint = self._fingerprint(describe(self.model))
            if settings.checkpoint.exists():
                self._resume(settings.checkpoint)
            else:  # A path that cannot be written should fail now, not after an epoch.
                self._save(settings.checkpoint)

    def run(self) -> None:
        """Train, and leave the network with its best weights."""
        shown = self.settings.progress
        try:
            with Progress(1, shown, "", title="training", at_once=bool(shown)) as bar:
                while not self._finished():
                    self._epoch(bar)
                    if self._is_called_off():
                        break
                bar.show(1)
        finally:
            self.network.load_state_dict(self.best_weights)
            self.network.eval().zero_grad()

    def _is_called_off(self) -> bool:
        """Only a truth value counts, since a logger may well return the bytes that it wrote."""
        self.network.eval()
        record = {name: values[-1] for name, values in self.history.items()}
        answers = [callback(self.model, dict(record)) for callback in self.settings.callbacks]
        plain = (a.tolist() if isinstance(a, Tensor | np.bool_) else a for a in answers)
        return any(answer is True for answer in plain)

    def _weights(self) -> dict[str, Tensor]:
        return {name: value.clone() for name, value in self.network.state_dict().items()}

    def _time_used(self) -> float:
        return (time.monotonic() - self.start) / (self.settings.max_seconds or math.inf)

    def _epochs_since_best(self) -> int:
        losses = self.history.get("validation_loss")
        return len(losses) - int(np.argmin([self.base_loss, *losses])) if losses else 0

    def _finished(self) -> bool:
        done = len(self.history["epoch"])
        return (
            done >= (self.settings.epochs or math.inf)
            or self._epochs_since_best() >= (self.settings.patience or math.inf)
            or (done > 0 and self._time_used() >= 1)
        )

    def _share_left(self, epochs_done: float) -> float:
        """Of the run; the learning rate falls in proportion."""
        by_clock = max(0.0, 1 - self._time_used())
        if self.settings.epochs is None:
            return by_clock
        # The factor keeps the clock out of a run that will end in time, which so reproduces.
        return min(1 - epochs_done / self.settings.epochs, 4 * by_clock)

    def _epoch(self, bar: Progress) -> None:
        epoch = len(self.history["epoch"])
        rng = np.random.default_rng([self.settings.seed, epoch])
        batches = self._batches(self.training, rng)
        if len(self.training) > 1:
            batches = [batches[index] for index in rng.permutation(len(batches))]
        losses = []
        self.network.train()
        with private_random_state(int(rng.integers(2**63)), self.network.device):
            for index, batch in enumerate(batches):
                left = self._share_left(epoch + index / len(batches))
                losses.append(self._step(batch, left))
                bar.show(min(1 - left, 0.99))
                if self._time_used() >= 1:
                    break
            record = {"epoch": epoch + 1, "training_loss": float(np.mean(losses))}
            if self.validation:
                record["validation_loss"] = self._validate()
        bar.remark = ", ".join(f"{name}={round(value, 4):g}" for name, value in record.items())
        now = time.monotonic()
        record["seconds"] = sum(self.history["seconds"][-1:]) + now - self.epoch_start
        self.epoch_start = now
        for name, value in record.items():
            self.history[name].append(value)
        if self._epochs_since_best() == 0:
            self.best_weights = self._weights()
        if self.settings.checkpoint is not None:
            self._save(self.settings.checkpoint)

    def _batches(
        self, datasets: Sequence[TrainingSet], rng: np.random.Generator
    ) -> list[tuple[TrainingSet, PairBatch]]:
        size = self.settings.batch_size
        return [(data, batch) for data in datasets for batch in data.objective.batches(size, rng)]

    def _loss(self, data: TrainingSet, batch: PairBatch, *, embedded: bool) -> Tensor:
        if isinstance(data.objective, MatchObjective) and self.network.matcher.candidates:
            return self._sparse_loss(data.objective, data.graphs, batch, embedded)
        gains, starts = None, self.network.matcher.training_starts
        if data.comparison is not None:
            tries = torch.arange(len(batch.rows) * starts)
            gains = self.network.matcher.read_gains(data.comparison.parts(*batch[:2]))
            gains = gains.tries(tries // starts, tries % starts).to(self.network.device)
            batch = PairBatch(*(np.repeat(column, starts) for column in batch))
        graphs, first, second = data.graphs.select_pairs(batch.first, batch.second)
        if not embedded:
            graphs = self.network.embed(graphs)
        result = self.network.compare(graphs, first, second, data.objective.want, gains)
        size = mean_size(graphs, first, second)
        if isinstance(data.objective, ClassObjective) and self.network.matcher.is_per_node:
            size = torch.ones_like(size)
        return data.objective.loss(batch, result, size, data.scale)

    def _sparse_loss(
        self, objective: MatchObjective, graphs: GraphBatch, batch: PairBatch, embedded: bool
    ) -> Tensor:
        [first], [second], [row] = batch
        pair = graphs.select(graphs.sizes.new_tensor([first, second]))
        partners = pair.sizes.new_tensor(objective.partners[row, : objective.sizes[first]])
        pair = pair if embedded else self.network.embed(pair)
        known = partners if self.network.training else None
        plans = self.network.matcher.sparse_plans(pair, known)
        return torch.stack([objective.sparse_loss(plan, partners) for plan in plans]).mean()

    def _step(self, batch: tuple[TrainingSet, PairBatch], share_left: float) -> float:
        self.steps += 1
        # A short run warms up within its first tenth.
        share = min(max(self.steps / _WARM_UP_STEPS, 10 * (1 - share_left)), share_left)
        self.optimizer.param_groups[0]["lr"] = self.settings.learning_rate * share
        self.optimizer.zero_grad()
        loss = self._loss(*batch, embedded=False)
        self._check("training loss", loss.item())
        if not loss.requires_grad:
            raise ValueError("the loss has no gradient; a module or loss of your own detaches it")
        loss.backward()
        parameters = self.optimizer.param_groups[0]["params"]
        norm = torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
        self._check("gradient", norm.item())
        self.optimizer.step()
        return loss.item()

    @torch.no_grad()
    def _validate(self) -> float:
        self.network.eval()
        datasets = [t._replace(graphs=embed_all(self.network, t.graphs)) for t in self.validation]
        batches = self._batches(datasets, np.random.default_rng(0))
        losses = [self._loss(data, batch, embedded=True).item() for data, batch in batches]
        loss = float(np.average(losses, weights=[len(batch.rows) for _, batch in batches]))
        self._check("validation loss", loss)
        return loss

    def _check(self, what: str, value: float) -> None:
        if math.isfinite(value):
            return
        kept = f", and in {self.settings.checkpoint}" if self.settings.checkpoint else ""
        error = TrainingDiverged(
            f"the {what} became {value} in epoch {len(self.history['epoch']) + 1}; try a lower "
            f"learning_rate. The best model so far is this error's `model`{kept}"
        )
        error.model = self.model
        raise error

    def _fingerprint(self, description: dict[str, Any]) -> str:
        """Of the model and the data. Budgets and rates may change between runs."""
        tensors = self._weights() if self.settings.is_fine_tuning else {}
        for name, datasets in (("training", self.training), ("validation", self.validation)):
            values = [value for data in datasets for value in _contents(data)]
            tensors.update({f"{name}{index}": value for index, value in enumerate(values)})
        run = [description, [*map(name_of, self.settings.losses)], self.settings.seed]
        return digest(json.dumps(run), tensors)

    def _save(self, path: Path) -> None:
        tensors = with_prefix("model", self.best_weights)
        tensors |= with_prefix("latest", self.network.state_dict())
        for index, state in self.optimizer.state_dict()["state"].items():
            tensors |= with_prefix(f"optimizer/{index}", state)
        run = {"fingerprint": self.fingerprint, "steps": self.steps}
        write_file(path, {**describe(self.model), "run": run}, tensors)

    def _resume(self, path: Path) -> None:
        stored, tensors = read_file(path)
        # The run's own description is what was digested, in whatever format it was written.
        begun = {name: value for name, value in stored.items() if name != "run"}
        begun["history"] = self.history
        is_same_model = _comparable(begun) == _comparable(describe(self.model))
        fingerprint = stored.get("run", {}).get("fingerprint")
        if not is_same_model or fingerprint != self._fingerprint(begun):
            raise ValueError(
                f"{path} is not a checkpoint of this run: the data, model, loss or seed differ. "
                "Choose another path, or delete it to start afresh"
            )
        self.steps = stored["run"]["steps"]
        self.history.update(stored["history"])
        self.best_weights = under_prefix("model", tensors)
        self.network.load_state_dict(under_prefix("latest", tensors))
        state = self.optimizer.state_dict()
        for index in state["param_groups"][0]["params"]:
            if moments := under_prefix(f"optimizer/{index}", tensors):
                state["state"][index] = moments
        self.optimizer.load_state_dict(state)
