"""A graph decoder trained with `ged_loss`, and with POT's fused Gromov-Wasserstein loss.

python -m benchmarks.learned_loss [--seed N] [--only ROW ...]

The decoder learns to draw 256 molecules of 20 atoms from a code for each, in batches of 64. Bonds
are unlabelled, since that loss has no edge labels. Each row's settings were chosen at seed 1.
"""

import argparse
import time
import warnings
from functools import partial

import networkx as nx
import numpy as np
import ot
import torch
from torch import nn

import gmatch
from gmatch.learned import ged_loss

GRAPHS, NODES, BATCH, STEPS, WIDTH = 256, 20, 64, 200, 512


class Decoder(nn.Module):
    """Every slot holds a node, and there are no loops, since POT's loss can learn neither."""

    def __init__(self, labels):
        super().__init__()
        self.trunk = nn.Sequential(nn.Embedding(GRAPHS, WIDTH), nn.Linear(WIDTH, WIDTH), nn.Tanh())
        self.nodes, self.edges = nn.Linear(WIDTH, NODES * labels), nn.Linear(WIDTH, NODES**2)

    def forward(self, rows):
        hidden = self.trunk(rows)
        scores = self.edges(hidden).view(-1, NODES, NODES)
        scores, atoms = scores + scores.mT, self.nodes(hidden).view(len(rows), NODES, -1)
        self.logit_squares = (scores.square().sum() / 2 + atoms.square().sum()) / len(rows)
        return atoms.softmax(2), (scores - 2).sigmoid() * (1 - torch.eye(NODES))


class Molecules:
    def __init__(self, seed):
        self.graphs = gmatch.generate.molecules(GRAPHS, NODES, seed=seed)
        atoms = [[label for _, label in graph.nodes(data="label")] for graph in self.graphs]
        self.labels, numbers = np.unique(atoms, return_inverse=True)
        self.one_hot = torch.eye(len(self.labels))[numbers]
        matrices = [nx.to_numpy_array(graph, weight=None) for graph in self.graphs]
        self.adjacency = torch.tensor(np.array(matrices), dtype=torch.float32)

    def edit_loss(self, labels, joined, rows, **options):
        nodes, edges = nn.functional.pad(labels, (1, 0)), torch.stack([1 - joined, joined], 3)
        named = {"node_label": "label", "node_labels": self.labels, "n_jobs": 1}
        return ged_loss(nodes, edges, [self.graphs[row] for row in rows], **named, **options)

    def transport_loss(self, labels, joined, rows, alpha):
        apart = torch.cdist(labels, self.one_hot[rows]).square()
        solve = partial(ot.gromov.fused_gromov_wasserstein2, alpha=alpha, symmetric=True)
        return torch.stack(list(map(solve, apart, joined, self.adjacency[rows])))

    def batched_transport_loss(self, labels, joined, rows, alpha, reg):
        apart = torch.cdist(labels, self.one_hot[rows]).square()
        options = {"M": apart, "alpha": alpha, "reg": reg, "symmetric": True}
        return ot.solve_gromov_batch(joined, self.adjacency[rows], **options).value

    @torch.no_grad()
    def mean_distance(self, decoder):
        """Of the likeliest graphs from their targets."""
        drawn = []
        for labels, joined in zip(*decoder(torch.arange(GRAPHS)), strict=True):
            drawn.append(nx.from_numpy_array((joined > 0.5).numpy(), edge_attr=None))
            atoms = self.labels[labels.argmax(1).numpy()].tolist()
            nx.set_node_attributes(drawn[-1], dict(enumerate(atoms)), "label")
        return gmatch.paired(drawn, self.graphs, node_label="label", n_jobs=1).mean()


#: The loss, the learning rate, and the penalty on squared logits.
ROWS = {
    "ged_loss": (Molecules.edit_loss, 3e-3, 3e-3),
    "ged_loss, smoothed": (partial(Molecules.edit_loss, strength=0.02), 3e-3, 3e-3),
    "POT": (partial(Molecules.transport_loss, alpha=0.9), 3e-3, 1e-5),
    "POT, batched": (partial(Molecules.batched_transport_loss, alpha=0.9, reg=0.01), 3e-3, 1e-5),
}


def run(data, loss, rate, penalty, seed, steps=STEPS):
    """The mean distance before and after, and the CPU seconds of a step."""
    torch.manual_seed(seed)
    decoder = Decoder(len(data.labels))
    optimizer, before = torch.optim.Adam(decoder.parameters(), rate), data.mean_distance(decoder)
    loss(data, *decoder(torch.arange(BATCH)), torch.arange(BATCH))  # Compiles.
    start = time.process_time()
    for _ in range(steps * BATCH // GRAPHS):
        for rows in torch.randperm(GRAPHS).split(BATCH):
            optimizer.zero_grad()
            value = loss(data, *decoder(rows), rows).mean()
            (value + penalty * decoder.logit_squares).backward()
            optimizer.step()
    seconds = (time.process_time() - start) / steps
    return before, data.mean_distance(decoder), seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    warnings.filterwarnings("ignore", module="ot")
    data = Molecules(arguments.seed)
    print("| loss | GED before | GED after | CPU ms a step |\n" + "|---" * 4 + "|")
    for name in arguments.only:
        before, after, seconds = run(data, *ROWS[name], arguments.seed)
        print(f"| {name} | {before:.1f} | {after:.2f} | {seconds * 1e3:.0f} |", flush=True)


if __name__ == "__main__":
    main()
