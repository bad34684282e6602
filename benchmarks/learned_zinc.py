"""The encoders as regressors on ZINC, at equal epochs."""

from __future__ import annotations

import copy
import gzip
import json
import time
from pathlib import Path

import torch
from torch.nn.functional import l1_loss, one_hot
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader

from benchmarks.running import parser, run_parts
from gmatch.learned.encoders import ENCODERS, Predictor

ROWS = ["gine", "graph_transformer", "sat_subtree", "sat_subgraph"]


def read_splits(folder: Path) -> dict[str, list[Data]]:
    rows = {}
    for split in ("train", "val", "test"):
        with gzip.open(folder / f"{split}.jsonl.gz", "rt") as file:
            rows[split] = [json.loads(line) for line in file]
    atoms = sorted({atom for row in rows["train"] for atom in row["atoms"]})

    def convert(row: dict) -> Data:
        bonds = torch.tensor(row["bonds"])
        return Data(
            x=torch.tensor([[float(atom == known) for known in atoms] for atom in row["atoms"]]),
            edge_index=torch.cat([bonds[:, :2], bonds[:, :2].flip(1)]).T,
            edge_attr=one_hot(bonds[:, 2].repeat(2) - 1, 3).float(),
            y=torch.tensor([row["y"]]),
        )

    return {split: [convert(row) for row in rows[split]] for split in rows}


def predict(model: Predictor, batch: Data) -> torch.Tensor:
    return model(batch.x, batch.edge_index, batch.edge_attr, batch.batch)[:, 0]


@torch.no_grad()
def mae(model: Predictor, graphs: list[Data]) -> float:
    model.eval()
    errors = [predict(model, batch) - batch.y for batch in DataLoader(graphs, 100)]
    return float(torch.cat(errors).abs().mean())


def fit(name: str, splits: dict[str, list[Data]], epochs: int, seed: int) -> Predictor:
    """The model at the epoch with the least validation error."""
    torch.manual_seed(seed)
    sample = splits["train"][0]
    encoder = ENCODERS[name](sample.num_node_features, sample.num_edge_features, walks=8)
    model = Predictor(encoder, 1)
    loader = DataLoader(splits["train"], 64, shuffle=True)
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 5e-3, epochs * len(loader), pct_start=0.1
    )
    best, least = model, float("inf")
    for _ in range(epochs):
        model.train()
        for batch in loader:
            optimizer.zero_grad()
            l1_loss(predict(model, batch), batch.y).backward()
            optimizer.step()
            schedule.step()
        if (error := mae(model, splits["val"])) < least:
            best, least = copy.deepcopy(model), error
    return best


def zinc(folder: Path, encoders: list[str], epochs: int, seed: int) -> None:
    splits = read_splits(folder / "zinc")
    print("| encoder | parameters | validation MAE | test MAE | training CPU s |")
    print("|---|---|---|---|---|")
    for name in encoders:
        start = time.process_time()
        model = fit(name, splits, epochs, seed)
        seconds = time.process_time() - start
        parameters = sum(p.numel() for p in model.parameters())
        errors = " | ".join(f"{mae(model, splits[split]):.3f}" for split in ("val", "test"))
        print(f"| {name} | {parameters:,} | {errors} | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--epochs", type=int, default=10)
    arguments.add_argument("--encoders", nargs="+", default=ROWS, choices=list(ENCODERS))
    arguments.add_argument("--seed", type=int, default=0)
    torch.set_num_threads(1)
    run_parts(__doc__, [zinc], arguments)
