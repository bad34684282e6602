"""Train a matcher and a loss of your own on PyTorch Geometric data, and score them.

python examples/own_matcher.py
"""

import tempfile

import torch
from torch import nn
from torch_geometric.data import Data

import gmatch
from gmatch.learned import evaluate, load, train


class PooledGap(nn.Module):
    """A norm of the difference between two graphs' summed embeddings."""

    symmetric = True

    def __init__(self, width):
        super().__init__()
        self.project = nn.Linear(width, 32, bias=False)

    def forward(self, x1, x2, mask1, mask2):
        return self.project(x1.sum(1) - x2.sum(1)).abs().sum(1)  # The padding is zero.


def relative_error(predicted, target):
    return (predicted - target).abs() / (1 + target)


def log_and_stop(model, record):
    print(f"epoch {record['epoch']}: {record['validation_loss']:.3f}")
    return record["validation_loss"] < 0.1


def as_data(graph):
    is_carbon = [[label == "C"] for _, label in graph.nodes(data="label")]
    return Data(torch.tensor(is_carbon).float(), torch.tensor([*graph.to_directed().edges]).T)


data = [as_data(graph) for graph in gmatch.generate.molecules(70, nodes=(4, 10))]
database = data[:50]
labels = gmatch.label_pairs(database, node_label="x")
validation = gmatch.label_pairs(data[50:60], others=database, node_label="x")
test = gmatch.label_pairs(data[60:], others=database, node_label="x")

parts = {"matcher": PooledGap, "loss": relative_error, "callbacks": [log_and_stop]}
model = train(labels, validation=validation, epochs=15, **parts)
with tempfile.TemporaryDirectory() as folder:
    model.save(folder)
    model = load(folder, matcher=PooledGap)  # A saved model holds no code.

print(evaluate(model, test, baselines=labels).table)
print("graph embeddings:", model.embed(database).graphs.shape)
