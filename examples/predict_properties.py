"""Use an encoder alone, to predict a property of each graph and of each node.

Both tasks need a view of rings: how many triangles a graph has, and which nodes lie on one.
With a path as its argument, the script also draws a picture of the attention weights there.
"""

import sys

import networkx as nx
import torch
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader

import gmatch
from gmatch.learned.encoders import Predictor, SubtreeSAT


def example(seed: int) -> Data:
    graph = nx.gnm_random_graph(10, 13, seed=seed)
    triangles = torch.tensor(list(nx.triangles(graph).values()), dtype=torch.float)
    return Data(
        x=torch.ones(len(graph), 1),
        edge_index=torch.tensor(list(graph.to_directed().edges)).T,
        per_graph=triangles.sum(0, keepdim=True) / 3,
        per_node=(triangles > 0).float(),
    )


def errors(model: Predictor, batch: Batch) -> torch.Tensor:
    target = batch.per_node if model.readout == "node" else batch.per_graph
    return model(batch.x, batch.edge_index, batch=batch.batch)[:, 0] - target


def fit(readout: str, graphs: list[Data]) -> Predictor:
    model = Predictor(SubtreeSAT(in_channels=1, layers=2), out_channels=1, readout=readout)
    optimizer = torch.optim.AdamW(model.parameters(), lr=3e-3)
    for _ in range(8):
        for batch in DataLoader(graphs, batch_size=32, shuffle=True):
            optimizer.zero_grad()
            errors(model, batch).square().mean().backward()
            optimizer.step()
    return model.eval()


def draw_attention(encoder: SubtreeSAT, graph: Data, path: str) -> None:
    weights = encoder.attention(graph.x, graph.edge_index)[-1, 0].mean(0).detach()
    gmatch.plot.attention(weights.numpy(), gmatch.to_networkx(graph), 0).savefig(path)


torch.manual_seed(0)
training = [example(seed) for seed in range(400)]
test = Batch.from_data_list([example(seed) for seed in range(400, 500)])
for name, values in (("graph", test.per_graph), ("node", test.per_node)):
    print(f"the best constant for a {name}: MAE {(values - values.median()).abs().mean():.2f}")
for readout in ("sum", "mean", "cls", "node"):
    model = fit(readout, training)
    print(f"readout {readout!r}: MAE {errors(model, test).abs().mean().item():.2f}")
if len(sys.argv) > 1:
    draw_attention(model.encoder, test[0], sys.argv[1])
