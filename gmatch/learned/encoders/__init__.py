"""Encoders: plain `torch.nn.Module`s from a batch of graphs to node embeddings.

Attributes:
    ENCODERS: A dict from the names that `gmatch.learned.train` takes to these classes.
"""

from gmatch.learned.encoders.base import Encoder
from gmatch.learned.encoders.graph_transformer import GraphTransformer
from gmatch.learned.encoders.message_passing import GCN, GINE, MPNN, PNA, LaplacianNetwork
from gmatch.learned.encoders.positions import laplacian_encoding, random_walk_encoding
from gmatch.learned.encoders.readout import Predictor
from gmatch.learned.encoders.sat import SubgraphSAT, SubtreeSAT

ENCODERS: dict[str, type[Encoder]] = {
    "mpnn": MPNN,
    "gine": GINE,
    "gcn": GCN,
    "pna": PNA,
    "laplacian": LaplacianNetwork,
    "graph_transformer": GraphTransformer,
    "sat_subtree": SubtreeSAT,
    "sat_subgraph": SubgraphSAT,
}

__all__ = [
    "ENCODERS",
    "GCN",
    "GINE",
    "MPNN",
    "PNA",
    "GraphTransformer",
    "LaplacianNetwork",
    "Predictor",
    "SubgraphSAT",
    "SubtreeSAT",
    "laplacian_encoding",
    "random_walk_encoding",
]
