"""Train a network to draw molecules, with the edit distance as its loss.

Nothing tells it which of its eight slots should hold which atom: the loss finds that out.

python examples/train_a_decoder.py
"""

import torch
from torch import nn

import gmatch
from gmatch.learned import ged_loss

SLOTS = 8
targets = gmatch.generate.molecules(16, nodes=(4, SLOTS))
atoms = sorted({label for graph in targets for _, label in graph.nodes(data="label")})
bonds = sorted({label for graph in targets for _, _, label in graph.edges(data="label")})
named = {"node_label": "label", "edge_label": "label", "node_labels": atoms, "edge_labels": bonds}


class Decoder(nn.Module):
    """From a code to logits, in which index 0 stands for "absent"."""

    def __init__(self, width):
        super().__init__()
        self.nodes = nn.Linear(width, SLOTS * (1 + len(atoms)))
        self.edges = nn.Linear(width, SLOTS * SLOTS * (1 + len(bonds)))

    def forward(self, codes):
        edges = self.edges(codes).view(len(codes), SLOTS, SLOTS, -1)
        return self.nodes(codes).view(len(codes), SLOTS, -1), (edges + edges.transpose(1, 2)) / 2


def mean_distance():
    """Of the likeliest graphs. On one-hot predictions the loss is the edit distance itself."""
    drawn = (torch.eye(logits.shape[-1])[logits.argmax(-1)] for logits in decoder(codes))
    return ged_loss(*drawn, targets, **named).mean()


torch.manual_seed(0)
codes, decoder = torch.randn(len(targets), 64), Decoder(64)
optimizer = torch.optim.Adam(decoder.parameters(), 0.01)
print(f"mean distance before: {mean_distance():.2f}")
for _ in range(80):
    nodes, edges = decoder(codes)
    loss = ged_loss(nodes.softmax(-1), edges.softmax(-1), targets, **named).sum()
    # A softmax that is sure and wrong has no gradient left, so keep the logits small.
    penalty = 0.003 * (nodes.square().sum() + edges.square().sum())
    optimizer.zero_grad()
    (loss + penalty).backward()
    optimizer.step()
print(f"mean distance after: {mean_distance():.2f}")
